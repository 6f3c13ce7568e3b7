"""Trains the hand-shape reader on rendered hands: `python -m recipes.hand_shapes`."""

from pathlib import Path
from typing import Annotated

import numpy as np
import torch
import typer
from torch import Tensor
from torch.nn import functional
from torch.utils.data import Dataset

from gestlet.arrays import Array
from gestlet_training.models.default.hand_shape import GRID, HAND_WEIGHTS, SHAPE_CODE, HandShape
from gestlet_training.models.default.hyperframe_sequence import SIZE
from gestlet_training.rendering.held_hands import HeldHand, held_hand
from gestlet_training.rendering.streams import any_picture, padded
from recipes.rendered_fit import fit_rendered, save_halved

HandBatch = tuple[Tensor, Tensor, Tensor]
"""Frames [N, 160, 160], their hands' boxes [N, 3], and the codes [N, SHAPE_CODE] to learn."""

_RATE = 5e-3
_BATCH = 96
_FINDER_BATCH = 48  # only the first pictures of a batch also train the finder, which saves time
_USES_PER_HAND = 8  # drawing a hand costs more than painting it, so each is shown several times
_ANY_ASPECT_CHANCE = 0.7  # the other pictures are upright, as from a phone
_UPRIGHT = (90, SIZE)
_BOX_WEIGHT = 4  # of a box's error, against that of picking the cell
_BOX_NOISE = (0.07, 0.08, 0.13)  # in hand lengths: the reader gets boxes as wrong as the finder's


class HeldHands(Dataset[HandBatch]):
    """Endless batches of rendered hands. One index always gives the same batch."""

    def __getitem__(self, index: int) -> HandBatch:
        rng = np.random.default_rng([2, index])  # 0 and 1 seed the stocks of hands and scenes
        frames, boxes, codes = [], [], []
        for _ in range(_BATCH):
            width, height = any_picture(rng) if rng.random() < _ANY_ASPECT_CHANCE else _UPRIGHT
            hand = held_hand(rng, width, height, first=index * _BATCH // _USES_PER_HAND)
            frames.append(padded(hand.picture[None])[0])
            boxes.append(_box(hand))
            codes.append(_code(hand))
        return (
            torch.from_numpy(np.stack(frames)),
            torch.from_numpy(np.stack(boxes)).float(),
            torch.from_numpy(np.stack(codes)).float(),
        )


def _box(hand: HeldHand) -> Array:
    height, width = hand.picture.shape
    middle = hand.middle - complex(width, height) / 2
    box_px = [middle.real, middle.imag, abs(hand.to_wrist)]
    return np.array([value / (SIZE / 2) for value in box_px])


def _code(hand: HeldHand) -> Array:
    """Return values from 0 to 1, or all zeros for a picture without a hand."""
    if hand.facts is None:
        return np.zeros(SHAPE_CODE)
    direction = hand.to_wrist / abs(hand.to_wrist)
    return np.array([1, 0.5 + direction.real / 2, 0.5 + direction.imag / 2, *hand.facts])


def losses(network: HandShape, batch: HandBatch) -> tuple[Tensor, Tensor]:
    """Return the finder's loss and the reader's."""
    frames, boxes, codes = batch
    frames = frames.float()
    present = codes[:, 0]
    first = slice(_FINDER_BATCH)

    logits, proposals = network.propose(frames[first])
    finder_loss = _finder_loss(network.cells, logits, proposals, boxes[first], present[first])

    crops = boxes + torch.randn_like(boxes) * boxes[:, 2:] * torch.tensor(_BOX_NOISE)
    # Where there is no hand, the reader is shown whatever the finder took for one.
    best_proposals = proposals.detach()[torch.arange(_FINDER_BATCH), logits.argmax(1)]
    crops[first] = torch.where(present[first, None] > 0, crops[first], best_proposals)
    errors = functional.binary_cross_entropy_with_logits(network.read(frames, crops), codes, reduction="none")
    presence_loss = errors[:, 0].mean()
    shape_loss = (errors[:, 1:].sum(1) * present).mean()
    return finder_loss, presence_loss + shape_loss


def _finder_loss(cells: Tensor, logits: Tensor, proposals: Tensor, boxes: Tensor, present: Tensor) -> Tensor:
    """The cells near a hand's middle must have high logits, and must propose its box."""
    truth = boxes[:, None]
    squared_distances = (cells - truth[..., :2]).square().sum(2)
    nearness = (-squared_distances * GRID**2 / 2).softmax(1)  # a Gaussian of half a cell's spread
    weights = nearness * present[:, None]
    box_errors = ((proposals - truth) / truth[..., 2:]).abs().sum(2)
    return (weights * (_BOX_WEIGHT * box_errors - logits.log_softmax(1))).sum() / len(boxes)


def main(
    output: Annotated[Path, typer.Option("--output", "-o")] = HAND_WEIGHTS,
    updates: int = 6000,
) -> None:
    torch.manual_seed(0)
    network = HandShape().to(memory_format=torch.channels_last)
    for averaged in fit_rendered(network, HeldHands(), losses, updates, _RATE):
        save_halved(averaged.state_dict(), output)


if __name__ == "__main__":
    typer.run(main)
