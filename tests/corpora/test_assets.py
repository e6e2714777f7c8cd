import zipfile

import pytest

from spacy_wsd import DataError
from spacy_wsd.corpora import assets

ASSET = assets.Asset("toy", ("*.txt",), assets.compute_content_hash({"a.txt": b"one\n"}))


def write_archive(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as file:
        for name, content in files.items():
            file.writestr(name, content)
    return path


def test_content_counts_not_packaging(tmp_path):
    files = {"deep/er/a.txt": b"one\r\n", "README": b"", "__MACOSX/._a.txt": b"x"}
    assert list(ASSET.read_files(write_archive(tmp_path / "a.zip", files))) == ["a.txt"]
    (tmp_path / "a.txt").write_bytes(b"one\n")
    assert ASSET.read_files(tmp_path) == {"a.txt": b"one\n"}


def test_missing_wrong_and_truncated_assets_name_the_file_and_the_fix(tmp_path):
    path = tmp_path / "a.zip"
    with pytest.raises(
        DataError, match=r"a\.zip: cannot be read .* Delete it .* `spacy project assets"
    ):
        ASSET.read_files(path)
    with pytest.raises(DataError, match=r"a\.zip: is not the expected toy data"):
        ASSET.read_files(write_archive(path, {"a.txt": b"two\n"}))
    path.write_bytes(path.read_bytes()[:-10])
    with pytest.raises(DataError, match=r"a\.zip: cannot be read"):
        ASSET.read_files(path)


def test_an_archive_that_unpacks_too_far_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(assets, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(DataError, match="unpacks to over 1,000 bytes"):
        ASSET.read_files(write_archive(tmp_path / "a.zip", {"a.txt": b"0" * 1001}))


def test_a_member_path_outside_the_archive_is_read_by_its_name_only(tmp_path):
    (tmp_path / "inner").mkdir()
    path = write_archive(tmp_path / "inner/a.zip", {"../a.txt": b"one\n"})
    assert ASSET.read_files(path) == {"a.txt": b"one\n"}
    assert [file for file in tmp_path.rglob("*") if file.is_file()] == [path]
