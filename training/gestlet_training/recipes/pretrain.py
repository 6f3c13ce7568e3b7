"""Pre-trains the default video model on rendered motion: `python -m gestlet_training.recipes.pretrain`."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import numpy as np
import torch
import typer
from numpy.random import Generator
from safetensors.torch import save_file
from torch import Tensor, nn
from torch.nn import functional
from torch.utils.data import DataLoader, Dataset

from gestlet.clock import Timing
from gestlet.spans import NONE
from gestlet_training.models.hyperframe_sequence import CODE, PRETRAINED, SPOTS, Trunk, hyperframe_sequence
from gestlet_training.models.network import Network
from gestlet_training.optimiser import Optimiser, has_bfloat16
from gestlet_training.process import tune_process
from gestlet_training.rendering import scripts
from gestlet_training.rendering.paths import SHAPES
from gestlet_training.streams.rendered import HAND_FACTS, held_steps, rendered_stream
from gestlet_training.streams.targets import Batch, Stream, collate, stream_loss

TIMING = Timing(interval_s=1 / 15, frames=4, hop=3, window=32, typical_s=1.2)
_HANDS_PER_SCENE = 8


@dataclass(frozen=True)
class RenderedBatches(Dataset[tuple[Batch, Tensor, Tensor]]):
    """Each item is a batch of streams, then single hyperframes of held shapes and their facts."""

    draw: Callable[[Generator], Stream]
    labels: list[str]
    seed: int
    streams: int
    held_scenes: int

    def __getitem__(self, index: int) -> tuple[Batch, Tensor, Tensor]:
        rng, first = np.random.default_rng([self.seed, index]), 2 * self.held_scenes * index
        held = [held_steps(rng, TIMING, _HANDS_PER_SCENE, first) for _ in range(self.held_scenes)]
        steps, facts = (torch.from_numpy(np.concatenate(column)) for column in zip(*held, strict=True))
        return collate([self.draw(rng) for _ in range(self.streams)], self.labels, TIMING), steps, facts


def hand_loss(codes: Tensor, facts: Tensor, probe: nn.Linear) -> Tensor:
    """Make two spots follow the fingertips and the palm, and the code tell their motion and the hand's shape."""
    acts = facts[:, 0] > 0
    told = probe(codes[:, 2 * SPOTS + 1 :])
    presence = functional.binary_cross_entropy_with_logits(told[:, 0], facts[:, 0])
    told, facts, codes = told[acts], facts[acts], codes[acts]
    place = functional.smooth_l1_loss(codes[:, :4], facts[:, 1:5], beta=0.03, reduction="sum")
    moves = functional.smooth_l1_loss(told[:, 1:7], (facts[:, 5:11] * 20).asinh(), beta=0.2, reduction="sum")
    shape = functional.binary_cross_entropy_with_logits(told[:, 7:], facts[:, 11:], reduction="sum")
    return 0.5 * presence + (2 * place + 0.4 * moves + 0.8 * shape) / acts.sum().clamp_min(1)


def fit_rendered(network: Network, batches: RenderedBatches, updates: int, rate: float) -> Iterator[Network]:
    """Train on fresh rendered streams, and yield the averaged network every 250 updates and at the end."""
    tune_process()
    torch.set_num_threads(max(torch.get_num_threads() // 2, 1))  # the other cores render
    probe = nn.Linear(CODE - 2 * SPOTS - 1, HAND_FACTS - 4)
    optimiser = Optimiser(nn.ModuleList([network, probe]), steps=updates, rate=rate, decay=0.02)
    loader = DataLoader(batches, batch_size=None, sampler=range(updates), num_workers=torch.get_num_threads())
    totals = np.zeros(2)
    for batch, held, facts in loader:
        if optimiser.done == updates // 2:
            next(module for module in network.modules() if isinstance(module, Trunk)).settle()
        with torch.autocast("cpu", enabled=has_bfloat16("cpu")):
            codes = network.encode(torch.cat([batch.inputs, held]))
        reading = network.read(codes[: len(batch.inputs)], batch.lengths)
        losses = stream_loss(reading, batch), hand_loss(codes, torch.cat([batch.hand, facts]), probe)
        torch.autograd.backward(losses)
        optimiser.step()
        totals += [loss.item() for loss in losses]
        if optimiser.done % 250 == 0 or optimiser.done == updates:
            typer.echo(f"{optimiser.done}/{updates}: stream and hand loss {(totals / 250).round(3)}", err=True)
            totals[:] = 0
            averaged = optimiser.average.get_submodule("0")
            assert isinstance(averaged, Network)
            yield averaged


def _any_stream(rng: Generator) -> Stream:
    kind = rng.random()
    if kind < 0.27:
        return rendered_stream(rng, scripts.idle_script(rng) if kind < 0.05 else None, TIMING)
    common = ["left", "right", "up", "down", "clockwise", "anticlockwise"]
    return rendered_stream(rng, scripts.natural_script(rng, str(rng.choice([*SHAPES, *common * 3]))), TIMING)


def main(
    output: Annotated[Path, typer.Option("--output", "-o")] = PRETRAINED, updates: int = 9000, seed: int = 0
) -> None:
    torch.manual_seed(seed)
    labels = [NONE, *SHAPES]
    network = hyperframe_sequence(classes=len(labels), window=TIMING.window, imagenet=True, dropout=0)
    for averaged in fit_rendered(network, RenderedBatches(_any_stream, labels, seed, 4, 12), updates, 3e-3):
        weights = averaged.state_dict().items()
        save_file({name: (w.half() if w.is_floating_point() else w).contiguous() for name, w in weights}, output)


if __name__ == "__main__":
    typer.run(main)
