"""Draws the batches of a training, ahead of time where an accelerator would otherwise wait."""

import os
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch.utils.data import DataLoader, Dataset

from gestlet_training.augment.sampler import Sampler
from gestlet_training.augment.windows import WindowSampler
from gestlet_training.data.takes import Take
from gestlet_training.fit.targets import Batch, Stream, collate
from gestlet_training.plan.record import Plan
from gestlet_training.settings import Settings

_MAX_WORKERS = 8  # each keeps two batches in memory


@dataclass(frozen=True, slots=True, kw_only=True)
class Pass:
    """One forward and backward pass. The passes of an update are numbered over all processes."""

    update: int
    number: int
    pairs: int
    """Of streams."""


@dataclass(frozen=True, slots=True)
class Drawn:
    streams: list[Stream]
    torch_seed: int
    """For the network's own random choices in this pass, such as dropout."""


class Batches(Dataset[Drawn]):
    """Each pass draws from a seed of its own, so it does not matter who draws it, or when.

    A resumed run therefore ends with the weights of an unbroken one, and two processes end with
    those of one process that makes two passes.
    """

    def __init__(self, takes: Sequence[Take], plan: Plan, settings: Settings, run_number: int) -> None:
        self.sampler = _sampler(takes, plan, settings)
        self._labels = plan.labels
        self._seed = (settings.seed, run_number)

    def __getitem__(self, index: Pass) -> Drawn:
        rng = np.random.default_rng([*self._seed, index.update, index.number])
        streams = []
        for _ in range(index.pairs):
            streams += self.sampler.draw_pair(rng)
        return Drawn(streams, torch_seed=int(rng.integers(2**62)))

    def load(self, passes: Sequence[Pass], workers: int) -> Iterator[tuple[Batch, int]]:
        """Each pass's batch and torch seed, in order."""
        loader = DataLoader(
            self,
            sampler=passes,
            batch_size=None,
            num_workers=workers,
            multiprocessing_context="fork" if workers else None,
            generator=torch.Generator(),  # or it would draw from torch's global one
        )
        for drawn in loader:
            # Not in the workers, whose tensors need shared memory, of which containers have little.
            yield collate(drawn.streams, self._labels, self.sampler.steps), drawn.torch_seed


def worker_count(device: torch.device) -> int:
    if device.type == "cpu":
        return 0  # it is busy enough with the network
    if sys.platform != "linux":
        return 0  # takes cannot be pickled, so workers must be forked, which is safe only on Linux
    return min(len(os.sched_getaffinity(0)), _MAX_WORKERS)


def _sampler(takes: Sequence[Take], plan: Plan, settings: Settings) -> Sampler:
    description = plan.description
    blueprint = plan.blueprint
    if description.reads_windows:
        return WindowSampler(takes, description, blueprint.design.frames, blueprint.stride, settings.augmentation)
    return Sampler(takes, blueprint.spec, blueprint.timing, settings.augmentation)
