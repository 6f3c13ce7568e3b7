"""Every model by name, with how it is built and trained."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

from gestlet.clock import Timing
from gestlet.inputs import Input, KeypointInput
from gestlet_training.models.causal import MAX_WINDOW
from gestlet_training.models.hyperframe_sequence import hyperframe_sequence
from gestlet_training.models.network import CausalNetwork, Network
from gestlet_training.models.pose_features import PoseEncoder, PoseMotion
from gestlet_training.models.pose_transformer import MAX_FRAMES, WindowNetwork


@dataclass(frozen=True, slots=True, kw_only=True)
class Blueprint:
    """All that decides a network's shape."""

    spec: Input
    timing: Timing
    classes: int
    switches: Collection[str] = ()

    @property
    def keypoints(self) -> KeypointInput:
        assert isinstance(self.spec, KeypointInput)
        return self.spec


@dataclass(frozen=True, slots=True, kw_only=True)
class Recipe:
    build: Callable[[Blueprint], Network]
    streams: int
    """In one update."""
    epochs: int
    updates: tuple[int, int]
    """The fewest and the most updates that the default number of epochs may come to."""
    rate: float
    decay: float
    max_window: int = MAX_WINDOW


def _video(plan: Blueprint) -> Network:
    return hyperframe_sequence(classes=plan.classes, window=plan.timing.window)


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
    return Recipe(
        build=build, streams=24, epochs=150, updates=(400, most_updates), rate=2e-3, decay=0.05, max_window=MAX_FRAMES
    )


RECIPES = {
    "hyperframe-sequence": Recipe(build=_video, streams=8, epochs=50, updates=(300, 2000), rate=4e-3, decay=0.05),
    "pose-stream": Recipe(build=_pose_stream, streams=32, epochs=150, updates=(500, 3000), rate=4e-3, decay=0.1),
    "pose-base": _pose_recipe(lambda plan: _pose_window(plan, ()), 2500),
    "pose-enhanced": _pose_recipe(lambda plan: _pose_window(plan, plan.switches), 1800),
}
