"""Train the variants of Choubey and Huang, and cache their answers on the test sets."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, cast

import srsly
from spacy.tokens import Doc
from spacy.training.initialize import init_nlp
from spacy.training.loop import train
from spacy.util import load_config, load_model
from thinc.api import Config, require_gpu

from ..architectures import CHOUBEY_HUANG_VARIANTS
from ..evaluation.instances import Answers, predict_all_given_targets
from ..loading import get_wsd_component
from ..storage.atomic_write import write_atomically
from ..storage.digests import compute_digest


def run_variants(
    config_path: Path,
    overrides: dict[str, Any],
    directory: Path,
    test_docs: Sequence[Doc],
    gpu_id: int,
) -> dict[str, Answers]:
    """Train each variant in `directory`, and return its answers for `test_docs`.

    The config is `config_path` with `overrides`. A `gpu_id` of -1 selects the CPU. A finished
    run is not repeated.
    """
    if gpu_id >= 0:
        require_gpu(gpu_id)
    answers = {}
    for name in CHOUBEY_HUANG_VARIANTS:
        config = load_config(config_path, overrides | {"components.wsd.model.variant": name})
        answers[name] = _train_variant(config, directory / name, test_docs, gpu_id)
    return answers


def _train_variant(
    config: Config, directory: Path, test_docs: Sequence[Doc], gpu_id: int
) -> Answers:
    paths = config.interpolate()["paths"]
    data = Path(paths["train"]).read_bytes()
    if paths["vectors"]:
        data += load_model(paths["vectors"]).vocab.vectors.to_bytes(exclude=["strings"])
    answers_path = directory / f"answers-{compute_digest([config.to_bytes(), data])}.json"
    if not answers_path.exists():
        directory.mkdir(parents=True, exist_ok=True)
        nlp, _ = train(init_nlp(config, use_gpu=gpu_id), directory, use_gpu=gpu_id)
        with write_atomically(answers_path) as temporary_path:
            srsly.write_json(
                temporary_path, predict_all_given_targets(get_wsd_component(nlp), test_docs)
            )
    return cast(Answers, srsly.read_json(answers_path))
