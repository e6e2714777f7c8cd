"""Turn a checkpoint into a calibrated pipeline that runs in int8, without torch."""

from collections.abc import Sequence
from dataclasses import replace
from importlib.metadata import version
from itertools import chain
from pathlib import Path
from typing import cast

import numpy as np
from safetensors.numpy import save
from spacy.language import Language

from ..architectures import convert_to_pytorch
from ..corpora.docbins import list_docbin_files, read_passages
from ..errors import DataError
from ..inference.glossary_encoder import encode_glosses
from ..lexicon.inventory import Inventory
from ..lexicon.lexicon import Lexicon
from ..lexicon.sense import Sense
from ..loading import get_wsd_component, load_pipeline
from ..models.base import SenseModel, WindowModel
from ..models.linear_algebra import solve_ridge
from ..models.losses import compute_cross_entropy
from ..models.onnx_model import OnnxModel
from ..models.pytorch.build import sample_windows
from ..models.pytorch.model import PyTorchModel
from ..storage.bundled_models import DATA_DIRECTORY, read_model
from ..storage.model_format import (
    EXAMPLE_TERM_FILE,
    GLOSS_MAP_FILE,
    SENSE_TABLE_FILE,
    ModelType,
    SavedModel,
)
from ..targets.types import LabelledPassage
from .onnx_export import export_int8_files

_TEMPERATURES = np.geomspace(0.5, 4, 43)
_RIDGE_PENALTY = 0.01
_SAMPLE_SIZE = 100
_PRIOR_TARGET_COUNT = 2000


def export_pipeline(checkpoint: Path, dev_path: Path, gloss_sample_size: int) -> Language:
    """Return the exported pipeline.

    Args:
        checkpoint: The directory of a trained model.
        dev_path: A DocBin or a directory of them, for temperature scaling.
        gloss_sample_size: The number of WordNet glosses that the gloss map is fitted on.

    Raises:
        DataError: If `dev_path` has no gold senses.
        ModelError: If `checkpoint` cannot be loaded, or is a research model.
    """
    saved = read_model(checkpoint)
    files, lexicon = saved.files, Lexicon.from_files(saved.files)
    files.pop(EXAMPLE_TERM_FILE, None)
    dev_sets = list(filter(None, (read_passages(p, lexicon) for p in list_docbin_files(dev_path))))
    if not (passages := list(chain.from_iterable(dev_sets))):
        raise DataError(f"{dev_path}: has no gold senses to calibrate on.")
    original = cast(PyTorchModel, convert_to_pytorch(saved, lexicon.inventory))
    tokenizer = original.window_splitter.tokenizer
    sample = sample_windows(passages, tokenizer, _SAMPLE_SIZE, original.device)
    table = replace(original.table.quantize_vectors(), temperature=1.0)
    # Only export writes a gloss map, so a checkpoint that has one began as an int8 model.
    files |= export_int8_files(original.context_encoder, sample, was_int8=GLOSS_MAP_FILE in files)
    files[SENSE_TABLE_FILE] = table.to_bytes()

    model = OnnxModel(files, lexicon.inventory)
    temperature = fit_temperature(model, dev_sets)
    if GLOSS_MAP_FILE in files:
        # A few labels would give an arbitrary temperature, so the base model's is the prior.
        target_count = sum(len(passage.targets) for passage in passages)
        weight = target_count / (target_count + _PRIOR_TARGET_COUNT)
        temperature = temperature**weight * original.table.temperature ** (1 - weight)
    files[SENSE_TABLE_FILE] = replace(table, temperature=temperature).to_bytes()
    files[GLOSS_MAP_FILE] = save(_fit_gloss_map(model, lexicon.inventory, gloss_sample_size))
    nlp = load_pipeline()
    get_wsd_component(nlp).from_saved_model(SavedModel(ModelType.ONNX, files))
    nlp.meta.update(
        description="WordNet word senses for English text",
        license="MIT; see LICENSES_SOURCES for the data and encoders",
        requirements=[f"spacy-wsd>={version('spacy-wsd')}"],
    )
    return nlp


def save_pipeline(nlp: Language, directory: Path) -> None:
    """Save `nlp` to `directory`, with the notices that `spacy package` puts in its wheel."""
    directory.mkdir(parents=True, exist_ok=True)
    nlp.to_disk(directory)
    (directory / "LICENSES_SOURCES").write_bytes((DATA_DIRECTORY / "NOTICE.txt").read_bytes())


def fit_temperature(model: SenseModel, dev_sets: Sequence[Sequence[LabelledPassage]]) -> float:
    """Return the temperature that minimizes the mean cross-entropy of `model` over `dev_sets`.

    The sets have equal weight, because SemCor is the largest and the easiest.
    """
    losses = np.zeros(len(_TEMPERATURES))
    for passages in dev_sets:
        logits = np.concatenate(model.compute_logits(passages))
        losses += [compute_cross_entropy(passages, logits / t)[0] for t in _TEMPERATURES]
    return float(_TEMPERATURES[losses.argmin()])


def _fit_gloss_map(
    model: WindowModel, inventory: Inventory, sample_size: int
) -> dict[str, np.ndarray]:
    """Regress WordNet senses' vectors on the features of their encoded glosses."""
    sense_ids = np.random.default_rng(0).permutation(len(inventory))[:sample_size]
    *_, features = encode_glosses(
        [Sense.from_inventory(inventory, i) for i in sense_ids.tolist()], model
    )
    features, (vectors, _) = features.astype(np.float64), model.table.look_up_senses(sense_ids)
    weights = solve_ridge(features.T @ features, features.T @ vectors, _RIDGE_PENALTY)
    return {"map": np.ascontiguousarray(weights, np.float16)}
