"""Every frame of a video file, on disk or behind a URL."""

import logging
from collections.abc import Generator
from pathlib import Path

import av
from av.container import InputContainer

from gestlet.data.other_forms import refuse_other_form
from gestlet.errors import InputError
from gestlet.sources.addresses import refuse_address
from gestlet.sources.decoder import Decoder, UnreadableError, open_container
from gestlet.sources.frame import Frame
from gestlet.sources.timeline import Timeline

UNTIMED_FORMATS = ("h264", "hevc", "mjpeg", "mpjpeg", "jpeg_pipe")
"""FFmpeg's names for video that is nothing but its pictures, one after another."""

_logger = logging.getLogger("gestlet")


def read_file(path: Path, fps: float | None) -> Generator[Frame, None, None]:
    refuse_address(path)
    if not path.is_file():
        refuse_other_form(path)
        raise InputError(f"{path} is {'not a file' if path.exists() else 'missing'}. Check the path.")
    try:
        # Without the whitelist, a playlist that poses as a clip could make FFmpeg fetch addresses.
        container = open_container(f"file:{path}", {"protocol_whitelist": "file"})
    except av.FFmpegError as error:
        refuse_other_form(path)
        raise UnreadableError(str(path), error.strerror) from None
    with container:
        yield from every_frame(container, str(path), fps)


def every_frame(container: InputContainer, name: str, fps: float | None) -> Generator[Frame, None, None]:
    decoder = Decoder(container, name, live=False)
    untimed = container.format.name in UNTIMED_FORMATS
    period_s = _untimed_period_s(decoder, name, fps) if untimed else decoder.period_s
    timeline = Timeline(period_s, restart_gap_s=period_s)
    count = 0
    reached_s = 0.0
    try:
        for packet in container.demux():
            if packet.pts is not None and packet.time_base:
                reached_s = max(reached_s, float((packet.pts + (packet.duration or 0)) * packet.time_base))
            if packet.stream is not decoder.stream:
                continue
            pictures = decoder.decode(packet)
            if untimed and decoder.holds_jpegs and not pictures:
                timeline.place(None)  # a skipped JPEG has still taken its time
            for picture in pictures:
                count += 1
                yield decoder.frame(picture, timeline.place(None if untimed else picture.time))
    except av.FFmpegError as error:
        raise UnreadableError(name, f"{error.strerror}, at {max(timeline.last_s, 0):.1f} s") from None
    if not count:
        raise UnreadableError(name, "it has no frames")
    promised_s = (container.duration or 0) / av.time_base
    if not untimed and 0 < reached_s < promised_s * 0.95 - 0.25:  # containers state their length only roughly
        raise UnreadableError(name, f"it is cut off after {reached_s:.1f} of {promised_s:.1f} s")


def _untimed_period_s(decoder: Decoder, name: str, fps: float | None) -> float:
    if fps:
        return 1 / fps
    _logger.warning(
        "%s holds no times, so it is read at %g frames a second. If that is wrong, give the rate with --fps.",
        name,
        1 / decoder.period_s,
        extra={"once": True},
    )
    return decoder.period_s
