"""Build an untrained model from a pretrained encoder and the training data."""

from collections.abc import Sequence
from random import Random

import numpy as np
import torch
from tokenizers import Tokenizer

from ...errors import DataError
from ...targets.types import LabelledPassage, Passage
from ..base import TrainingData
from ..hub_encoder import HubEncoder
from ..windows import WindowSplitter
from .backbone import estimate_input_means
from .context_encoder import ContextEncoder
from .model import CheckpointingModel, PyTorchModel
from .mpnet import load_mpnet
from .pretrained_encoder import FrozenEncoder
from .pruning import prune_feed_forward
from .sense_encoder import SenseEncoder
from .sense_statistics import SenseStatistics
from .transformer import TransformerEncoder, WindowTensors
from .tuned_encoder import LoraEncoder

_SAMPLE_SIZE = 300
_INPUT_MEAN_SAMPLE_SIZE = 40
HIDDEN_WIDTH = 384


def build_mpnet_model(
    data: TrainingData, *, encoder: str, depth: int, inner_width: int, width: int
) -> PyTorchModel:
    """Return a model for `data`, with the settings of `spacy_wsd.Correspondence.v1`.

    Raises:
        DataError: If `data` has no gloss embeddings.
    """
    glosses = _read_gloss_embeddings(data)
    layers, tokenizer = load_pruned_mpnet(data.passages, encoder, depth, inner_width)
    return _add_head(layers, tokenizer, data, glosses, width)


def load_pruned_mpnet(
    passages: Sequence[Passage], name: str, depth: int, inner_width: int
) -> tuple[TransformerEncoder, Tokenizer]:
    """Return `depth` layers of the MPNet `name`, and its tokenizer.

    The layers are pruned to `inner_width` and standardized on a sample of `passages`.
    """
    layers, tokenizer = load_mpnet(name, depth)
    sample = sample_windows(passages, tokenizer, _SAMPLE_SIZE, "cpu")
    layers = prune_feed_forward(layers, sample, inner_width)
    mean, std = _compute_moments(layers, sample)
    norm = layers.get_submodule(f"layers.{depth - 1}.output_norm")
    norm.get_parameter("weight").data.div_(std)
    norm.get_parameter("bias").data.sub_(mean).div_(std)
    return layers, tokenizer


def build_hub_model(
    data: TrainingData,
    *,
    encoder: str,
    revision: str,
    first_layer: int,
    depth: int,
    width: int,
    gloss_dropout: float,
    unseen_weight: float,
    rank: int,
    frozen_steps: int,
) -> PyTorchModel:
    """Return a model for `data`, with the settings of `spacy_wsd.FrozenCorrespondence.v1`.

    Raises:
        DataError: If `data` has no gloss embeddings.
    """
    glosses = _read_gloss_embeddings(data)
    source = calibrate_encoder(HubEncoder(encoder, revision, first_layer, depth), data.passages)
    layers, tokenizer = FrozenEncoder(source), source.load_tokenizer()
    if data.cache_directory:
        window_splitter = WindowSplitter(tokenizer)
        layers.enable_cache(
            data.cache_directory,
            (w for p in data.passages for w in window_splitter.split_passage(p)),
        )
    sample = sample_windows(data.passages, tokenizer, _SAMPLE_SIZE, layers.mean.device)
    layers.mean[:], layers.std[:] = _compute_moments(layers, sample)
    if rank:
        layers = LoraEncoder(layers, rank, frozen_steps)
    return _add_head(layers, tokenizer, data, glosses, width, gloss_dropout, unseen_weight)


def calibrate_encoder(source: HubEncoder, passages: Sequence[Passage]) -> HubEncoder:
    """Return `source` with the input means for int8, measured on a sample of `passages`."""
    sample = sample_windows(passages, source.load_tokenizer(), _INPUT_MEAN_SAMPLE_SIZE, "cpu")
    return estimate_input_means(
        source, [window.piece_ids for window in sample[:_INPUT_MEAN_SAMPLE_SIZE]]
    )


def _add_head(
    encoder: TransformerEncoder | FrozenEncoder,
    tokenizer: Tokenizer,
    data: TrainingData,
    glosses: np.ndarray,
    width: int,
    gloss_dropout: float = 0.0,
    unseen_weight: float = 0.0,
) -> PyTorchModel:
    statistics = SenseStatistics(data.passages, data.inventory, encoder.width)
    sense_encoder = SenseEncoder(
        data.inventory, glosses, statistics, width, HIDDEN_WIDTH, gloss_dropout
    )
    parts = tokenizer, ContextEncoder(encoder, width, HIDDEN_WIDTH), sense_encoder, unseen_weight
    return (
        CheckpointingModel(*parts, checkpoint_path=data.checkpoint_path)
        if data.checkpoint_path
        else PyTorchModel(*parts)
    )


def _read_gloss_embeddings(data: TrainingData) -> np.ndarray:
    if data.gloss_embeddings_path is None or not data.gloss_embeddings_path.is_file():
        raise DataError(
            f"{data.gloss_embeddings_path}: is not a file of gloss embeddings. Create one with "
            "`spacy project run embed`, and set `glosses` in [initialize.components.wsd]."
        )
    return np.load(data.gloss_embeddings_path)


def sample_windows(
    passages: Sequence[Passage], tokenizer: Tokenizer, size: int, device: torch.device | str
) -> list[WindowTensors]:
    """Return the windows of `size` random `passages`, split by `tokenizer`, on `device`."""
    window_splitter = WindowSplitter(tokenizer)
    texts = [p for p in passages if not (isinstance(p, LabelledPassage) and p.is_dictionary)]
    chosen = Random(0).sample(texts or passages, min(size, len(texts or passages)))
    return [
        WindowTensors.from_window(w, device)
        for passage in chosen
        for w in window_splitter.split_passage(passage)
    ]


@torch.no_grad()
def _compute_moments(
    encoder: TransformerEncoder | FrozenEncoder, sample: Sequence[WindowTensors]
) -> tuple[torch.Tensor, torch.Tensor]:
    """Return the mean and standard deviation of the states, whose dimensions differ in scale."""
    states = torch.cat([encoder([window]) for window in sample])
    return states.mean(0), states.std(0, correction=0).clamp(min=0.01)
