import numpy as np
import pytest
import torch

from spacy_wsd.models.choubey_huang.bilstm import BiLstm, Sequences
from spacy_wsd.models.choubey_huang.network import BiLstmNetwork, PairIndices


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def apply_linear(layer, x):
    return layer.weight.numpy(force=True) @ x + layer.bias.numpy(force=True)


def run_bilstm(module, words):
    """Equations 1 to 3, one word at a time."""
    directions = []
    for step, layer, weights in zip((1, -1), module.inputs, module.recurrent, strict=True):
        state = cell = np.zeros(len(weights))
        states = []
        for word in words.numpy()[::step]:
            i, f, g, o = np.split(apply_linear(layer, word) + state @ weights.numpy(force=True), 4)
            cell = sigmoid(f) * cell + sigmoid(i) * np.tanh(g)
            state = sigmoid(o) * np.tanh(cell)
            states.append(state)
        directions.append(states[::step])
    return np.hstack(directions)


def attend(module, states, g):
    """Equations 4 and 5."""
    features = [np.r_[h * g, abs(h - g)] for h in states]
    alphas = np.array(
        [apply_linear(module.output, np.tanh(apply_linear(module.hidden, h)))[0] for h in features]
    )
    return np.exp(alphas) / np.exp(alphas).sum() @ states


def compute_score(network, sentence, position, gloss, example, expert):
    """Equations 6 and 7, before the sigmoid."""
    states = run_bilstm(network.gloss_lstm, gloss)
    g = np.r_[states[-1, :3], states[0, 3:]]
    context = run_bilstm(network.context_lstm, sentence)
    features = np.r_[context[position] * g, abs(g - context[position])]
    if network.attention:
        e_c, e_p = attend(network.attention, context, g), network.no_example.numpy(force=True)
        if example is not None:
            e_p = attend(network.attention, run_bilstm(network.context_lstm, example), g)
        features = np.r_[features, e_p * e_c, abs(e_p - e_c)]
    return apply_linear(network.output, np.tanh(apply_linear(network.hidden, features)))[expert]


@pytest.mark.parametrize(("attention_width", "sense_count"), [(0, 3), (0, 1), (4, 1)])
def test_a_batch_of_unequal_texts_scores_as_the_equations_do(attention_width, sense_count):
    torch.manual_seed(0)
    network = BiLstmNetwork(5, 3, attention_width, sense_count).eval()
    network.no_example.data.normal_()
    sentences, glosses, (first, third) = (
        [3 * torch.randn(size, 5) for size in sizes] for sizes in [(2, 6), (4, 1, 3), (1, 5)]
    )
    examples = [first, None, third]
    pairs = [(0, 1, 0), (0, 1, 2), (1, 0, 1), (1, 5, 2), (1, 5, 0)]
    rows = [(sentence, 2 * sentence + word, sense, sense) for sentence, word, sense in pairs]
    senses = network.encode_senses(
        Sequences.from_list(glosses), Sequences.from_list([first, third]), torch.tensor([0, 2])
    )
    actual = network(Sequences.from_list(sentences), senses, PairIndices(*torch.tensor(rows).T))
    expected = [
        compute_score(network, sentences[i], word, glosses[s], examples[s], s % sense_count)
        for i, word, s in pairs
    ]
    assert actual.tolist() == pytest.approx(expected, abs=1e-5)


def test_words_that_share_rows_are_read_as_if_each_had_its_own():
    torch.manual_seed(0)
    module, rows = BiLstm(5, 3), torch.randn(4, 5)
    row_indices, sizes = torch.tensor([2, 0, 2, 1, 3, 0, 0]), torch.tensor([2, 4, 1])
    expected = module(Sequences(rows[row_indices], sizes)).rows
    assert torch.allclose(module(Sequences(rows, sizes, row_indices)).rows, expected, atol=1e-6)


def test_the_lstm_begins_orthogonal():
    module = BiLstm(6, 2)
    for matrix in (module.recurrent[0], module.recurrent[1], module.inputs[0].weight.T):
        assert torch.allclose(matrix @ matrix.T, torch.eye(len(matrix)), atol=1e-5)
