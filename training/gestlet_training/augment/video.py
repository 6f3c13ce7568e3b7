"""Films a take again: with another camera, from another place, under other light."""

import cv2
import numpy as np
from numpy.random import Generator

from gestlet.arrays import Array
from gestlet.clips import Clip
from gestlet.clock import Timing
from gestlet.inputs import VideoInput
from gestlet.resize import fitted
from gestlet.sources.flow import STILL, levels_per_pixel, with_flow
from gestlet_training.augment import camera as camera_faults
from gestlet_training.data.takes import Take
from gestlet_training.fit.targets import Stream
from gestlet_training.models.default.hyperframe_sequence import SIZE
from gestlet_training.rendering.actors import wander
from gestlet_training.rendering.scenes import film
from gestlet_training.rendering.scripts import idle_script
from gestlet_training.rendering.streams import any_picture, padded


class VideoViews:
    """One warp and one tone curve serve all frames of a stream. Nothing is mirrored: `left` would become `right`."""

    def __init__(self, spec: VideoInput, timing: Timing) -> None:
        self._spec, self._interval_s, self._scale = spec, timing.interval_s, spec.size / SIZE

    def background(self, rng: Generator, timing: Timing) -> Stream:
        """People who pass by or sit there, an empty room, or a hand that does nothing."""
        return self.background_at(rng, camera_faults.tick_times(rng, 3, timing))

    def background_at(self, rng: Generator, times_s: Array) -> Stream:
        taken_s, order = np.unique(times_s, return_inverse=True)
        frames = film(rng, idle_script(rng) if rng.random() < 0.12 else None, taken_s, *self._any_picture(rng)).frames
        frames = frames[..., None].repeat(3, 3) if self._spec.colour else frames
        ticks = padded(frames, self._spec.size)[order]
        return Stream(with_flow(ticks) if self._spec.flow else ticks, times_s, ())

    def ticks(self, rng: Generator, take: Take, source_s: Array, away: Array, times_s: Array) -> Array:
        assert take.picture
        clip, (width, height) = take.open(), take.picture
        top, left = (self._spec.size - height) // 2, (self._spec.size - width) // 2
        inside = np.s_[:, top : top + height, left : left + width]
        pictures = Clip(clip.times_s, clip.data[inside])
        size = take.picture if rng.random() < 0.75 else self._any_picture(rng)
        zoom = np.exp(rng.uniform(-0.3, 0.2)) * min(size[0] / width, size[1] / height) ** 0.8
        matrix = cv2.getRotationMatrix2D((width / 2, height / 2), rng.normal(0, 6), zoom)
        matrix[0] *= np.exp(rng.normal(0, 0.07))
        matrix[:, 2] += np.array(size) * (0.5 + rng.uniform(-0.1, 0.1, 2)) - matrix @ [width / 2, height / 2, 1]
        exposure = np.random.default_rng(rng.integers(1 << 62))  # drawn now, so as not to depend on the stream's length
        shifts = (camera_faults.shake(rng, times_s) + wander(rng, times_s, 3) * rng.choice([0, 0, 1, 3])) * self._scale
        matrices = [matrix + np.array([[0, 0, shift.real], [0, 0, shift.imag]]) for shift in shifts]
        indices = clip.nearest(source_s)
        exit_ = _Exit(rng, pictures) if away.any() else None
        shown = [
            exit_.moved(pictures.data[index], gone) if exit_ and gone else pictures.data[index]
            for index, gone in zip(indices, away, strict=True)
        ]
        ticks = padded(camera_faults.expose(exposure, _warped(shown, matrices, size), times_s), self._spec.size)
        if not self._spec.flow:
            return ticks
        if exit_ or not take.open_flow:  # the cache knows nothing of a hand that was slid away
            return with_flow(ticks)
        cached = _warped(list(take.open_flow().data[inside][indices]), matrices, size) - np.float32(STILL)
        pace = np.diff(clip.times_s[indices], prepend=clip.times_s[indices[0]]) / self._interval_s
        shakes = np.diff(shifts, prepend=shifts[0]) * levels_per_pixel(self._spec.size)
        moves = [
            cv2.transform(flow, np.c_[matrix[:, :2] * share, [shake.real, shake.imag]])
            for flow, share, shake in zip(cached, pace, shakes, strict=True)
        ]
        flows = (padded(np.stack(moves).round(), self._spec.size) + STILL).clip(0, 255).astype(np.uint8)
        return np.concatenate([ticks, flows], 3)

    def _any_picture(self, rng: Generator) -> tuple[int, int]:
        return fitted(*any_picture(rng), self._spec.size)

    def difference(self, take: Take, times_s: Array) -> Array:
        """How far the picture at each time is from that at the first."""
        clip = take.open()
        frames = clip.data[clip.nearest(times_s), ::4, ::4].astype(np.int16)
        return np.asarray((np.abs(frames - frames[0]) > 20).reshape(len(frames), -1).mean(1))


def _warped(pictures: list[Array], matrices: list[Array], size: tuple[int, int]) -> Array:
    frames = np.empty((len(pictures), size[1], size[0], *pictures[0].shape[2:]), np.uint8)
    for frame, picture, matrix in zip(frames, pictures, matrices, strict=True):
        cv2.warpAffine(picture, matrix, size, dst=frame, borderMode=cv2.BORDER_REPLICATE)
    return frames


class _Exit:
    """Slides whatever differs from the clip's median picture out of view: a hand that arrives or leaves."""

    def __init__(self, rng: Generator, pictures: Clip) -> None:
        samples = pictures.data[pictures.nearest(np.linspace(0, pictures.duration_s, 7))]
        self._background = np.sort(samples, 0)[3]
        height, width = self._background.shape[:2]
        self._travel = np.array([rng.uniform(-0.5, 0.5) * width, height])

    def moved(self, picture: Array, gone: float) -> Array:
        mask = cv2.blur(cv2.absdiff(picture, self._background), (5, 5)) > 12
        matrix = np.c_[np.eye(2), (self._travel * gone).round()]
        layer = cv2.warpAffine(picture * mask, matrix, picture.shape[1::-1], flags=cv2.INTER_NEAREST)
        return np.asarray(np.where(layer > 0, layer, self._background))
