"""Gives a network its first weights, and decides which of them learn."""

from dataclasses import replace
from pathlib import Path
from typing import cast

import torch
from safetensors.torch import load_file
from torch import Tensor, nn

from gestlet.errors import InputError
from gestlet_training.augment.sampler import Sampler
from gestlet_training.checkpoint import Checkpoint
from gestlet_training.kinds import kind_of
from gestlet_training.models.default.hand_shape import HAND_WEIGHTS, HandShape
from gestlet_training.models.default.hyperframe_sequence import PRETRAINED, Trunk
from gestlet_training.models.default.pose_features import PoseMotion
from gestlet_training.models.network import Network
from gestlet_training.models.table import MODELS
from gestlet_training.plan.record import Plan
from gestlet_training.settings import InputName, Settings

_CLASSIFIER = "readout."  # how the names of its weights begin


def inherit(settings: Settings) -> tuple[Settings, Checkpoint | None]:
    """Where training starts from a checkpoint, take its model, design and input into the settings."""
    if not isinstance(settings.start_from, Path):
        return settings, None
    earlier = Checkpoint.load(settings.start_from)
    model = earlier.description.model
    if settings.model not in (None, model):
        raise InputError(f"{settings.start_from} holds {model}, not {settings.model}. Leave out --model.")

    design = {}
    for name in MODELS[model].choices:
        value = getattr(earlier.design, name)
        if value != getattr(MODELS[model].defaults, name):
            design[name] = value
    design.update(settings.design)
    settings = replace(settings, model=model, design=design)

    tracking = earlier.description.input.tracking
    if tracking and not settings.input:
        settings = replace(settings, input=cast(InputName, tracking.name))
    return settings, earlier


def initial_network(plan: Plan, settings: Settings, earlier: Checkpoint | None, sampler: Sampler) -> Network:
    """A network in training mode. `sampler` draws from the takes that are not held out."""
    blueprint = plan.blueprint
    origin = settings.origin_for(plan.model)
    torch.manual_seed(settings.seed)
    network = MODELS[plan.model].build(replace(blueprint, imagenet=origin == "imagenet")).train()
    if earlier:
        if earlier.description.input != blueprint.spec:
            raise _mismatch(origin)
        _load_features(network, earlier.network.state_dict(), origin)
    elif origin == "rendered":
        # The shipped weights hold only a part of the network. The rest stays random.
        _load_features(network, network.state_dict() | load_file(PRETRAINED), origin)
    else:
        kind_of(blueprint.spec).measure(network, blueprint.design, plan.split.fitted, sampler)

    for module in network.modules():
        if isinstance(module, PoseMotion) and plan.favours_path:
            module.favour_path()
        if isinstance(module, Trunk) and origin == "rendered":
            module.freeze_early_layers()
        if isinstance(module, HandShape):
            module.load_state_dict(load_file(HAND_WEIGHTS))
            module.eval().requires_grad_(False)
        if isinstance(module, nn.Conv2d):
            module.to(memory_format=torch.channels_last)  # depthwise layers then train twice as fast
    if settings.freeze:
        _freeze_features(network)
    return network


def _load_features(network: Network, weights: dict[str, Tensor], origin: str | Path) -> None:
    """Load all but the classifier, which is for other gestures."""
    fresh = network.state_dict()
    classifier = {name: value for name, value in fresh.items() if name.startswith(_CLASSIFIER)}
    weights = weights | classifier
    if _shapes(weights) != _shapes(fresh):
        raise _mismatch(origin)
    network.load_state_dict(weights)


def _shapes(weights: dict[str, Tensor]) -> dict[str, torch.Size]:
    return {name: weight.shape for name, weight in weights.items()}


def _mismatch(origin: str | Path) -> InputError:
    return InputError(
        f"{origin} was trained on another input or with another design. "
        "Leave out the settings that differ, or leave out --start-from."
    )


def _freeze_features(network: Network) -> None:
    for name, weight in network.named_parameters():
        weight.requires_grad_(name.startswith(_CLASSIFIER))
    for module in network.modules():
        if isinstance(module, nn.modules.batchnorm._BatchNorm):
            module.eval()  # or its running statistics would still change
