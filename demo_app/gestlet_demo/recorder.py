"""Connects a recording session to a camera and a window."""

from collections.abc import Generator
from contextlib import closing, suppress
from pathlib import Path

import numpy as np

from gestlet import Frame, frames
from gestlet.arrays import Array
from gestlet.data.recording_session import Moment, Plan, Screen, Session
from gestlet.outputs import overlay  # brings in OpenCV before the session brings in PyAV; see Window
from gestlet.outputs.window import QUIT, Window
from gestlet.sources.playback import paced


def run_recorder(plan: Plan, source: int | str) -> list[Path]:
    """Return the clips saved. They are as the camera sees them; only the preview is a mirror."""
    session, key = Session(plan), ""
    steps = session.steps()
    with (
        closing(Window("Gestlet recorder")) as window,
        closing(_camera(source)) as camera,
        suppress(StopIteration, KeyboardInterrupt),
    ):
        next(steps)
        for frame in camera:
            rgb = frame.pixels if max(frame.pixels.shape) <= overlay.SIDE else overlay.canvas(frame.pixels)
            if (key := window.show(draw(steps.send(Moment(rgb, frame.time_s, key)), rgb))) == QUIT:
                break
    return session.saved


def _camera(source: int | str) -> Generator[Frame, None, None]:
    """A file stands in for a camera by playing in real time, over and over."""
    offset_s = 0.0
    while True:
        with closing(frames(source, size=overlay.SIDE)) as stream:
            for frame in paced(stream):
                frame.time_s += offset_s
                yield frame
        offset_s = frame.time_s + 1 / 30


def draw(screen: Screen, rgb: Array) -> Array:
    picture = overlay.canvas(np.ascontiguousarray((rgb if screen.replay is None else screen.replay)[:, ::-1]))
    height, width = picture.shape[:2]
    overlay.banner(picture, screen.title, 36, scale=0.85)
    overlay.banner(picture, screen.help, height - 20)
    if screen.big:
        overlay.banner(picture, screen.big, height // 2 + 30, scale=3)
    if screen.recording is not None:
        picture[:4] = picture[-4:] = picture[:, :4] = picture[:, -4:] = overlay.RED
        picture[-10:, : round(width * screen.recording)] = overlay.RED
    return picture
