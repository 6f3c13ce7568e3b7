"""The training loop, for every model, on any device and any number of processes."""

import contextlib
import copy
import io
import math
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from accelerate import Accelerator, DistributedDataParallelKwargs
from accelerate.utils import broadcast_object_list, gather_object

from gestlet.errors import InputError
from gestlet.manifest import Description
from gestlet.outputs.atomic import staged
from gestlet.outputs.progress import Progress
from gestlet_training.augment.sampler import Sampler
from gestlet_training.data.takes import Take
from gestlet_training.fit import memory
from gestlet_training.fit.loss import Objective
from gestlet_training.fit.optimiser import Optimiser
from gestlet_training.fit.targets import Batch, collate
from gestlet_training.models.network import Network
from gestlet_training.models.table import Hyperparameters
from gestlet_training.settings import Settings

_HELD_OUT_UNTIL = 0.6
"""The share of training after which the held-out takes join the fit."""
_SAVE_EVERY_S = 10
_FROZEN_RATE = 1e-2


@dataclass(frozen=True, slots=True)
class Fitted:
    network: Network
    unexposed: Network
    """As it was before the held-out takes joined the fit."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Schedule:
    updates: int
    batch: int
    rate: float
    decay: float

    @classmethod
    def of(cls, usual: Hyperparameters, takes: Sequence[Take], settings: Settings) -> "Schedule":
        batch, (fewest, most) = settings.batch or usual.batch, (usual.min_updates, usual.max_updates)
        seen = (settings.epochs or usual.epochs) * sum(len(take.spans) for take in takes)
        seen = seen if settings.epochs else min(max(seen, fewest * usual.batch), most * usual.batch)
        rate = settings.rate or (_FROZEN_RATE if settings.freeze else usual.rate)
        return cls(updates=max(math.ceil(seen / batch), 2), batch=batch, rate=rate, decay=usual.decay)


def accelerator_for(settings: Settings) -> Accelerator:
    """Mixed precision is the objective's matter, since only a part of each network may have it."""
    return Accelerator(
        cpu=settings.device == "cpu" or not torch.accelerator.is_available(),
        mixed_precision="no",
        kwargs_handlers=[DistributedDataParallelKwargs(find_unused_parameters=True)],
    )


def fit(
    network: Network,
    description: Description,
    samplers: tuple[Sampler, Sampler],
    schedule: Schedule,
    settings: Settings,
    *,
    accelerator: Accelerator,
    resume_file: Path,
    progress: Progress,
) -> Fitted:
    """`samplers` draw without and with the held-out takes.

    Each pass draws from its own seed. So a resumed run ends with the weights of an unbroken one, and two processes
    end with those of one that accumulates two passes.
    """
    objective = Objective(network.to(accelerator.device), description, mixed_precision=settings.mixed_precision)
    turn, processes = max(int(schedule.updates * _HELD_OUT_UNTIL), 1), accelerator.num_processes

    def draw(update: int, part: int, pairs: int) -> tuple[int, Batch]:
        rng, sampler = np.random.default_rng([settings.seed, update, part]), samplers[update >= turn]
        streams = [stream for _ in range(pairs) for stream in sampler.draw_pair(rng)]
        return int(rng.integers(1 << 62)), collate(streams, description.labels, sampler.steps)

    share = math.ceil(schedule.batch / 2 / processes)
    passes = min(settings.accumulation or _passes(objective, draw(0, 0, 1)[1], share, accelerator, progress), share)
    optimiser = Optimiser(network, steps=schedule.updates, rate=schedule.rate, decay=schedule.decay)
    averaged = optimiser.average
    assert isinstance(averaged, Network)
    unexposed = copy.deepcopy(averaged)
    if saved := _saved_state(resume_file, accelerator):
        optimiser.load_state_dict(saved)
        unexposed.load_state_dict(saved["unexposed"])
        progress.note(f"Resuming an interrupted training at update {optimiser.done} of {schedule.updates}.")
    # Placing it again would copy the weights on a CPU, and leave the optimiser to average the old ones.
    shared = accelerator.prepare_model(objective, device_placement=False)
    updates = range(optimiser.done, schedule.updates)
    parts = range(accelerator.process_index * passes, (accelerator.process_index + 1) * passes)
    jobs = ((update, part, math.ceil(share / passes)) for update in updates for part in parts)
    # A CPU is busy enough with the network; an accelerator would wait for its data.
    threads, due_s = 0 if accelerator.device.type == "cpu" else 8, time.monotonic() + _SAVE_EVERY_S
    with contextlib.closing(drawn_ahead(draw, jobs, threads)) as batches:
        for update in progress.track(updates, "Training", len(updates)):
            if update == turn:
                unexposed.load_state_dict(averaged.state_dict())
            for part, (seed, batch) in zip(parts, batches, strict=False):
                torch.manual_seed(seed)
                with contextlib.nullcontext() if part == parts[-1] else accelerator.no_sync(shared):
                    accelerator.backward(shared(batch) / passes)
            if not optimiser.step():
                raise InputError(f"Training diverged at update {update}. Lower the setting rate from {schedule.rate}.")
            if accelerator.is_main_process and ((began_s := time.monotonic()) > due_s or update == updates[-1]):
                _save_state(optimiser.state_dict() | {"unexposed": unexposed.state_dict()}, resume_file)
                due_s = time.monotonic() + _SAVE_EVERY_S * max(1, 3 * (time.monotonic() - began_s))
    accelerator.end_training()
    return Fitted(averaged.cpu(), unexposed)


def drawn_ahead(draw: Callable[..., Any], jobs: Iterator[tuple[int, ...]], threads: int) -> Generator[Any, None, None]:
    """`draw` of each job, in order, with up to `threads` of them under way."""
    pending: deque[Future[Any]] = deque()
    with ThreadPoolExecutor(max(threads, 1)) as pool:
        for job in jobs:
            if not threads:
                yield draw(*job)
                continue
            pending.append(pool.submit(draw, *job))
            if len(pending) > threads:
                yield pending.popleft().result()
        yield from (future.result() for future in pending)


def _passes(objective: Objective, pair: Batch, pairs: int, accelerator: Accelerator, progress: Progress) -> int:
    appetite = memory.probe(objective, pair)
    passes: int = max(gather_object([memory.passes_needed(appetite, pairs, memory.capacity(accelerator.device))]))
    if (needed := appetite.total(math.ceil(pairs / passes))) > 1e9 or passes > 1:
        progress.note(f"An update takes about {needed / 1e9:.1f} GB on {accelerator.device}, in {passes} pass(es).")
    return passes


def _save_state(state: dict[str, Any], resume_file: Path) -> None:
    torch.save(state, buffer := io.BytesIO())  # straight to a file, torch would hide a full disk's error
    with staged(resume_file, private=True) as path:
        path.write_bytes(buffer.getbuffer())


def _saved_state(resume_file: Path, accelerator: Accelerator) -> dict[str, Any] | None:
    """Only the first process saves, and the others may be on other machines."""
    state = None
    if accelerator.is_main_process:
        with contextlib.suppress(FileNotFoundError):
            state = torch.load(resume_file, "cpu", weights_only=True)
    sent: dict[str, Any] | None = broadcast_object_list([state])[0]
    return sent
