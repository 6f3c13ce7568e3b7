"""Makes networks from a `Blueprint`, for the models whose parts take plain arguments."""

from collections.abc import Collection

from gestlet_training.models.blueprint import Blueprint
from gestlet_training.models.default.hyperframe_sequence import HyperframeSequence
from gestlet_training.models.default.pose_features import PoseEncoder, PoseMotion
from gestlet_training.models.network import CausalNetwork, Network
from gestlet_training.models.reference.pose_transformer import WindowNetwork

# Both are tuned. A wider head costs time at each step, and less dropout overfits a few people.
_POSE_WIDTH = 96
_POSE_DROPOUT = 0.15


def build_hyperframe_sequence(blueprint: Blueprint) -> Network:
    return HyperframeSequence(
        classes=blueprint.classes,
        window=blueprint.timing.window,
        imagenet=blueprint.imagenet,
        shapes=bool(blueprint.design.shapes),
        remembers=blueprint.design.remembers,
        places=bool(blueprint.design.places),
    )


def build_pose_stream(blueprint: Blueprint) -> Network:
    spec = blueprint.keypoints
    encoder = PoseEncoder(spec.skeleton, spec.axes)
    return CausalNetwork(
        encoder,
        PoseMotion(encoder, spec.axes, _POSE_WIDTH, blueprint.timing.step_s, places=bool(blueprint.design.places)),
        code=sum(encoder.sizes),
        width=_POSE_WIDTH,
        window=blueprint.timing.window,
        classes=blueprint.classes,
        dropout=_POSE_DROPOUT,
    )


def build_pose_base(blueprint: Blueprint) -> Network:
    return _pose_transformer(blueprint, switches=())


def build_pose_enhanced(blueprint: Blueprint) -> Network:
    return _pose_transformer(blueprint, blueprint.design.switches)


def _pose_transformer(blueprint: Blueprint, switches: Collection[str]) -> Network:
    spec = blueprint.keypoints
    window = blueprint.timing.window
    return WindowNetwork(spec.skeleton, spec.axes, switches, window=window, classes=blueprint.classes)
