"""Video behind a URL: a file, or a live camera that is reconnected whenever it hangs up or stalls."""

import logging
import ssl
import threading
import time
from collections import deque
from collections.abc import Generator, Iterator
from contextlib import closing

import av
from av.container import InputContainer

from gestlet.clock import MAX_GAP_S
from gestlet.errors import InputError
from gestlet.sources import secure_playlists
from gestlet.sources.addresses import public_name
from gestlet.sources.decoder import Decoder, UnreadableError, open_container
from gestlet.sources.files import UNTIMED_FORMATS, every_frame
from gestlet.sources.frame import Frame
from gestlet.sources.newest import newest
from gestlet.sources.timeline import Timeline

STALL_S = 10.0
"""A camera that sends no frame for this long is given up, and reconnected."""

_FIRST_RETRY_S = 0.5
_LONGEST_RETRY_S = 5.0  # gestures made while Gestlet waits are lost, so the wait stays short
_BREAK_S = MAX_GAP_S + 0.1  # a recognizer then starts afresh, and reads no movement across the break
_PLAYLIST_FORMATS = ("hls", "dash")
_REMEMBERED_PACKETS = 2000  # FFmpeg joins a playlist three segments from its end: 30 s at 60 fps, at most

_logger = logging.getLogger("gestlet")


class _ConnectionFailedError(InputError):
    def __init__(self, name: str, reason: str | None) -> None:
        remedy = "Check the address and the password, and that the camera is on."
        if name.startswith(("https", "rtsps")):
            remedy += " If it has a certificate of its own, name that file in SSL_CERT_FILE."
        super().__init__(f"{name} cannot be opened ({reason}). {remedy}")
        self.reason = reason


def read_address(address: str, fps: float | None) -> Generator[Frame, None, None]:
    name = public_name(address)
    container = _connect(address)
    if _is_file(container):
        with container:
            yield from every_frame(container, name, fps)
    else:
        stop = threading.Event()
        yield from newest(_Camera(address).frames(container, stop), name, stall_s=None, stop=stop)


def _connect(address: str) -> InputContainer:
    options = {
        "rtsp_flags": "prefer_tcp",  # firewalls block UDP, and its lost packets smear the picture
        "tls_verify": "1",
    }
    if certificates := ssl.get_default_verify_paths().cafile:  # PyAV's own FFmpeg does not know where they are
        options["ca_file"] = certificates
    fetcher = None
    if address.startswith("https://") and _is_playlist(address):
        fetcher = secure_playlists.PlaylistFetcher(address, STALL_S)
        options = secure_playlists.FFMPEG_OPTIONS
    try:
        return open_container(address, options, _stall_s(address), fetcher)
    except av.FFmpegError as error:
        reason = _reason(error)
    raise _ConnectionFailedError(public_name(address), reason)  # out here, so that FFmpeg's error is not attached


def _is_playlist(address: str) -> bool:
    return ".m3u8" in address


def _stall_s(address: str) -> float:
    """A playlist is silent for the length of a segment, which may be 10 s, even when all is well."""
    return 2 * STALL_S if _is_playlist(address) else STALL_S


def _reason(error: av.FFmpegError) -> str | None:
    """FFmpeg's words for what went wrong, without the address."""
    return "it does not answer" if isinstance(error, av.ExitError) else error.strerror


def _is_file(container: InputContainer) -> bool:
    """A file has a duration, or else a length in bytes, as has a browser's WebM."""
    if container.format.name == "mpjpeg":  # cameras send these with a made-up length
        return False
    if container.format.name in _PLAYLIST_FORMATS:  # the length is only the playlist's own
        return bool(container.duration)
    return bool(container.duration) or (container.size or 0) > 0


class _Camera:
    """One live stream, over as many connections as it takes."""

    def __init__(self, address: str) -> None:
        self._address = address
        self._name = public_name(address)
        self._last_time_s: float | None = None
        self._last_arrival_s = 0.0
        self._recent_packets: deque[tuple[int | None, int]] = deque(maxlen=_REMEMBERED_PACKETS)

    def frames(self, container: InputContainer | None, stop: threading.Event) -> Generator[Frame, None, None]:
        """Yield frames until `stop` is set. Only a camera that never sends a frame raises."""
        retry_s = _FIRST_RETRY_S
        lost = False
        while True:
            try:
                with container or _connect(self._address) as connection, closing(self._read(connection)) as frames:
                    for frame in frames:
                        if lost:
                            _logger.warning("%s is back.", self._name)
                        lost = False
                        retry_s = _FIRST_RETRY_S
                        yield frame
                reason: str | None = "it hung up"
            except av.FFmpegError as error:
                reason = _reason(error)
            except (_ConnectionFailedError, UnreadableError) as error:
                reason = error.reason
            if self._last_time_s is None:
                raise UnreadableError(self._name, reason)
            if not lost and not stop.is_set():
                _logger.warning("Lost %s (%s). Reconnecting.", self._name, reason)
            lost = True
            container = None
            if stop.wait(retry_s):
                return
            retry_s = min(2 * retry_s, _LONGEST_RETRY_S)

    def _read(self, container: InputContainer) -> Generator[Frame, None, None]:
        """The frames of one connection, timed to follow those of the last."""
        decoder = Decoder(container, self._name, live=True)
        untimed = container.format.name in UNTIMED_FORMATS
        timeline = None
        for picture in self._pictures(container, decoder):
            arrival_s = time.monotonic()
            if timeline is None:
                timeline = Timeline(decoder.period_s, restart_gap_s=_BREAK_S, start_s=self._resume_at_s(arrival_s))
            self._last_time_s = timeline.place(arrival_s if untimed else picture.time)
            self._last_arrival_s = arrival_s
            yield decoder.frame(picture, self._last_time_s)

    def _resume_at_s(self, arrival_s: float) -> float:
        if self._last_time_s is None:
            return 0
        return self._last_time_s + max(arrival_s - self._last_arrival_s, _BREAK_S)

    def _pictures(self, container: InputContainer, decoder: Decoder) -> Iterator[av.VideoFrame]:
        """Damaged data is passed over, for as long as good pictures keep coming between it."""
        # A playlist is joined some segments back, and a gesture in those must not fire a second time.
        already_seen = set(self._recent_packets) if container.format.name in _PLAYLIST_FORMATS else set()
        good_at_s = time.monotonic()
        while True:
            try:
                for packet in container.demux(decoder.stream):
                    pictures = decoder.decode(packet)
                    if (packet.pts, packet.size) not in already_seen:
                        self._recent_packets.append((packet.pts, packet.size))
                        yield from pictures
                    if pictures:
                        good_at_s = time.monotonic()
                    elif time.monotonic() - good_at_s > _stall_s(self._address):
                        raise UnreadableError(self._name, "it sends no pictures")
                return
            except av.InvalidDataError:
                if time.monotonic() - good_at_s > _stall_s(self._address):
                    raise
