"""Measure the contribution of each term of a trained model, by setting it to zero."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import cast

import numpy as np
from safetensors.numpy import load
from spacy.language import Language

from ..errors import ModelError
from ..loading import get_wsd_component, load_pipeline
from ..models.base import WindowModel
from ..storage.bundled_models import read_model
from ..storage.model_format import EXAMPLE_TERM_FILE


def generate_ablations(checkpoint: Path) -> Iterator[tuple[str, Language]]:
    """Yield each ablation's name, and one pipeline of `checkpoint` with its table changed.

    Raises:
        ModelError: If `checkpoint` does not store the example term separately.
    """
    saved = read_model(checkpoint)
    if EXAMPLE_TERM_FILE not in saved.files:
        raise ModelError(
            f"{checkpoint}: has no separate terms. Expected a checkpoint of `spacy train`."
        )
    nlp = load_pipeline()
    model = cast(WindowModel, get_wsd_component(nlp).from_saved_model(saved).sense_model)
    table = model.table
    examples = load(saved.files[EXAMPLE_TERM_FILE])["vectors"].astype(np.float32)
    for name, vectors in {
        "gloss and example": table.vectors,
        "gloss only": table.vectors - examples,
        "example only": examples,
        "neither": np.zeros_like(examples),
    }.items():
        model.table = replace(table, vectors=vectors)
        yield name, nlp
