import numpy as np
import pytest

from spacy_wsd.targets.types import LabelledPassage

torch = pytest.importorskip("torch")


@pytest.fixture
def compute_terms(lexicon):
    """Return the terms of a sense that a text tags so many times, each with the state `x`."""
    from spacy_wsd.models.pytorch.sense_encoder import SenseBatch, SenseEncoder
    from spacy_wsd.models.pytorch.sense_statistics import SenseStatistics

    inventory, sense = lexicon.inventory, torch.tensor([lexicon.find_sense_id("bank%1:14:00::")])

    def compute_terms(count, x):
        passages = [
            LabelledPassage([], [], source="text", gold=[sense.tolist()] * count),
            LabelledPassage([], [], source="dictionary", is_dictionary=True, gold=[sense.tolist()]),
        ]
        statistics = SenseStatistics(passages, inventory, width=1)
        statistics.update_moving_averages(
            sense.repeat(2), torch.tensor([0, 1]), torch.tensor([[x], [1.0]])
        )
        torch.manual_seed(0)
        glosses = np.ones((inventory.synset_count, 2), np.float16)
        senses = SenseEncoder(inventory, glosses, statistics, 3, 3, gloss_dropout=0)
        zeros = torch.tensor([0])
        return senses(
            SenseBatch(sense, zeros + statistics.get_source_id(None), zeros, zeros),
            torch.nn.Linear(1, 3),
        )

    return compute_terms


def test_unseen_terms_owe_nothing_to_the_texts(compute_terms):
    (rare, rare_unseen), (common, common_unseen) = compute_terms(1, -9.0), compute_terms(20, 9.0)
    assert common.bias > rare.bias
    assert not torch.allclose(common.examples, rare.examples)
    torch.testing.assert_close(common_unseen, rare_unseen)
    assert rare_unseen.examples.any()
