"""Films a take again: with another camera, from another place, under other light."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np
from numpy.random import Generator

from gestlet.arrays import Array
from gestlet.clips import Clip
from gestlet.clock import Timing
from gestlet.data.spans import NONE
from gestlet.inputs import VideoInput
from gestlet.resize import fitted
from gestlet.sources.flow import STILL, levels_per_pixel, with_flow
from gestlet_training.augment import camera
from gestlet_training.augment.lowering import held_pictures, median_picture, slid_away
from gestlet_training.augment.settings import Augmentation
from gestlet_training.augment.wobble import wobbled
from gestlet_training.data.takes import Take
from gestlet_training.fit.targets import Stream
from gestlet_training.models.default.hyperframe_sequence import SIZE
from gestlet_training.rendering.clutter import idle_hand
from gestlet_training.rendering.disturbances import disturb
from gestlet_training.rendering.scripts import Script, plain_script
from gestlet_training.rendering.stances import wander
from gestlet_training.rendering.streams import any_picture, filmed_ticks, padded, shoot

# Wider ranges suit more camera positions, but push more of a gesture out of the picture.
_LOG_ZOOM = (-0.3, 0.2)
_MAX_SHIFT = 0.1  # as a share of the picture
_PLACE_KEEPING = 0.35  # the share of those two that is left where gestures differ by place or size
_ROLL_SPREAD_DEGREES = 6  # small, since directions tell gestures apart
_LOG_STRETCH_SPREAD = 0.07
_FIT_POWER = 0.8  # 1 would fit the whole take into another aspect ratio; less crops it a little
_DRIFTS_PX = (0, 0, 1, 3)  # one is drawn: half of all cameras stand still

_WOBBLE_SHARE = 0.08  # of a gesture is played back and forth in a take that is bent out of shape
_HANDLESS_SHARE = 0.65  # of such takes of a held pose stay upright, and lose their hands instead
_CHANGED_PIXEL = 20  # grey levels; a lower value takes noise for movement, and a higher one misses a dim hand


class VideoViews:
    """One warp and one tone curve serve all frames of a stream."""

    background_s = 3.0

    def __init__(self, takes: Sequence[Take], spec: VideoInput, timing: Timing, augmentation: Augmentation) -> None:
        self._takes = takes
        self._spec = spec
        self._timing = timing
        self._keeps_place = takes[0].limits_of(NONE).keeps_place
        if self._keeps_place:
            augmentation = replace(augmentation, other_aspect_chance=0, distant_chance=0)
        self._augmentation = augmentation
        self.mirror_chance = augmentation.video_mirror_chance
        self.background_chance = augmentation.video_background_chance

    def background(self, rng: Generator, times_s: Array) -> Stream:
        """Return people who talk or pass by, an idle hand, stirring shapes, or a take bent out of shape."""
        if rng.random() < self._augmentation.wobble_chance:
            ticks = self._wobbled_take(rng, times_s)
        else:
            shot = shoot(rng, self._meaningless_script(rng, times_s[-1]), times_s, self._augmentation, self._spec.size)
            ticks, _ = filmed_ticks(rng, shot, self._augmentation)
            if self._spec.colour:
                ticks = ticks[..., None].repeat(3, 3)
        if self._spec.flow:
            ticks = with_flow(ticks)
        return Stream(ticks, times_s, ())

    def ticks(self, rng: Generator, take: Take, source_s: Array, away: Array, times_s: Array) -> Array:
        """Return ticks [T, S, S] or [T, S, S, C] that show the take at the times `source_s`."""
        assert take.picture
        clip = self._unpadded(take.open(), take.picture)
        keeps_aspect = rng.random() < 1 - self._augmentation.other_aspect_chance
        size = take.picture if keeps_aspect else self._any_picture(rng)
        warp = _random_warp(rng, take.picture, size, _PLACE_KEEPING if self._keeps_place else 1)
        # Seeded before any draw that depends on the stream's length, so that a pair shares its room and light.
        room_rng, exposure_rng = rng.spawn(2)
        shifts = self._camera_shifts(rng, times_s)

        indices = clip.nearest(source_s)
        pictures = [clip.data[index] for index in indices]
        if take.label and take.spans[0].held:
            pictures = held_pictures(rng, take, pictures, away, self._augmentation.transplant_chance)
        elif away.any():
            pictures = slid_away(rng, pictures, [median_picture(clip)] * len(pictures), away)
        frames = _warped(pictures, warp, shifts, size)
        if not self._spec.flow:  # the cached flow would know nothing of them
            frames = disturb(room_rng, frames, times_s, self._augmentation).frames
        frames = camera.expose(exposure_rng, frames, times_s, self._augmentation)
        # Ticks that one frame of a slow camera fills are the same to the last grain of noise.
        ticks = padded(frames, self._spec.size)[np.searchsorted(times_s, times_s)]

        if not self._spec.flow:
            return ticks
        if away.any() or not take.open_flow:  # the cache knows nothing of a hand that was slid away
            return with_flow(ticks)
        cached = self._unpadded(take.open_flow(), take.picture).data[indices]
        flow = _warped(list(cached), warp, shifts, size)
        return np.concatenate([ticks, self._adjusted_flow(flow, warp, shifts, clip.times_s[indices])], 3)

    def mirrored(self, ticks: Array) -> Array:
        return ticks[:, :, ::-1]

    def difference(self, take: Take, times_s: Array) -> Array:
        """Return the share of the pixels at each time that differ from those at the first."""
        clip = take.open()
        frames = clip.data[clip.nearest(times_s), ::4, ::4].astype(np.int16)
        changed = np.abs(frames - frames[0]) > _CHANGED_PIXEL
        return np.asarray(changed.reshape(len(frames), -1).mean(1))

    def _meaningless_script(self, rng: Generator, duration_s: float) -> Script | None:
        """An idle hand, a shape that is none of the gestures, or None for bystanders."""
        other_shapes = self._takes[0].other_shapes
        draw = rng.random()
        if draw < self._augmentation.idle_hand_chance:
            return idle_hand(rng)
        if other_shapes and draw > 1 - self._augmentation.other_shape_chance:
            shape = str(rng.choice(other_shapes))
            return plain_script(rng, [shape], duration_s * rng.uniform(0.15, 0.6), rest_s=rng.uniform(0.2, 0.6))
        return None

    def _wobbled_take(self, rng: Generator, times_s: Array) -> Array:
        take = self._takes[int(rng.integers(len(self._takes)))]
        assert take.picture
        clip = self._unpadded(take.open(), take.picture)
        around_s = take.start_s + rng.uniform(0, take.duration_s)
        source_s = (
            around_s + wander(rng, times_s, period_s=2).real * rng.uniform(0, _WOBBLE_SHARE) * self._timing.typical_s
        )
        pictures = [clip.data[index] for index in clip.nearest(source_s)]
        upright = bool(take.hand_outlines) and rng.random() < _HANDLESS_SHARE
        if upright:
            pictures = held_pictures(rng, take, pictures, np.ones(len(pictures)), transplant_chance=0)
        frames = wobbled(rng, pictures, times_s, self._any_picture(rng), upright=upright)
        return padded(camera.expose(rng, frames, times_s, self._augmentation), self._spec.size)

    def _any_picture(self, rng: Generator) -> tuple[int, int]:
        width, height = any_picture(rng)
        return fitted(width, height, self._spec.size)

    def _unpadded(self, clip: Clip, picture: tuple[int, int]) -> Clip:
        """Return the clip without the black bars that make its frames square."""
        width, height = picture
        top = (self._spec.size - height) // 2
        left = (self._spec.size - width) // 2
        return Clip(clip.times_s, clip.data[:, top : top + height, left : left + width])

    def _camera_shifts(self, rng: Generator, times_s: Array) -> Array:
        """Return the picture's offset in each frame, [T], as x + iy pixels."""
        shake = camera.shake(rng, times_s, self._augmentation)
        drift = wander(rng, times_s, period_s=3) * rng.choice(_DRIFTS_PX)
        scale = self._spec.size / SIZE  # both are in pixels of the default model's picture
        return np.asarray((shake + drift) * scale)

    def _adjusted_flow(self, flow: Array, warp: Array, shifts: Array, source_s: Array) -> Array:
        """Make the vectors of cached flow [T, H, W, 2] follow the warp, the speed and the shake.

        That is cheaper than computing the flow of the new frames. Returns uint8 [T, S, S, 2].
        """
        speeds = np.diff(source_s, prepend=source_s[0]) / self._timing.interval_s
        shakes = np.diff(shifts, prepend=shifts[0]) * levels_per_pixel(self._spec.size)
        moves = [
            cv2.transform(vectors, np.c_[warp[:, :2] * speed, [shake.real, shake.imag]])
            for vectors, speed, shake in zip(flow - np.float32(STILL), speeds, shakes, strict=True)
        ]
        levels = padded(np.stack(moves).round(), self._spec.size) + STILL
        return levels.clip(0, 255).astype(np.uint8)


def _random_warp(rng: Generator, source: tuple[int, int], target: tuple[int, int], freedom: float) -> Array:
    """Return an affine matrix [2, 3] between pictures of two sizes, each (width, height).

    `freedom` is the share of the usual zoom and shift that it may have.
    """
    width, height = source
    fit = min(target[0] / width, target[1] / height)
    zoom = np.exp(freedom * rng.uniform(*_LOG_ZOOM)) * fit**_FIT_POWER
    roll = rng.normal(0, _ROLL_SPREAD_DEGREES)
    warp = cv2.getRotationMatrix2D((width / 2, height / 2), roll, zoom)
    warp[0] *= np.exp(rng.normal(0, _LOG_STRETCH_SPREAD))
    new_centre = np.array(target) * (0.5 + freedom * rng.uniform(-_MAX_SHIFT, _MAX_SHIFT, 2))
    warp[:, 2] += new_centre - warp @ [width / 2, height / 2, 1]
    return np.asarray(warp)


def _warped(pictures: list[Array], warp: Array, shifts: Array, size: tuple[int, int]) -> Array:
    """Return frames [T, H, W, ...]: each picture under `warp`, and moved by its own shift."""
    width, height = size
    channels = pictures[0].shape[2:]
    frames = np.empty((len(pictures), height, width, *channels), np.uint8)
    for frame, picture, shift in zip(frames, pictures, shifts, strict=True):
        matrix = warp + np.array([[0, 0, shift.real], [0, 0, shift.imag]])
        cv2.warpAffine(picture, matrix, size, dst=frame, borderMode=cv2.BORDER_REPLICATE)
    return frames
