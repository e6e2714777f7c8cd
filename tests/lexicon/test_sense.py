import gzip
import warnings
import zipfile

import pytest

from spacy_wsd import Sense


@pytest.fixture(scope="module")
def wordnet(data_directory, tmp_path_factory):
    nltk = pytest.importorskip("nltk")
    directory = tmp_path_factory.mktemp("nltk")
    with zipfile.ZipFile(data_directory / "nltk/wordnet.zip") as archive:
        archive.extractall(directory / "corpora")
    with pytest.MonkeyPatch.context() as patch, warnings.catch_warnings(action="ignore"):
        patch.setattr(nltk.data, "path", [str(directory)])
        yield nltk.corpus.wordnet


def test_describes_a_sense(lexicon):
    assert lexicon.get_sense(lexicon.find_sense_id("bank%1:14:00::")) == Sense(
        key="bank%1:14:00::",
        lemma="bank",
        pos="NOUN",
        gloss="a financial institution that accepts deposits and channels the money into "
        "lending activities",
        examples=("he cashed a check at the bank", "that bank holds the mortgage on my home"),
        synonyms=("depository financial institution", "banking concern", "banking company"),
        supersense="noun.group",
        synset="depository_financial_institution.n.01",
        offset=8420278,
        ili="i81364",
    )


def test_every_sense_agrees_with_nltk_and_the_ili_map(lexicon, wordnet, data_directory):
    with gzip.open(data_directory / "wordnets/ili-map-pwn30.tab.gz", "rt") as lines:
        ili = {synset: id_ for id_, synset in map(str.split, lines)}
    expected = {
        lemma.key(): (s.name(), s.offset(), s.lexname(), ili[f"{s.offset():08}-{s.pos()}"])
        for s in wordnet.all_synsets()
        for lemma in s.lemmas()
    }
    senses = map(lexicon.get_sense, range(len(lexicon.keys)))
    actual = {s.key: (s.synset, s.offset, s.supersense, s.ili) for s in senses}
    assert len(actual) == 206_941
    assert actual.items() <= expected.items()
    # NLTK makes a second key where a synset has both "Earth" and "earth".
    assert len(expected) - len(actual) == 8


@pytest.mark.parametrize("key", ["bank%1:14:00::", "enormous%5:00:00:large:00", "a.m.%4:02:00::"])
def test_gives_its_nltk_synset(lexicon, wordnet, key):
    assert (
        lexicon.get_sense(lexicon.find_sense_id(key)).to_nltk()
        == wordnet.lemma_from_key(key).synset()
    )


def test_reaches_other_wordnets(nlp, lexicon, lexicons):
    sense = nlp("The bank lent her the money.")[1]._.sense_info
    assert "financial institution" in sense.to_wn("oewn:2024").definition()
    assert "banco" in sense.to_wn("omw-es:1.4").lemmas()
    assert (
        lexicon.get_sense(lexicon.find_sense_id("dissilient%5:00:00:nascent:00")).to_wn("omw-es")
        is None
    )
    assert Sense("own", "own", "NOUN", "a glossary's sense").to_wn("oewn:2024") is None
