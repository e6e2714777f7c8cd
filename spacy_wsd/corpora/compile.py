"""Compile WordNet into an inventory."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from ..lexicon.inventory import Inventory, list_prefixes, pack_arrays
from ..lexicon.sense import PARTS_OF_SPEECH
from ..lexicon.sense_keys import parse_sense_key
from ..text.normalization import get_lookup_form
from .wordnet import Synset, WordNet


class InventoryRecord(NamedTuple):
    """One sense. The field order is the inventory's sort order."""

    form: str
    pos: int
    number: int
    lemma: str
    key: str
    synset: int


def compile_inventory(wordnet: WordNet) -> Inventory:
    """Return the inventory of `wordnet`."""
    synsets = wordnet.synsets
    records = sorted(_build_records(wordnet))
    sizes = Counter(record.form for record in records)
    arrays: dict[str, np.ndarray] = {
        "synset": np.array([record.synset for record in records], np.int32),
        "number": np.array([record.number for record in records], np.uint8),
        "pos": np.array([record.pos for record in records], np.uint8),
        "capitalised": np.array(
            [record.lemma not in synsets[record.synset].lemmas for record in records]
        ),
        "supersense": np.array([synset.supersense for synset in synsets], np.uint8),
        "form_sizes": np.array(list(sizes.values()), np.uint8),
    }
    names = _name_synsets(synsets, records)
    texts = {
        "keys": [record.key for record in records],
        "forms": list(sizes),
        "prefixes": sorted({prefix for form in sizes for prefix in list_prefixes(form)}),
        "irregular": [
            f"{get_lookup_form(form)}\t{get_lookup_form(base)}\t{PARTS_OF_SPEECH.index(pos)}"
            for pos, table in wordnet.irregular.items()
            for form, bases in table.items()
            for base in bases
        ],
        "supersenses": wordnet.supersenses,
        "synsets": [
            "\t".join(
                [names[synset_id], str(s.offset), " ".join(s.lemmas), s.definition, *s.examples]
            )
            for synset_id, s in enumerate(synsets)
        ],
    }
    return Inventory(pack_arrays(arrays, texts))


def compile_relations(wordnet: WordNet, inventory: Inventory) -> bytes:
    """Return the data of `Relations` for `wordnet`, with the sense ids of `inventory`."""
    # Distances compress better than ids, as related synsets are often near each other.
    links = [
        sorted(
            {
                (ord(symbol[0]), wordnet.synset_ids[pos, offset] - synset_id)
                for symbol, pos, offset in synset.pointers
            }
        )
        for synset_id, synset in enumerate(wordnet.synsets)
    ]
    symbols, distances = np.array(
        [link for synset_links in links for link in synset_links], np.int32
    ).T
    counts = {key: count for key, _, _, count in wordnet.senses}
    arrays: dict[str, np.ndarray] = {
        "sizes": np.array(list(map(len, links)), np.uint16),
        "symbols": symbols.astype(np.uint8),
        "distances": distances,
        "counts": np.array([counts[key] for key in inventory.keys], np.uint16),
    }
    return pack_arrays(arrays, {})


def _build_records(wordnet: WordNet) -> list[InventoryRecord]:
    records = []
    for key, offset, number, _ in wordnet.senses:
        lemma, pos, _ = parse_sense_key(key)
        synset_id = wordnet.synset_ids[pos, offset]
        records.append(
            InventoryRecord(
                get_lookup_form(lemma), PARTS_OF_SPEECH.index(pos), number, lemma, key, synset_id
            )
        )
    return records


def _name_synsets(synsets: list[Synset], records: list[InventoryRecord]) -> dict[int, str]:
    """Name synsets as NLTK does, which numbers satellites among themselves."""
    names = {}
    satellites: Counter[str] = Counter()
    for record in records:
        synset = synsets[record.synset]
        number = record.number
        if synset.letter == "s":
            satellites[record.lemma] += 1
            number = satellites[record.lemma]
        if record.lemma == synset.lemmas[0].lower():
            names[record.synset] = f"{record.lemma}.{synset.letter}.{number:02}"
    return names
