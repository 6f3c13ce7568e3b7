"""How a camera lays out its frames."""

from dataclasses import dataclass, replace
from typing import Literal, get_args

import numpy as np

from gestlet.arrays import Array
from gestlet.errors import InputError

PixelFormat = Literal["rgb", "bgr", "rgba", "bgra", "gray", "luma", "nv12", "nv21", "i420"]

MIN_SIDE = 16  # anything smaller is a camera's empty frame
MAX_SIDE = 16384  # the hosts' 32-bit arithmetic holds up to here
_CHANNELS = {"rgb": 3, "bgr": 3, "rgba": 4, "bgra": 4}


@dataclass(frozen=True, slots=True, kw_only=True)
class FrameFormat:
    """The format and orientation of incoming frames."""

    pixel_format: PixelFormat = "rgb"
    rotation: int = 0
    """Degrees clockwise that turn a frame upright."""
    mirrored: bool = False
    """Whether the upright frame is a mirror image."""
    full_range: bool = False
    """Whether YUV luma runs from 0 to 255, rather than from 16 to 235."""
    width: int | None = None
    """The picture's width, where rows are padded beyond it."""

    def __post_init__(self) -> None:
        if self.pixel_format not in get_args(PixelFormat):
            known = ", ".join(get_args(PixelFormat))
            raise InputError(f"pixel_format {self.pixel_format!r} is unknown. Use one of: {known}.")
        if self.rotation not in (0, 90, 180, 270):
            raise InputError(f"rotation must be 0, 90, 180 or 270 degrees clockwise, got {self.rotation!r}.")

    @property
    def is_yuv(self) -> bool:
        return self.pixel_format in ("nv12", "nv21", "i420")

    @property
    def red_first(self) -> bool:
        return self.pixel_format.startswith("rgb")

    @property
    def has_video_range(self) -> bool:
        return (self.is_yuv or self.pixel_format == "luma") and not self.full_range

    def followed_by(self, other: "FrameFormat") -> "FrameFormat":
        """This format, with the turn and the mirror of `other` applied after its own."""
        if not other.rotation and not other.mirrored:
            return self
        turn = -other.rotation if self.mirrored else other.rotation  # seen in a mirror, a turn goes the other way
        return replace(self, rotation=(self.rotation + turn) % 360, mirrored=self.mirrored != other.mirrored)

    def upright(self, picture: Array) -> Array:
        """Turn and mirror a picture [H, W] or [H, W, channels]."""
        turned = np.rot90(picture, -self.rotation // 90)
        return np.ascontiguousarray(turned[:, ::-1] if self.mirrored else turned)

    def picture_size(self, pixels: Array) -> tuple[int, int]:
        """Check a frame, and return its picture's width and height as stored."""
        if not isinstance(pixels, np.ndarray) or pixels.dtype != np.uint8:
            got = f"dtype {pixels.dtype}" if isinstance(pixels, np.ndarray) else type(pixels).__name__
            raise InputError(f"A frame must be a uint8 NumPy array with values from 0 to 255, got {got}.")
        shape = pixels.shape
        self._check_shape(shape)
        width = self.width or shape[1]
        height = shape[0] * 2 // 3 if self.is_yuv else shape[0]
        if not (MIN_SIDE <= width <= MAX_SIDE and MIN_SIDE <= height <= MAX_SIDE):
            raise InputError(
                f"The frame is {width}×{height}; each side must have {MIN_SIDE} to {MAX_SIDE} pixels. "
                "Check that the camera delivered a picture."
            )
        if width > shape[1]:
            raise InputError(f"width is {width}, but the frame's rows hold only {shape[1]} pixels.")
        return width, height

    def _check_shape(self, shape: tuple[int, ...]) -> None:
        if self.pixel_format in _CHANNELS:
            channels = _CHANNELS[self.pixel_format]
            fits = shape[2:] == (channels,)
            expected = f"[H, W, {channels}]"
        elif self.is_yuv:
            fits = len(shape) == 2 and shape[0] % 3 == 0 and (self.width or shape[1]) % 2 == 0
            expected = "[H * 3 / 2, W] with even H and W"
        else:
            fits = len(shape) == 2
            expected = "[H, W]"
        if not fits:
            raise InputError(
                f"A {self.pixel_format} frame has the shape {expected}, got {list(shape)}. "
                "Convert the frame, or pass its pixel_format to Recognizer.load."
            )


RGB = FrameFormat()
