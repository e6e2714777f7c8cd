"""Initialize an encoder from the first layers of a pretrained MPNet."""

import torch
from tokenizers import Tokenizer

from ...errors import ModelError
from ..hub_checkpoint import get_revision
from ..tensor_names import map_hub_modules
from ..windows import CASE_COUNT, WINDOW_SIZE
from .transformer import TransformerEncoder

# MPNet reserves its first two positions for padding.
_FIRST_POSITION = 2


def load_mpnet(name: str, depth: int) -> tuple[TransformerEncoder, Tokenizer]:
    """Return the first `depth` layers and the tokenizer of the Hub model or directory `name`.

    Raises:
        ModelError: If `name` is not an MPNet.
    """
    from transformers import AutoModel, AutoTokenizer

    revision = get_revision(name)
    model = AutoModel.from_pretrained(name, revision=revision)
    if model.config.model_type != "mpnet":
        raise ModelError(f"{name}: expected an MPNet model, got {model.config.model_type!r}.")
    source = model.state_dict()
    positions = source["embeddings.position_embeddings.weight"][_FIRST_POSITION:][:WINDOW_SIZE]
    tensors = {
        "pieces.weight": source["embeddings.word_embeddings.weight"],
        "cases.weight": torch.zeros(CASE_COUNT, positions.shape[1]),
        "positions": positions,
        "position_bias": model.encoder.compute_position_bias(positions[None])[0].detach(),
    } | {
        f"{module}.{parameter}": torch.cat([source[f"{path}.{parameter}"] for path in hub_paths])
        for module, hub_paths in map_hub_modules("mpnet", depth).items()
        for parameter in ("weight", "bias")
    }
    tokenizer = AutoTokenizer.from_pretrained(name, revision=revision).backend_tokenizer
    return TransformerEncoder(tensors), tokenizer
