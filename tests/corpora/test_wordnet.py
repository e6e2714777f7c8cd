import pytest

from spacy_wsd.corpora.compile import compile_inventory, compile_relations
from spacy_wsd.corpora.wordnet import read_wordnet, split_gloss
from spacy_wsd.lexicon.relations import Relations, get_bundled_relations
from spacy_wsd.lexicon.sense import Sense


@pytest.mark.parametrize(
    ("gloss", "definition", "examples"),
    [
        ("a thing", "a thing", []),
        ('a thing; "one"; "two"- Someone', "a thing", ["one", "two"]),
        ('the word "thing" misused; "one"', 'the word "thing" misused', ["one"]),
        ('a sound (e.g., "ah") made aloud; "one', 'a sound (e.g., "ah") made aloud', ["one"]),
    ],
)
def test_split_gloss(gloss, definition, examples):
    assert split_gloss(gloss) == (definition, examples)


def test_bundled_inventory_and_relations_are_what_wordnet_compiles_to(data_directory, lexicon):
    wordnet = read_wordnet(data_directory / "nltk/wordnet.zip")
    compiled = compile_inventory(wordnet)
    relations = Relations(compile_relations(wordnet, compiled))
    for name in ("counts", "symbols", "sources", "targets"):
        assert (getattr(relations, name) == getattr(get_bundled_relations(), name)).all()
    bundled = lexicon.inventory
    assert compiled.synset_count == 117_659
    assert (compiled.keys, compiled.irregular_forms) == (bundled.keys, bundled.irregular_forms)
    assert all(
        Sense.from_inventory(compiled, i) == Sense.from_inventory(bundled, i)
        for i in range(0, len(bundled), 50)
    )
