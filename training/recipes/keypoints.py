"""Pre-trains the default keypoint model on generated hands and bodies: `python -m recipes.keypoints`."""

from pathlib import Path
from typing import Annotated, cast

import numpy as np
import torch
import typer
from torch import Tensor, nn
from torch.utils.data import Dataset

from gestlet.clock import Timing
from gestlet.data.spans import NONE
from gestlet_training.augment.sampler import Sampler
from gestlet_training.augment.settings import Augmentation
from gestlet_training.data.takes import examples_by_label
from gestlet_training.fit.statistics import measure_poses
from gestlet_training.fit.targets import Batch, collate, stream_loss
from gestlet_training.models.blueprint import Blueprint
from gestlet_training.models.builders import build_pose_stream
from gestlet_training.models.default.pose_weights import FAMILIES, OWN, POSE_WEIGHTS, SHARED
from gestlet_training.models.design import Design
from gestlet_training.models.network import Network
from recipes.made_up.vocabulary import vocabulary
from recipes.rendered_fit import fit_rendered, save_halved

_RATE = 3e-3
_GESTURES = 240
_PEOPLE = 20
_PAIRS = 16
_TIMING = Timing(interval_s=1 / 15, frames=1, hop=1, window=48, typical_s=1.2)
_TURNS = ("hand-2d", "hands-2d", "body-3d", "hand-2d", "hands-2d", "body-3d", "body-2d")
# Nearly any strange hand is near one of so many poses, so few strangers are drawn.
_AUGMENTATION = Augmentation(stranger_chance=0.03, other_pose_chance=0.3)


class Families(nn.Module):
    """A network for each family of skeletons. They share one head."""

    def __init__(self) -> None:
        super().__init__()
        self.networks = nn.ModuleDict()
        for name, spec in FAMILIES.items():
            blueprint = Blueprint(spec=spec, timing=_TIMING, classes=1 + _GESTURES, design=Design())
            self.networks[name] = build_pose_stream(blueprint)
            self.networks[name].head = self.networks[_TURNS[0]].head

    def losses(self, turn: tuple[str, Batch]) -> list[Tensor]:
        name, batch = turn
        network = cast(Network, self.networks[name])
        return [stream_loss(network.read(network.encode(batch.inputs), batch.lengths), batch)]

    def shipped_weights(self) -> dict[str, Tensor]:
        weights = {}
        for family, network in self.networks.items():
            for name, weight in network.state_dict().items():
                if name.startswith((SHARED, *OWN)):
                    weights[name if name.startswith(SHARED) else f"{family}/{name}"] = weight
        return weights


class GeneratedBatches(Dataset[tuple[str, Batch]]):
    """The families take turns."""

    def __init__(self, seed: int) -> None:
        rng = np.random.default_rng(seed)
        self.takes = {name: vocabulary(rng, spec, _GESTURES, _PEOPLE) for name, spec in FAMILIES.items()}
        self._samplers = {
            name: Sampler(self.takes[name], spec, _TIMING, _AUGMENTATION) for name, spec in FAMILIES.items()
        }
        self._labels = [NONE, *examples_by_label(self.takes[_TURNS[0]])]
        self._seed = seed

    def __getitem__(self, index: int) -> tuple[str, Batch]:
        rng = np.random.default_rng([self._seed, index])
        name = _TURNS[index % len(_TURNS)]
        streams = [stream for _ in range(_PAIRS) for stream in self._samplers[name].draw_pair(rng)]
        return name, collate(streams, self._labels, _TIMING)


def main(
    output: Annotated[Path, typer.Option("--output", "-o")] = POSE_WEIGHTS, updates: int = 7000, seed: int = 0
) -> None:
    torch.manual_seed(seed)
    batches = GeneratedBatches(seed)
    families = Families()
    for name, takes in batches.takes.items():
        measure_poses(cast(Network, families.networks[name]), takes)
    for averaged in fit_rendered(families, batches, Families.losses, updates, _RATE):
        save_halved(averaged.shipped_weights(), output)


if __name__ == "__main__":
    typer.run(main)
