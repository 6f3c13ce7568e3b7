"""The models by name, and what a user may choose about each one's shape. It imports no torch."""

from dataclasses import dataclass
from typing import Any, Literal

from gestlet.errors import InputError
from gestlet.inputs import VideoInput
from gestlet.manifest import ClipFit

Switch = Literal["motion", "bones", "spatial-attention", "attention-pooling"]
SWITCHES: tuple[Switch, ...] = ("motion", "bones", "spatial-attention", "attention-pooling")
MOBILENET, RESNET = "mobilenetv4_conv_small.e2400_r224_in1k", "resnet18.a1_in1k"
MAX_WINDOW_FRAMES = 64


@dataclass(frozen=True, slots=True, kw_only=True)
class Design:
    shapes: bool | None = None
    """Whether the default video model also reads hand shapes. By default it does if the gestures move alike."""
    backbone: str = MOBILENET
    """A timm model, or inception-v1."""
    size: int = 160
    frames: int = 4
    """0: as many as cover a typical gesture."""
    interval_s: float = 0
    """0: such that the frames cover a typical gesture."""
    planes: Literal["rgb", "grey", "difference"] = "difference"
    first_layer: Literal["repeat", "random", "first-frame"] = "repeat"
    statistics: Literal["imagenet", "measured"] = "imagenet"
    windows: Literal[1, 3, 5] = 1
    padding: Literal["centre", "mask"] = "centre"
    attention: bool = False
    fusion: Literal["concat", "weighted"] = "concat"
    width: float = 0.25
    """C3D's channels, as a share of the paper's."""
    streams: Literal["both", "rgb", "flow"] = "both"
    switches: tuple[Switch, ...] = SWITCHES

    def __post_init__(self) -> None:
        limits = {"size": (32, 512), "frames": (0, MAX_WINDOW_FRAMES), "interval_s": (0, 1.5), "width": (1 / 16, 2)}
        for name, (low, high) in limits.items():
            if not low <= getattr(self, name) <= high:
                raise InputError(f"{name} must be between {low:g} and {high:g}, got {getattr(self, name)}.")
        if 0 < self.interval_s < 0.01 or not (self.frames or self.interval_s):
            raise InputError("interval_s must be at least 0.01, or 0 to follow from `frames` and the clips.")


@dataclass(frozen=True, slots=True)
class Model:
    reads: Literal["hyperframes", "window", "frames", "keypoints"]
    choices: tuple[str, ...] = ()
    """The fields of `Design` that a user may set."""
    defaults: Design = Design()  # it is frozen
    fewest_frames: int = 0


_PICTURES = ("backbone", "size", "statistics")
_SAMPLING = ("frames", "interval_s", "windows")
_STACKING = (*_PICTURES, "planes", "attention", "windows")
_HYPERFRAME = (*_STACKING, "interval_s", "first_layer", "padding")

MODELS = {
    "hyperframe-sequence": Model("hyperframes", ("shapes",)),
    "single-frame": Model("window", _STACKING, Design(frames=1, planes="rgb")),
    "hyperframe": Model("window", (*_HYPERFRAME, "frames"), Design(), 2),
    "multi-scale": Model("window", (*_HYPERFRAME, "fusion"), Design(frames=16)),
    "cnn-lstm": Model("frames", (*_PICTURES, "interval_s"), Design(size=112, frames=1, interval_s=0.2, planes="rgb")),
    "c3d": Model("window", ("size", "statistics", "width", *_SAMPLING), Design(size=112, frames=16, planes="rgb"), 2),
    "two-stream": Model(
        "window", (*_PICTURES, *_SAMPLING, "streams"), Design(size=112, frames=11, windows=3, planes="rgb"), 2
    ),
    "fused-two-stream": Model("window", (*_PICTURES, *_SAMPLING), Design(size=112, frames=16, planes="rgb"), 6),
    "i3d": Model(
        "window",
        (*_PICTURES, *_SAMPLING, "streams"),
        Design(backbone=RESNET, size=96, frames=0, interval_s=1 / 25, planes="rgb"),
        2,
    ),
    "pose-stream": Model("keypoints"),
    "pose-base": Model("keypoints"),
    "pose-enhanced": Model("keypoints", ("switches",)),
}

PRESETS: dict[str, dict[str, Any]] = {
    "mobile": {"frames": 4, "interval_s": 2 / 30, "size": 160},
    "micro-gesture": {"frames": 8, "interval_s": 1 / 30, "size": 224},
    "daily-action": {"frames": 5, "interval_s": 3 / 30, "size": 224},
    "inspection": {"frames": 4, "interval_s": 2 / 30, "size": 256},
    "long-activity": {"frames": 8, "interval_s": 5 / 30, "size": 128},
}


def video_input(model: str, design: Design) -> VideoInput:
    flow = model in ("two-stream", "fused-two-stream", "i3d") and design.streams != "rgb"
    return VideoInput(size=design.size, colour=design.planes == "rgb", flow=flow)


def clip_fit(model: str, design: Design) -> ClipFit:
    if MODELS[model].reads != "window":
        return "last" if MODELS[model].reads == "frames" else "mean"
    return design.padding if design.interval_s and "padding" in MODELS[model].choices else "stretch"


def unsupported_formats(model: str, design: Design) -> dict[str, str]:
    if video_input(model, design).flow:
        return dict.fromkeys(("executorch", "coreml"), "it needs optical flow, which only the Python host computes")
    return {"executorch": "ExecuTorch has no 3D pooling"} if model in ("c3d", "i3d") else {}
