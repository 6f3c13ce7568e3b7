"""Frames from files, cameras and streams."""

import math
import os
from collections.abc import Generator
from pathlib import Path

from gestlet.errors import InputError
from gestlet.sources import cameras
from gestlet.sources.addresses import is_address
from gestlet.sources.frame import Frame

__all__ = ["Frame", "frames", "parse_source"]


def frames(
    source: int | str | os.PathLike[str],
    *,
    size: tuple[int, int] | int = (640, 480),
    gray: bool = False,
    fps: float | None = None,
) -> Generator[Frame, None, None]:
    """Yield the frames of a file, a camera index, `"picamera"` or a URL, as a video player shows them.

    A file gives every frame, timed from its first. A live source drops frames for a slow reader, which so never
    falls behind. A network camera that hangs up or stalls is reconnected, with a warning on the `gestlet` logger.

    Args:
        size: the width and height that a camera is asked for. A width alone keeps the camera's whole view.
        gray: a Raspberry Pi camera gives luma [H, W], which is all that the default video model reads.
        fps: the frame rate of a file that holds no times, such as a raw .h264 or .mjpeg file.
    """
    if fps is not None and not 1 <= fps < math.inf:
        raise InputError(f"fps must be at least 1, got {fps}.")
    if isinstance(source, int):
        return cameras.webcam(source, size)
    if source == "picamera":
        return cameras.picamera(size, gray)
    from gestlet.sources import files, network  # PyAV is slow to import, and only these need it

    if isinstance(source, str) and is_address(source):
        return network.read_address(source, fps)
    return files.read_file(Path(source), fps)


def parse_source(text: str) -> int | str:
    """A source as it is typed: digits are a camera index, unless a file has that name."""
    if text.isdecimal() and not Path(text).is_file():
        return int(text)
    return text
