import numpy as np
import pytest

from spacy_wsd.models.hub_encoder import HubEncoder
from spacy_wsd.models.windows import Window

torch = pytest.importorskip("torch")


@pytest.fixture
def sample():
    torch.manual_seed(0)
    return [torch.randint(5, 1000, (length,)) for length in (30, 7, 128, 3, 12)]


@pytest.fixture
def source(create_tiny_encoder, sample):
    from spacy_wsd.models.pytorch.backbone import estimate_input_means

    return estimate_input_means(HubEncoder(create_tiny_encoder("roberta")[1], "main", 2, 3), sample)


def create_lora_backbone(source, int8):
    from spacy_wsd.models.pytorch.lora import LoraBackbone

    backbone = LoraBackbone(source, int8=int8, rank=4)
    torch.manual_seed(1)
    for parameter in get_trainable_parameters(backbone):
        parameter.data.normal_(0, 0.1)
    return backbone


def get_trainable_parameters(module):
    return [parameter for parameter in module.parameters() if parameter.requires_grad]


def test_saved_updates_give_the_states_of_the_tuned_backbone(source, sample):
    from spacy_wsd.models.pytorch.backbone import Backbone

    backbone = create_lora_backbone(source, int8=False)
    saved = HubEncoder.from_files(backbone.export_source().to_files())
    expected, before = backbone(sample), Backbone(source, int8=False)(sample)
    assert (Backbone(saved, int8=False)(sample) - expected).std() < 0.05 * (before - expected).std()


def test_gradients_in_int8_on_several_cores_agree_with_floats(source, sample, monkeypatch):
    exact, fast = create_lora_backbone(source, int8=False), create_lora_backbone(source, int8=True)
    expected = torch.cat(exact.encode_in_parallel(sample))
    with monkeypatch.context() as patch:
        patch.setattr(torch, "get_num_threads", lambda: 2)
        patch.setattr(torch, "set_num_threads", lambda _: None)
        states = torch.cat(fast.encode_in_parallel(sample))
    assert (states - expected).std() < 0.05 * expected.std()
    gradient = 1e-9 * torch.randn_like(states)
    expected = torch.autograd.grad(expected, get_trainable_parameters(exact), gradient)
    for actual, reference in zip(
        torch.autograd.grad(states, get_trainable_parameters(fast), gradient), expected, strict=True
    ):
        assert (actual - reference).norm() < 0.2 * reference.norm()


def test_only_dense_windows_tune_it_and_the_cache_stays_frozen(source, sample, tmp_path):
    from spacy_wsd.models.pytorch.pretrained_encoder import FrozenEncoder
    from spacy_wsd.models.pytorch.transformer import WindowTensors
    from spacy_wsd.models.pytorch.tuned_encoder import LoraEncoder

    def create_window(pieces, targets):
        pooling = np.eye(targets, len(pieces), dtype=np.float32)
        parts = Window(pieces.numpy(), pieces.numpy() * 0, pooling, np.arange(targets))
        return WindowTensors.from_window(parts, "cpu")

    sparse, dense = create_window(sample[0], 1), create_window(sample[1], 5)
    frozen = FrozenEncoder(source)
    frozen.enable_cache(tmp_path)
    encoder = LoraEncoder(frozen, rank=4, frozen_steps=1).train()
    assert not encoder([sparse, dense]).requires_grad
    for parameter in get_trainable_parameters(encoder):
        parameter.data.normal_(0, 0.1)
    assert not encoder([sparse]).requires_grad
    states, before = encoder([sparse, dense]), frozen([sparse, dense])
    assert states.requires_grad
    assert (states == before).all(1).tolist() == [True] + [False] * 5
    assert not torch.allclose(encoder.eval()([sparse]), before[:1], atol=0.01)

    reopened = FrozenEncoder(encoder.source)
    reopened.enable_cache(tmp_path)
    assert not torch.allclose(reopened([sparse]), before[:1], atol=0.01)
