"""The training loop, for every model, on any device and any number of processes."""

import contextlib
import itertools
import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import cast

import torch
from accelerate import Accelerator, DistributedDataParallelKwargs
from accelerate.utils import gather_object
from torch import nn

from gestlet.errors import InputError
from gestlet.outputs.progress import Progress
from gestlet_training.fit import memory
from gestlet_training.fit.batches import Batches, Pass, worker_count
from gestlet_training.fit.objective import Objective
from gestlet_training.fit.optimiser import Optimiser
from gestlet_training.fit.resuming import ResumeFile
from gestlet_training.fit.targets import Batch
from gestlet_training.models.network import Network
from gestlet_training.plan.record import Plan
from gestlet_training.settings import Settings

_NOTABLE_GB = 1  # an update that needs less memory is not worth a line


@dataclass(frozen=True, slots=True)
class Run:
    """One of a training's fits."""

    number: int
    title: str
    updates: int


def accelerator_for(settings: Settings) -> Accelerator:
    return Accelerator(
        cpu=settings.device == "cpu" or not torch.accelerator.is_available(),
        mixed_precision="no",  # `Objective` sees to it, since only a part of each network may have it
        kwargs_handlers=[DistributedDataParallelKwargs(find_unused_parameters=True)],
    )


def fit(
    network: Network,
    plan: Plan,
    batches: Batches,
    run: Run,
    settings: Settings,
    *,
    accelerator: Accelerator,
    resume_file: ResumeFile,
    progress: Progress,
) -> Network:
    """Train `network`, and return the running average of its weights."""
    schedule = plan.schedule
    objective = Objective(network.to(accelerator.device), plan, mixed_precision=settings.mixed_precision)
    pairs = math.ceil(schedule.batch / 2 / accelerator.num_processes)  # this process's, in each update
    passes = settings.accumulation or _passes_that_fit(objective, batches, pairs, accelerator, progress)
    passes = min(passes, pairs)

    optimiser = Optimiser(network, steps=run.updates, rate=schedule.rate, decay=schedule.decay)
    saved = resume_file.load(accelerator)
    if saved:
        optimiser.load_state_dict(saved)
        progress.note(f"Resuming an interrupted training at update {optimiser.done} of {run.updates}.")

    # It is on its device already, and placing it again would copy the weights on a CPU.
    shared = accelerator.prepare_model(objective, device_placement=False)
    updates = range(optimiser.done, run.updates)
    own_passes = _own_passes(updates, passes, pairs, accelerator.process_index)
    loaded = batches.load(own_passes, worker_count(accelerator.device))
    for update in progress.track(updates, run.title, len(updates)):
        _accumulate_gradients(shared, itertools.islice(loaded, passes), passes, accelerator)
        if not optimiser.step():
            raise InputError(f"Training diverged at update {update}. Lower the setting rate from {schedule.rate}.")
        if accelerator.is_main_process and (resume_file.is_due or update == updates[-1]):
            resume_file.save(optimiser.state_dict())
    return cast(Network, optimiser.average).cpu()


def _own_passes(updates: range, passes: int, pairs: int, process_index: int) -> list[Pass]:
    """The passes that one process makes, if it splits its `pairs` of each update into `passes`."""
    numbers = range(process_index * passes, (process_index + 1) * passes)
    pairs_per_pass = math.ceil(pairs / passes)
    return [Pass(update=update, number=number, pairs=pairs_per_pass) for update in updates for number in numbers]


def _accumulate_gradients(
    objective: nn.Module, batches: Iterable[tuple[Batch, int]], passes: int, accelerator: Accelerator
) -> None:
    for count, (batch, torch_seed) in enumerate(batches, start=1):
        torch.manual_seed(torch_seed)
        # The processes exchange their gradients only once, in the last pass.
        exchange = contextlib.nullcontext() if count == passes else accelerator.no_sync(objective)
        with exchange:
            accelerator.backward(objective(batch) / passes)


def _passes_that_fit(
    objective: Objective, batches: Batches, pairs: int, accelerator: Accelerator, progress: Progress
) -> int:
    """The fewest passes into which `pairs` must be split for the memory of every process."""
    one_pair, _ = next(batches.load([Pass(update=0, number=0, pairs=1)], workers=0))
    estimate = memory.probe(objective, one_pair)
    own = memory.passes_needed(estimate, pairs, memory.capacity(accelerator.device))
    passes: int = max(gather_object([own]))
    needed_gb = estimate.total_bytes(math.ceil(pairs / passes)) / 1e9
    if needed_gb > _NOTABLE_GB or passes > 1:
        progress.note(f"An update takes about {needed_gb:.1f} GB on {accelerator.device}, in {passes} pass(es).")
    return passes
