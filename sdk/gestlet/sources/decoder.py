"""Opens and decodes video with PyAV, for files and network streams alike."""

import functools
import math
from collections.abc import Callable
from typing import Any, cast

import av
import numpy as np
from av.container import InputContainer
from av.sidedata.sidedata import SideDataContainer
from av.video.reformatter import ColorRange, VideoReformatter

from gestlet.arrays import Array
from gestlet.clock import Seconds
from gestlet.errors import InputError
from gestlet.pixels import RGB, FrameFormat
from gestlet.sources.frame import Frame

MAX_PIXELS = 8192 * 8192

_LUMA_FIRST = ("yuv420p", "yuvj420p", "yuv422p", "yuvj422p", "yuv444p", "yuvj444p", "nv12")
_USUAL_RATE = 25  # what FFmpeg and video players assume

# Before version 19, PyAV refuses a file whose title is not UTF-8 unless told otherwise. From 19, it has no such option.
_ANY_METADATA: dict[str, Any] = {"metadata_errors": "replace"} if int(av.__version__.split(".")[0]) < 19 else {}


class UnreadableError(InputError):
    def __init__(self, name: str, reason: str | None) -> None:
        super().__init__(f"{name} cannot be read as video ({reason}). Check that it plays, or replace it.")
        self.reason = reason


def open_container(
    location: str, options: dict[str, str], timeout_s: float | None = None, io_open: Callable[..., Any] | None = None
) -> InputContainer:
    container: InputContainer = av.open(
        location, "r", options=options, timeout=timeout_s, io_open=io_open, **_ANY_METADATA
    )
    return container


class Decoder:
    """Turns the packets of a container's video stream into frames."""

    def __init__(self, container: InputContainer, name: str, *, live: bool) -> None:
        stream = container.streams.best("video")
        if not isinstance(stream, av.VideoStream) or stream.codec_context is None:
            raise UnreadableError(name, "it has no video stream")
        self.stream = stream
        self.period_s = 1 / float(stream.guessed_rate or _USUAL_RATE)
        self.holds_jpegs = stream.codec_context.name == "mjpeg"
        options = {"max_pixels": str(MAX_PIXELS)}
        if self.holds_jpegs:
            options["err_detect"] = "explode"  # or a cut JPEG would pass, with junk for its lower part
        stream.codec_context.options = options
        stream.codec_context.thread_type = "SLICE" if live else "AUTO"  # frame threads would delay a live stream
        self._aspect = float(stream.sample_aspect_ratio or 1)
        self._reformatter = VideoReformatter()

    def decode(self, packet: Any) -> list[av.VideoFrame]:
        """The pictures that `packet` completes. A broken JPEG is skipped, as no other frame depends on it."""
        try:
            return self.stream.decode(packet)
        except av.FFmpegError:
            if self.holds_jpegs:
                return []
            raise

    def frame(self, picture: av.VideoFrame, time_s: float) -> Frame:
        frame_format = _displayed(picture)
        rgb = functools.partial(self._rgb, picture)
        if self._aspect == 1 and picture.format.name in _LUMA_FIRST:
            return Frame(Seconds(time_s), rgb, frame_format, functools.partial(_luma, picture, frame_format))
        return Frame(Seconds(time_s), rgb, frame_format)

    def _rgb(self, picture: av.VideoFrame) -> Array:
        width = round(picture.width * min(max(self._aspect, 0.25), 4))  # beyond these, the tag is wrong
        return self._reformatter.reformat(picture, width, picture.height, "rgb24", threads=1).to_ndarray()


def _displayed(picture: av.VideoFrame) -> FrameFormat:
    """The turn and the flip that the picture's display matrix asks of a player."""
    # `picture.side_data` would tie the picture into a reference cycle, and so keep it in memory for long.
    matrix = SideDataContainer(picture).get("DISPLAYMATRIX")  # type: ignore[call-arg]
    return RGB if matrix is None else _matrix_frame_format(bytes(cast(bytes, matrix)))


@functools.lru_cache(maxsize=8)
def _matrix_frame_format(matrix: bytes) -> FrameFormat:
    """The matrix sends the point (x, y) to (a·x + c·y, b·x + d·y), with y down."""
    a, b, _, c, d = np.frombuffer(matrix, np.int32)[:5].tolist()
    mirrored = a * d < b * c
    if mirrored:
        a = -a  # what is left is a plain turn
    quarter_turns = round(math.atan2(b, a) / (math.pi / 2))
    return FrameFormat(rotation=90 * (quarter_turns % 4), mirrored=mirrored)


def _luma(picture: av.VideoFrame, displayed: FrameFormat) -> tuple[Array, FrameFormat]:
    plane = picture.planes[0]
    rows = np.frombuffer(cast(bytes, plane), np.uint8).reshape(picture.height, plane.line_size)
    frame_format = FrameFormat(
        pixel_format="luma",
        rotation=displayed.rotation,
        mirrored=displayed.mirrored,
        full_range=picture.color_range == ColorRange.JPEG,
    )
    return rows[:, : picture.width], frame_format
