"""Probes with one small batch how much memory training will take, before a long run finds out."""

import copy
import math
from dataclasses import dataclass

import psutil
import torch
from torch import Tensor

from gestlet.errors import InputError
from gestlet_training.fit.objective import Objective
from gestlet_training.fit.targets import Batch

# Of each weight: itself, its gradient, two moments, the average, the snapshot, and one being saved.
_WEIGHT_COPIES = 7
_INPUT_COPIES = 3  # as drawn, as collated, and on the device
_HEADROOM = 1.5  # for longer streams than the probe's, and for the backward pass's own buffers
_USABLE_SHARE = 0.7  # the rest is left to the system and to other programs


@dataclass(frozen=True, slots=True, kw_only=True)
class MemoryEstimate:
    fixed_bytes: int
    bytes_per_pair: int

    def total_bytes(self, pairs: int) -> int:
        return self.fixed_bytes + pairs * self.bytes_per_pair


def probe(objective: Objective, pair: Batch) -> MemoryEstimate:
    """Count what a forward pass keeps for the backward one.

    Trying ever larger batches is no way, since running out on a CPU kills the process.
    """
    trial = copy.deepcopy(objective)  # a pass changes the batch norms' statistics
    kept_bytes: dict[int, int] = {}  # by address, since several tensors may share their storage

    def count(tensor: Tensor) -> Tensor:
        storage = tensor.untyped_storage()
        kept_bytes[storage.data_ptr()] = storage.nbytes()
        return tensor.detach()

    with torch.autograd.graph.saved_tensors_hooks(count, lambda tensor: tensor):
        trial(pair)
    weight_bytes = {weight.untyped_storage().data_ptr(): weight.nbytes for weight in trial.parameters()}
    activation_bytes = sum(size for address, size in kept_bytes.items() if address not in weight_bytes)
    return MemoryEstimate(
        fixed_bytes=_WEIGHT_COPIES * sum(weight_bytes.values()),
        bytes_per_pair=int(_HEADROOM * activation_bytes) + _INPUT_COPIES * pair.inputs.nbytes,
    )


def capacity(device: torch.device) -> int:
    """All of the device's bytes, not those free now, so that one machine always makes the same choice."""
    if device.type == "cuda":
        _, total_bytes = torch.cuda.mem_get_info(device)
        return int(total_bytes)
    return int(psutil.virtual_memory().total)


def passes_needed(estimate: MemoryEstimate, pairs: int, capacity_bytes: int) -> int:
    """The fewest passes in which `pairs` fit."""
    free_bytes = _USABLE_SHARE * capacity_bytes - estimate.fixed_bytes
    pairs_per_pass = int(free_bytes // estimate.bytes_per_pair)
    if pairs_per_pass < 1:
        needed_gb = estimate.total_bytes(1) / _USABLE_SHARE / 1e9
        raise InputError(
            f"Training needs {needed_gb:.1f} GB even for two clips at a time, and this device has "
            f"{capacity_bytes / 1e9:.1f} GB. Choose a smaller size or backbone, or fewer frames."
        )
    return math.ceil(pairs / pairs_per_pass)
