"""Pre-trains the default video model on rendered motion: `python -m gestlet_training.recipes.pretrain`."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated

import cv2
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
from gestlet_training.models.hyperframe_sequence import CODE, PRETRAINED, SPOTS, hyperframe_sequence
from gestlet_training.models.network import Network
from gestlet_training.optimiser import Optimiser
from gestlet_training.rendering import scripts
from gestlet_training.rendering.paths import SHAPES
from gestlet_training.streams.rendered import HAND_FACTS, rendered_stream
from gestlet_training.streams.targets import Batch, Stream, collate, stream_loss

TIMING = Timing(interval_s=1 / 15, frames=4, hop=3, window=32, typical_s=1.2)
_STREAMS_PER_UPDATE = 8


class RenderedBatches(Dataset[Batch]):
    def __init__(self, draw: Callable[[Generator], Stream], labels: list[str], seed: int) -> None:
        self.draw, self.labels, self.seed = draw, labels, seed

    def __getitem__(self, index: int) -> Batch:
        rng = np.random.default_rng([self.seed, index])
        return collate([self.draw(rng) for _ in range(_STREAMS_PER_UPDATE)], self.labels, TIMING)


def hand_loss(codes: Tensor, facts: Tensor, probe: nn.Linear) -> Tensor:
    """Make the first spot follow the fingertips, and the code tell their motion and the hand's shape."""
    acts = facts[:, 0] > 0
    told = probe(codes[:, 2 * SPOTS + 1 :])
    presence = functional.binary_cross_entropy_with_logits(told[:, 0], facts[:, 0])
    told, facts, codes = told[acts], facts[acts], codes[acts]
    place = functional.smooth_l1_loss(codes[:, :2], facts[:, 1:3], beta=0.03, reduction="sum")
    moves = functional.smooth_l1_loss(told[:, 1:7], (facts[:, 3:9] * 20).asinh(), beta=0.2, reduction="sum")
    fingers = functional.binary_cross_entropy_with_logits(told[:, 7:], facts[:, 9:], reduction="sum")
    return 0.5 * presence + (3 * place + 0.5 * moves + 0.2 * fingers) / acts.sum().clamp_min(1)


def fit_rendered(network: Network, batches: RenderedBatches, updates: int, rate: float) -> Iterator[Network]:
    """Train on fresh rendered streams, and yield the averaged network every 250 updates and at the end."""
    cv2.setNumThreads(0)
    torch.set_num_threads(max(torch.get_num_threads() // 2, 1))  # the other cores render
    probe = nn.Linear(CODE - 2 * SPOTS - 1, HAND_FACTS - 2)
    optimiser = Optimiser(nn.ModuleList([network, probe]), steps=updates, rate=rate, decay=0.02)
    loader = DataLoader(batches, batch_size=None, sampler=range(updates), num_workers=torch.get_num_threads())
    totals = np.zeros(2)
    for batch in loader:
        codes = network.encode(batch.inputs)
        losses = stream_loss(network.read(codes, batch.lengths), batch), hand_loss(codes, batch.hand, probe)
        optimiser.update(losses[0] + losses[1])
        totals += [loss.item() for loss in losses]
        if optimiser.done % 250 == 0 or optimiser.done == updates:
            typer.echo(f"{optimiser.done}/{updates}: stream and hand loss {(totals / 250).round(3)}", err=True)
            totals[:] = 0
            averaged = optimiser.average.get_submodule("0")
            assert isinstance(averaged, Network)
            yield averaged


def _any_stream(rng: Generator) -> Stream:
    kind = rng.random()
    if kind < 0.2:
        return rendered_stream(rng, scripts.idle_script(rng) if kind < 0.05 else None, TIMING)
    common = ["left", "right", "up", "down", "clockwise", "anticlockwise"]
    return rendered_stream(rng, scripts.natural_script(rng, str(rng.choice([*SHAPES, *common * 3]))), TIMING)


def main(
    output: Annotated[Path, typer.Option("--output", "-o")] = PRETRAINED, updates: int = 9000, seed: int = 0
) -> None:
    torch.manual_seed(seed)
    labels = [NONE, *SHAPES]
    network = hyperframe_sequence(classes=len(labels), window=TIMING.window, imagenet=True, dropout=0)
    for averaged in fit_rendered(network, RenderedBatches(_any_stream, labels, seed), updates, 3e-3):
        weights = averaged.state_dict().items()
        save_file({name: (w.half() if w.is_floating_point() else w).contiguous() for name, w in weights}, output)


if __name__ == "__main__":
    typer.run(main)
