"""Follows one body: find it, crop around it, read its landmarks, and crop from those next time."""

import numpy as np

from gestlet.arrays import Array
from gestlet.keypoints.mediapipe_results import VISIBLE
from gestlet.skeletons import BODY, MEDIAPIPE_33, to_body
from gestlet.tracking.crops import Crop, Picture
from gestlet.tracking.graphs import Graphs
from gestlet.tracking.search import Search
from gestlet.tracking.stillness import Snapshot

_PRESENT = 0.5  # MediaPipe's limit, for a detection and for a crop
_SNAPSHOT_CELLS = 96  # a hand covers about twenty
_SEARCH_PRICE = 0.4  # every second frame or so: someone who falls into view must be found at once


class BodyFollower:
    def __init__(self, graphs: Graphs) -> None:
        self._graphs = graphs
        self.is_right: list[bool] = []
        self.reset()

    def reset(self) -> None:
        self._crop: Crop | None = None
        self._search = Search()
        self._last: tuple[Snapshot, Array] | None = None

    def follow(self, picture: Picture, time_s: float) -> Array:
        if self._last and self._last[0].still_holds(picture, time_s):
            return self._last[1]
        was_followed = self._crop is not None
        points = self._read(picture)
        # A body is large, so wherever the movement is, the whole picture is searched.
        if points is None and (was_followed or self._search.windows(picture, time_s, [], _SEARCH_PRICE)):
            found = self._graphs.detect(picture, picture.whole(), _PRESENT)
            self._crop = found[0][1] if found else None
            points = self._read(picture)
        if points is None or self._crop is None:
            self._last = None
            return np.full((len(BODY), 3), np.nan, np.float32)
        body = to_body(points, MEDIAPIPE_33)
        self._last = Snapshot(picture, self._crop, _SNAPSHOT_CELLS, time_s), body
        return body

    def _read(self, picture: Picture) -> Array | None:
        if self._crop is None:
            return None
        reading = self._graphs.read(picture, self._crop)
        if reading.presence < _PRESENT:
            self._crop = None
            return None
        self._crop = reading.next_crop.rounded()
        return np.where(reading.scores[1:, None] >= VISIBLE, reading.points, np.nan)
