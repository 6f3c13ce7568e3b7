"""Measures the data for the layers that normalise a network's input."""

from collections.abc import Sequence

import numpy as np
import torch

from gestlet.keypoints.points import with_presence
from gestlet_training.augment.keypoints import radius, sample_poses
from gestlet_training.augment.sampler import Sampler
from gestlet_training.data.takes import Take
from gestlet_training.models.default.normaliser import Normaliser, OwnAxes
from gestlet_training.models.default.pose_features import Place
from gestlet_training.models.network import Network
from gestlet_training.models.reference.planes import Planes

# A mean and a spread need few pictures. They come from many streams, since each has its own light.
_STREAMS = 48
_FRAMES_PER_STREAM = 4


def measure_poses(network: Network, takes: Sequence[Take]) -> None:
    poses = sample_poses(takes)
    joints = torch.from_numpy(with_presence(poses))
    normaliser = next(module for module in network.modules() if isinstance(module, Normaliser))
    normaliser.measure(joints, radius(poses))
    for module in network.modules():
        if isinstance(module, OwnAxes):
            module.measure(normaliser(joints)[0])
        if isinstance(module, Place):
            module.measure(joints[joints[..., -1] > 0][:, :-1])


def measure_pictures(network: Network, sampler: Sampler) -> None:
    rng = np.random.default_rng(0)
    samples = [sampler.draw(rng).ticks[-_FRAMES_PER_STREAM:] for _ in range(_STREAMS)]
    frames = torch.from_numpy(np.stack(samples))
    for module in network.modules():
        if isinstance(module, Planes):
            module.measure(frames)
