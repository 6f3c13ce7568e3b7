"""Made-up input to time a bundle on, where no recording is given. It needs only NumPy."""

import itertools
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import numpy as np

from gestlet.arrays import Array
from gestlet.data.hints import NO_HINTS, FileHints
from gestlet.data.items import Item
from gestlet.inputs import Input, KeypointInput

# The camera that every published cost is stated for.
WIDTH = 640
HEIGHT = 480
RATE = 30

_COUNT = 2 * RATE  # made-up frames, which are then played over and over


def moving_bar() -> list[Array]:
    """Two seconds of RGB frames, in which a bright bar crosses a noisy room and comes back."""
    rng = np.random.default_rng(0)
    room = rng.integers(40, 110, (HEIGHT // 40, WIDTH // 40, 3), np.uint8).repeat(40, 0).repeat(40, 1)
    pictures = [room + rng.integers(0, 4, room.shape, np.uint8) for _ in range(_COUNT)]
    for index, picture in enumerate(pictures):
        left = round(290 + 220 * np.sin(2 * np.pi * index / _COUNT))
        picture[180:, left : left + 60] = 200
    return pictures


def drifting_points(spec: KeypointInput) -> list[Array]:
    rng = np.random.default_rng(0)
    pose = rng.normal(0, 1, (len(spec.skeleton), spec.axes))
    drift = rng.normal(0, 0.02, (_COUNT, *pose.shape)).cumsum(0)
    return list((pose + drift).astype(np.float32))


def recorded(path: Path, seconds: float = 10, hints: FileHints = NO_HINTS) -> list[Array]:
    """The start of a video as RGB frames of 640×480 at 30 fps, by nearest pixel and frame."""
    pictures: list[Array] = []
    with closing(Item(path=path, hints=hints).frames()) as source:
        for frame in source:
            if frame.time_s > seconds:
                break
            height, width = frame.pixels.shape[:2]
            picture = frame.pixels[np.arange(HEIGHT) * height // HEIGHT][:, np.arange(WIDTH) * width // WIDTH]
            pictures += [picture.copy() for _ in range(round(frame.time_s * RATE) + 1 - len(pictures))]
    return pictures


def there_and_back(items: list[Array]) -> Iterator[tuple[Array, float]]:
    """The items and their times at 30 fps for ever, forwards and backwards in turn so that nothing jumps."""
    backwards = items[-2:0:-1]
    for index, item in enumerate(itertools.cycle(items + backwards)):
        yield item, index / RATE


def footage_for(spec: Input, video: Path | None) -> tuple[list[Array], str]:
    """What to push, and its name. A tracker finds nobody in made-up frames, so without video it is left out."""
    if isinstance(spec, KeypointInput) and not (spec.tracking and video):
        return drifting_points(spec), "made-up keypoints at 30 fps"
    if video:
        return recorded(video), f"{video.name} as 640x480 RGB at 30 fps"
    return moving_bar(), "made-up 640x480 RGB at 30 fps"
