"""Sends the frames of a run to a window, a video file and `none` clips."""

from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path

from gestlet.arrays import Array
from gestlet.outputs.false_events import FalseEventSaver  # brings in OpenCV before PyAV; see Window
from gestlet.outputs.overlay import Overlay, banner
from gestlet.outputs.video_file import video_writer
from gestlet.outputs.window import QUIT, Window
from gestlet.recognizer import Recognizer
from gestlet.results import Result
from gestlet.sources import Frame

_CAPTION_FROM_BOTTOM = 14


class PictureOutputs:
    """Whatever it opens is finished and closed with `stack`."""

    def __init__(
        self,
        stack: ExitStack,
        recognizer: Recognizer,
        *,
        show: bool,
        save: Path | None,
        save_false: Path | None,
        caption: Callable[[str, float], str] | None,
    ) -> None:
        """`caption` is given the last key and each frame's time, and returns a line to show."""
        self._recognizer = recognizer
        self._caption = caption
        self._key = ""
        self._stack = stack
        self._frame_format = recognizer.frame_format
        self._overlay = Overlay(recognizer.description)
        self._save = save
        self._write: Callable[[Array, float], None] | None = None
        self._window = stack.enter_context(closing(Window("Gestlet"))) if show else None
        self.false_events = None
        if save_false:
            self.false_events = stack.enter_context(closing(FalseEventSaver(save_false, recognizer.description.timing)))

    @property
    def has_video(self) -> bool:
        return self._write is not None

    def add(self, frame: Frame, result: Result) -> bool:
        """Return False once the user has closed the window."""
        rgb = self._frame_format.upright(frame.pixels)
        if self.false_events:
            self.false_events.add(rgb, frame.time_s, result.event)
        if not self._window and not self._save:
            return True
        picture = self._overlay.draw(rgb, result, frame.time_s)
        if self._caption:
            banner(picture, self._caption(self._key, frame.time_s), len(picture) - _CAPTION_FROM_BOTTOM)
            self._overlay.description = self._recognizer.description  # a key may have taught a gesture
        if self._save:
            if self._write is None:  # only now, so that a source that never starts leaves no empty file
                self._save.parent.mkdir(parents=True, exist_ok=True)
                self._save.touch(exist_ok=False)
                self._write = self._stack.enter_context(video_writer(self._save, always_playable=True))
            self._write(picture, frame.time_s)
        self._key = self._window.show(picture) if self._window else ""
        return self._key != QUIT
