"""Films a take again: with another camera, from another place, under other light."""

import cv2
import numpy as np
from numpy.random import Generator

from gestlet.arrays import Array
from gestlet.clips import Clip
from gestlet.clock import Timing
from gestlet_training import camera_faults
from gestlet_training.rendering.actors import wander
from gestlet_training.rendering.scripts import idle_script
from gestlet_training.streams.rendered import any_picture, padded, rendered_stream
from gestlet_training.streams.targets import Stream
from gestlet_training.takes import Take


class VideoViews:
    """One warp and one tone curve serve all frames of a stream. Nothing is mirrored: `left` would become `right`."""

    def background(self, rng: Generator, timing: Timing) -> Stream:
        """People who pass by or sit there, an empty room, or a hand that does nothing."""
        rendered = rendered_stream(rng, idle_script(rng) if rng.random() < 0.12 else None, timing, 3)
        return Stream(rendered.ticks, rendered.times_s, ())

    def ticks(self, rng: Generator, take: Take, source_s: Array, away: Array, times_s: Array) -> Array:
        assert take.picture
        clip, (width, height) = take.open(), take.picture
        top, left = (clip.data.shape[1] - height) // 2, (clip.data.shape[2] - width) // 2
        pictures = Clip(clip.times_s, clip.data[:, top : top + height, left : left + width])
        size = take.picture if rng.random() < 0.75 else any_picture(rng)
        zoom = np.exp(rng.uniform(-0.3, 0.2)) * min(size[0] / width, size[1] / height) ** 0.8
        matrix = cv2.getRotationMatrix2D((width / 2, height / 2), rng.normal(0, 6), zoom)
        matrix[0] *= np.exp(rng.normal(0, 0.07))
        matrix[:, 2] += np.array(size) * (0.5 + rng.uniform(-0.1, 0.1, 2)) - matrix @ [width / 2, height / 2, 1]
        exposure = np.random.default_rng(rng.integers(1 << 62))  # drawn now, so as not to depend on the stream's length
        shifts = camera_faults.shake(rng, times_s) + wander(rng, times_s, 3) * rng.choice([0, 0, 1, 3])
        indices = clip.nearest(source_s)
        exit_ = _Exit(rng, pictures) if away.any() else None
        frames = np.empty((len(indices), size[1], size[0]), np.uint8)
        for frame, index, gone, shift in zip(frames, indices, away, shifts, strict=True):
            picture = exit_.moved(pictures.data[index], gone) if exit_ and gone else pictures.data[index]
            moved = matrix + np.array([[0, 0, shift.real], [0, 0, shift.imag]])
            cv2.warpAffine(picture, moved, size, dst=frame, borderMode=cv2.BORDER_REPLICATE)
        return padded(camera_faults.expose(exposure, frames, times_s))

    def difference(self, take: Take, times_s: Array) -> Array:
        """How far the picture at each time is from that at the first."""
        clip = take.open()
        frames = clip.data[clip.nearest(times_s), ::4, ::4].astype(np.int16)
        return np.asarray((np.abs(frames - frames[0]) > 20).mean((1, 2)))


class _Exit:
    """Slides whatever differs from the clip's median picture out of view: a hand that arrives or leaves."""

    def __init__(self, rng: Generator, pictures: Clip) -> None:
        samples = pictures.data[pictures.nearest(np.linspace(0, pictures.duration_s, 7))]
        self._background = np.sort(samples, 0)[3]
        height, width = self._background.shape
        self._travel = np.array([rng.uniform(-0.5, 0.5) * width, height])

    def moved(self, picture: Array, gone: float) -> Array:
        mask = cv2.blur(cv2.absdiff(picture, self._background), (5, 5)) > 12
        matrix = np.c_[np.eye(2), (self._travel * gone).round()]
        layer = cv2.warpAffine(picture * mask, matrix, picture.shape[::-1], flags=cv2.INTER_NEAREST)
        return np.asarray(np.where(layer > 0, layer, self._background))
