import pytest
from spacy.tokens import Span

from spacy_wsd.annotations.labels import get_labels
from spacy_wsd.evaluation.bootstrap import bootstrap_difference
from spacy_wsd.evaluation.instances import Instance
from spacy_wsd.experiments.choubey_huang_tables import compare_systems, group_table_columns
from spacy_wsd.experiments.verb_transfer import filter_verb_labels, select_verbs
from spacy_wsd.inference.ranking import Query


def create_instance(id_, key, pos="NOUN"):
    return Instance(id_, Query([0], key.partition("%")[0], pos), [key])


def test_the_papers_all_leaves_out_se07_and_its_bands_the_back_off():
    instances = [
        create_instance("semeval2007.0", "bank%1:17:01::"),
        create_instance("senseval2.0", "bank%1:17:01::"),
        create_instance("senseval2.1", "bank%1:14:00::"),
        create_instance("senseval3.0", "mouse%1:05:00::"),
    ]
    groups = group_table_columns(instances, {"bank%1:17:01::": 2, "mouse%2:38:00::": 9})
    sizes = {"ALL": 4, "ALL-SE07": 3, "SE2": 2, "SE3": 1, "SE07": 1, "NOUN": 3}
    report = compare_systems({"none": {}, "right": groups["ALL"]}, groups)
    assert report["instances"] == sizes | {"seen 0": 1, "seen 1-2": 1}
    assert report["differences"]["right - none"]["SE2"] == {"gain": 100, "low": 100, "high": 100}


def test_the_bootstrap_interval_is_near_the_normal_one():
    gold = {str(i): ["a"] for i in range(1000)}
    first = {id_: ["a" if int(id_) < 100 else "b"] for id_ in gold}
    second = {id_: ["a" if 50 <= int(id_) < 250 else "b"] for id_ in gold}
    margin = 196 * ((0.2 - 0.1**2) / 1000) ** 0.5
    expected = {"gain": 10, "low": 10 - margin, "high": 10 + margin}
    assert bootstrap_difference(gold, first, second) == pytest.approx(expected, abs=0.2)


def test_verbs_are_split_by_class_into_sides_of_one_size(nlp, lexicon):
    tags = {"swallow": 2, "digest": 7, "run": 7, "walk": 20}
    keys = {v: lexicon.keys[lexicon.get_lemma_sense_ids(v, "VERB")[0]] for v in tags}
    train = [nlp.make_doc(verb) for verb, count in tags.items() for _ in range(count)]
    for doc in train:
        doc.spans["senses"] = [Span(doc, 0, 1, keys[doc.text])]
    test = [create_instance(f"senseval2.{verb}", keys[verb], "VERB") for verb in ("swallow", "run")]
    gold, verbs, sizes = select_verbs(train, test, [{"swallow", "digest"}, {"run"}], lexicon)
    assert list(gold) == ["senseval2.swallow"]
    assert verbs == {"rare": {"swallow"}, "in": {"digest"}, "out": {"run"}}
    assert sizes == {"rare": 2, "in": 7, "out": 7}
    assert [get_labels(d)[0].keys for d in filter_verb_labels(train, ["swallow"])] == [
        [keys["swallow"]]
    ] * 2
