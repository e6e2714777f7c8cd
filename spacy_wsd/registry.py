"""The registered names for configs. docs/reference/configuration.md documents their settings.

Each function raises `WsdError` for an invalid setting. spaCy imports this module for every
pipeline on the machine, so each function imports its dependencies only when it is called.
"""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.training import Example
from spacy.util import registry
from thinc.api import Model

from .errors import WsdError, check_integer, check_number


@Language.factory(
    "wsd",
    assigns=["token._.sense", "token._.sense_score", "token._.sense_candidates", "doc.spans"],
    default_config={
        "pretrained": "small",
        "top_k": 5,
        "threshold": 0.0,
        "glossary": None,
        "model": {"@architectures": "spacy_wsd.Pretrained.v1", "threads": None},
        "scorer": {"@scorers": "spacy_wsd.sense_scorer.v1"},
    },
    default_score_weights={
        "sense_acc": 1.0,
        "sense_target_p": 0.0,
        "sense_target_r": 0.0,
        "sense_multiword_p": 0.0,
        "sense_multiword_r": 0.0,
    },
)
def make_wsd(
    nlp: Language,
    name: str,
    model: Model,
    pretrained: str,
    top_k: int,
    threshold: float,
    glossary: str | None,
    scorer: Callable | None,
) -> Any:
    """Return a `WordSenseDisambiguator` with these settings, for `nlp`."""
    from .component import WordSenseDisambiguator

    return WordSenseDisambiguator(
        nlp.vocab,
        model,
        name,
        pretrained=pretrained,
        top_k=top_k,
        threshold=threshold,
        glossary=glossary,
        scorer=scorer,
    )


@registry.architectures("spacy_wsd.Pretrained.v1")
def make_pretrained_model(threads: int | None = None) -> Model:
    """Return a model that loads its shape and weights, and runs on `threads` threads."""
    from .architectures import create_pretrained_model

    if threads is not None:
        check_integer("threads", threads, 1)
    return create_pretrained_model(threads)


@registry.architectures("spacy_wsd.Correspondence.v1")
def make_correspondence_model(encoder: str, depth: int, inner_width: int, width: int) -> Model:
    """Return an untrained bi-encoder over the first `depth` layers of the MPNet `encoder`."""
    from .architectures import build_tuned, create_untrained_model

    check_integer("depth", depth, 1)
    check_integer("inner_width", inner_width, 1)
    check_integer("width", width, 1)
    return create_untrained_model(
        build_tuned, encoder=encoder, depth=depth, inner_width=inner_width, width=width
    )


@registry.architectures("spacy_wsd.FrozenCorrespondence.v1")
def make_frozen_model(
    encoder: str,
    first_layer: int,
    depth: int,
    width: int,
    revision: str = "main",
    gloss_dropout: float = 0.0,
    unseen_weight: float = 0.0,
    rank: int = 0,
    frozen_steps: int = 0,
) -> Model:
    """Return an untrained bi-encoder over the BERT or RoBERTa `encoder`, which is not saved.

    With a `rank`, LoRA weights are trained after `frozen_steps`.
    """
    from .architectures import build_frozen, create_untrained_model

    check_integer("depth", depth, 1)
    check_integer("first_layer", first_layer, 1, depth)
    check_integer("width", width, 1)
    check_number("gloss_dropout", gloss_dropout, 0, 1)
    check_number("unseen_weight", unseen_weight, 0)
    check_integer("rank", rank, 0)
    check_integer("frozen_steps", frozen_steps, 0)
    return create_untrained_model(
        build_frozen,
        encoder=encoder,
        revision=revision,
        first_layer=first_layer,
        depth=depth,
        width=width,
        gloss_dropout=gloss_dropout,
        unseen_weight=unseen_weight,
        rank=rank,
        frozen_steps=frozen_steps,
    )


@registry.architectures("spacy_wsd.Substitution.v1")
def make_substitution_model(
    fit: str, examples_per_word: int = 1000, order_weight: float = 1.0
) -> Model:
    """Return Standley's model. `fit` is a GRU's file, or a masked language model."""
    from .architectures import build_substitution, create_untrained_model

    check_integer("examples_per_word", examples_per_word, 0)
    check_number("order_weight", order_weight, 0)
    return create_untrained_model(
        build_substitution, fit=fit, examples_per_word=examples_per_word, order_weight=order_weight
    )


@registry.architectures("spacy_wsd.Paper.v1")
def make_paper_model(tok2vec: Model, variant: str, width: int, attention_width: int) -> Model:
    """Return Choubey and Huang's model. It rebuilds `tok2vec` from its config, which it saves."""
    from .architectures import CHOUBEY_HUANG_VARIANTS, build_paper, create_untrained_model

    if variant not in CHOUBEY_HUANG_VARIANTS:
        raise WsdError(f"Expected variant to be one of {CHOUBEY_HUANG_VARIANTS}, got {variant!r}.")
    check_integer("width", width, 1)
    check_integer("attention_width", attention_width, 1)
    return create_untrained_model(
        build_paper, variant=variant, width=width, attention_width=attention_width
    )


@registry.architectures("spacy_wsd.StaticVectors.v1")
def make_static_vectors() -> Model:
    """Return a tok2vec layer without weights, which looks up the pipeline's word vectors."""
    from .models.choubey_huang.vectors import create_static_vectors

    return create_static_vectors()


@registry.scorers("spacy_wsd.sense_scorer.v1")
def make_scorer() -> Callable:
    """Return the function that computes the component's metrics."""
    from .scoring import score_examples

    return score_examples


@registry.readers("spacy_wsd.Corpus.v1")
def make_corpus(
    path: Path | str, dictionary: Path | str | None = None, step: int = 1
) -> Callable[[Language], Iterable[Example]]:
    """Return a reader of the DocBins at `path`, and of every `step`th synset of `dictionary`."""
    from .corpora.reader import CorpusReader

    check_integer("step", step, 1)
    return CorpusReader(Path(path), Path(dictionary) if dictionary else None, step)
