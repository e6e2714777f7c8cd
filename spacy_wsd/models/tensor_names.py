"""Map between module paths, the tensor names of saved models, and Hugging Face's names."""

_STORED_NAMES = {
    "intermediate": "expand",
    "feed_forward_output": "contract",
    "std": "spread",
    "input_mean": "centre",
    "smoothing_scales": "weight_gains",
}
_MODULE_NAMES = {stored: name for name, stored in _STORED_NAMES.items()}
_HUB_FEED_FORWARD_NAMES = {
    "intermediate": ["intermediate.dense"],
    "feed_forward_output": ["output.dense"],
    "output_norm": ["output.LayerNorm"],
}
_HUB_BERT_NAMES = {
    "query": ["attention.self.query"],
    "key_value": ["attention.self.key", "attention.self.value"],
    "output": ["attention.output.dense"],
    "attention_norm": ["attention.output.LayerNorm"],
} | _HUB_FEED_FORWARD_NAMES
_HUB_MPNET_NAMES = {
    "query": ["attention.attn.q"],
    "key_value": ["attention.attn.k", "attention.attn.v"],
    "output": ["attention.attn.o"],
    "attention_norm": ["attention.LayerNorm"],
} | _HUB_FEED_FORWARD_NAMES


def to_stored_name(name: str) -> str:
    """Return the name in a saved model of the module path `name`.

    >>> to_stored_name("layers.0.intermediate.bias")
    'layers.0.expand.bias'
    """
    return ".".join(_STORED_NAMES.get(part, part) for part in name.split("."))


def to_module_name(name: str) -> str:
    """Return the module path of the stored `name`. The inverse of `to_stored_name`."""
    return ".".join(_MODULE_NAMES.get(part, part) for part in name.split("."))


def map_hub_modules(model_type: str, depth: int) -> dict[str, list[str]]:
    """Map the module paths of `depth` layers to those of a Hugging Face `model_type`.

    A module with several counterparts is their concatenation.
    """
    names = _HUB_MPNET_NAMES if model_type == "mpnet" else _HUB_BERT_NAMES
    return {"norm": ["embeddings.LayerNorm"]} | {
        f"layers.{i}.{name}": [f"encoder.layer.{i}.{hub_name}" for hub_name in hub_names]
        for i in range(depth)
        for name, hub_names in names.items()
    }
