"""The training loop, for every model."""

import copy
import math
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor

from gestlet.atomic import staged
from gestlet.inputs import VideoInput
from gestlet.keypoints import with_presence
from gestlet.manifest import Description
from gestlet.progress import Progress
from gestlet_training.models.hyperframe_sequence import PRETRAINED
from gestlet_training.models.network import Network
from gestlet_training.models.pose_features import Normaliser, OwnAxes
from gestlet_training.models.registry import Recipe
from gestlet_training.optimiser import Optimiser
from gestlet_training.plan import Split
from gestlet_training.streams.keypoints import radius, sample_poses
from gestlet_training.streams.sampler import Sampler
from gestlet_training.streams.targets import Batch, collate, stream_loss
from gestlet_training.takes import Take

_HELD_OUT_UNTIL = 0.6
"""The share of training after which the held-out takes join the fit."""
_SAVE_EVERY_S = 10


@dataclass(frozen=True, slots=True)
class Fitted:
    network: Network
    unexposed: Network
    """As it was before the held-out takes joined the fit."""


def count_updates(recipe: Recipe, takes: Sequence[Take], epochs: int | None) -> int:
    gestures = sum(len(take.spans) for take in takes)
    updates = math.ceil((epochs or recipe.epochs) * gestures / recipe.streams)
    return max(updates, 2) if epochs else min(max(updates, recipe.updates[0]), recipe.updates[1])


def fit(
    network: Network,
    description: Description,
    split: Split,
    recipe: Recipe,
    *,
    updates: int,
    seed: int,
    resume_file: Path,
    progress: Progress,
) -> Fitted:
    """Each update draws from its own seed, so a resumed run ends with the weights of an unbroken one."""
    spec, timing = description.input, description.timing
    _prepare(network, description, split.fitted)
    optimiser = Optimiser(network.train(), steps=updates, rate=recipe.rate, decay=recipe.decay)
    averaged = optimiser.average
    assert isinstance(averaged, Network)
    unexposed = copy.deepcopy(averaged)
    if resume_file.is_file():
        saved = torch.load(resume_file, weights_only=True)
        optimiser.load_state_dict(saved)
        unexposed.load_state_dict(saved["unexposed"])
        progress.note(f"Resuming an interrupted training at update {optimiser.done} of {updates}.")
    turn = max(int(updates * _HELD_OUT_UNTIL), 1)
    returning = [take for take in split.held_out if take not in split.reserved]
    samplers = Sampler(split.fitted, spec, timing), Sampler(split.fitted + returning, spec, timing)
    saved_s = time.monotonic()
    for update in progress.track(range(optimiser.done, updates), "Training", updates - optimiser.done):
        rng = np.random.default_rng([seed, update])
        if update == turn:
            unexposed.load_state_dict(averaged.state_dict())
        torch.manual_seed(int(rng.integers(1 << 62)))
        streams = [stream for _ in range(recipe.streams // 2) for stream in samplers[update >= turn].draw_pair(rng)]
        batch = collate(streams, description.labels, timing)
        optimiser.update(stream_loss(network.read(network.encode(batch.inputs), batch.lengths, _focus(batch)), batch))
        if time.monotonic() - saved_s > _SAVE_EVERY_S or optimiser.done == updates:
            with staged(resume_file) as path, path.open("wb") as file:
                torch.save(optimiser.state_dict() | {"unexposed": unexposed.state_dict()}, file)
            saved_s = time.monotonic()
    return Fitted(averaged, unexposed)


def _prepare(network: Network, description: Description, takes: Sequence[Take]) -> None:
    """Give the network its starting weights."""
    if isinstance(description.input, VideoInput):
        weights = {name: value for name, value in load_file(PRETRAINED).items() if not name.startswith("readout.")}
        network.load_state_dict(network.state_dict() | weights)
        return
    poses = sample_poses(takes)
    joints = torch.from_numpy(with_presence(poses))
    normaliser = next(module for module in network.modules() if isinstance(module, Normaliser))
    normaliser.measure(joints, radius(poses))
    for module in network.modules():
        if isinstance(module, OwnAxes):
            module.measure(normaliser(joints)[0])


def _focus(batch: Batch) -> Tensor:
    """Two steps of each stream: one at its gesture's end, if it has one, and one anywhere."""
    draws = torch.rand(2, len(batch.fire))
    draws[0] += (batch.fire > 0) & ~batch.optional
    best = torch.stack([part.argmax(1) for part in draws.split(batch.lengths, 1)])
    return (best + torch.tensor([0, *batch.lengths[:-1]]).cumsum(0)[:, None]).flatten()
