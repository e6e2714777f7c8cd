import pytest

from spacy_wsd.targets.types import LabelledPassage

torch = pytest.importorskip("torch")


def test_a_passage_never_sees_the_evidence_of_its_own_source(lexicon):
    from spacy_wsd.models.pytorch.sense_statistics import SenseStatistics

    sense = lexicon.find_sense_id("bank%1:14:00::")
    passages = [
        LabelledPassage([], [], source="a", gold=[[sense], [sense], [-1]]),
        LabelledPassage([], [], source="b", gold=[[sense]]),
        LabelledPassage([], [], source="dictionary", is_dictionary=True, gold=[[sense]]),
    ]
    statistics = SenseStatistics(passages, lexicon.inventory, width=1)
    senses = torch.tensor([sense] * 4)
    statistics.update_moving_averages(
        senses, torch.tensor([0, 0, 1, 2]), torch.tensor([[1.0], [3.0], [10], [100]])
    )
    sources = torch.tensor(list(map(statistics.get_source_id, ["a", "b", "dictionary", "new"])))
    assert statistics.get_counts(senses, sources).tolist() == [1, 2, 3, 3]
    identity = torch.nn.Linear(1, 1)
    identity.load_state_dict({"weight": torch.ones(1, 1), "bias": torch.zeros(1)})
    sums, sizes = statistics.project_examples(statistics.synset_ids[senses], sources, identity)
    assert sums[..., 0].tolist() == [[10, 2, 12, 12], [100, 100, 0, 100]]
    assert sizes.tolist() == [[1, 1, 2, 2], [1, 1, 0, 1]]
