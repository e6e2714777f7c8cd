"""Create a pipeline with a `wsd` component, and find the component in a pipeline."""

from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language

from .component import WordSenseDisambiguator


def load_pipeline(pretrained: str | Path = "small", **config: Any) -> Language:
    """Return a blank English pipeline whose `wsd` has the settings `pretrained` and `config`."""
    nlp = spacy.blank("en")
    nlp.add_pipe("wsd", config={"pretrained": str(pretrained), **config})
    return nlp


def get_wsd_component(nlp: Language) -> WordSenseDisambiguator:
    """Return the first `wsd` component of `nlp`, whatever its name."""
    return next(pipe for _, pipe in nlp.pipeline if isinstance(pipe, WordSenseDisambiguator))
