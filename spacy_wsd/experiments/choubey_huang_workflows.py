"""The two experiments of Choubey and Huang, from the converted corpus to a report."""

from pathlib import Path
from typing import Any

from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..corpora.docbins import read_docs, write_docs
from ..corpora.verbnet import read_classes
from ..evaluation.bootstrap import bootstrap_difference
from ..evaluation.instances import Instance, get_instances
from ..lexicon.inventory import get_bundled_inventory
from ..lexicon.lexicon import Lexicon
from .choubey_huang_runs import run_variants
from .choubey_huang_tables import compare_systems, count_tags, group_table_columns
from .verb_transfer import filter_verb_labels, select_verbs


def compare_variants(
    config_path: Path, corpus: Path, directory: Path, steps: int, vectors: str | None, gpu_id: int
) -> dict[str, Any]:
    """Train the three variants, and return Tables 3 and 5.

    Args:
        config_path: The training config.
        corpus: The directory that `convert_corpora` wrote.
        directory: The directory for the trained pipelines.
        steps: The number of training steps, or 0 for the config's.
        vectors: A pipeline with word vectors.
        gpu_id: The GPU's index, or -1 for the CPU.
    """
    train, test, instances = _read_corpus(corpus)
    overrides = _build_overrides(corpus, steps) | {"paths.vectors": vectors}
    answers = run_variants(config_path, overrides, directory, test, gpu_id)
    return compare_systems(answers, group_table_columns(instances, count_tags(train)))


def measure_verb_transfer(
    config_path: Path,
    corpus: Path,
    verbnet: Path,
    directory: Path,
    steps: int,
    batch_size: int,
    gpu_id: int,
) -> dict[str, Any]:
    """Train on verbs in and out of rare verbs' classes, and return Table 6.

    `verbnet` is the asset, and `batch_size` the words per batch if `steps` is set. The other
    parameters are those of `compare_variants`.
    """
    train, test, instances = _read_corpus(corpus)
    lexicon = Lexicon(get_bundled_inventory())
    gold, verbs, sizes = select_verbs(train, instances, read_classes(verbnet), lexicon)
    answers = {}
    for name in ("in", "out"):
        path = directory / name / "train.spacy"
        write_docs(filter_verb_labels(train, verbs["rare"] | verbs[name]), path)
        overrides = _build_overrides(corpus, steps) | {"paths.train": str(path)}
        overrides |= {"training.batcher.size": batch_size} if batch_size and steps else {}
        answers[name] = run_variants(config_path, overrides, path.parent, test, gpu_id)
    return {
        "verbs": {name: len(lemmas) for name, lemmas in verbs.items()},
        "training instances": sizes,
        **{name: compare_systems(runs, {"rare verbs": gold}) for name, runs in answers.items()},
        "in - out": {
            variant: bootstrap_difference(gold, answers["out"][variant], in_class_answers)
            for variant, in_class_answers in answers["in"].items()
        },
    }


def _read_corpus(corpus: Path) -> tuple[list[Doc], list[Doc], list[Instance]]:
    train, test = (list(read_docs(corpus / n, Vocab())) for n in ("train.spacy", "test/ALL.spacy"))
    return train, test, [instance for doc in test for instance in get_instances(doc)]


def _build_overrides(corpus: Path, steps: int) -> dict[str, Any]:
    return {"paths.corpus": str(corpus)} | ({"training.max_steps": steps} if steps else {})
