"""The one way from a file to a clip, with the runtime's own clock, resize and tracker."""

from collections.abc import Iterator

import numpy as np

from gestlet.arrays import Array
from gestlet.clips import MAX_CLIP_S, Clip
from gestlet.clock import Clock
from gestlet.data.items import Item
from gestlet.errors import InputError
from gestlet.inputs import Input
from gestlet.pixels import RGB, FrameFormat
from gestlet.sources.addresses import refuse_address
from gestlet.tracking import NO_TRACKER, LazyTracker


class ClipReader:
    """Reads video and keypoint files as `spec` wants them, with the rotation and the mirror of `turned_by`."""

    def __init__(self, spec: Input, tracker: LazyTracker = NO_TRACKER, turned_by: FrameFormat = RGB) -> None:
        self.spec = spec
        self._tracker = tracker
        self._turned_by = turned_by

    def read(self, item: Item, *, trimmed: bool = True) -> Clip:
        """A clip that should be `trimmed` is refused as soon as it turns out to be too long."""
        refuse_address(item.path)
        clip = self._read_keypoints(item) if item.holds_keypoints else self.read_video(item, trimmed=trimmed)
        if trimmed:
            _check_trimmed(item, clip.duration_s)
        return clip

    def read_video(self, item: Item, *, trimmed: bool) -> Clip:
        """Into memory. Training overrides this to keep the result on disk."""
        times_s, data = zip(*self.observe_video(item, trimmed=trimmed), strict=True)
        return Clip(np.array(times_s), np.stack(data))

    def observe_video(self, item: Item, *, trimmed: bool) -> Iterator[tuple[float, Array]]:
        """Yield times, each with a square or with tracked points."""
        clock = Clock(self.spec.clip_interval_s)
        tracker = self._tracker.fork()
        for frame in item.frames():
            filled, starts_stream = clock.advance(frame.time_s)
            if not filled:
                continue
            if starts_stream:
                tracker.reset()
            if trimmed:
                _check_trimmed(item, frame.time_s)
            pixels, frame_format = frame.cheapest(self.spec)
            observed = self.spec.observe(pixels, frame_format.followed_by(self._turned_by), frame.time_s, tracker.get)
            yield frame.time_s, observed.data

    def _read_keypoints(self, item: Item) -> Clip:
        recording = item.keypoints()
        try:
            points = self.spec.observe_points(recording.points, self._turned_by, recording.skeleton.joints)
        except InputError as error:
            raise InputError(f"{item.path}: {error}") from error
        return Clip(recording.times_s, points)


def _check_trimmed(item: Item, duration_s: float) -> None:
    if duration_s > MAX_CLIP_S:
        raise InputError(
            f"{item.path} is longer than {MAX_CLIP_S} s, the limit for a trimmed clip. Use `gestlet run` to find "
            "gestures in a recording, and an events.csv to train on one."
        )
