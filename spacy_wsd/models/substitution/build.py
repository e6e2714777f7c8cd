"""Build a substitution model from a fit function and the training data."""

from pathlib import Path

from safetensors import SafetensorError

from ...errors import ModelError
from ...lexicon.lexicon import Lexicon
from ..base import SenseModel, TrainingData
from ..hub_checkpoint import HubCheckpoint, get_revision
from ..hub_encoder import HubEncoder
from ..pytorch.build import calibrate_encoder
from .classifiers import train_classifiers
from .gru import GruSubstituteModel
from .mlm import MaskedLanguageModel
from .model import SubstitutionModel
from .substitute_model import SubstituteModel


def build_model(
    data: TrainingData,
    lemma_prior: SenseModel,
    *,
    fit: str,
    examples_per_word: int,
    order_weight: float,
) -> SubstitutionModel:
    """Return a model for `data`, with `lemma_prior` and the `spacy_wsd.Substitution.v1` settings.

    Raises:
        ModelError: If `fit` cannot be loaded.
    """
    substitute_model = _load_substitute_model(fit, data)
    svms = train_classifiers(
        data.passages, Lexicon(data.inventory), substitute_model, examples_per_word
    )
    return SubstitutionModel(substitute_model, svms, order_weight, data.inventory, lemma_prior)


def _load_substitute_model(name: str, data: TrainingData) -> SubstituteModel:
    if name.endswith(".safetensors"):
        try:
            return GruSubstituteModel.from_bytes(Path(name).read_bytes())
        except (OSError, KeyError, SafetensorError) as error:
            raise ModelError(
                f"{name}: cannot be loaded ({error}). Create it with `spacy-wsd train-fit`."
            ) from error
    depth = HubCheckpoint(name, get_revision(name)).config.get("num_hidden_layers", 0)
    source = calibrate_encoder(HubEncoder(name, get_revision(name), depth, depth), data.passages)
    return MaskedLanguageModel(source, data.cache_directory)
