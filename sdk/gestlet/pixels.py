"""How a camera lays out its frames."""

from dataclasses import dataclass, replace
from typing import Literal, get_args

import numpy as np

from gestlet.arrays import Array
from gestlet.errors import InputError

PixelFormat = Literal["rgb", "bgr", "rgba", "bgra", "gray", "luma", "nv12", "nv21", "i420"]
Region = tuple[float, float, float, float]
"""Left, top, right and bottom, as shares of the upright picture."""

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
    region: Region | None = None
    """The part of the upright picture that counts; by default, all of it."""

    def __post_init__(self) -> None:
        if self.pixel_format not in get_args(PixelFormat):
            known = ", ".join(get_args(PixelFormat))
            raise InputError(f"pixel_format {self.pixel_format!r} is unknown. Use one of: {known}.")
        if self.rotation not in (0, 90, 180, 270):
            raise InputError(f"rotation must be 0, 90, 180 or 270 degrees clockwise, got {self.rotation!r}.")
        if self.region is not None:
            object.__setattr__(self, "region", _checked_region(self.region))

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
        """This format, with the turn, the mirror and the region of `other` applied after its own turn and mirror."""
        if not other.rotation and not other.mirrored and not other.region:
            return self
        turn = -other.rotation if self.mirrored else other.rotation  # seen in a mirror, a turn goes the other way
        return replace(
            self, rotation=(self.rotation + turn) % 360, mirrored=self.mirrored != other.mirrored, region=other.region
        )

    def upright(self, picture: Array) -> Array:
        """Turn and mirror a picture [H, W] or [H, W, channels]."""
        turned = np.rot90(picture, -self.rotation // 90)
        return np.ascontiguousarray(turned[:, ::-1] if self.mirrored else turned)

    def upright_size(self, width: int, height: int) -> tuple[int, int]:
        """The width and height of a stored picture, once it is turned."""
        return (height, width) if self.rotation % 180 else (width, height)

    def stored_place(self, x: Array, y: Array, width: int, height: int) -> tuple[Array, Array]:
        """The stored row and column of a pixel in the upright picture, which has that `width` and `height`."""
        if self.mirrored:
            x = width - 1 - x
        match self.rotation:
            case 90:
                return width - 1 - x, y
            case 180:
                return height - 1 - y, width - 1 - x
            case 270:
                return x, height - 1 - y
        return y, x

    def region_in_pixels(self, width: int, height: int) -> tuple[int, int, int, int]:
        """The region's left, top, right and bottom in an upright picture of that size."""
        if self.region is None:
            return 0, 0, width, height
        edges = zip(self.region, (width, height, width, height), strict=True)
        left, top, right, bottom = (int(share * side + 0.5) for share, side in edges)
        if min(right - left, bottom - top) < MIN_SIDE:
            raise InputError(
                f"The region {self.region} is {right - left}×{bottom - top} pixels of a {width}×{height} picture; "
                f"each side needs {MIN_SIDE}. Choose a larger region."
            )
        return left, top, right, bottom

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


def _checked_region(region: Region) -> Region:
    problem = (
        "region must be (left, top, right, bottom) as shares of the picture from 0 to 1, with left < right and "
        f"top < bottom, got {region!r}. The right half, for example, is (0.5, 0, 1, 1)."
    )
    try:
        left, top, right, bottom = map(float, region)
    except (TypeError, ValueError) as error:
        raise InputError(problem) from error
    if not (0 <= left < right <= 1 and 0 <= top < bottom <= 1):
        raise InputError(problem)
    return left, top, right, bottom


RGB = FrameFormat()
