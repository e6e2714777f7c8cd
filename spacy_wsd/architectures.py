"""The thinc models that the component can be configured with.

Each wraps one `SenseModel` as its shim. Its `load` attribute creates that from a saved model,
and its `build` attribute, if it has one, creates an untrained one from `TrainingData`.

Pickled pipelines reference `_forward`, `_load` and the `build_*` functions by name.
"""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from thinc.api import Model, get_current_ops

from .errors import ModelError, require_extra
from .lexicon.inventory import Inventory
from .models.base import SenseModel, TrainingData
from .storage.bundled_models import read_model
from .storage.model_format import ModelType, SavedModel
from .targets.types import Passage

CHOUBEY_HUANG_VARIANTS = ("word_specific", "gloss", "gloss_example")


def create_pretrained_model(thread_count: int | None) -> Model:
    """Return a model that loads its weights, and runs on `thread_count` threads or all cores."""
    return Model("wsd", _forward, attrs={"load": partial(_load, threads=thread_count)})


def create_untrained_model(build: Callable[..., SenseModel], **settings: Any) -> Model:
    """Return a model whose initialization calls `build` with the data and `settings`."""
    return Model("wsd", _forward, attrs={"load": _load, "build": partial(build, **settings)})


def copy_without_weights(model: Model) -> Model:
    """Return the architecture of `model` without its `SenseModel`, which cannot be pickled."""
    return Model(model.name, _forward, attrs=model.attrs)


def convert_to_pytorch(saved: SavedModel, inventory: Inventory) -> SenseModel:
    """Return a trainable model with the dequantized weights of `saved`, for `inventory`.

    Raises:
        ModelError: If `saved` is one of the research models.
        MissingExtraError: If torch is not installed.
    """
    if saved.model_type not in (ModelType.ONNX, ModelType.PYTORCH):
        raise ModelError(
            f"Expected a model with a sense table, such as small or large, got a "
            f"{saved.model_type} model. Substitution models train in `nlp.initialize`, and "
            "research models need no export."
        )
    require_extra("train", "torch")
    from .models.pytorch.model import PyTorchModel

    return PyTorchModel.from_files(saved.files, inventory)


def build_tuned(data: TrainingData, **settings: Any) -> SenseModel:
    """Build `spacy_wsd.Correspondence.v1` with `settings`, for `data`."""
    require_extra("train", "torch", "transformers")
    from .models.pytorch.build import build_mpnet_model

    return build_mpnet_model(data, **settings)


def build_frozen(data: TrainingData, **settings: Any) -> SenseModel:
    """Build `spacy_wsd.FrozenCorrespondence.v1` with `settings`, for `data`."""
    require_extra("train", "torch", "transformers", "onnx")
    from .models.pytorch.build import build_hub_model

    return build_hub_model(data, **settings)


def build_substitution(data: TrainingData, **settings: Any) -> SenseModel:
    """Build `spacy_wsd.Substitution.v1` with `settings`, for `data`."""
    require_extra("substitution", "torch", "transformers", "onnx")
    from .models.substitution.build import build_model

    return build_model(data, _load_lemma_prior(data.inventory), **settings)


def build_paper(data: TrainingData, **settings: Any) -> SenseModel:
    """Build `spacy_wsd.Paper.v1`, the model of Choubey and Huang, with `settings`, for `data`."""
    require_extra("paper", "torch")
    from .models.choubey_huang.build import build_model

    return build_model(data, _load_lemma_prior(data.inventory), **settings)


def _load(saved: SavedModel, inventory: Inventory, threads: int | None = None) -> SenseModel:
    match saved.model_type:
        case ModelType.ONNX if get_current_ops().device_type != "gpu":
            from .models.onnx_model import OnnxModel

            return OnnxModel(saved.files, inventory, threads)
        case ModelType.CHOUBEY_HUANG:
            require_extra("paper", "torch")
            from .models.choubey_huang.model import BiLstmModel

            return BiLstmModel.from_files(saved.files, inventory, _load_lemma_prior(inventory))
        case ModelType.SUBSTITUTION:
            require_extra("substitution", "torch", "onnx")
            from .models.substitution.model import SubstitutionModel

            lemma_prior = _load_lemma_prior(inventory)
            return SubstitutionModel.from_files(saved.files, inventory, lemma_prior)
    return convert_to_pytorch(saved, inventory)


def _load_lemma_prior(inventory: Inventory) -> SenseModel:
    return _load(read_model("small"), inventory)


def _forward(model: Model, passages: Iterable[Passage], is_train: bool) -> tuple[Any, Callable]:
    (sense_model,) = model.shims
    if is_train:
        return sense_model.begin_update(passages)
    return sense_model.predict(passages), lambda _: []
