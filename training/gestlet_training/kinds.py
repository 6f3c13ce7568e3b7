"""What training does differently for video and for keypoints.

What the runtime needs too is in `gestlet.inputs`. Augmentation has its own classes of views.
"""

import functools
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import closing

import numpy as np

from gestlet.clips import Clip
from gestlet.data.items import Item
from gestlet.inputs import Input, KeypointInput, VideoInput
from gestlet.resize import fitted
from gestlet_training.augment.sampler import Sampler
from gestlet_training.data.cache import CachingReader
from gestlet_training.data.takes import Take
from gestlet_training.fit.statistics import measure_pictures, measure_poses
from gestlet_training.models.design import Design
from gestlet_training.models.network import Network
from gestlet_training.plan.looks.keypoints import keypoint_looks
from gestlet_training.plan.looks.record import Looks
from gestlet_training.plan.looks.video import video_looks
from gestlet_training.plan.pace import Durations, Pace, keypoint_pace, video_pace


class InputKind(ABC):
    has_pictures: bool
    allows_mixed_precision: bool
    """Whether the encoder may compute in bfloat16."""
    usual_threshold: float
    """The choice of a threshold is drawn towards this, since a few held-out clips leave it to chance."""
    threshold_pull: float
    """What that costs, in shares of the gestures, times the square of the distance."""

    @abstractmethod
    def opener(self, item: Item, clip: Clip, reader: CachingReader) -> Callable[[], Clip]:
        """A take's `open`, for a `clip` that `reader` has just read."""

    @abstractmethod
    def picture_size(self, item: Item, clip: Clip) -> tuple[int, int] | None:
        """A take's `picture`."""

    @abstractmethod
    def shows_nobody(self, take: Take) -> bool:
        """Whether the take is known to be empty."""

    @abstractmethod
    def looks(self, takes: Sequence[Take], spec: Input) -> Looks:
        """A few examples of each class, described for planning."""

    @abstractmethod
    def pace(self, spec: Input, durations: Durations) -> Pace:
        """How often a model reads, for gestures that last this long."""

    @abstractmethod
    def measure(self, network: Network, design: Design, takes: Sequence[Take], sampler: Sampler) -> None:
        """Fit the input normalisation of a new network to the data."""


class _Video(InputKind):
    has_pictures = True
    allows_mixed_precision = True
    usual_threshold = 0.8  # high, since it meets far more to ignore than the held-out clips show
    threshold_pull = 2.5

    def opener(self, item: Item, clip: Clip, reader: CachingReader) -> Callable[[], Clip]:
        # Frames stay on disk, so that memory does not grow with the data.
        return functools.partial(reader.read_video, item, trimmed=False)

    def picture_size(self, item: Item, clip: Clip) -> tuple[int, int]:
        with closing(item.frames()) as frames:
            height, width = next(frames).pixels.shape[:2]
        side = clip.data.shape[1]
        return fitted(width, height, side)

    def shows_nobody(self, take: Take) -> bool:
        return False  # pixels cannot tell

    def looks(self, takes: Sequence[Take], spec: Input) -> Looks:
        return video_looks(takes)

    def pace(self, spec: Input, durations: Durations) -> Pace:
        return video_pace(durations)

    def measure(self, network: Network, design: Design, takes: Sequence[Take], sampler: Sampler) -> None:
        if design.statistics == "measured":
            measure_pictures(network, sampler)


class _Keypoints(InputKind):
    has_pictures = False
    allows_mixed_precision = False  # keypoints come in any unit, and bfloat16 keeps under three digits
    usual_threshold = 0.6
    threshold_pull = 0.4

    def opener(self, item: Item, clip: Clip, reader: CachingReader) -> Callable[[], Clip]:
        if not item.holds_keypoints:
            # Tracked points are mapped from the cache. They are small, so copy them and free the file.
            clip = Clip(clip.times_s, np.array(clip.data))
        return lambda: clip

    def picture_size(self, item: Item, clip: Clip) -> None:
        return None

    def shows_nobody(self, take: Take) -> bool:
        return bool(np.isnan(take.open().data).all())

    def looks(self, takes: Sequence[Take], spec: Input) -> Looks:
        assert isinstance(spec, KeypointInput)
        return keypoint_looks(takes, spec.skeleton)

    def pace(self, spec: Input, durations: Durations) -> Pace:
        return keypoint_pace(durations, tracked=spec.tracking is not None)

    def measure(self, network: Network, design: Design, takes: Sequence[Take], sampler: Sampler) -> None:
        measure_poses(network, takes)


_KINDS: dict[str, InputKind] = {VideoInput.kind: _Video(), KeypointInput.kind: _Keypoints()}


def kind_of(spec: Input) -> InputKind:
    return _KINDS[spec.kind]
