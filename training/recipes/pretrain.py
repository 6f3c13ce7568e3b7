"""Pre-trains the default video model on rendered motion: `python -m recipes.pretrain`."""

from pathlib import Path
from typing import Annotated

import torch
import typer
from numpy.random import Generator
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from gestlet.data.spans import NONE
from gestlet_training.fit.optimiser import has_bfloat16
from gestlet_training.fit.targets import Batch, stream_loss
from gestlet_training.models.default.hand_shape import grid_centres
from gestlet_training.models.default.hyperframe_sequence import (
    APPEARANCE,
    APPEARANCE_START,
    PRETRAINED,
    PRETRAINED_TIMING,
    HyperframeSequence,
)
from gestlet_training.models.network import Network
from gestlet_training.rendering import scripts
from gestlet_training.rendering.clutter import idle_hand
from gestlet_training.rendering.paths import SHAPES, STROKES
from gestlet_training.rendering.streams import HAND_FACTS
from recipes.photos import Photographed
from recipes.rendered_batches import RenderedBatches
from recipes.rendered_fit import fit_rendered, save_halved

_RATE = 3e-3
_SECOND_RATE = 1.5e-3
_COMMON = [*SHAPES, *STROKES * 6]  # the starter's gestures come seven times as often as the others

# One draw picks a script's kind: the first whose bound it is below, or else one natural gesture.
# More scenes without a gesture teach more to ignore, and fewer shapes.
_IDLE_HAND_BELOW = 0.09
_BYSTANDERS_BELOW = 0.41
_RHYTHM_BELOW = 0.47

# The probe's losses, against the stream loss. Higher weights follow the hand better, and leave
# less of the encoder for whatever else tells gestures apart.
_PRESENCE_WEIGHT = 0.5
_PLACE_WEIGHT = 3
_CELL_WEIGHT = 0.3
_MOVES_WEIGHT = 0.5
_MOVE_GAIN = 20  # before asinh, which keeps small moves apart and tames large ones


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
        maps: list[Tensor] = []
        last_layer = self.network.get_submodule("encoder.trunk.out")
        with (
            last_layer.register_forward_hook(lambda module, inputs, output: maps.append(output)),
            torch.autocast("cpu", enabled=has_bfloat16("cpu")),
        ):
            codes = self.network.encode_streams(batch.inputs, batch.lengths)
        first_heat = maps[0][: len(codes), 0].float()
        reading = self.network.read(codes, batch.lengths)
        return stream_loss(reading, batch), self._hand_loss(codes, batch.hand) + _cell_loss(first_heat, batch.hand)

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


def _cell_loss(heat: Tensor, facts: Tensor) -> Tensor:
    """Cross-entropy of the first spot's map [N, G, G]. It tells a hand from a fan far sooner than its mean does."""
    acts = facts[:, 0] > 0
    cells = heat.shape[1]
    distances = (facts[acts, None, 1:3] - grid_centres(cells)).abs() * (cells / 2)
    nearness = (1 - distances).relu().prod(2)  # bilinear, so that its mean is the true place
    log_heat = heat[acts].flatten(1).log_softmax(1)
    return -_CELL_WEIGHT * (nearness * log_heat).sum() / acts.sum().clamp_min(1)


def _any_script(rng: Generator) -> scripts.Script | None:
    draw = rng.random()
    if draw < _IDLE_HAND_BELOW:
        return idle_hand(rng)
    if draw < _BYSTANDERS_BELOW:
        return None
    if draw < _RHYTHM_BELOW:
        return scripts.rhythmic_script(rng, str(rng.choice(STROKES)), int(rng.integers(2, 5)))
    return scripts.natural_script(rng, str(rng.choice(_COMMON)))


def main(
    output: Annotated[Path, typer.Option("--output", "-o")] = PRETRAINED,
    start_from: Annotated[Path | None, typer.Option(help="The first round's weights, for the second round.")] = None,
    photos: Annotated[Path | None, typer.Option(help="A folder with clones of the photo sets.")] = None,
    updates: int = 14000,
    seed: int = 0,
) -> None:
    torch.manual_seed(seed)
    labels = [NONE, *SHAPES]
    network = HyperframeSequence(
        classes=len(labels), window=PRETRAINED_TIMING.window, imagenet=not start_from, dropout=0
    )
    if start_from:
        network.load_state_dict(load_file(start_from))
        network.encoder.trunk.freeze_early_layers()
    batches = RenderedBatches(_any_script, labels, seed, Photographed(photos) if photos else None)
    for averaged in fit_rendered(
        Probed(network), batches, Probed.forward, updates, _SECOND_RATE if start_from else _RATE
    ):
        save_halved(averaged.network.state_dict(), output)


if __name__ == "__main__":
    typer.run(main)
