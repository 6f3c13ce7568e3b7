"""Follows one or two hands: find a palm, crop around it, read its landmarks, and crop from those next time."""

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np

from gestlet.arrays import Array
from gestlet.skeletons import HAND
from gestlet.tracking.nets import Detection, Detector, Net, Region, overlap
from gestlet.tracking.search import SearchGate

_PALM_AND_KNUCKLES = [0, 1, 2, 3, 5, 6, 9, 10, 13, 14, 17, 18]
_SECOND_HAND_WAIT_S = 0.125
_SLOW, _COAST_S = 0.45, 0.08  # crop widths a second, and seconds
_REMEMBER_S = 1.0
_DEPTH_SCALE = 0.4  # MediaPipe's factor from the net's depth to the scale of x


@dataclass(frozen=True, slots=True)
class _Sighting:
    points: Array
    region: Region
    """Where to look for this hand next."""
    is_right: bool
    time_s: float
    velocity: Array | None = None
    """Of each point, if it was just read twice in a row."""

    def coasted(self, time_s: float) -> "_Sighting | None":
        """A hand that barely moves is carried on for one frame, which spares the net."""
        if self.velocity is None or time_s - self.time_s > _COAST_S:
            return None
        moves = self.velocity * (time_s - self.time_s)
        if np.abs(self.velocity[:, :2]).max() > _SLOW * abs(self.region.side):
            return None
        return replace(self, points=self.points + moves, time_s=time_s, velocity=None)

    def covers(self, region: Region) -> bool:
        return bool(overlap(region.centre, abs(region.side), self.region.centre, abs(self.region.side)) > 0.5)


class HandFollower:
    """With two hands, the left has the first slot. A hand keeps its slot, however its handedness flickers."""

    def __init__(self, detector: Detector, landmarks: Net, hands: int) -> None:
        self._detector, self._landmarks, self._hands, self._gate = detector, landmarks, hands, SearchGate()
        self.reset()

    def reset(self) -> None:
        self._now: list[_Sighting | None] = [None] * self._hands
        self._last: list[_Sighting | None] = [None] * self._hands
        self._gate.reset()

    def follow(self, rgb: Array, time_s: float) -> Array:
        before, self._now = self._now, [None] * self._hands
        for slot, sighting in enumerate(before):
            if sighting:
                self._now[slot] = sighting.coasted(time_s) or self._read_again(rgb, sighting, time_s)
                if not self._now[slot]:
                    self._gate.reset()
        if not all(self._now) and self._gate.allows(rgb, time_s, _SECOND_HAND_WAIT_S * any(self._now)):
            for palm in self._detector(rgb)[: self._hands]:
                region = _around_palm(palm)
                if not all(self._now) and not self._is_taken(region) and (found := self._read(rgb, region, time_s)):
                    self._now[self._slot_for(found)] = found
        self._last = [now or last for now, last in zip(self._now, self._last, strict=True)]
        return np.concatenate([hand.points if hand else np.full((len(HAND), 3), np.nan) for hand in self._now])

    def _is_taken(self, region: Region) -> bool:
        return any(hand and hand.covers(region) for hand in self._now)

    def _slot_for(self, found: _Sighting) -> int:
        """The slot of a hand just lost near here; or else the one that its handedness names, if that is free."""

        def cost(slot: int) -> tuple[float, bool]:
            last, distance = self._last[slot], math.inf
            if last and found.time_s - last.time_s < _REMEMBER_S:
                distance = abs(last.region.centre - found.region.centre) / abs(last.region.side)
            return min(distance, 1), slot != found.is_right

        return min((slot for slot, hand in enumerate(self._now) if not hand), key=cost)

    def _read_again(self, rgb: Array, before: _Sighting, time_s: float) -> _Sighting | None:
        found = self._read(rgb, before.region, time_s)
        return found and replace(found, velocity=(found.points - before.points) / max(time_s - before.time_s, 1e-3))

    def _read(self, rgb: Array, region: Region, time_s: float) -> _Sighting | None:
        marks, presence, handedness, _ = self._landmarks(rgb, region, cv2.BORDER_REPLICATE)
        if presence[0] < 0.5:
            return None
        marks = marks.reshape(-1, 3) / self._landmarks.size
        places = region.to_picture(marks[:, 0] + 1j * marks[:, 1])
        points = np.stack([places.real, places.imag, marks[:, 2] * abs(region.side) / _DEPTH_SCALE], 1)
        found = _Sighting(points, _around_landmarks(places), bool(handedness[0] > 0.5), time_s)
        return None if self._is_taken(found.region) else found


def _unit(vector: complex) -> complex:
    return vector / abs(vector) if vector else -1j


def _around_palm(palm: Detection) -> Region:
    up = _unit(palm.points[2] - palm.points[0])  # from the wrist to the middle knuckle
    return Region(palm.centre + 0.5 * palm.size * up, 2.6 * palm.size * up * 1j)


def _around_landmarks(places: Array) -> Region:
    right = _unit((places[5] + places[13]) / 4 + places[9] / 2 - places[0]) * 1j
    upright = places[_PALM_AND_KNUCKLES] / right
    low, high = (complex(upright.real.min(), upright.imag.min()), complex(upright.real.max(), upright.imag.max()))
    box = high - low
    return Region(((low + high) / 2 - 0.1j * box.imag) * right, 2 * max(box.real, box.imag) * right)
