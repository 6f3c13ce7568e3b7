"""Every model by name, with how it is built and trained."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

from gestlet_training.models.blueprint import Blueprint
from gestlet_training.models.default.causal import MAX_WINDOW
from gestlet_training.models.default.hyperframe_sequence import hyperframe_sequence
from gestlet_training.models.default.pose_features import PoseEncoder, PoseMotion
from gestlet_training.models.network import CausalNetwork, Network
from gestlet_training.models.reference import two_streams
from gestlet_training.models.reference.c3d import c3d
from gestlet_training.models.reference.cnn_lstm import CnnLstm
from gestlet_training.models.reference.hyperframes import hyperframe, multi_scale
from gestlet_training.models.reference.pose_transformer import MAX_FRAMES, WindowNetwork


@dataclass(frozen=True, slots=True, kw_only=True)
class Recipe:
    build: Callable[[Blueprint], Network]
    batch: int = 16
    """Streams or windows in one update."""
    epochs: int = 100
    updates: tuple[int, int] = (200, 3000)
    """The fewest and the most updates that the default number of epochs may come to."""
    rate: float = 1e-3
    decay: float = 0.05
    max_window: int = MAX_WINDOW


def _video(plan: Blueprint) -> Network:
    return hyperframe_sequence(
        classes=plan.classes, window=plan.timing.window, imagenet=plan.imagenet, shapes=bool(plan.design.shapes)
    )


def _pose_stream(plan: Blueprint) -> Network:
    encoder, width = PoseEncoder(plan.keypoints.skeleton, plan.keypoints.axes), 96
    embed = PoseMotion(encoder, plan.keypoints.axes, width, plan.timing.step_s)
    window = plan.timing.window
    return CausalNetwork(
        encoder, embed, code=sum(encoder.sizes), width=width, window=window, classes=plan.classes, dropout=0.15
    )


def _pose_window(plan: Blueprint, switches: Collection[str]) -> Network:
    spec = plan.keypoints
    return WindowNetwork(spec.skeleton, spec.axes, switches, window=plan.timing.window, classes=plan.classes)


def _pose_recipe(build: Callable[[Blueprint], Network], most_updates: int) -> Recipe:
    return Recipe(build=build, batch=24, epochs=150, updates=(400, most_updates), rate=2e-3, max_window=MAX_FRAMES)


RECIPES = {
    "hyperframe-sequence": Recipe(build=_video, batch=8, epochs=50, updates=(300, 2000), rate=4e-3),
    "single-frame": Recipe(build=hyperframe, batch=32, rate=2e-3),
    "hyperframe": Recipe(build=hyperframe, batch=32, rate=2e-3),
    "multi-scale": Recipe(build=multi_scale, batch=32, rate=2e-3),
    "cnn-lstm": Recipe(build=CnnLstm, batch=6, epochs=30),
    "c3d": Recipe(build=c3d, rate=3e-3),
    "two-stream": Recipe(build=two_streams.two_stream, batch=32, rate=2e-3),
    "fused-two-stream": Recipe(build=two_streams.fused_two_stream, epochs=50),
    "i3d": Recipe(build=two_streams.i3d, epochs=50),
    "pose-stream": Recipe(build=_pose_stream, batch=32, epochs=150, updates=(500, 3000), rate=4e-3, decay=0.1),
    "pose-base": _pose_recipe(lambda plan: _pose_window(plan, ()), 2500),
    "pose-enhanced": _pose_recipe(lambda plan: _pose_window(plan, plan.design.switches), 1800),
}
