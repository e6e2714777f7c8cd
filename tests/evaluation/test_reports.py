import csv
import re

import pytest

from spacy_wsd.annotations.labels import SOURCE_KEY
from spacy_wsd.corpora.raganato import read_file, read_keys
from spacy_wsd.evaluation.calibration import compute_calibration_error
from spacy_wsd.evaluation.instances import Predictions, predict_all
from spacy_wsd.evaluation.reports import build_benchmark_report, build_given_target_report
from spacy_wsd.storage.text_files import read_lines


@pytest.fixture(scope="module")
def benchmark(nlp, data_directory):
    return read_file(nlp, data_directory / "raganato/ALL/ALL.data.xml", with_gold=True)


def test_scorer_reproduces_published_figures(lexicon, benchmark, data_directory):
    paths = {
        name: data_directory / f"peer-predictions/{name}-predictions.key.txt"
        for name in ("glossbert", "esc")
    }
    peers = {name: read_keys(read_lines(path), path) for name, path in paths.items()}
    report = build_benchmark_report(benchmark, Predictions(peers, []), lexicon, None)
    assert report["instances"]["ALL"] == 7253
    assert report["instances"]["SE07"] == 455
    assert {name: f1["ALL"] for name, f1 in report["f1"].items()} == {
        "first sense": 65.2,
        "glossbert": 76.9,
        "esc": 80.7,
    }


def test_bundled_model_reaches_the_documented_accuracy(nlp, lexicon, benchmark):
    report = build_benchmark_report(benchmark, predict_all(nlp, benchmark), lexicon, None)
    assert report["f1"]["given targets"]["ALL"] >= 78.3
    assert report["f1"]["raw text"]["ALL"] >= 73.2
    assert report["calibration_error"] <= 0.04


def test_large_reaches_the_documented_accuracy_on_se07(large, benchmark):
    se07 = [doc for doc in benchmark if doc.user_data[SOURCE_KEY].startswith("semeval2007")]
    assert build_given_target_report(large, se07, None)["SE07"] >= 73.0


@pytest.mark.parametrize(("model", "min_correct_count"), [("nlp", 43), ("large", 44)])
def test_bundled_models_get_most_everyday_cases(model, min_correct_count, data_directory, request):
    nlp = request.getfixturevalue(model)
    cases = list(csv.DictReader(read_lines(data_directory / "everyday-cases.tsv"), delimiter="\t"))
    correct_count = 0
    for case in cases:
        doc = nlp(re.sub(r"[][]", "", case["text"]))
        matches = enumerate(re.finditer(r"\[.*?]", case["text"]))
        spans = [doc.char_span(m.start() - 2 * i, m.end() - 2 * i - 2) for i, m in matches]
        accepted = tuple(case["accepted"].split())
        correct_count += all(
            (token._.sense or "-").startswith(accepted) for span in spans for token in span
        )
    print(f"{correct_count} of {len(cases)} everyday cases")
    assert correct_count >= min_correct_count


def test_calibration_error_is_the_mean_gap_of_the_bins():
    assert compute_calibration_error([(0.2, False)] * 10 + [(0.9, True)] * 10) == pytest.approx(
        0.15
    )
