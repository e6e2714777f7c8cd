"""The bi-encoder in torch, behind thinc's training interface."""

import os
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from safetensors.numpy import save
from thinc.api import Optimizer, get_torch_default_device
from tokenizers import Tokenizer
from torch import Tensor, nn

from ...annotations.labels import DEFINITION_SOURCE
from ...lexicon.candidates import NO_SENSE
from ...lexicon.inventory import Inventory
from ...storage.model_format import (
    EXAMPLE_TERM_FILE,
    SENSE_TABLE_FILE,
    TOKENIZER_FILE,
    Files,
    ModelType,
)
from ...targets.types import CandidatePairs, LabelledPassage
from ..base import WindowModel
from ..hub_encoder import BACKBONE_PREFIX
from ..sense_table import SenseTable, compute_pair_logits
from ..windows import Window
from . import checkpoints
from .context_encoder import ContextEncoder
from .ops import compute_log_softmax
from .optimization import GroupedAdamW, attach_backprop, set_dropout
from .sense_encoder import FrozenSenseEncoder, SenseBatch, SenseEncoder
from .transformer import WindowTensors

# The configured learning rate is the pretrained encoder's. New parameters use a multiple.
_HEAD_LR_MULTIPLIER = 15
_LORA_LR_MULTIPLIER = 32

# A forked child deadlocks on torch's thread pool once its parent has used it.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))


class PyTorchModel(WindowModel):
    """A trainable context encoder and sense encoder, on thinc's current device."""

    model_type = ModelType.PYTORCH
    is_trainable = True

    def __init__(
        self,
        tokenizer: Tokenizer,
        context_encoder: ContextEncoder,
        sense_encoder: SenseEncoder | FrozenSenseEncoder,
        unseen_weight: float = 0.0,
    ) -> None:
        """`unseen_weight` scales an auxiliary loss that treats every sense as unseen in text."""
        super().__init__(tokenizer)
        self.unseen_weight = unseen_weight
        self.device = get_torch_default_device()
        self.context_encoder = context_encoder.to(self.device).eval()
        self.sense_encoder = sense_encoder.to(self.device).eval()

    @classmethod
    def from_files(cls, files: Files, inventory: Inventory) -> Self:
        """Load the `files` of a checkpoint or an exported model, for `inventory`."""
        return cls(
            Tokenizer.from_buffer(files[TOKENIZER_FILE]),
            ContextEncoder.from_files(files),
            FrozenSenseEncoder(SenseTable.from_bytes(files[SENSE_TABLE_FILE], inventory)),
        )

    def to_files(self) -> Files:
        files = self.context_encoder.to_files() | {
            TOKENIZER_FILE: self.window_splitter.tokenizer.to_str().encode(),
            SENSE_TABLE_FILE: self.table.to_bytes(),
        }
        if (example_term := self._tables[1]) is not None:
            files[EXAMPLE_TERM_FILE] = save({"vectors": example_term.astype(np.float16)})
        return files

    @property
    def table(self) -> SenseTable:
        """The sense vectors under the current weights. Setting it freezes them."""
        return self._tables[0]

    @table.setter
    def table(self, table: SenseTable) -> None:
        self.sense_encoder = FrozenSenseEncoder(table).to(self.device)
        vars(self).pop("_tables", None)
        vars(self).pop("_adam", None)

    def encode_window(self, window: Window) -> np.ndarray:
        with torch.no_grad():
            embeddings, _ = self.context_encoder([WindowTensors.from_window(window, self.device)])
        return embeddings.cpu().numpy()

    def begin_update(self, passages: Sequence[LabelledPassage]) -> tuple[np.ndarray, Callable]:
        """Return the logits of all `passages`, of shape (pair_count,), and their backprop."""
        set_dropout(self.context_encoder, self.dropout)
        windows = [
            WindowTensors.from_window(window, self.device)
            for passage in passages
            for window in self.window_splitter.split_passage(passage)
        ]
        embeddings, states = self.context_encoder.train()(windows)
        self.context_encoder.eval()
        targets = [target for passage in passages for target in passage.targets]
        pairs: Any = CandidatePairs(*map(self._to_tensor, CandidatePairs.from_targets(targets)))
        sense_ids, is_sense = pairs.sense_ids.clamp(min=0), pairs.sense_ids != NO_SENSE

        def score_pairs(vectors: Tensor, biases: Tensor) -> Tensor:
            vectors, biases = vectors * is_sense[:, None], biases * is_sense
            return compute_pair_logits(embeddings, vectors, biases, pairs)

        if isinstance(self.sense_encoder, FrozenSenseEncoder):
            return attach_backprop(score_pairs(*self.sense_encoder(sense_ids)))
        statistics = self.sense_encoder.statistics
        passage_metadata = [
            (statistics.get_source_id(p.source), p.is_dictionary, p.source == DEFINITION_SOURCE)
            for p in passages
        ]
        sizes = [len(passage.pairs.sense_ids) for passage in passages]
        batch = SenseBatch(sense_ids, *self._to_tensor(np.repeat(passage_metadata, sizes, 0)).T)
        terms, unseen_terms = self.sense_encoder.train()(batch, self.context_encoder.example)
        self.sense_encoder.eval()
        is_gold = is_sense & self._to_tensor(np.concatenate([p.is_gold for p in passages]))
        statistics.update_moving_averages(
            sense_ids[is_gold], batch.source_ids[is_gold], states[pairs.target_indices[is_gold]]
        )
        logits = score_pairs(terms.gloss + terms.examples, terms.bias)
        if not self.unseen_weight:
            return attach_backprop(logits)
        # Without the senses' priors, NO_SENSE would need a logit on another scale.
        unseen_logits = score_pairs(unseen_terms.gloss + unseen_terms.examples, unseen_terms.bias)
        unseen_logits = unseen_logits.masked_fill(~is_sense, -1e4)
        loss = _compute_gold_loss(unseen_logits, pairs, is_gold & (batch.is_dictionary == 0))
        return attach_backprop(logits, self.unseen_weight * loss)

    def finish_update(self, optimizer: Optimizer) -> None:
        self._adam.step(optimizer)
        vars(self).pop("_tables", None)

    def list_stateful_objects(self) -> list[Any]:
        """Return the modules and the optimizer that a checkpoint stores."""
        return [self.context_encoder, self.sense_encoder, self._adam.optimizer]

    @cached_property
    def _tables(self) -> tuple[SenseTable, np.ndarray | None]:
        if isinstance(self.sense_encoder, FrozenSenseEncoder):
            return self.sense_encoder.build_table(), None
        return self.sense_encoder.build_tables(self.context_encoder.example)

    @cached_property
    def _adam(self) -> GroupedAdamW:
        groups: dict[float, list[nn.Parameter]] = {
            1: [],
            _HEAD_LR_MULTIPLIER: list(self.sense_encoder.parameters()),
            _LORA_LR_MULTIPLIER: [],
        }
        has_new_head = isinstance(self.sense_encoder, SenseEncoder)
        for name, parameter in self.context_encoder.named_parameters():
            if name.startswith(BACKBONE_PREFIX):
                groups[_LORA_LR_MULTIPLIER].append(parameter)
            elif has_new_head and not name.startswith(("encoder.layers", "encoder.norm")):
                groups[_HEAD_LR_MULTIPLIER].append(parameter)
            else:
                groups[1].append(parameter)
        return GroupedAdamW(groups)

    def _to_tensor(self, array: np.ndarray) -> Any:
        return torch.from_numpy(array).to(self.device)


class CheckpointingModel(PyTorchModel):
    """Saves checkpoints, and skips the steps that an earlier run has saved.

    spaCy replays the same batches and learning rates, so a resumed run is deterministic.
    """

    def __init__(self, *arguments: Any, checkpoint_path: Path) -> None:
        """Take the `arguments` of `PyTorchModel`, and resume from `checkpoint_path`."""
        super().__init__(*arguments)
        self._checkpoint_path = checkpoint_path
        self._step = 0
        self._saved_step = checkpoints.read_checkpoint_step(checkpoint_path)

    def select_training_passages(
        self, passages: Sequence[LabelledPassage]
    ) -> Sequence[LabelledPassage]:
        return passages if self._step >= self._saved_step else []

    def finish_update(self, optimizer: Optimizer) -> None:
        super().finish_update(optimizer)
        self._step += 1
        objects = self.list_stateful_objects()
        if self._step == self._saved_step:
            checkpoints.restore_checkpoint(self._checkpoint_path, objects)
        elif self._step > self._saved_step and self._step % checkpoints.CHECKPOINT_INTERVAL == 0:
            checkpoints.save_checkpoint(self._checkpoint_path, self._step, objects)


def _compute_gold_loss(logits: Tensor, pairs: Any, is_gold: Tensor) -> Tensor:
    """Return the mean cross-entropy per target. A target without a gold pair contributes 0."""
    target_count, target_indices = len(pairs.starts), pairs.target_indices[is_gold]
    weights = 1 / target_indices.bincount()[target_indices]
    log_probabilities = compute_log_softmax(logits, pairs.target_indices, target_count)
    return -(weights * log_probabilities[is_gold]).sum() / target_count
