"""Pre-trains the default video model on rendered motion: `python -m recipes.pretrain`."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import numpy as np
import torch
import typer
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional
from torch.utils.data import Dataset

from gestlet.clock import Timing
from gestlet.data.spans import NONE
from gestlet_training.fit.optimiser import has_bfloat16
from gestlet_training.fit.targets import Batch, Stream, collate, stream_loss
from gestlet_training.models.default.hyperframe_sequence import CODE, PRETRAINED, SPOTS, hyperframe_sequence
from gestlet_training.models.network import Network
from gestlet_training.rendering import scripts
from gestlet_training.rendering.paths import SHAPES
from gestlet_training.rendering.streams import HAND_FACTS, rendered_stream
from recipes.rendered_fit import fit_rendered, save_halved

TIMING = Timing(interval_s=1 / 15, frames=4, hop=3, window=32, typical_s=1.2)
_STREAMS_PER_UPDATE = 8


class RenderedBatches(Dataset[Batch]):
    def __init__(self, draw: Callable[[Generator], Stream], labels: list[str], seed: int) -> None:
        self.draw, self.labels, self.seed = draw, labels, seed

    def __getitem__(self, index: int) -> Batch:
        rng = np.random.default_rng([self.seed, index])
        return collate([self.draw(rng) for _ in range(_STREAMS_PER_UPDATE)], self.labels, TIMING)


class Probed(nn.Module):
    """A network, and a probe that makes its first spot follow the fingertips and its code tell how they move."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network, self.probe = network, nn.Linear(CODE - 2 * SPOTS - 1, HAND_FACTS - 2)

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor]:
        with torch.autocast("cpu", enabled=has_bfloat16("cpu")):
            codes = self.network.encode(batch.inputs)
        return stream_loss(self.network.read(codes, batch.lengths), batch), self._hand_loss(codes, batch.hand)

    def _hand_loss(self, codes: Tensor, facts: Tensor) -> Tensor:
        acts = facts[:, 0] > 0
        told = self.probe(codes[:, 2 * SPOTS + 1 :])
        presence = functional.binary_cross_entropy_with_logits(told[:, 0], facts[:, 0])
        told, facts, codes = told[acts], facts[acts], codes[acts]
        place = functional.smooth_l1_loss(codes[:, :2], facts[:, 1:3], beta=0.03, reduction="sum")
        moves = functional.smooth_l1_loss(told[:, 1:], (facts[:, 3:] * 20).asinh(), beta=0.2, reduction="sum")
        return 0.5 * presence + (3 * place + 0.5 * moves) / acts.sum().clamp_min(1)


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
    for averaged in fit_rendered(
        Probed(network), RenderedBatches(_any_stream, labels, seed), Probed.forward, updates, 3e-3
    ):
        save_halved(averaged.network, output)


if __name__ == "__main__":
    typer.run(main)
