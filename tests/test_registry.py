from importlib.metadata import distribution

from spacy.util import registry


def test_every_entry_point_resolves_to_its_registered_name():
    points = [p for p in distribution("spacy-wsd").entry_points if p.group.startswith("spacy_")]
    named = {(point.group.removeprefix("spacy_"), point.name) for point in points}
    for kind in ("architectures", "scorers", "readers"):
        for name, function in getattr(registry, kind).get_all().items():
            if function.__module__.startswith("spacy_wsd"):
                named.remove((kind, name))
    assert named == {("factories", "wsd")}
    assert all(callable(point.load()) for point in points)


def test_other_pipelines_pay_nothing(run_python):
    program = """
import sys, spacy
spacy.blank("en")
print("spacy_wsd.registry" in sys.modules, "onnxruntime" in sys.modules)
print(spacy.tokens.Token.has_extension("sense"))
"""
    assert run_python("-c", program).split() == ["True", "False", "False"]
