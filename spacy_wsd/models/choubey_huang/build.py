"""Build an untrained model of Choubey and Huang."""

from typing import Any

import numpy as np

from ...errors import DataError, ModelError
from ...lexicon.lexicon import Lexicon
from ...targets.training_targets import convert_to_given_targets
from ..base import SenseModel, TrainingData
from .embedder import Embedder
from .model import BiLstmModel, BiLstmSettings


def build_model(data: TrainingData, lemma_prior: SenseModel, **settings: Any) -> BiLstmModel:
    """Return a model for `data`, with the `BiLstmSettings` `settings` and `lemma_prior`.

    Raises:
        ModelError: If `data` lacks the pipeline's config.
        DataError: If `data` labels no ambiguous word.
    """
    if data.vectors is None or data.model_config is None:
        raise ModelError("spacy_wsd.Paper.v1 needs its pipeline's config. Call `nlp.initialize`.")
    passages = convert_to_given_targets(data.passages, Lexicon(data.inventory))
    if not passages:
        raise DataError("The training data has no gold sense of a word with several senses.")
    known_sense_ids = np.unique(np.concatenate([passage.pairs.sense_ids for passage in passages]))
    embedder = Embedder(data.model_config["tok2vec"], data.vectors)
    model = BiLstmModel(
        BiLstmSettings(**settings), embedder, known_sense_ids, data.inventory, lemma_prior
    )
    if data.cache_directory:
        model.cache_embeddings(data.cache_directory, passages)
    return model
