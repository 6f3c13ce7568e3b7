"""Follows one body: find it, crop around it, read its landmarks, and crop from those next time."""

import cv2
import numpy as np

from gestlet.arrays import Array
from gestlet.keypoints.mediapipe_results import VISIBLE
from gestlet.skeletons import BODY, MEDIAPIPE_33, to_body
from gestlet.tracking.nets import Detector, Net, Region, sigmoid
from gestlet.tracking.search import SearchGate

_NEIGHBOURS = np.arange(-3, 4)


class BodyFollower:
    def __init__(self, detector: Detector, landmarks: Net) -> None:
        self._detector, self._landmarks, self._gate = detector, landmarks, SearchGate()
        self.reset()

    def reset(self) -> None:
        self._region: Region | None = None
        self._gate.reset()

    def follow(self, rgb: Array, time_s: float) -> Array:
        points = None
        if self._region and (points := self._read(rgb, self._region)) is None:
            self._gate.reset()
        if points is None and self._gate.allows(rgb, time_s) and (people := self._detector(rgb)):
            points = self._read(rgb, _around(*people[0].points[:2]))
        return np.full((len(BODY), 3), np.nan) if points is None else to_body(points, MEDIAPIPE_33)

    def _read(self, rgb: Array, region: Region) -> Array | None:
        marks, presence, heat = self._landmarks(rgb, region, cv2.BORDER_REPLICATE)
        self._region = None
        if presence[0] < 0.5:
            return None
        marks = marks.reshape(-1, 5)
        places = region.to_picture(_refined((marks[:, 0] + 1j * marks[:, 1]) / self._landmarks.size, heat))
        count = len(MEDIAPIPE_33)
        self._region = _around(*places[count : count + 2])  # two extra points say where to look next
        points = np.stack([places.real, places.imag, marks[:, 2] * abs(region.side) / self._landmarks.size], 1)
        points[sigmoid(marks[:, 3]) < VISIBLE] = np.nan
        return points[:count]


def _around(hips: complex, above_head: complex) -> Region:
    return Region(hips, 2.5 * (above_head - hips) * 1j)


def _refined(places: Array, heat: Array) -> Array:
    """Move each point, 0 to 1 in the crop, to the centre of its heat map nearby, where that is confident."""
    cells = len(heat)
    x = (places.real * cells).astype(int)[:, None, None] + _NEIGHBOURS
    y = (places.imag * cells).astype(int)[:, None, None] + _NEIGHBOURS[:, None]
    inside = (x >= 0) & (x < cells) & (y >= 0) & (y < cells)
    weights = sigmoid(heat[y % cells, x % cells, np.arange(len(places))[:, None, None]]) * inside
    centres = (weights * (x + 1j * y)).sum((1, 2)) / (weights.sum((1, 2)) + 1e-9) / cells
    return np.where((weights.max((1, 2)) >= 0.5) & inside[:, 3, 3], centres, places)
