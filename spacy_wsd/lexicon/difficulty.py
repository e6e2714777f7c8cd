"""Estimate how hard a sense is for a reader, from how rare it is."""

from math import log10

from ..text.normalization import get_lookup_form
from .inventory import get_bundled_inventory
from .relations import get_bundled_relations
from .sense import Sense

# A rare sense of a common word is easier than its frequency suggests, and more often mistagged.
_MIN_SENSE_PROBABILITY = 0.02
# wordfreq estimates a phrase from its words, which overrates it by about this many Zipf units.
_MULTIWORD_DISCOUNT = 1.5
# Names are rare, but a learner does not need to study them.
_NAME_ZIPF = 4.5


def estimate_zipf(sense: Sense, confidence: float) -> float:
    """Return the base-10 logarithm of the uses of `sense` per billion words. Lower is harder.

    It combines the word's frequency in wordfreq with the sense's share of the word's tags in
    SemCor. That share counts in proportion to `confidence`, the tagger's probability.
    """
    from wordfreq import zipf_frequency

    form = get_lookup_form(sense.lemma)
    zipf = zipf_frequency(form, "en") - _MULTIWORD_DISCOUNT * (" " in form)
    inventory = get_bundled_inventory()
    if (sense_id := inventory.find_sense_id(sense.key)) is not None:
        sense_ids = inventory.get_sense_ids(form)
        counts = get_bundled_relations().counts[sense_ids] + 1 / inventory.sense_numbers[sense_ids]
        probability = counts[sense_ids.index(sense_id)] / counts.sum()
        zipf += confidence * log10(max(probability, _MIN_SENSE_PROBABILITY))
    return max(zipf, _NAME_ZIPF) if sense.lemma[0].isupper() and sense.ili else zipf
