"""Frames from files, cameras and streams."""

import os
import re
from collections.abc import Generator
from pathlib import Path

from gestlet.sources import cameras
from gestlet.sources.frame import Frame

__all__ = ["Frame", "frames"]


def frames(
    source: int | str | os.PathLike[str], *, size: tuple[int, int] = (640, 480), gray: bool = False
) -> Generator[Frame, None, None]:
    """Yield the frames of a file, a camera index, `"picamera"` or a URL, upright and with square pixels.

    A file gives every frame, timed from its first. A live source gives its newest frame, so a slow reader
    loses frames but never falls behind. `size` is what a camera is asked for. With `gray`, a Raspberry Pi
    camera gives luma [H, W], which is all that a video model reads.
    """
    if isinstance(source, int):
        return cameras.webcam(source, size)
    if source == "picamera":
        return cameras.picamera(size, gray)
    from gestlet.sources import decoder  # PyAV is slow to import, and only files and streams need it

    if isinstance(source, str) and re.match(r"[a-zA-Z][a-zA-Z0-9+]+://", source):
        return decoder.url(source)
    return decoder.file(Path(source))
