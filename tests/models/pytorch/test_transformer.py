import pytest

from spacy_wsd.models.pytorch.pruning import prune_feed_forward

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")


@pytest.fixture(scope="module")
def tiny_mpnet(tmp_path_factory, wsd):
    """A small random MPNet, and the encoder made from it."""
    from spacy_wsd.models.pytorch.mpnet import load_mpnet

    directory = tmp_path_factory.mktemp("mpnet")
    torch.manual_seed(0)
    config = transformers.MPNetConfig(
        hidden_size=16,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=32,
        initializer_range=0.3,
    )
    model = transformers.MPNetModel(config).eval()
    model.save_pretrained(directory)
    transformers.PreTrainedTokenizerFast(
        tokenizer_object=wsd.sense_model.window_splitter.tokenizer
    ).save_pretrained(directory)
    return model, load_mpnet(str(directory), 2)[0]


def create_window(length):
    from spacy_wsd.models.pytorch.transformer import WindowTensors

    pieces, anchors = torch.randint(5, 1000, (length,)), torch.arange(1, length, 2)
    return WindowTensors(pieces, torch.zeros_like(pieces), torch.eye(length)[anchors], anchors)


def test_unpadded_windows_give_what_transformers_gives(tiny_mpnet):
    model, encoder = tiny_mpnet
    windows = [create_window(7), create_window(128), create_window(3)]
    expected = [
        model(w.piece_ids[None]).last_hidden_state[0, w.first_piece_indices] for w in windows
    ]
    torch.testing.assert_close(encoder(windows), torch.cat(expected), atol=1e-4, rtol=1e-3)


def test_pruning_loses_less_the_more_units_it_keeps(tiny_mpnet):

    _, encoder = tiny_mpnet
    sample = [create_window(100) for _ in range(8)]
    before = encoder(sample)
    errors = [(prune_feed_forward(encoder, sample, n)(sample) - before).std() for n in (4, 24, 32)]
    assert errors == sorted(errors, reverse=True)
    assert errors[-1] < 0.05
    torch.testing.assert_close(encoder(sample), before)
