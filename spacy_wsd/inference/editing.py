"""Add, correct and remove senses without training. Each edit returns a new model."""

import os
from collections.abc import Collection, Sequence
from copy import copy
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, cast

import numpy as np

from ..errors import DataError, ModelError
from ..lexicon.glossary import GlossaryEntry, GlossarySource, read_glossary, resolve_glossary
from ..lexicon.lexicon import Lexicon
from ..models.base import SenseModel, WindowModel
from ..models.exemplars import NO_EXEMPLARS, Exemplars
from ..models.sense_table import SenseTable, TargetEmbedding
from ..storage.digests import compute_digest
from ..targets.detection import find_targets
from ..targets.types import Passage
from ..text.normalization import get_lookup_form
from .glossary_encoder import (
    encode_senses,
    locate_lemma,
)

# The calibrated logit by which a corrected sentence's sense must lead.
_MARGIN = 0.5
# So that a sentence that is already tagged correctly also affects similar ones.
_MIN_GAIN = 0.5


class LoadedModel(NamedTuple):
    """A model with the lexicon whose sense ids it scores. Threads read it as one snapshot."""

    sense_model: SenseModel
    lexicon: Lexicon
    gloss_map: bytes | None


def add_glossary(loaded: LoadedModel, source: GlossarySource, replace_wordnet: bool) -> LoadedModel:
    """Return `loaded` with the senses of `source`, as `WordSenseDisambiguator.add_senses`."""
    source = resolve_glossary(source)
    # A digest, so that a saved pipeline reveals no path.
    file_id = compute_digest([os.fsencode(source.resolve())]) if isinstance(source, Path) else None
    _get_window_model(loaded)
    loaded = remove_keys(
        loaded, [k for k, id_ in loaded.lexicon.edits.file_ids.items() if id_ == file_id]
    )
    entries = read_glossary(source, lambda key: loaded.lexicon.find_sense_id(key) is not None)
    return _append_entries(loaded, entries, replace_wordnet, file_id)


def remove_keys(loaded: LoadedModel, keys: Collection[str]) -> LoadedModel:
    """Return `loaded` without the glossary senses `keys`.

    Raises:
        DataError: If a key is not in the glossary.
    """
    lexicon, removed = loaded.lexicon, set(keys)
    if not removed:
        return loaded
    if unknown := removed.difference(lexicon.glossary_senses):
        raise DataError(f"Expected the key of a glossary sense, got {min(unknown)!r}.")
    is_kept = np.array([sense.key not in removed for sense in lexicon.glossary])
    table = _get_window_model(loaded).table.select_glossary_senses(is_kept)
    return _replace_table(loaded, table)._replace(lexicon=lexicon.remove_senses(removed))


def add_sentences(loaded: LoadedModel, key: str, sentences: Sequence[str]) -> LoadedModel:
    """Return `loaded` corrected by `sentences`, as `WordSenseDisambiguator.add_examples`."""
    _get_window_model(loaded)
    lexicon = loaded.lexicon
    if lexicon.find_sense_id(key) is None:
        raise DataError(f"Expected a key of WordNet or a glossary, got {key!r}.")
    if not sentences:
        return loaded
    all_sentences = list(dict.fromkeys([*lexicon.edits.corrections.get(key, ()), *sentences]))
    if sense := lexicon.glossary_senses.get(key):
        examples = tuple(dict.fromkeys([*sense.examples, *sentences]))
        is_replacing = get_lookup_form(sense.lemma) in lexicon.edits.replaced_forms
        entry = GlossaryEntry(key, replace(sense, examples=examples))
        loaded = _append_entries(
            remove_keys(loaded, [key]), [entry], is_replacing, lexicon.edits.file_ids.get(key)
        )
    sense_id = cast(int, loaded.lexicon.find_sense_id(key))
    texts = [locate_lemma(text, sense_id, loaded.lexicon, key) for text in all_sentences]
    table = _get_window_model(loaded).table
    exemplars = table.exemplars.select_rows(table.exemplars.sense_ids != sense_id)
    exemplars = exemplars.append_rows(_build_exemplars(loaded, sense_id, texts))
    loaded = _replace_table(loaded, replace(table, exemplars=exemplars))
    return loaded._replace(lexicon=loaded.lexicon.record_correction(key, all_sentences))


def _append_entries(
    loaded: LoadedModel,
    entries: Sequence[GlossaryEntry],
    replace_wordnet: bool,
    file_id: str | None,
) -> LoadedModel:
    if not entries:
        return loaded
    lexicon = loaded.lexicon.append_senses(
        [entry.sense for entry in entries], replace_wordnet, file_id
    )
    table = encode_senses(
        entries, lexicon, _get_window_model(loaded), cast(bytes, loaded.gloss_map)
    )
    return _replace_table(loaded, table)._replace(lexicon=lexicon)


def _build_exemplars(
    loaded: LoadedModel, sense_id: int, texts: list[tuple[list[str], tuple[int, ...]]]
) -> Exemplars:
    """Return an exemplar for each of `texts`, with the gain that makes `sense_id` lead in it."""
    table = replace(_get_window_model(loaded).table, exemplars=NO_EXEMPLARS)
    model = _get_window_model(_replace_table(loaded, table))
    passages = [Passage(words, find_targets(words, loaded.lexicon)) for words, _ in texts]
    states, gains = [], []
    for (_, tokens), (passage, logits), embeddings in zip(
        texts, model.predict(passages), model.encode_passages(passages), strict=True
    ):
        index = [target.tokens for target in passage.targets].index(tokens)
        is_target = passage.pairs.target_indices == index
        is_sense = passage.pairs.sense_ids == sense_id
        lead = logits[is_target & is_sense].max() - logits[is_target & ~is_sense].max()
        gains.append(max(_MARGIN - float(lead), _MIN_GAIN))
        states.append(TargetEmbedding.from_rows(embeddings, table.vectors.shape[1]).state[index])
    return Exemplars(np.full(len(texts), sense_id), np.array(states, np.float16), np.array(gains))


def _replace_table(loaded: LoadedModel, table: SenseTable) -> LoadedModel:
    model = copy(_get_window_model(loaded))
    model.table = table
    return loaded._replace(sense_model=model)


def _get_window_model(loaded: LoadedModel) -> WindowModel:
    model = loaded.sense_model
    if not isinstance(model, WindowModel):
        raise ModelError(f"A {model.model_type} model takes no new senses. Use small or large.")
    if loaded.gloss_map is None:
        raise ModelError("Only an exported model takes new senses. Run `spacy-wsd export`.")
    return model
