"""Probes with one small batch how much memory training will take, before a long run finds out."""

import copy
from dataclasses import dataclass

import psutil
import torch
from torch import Tensor

from gestlet.errors import InputError
from gestlet_training.fit.loss import Objective
from gestlet_training.fit.targets import Batch

_COPIES = 7  # of each weight: itself, its gradient, two moments, two averages, and one being saved
_HEADROOM = 1.5  # for longer streams than the probe's, and for the backward pass's own buffers
_USABLE = 0.7


@dataclass(frozen=True, slots=True)
class Appetite:
    """Bytes."""

    fixed: int
    per_pair: int

    def total(self, pairs: int) -> int:
        return self.fixed + pairs * self.per_pair


def probe(objective: Objective, pair: Batch) -> Appetite:
    """Counts what a forward pass keeps for the backward one. Running out on a CPU would kill the process."""
    kept: dict[int, int] = {}
    trial = copy.deepcopy(objective)

    def count(tensor: Tensor) -> Tensor:
        kept[tensor.untyped_storage().data_ptr()] = tensor.untyped_storage().nbytes()
        return tensor.detach()

    with torch.autograd.graph.saved_tensors_hooks(count, lambda tensor: tensor):
        trial(pair)
    weights = {weight.untyped_storage().data_ptr(): weight.nbytes for weight in trial.parameters()}
    activations = sum(size for place, size in kept.items() if place not in weights)
    return Appetite(_COPIES * sum(weights.values()), int(_HEADROOM * activations) + 3 * pair.inputs.nbytes)


def capacity(device: torch.device) -> int:
    """All of the device's memory, not what is free now, so that one machine always makes the same choice."""
    return int(torch.cuda.mem_get_info(device)[1] if device.type == "cuda" else psutil.virtual_memory().total)


def passes_needed(appetite: Appetite, pairs: int, room: int) -> int:
    """The fewest passes in which `pairs` fit."""
    fitting = int((_USABLE * room - appetite.fixed) // appetite.per_pair)
    if fitting < 1:
        raise InputError(
            f"Training needs {appetite.total(1) / _USABLE / 1e9:.1f} GB even for two clips at a time, and this device "
            f"has {room / 1e9:.1f} GB. Choose a smaller size or backbone, or fewer frames."
        )
    return -(-pairs // fitting)
