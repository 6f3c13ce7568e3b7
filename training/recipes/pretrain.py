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
from gestlet_training.models.default.hyperframe_sequence import (
    APPEARANCE,
    APPEARANCE_START,
    PRETRAINED,
    hyperframe_sequence,
)
from gestlet_training.models.network import Network
from gestlet_training.rendering import scripts
from gestlet_training.rendering.paths import SHAPES
from gestlet_training.rendering.streams import HAND_FACTS, rendered_stream
from recipes.rendered_fit import fit_rendered, save_halved

TIMING = Timing(interval_s=1 / 15, frames=4, hop=3, window=32, typical_s=1.2)

_RATE = 3e-3
_STREAMS_PER_UPDATE = 8

# One draw picks a stream's kind: an idle hand below the first bound, bystanders below the second,
# and otherwise a gesture. More streams without a gesture teach more to ignore, and fewer shapes.
_IDLE_HAND_BELOW = 0.05
_BYSTANDERS_BELOW = 0.2
_COMMON = ["left", "right", "up", "down", "clockwise", "anticlockwise"]
_NAMES = [*SHAPES, *_COMMON * 3]  # the starter's gestures come four times as often as the others

# The probe's losses, against the stream loss. Higher weights follow the hand better, and leave
# less of the encoder for whatever else tells gestures apart.
_PRESENCE_WEIGHT = 0.5
_PLACE_WEIGHT = 3
_MOVES_WEIGHT = 0.5
_MOVE_GAIN = 20  # before asinh, which keeps small moves apart and tames large ones


class RenderedBatches(Dataset[Batch]):
    """Endless batches of streams from `draw`. One seed and index always give the same batch."""

    def __init__(self, draw: Callable[[Generator], Stream], labels: list[str], seed: int) -> None:
        self.draw = draw
        self.labels = labels
        self.seed = seed

    def __getitem__(self, index: int) -> Batch:
        rng = np.random.default_rng([self.seed, index])
        streams = [self.draw(rng) for _ in range(_STREAMS_PER_UPDATE)]
        return collate(streams, self.labels, TIMING)


class Probed(nn.Module):
    """A network with extra losses, which use what the renderer knows about the hand.

    The first spot must follow the fingertips. From the rest of the code, a linear probe must be
    able to tell whether a hand acts, and how it moves.
    """

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network
        self.probe = nn.Linear(APPEARANCE, HAND_FACTS - 2)  # all facts but the x and y

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """Return the stream loss and the hand loss."""
        with torch.autocast("cpu", enabled=has_bfloat16("cpu")):
            codes = self.network.encode(batch.inputs)
        reading = self.network.read(codes, batch.lengths)
        return stream_loss(reading, batch), self._hand_loss(codes, batch.hand)

    def _hand_loss(self, codes: Tensor, facts: Tensor) -> Tensor:
        """`codes` is [N, CODE] and `facts` is [N, HAND_FACTS]."""
        probed = self.probe(codes[:, APPEARANCE_START:])
        presence = functional.binary_cross_entropy_with_logits(probed[:, 0], facts[:, 0])

        acts = facts[:, 0] > 0
        probed, facts, codes = probed[acts], facts[acts], codes[acts]
        first_spot = codes[:, :2]
        true_place = facts[:, 1:3]
        true_moves = (facts[:, 3:] * _MOVE_GAIN).asinh()
        place = functional.smooth_l1_loss(first_spot, true_place, beta=0.03, reduction="sum")
        moves = functional.smooth_l1_loss(probed[:, 1:], true_moves, beta=0.2, reduction="sum")
        acting_steps = acts.sum().clamp_min(1)
        return _PRESENCE_WEIGHT * presence + (_PLACE_WEIGHT * place + _MOVES_WEIGHT * moves) / acting_steps


def _any_stream(rng: Generator) -> Stream:
    draw = rng.random()
    if draw < _IDLE_HAND_BELOW:
        script = scripts.idle_script(rng)
    elif draw < _BYSTANDERS_BELOW:
        script = None
    else:
        script = scripts.natural_script(rng, str(rng.choice(_NAMES)))
    return rendered_stream(rng, script, TIMING)


def main(
    output: Annotated[Path, typer.Option("--output", "-o")] = PRETRAINED,
    updates: int = 9000,
    seed: int = 0,
) -> None:
    torch.manual_seed(seed)
    labels = [NONE, *SHAPES]
    network = hyperframe_sequence(classes=len(labels), window=TIMING.window, imagenet=True, dropout=0)
    batches = RenderedBatches(_any_stream, labels, seed)
    for averaged in fit_rendered(Probed(network), batches, Probed.forward, updates, _RATE):
        save_halved(averaged.network, output)


if __name__ == "__main__":
    typer.run(main)
