import json

from spacy_wsd.corpora.docbins import write_docs
from spacy_wsd.corpora.user_annotations import AnnotationReader

BANK = "bank%1:14:00::"


def test_every_unusable_label_is_counted_with_its_location(nlp, lexicon, tmp_path):
    spans = [(4, 8, BANK), (4, 7, BANK), (4, 99, BANK), (9, 15, "close%9")]
    record = {
        "text": "The bank closed.",
        "spans": [{"start": a, "end": b, "label": k} for a, b, k in spans],
    }
    (tmp_path / "a.jsonl").write_text("\n" + json.dumps(record))
    reader = AnnotationReader(nlp, lexicon)
    (doc,) = reader.read_docs(tmp_path / "a.jsonl")
    assert [(span.text, span.label_) for span in doc.spans["senses"]] == [("bank", BANK)]
    assert len(reader.dropped["misaligned spans"]) == 2
    assert reader.dropped["unknown keys"] == [f"{tmp_path / 'a.jsonl'}, line 2: close%9"]

    write_docs([doc], tmp_path / "a.spacy")
    xml = '<corpus><text><instance id="t" lemma="bank" pos="NOUN">bank</instance></text></corpus>'
    (tmp_path / "a.data.xml").write_text(xml)
    (tmp_path / "a.gold.key.txt").write_text(f"t {BANK}")
    for name in ("a.spacy", "a.data.xml"):
        assert [doc.spans["senses"][0].label_ for doc in reader.read_docs(tmp_path / name)] == [
            BANK
        ]
    assert reader.label_count == 3
