"""Time `large`, and the other WSD methods that are installed."""

from collections import deque
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from typing import Any

import spacy
from timing import BASELINE, measure_seconds

from spacy_wsd.loading import get_wsd_component, load_pipeline

Tagger = Callable[[list[str]], Any]
_SENTENCE_WORDS = 25
_TEXT_WORDS = 300


def _split_sentences(texts: list[str]) -> list[list[str]]:
    return [
        words[i : i + _SENTENCE_WORDS]
        for words in map(str.split, texts)
        for i in range(0, len(words), _SENTENCE_WORDS)
    ]


def _load_spacy_tagger(load: Callable, name: str) -> Tagger:
    nlp = load(name)
    return lambda texts: deque(nlp.pipe(texts), 0)


def _load_lesk() -> Tagger:
    from nltk.wsd import lesk

    return lambda texts: [lesk(words, word) for words in _split_sentences(texts) for word in words]


def _load_pywsd() -> Tagger:
    from pywsd import disambiguate

    return lambda texts: [disambiguate(" ".join(words)) for words in _split_sentences(texts)]


def _load_gloss_bert() -> Tagger:
    """GlossBERT's cost: each content word's sentence with each gloss of its lemma and POS."""
    import torch
    from transformers import AutoModel, AutoTokenizer

    name = "google-bert/bert-base-uncased"
    model, tokenizer = AutoModel.from_pretrained(name), AutoTokenizer.from_pretrained(name)
    nlp = load_pipeline()
    lexicon = get_wsd_component(nlp).lexicon

    @torch.inference_mode()
    def tag_texts(texts: list[str]) -> None:
        for doc in nlp.pipe(map(" ".join, _split_sentences(texts))):
            for span in doc.spans["senses"]:
                sense = span[0]._.sense_info
                competing_ids = lexicon.get_lemma_sense_ids(sense.lemma, sense.pos)
                pairs = [
                    (doc.text, f"{sense.lemma}: {lexicon.get_sense(s).gloss}")
                    for s in competing_ids
                ]
                if len(pairs) > 1:
                    model(**tokenizer(pairs, padding=True, return_tensors="pt"))

    return tag_texts


def time_peers(articles: list[str]) -> dict[str, dict[str, float]]:
    words = " ".join(articles).split()
    texts = [" ".join(words[i : i + _TEXT_WORDS]) for i in range(0, len(words), _TEXT_WORDS)]
    # Each needs a package, and gets as many texts as it manages in seconds.
    systems: dict[str, tuple[str, Callable[[], Tagger], int]] = {
        BASELINE: (BASELINE, partial(_load_spacy_tagger, spacy.load, BASELINE), 50),
        "large": ("huggingface_hub", partial(_load_spacy_tagger, load_pipeline, "large"), 15),
        "NLTK's Lesk": ("nltk", _load_lesk, 50),
        "pywsd": ("pywsd", _load_pywsd, 4),
        "a BERT-base pass for each sense": ("transformers", _load_gloss_bert, 1),
    }
    report = {}
    for name, (package, load_tagger, text_count) in systems.items():
        if find_spec(package):
            tag_texts = load_tagger()
            start_up = measure_seconds(partial(tag_texts, ["A river bank."]))
            speed = (
                text_count * _TEXT_WORDS / measure_seconds(partial(tag_texts, texts[:text_count]))
            )
            report[name] = {
                "words/s": round(speed, 1),
                "seconds for the first call": round(start_up, 1),
            }
    return report
