"""Trains the hand-shape reader on rendered hands: `python -m recipes.hand_shapes`."""

from pathlib import Path
from typing import Annotated

import numpy as np
import torch
import typer
from torch import Tensor
from torch.nn import functional
from torch.utils.data import Dataset

from gestlet_training.models.default.hand_shape import GRID, HAND_WEIGHTS, SHAPE_CODE, HandShape
from gestlet_training.models.default.hyperframe_sequence import SIZE
from gestlet_training.rendering.held_hands import held_hand
from gestlet_training.rendering.streams import any_picture, padded
from recipes.rendered_fit import fit_rendered, save_halved

_BATCH, _FOUND = 96, 48
"""Pictures in an update, and how many of them also train the finder."""


class HeldHands(Dataset[tuple[Tensor, Tensor, Tensor]]):
    """Each item has frames, their hands' boxes, and the codes that they should get."""

    def __getitem__(self, index: int) -> tuple[Tensor, Tensor, Tensor]:
        rng, frames = np.random.default_rng([2, index]), []
        boxes, codes = torch.zeros(_BATCH, 3), torch.zeros(_BATCH, SHAPE_CODE)
        for box, code in zip(boxes.numpy(), codes.numpy(), strict=True):
            width, height = any_picture(rng) if rng.random() < 0.7 else (90, SIZE)
            hand = held_hand(rng, width, height, index * _BATCH // 8)
            frames.append(padded(hand.picture[None]))
            middle, direction = hand.middle - complex(width, height) / 2, hand.to_wrist / abs(hand.to_wrist)
            box[:] = np.array([middle.real, middle.imag, abs(hand.to_wrist)]) / (SIZE / 2)
            if hand.facts is not None:
                code[:3], code[3:] = (1, 0.5 + direction.real / 2, 0.5 + direction.imag / 2), hand.facts
        return torch.from_numpy(np.concatenate(frames)), boxes, codes


def losses(network: HandShape, batch: tuple[Tensor, Tensor, Tensor]) -> tuple[Tensor, Tensor]:
    frames, boxes, codes = batch[0].float(), batch[1], batch[2]
    logits, guesses = network.propose(frames[:_FOUND])
    present, true = codes[:, 0], boxes[:_FOUND, None]
    near = (-(network.cells - true[..., :2]).square().sum(2) * GRID**2 / 2).softmax(1) * present[:_FOUND, None]
    off = ((guesses - true) / true[..., 2:]).abs().sum(2)
    finding = (near * (4 * off - logits.log_softmax(1))).sum() / _FOUND
    # The reader gets boxes as wrong as the finder's, and where there is no hand, whatever the finder took for one.
    shown = boxes + torch.randn_like(boxes) * boxes[:, 2:] * torch.tensor([0.07, 0.08, 0.13])
    picked = guesses.detach()[torch.arange(_FOUND), logits.argmax(1)]
    shown[:_FOUND] = torch.where(present[:_FOUND, None] > 0, shown[:_FOUND], picked)
    errors = functional.binary_cross_entropy_with_logits(network.read(frames, shown), codes, reduction="none")
    return finding, errors[:, 0].mean() + (errors[:, 1:].sum(1) * present).mean()


def main(output: Annotated[Path, typer.Option("--output", "-o")] = HAND_WEIGHTS, updates: int = 6000) -> None:
    torch.manual_seed(0)
    network = HandShape().to(memory_format=torch.channels_last)
    for averaged in fit_rendered(network, HeldHands(), losses, updates, 5e-3):
        save_halved(averaged, output)


if __name__ == "__main__":
    typer.run(main)
