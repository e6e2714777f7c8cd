import json
import os

import pytest

PROGRAM = """
import pathlib, runpy, ray
ray.init(address="local", num_cpus=3, include_dashboard=False, object_store_memory=200_000_000)
assert ray.util.get_node_ip_address() == "127.0.0.1"
runpy.run_path({script!r})["main"](pathlib.Path("texts.jsonl"), pathlib.Path("tagged"))
"""
# Without cluster mode, Ray stays on loopback.
LOCAL_ONLY = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_USAGE_STATS_ENABLED": "0"}
pytestmark = pytest.mark.slow


def test_ray_gives_what_one_process_gives(nlp, root, tmp_path, run_python):
    pytest.importorskip("ray")
    texts = [f"He picked {i} boxes up from the bank." if i % 7 else "" for i in range(600)]
    lines = (json.dumps({"n": i, "text": text}) for i, text in enumerate(texts))
    (tmp_path / "texts.jsonl").write_text("\n".join(lines))
    program = PROGRAM.format(script=str(root / "examples/ray_corpus.py"))
    # Without this file in its home, Ray asks cloud metadata services where it runs.
    (tmp_path / "ray_bootstrap_config.yaml").write_text("provider: {type: local}")
    run_python("-c", program, cwd=tmp_path, env=os.environ | LOCAL_ONLY | {"HOME": str(tmp_path)})
    lines = [line for path in tmp_path.glob("tagged/*") for line in path.read_text().splitlines()]
    assert sorted(map(json.loads, lines), key=lambda record: record["n"]) == [
        {
            "n": i,
            "text": doc.text,
            "senses": [
                {"start": s.start_char, "end": s.end_char, "key": s.label_}
                for s in doc.spans["senses"]
            ],
        }
        for i, doc in enumerate(nlp.pipe(texts))
    ]
