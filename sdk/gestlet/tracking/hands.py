"""Follows one or two hands: finds palms, gives each hand a slot, and lets the nearest person's hands win."""

import math

import numpy as np

from gestlet.arrays import Array
from gestlet.skeletons import HAND
from gestlet.tracking.crops import Crop, Picture
from gestlet.tracking.graphs import Graphs
from gestlet.tracking.search import Search
from gestlet.tracking.tracks import STAYS, Track, read_well

_SURE_PALM = 0.5  # MediaPipe's limit for a detection
_DOUBTFUL_PALM = 0.25  # the detector gets fewer chances here, so the best of a window is read even at this score
_EVIDENCE = 1.2  # a new hand's detection score plus its presence; with less, faces and collars pass for hands
_FIRST_MISFIT = 0.1  # a detector's crop is rough, and a still hand is not read again for a while
_SAME_HAND = 0.25  # crops whose centres are closer than this many widths hold one hand
_TAKE_OVER = 1.5  # one person's hands differ less in size than this
_OTHER_PERSON = 2.2  # a hand this many times smaller than the largest belongs to someone behind
_REMEMBER_S = 1.0  # for so long, a hand that comes back near where it was lost gets its old slot
_RETRY_S = 0.3  # for so long after it was last read, a lost hand's crop is read again
_LOST_WINDOW = 2.5  # crop widths, searched at once around a hand that was lost

# Prices of a search, where the usual one is 1.
_LOST_PRICE = 0.5  # a hand that was just lost is likely to be near, and in mid-gesture
_TAKE_OVER_PRICE = 4.0  # with every slot taken, a nearer hand can wait a second


class HandFollower:
    """With two hands, the left has the first slot. A hand keeps its slot, however its handedness flickers."""

    def __init__(self, graphs: Graphs, hands: int) -> None:
        self._graphs, self._count = graphs, hands
        self.reset()

    def reset(self) -> None:
        self.slots: list[Track | None] = [None] * self._count
        self._last_in_slot: list[Track | None] = [None] * self._count
        self._search = Search()

    @property
    def is_right(self) -> list[bool]:
        return [bool(track and track.is_right) for track in self.slots]

    def follow(self, picture: Picture, time_s: float) -> Array:
        self._retry_lost(picture, time_s)
        windows = self._follow_tracks(picture, time_s)
        if not windows:
            crops = [track.crop for track in self._tracks()]
            windows = self._search.windows(picture, time_s, crops, self._search_price(time_s))
        for window in windows:
            self._search_in(picture, window, time_s)
        self._drop_extra_tracks()

        points = np.full((self._count, len(HAND), 3), np.nan, np.float32)
        for slot, track in enumerate(self.slots):
            if track:
                points[slot] = track.points
                self._last_in_slot[slot] = track
        return points.reshape(-1, 3)

    def _tracks(self) -> list[Track]:
        return [track for track in self.slots if track]

    def _follow_tracks(self, picture: Picture, time_s: float) -> list[Crop]:
        """Returns where to search for the hands that were lost."""
        windows = []
        for slot, track in enumerate(self.slots):
            if track and not track.follow(self._graphs, picture, time_s):
                self.slots[slot] = None
                if not track.is_convincing:
                    self._last_in_slot[slot] = None
                elif self._search.spend(time_s, _LOST_PRICE):
                    windows.append(Crop(track.crop.centre, _LOST_WINDOW * track.crop.across))
        return windows

    def _retry_lost(self, picture: Picture, time_s: float) -> None:
        """A hand is often lost for one blurred frame. Reading its last crop again costs less than a search."""
        for slot, last in enumerate(self._last_in_slot):
            if last and not self.slots[slot] and time_s - last.read_s < _RETRY_S:
                self._consider(picture, last.crop, _SURE_PALM, time_s)

    def _search_price(self, time_s: float) -> float:
        if all(self.slots):
            return _TAKE_OVER_PRICE
        lost = [last for track, last in zip(self.slots, self._last_in_slot, strict=True) if last and not track]
        if any(time_s - last.read_s < _REMEMBER_S for last in lost):
            return _LOST_PRICE
        return 1

    def _search_in(self, picture: Picture, window: Crop, time_s: float) -> None:
        detections = self._graphs.detect(picture, window, _DOUBTFUL_PALM)
        wanted = [(score, crop) for score, crop in detections if self._is_wanted(crop)]
        for rank, (score, crop) in enumerate(wanted):
            if rank == 0 or score >= _SURE_PALM:
                self._consider(picture, crop, score, time_s)

    def _consider(self, picture: Picture, crop: Crop, score: float, time_s: float) -> None:
        """Read a detected palm if it could get a slot, and give it one if it is a hand."""
        if not self._is_wanted(crop):
            return
        reading = read_well(self._graphs, picture, crop, max(_EVIDENCE - score, STAYS), _FIRST_MISFIT)
        if reading is None or not self._is_wanted(reading.next_crop):
            return
        if all(self.slots):
            self.slots[self.slots.index(min(self._tracks(), key=_size))] = None
        track = Track(reading, picture, time_s)
        self.slots[self._slot_for(track)] = track

    def _is_wanted(self, crop: Crop) -> bool:
        tracks = self._tracks()
        if any(_hold_one_hand(crop, track.crop) or _size(track) > _OTHER_PERSON * crop.side for track in tracks):
            return False
        return not all(self.slots) or crop.side > _TAKE_OVER * min(map(_size, tracks))

    def _slot_for(self, found: Track) -> int:
        """The free slot of a hand just lost near here, or else the one that its handedness names."""

        def cost(slot: int) -> tuple[float, bool]:
            last, distance = self._last_in_slot[slot], math.inf
            if last and found.read_s - last.read_s < _REMEMBER_S:
                distance = abs(last.crop.centre - found.crop.centre) / last.crop.side
            return min(distance, 1), slot != found.is_right

        return min((slot for slot, track in enumerate(self.slots) if not track), key=cost)

    def _drop_extra_tracks(self) -> None:
        """Two tracks may have slid onto one hand, or a much nearer hand may have arrived."""
        if len(self._tracks()) < 2:
            return
        smaller, larger = sorted(self._tracks(), key=_size)
        if _hold_one_hand(smaller.crop, larger.crop) or _size(larger) > _OTHER_PERSON * _size(smaller):
            self.slots[self.slots.index(smaller)] = None


def _size(track: Track) -> float:
    return track.crop.side


def _hold_one_hand(first: Crop, second: Crop) -> bool:
    return abs(first.centre - second.centre) < _SAME_HAND * max(first.side, second.side)
