import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings
from spacy.tokens import Span
from spacy.training import Example

from spacy_wsd.loading import get_wsd_component, load_pipeline

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


def pytest_configure(config):
    # The workers already share the cores, and torch's threads would spin for them.
    if config.getoption("numprocesses"):
        os.environ.setdefault("OMP_NUM_THREADS", "1")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if not {"data_directory", "run_python"}.isdisjoint(item.fixturenames):
            item.add_marker("slow")
    # The slowest file runs first, in parallel with the others.
    items.sort(key=lambda item: item.path.name != "test_workflows.py")


@pytest.fixture(scope="session")
def nlp():
    """The bundled pipeline, shared. A test that changes it takes `fresh_nlp`."""
    return load_pipeline()


@pytest.fixture(scope="session")
def large(data_directory):
    """Its encoder is a download of 1.4 GB, so it runs only with the benchmark data."""
    return load_pipeline("large")


@pytest.fixture
def fresh_nlp():
    return load_pipeline()


@pytest.fixture(scope="session")
def wsd(nlp):
    return get_wsd_component(nlp)


@pytest.fixture(scope="session")
def lexicon(wsd):
    return wsd.lexicon


@pytest.fixture(scope="session")
def root():
    return Path(__file__).parent.parent


@pytest.fixture(scope="session")
def data_directory():
    if not (directory := os.environ.get("SPACY_WSD_DATA")):
        pytest.skip("needs benchmark data: set SPACY_WSD_DATA (see docs/development/testing.md)")
    return Path(directory).resolve()


@pytest.fixture(scope="session")
def get_annotations():
    """Return everything that the component stored on a Doc."""

    def get_annotations(doc):
        tokens = [(t._.sense, t._.sense_score, t._.sense_candidates) for t in doc]
        return tokens, [(s.start, s.end, s.label_, s.id_) for s in doc.spans["senses"]]

    return get_annotations


@pytest.fixture(scope="session")
def run_python():
    """Run Python in a new process, and return what it prints."""

    def run_python(*arguments, **options):
        command = [sys.executable, *map(str, arguments)]
        process = subprocess.run(command, capture_output=True, text=True, timeout=900, **options)
        assert process.returncode == 0, process.stdout + process.stderr
        return process.stdout

    return run_python


@pytest.fixture
def sprint():
    return {
        "key": "sprint%agile",
        "lemma": "sprint",
        "pos": "NOUN",
        "gloss": "a fixed period in which a software team completes planned work",
        "examples": [
            "The team will finish the login feature in the next sprint.",
            "We moved three tickets from the backlog into this sprint.",
        ],
    }


@pytest.fixture(scope="session")
def lexicons(data_directory, tmp_path_factory):
    """Install two other wordnets for `wn`, in a directory of their own."""
    wn = pytest.importorskip("wn")
    wn.config.data_directory = tmp_path_factory.mktemp("wn")
    for name in ("oewn-2024", "omw-es-1.4"):
        wn.add(data_directory / f"wordnets/{name}.xml.gz", progress_handler=None)


@pytest.fixture(scope="session")
def create_tiny_encoder(tmp_path_factory, wsd):
    """Make a small random BERT or RoBERTa. Return the model and its directory."""
    torch, transformers = map(pytest.importorskip, ["torch", "transformers"])

    def create_tiny_encoder(model_type):
        directory = tmp_path_factory.mktemp(model_type)
        torch.manual_seed(0)
        config = transformers.AutoConfig.for_model(
            model_type,
            hidden_size=32,
            num_hidden_layers=3,
            num_attention_heads=2,
            intermediate_size=64,
            initializer_range=0.2,
        )
        model = transformers.AutoModelForMaskedLM.from_config(config).eval()
        model.save_pretrained(directory)
        wsd.sense_model.window_splitter.tokenizer.save(str(directory / "tokenizer.json"))
        return model, str(directory)

    return create_tiny_encoder


@pytest.fixture(scope="session")
def build_bank_examples():
    """Return twelve labelled sentences for each of two senses of "bank"."""

    def build_bank_examples(nlp):
        examples = []
        for i in range(12):
            for text, key in [
                (f"They rowed to the bank of the river {i} times.", "bank%1:17:01::"),
                (f"She asked at the bank for a loan of {i} dollars.", "bank%1:14:00::"),
            ]:
                reference = nlp.make_doc(text)
                reference.spans["senses"] = [Span(reference, 4, 5, key)]
                examples.append(Example(nlp.make_doc(text), reference))
        return examples

    return build_bank_examples
