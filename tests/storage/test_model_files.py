import json
import shutil
from pathlib import Path

import pytest
import spacy

from spacy_wsd.errors import ModelError
from spacy_wsd.loading import get_wsd_component, load_pipeline
from spacy_wsd.storage.bundled_models import locate_model, read_model
from spacy_wsd.storage.model_files import read_model_directory, write_model_directory
from spacy_wsd.storage.model_format import FORMAT_VERSION, ModelType, SavedModel

BUNDLED = locate_model("small")
NAMES = sorted(path.name for path in BUNDLED.iterdir())


@pytest.fixture
def directory(tmp_path):
    return Path(shutil.copytree(BUNDLED, tmp_path / "model"))


def test_bundled_model_is_within_its_size_limits():
    sizes = [path.stat().st_size for path in BUNDLED.iterdir()]
    assert sum(sizes) <= 65_000_000
    assert max(sizes) < 50_000_000


@pytest.mark.parametrize("name", NAMES)
def test_a_truncated_or_missing_file_is_named(directory, name):
    path = directory / name
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(ModelError, match=rf"{name}: cannot be loaded .* Reinstall"):
        load_pipeline(directory)("bank")
    path.unlink()
    with pytest.raises(ModelError, match=rf"{name}: cannot be loaded \(No such file"):
        load_pipeline(directory)("bank")


def test_a_newer_format_asks_for_an_upgrade(directory):
    (directory / "manifest.json").write_text(json.dumps({"format": FORMAT_VERSION + 1}))
    with pytest.raises(ModelError, match="Upgrade spacy-wsd"):
        load_pipeline(directory)("bank")


def test_an_unknown_model_lists_the_bundled_ones():
    with pytest.raises(ModelError, match=r"No model 'huge'.*small"):
        load_pipeline("huge")("bank")


def test_a_damaged_saved_pipeline_does_not_fall_back_to_the_bundled_model(nlp, tmp_path):
    nlp.to_disk(tmp_path)
    shutil.rmtree(tmp_path / "wsd")
    with pytest.raises(ModelError, match=r"manifest\.json"):
        spacy.load(tmp_path)


def test_damaged_bytes_are_refused(fresh_nlp):
    with pytest.raises(ModelError, match="cannot be loaded"):
        get_wsd_component(fresh_nlp).from_bytes(b"\x85junk")


def test_a_failed_write_leaves_the_old_model_whole(directory):
    expected = read_model_directory(directory)
    files = {"tokenizer.json": b"new", "no/such/directory": b""}
    with pytest.raises(FileNotFoundError):
        write_model_directory(directory, SavedModel(ModelType.ONNX, files))
    assert read_model_directory(directory) == expected
    assert sorted(path.name for path in directory.iterdir()) == NAMES


def test_saving_over_a_model_removes_its_glossary_and_nothing_else(
    nlp, fresh_nlp, sprint, tmp_path
):
    get_wsd_component(fresh_nlp).add_senses([sprint])
    get_wsd_component(fresh_nlp).to_disk(tmp_path)
    (tmp_path / "notes.txt").touch()
    get_wsd_component(nlp).to_disk(tmp_path)
    assert {path.name for path in tmp_path.iterdir()} == {*NAMES, "settings.json", "notes.txt"}


def test_a_crash_at_any_rename_leaves_the_old_or_the_new_model(tmp_path, monkeypatch):
    old = {"inventory.npz": b"1", "weights": b"1", "glossary.json": b"1"}
    new = {"inventory.npz": b"2", "weights": b"2", "tokenizer.json": b"2"}
    write_model_directory(tmp_path / "model", SavedModel(ModelType.ONNX, old))
    snapshots = []

    def copy_before(method):
        def wrapper(*arguments, **options):
            snapshots.append(shutil.copytree(tmp_path / "model", tmp_path / str(len(snapshots))))
            return method(*arguments, **options)

        return wrapper

    with monkeypatch.context() as patch:
        for name in ("write_bytes", "rename", "replace", "unlink"):
            patch.setattr(Path, name, copy_before(getattr(Path, name)))
        write_model_directory(tmp_path / "model", SavedModel(ModelType.ONNX, new))
    loaded = [read_model(path).files for path in snapshots]
    assert loaded == [old] * 5 + [new] * 5
    for path in snapshots:
        write_model_directory(path, SavedModel(ModelType.ONNX, old))
        assert {file.name for file in path.iterdir()} == {*old, "manifest.json"}


def test_a_new_config_over_an_old_model_is_an_error(nlp, tmp_path):
    nlp.to_disk(tmp_path)
    overridden = spacy.load(tmp_path, config={"components.wsd.top_k": 1})
    assert len(overridden("a river bank")[1]._.sense_candidates) == 1
    load_pipeline("large").to_disk(tmp_path, exclude=["wsd"])
    with pytest.raises(ModelError, match=r"saved with .*'small'.* config\.cfg has .*'large'"):
        spacy.load(tmp_path)
