"""Connects a recording session to a camera and a window."""

from collections.abc import Generator
from contextlib import closing, suppress
from pathlib import Path

import numpy as np

from gestlet import Frame, frames
from gestlet.arrays import Array
from gestlet.data.recording_session import Moment, Plan, Screen, Session
from gestlet.outputs import overlay
from gestlet.outputs.window import QUIT, Window
from gestlet.sources.playback import paced

_REPLAY_GAP_S = 1 / 30  # between a file's last frame and its first, as between a camera's frames

# The layout, in pixels. Text is placed by its baseline.
_TITLE_FROM_TOP = 36
_HELP_FROM_BOTTOM = 20
_COUNTDOWN_BELOW_MIDDLE = 30
_BORDER = 4
_PROGRESS_BAR_HEIGHT = 10
# The person stands back from the screen, and must still read these.
_TITLE_SCALE = 0.85
_COUNTDOWN_SCALE = 3


def run_recorder(plan: Plan, source: int | str) -> list[Path]:
    """Return the clips saved. They are as the camera sees them; only the preview is a mirror."""
    session = Session(plan)
    steps = session.steps()
    key = ""
    with (
        closing(Window("Gestlet recorder")) as window,
        closing(_camera(source)) as camera,
        suppress(StopIteration, KeyboardInterrupt),  # the session's last step, or Ctrl-C
    ):
        next(steps)
        for frame in camera:
            rgb = _no_larger_than_window(frame.pixels)
            screen = steps.send(Moment(rgb, frame.time_s, key))
            key = window.show(draw(screen, rgb))
            if key == QUIT:
                break
    return session.saved


def _no_larger_than_window(rgb: Array) -> Array:
    return rgb if max(rgb.shape) <= overlay.SIDE else overlay.canvas(rgb)


def _camera(source: int | str) -> Generator[Frame, None, None]:
    """A file stands in for a camera by playing in real time, over and over."""
    offset_s = 0.0
    while True:
        with closing(frames(source, size=overlay.SIDE)) as stream:
            for frame in paced(stream):
                frame.time_s += offset_s
                yield frame
        offset_s = frame.time_s + _REPLAY_GAP_S


def draw(screen: Screen, rgb: Array) -> Array:
    shown = rgb if screen.replay is None else screen.replay
    mirrored = np.ascontiguousarray(shown[:, ::-1])
    picture = overlay.canvas(mirrored)
    height = len(picture)
    overlay.banner(picture, screen.title, _TITLE_FROM_TOP, scale=_TITLE_SCALE)
    overlay.banner(picture, screen.help, height - _HELP_FROM_BOTTOM)
    if screen.big:
        baseline = height // 2 + _COUNTDOWN_BELOW_MIDDLE
        overlay.banner(picture, screen.big, baseline, scale=_COUNTDOWN_SCALE)
    if screen.recording is not None:
        _mark_as_recording(picture, progress=screen.recording)
    return picture


def _mark_as_recording(picture: Array, progress: float) -> None:
    """Draw a red border, and a bar for how much of the take has passed."""
    picture[:_BORDER] = overlay.RED
    picture[-_BORDER:] = overlay.RED
    picture[:, :_BORDER] = overlay.RED
    picture[:, -_BORDER:] = overlay.RED
    bar_width = round(picture.shape[1] * progress)
    picture[-_PROGRESS_BAR_HEIGHT:, :bar_width] = overlay.RED
