import shlex

import pytest
from weasel.cli.assets import convert_asset_url
from weasel.util import load_project_config


@pytest.fixture(scope="module")
def project(root):
    return load_project_config(root, overrides={"vars.output": "my output"})


def test_weasel_rewrites_no_asset_url(project):
    urls = [asset["url"] for asset in project["assets"]]
    assert list(map(convert_asset_url, urls)) == urls


def test_every_command_runs_through_the_launcher(project):
    scripts = [script for command in project["commands"] for script in command["script"]]
    assert {tuple(script.split()[:3]) for script in scripts} == {
        ("python", "-m", "spacy_wsd.cli.launcher")
    }


@pytest.mark.slow
@pytest.mark.parametrize("is_posix", [True, False])
def test_launcher_passes_a_path_with_a_space_on_every_platform(run_python, tmp_path, is_posix):
    (tmp_path / "my file.json").write_text("[1]")
    arguments = shlex.split('-m spacy_wsd.cli.launcher json.tool "my file.json"', posix=is_posix)
    assert run_python(*arguments, cwd=tmp_path).split() == ["[", "1", "]"]


def test_fine_tuning_reruns_when_the_base_model_changes(project):
    steps = [c for c in project["commands"] if c["name"] in project["workflows"]["finetune"]]
    assert [step.get("no_skip") for step in steps if '"small"' in step["script"][0]] == [True] * 2
