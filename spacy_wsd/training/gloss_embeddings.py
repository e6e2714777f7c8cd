"""Embed WordNet's glosses with a sentence encoder, once, before training."""

from collections import Counter
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize
from tqdm import tqdm
from transformers import AutoModel, AutoTokenizer

from ..corpora.wordnet import Synset, WordNet
from ..models.hub_checkpoint import get_revision
from ..models.linear_algebra import solve_ridge
from ..storage.atomic_write import write_atomically
from ..storage.digests import compute_digest

_BATCH_SIZE = 96
_SHARD_SIZE = 9600
_RIDGE_PENALTY = 0.007


def embed_glosses(
    wordnet: WordNet,
    encoder: str,
    strong_encoder: str | None,
    cache_directory: Path,
    sample_stride: int = 1,
) -> np.ndarray:
    """Return each synset's gloss embedding and its neighbours' mean: (synset_count, 2 * width).

    Args:
        wordnet: The synsets.
        encoder: A sentence encoder's name or directory.
        strong_encoder: A slower one, which embeds only the synsets of ambiguous words.
        cache_directory: Where finished shards are kept, so that a rerun resumes.
        sample_stride: Embed only every so many synsets. The other rows are 0.
    """
    synsets = wordnet.synsets[::sample_stride]
    embedded = _embed_synsets(synsets, encoder, cache_directory)
    if strong_encoder:
        indices = _find_ambiguous_synsets(wordnet)[::sample_stride].nonzero()[:, 0]
        strong = _embed_synsets(
            [synsets[i] for i in indices.tolist()], strong_encoder, cache_directory
        )
        embedded = impute_embeddings(normalize(strong), indices, normalize(embedded))
    embeddings = torch.zeros(len(wordnet.synsets), embedded.shape[1])
    embeddings[::sample_stride] = embedded
    rows, related = torch.tensor(
        [
            (row, wordnet.synset_ids[pos, offset])
            for row, synset in enumerate(wordnet.synsets)
            for _, pos, offset in synset.pointers
        ]
    ).T
    neighbor_sums = torch.zeros_like(embeddings).index_add_(0, rows, embeddings[related])
    return torch.cat([normalize(embeddings), normalize(neighbor_sums)], 1).half().numpy()


def impute_embeddings(strong: Tensor, indices: Tensor, weak: Tensor) -> Tensor:
    """Return `strong` at `indices`, and its regression on `weak` elsewhere, in `weak`'s shape."""
    known, width = weak[indices], weak.shape[1]
    weights = solve_ridge((known.T @ known).numpy(), (known.T @ strong).numpy(), _RIDGE_PENALTY)
    rows = weak @ torch.from_numpy(weights)
    rows[indices] = strong
    return normalize(rows @ torch.linalg.eigh(rows.T @ rows).eigenvectors[:, -width:])


def save_array(array: np.ndarray, path: Path) -> None:
    """Write `array` to the .npy file `path`, atomically."""
    with write_atomically(path) as temporary_path, temporary_path.open("wb") as file:
        np.save(file, array)


def _find_ambiguous_synsets(wordnet: WordNet) -> Tensor:
    """Return whether each synset shares a lemma with another of its part of speech."""
    words = [{(lemma.lower(), s.pos) for lemma in s.lemmas} for s in wordnet.synsets]
    counts = Counter(word for lemmas in words for word in lemmas)
    return torch.tensor([any(counts[word] > 1 for word in lemmas) for lemmas in words])


def _format_gloss(synset: Synset) -> str:
    return f"{', '.join(synset.lemmas).replace('_', ' ')}: {synset.definition}"


def _embed_synsets(synsets: list[Synset], encoder: str, cache_directory: Path) -> Tensor:
    """Return unit vectors, less their mean. Finished shards are cached."""
    texts = list(map(_format_gloss, synsets))
    cache_directory /= compute_digest(["\n".join([encoder, *texts])])
    tokenizer = AutoTokenizer.from_pretrained(encoder, revision=get_revision(encoder))
    model = AutoModel.from_pretrained(encoder, revision=get_revision(encoder)).eval()
    pieces = tokenizer(texts, truncation=True, max_length=64)["input_ids"]
    order = np.argsort([len(row) for row in pieces], kind="stable")
    cache_directory.mkdir(parents=True, exist_ok=True)
    # Where the processor lacks it, bfloat16 is emulated and slow.
    has_bfloat16 = torch.cpu.get_capabilities().get("avx512_bf16", False)
    shards = []
    for start in tqdm(range(0, len(texts), _SHARD_SIZE), desc="Embedding glosses"):
        path = cache_directory / f"{start}.npy"
        if not path.exists():
            rows = [pieces[i] for i in order[start : start + _SHARD_SIZE]]
            parts = []
            for i in range(0, len(rows), _BATCH_SIZE):
                batch = tokenizer.pad({"input_ids": rows[i : i + _BATCH_SIZE]}, return_tensors="pt")
                with torch.no_grad(), torch.autocast("cpu", enabled=has_bfloat16):
                    states = model(**batch).last_hidden_state
                    summed = (states.float() * batch["attention_mask"][..., None]).sum(1)
                parts.append(normalize(summed).half().numpy())
            save_array(np.concatenate(parts), path)
        shards.append(np.load(path))
    embedded = torch.from_numpy(np.concatenate(shards)[np.argsort(order)]).float()
    return embedded - embedded.mean(0)
