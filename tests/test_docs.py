import re
from pathlib import Path

import pytest
from spacy.util import registry

ROOT = Path(__file__).parent.parent
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), ROOT / "assets/README.md"])


def list_python_blocks(page):
    return re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


def list_anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", list(filter(list_python_blocks, PAGES)), ids=lambda p: p.name)
def test_python_examples_run(page, tmp_path, monkeypatch, request):
    monkeypatch.chdir(tmp_path)
    names = {}
    for block in list_python_blocks(page):
        if "to_wn(" in block:
            request.getfixturevalue("lexicons")
        exec(block, names)


def test_link_targets_exist():
    for page in PAGES:
        for path, anchor in re.findall(r"]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / path if path else page
            assert target.exists(), f"{page.name}: {path}"
            assert not anchor or anchor in list_anchors(target), f"{page.name}: {path}#{anchor}"


def test_every_registered_name_is_documented():
    text = (ROOT / "docs/reference/configuration.md").read_text("utf-8")
    names = {
        name
        for functions in (registry.architectures, registry.scorers, registry.readers)
        for name in functions.get_all()
        if name.startswith("spacy_wsd.")
    }
    assert names == set(re.findall(r"spacy_wsd\.\w+\.v\d", text))
