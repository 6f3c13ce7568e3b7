"""Trains the shipped weights on batches that other processes render meanwhile."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TypeVar, cast

import numpy as np
import torch
import typer
from safetensors.torch import save_file
from torch import Tensor, nn
from torch.utils.data import DataLoader, Dataset

from gestlet_training.fit.optimiser import Optimiser
from gestlet_training.fit.process import tune_process

Model = TypeVar("Model", bound=nn.Module)
Item = TypeVar("Item")

_REPORT_EVERY = 250  # updates; a caller that saves each time loses little if it is stopped
_WEIGHT_DECAY = 0.02  # light, since every batch is new and there is little to overfit


def fit_rendered(
    model: Model,
    batches: Dataset[Item],
    losses: Callable[[Model, Item], Sequence[Tensor]],
    updates: int,
    rate: float,
) -> Iterator[Model]:
    """Minimise the sum of `losses`. Yield the averaged model every 250 updates and at the end.

    Raises FloatingPointError at the first loss or gradient that is not finite.
    """
    tune_process()
    half_the_cores = max(torch.get_num_threads() // 2, 1)
    torch.set_num_threads(half_the_cores)  # the other half renders
    loader = DataLoader(batches, batch_size=None, sampler=range(updates), num_workers=half_the_cores)
    optimiser = Optimiser(model, steps=updates, rate=rate, decay=_WEIGHT_DECAY)

    history = []
    for update, batch in enumerate(loader, 1):
        parts = losses(model, batch)
        values = [part.item() for part in parts]
        torch.autograd.backward(parts)
        if not np.isfinite(values).all() or not optimiser.step():
            raise FloatingPointError(
                f"A loss or its gradient is not finite at update {update} of {updates}; the losses are "
                f"{values}. Look for NaN in batch {update - 1}, or lower the rate from {rate}."
            )
        history.append(values)
        if update % _REPORT_EVERY == 0 or update == updates:
            recent = np.mean(history[-_REPORT_EVERY:], 0)
            typer.echo(f"{update}/{updates}: losses {recent.round(3)}", err=True)
            yield cast(Model, optimiser.average)


def save_halved(weights: Mapping[str, Tensor], path: Path) -> None:
    """Save the weights as float16, which halves their share of the wheel."""
    halved = {name: weight.half() if weight.is_floating_point() else weight for name, weight in weights.items()}
    save_file({name: weight.contiguous() for name, weight in halved.items()}, path)
