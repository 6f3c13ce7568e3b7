"""Trains the shipped weights on material that other processes render meanwhile."""

from collections.abc import Callable, Iterator, Sequence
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


def fit_rendered(
    model: Model, batches: Dataset[Item], losses: Callable[[Model, Item], Sequence[Tensor]], updates: int, rate: float
) -> Iterator[Model]:
    """Yield the averaged model every 250 updates and at the end."""
    tune_process()
    torch.set_num_threads(max(torch.get_num_threads() // 2, 1))  # the other cores render
    optimiser, seen = Optimiser(model, steps=updates, rate=rate, decay=0.02), []
    for batch in DataLoader(batches, batch_size=None, sampler=range(updates), num_workers=torch.get_num_threads()):
        torch.autograd.backward(parts := losses(model, batch))
        optimiser.step()
        seen.append([part.item() for part in parts])
        if optimiser.done % 250 == 0 or optimiser.done == updates:
            typer.echo(f"{optimiser.done}/{updates}: losses {np.mean(seen[-250:], 0).round(3)}", err=True)
            yield cast(Model, optimiser.average)


def save_halved(model: nn.Module, path: Path) -> None:
    weights = model.state_dict().items()
    save_file({name: (w.half() if w.is_floating_point() else w).contiguous() for name, w in weights}, path)
