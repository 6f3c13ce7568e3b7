"""Hands without a gesture model: frames in; points, side, pointer and pinch out."""

from typing import Self

from gestlet.arrays import Array
from gestlet.clock import Clock
from gestlet.engines import Backend
from gestlet.errors import GestletError, InputError
from gestlet.inputs import TRACKING_INTERVAL_S
from gestlet.pixels import FrameFormat, PixelFormat, Region
from gestlet.results import Hand
from gestlet.sources import Frame
from gestlet.tracking import shipped_hand_tracker
from gestlet.tracking.tracker import Tracker

_MAX_RATE_HZ = 240


class HandTracker:
    """Serves one stream. Calls are synchronous; make them from one thread at a time."""

    def __init__(
        self,
        *,
        hands: int = 2,
        rate_hz: float = 1 / TRACKING_INTERVAL_S,
        backend: Backend = "onnx",
        pixel_format: PixelFormat = "rgb",
        rotation: int = 0,
        mirrored: bool = False,
        full_range: bool = False,
        width: int | None = None,
        region: Region | None = None,
    ) -> None:
        """The options after the first two are those of `Recognizer.load`.

        Args:
            hands: how many to follow, 1 or 2. The nearest win.
            rate_hz: at most so many frames a second are tracked; the others get the last answer. 30 moves a pointer
                more smoothly, at twice the cost while a hand moves.
        """
        if hands not in (1, 2):
            raise InputError(f"hands must be 1 or 2, got {hands!r}.")
        if not 1 <= rate_hz <= _MAX_RATE_HZ:
            raise InputError(f"rate_hz must be between 1 and {_MAX_RATE_HZ}, got {rate_hz!r}.")
        self.frame_format = FrameFormat(
            pixel_format=pixel_format,
            rotation=rotation,
            mirrored=mirrored,
            full_range=full_range,
            width=width,
            region=region,
        )
        self._clock = Clock(1 / rate_hz)
        self._tracker: Tracker | None = shipped_hand_tracker(hands, backend)

    def push(self, pixels: Array, time_s: float) -> tuple[Hand, ...]:
        """Take the next frame, by default uint8 RGB [H, W, 3], and return the hands in it."""
        self.frame_format.picture_size(pixels)  # a bad frame is refused even if the clock would skip it
        tracker = self._open_tracker()
        if self._is_due(time_s):
            tracker.track(pixels, float(time_s), self.frame_format)
        return tracker.hands

    def push_frame(self, frame: Frame) -> tuple[Hand, ...]:
        """Like `push(frame.pixels, frame.time_s)`, but frames that the clock skips are never converted."""
        tracker = self._open_tracker()
        if self._is_due(frame.time_s):
            tracker.track(frame.stored, frame.time_s, frame.frame_format.followed_by(self.frame_format))
        return tracker.hands

    def reset(self) -> None:
        """Forget the stream so far. The next frame is searched thoroughly, as a photo should be."""
        self._clock.reset()
        self._open_tracker().reset()

    def close(self) -> None:
        """Free the models. Later calls raise."""
        self._tracker = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _open_tracker(self) -> Tracker:
        if self._tracker is None:
            raise GestletError("This tracker is closed. Make a new HandTracker.")
        return self._tracker

    def _is_due(self, time_s: float) -> bool:
        filled, starts_stream = self._clock.advance(time_s)
        if starts_stream:
            self._open_tracker().reset()
        return filled > 0
