import pytest

from spacy_wsd.models.windows import CASE_COUNT, WINDOW_SIZE
from spacy_wsd.targets.detection import build_passage

torch = pytest.importorskip("torch")

WIDTH, HEADS = 768, 12
TEXT = "She sat on the bank of the river, and watched a Crane lift the old boat."


def create_context_encoder(pieces, inner_width, rank):
    """Return a context encoder of two layers, whose matrices have a rank of `rank`."""
    from spacy_wsd.models.pytorch.context_encoder import ContextEncoder
    from spacy_wsd.models.pytorch.transformer import TransformerEncoder, TransformerLayer

    torch.manual_seed(0)
    tensors = {
        "pieces.weight": torch.randn(pieces, WIDTH),
        "cases.weight": torch.randn(CASE_COUNT, WIDTH),
        "positions": torch.randn(WINDOW_SIZE, WIDTH),
        "position_bias": torch.randn(HEADS, WINDOW_SIZE, WINDOW_SIZE),
    } | torch.nn.LayerNorm(WIDTH).state_dict(prefix="norm.")
    for i in range(2):
        for name, tensor in TransformerLayer(WIDTH, inner_width, HEADS).state_dict().items():
            if tensor.ndim == 2:
                tensor = torch.randn(len(tensor), rank) @ tensor[:rank] * 2 / rank**0.5
            tensors[f"layers.{i}.{name}"] = tensor
    return ContextEncoder(TransformerEncoder(tensors), 8, 8)


@pytest.mark.parametrize("inner_width", [1024, 64])
def test_compression_loses_nothing_of_matrices_whose_rank_is_low(nlp, wsd, inner_width):
    from spacy_wsd.models.pytorch.transformer import WindowTensors
    from spacy_wsd.training.distillation.compression import compress_encoder

    window_splitter = wsd.sense_model.window_splitter
    pieces = window_splitter.tokenizer.get_vocab_size()
    context_encoder = create_context_encoder(pieces, inner_width, rank=16)
    (window,) = window_splitter.split_passage(build_passage(nlp.make_doc(TEXT * 5), wsd.lexicon))
    unseen = WindowTensors.from_window(window, "cpu")
    sample = [
        unseen._replace(piece_ids=torch.randint_like(unseen.piece_ids, pieces)) for _ in range(40)
    ]
    before, whole = context_encoder.encoder([unseen]), context_encoder.encoder

    compress_encoder(context_encoder, lambda: [context_encoder(sample)[0].square().sum()])

    sizes = [
        sum(p.numel() for p in e.layers.parameters()) for e in (whole, context_encoder.encoder)
    ]
    assert sizes[1] < sizes[0] / 3
    assert (context_encoder.encoder([unseen]) - before).norm() < 0.03 * before.norm()
