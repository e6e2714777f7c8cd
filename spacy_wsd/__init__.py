"""Word sense disambiguation for spaCy: `nlp.add_pipe("wsd")`."""

import os

from . import registry as registry
from .annotations.extensions import register_extensions
from .annotations.records import to_records
from .annotations.visualization import render
from .errors import DataError, ModelError, WsdError
from .lexicon.lookup import get_sense, get_senses
from .lexicon.sense import Sense

__all__ = [
    "DataError",
    "ModelError",
    "Sense",
    "WsdError",
    "get_sense",
    "get_senses",
    "register_extensions",
    "render",
    "to_records",
]

# Each library reads its variable on import, which comes later. Child processes inherit them.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
