"""Every model by name: what it reads, what a user may set, and how it is built and trained.

`gestlet --help` lists these names, so this module imports no torch.
"""

import pkgutil
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from gestlet.inputs import VideoInput
from gestlet.manifest import ClipFit
from gestlet_training.models.blueprint import Blueprint
from gestlet_training.models.design import RESNET, Design

if TYPE_CHECKING:
    from gestlet_training.models.network import Network

# The most steps that each kind of attention can span. Stored weights have an entry for each.
MAX_CAUSAL_WINDOW = 96
MAX_TRANSFORMER_WINDOW = 128


@dataclass(frozen=True, slots=True, kw_only=True)
class Hyperparameters:
    """A model's defaults for training. They are tuned, and trade accuracy against minutes of CPU."""

    batch: int = 16
    """Streams or windows in one update."""
    epochs: int = 100
    min_updates: int = 200
    """The default number of epochs is raised to give this many updates, so that few clips suffice."""
    max_updates: int = 3000
    """It is lowered to give at most this many, so that a large data set still trains in minutes."""
    rate: float = 1e-3
    decay: float = 0.05
    trial_updates: int = 0
    """The most that the trials on held-out people may take together. There is always one."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Model:
    builder: str
    """The function that makes the network from a `Blueprint`, as `module:name` in this package."""
    reads: Literal["hyperframes", "window", "frames", "keypoints"]
    """What one step gets: a few stacked frames, a whole gesture, one frame, or one skeleton."""
    hyperparameters: Hyperparameters
    choices: tuple[str, ...] = ()
    """The fields of `Design` that a user may set."""
    defaults: Design = field(default_factory=Design)
    fewest_frames: int = 0
    max_window: int = MAX_CAUSAL_WINDOW
    """The most steps that it can attend to."""
    first_weights: Literal["rendered", "generated", "imagenet", "scratch"] = "imagenet"
    """What training starts from by default."""
    averages_steps: bool = False
    """Whether a clip's class is the mean over its steps. Otherwise each step must give it alone."""
    has_cheap_steps: bool = False
    """Whether choosing thresholds and verifying an export can afford to play long streams."""
    can_read_flow: bool = False
    unsupported: Mapping[str, str] = field(default_factory=dict)
    """The formats that it can never be exported to, each with the reason."""

    def build(self, blueprint: Blueprint) -> "Network":
        builder = pkgutil.resolve_name(f"{__package__}.{self.builder}")
        network: Network = builder(blueprint)
        return network

    def video_input(self, design: Design) -> VideoInput:
        flow = self.can_read_flow and design.streams != "rgb"
        return VideoInput(size=design.size, colour=design.planes == "rgb", flow=flow)

    def clip_fit(self, design: Design) -> ClipFit:
        """How `classify` gives a clip to the model."""
        if self.averages_steps:
            return "mean"
        if self.reads != "window":
            return "last"
        if design.interval_s and "padding" in self.choices:
            return design.padding
        return "stretch"

    def unsupported_formats(self, design: Design) -> dict[str, str]:
        if self.video_input(design).flow:
            reason = "it needs optical flow, which only the Python host computes"
            return {"executorch": reason, "coreml": reason}
        return dict(self.unsupported)


_BACKBONE = ("backbone", "size", "statistics")
_SAMPLING = ("frames", "interval_s", "windows")
_STACKING = (*_BACKBONE, "planes", "attention", "windows")
_HYPERFRAME = (*_STACKING, "interval_s", "first_layer", "padding")

_FOR_2D_BACKBONES = Hyperparameters(batch=32, rate=2e-3)
_NO_3D_POOLING = {"executorch": "ExecuTorch has no 3D pooling"}

DEFAULT_VIDEO_MODEL = "hyperframe-sequence"
DEFAULT_KEYPOINT_MODEL = "pose-stream"
PRESET_MODEL = "hyperframe"  # the presets are shapes of this one

MODELS = {
    "hyperframe-sequence": Model(
        builder="builders:build_hyperframe_sequence",
        reads="hyperframes",
        hyperparameters=Hyperparameters(
            batch=8, epochs=50, min_updates=800, max_updates=2000, rate=4e-3, trial_updates=800
        ),
        choices=("shapes", "remembers", "places"),
        first_weights="rendered",
        averages_steps=True,
        has_cheap_steps=True,
    ),
    "single-frame": Model(
        builder="reference.hyperframes:hyperframe",
        reads="window",
        hyperparameters=_FOR_2D_BACKBONES,
        choices=_STACKING,
        defaults=Design(frames=1, planes="rgb"),
    ),
    "hyperframe": Model(
        builder="reference.hyperframes:hyperframe",
        reads="window",
        hyperparameters=_FOR_2D_BACKBONES,
        choices=(*_HYPERFRAME, "frames"),
        fewest_frames=2,
    ),
    "multi-scale": Model(
        builder="reference.hyperframes:multi_scale",
        reads="window",
        hyperparameters=_FOR_2D_BACKBONES,
        choices=(*_HYPERFRAME, "fusion"),
        defaults=Design(frames=16),
    ),
    "cnn-lstm": Model(
        builder="reference.cnn_lstm:CnnLstm",
        reads="frames",
        hyperparameters=Hyperparameters(batch=6, epochs=30),
        choices=(*_BACKBONE, "interval_s"),
        defaults=Design(size=112, frames=1, interval_s=0.2, planes="rgb"),
    ),
    "c3d": Model(
        builder="reference.c3d:c3d",
        reads="window",
        hyperparameters=Hyperparameters(rate=3e-3),
        choices=("size", "statistics", "width", *_SAMPLING),
        defaults=Design(size=112, frames=16, planes="rgb"),
        fewest_frames=2,
        first_weights="scratch",
        unsupported=_NO_3D_POOLING,
    ),
    "two-stream": Model(
        builder="reference.two_streams:two_stream",
        reads="window",
        hyperparameters=_FOR_2D_BACKBONES,
        choices=(*_BACKBONE, *_SAMPLING, "streams"),
        defaults=Design(size=112, frames=11, windows=3, planes="rgb"),
        fewest_frames=2,
        can_read_flow=True,
    ),
    "fused-two-stream": Model(
        builder="reference.two_streams:fused_two_stream",
        reads="window",
        hyperparameters=Hyperparameters(epochs=50),
        choices=(*_BACKBONE, *_SAMPLING),
        defaults=Design(size=112, frames=16, planes="rgb"),
        fewest_frames=6,
        can_read_flow=True,
    ),
    "i3d": Model(
        builder="reference.two_streams:i3d",
        reads="window",
        hyperparameters=Hyperparameters(epochs=50),
        choices=(*_BACKBONE, *_SAMPLING, "streams"),
        defaults=Design(backbone=RESNET, size=96, frames=0, interval_s=1 / 25, planes="rgb"),
        fewest_frames=2,
        can_read_flow=True,
        unsupported=_NO_3D_POOLING,
    ),
    "pose-stream": Model(
        builder="builders:build_pose_stream",
        reads="keypoints",
        hyperparameters=Hyperparameters(
            batch=32, epochs=150, min_updates=500, rate=4e-3, decay=0.1, trial_updates=1200
        ),
        choices=("places",),
        first_weights="generated",
        averages_steps=True,
        has_cheap_steps=True,
    ),
    "pose-base": Model(
        builder="builders:build_pose_base",
        reads="keypoints",
        hyperparameters=Hyperparameters(batch=24, epochs=150, min_updates=400, max_updates=2500, rate=2e-3),
        max_window=MAX_TRANSFORMER_WINDOW,
        first_weights="scratch",
        averages_steps=True,
        has_cheap_steps=True,
    ),
    "pose-enhanced": Model(
        builder="builders:build_pose_enhanced",
        reads="keypoints",
        hyperparameters=Hyperparameters(batch=24, epochs=150, min_updates=400, max_updates=1800, rate=2e-3),
        choices=("switches",),
        max_window=MAX_TRANSFORMER_WINDOW,
        first_weights="scratch",
        averages_steps=True,
        has_cheap_steps=True,
    ),
}

KEYPOINT_MODELS = [name for name, model in MODELS.items() if model.reads == "keypoints"]
VIDEO_MODELS = [name for name in MODELS if name not in KEYPOINT_MODELS]
