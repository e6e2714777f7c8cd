"""The `wsd` pipeline component."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from threading import RLock
from typing import Any, Self, cast

import numpy as np
from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc, Span, Token
from spacy.training import Example, validate_examples, validate_get_examples
from spacy.vocab import Vocab
from thinc.api import Model, Optimizer

from .annotations.extensions import register_extensions
from .annotations.token_data import Expression, write_senses
from .architectures import convert_to_pytorch, copy_without_weights
from .errors import DataError, ModelError, WsdError, check_integer, check_number
from .inference.alignment import align_expressions
from .inference.decoding import decode_passage
from .inference.editing import LoadedModel, add_glossary, add_sentences, remove_keys
from .inference.ranking import Query, rank_targets
from .inference.replay import ReplaySampler
from .inference.substitutes import find_substitutes
from .lexicon.glossary import GlossarySource
from .lexicon.inventory import Inventory, get_bundled_inventory
from .lexicon.lexicon import Lexicon
from .lexicon.sense import Sense
from .models.base import SenseModel, TrainingData, WindowModel
from .models.losses import compute_soft_label_gradient
from .scoring import score_examples
from .storage.bundled_models import read_model
from .storage.digests import compute_digest
from .storage.model_files import read_model_directory, write_model_directory
from .storage.model_format import (
    GLOSS_MAP_FILE,
    ModelType,
    SavedModel,
    deserialize_model,
    serialize_model,
)
from .storage.settings import dump_settings, load_settings
from .targets.detection import build_passage
from .targets.training_targets import build_labelled_passages
from .targets.types import Target
from .text.batching import batch_by_size

# Enough to keep every thread busy. A larger batch only takes more memory.
_MAX_BATCH_TOKENS = 20_000
# The tokens on each side of a span that `rank` reads, which is more than a window holds.
_CONTEXT_SIZE = 256
# The weight of the mean replay loss, relative to the mean loss on the user's labels.
_REPLAY_WEIGHT = 4.0
# Held while a component's model is loaded or replaced.
_LOCK = RLock()


class WordSenseDisambiguator(TrainablePipe):
    """Tags words and multiwords with their senses. Add it with `nlp.add_pipe("wsd")`."""

    def __init__(
        self,
        vocab: Vocab,
        model: Model,
        name: str = "wsd",
        *,
        pretrained: str = "small",
        top_k: int = 5,
        threshold: float = 0.0,
        glossary: str | None = None,
        scorer: Callable | None = score_examples,
    ) -> None:
        """Create the component. No weights are loaded yet.

        Args:
            vocab: The pipeline's vocabulary.
            model: One of the models of `spacy_wsd.architectures`.
            name: The component's name in the pipeline.
            pretrained: A bundled model's name, or the directory of a saved pipeline.
            top_k: The maximum length of `token._.sense_candidates`.
            threshold: The minimum probability of a sense that is assigned.
            glossary: A glossary file, or "modern", to add to the `pretrained` model.
            scorer: Computes the metrics of `nlp.evaluate`.

        Raises:
            WsdError: If the language is not English, or a setting is invalid.
        """
        _check_language(vocab)
        if not isinstance(pretrained, str | Path):
            raise WsdError(f"Expected pretrained to be a name or a path, got {pretrained!r}.")
        check_integer("top_k", top_k, 1)
        check_number("threshold", threshold, 0, 1)
        self.vocab = vocab
        self.model = model
        self.name = name
        self.cfg: dict[str, Any] = {
            "pretrained": str(pretrained),
            "top_k": top_k,
            "threshold": threshold,
            "glossary": None if glossary is None else str(glossary),
        }
        self.scorer = scorer
        self._loaded: LoadedModel | None = None
        self._replay_sampler: ReplaySampler | None = None
        register_extensions()

    def __reduce__(self) -> tuple[Callable, tuple]:
        model = copy_without_weights(self.model)
        data = None if self._loaded is None else self.to_bytes()
        return _unpickle, (self.vocab, model, self.name, self.cfg | {"scorer": self.scorer}, data)

    def ensure_loaded(self) -> LoadedModel:
        """Return the model. Unless one has been loaded or initialized, load `pretrained` first.

        A factory cannot tell `add_pipe` from `spacy.load`, so this runs on first use.

        Raises:
            ModelError: If the model is untrained, missing or damaged.
            DataError: If the `glossary` setting names an invalid file.
        """
        if self._loaded is None:
            with _LOCK:
                if self._loaded is None:
                    self._set_model(self._load_pretrained())
        return cast(LoadedModel, self._loaded)

    @property
    def lexicon(self) -> Lexicon:
        """The model's inventory and glossary."""
        return self.ensure_loaded().lexicon

    @property
    def sense_model(self) -> SenseModel:
        """The model that computes the logits."""
        return self.ensure_loaded().sense_model

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        """Yield each Doc of `stream`, tagged in batches of at most `batch_size` Docs."""
        for batch in batch_by_size(stream, batch_size, _MAX_BATCH_TOKENS, len):
            yield from super().pipe(batch, batch_size=batch_size)

    def predict(self, docs: Iterable[Doc]) -> list[list[Expression]]:
        """Return the tagged expressions of each of `docs`, without modifying them.

        Raises:
            WsdError: If a Doc is not in English, or the model cannot be loaded.
        """
        docs, (model, lexicon, _) = list(docs), self.ensure_loaded()
        for doc in docs:
            _check_language(doc.vocab)
        top_k, threshold = self.cfg["top_k"], self.cfg["threshold"]
        return [
            align_expressions(
                decode_passage(passage, logits, lexicon, top_k, threshold), passage.text, lexicon
            )
            for passage, logits in model.predict(build_passage(doc, lexicon) for doc in docs)
        ]

    def set_annotations(self, docs: Iterable[Doc], predictions: Iterable[list[Expression]]) -> None:
        """Write the `predictions` of `predict` to `docs`."""
        for doc, expressions in zip(docs, predictions, strict=True):
            write_senses(doc, expressions)

    def rank(
        self, span: Span | Token, lemma: str | None = None, pos: str | None = None
    ) -> list[tuple[Sense, float]]:
        """Rank the senses of `span`, assuming that it has one.

        Args:
            span: The expression, in its Doc.
            lemma: Restricts the candidates to this lemma.
            pos: Restricts the candidates to this part of speech.

        Returns:
            Every candidate with its probability, best first. Empty for an unknown word.

        Raises:
            WsdError: If `span` is not a Span or Token, or `pos` is not one of WordNet's.
        """
        model, lexicon, _ = self.ensure_loaded()
        words, target = _build_target(span, lemma, pos, lexicon)
        (ranking,) = rank_targets(words, [target], model)
        return [(lexicon.get_sense(sense_id), score) for sense_id, score in ranking]

    def substitutes(self, span: Span | Token, n: int = 10) -> list[str]:
        """Return up to `n` words that can replace `span`, best first, and inflected like it.

        The list is empty if `span` has no sense.

        Raises:
            WsdError: If `span` is not a Span or Token, or `n` is negative.
        """
        check_integer("n", n, 0)
        model, lexicon, _ = self.ensure_loaded()
        words, target = _build_target(span, None, None, lexicon)
        if not target.tokens:
            return []
        substitutes = find_substitutes(words, target.tokens, lexicon, model)
        return [substitute.text for substitute in islice(substitutes, n)]

    def add_senses(self, entries: GlossarySource, replace: bool = False) -> None:
        """Add senses without training.

        Args:
            entries: Dicts, the path of a CSV or JSON file, or "modern". An entry has a `lemma`
                and a `gloss`, and may have a `key`, `pos`, `examples` and `aliases`. A file that
                was added before replaces its earlier senses.
            replace: Whether to hide WordNet's senses of the entries' lemmas.

        Raises:
            DataError: If an entry is invalid. Nothing changes then.
            ModelError: If the model is a research model or has not been exported.
        """
        with _LOCK:
            self._set_model(add_glossary(self.ensure_loaded(), entries, replace))

    def remove_senses(self, keys: str | Iterable[str]) -> None:
        """Remove the glossary senses `keys`.

        Raises:
            DataError: If a key is not a glossary's. Nothing changes then.
        """
        with _LOCK:
            self._set_model(remove_keys(self.ensure_loaded(), _list_strings("keys", keys)))

    def add_examples(self, key: str, sentences: str | Iterable[str]) -> None:
        """Move the WordNet or glossary sense `key` towards `sentences`, which use it.

        Raises:
            DataError: If `key` is unknown, or a sentence lacks its lemma. Nothing changes then.
            ModelError: If the model is a research model or has not been exported.
        """
        with _LOCK:
            self._set_model(
                add_sentences(self.ensure_loaded(), key, _list_strings("sentences", sentences))
            )

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        inventory: Path | str | None = None,
        glosses: Path | str | None = None,
        cache: Path | str | None = None,
        progress: Path | str | None = None,
    ) -> None:
        """Build an untrained model. A pretrained architecture keeps its weights.

        Args:
            get_examples: Returns the training examples.
            nlp: The pipeline.
            inventory: A compiled inventory. By default, the bundled one.
            glosses: The file of gloss embeddings.
            cache: The directory for a frozen encoder's states.
            progress: The directory for checkpoints, from which an identical run resumes.

        Raises:
            DataError: If the examples have no gold senses, or a file is invalid.
        """
        if "build" not in self.model.attrs:
            return
        validate_get_examples(get_examples, "WordSenseDisambiguator.initialize")
        lexicon = Lexicon(
            Inventory.from_disk(Path(inventory)) if inventory else get_bundled_inventory()
        )
        passages = build_labelled_passages((e.reference for e in get_examples()), lexicon)
        if not passages:
            raise DataError('The training data has no gold senses in doc.spans["senses"].')
        glosses, cache = (Path(path) if path else None for path in (glosses, cache))
        data = TrainingData(passages, lexicon.inventory, glosses, cache)
        if nlp is not None:
            config = nlp.config.interpolate()
            model_config = config["components"][self.name]["model"]
            data = data._replace(vectors=nlp.vocab.vectors, model_config=model_config)
            if progress:
                embeddings = glosses.read_bytes() if glosses and glosses.is_file() else b""
                digest = compute_digest(chain([config.to_bytes(), embeddings], map(repr, passages)))
                data = data._replace(checkpoint_path=Path(progress, f"{digest}.pt"))
        self._set_model(LoadedModel(self.model.attrs["build"](data), lexicon, None))

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        """Train on the `senses` spans of the examples' references.

        An exported model also replays its original answers on WordNet's examples.

        Args:
            examples: One batch.
            drop: The dropout rate.
            sgd: The optimizer. Without one, gradients accumulate.
            losses: The losses by component name, to which this batch's is added.

        Returns:
            The updated `losses`.

        Raises:
            DataError: If a gold key is unknown.
            ModelError: If the model cannot be trained further.
        """
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        validate_examples(examples, "WordSenseDisambiguator.update")
        labelled = build_labelled_passages((e.reference for e in examples), self.lexicon)
        if not (passages := self.sense_model.select_training_passages(labelled)):
            return losses
        self._prepare_training()
        self.sense_model.dropout = drop
        replay, expected = (
            self._replay_sampler.sample_passages(passages) if self._replay_sampler else ([], None)
        )
        logits, backprop = self.model.begin_update([*passages, *replay])
        pair_count = sum(len(passage.pairs.sense_ids) for passage in passages)
        loss, gradient = self.sense_model.compute_loss(passages, logits[:pair_count])
        if expected is not None:
            replay_gradient = compute_soft_label_gradient(replay, logits[pair_count:], expected)
            gradient = np.concatenate([gradient, _REPLAY_WEIGHT * replay_gradient])
        backprop(gradient)
        if sgd:
            self.finish_update(sgd)
        losses[self.name] += loss
        return losses

    def to_saved_model(self) -> SavedModel:
        """Return the model, the inventory and the glossary as files."""
        model, lexicon, gloss_map = self.ensure_loaded()
        files = model.to_files() | lexicon.to_files()
        return SavedModel(
            model.model_type, files | ({GLOSS_MAP_FILE: gloss_map} if gloss_map else {})
        )

    def from_saved_model(self, saved: SavedModel) -> Self:
        """Load the model, the inventory and the glossary of `saved`, and return `self`.

        Raises:
            ModelError: If `saved` has no model.
        """
        self._set_model(self._load_model(saved))
        return self

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        """Serialize the component, without the fields ("cfg", "model") in `exclude`."""
        return serialize_model(self._save(set(exclude), None))

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        """Load `bytes_data`, without the fields in `exclude`, and return `self`.

        Raises:
            ModelError: If `bytes_data` is damaged or of a newer format.
        """
        return self._restore(deserialize_model(bytes_data), set(exclude), None)

    def to_disk(self, path: Path | str, *, exclude: Iterable[str] = ()) -> None:
        """Save to the directory `path` atomically, without the fields in `exclude`."""
        write_model_directory(Path(path), self._save(set(exclude), Path(path)))

    def from_disk(self, path: Path | str, *, exclude: Iterable[str] = ()) -> Self:
        """Load the directory `path`, without the fields in `exclude`, and return `self`.

        Raises:
            ModelError: If the model is damaged, of a newer format, or not config.cfg's.
        """
        return self._restore(read_model_directory(Path(path)), set(exclude), Path(path))

    def _save(self, exclude: set[str], directory: Path | None) -> SavedModel:
        saved = SavedModel(ModelType.EXCLUDED, {}) if "model" in exclude else self.to_saved_model()
        if "cfg" not in exclude:
            saved.files.update(dump_settings(self.cfg, directory))
        return saved

    def _restore(self, saved: SavedModel, exclude: set[str], directory: Path | None) -> Self:
        cfg = self.cfg if "cfg" in exclude else load_settings(saved.files, self.cfg, directory)
        if "model" not in exclude:
            self.from_saved_model(saved)
        self.cfg = cfg
        return self

    def _load_pretrained(self) -> LoadedModel:
        if "build" in self.model.attrs:
            raise ModelError("This model is not trained. Run `spacy train` or `nlp.initialize`.")
        loaded, glossary = (
            self._load_model(read_model(self.cfg["pretrained"])),
            self.cfg["glossary"],
        )
        return add_glossary(loaded, glossary, False) if glossary else loaded

    def _load_model(self, saved: SavedModel) -> LoadedModel:
        if saved.model_type == ModelType.EXCLUDED:
            raise ModelError('Expected a model, but it was saved with exclude=["model"].')
        lexicon = Lexicon.from_files(saved.files)
        model = self.model.attrs["load"](saved, lexicon.inventory)
        return LoadedModel(model, lexicon, saved.files.get(GLOSS_MAP_FILE))

    def _prepare_training(self) -> None:
        loaded = self.ensure_loaded()
        if not loaded.sense_model.is_trainable:
            model = convert_to_pytorch(self.to_saved_model(), loaded.lexicon.inventory)
            self._set_model(loaded._replace(sense_model=model))
        if loaded.gloss_map and not self._replay_sampler:
            is_frozen = not loaded.sense_model.is_trainable
            base_model, *_ = loaded if is_frozen else self._load_model(self.to_saved_model())
            self._replay_sampler = ReplaySampler(cast(WindowModel, base_model), loaded.lexicon)

    def _set_model(self, loaded: LoadedModel) -> None:
        self.model.shims[:] = [loaded.sense_model]
        self._loaded, self._replay_sampler = loaded, None


def _list_strings(name: str, value: str | Iterable[str]) -> list[str]:
    strings = [value] if isinstance(value, str) else list(value)
    for string in strings:
        if not isinstance(string, str):
            raise DataError(f"Expected {name} to be strings, got {type(string).__name__}.")
    return strings


def _build_target(
    span: Span | Token, lemma: str | None, pos: str | None, lexicon: Lexicon
) -> tuple[list[str], Target]:
    """Return the words around `span`, and its target among them."""
    if not isinstance(span, Span | Token):
        raise WsdError(f"Expected span to be a Span or Token, got {type(span).__name__}.")
    start, end = (span.i, span.i + 1) if isinstance(span, Token) else (span.start, span.end)
    first = max(start - _CONTEXT_SIZE, 0)
    text = lexicon.normalize_tokens([token.text for token in span.doc[first : end + _CONTEXT_SIZE]])
    return text.words, Query(range(start - first, end - first), lemma, pos).build_target(
        text, lexicon
    )


def _check_language(vocab: Vocab) -> None:
    if vocab.lang not in ("en", None):
        raise WsdError(
            f"The wsd component tags English only. Expected the language 'en', got "
            f"{vocab.lang!r}. Use an English pipeline, such as spacy.blank('en')."
        )


# Pickled pipelines reference this function by name.
def _unpickle(
    vocab: Vocab, model: Model, name: str, settings: dict[str, Any], data: bytes | None
) -> WordSenseDisambiguator:
    component = WordSenseDisambiguator(vocab, model, name, **settings)
    return component if data is None else component.from_bytes(data)
