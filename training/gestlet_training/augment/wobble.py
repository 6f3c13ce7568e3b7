"""Makes movement that looks real and means nothing, by bending a user's own pictures.

If all that must not fire were rendered, a model could learn to fire on whatever is real and moves.
"""

import cv2
import numpy as np
from numpy.random import Generator

from gestlet.arrays import Array
from gestlet_training.rendering.stances import wander

_TURN_DEGREES = (55, 305)  # so far that no pose is left as it was
_LOG_ZOOM = (-0.4, 0.9)
# In shares of the picture. Parts from a hand's size to a body's move less far than a swipe does.
_LOG_PART_SIZE = (-2.8, -1)
_MOST_TRAVEL = 0.1


def wobbled(rng: Generator, pictures: list[Array], times_s: Array, size: tuple[int, int], *, upright: bool) -> Array:
    """Return frames [T, H, W, ...] of `size`: the pictures enlarged, perhaps turned, and with a few parts astir."""
    width, height = size
    y, x = np.mgrid[:height, :width].astype(np.float32)
    places = ((x - width / 2) + 1j * (y - height / 2)) / max(size)
    parts = []
    for _ in range(rng.integers(1, 4)):
        part_size = np.exp(rng.uniform(*_LOG_PART_SIZE))
        nearness = np.exp(-np.square(np.abs(places - complex(*rng.normal(0, 0.2, 2))) / part_size))
        travel = wander(rng, times_s, period_s=rng.uniform(0.7, 4)) * rng.uniform(0, min(_MOST_TRAVEL, part_size / 2))
        parts.append((nearness.astype(np.float32), travel.astype(np.complex64)))

    source_height, source_width = pictures[0].shape[:2]
    degrees = rng.normal(0, 8) if upright else rng.uniform(*_TURN_DEGREES)
    turn = np.exp(1j * np.radians(degrees) - rng.uniform(*_LOG_ZOOM))
    to_source = np.complex64(turn * max(source_width, source_height))
    middle = np.complex64(complex(source_width * rng.uniform(0.3, 0.7), source_height * rng.uniform(0.3, 0.7)))
    frames = []
    for index, picture in enumerate(pictures):
        moved = places.astype(np.complex64) + sum(nearness * travel[index] for nearness, travel in parts)
        source = (middle + moved * to_source).view(np.float32).reshape(height, width, 2)
        frames.append(cv2.remap(picture, source, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT))
    return np.stack(frames)
