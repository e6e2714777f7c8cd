import pytest

from spacy_wsd import DataError
from spacy_wsd.corpora.raganato import read_documents, read_keys
from spacy_wsd.evaluation.instances import get_instances

XML = b"""<corpus><text id="d0"><sentence>
<wf>``</wf><wf>It</wf><instance id="t0" lemma="take_place" pos="VERB">took place</instance>
<wf>-LRB-</wf><wf>did</wf><wf>n't</wf><wf>it</wf><wf>?</wf><wf>-RRB-</wf><wf>''</wf>
</sentence></text></corpus>"""


def test_a_text_reads_as_typed_with_its_instances(nlp):
    (doc,) = read_documents(nlp, XML, "x", read_keys(["t0 a b\r\n", "\n"], "keys"))
    assert doc.text == '"It took place (didn\'t it?)"'
    assert get_instances(doc) == [("t0", (range(2, 4), "take_place", "VERB"), ["a", "b"])]


ENTITIES = "".join(f'<!ENTITY e{i + 1} "{f"&e{i};" * 10}">' for i in range(9))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (XML[:-20], "not well-formed XML.*line 4"),
        (b"<html/>", "has no <text>"),
        (XML.replace(b' lemma="take_place"', b""), "'t0' needs an id, lemma"),
        (XML.replace(b"VERB", b"DET"), "'t0' has an unknown POS"),
        (f'<!DOCTYPE a [<!ENTITY e0 "ha">{ENTITIES}]><a>&e9;</a>'.encode(), "amplification"),
    ],
)
def test_bad_xml_names_the_cause(nlp, content, message):
    with pytest.raises(DataError, match=f"x.xml: .*{message}"):
        read_documents(nlp, content, "x.xml", {})


def test_a_key_line_without_a_key_is_refused():
    with pytest.raises(DataError, match="keys, line 2"):
        read_keys(["t0 a", "t1,b"], "keys")
