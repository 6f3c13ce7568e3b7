"""Gives a network its first weights, and decides which of them learn."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor, nn

from gestlet.errors import InputError
from gestlet.inputs import KeypointInput
from gestlet.keypoints.points import with_presence
from gestlet_training.augment.keypoints import radius, sample_poses
from gestlet_training.augment.sampler import Sampler
from gestlet_training.checkpoint import Checkpoint
from gestlet_training.data.takes import Take
from gestlet_training.models.blueprint import Blueprint
from gestlet_training.models.default.hand_shape import HAND_WEIGHTS, HandShape
from gestlet_training.models.default.hyperframe_sequence import PRETRAINED, Trunk
from gestlet_training.models.default.normaliser import Normaliser, OwnAxes
from gestlet_training.models.default.pose_features import PoseMotion
from gestlet_training.models.network import Network
from gestlet_training.models.reference.planes import Planes
from gestlet_training.models.table import MODELS
from gestlet_training.plan.movement import body_travels
from gestlet_training.settings import Settings


def inherit(settings: Settings) -> tuple[Settings, Checkpoint | None]:
    """Where training starts from a checkpoint, the model, its design and its input are the checkpoint's."""
    if not isinstance(settings.start_from, Path):
        return settings, None
    earlier = Checkpoint.load(settings.start_from)
    model, spec = earlier.description.model, earlier.description.input
    if settings.model not in (None, model):
        raise InputError(f"{settings.start_from} holds {model}, not {settings.model}. Leave out --model.")
    usual = MODELS[model].defaults
    design = {name: getattr(earlier.design, name) for name in MODELS[model].choices}
    design = {name: value for name, value in design.items() if value != getattr(usual, name)} | {**settings.design}
    tracked = {"input": settings.input or spec.name} if isinstance(spec, KeypointInput) and spec.tracking else {}
    return replace(settings, model=model, design=design, **tracked), earlier  # type: ignore[arg-type]


def started_network(
    model: str, plan: Blueprint, settings: Settings, earlier: Checkpoint | None, takes: Sequence[Take], sampler: Sampler
) -> Network:
    """A network in training mode."""
    origin = settings.origin_for(model)
    torch.manual_seed(settings.seed)
    network = MODELS[model].build(replace(plan, imagenet=origin == "imagenet")).train()
    if earlier:
        _load_features(network, earlier.network.state_dict(), earlier.description.input == plan.spec, origin)
    elif origin == "rendered":
        _load_features(network, network.state_dict() | load_file(PRETRAINED), True, origin)
    elif isinstance(plan.spec, KeypointInput):
        _measure_poses(network, takes, plan.spec)
    elif plan.design.statistics == "measured":
        _measure_pictures(network, sampler)
    for module in network.modules():
        if isinstance(module, Trunk) and origin == "rendered":
            module.freeze_early_layers()
        if isinstance(module, HandShape):
            module.eval().requires_grad_(False).load_state_dict(load_file(HAND_WEIGHTS))
        if isinstance(module, nn.Conv2d):
            module.to(memory_format=torch.channels_last)  # depthwise layers then train twice as fast
    if settings.freeze:
        _freeze(network)
    return network


def _load_features(network: Network, weights: dict[str, Tensor], same_input: bool, origin: object) -> None:
    fresh = network.state_dict()
    weights = weights | {name: value for name, value in fresh.items() if name.startswith("readout.")}
    if not same_input or {name: w.shape for name, w in weights.items()} != {name: w.shape for name, w in fresh.items()}:
        raise InputError(
            f"{origin} was trained on another input or with another design. Leave out the settings that differ, "
            "or leave out --start-from."
        )
    network.load_state_dict(weights)


def _freeze(network: Network) -> None:
    for name, weight in network.named_parameters():
        weight.requires_grad_(name.startswith("readout."))
    for module in network.modules():
        if isinstance(module, nn.modules.batchnorm._BatchNorm):
            module.eval()


def _measure_poses(network: Network, takes: Sequence[Take], spec: KeypointInput) -> None:
    poses = sample_poses(takes)
    joints = torch.from_numpy(with_presence(poses))
    normaliser = next(module for module in network.modules() if isinstance(module, Normaliser))
    normaliser.measure(joints, radius(poses))
    for module in network.modules():
        if isinstance(module, OwnAxes):
            module.measure(normaliser(joints)[0])
        # In 2D a posture looks different from every side, and a few people's postures mislead. A body's path does not.
        if isinstance(module, PoseMotion) and spec.axes == 2 and body_travels(takes, spec.skeleton, radius(poses)):
            module.favour_path()


def _measure_pictures(network: Network, sampler: Sampler) -> None:
    rng = np.random.default_rng(0)
    frames = torch.from_numpy(np.stack([sampler.draw(rng).ticks[-4:] for _ in range(48)]))
    for module in network.modules():
        if isinstance(module, Planes):
            module.measure(frames)
