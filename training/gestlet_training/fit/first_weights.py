"""Gives a network its first weights, and decides which of them learn."""

from collections.abc import Mapping
from dataclasses import replace

import torch
from safetensors.torch import load_file
from torch import Tensor, nn

from gestlet.data.spans import NONE
from gestlet.errors import InputError
from gestlet_training.augment.sampler import Sampler
from gestlet_training.earlier import Earlier
from gestlet_training.kinds import kind_of
from gestlet_training.models.default.hand_shape import HAND_WEIGHTS, HandShape
from gestlet_training.models.default.hyperframe_sequence import PRETRAINED, Trunk
from gestlet_training.models.default.pose_weights import pretrained_pose_weights
from gestlet_training.models.network import Network
from gestlet_training.models.table import MODELS
from gestlet_training.plan.record import Plan
from gestlet_training.rendering.paths import SHAPES
from gestlet_training.settings import Settings

Mixes = Mapping[str, Mapping[str, float]]
"""For some of the new labels, the share that each old label has in it."""

_CLASSIFIER = "readout."  # how the names of its weights begin
_ADDED_PARTS = ("embed.place.", "embed.hand_shape.", "encoder.hand_shape.")  # that earlier weights may lack


def initial_network(plan: Plan, settings: Settings, sampler: Sampler) -> Network:
    """A network in training mode. It starts from `plan.earlier` if the settings name that."""
    blueprint = plan.blueprint
    origin = settings.origin_for(plan.model)
    torch.manual_seed(settings.seed)
    network = MODELS[plan.model].build(replace(blueprint, imagenet=origin == "imagenet")).train()
    kind_of(blueprint.spec).measure(network, blueprint.design, plan.split.fitted, sampler)
    if plan.earlier and origin == settings.start_from and origin not in ("imagenet", "scratch"):
        _load_earlier(network, plan.earlier, plan)
    elif origin == "rendered":
        weights = load_file(PRETRAINED)
        if not _load_features(network, weights):
            raise InputError("The shipped weights need remembers=true. Leave that out, or add --start-from imagenet.")
        _load_classifier(network, weights, (NONE, *SHAPES), plan.labels, plan.known_shapes)
    elif origin == "generated":
        network.load_state_dict(pretrained_pose_weights(blueprint.keypoints), strict=False)

    for module in network.modules():
        if isinstance(module, Trunk) and origin in ("rendered", "starter"):
            module.freeze_early_layers()
        if isinstance(module, HandShape):
            module.load_state_dict(load_file(HAND_WEIGHTS))
            module.eval().requires_grad_(False)
        if isinstance(module, nn.Conv2d):
            module.to(memory_format=torch.channels_last)  # depthwise layers then train twice as fast
    if settings.freeze:
        _freeze_features(network)
    return network


def _load_earlier(network: Network, earlier: Earlier, plan: Plan) -> None:
    if not _load_features(network, earlier.weights):
        raise earlier.mismatch()
    known = earlier.description
    same = {label: {label: 1.0} for label in known.gestures if label in plan.labels}
    _load_classifier(network, earlier.weights, known.labels, plan.labels, same)


def _load_features(network: Network, weights: Mapping[str, Tensor]) -> bool:
    """Load all but the classifier. Return False, with nothing loaded, if the weights do not fit."""
    fresh = network.state_dict()
    added = {name: value for name, value in fresh.items() if name.startswith(_ADDED_PARTS)}
    classifier = {name: value for name, value in fresh.items() if name.startswith(_CLASSIFIER)}
    merged = added | dict(weights) | classifier
    if _shapes(merged) != _shapes(fresh):
        return False
    network.load_state_dict(merged)
    return True


def _shapes(weights: Mapping[str, Tensor]) -> dict[str, torch.Size]:
    return {name: weight.shape for name, weight in weights.items()}


@torch.no_grad()
def _load_classifier(
    network: Network, weights: Mapping[str, Tensor], old: tuple[str, ...], new: tuple[str, ...], mixes: Mixes
) -> None:
    """Start the outputs of the labels in `mixes`, and with them those of `none` and the timing, from the old ones."""
    if not mixes:
        return
    for name in ("readout.linear.weight", "readout.linear.bias"):
        rows, old_rows = network.get_parameter(name), weights[name].float()
        rows[-2:] = old_rows[-2:]
        for label, mix in {NONE: {NONE: 1.0}, **mixes}.items():
            shares = torch.tensor([mix.get(old_label, 0.0) for old_label in old]).square()  # the likeliest count most
            for half in (0, 1):  # the rows that fire, and those that classify
                old_half = old_rows[half * len(old) : (half + 1) * len(old)]
                rows[half * len(new) + new.index(label)] = shares @ old_half / shares.sum()


def _freeze_features(network: Network) -> None:
    for name, weight in network.named_parameters():
        weight.requires_grad_(name.startswith(_CLASSIFIER))
    for module in network.modules():
        if isinstance(module, nn.modules.batchnorm._BatchNorm):
            module.eval()  # or its running statistics would still change
