"""What a user may choose about a model's shape. It imports no torch."""

from dataclasses import dataclass
from typing import Any, Literal, get_args

from gestlet.errors import InputError

Switch = Literal["motion", "bones", "spatial-attention", "attention-pooling"]
SWITCHES: tuple[Switch, ...] = get_args(Switch)

MOBILENET = "mobilenetv4_conv_small.e2400_r224_in1k"
RESNET = "resnet18.a1_in1k"

MAX_WINDOW_FRAMES = 64  # a window goes through the network at once, so memory grows with it

_MIN_INTERVAL_S = 0.01  # few cameras give more than 100 frames a second
_LIMITS = {
    "size": (32, 512),  # most backbones shrink a picture 32 times
    "frames": (0, MAX_WINDOW_FRAMES),
    "interval_s": (0, 1.5),  # after a longer gap, the clock starts a new stream
    "width": (1 / 16, 2),
}


@dataclass(frozen=True, slots=True, kw_only=True)
class Design:
    """Each model reads only the fields that the table of models lists as its `choices`."""

    shapes: bool | None = None
    """Whether the default video model also reads hand shapes. None: if movement alone tells too little."""
    remembers: bool = True
    """Whether its encoder keeps traces of earlier steps. The shipped weights need that."""
    places: bool | None = None
    """Whether a default model also reads where a gesture is done. None: if some differ only by that."""
    backbone: str = MOBILENET
    """A timm model, or inception-v1."""
    size: int = 160
    """The side of the square picture, in pixels."""
    frames: int = 4
    """Frames in one window. 0: as many as cover a typical gesture."""
    interval_s: float = 0
    """Time between those frames. 0: such that they cover a typical gesture."""
    planes: Literal["rgb", "grey", "difference"] = "difference"
    """What the backbone gets of each frame."""
    first_layer: Literal["repeat", "random", "first-frame"] = "repeat"
    """How the pretrained first layer is widened to several frames."""
    statistics: Literal["imagenet", "measured"] = "imagenet"
    """Where the mean and spread that normalise the pixels come from."""
    windows: Literal[1, 3, 5] = 1
    """Evenly spaced windows, whose answers are averaged outside training."""
    padding: Literal["centre", "mask"] = "centre"
    """What fills a window that is longer than the clip."""
    attention: bool = False
    """Whether squeeze-and-excite gates the last feature map."""
    fusion: Literal["concat", "weighted"] = "concat"
    """How multi-scale joins its scales."""
    width: float = 0.25
    """C3D's channels, as a share of the paper's."""
    streams: Literal["both", "rgb", "flow"] = "both"
    """Which halves of a two-stream model are built."""
    switches: tuple[Switch, ...] = SWITCHES
    """What pose-enhanced adds to pose-base."""

    def __post_init__(self) -> None:
        for name, (low, high) in _LIMITS.items():
            value = getattr(self, name)
            if not low <= value <= high:
                raise InputError(f"{name} must be between {low:g} and {high:g}, got {value}.")
        both_automatic = self.frames == 0 and self.interval_s == 0
        if 0 < self.interval_s < _MIN_INTERVAL_S or both_automatic:
            raise InputError(
                f"interval_s must be at least {_MIN_INTERVAL_S}, or 0 to follow from `frames` and the clips."
            )


PRESETS: dict[str, dict[str, Any]] = {
    "mobile": {"frames": 4, "interval_s": 2 / 30, "size": 160},
    "micro-gesture": {"frames": 8, "interval_s": 1 / 30, "size": 224},
    "daily-action": {"frames": 5, "interval_s": 3 / 30, "size": 224},
    "inspection": {"frames": 4, "interval_s": 2 / 30, "size": 256},
    "long-activity": {"frames": 8, "interval_s": 5 / 30, "size": 128},
}
