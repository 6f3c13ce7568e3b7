"""Video files and network streams, through PyAV."""

import functools
import re
from collections.abc import Generator
from pathlib import Path
from typing import cast

import av
import numpy as np
from av.container import InputContainer
from av.video.reformatter import ColorRange, VideoReformatter

from gestlet.arrays import Array
from gestlet.errors import InputError
from gestlet.pixels import Layout
from gestlet.sources.frame import Frame
from gestlet.sources.newest import STALL_S, newest

MAX_PIXELS = 8192 * 8192

_LAYOUTS = [Layout(rotation=rotation) for rotation in (0, 90, 180, 270)]
_LUMA_FIRST = ("yuv420p", "yuvj420p", "yuv422p", "yuvj422p", "yuv444p", "yuvj444p", "nv12")


def file(path: Path) -> Generator[Frame, None, None]:
    if not path.is_file():
        raise InputError(f"{path} is {'not a file' if path.exists() else 'missing'}. Check the path.")
    # Without the whitelist, a playlist that poses as a clip could make FFmpeg fetch addresses.
    yield from _decode(_open(f"file:{path}", str(path), {"protocol_whitelist": "file"}), str(path))


def url(address: str) -> Generator[Frame, None, None]:
    name = re.sub(r"//[^/]*@", "//", address).partition("?")[0]  # passwords and tokens stay out of messages
    container = _open(address, name, {})
    yield from _decode(container, name) if container.duration else newest(_decode(container, name), name)


def _open(address: str, name: str, options: dict[str, str]) -> InputContainer:
    try:
        return av.open(address, options=options, timeout=STALL_S, metadata_errors="replace")
    except av.FFmpegError as error:
        raise _unreadable(name, error.strerror) from None


def _unreadable(name: str, reason: str | None) -> InputError:
    return InputError(f"{name} cannot be read as video ({reason}). Check that it plays, or replace it.")


def _decode(container: InputContainer, name: str) -> Generator[Frame, None, None]:
    with container:
        stream = container.streams.best("video")
        if not isinstance(stream, av.VideoStream) or stream.codec_context is None:
            raise _unreadable(name, "it has no video stream")
        stream.codec_context.options = {"max_pixels": str(MAX_PIXELS)}
        stream.thread_type = "AUTO" if container.duration else "SLICE"  # frame threads would delay a live stream
        aspect, period_s = float(stream.sample_aspect_ratio or 1), 1 / float(stream.guessed_rate or 30)
        reformatter = VideoReformatter()
        origin_s, time_s, reached_s = None, -period_s, 0.0
        try:
            for packet in container.demux():
                if packet.pts is not None and packet.time_base:
                    reached_s = max(reached_s, float((packet.pts + (packet.duration or 0)) * packet.time_base))
                if packet.stream is not stream:
                    continue
                for picture in stream.decode(packet):
                    origin_s = (picture.time or 0.0) if origin_s is None else origin_s
                    time_s = time_s + period_s if picture.pts is None else picture.time - origin_s
                    layout = _LAYOUTS[round(-picture.rotation / 90) % 4]
                    plain = aspect == 1 and picture.format.name in _LUMA_FIRST
                    luma = functools.partial(_luma, picture, layout.rotation) if plain else None
                    yield Frame(time_s, functools.partial(_rgb, picture, aspect, reformatter), layout, luma)
        except av.FFmpegError as error:
            raise _unreadable(name, f"{error.strerror}, at {max(time_s, 0):.1f} s") from None
        if origin_s is None:
            raise _unreadable(name, "it has no frames")
        promised_s = (container.duration or 0) / av.time_base
        if 0 < reached_s < promised_s * 0.95 - 0.25:
            raise _unreadable(name, f"it is cut off after {reached_s:.1f} of {promised_s:.1f} s")


def _luma(picture: av.VideoFrame, rotation: int) -> tuple[Array, Layout]:
    plane = picture.planes[0]
    rows = np.frombuffer(cast(bytes, plane), np.uint8).reshape(picture.height, plane.line_size)
    layout = Layout(pixel_format="luma", rotation=rotation, full_range=picture.color_range == ColorRange.JPEG)
    return rows[:, : picture.width], layout


def _rgb(picture: av.VideoFrame, aspect: float, reformatter: VideoReformatter) -> Array:
    width = round(picture.width * min(max(aspect, 0.25), 4))
    return reformatter.reformat(picture, width, picture.height, "rgb24", threads=1).to_ndarray()
