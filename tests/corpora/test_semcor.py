import pytest

from spacy_wsd.annotations.labels import get_labels
from spacy_wsd.corpora.detokenization import build_labelled_doc
from spacy_wsd.corpora.semcor import read_semcor


@pytest.fixture(scope="module")
def semcor(data_directory, lexicon):
    return read_semcor(data_directory / "nltk/semcor.zip", lexicon.inventory)


def test_reads_every_tag(semcor):
    assert semcor.tags == {"read": 226_036, "names": 8_741, "unknown": 0}
    assert (len(semcor.full), len(semcor.verbs_only)) == (186, 166)


def test_names_have_no_sense_and_untagged_words_are_no_negatives(semcor):
    name = semcor.full[0].sentences[0][1]
    assert (name.text, name.keys, name.is_complete) == ("Fulton County Grand Jury", [], True)
    noun = semcor.verbs_only[0].sentences[0][1]
    assert (noun.text, noun.keys, noun.is_complete) == ("defendants", (), False)


def test_split_multiwords_are_one_label(semcor, nlp):
    doc, _ = build_labelled_doc(nlp, semcor.full[1].tokens, "")
    labels = [label for label in get_labels(doc) if label.keys == ["pass_on%2:40:01::"]]
    assert [[doc[i].text for i in label.tokens] for label in labels] == [["passed", "on"]]
