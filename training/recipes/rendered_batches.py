"""Endless batches of rendered streams, for the recipes of the video model."""

import functools
from collections.abc import Callable, Sequence

import numpy as np
from numpy.random import Generator
from torch.utils.data import Dataset

from gestlet.arrays import Array
from gestlet_training.augment.camera import tick_times
from gestlet_training.augment.settings import Augmentation
from gestlet_training.augment.wobble import wobbled
from gestlet_training.fit.targets import Batch, Stream, collate
from gestlet_training.models.default.hyperframe_sequence import PRETRAINED_TIMING
from gestlet_training.rendering.props import DRAWN
from gestlet_training.rendering.scenes import Footage
from gestlet_training.rendering.scripts import Script
from gestlet_training.rendering.streams import Shot, any_picture, filmed_stream, shoot
from recipes.photos import Photographed

ROUGH_ROOMS = Augmentation(
    slow_camera_chance=0.15,
    hand_held_chance=0.22,
    light_bands_chance=0.05,
    distant_chance=0.18,
    fan_chance=0.14,
    screen_chance=0.09,
)
"""Rougher than for a user's clips, since a recipe has the time to learn from it."""

_STREAMS_PER_UPDATE = 8
_BYSTANDERS_S = 3
_STIRRING_PHOTO_CHANCE = 0.14  # in place of bystanders
# Staging a scene costs more than learning from it, so each is filmed several times, in other rooms
# and light. A stock of the latest ones keeps those times apart.
_USES_PER_SHOT = 2
_STOCK = 600


class RenderedBatches(Dataset[Batch]):
    """One seed and index always give the same batch. `write` gives a script, or None for bystanders."""

    def __init__(
        self, write: Callable[[Generator], Script | None], labels: Sequence[str], seed: int, photos: Photographed | None
    ) -> None:
        self._photos = photos
        self._write = write
        self._labels = labels
        self._seed = seed
        self._kept_shot = functools.lru_cache(maxsize=2 * _STOCK)(self._shot)

    def __getitem__(self, index: int) -> Batch:
        rng = np.random.default_rng([self._seed, index])
        first = index * _STREAMS_PER_UPDATE // _USES_PER_SHOT
        numbers = first + rng.integers(_STOCK, size=_STREAMS_PER_UPDATE)
        return collate([self.stream(rng, number) for number in numbers.tolist()], self._labels, PRETRAINED_TIMING)

    def stream(self, rng: Generator, number: int) -> Stream:
        """Film the shot of that number."""
        return filmed_stream(rng, self._kept_shot(number), PRETRAINED_TIMING, ROUGH_ROOMS)

    def _shot(self, number: int) -> Shot:
        rng = np.random.default_rng([self._seed, number, 1])
        script = self._write(rng)
        times_s = tick_times(rng, script.duration_s if script else _BYSTANDERS_S, PRETRAINED_TIMING, ROUGH_ROOMS)
        if self._photos and not script and rng.random() < _STIRRING_PHOTO_CHANCE:
            return _stirring_photo(rng, self._photos.picture(rng), times_s)
        return shoot(rng, script, times_s, ROUGH_ROOMS, props=self._photos or DRAWN)


def _stirring_photo(rng: Generator, photo: Array, times_s: Array) -> Shot:
    frame_times_s = np.unique(times_s)
    frames = wobbled(rng, [photo] * len(frame_times_s), frame_times_s, any_picture(rng), upright=True)
    return Shot(Footage(frames, None), times_s, (), ())
