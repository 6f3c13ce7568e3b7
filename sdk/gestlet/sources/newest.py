"""Reads a live source on a thread of its own, so that a slow reader loses frames and does not fall behind."""

import math
import threading
import time
from collections.abc import Generator
from contextlib import closing

from gestlet.clock import MAX_GAP_S
from gestlet.errors import InputError
from gestlet.sources.frame import Frame

STALL_S = 10.0

_CATCH_UP = 0.8  # of a frame's own duration: how long a slow reader may keep a burst waiting, so that it drains
_WAKE_S = 0.5  # on Windows, Ctrl-C cannot interrupt a wait


def newest(
    source: Generator[Frame, None, None],
    name: str,
    *,
    stall_s: float | None = STALL_S,
    stop: threading.Event | None = None,
) -> Generator[Frame, None, None]:
    """Yield the frames of `source`. No frame for `stall_s` is an error. `stop` is set when the reader leaves."""
    slot = _Slot(stop or threading.Event())
    thread = threading.Thread(target=slot.fill_from, args=[source], name="gestlet-source", daemon=True)
    thread.start()
    try:
        while frame := slot.take(name, stall_s or math.inf):
            yield frame
    finally:
        slot.close()
        thread.join(1)


class _Slot:
    """Holds one frame, until the reader takes it or the next one is due.

    A camera's frame is due when it arrives. HLS, and any stream after a hitch, sends seconds of frames at once:
    those fall due one by one, so a reader that keeps up with the camera gets them all.
    """

    def __init__(self, stop: threading.Event) -> None:
        self._stop = stop
        self._changed = threading.Condition()
        self._frame: Frame | None = None
        self._ended = False
        self._failure: Exception | None = None

    def fill_from(self, source: Generator[Frame, None, None]) -> None:
        due_s = -math.inf
        last_time_s = -math.inf
        try:
            with closing(source):
                for frame in source:
                    spacing_s = min(frame.time_s - last_time_s, MAX_GAP_S)
                    due_s = max(due_s + _CATCH_UP * spacing_s, time.monotonic())
                    last_time_s = frame.time_s
                    self._put(frame, due_s)
                    if self._stop.is_set():
                        break
        except Exception as error:  # raised again in the reader's thread
            self._failure = error
        with self._changed:
            self._ended = True
            self._changed.notify_all()

    def _put(self, frame: Frame, due_s: float) -> None:
        frame.live = True
        with self._changed:
            self._changed.wait_for(lambda: not self._frame or self._stop.is_set(), due_s - time.monotonic())
            self._frame = frame
            self._changed.notify_all()

    def take(self, name: str, stall_s: float) -> Frame | None:
        """The next frame, or None at the source's end."""
        began_s = time.monotonic()
        with self._changed:
            while not self._changed.wait_for(lambda: self._frame or self._ended, min(_WAKE_S, stall_s)):
                if time.monotonic() - began_s >= stall_s:
                    raise InputError(f"{name} has sent no frame for {stall_s:g} s. Check its connection.")
            frame, self._frame = self._frame, None
            self._changed.notify_all()
        if not frame and self._failure:
            raise self._failure
        return frame

    def close(self) -> None:
        with self._changed:
            self._stop.set()
            self._changed.notify_all()
