"""Keeps one hand in its crop from frame to frame, and reads it no more often than it needs."""

import math

import numpy as np

from gestlet.arrays import Array
from gestlet.tracking.crops import Crop, Picture
from gestlet.tracking.graphs import Graphs, Reading
from gestlet.tracking.stillness import Snapshot

STAYS = 0.4
"""The presence that keeps a hand. It is under MediaPipe's 0.5, since finding a hand again takes longer here."""

_SNAPSHOT_CELLS = 32  # a fingertip covers about six
_SLOW = 0.6  # crop widths a second, of the quickest joint. So slow a hand is carried on by its speed...
_COAST_S = 0.09  # ...for one frame at 15 a second, which spares every second reading
_MAX_LEAD_S = 0.1  # a hand's speed says little about where it is any later
_MIN_WAIT_S = 0.01  # two frames may have all but the same time
_MAX_MISFIT = 0.3  # between the crop read and the crop that the hand needed, in crop widths; beyond it points are poor
_MEMORY = 0.8  # handedness and presence flicker, so each is also kept as a running mean of about five readings
_MIN_MEAN_PRESENCE = 0.8  # a real hand's mean is above 0.85, and that of a face taken for one seldom is


def read_well(
    graphs: Graphs, picture: Picture, crop: Crop, min_presence: float, max_misfit: float = _MAX_MISFIT
) -> Reading | None:
    """Read a hand, and once more if the crop fitted it badly. Returns None where there is none."""
    reading = graphs.read(picture, crop)
    if reading.presence >= STAYS:
        better = reading.next_crop
        misfit = math.hypot(abs(better.centre - crop.centre), abs(better.across - crop.across) / 2) / crop.side
        if misfit > max_misfit:
            reading = graphs.read(picture, better)
    if reading.presence < min_presence or not picture.contains(reading.next_crop.centre):
        return None
    return reading


class Track:
    """One hand, from when it is found until it is lost."""

    points: Array
    crop: Crop
    """Where to read it next."""
    read_s: float
    """When it was last read."""
    _read_points: Array
    _snapshot: Snapshot

    def __init__(self, reading: Reading, picture: Picture, time_s: float) -> None:
        self._right = float(reading.scores[1])
        self._presence = 1.0
        self._velocity = 0j
        self._joint_velocities = np.zeros_like(reading.points)
        self._is_slow = False
        self._keep(reading, picture, time_s)

    @property
    def is_right(self) -> bool:
        return self._right > 0.5

    @property
    def is_convincing(self) -> bool:
        return self._presence >= _MIN_MEAN_PRESENCE

    def follow(self, graphs: Graphs, picture: Picture, time_s: float) -> bool:
        """Bring `points` up to this frame. Returns whether the hand is still there."""
        if self._snapshot.still_holds(picture, time_s):
            return True

        waited_s = time_s - self.read_s
        if waited_s < _COAST_S and self._is_slow:
            self.points = self._read_points + self._joint_velocities * waited_s
            return True

        lead = self._velocity * min(waited_s, _MAX_LEAD_S)
        reading = read_well(graphs, picture, self.crop.moved(lead), STAYS)
        if reading is None:
            return False
        waited_s = max(waited_s, _MIN_WAIT_S)
        self._velocity = (reading.next_crop.centre - self.crop.centre) / waited_s
        self._joint_velocities = (reading.points - self._read_points) / waited_s
        speed = float(np.abs(self._joint_velocities[:, :2]).max()) / self.crop.side
        self._is_slow = speed < _SLOW and waited_s < 2 * _COAST_S  # after a rest, the mean speed hides a quick start
        self._keep(reading, picture, time_s)
        return self.is_convincing

    def _keep(self, reading: Reading, picture: Picture, time_s: float) -> None:
        self._presence = _MEMORY * self._presence + (1 - _MEMORY) * reading.presence
        self._right = _MEMORY * self._right + (1 - _MEMORY) * float(reading.scores[1])
        self.points = reading.points
        self._read_points = reading.points
        self.crop = reading.next_crop
        self.read_s = time_s
        self._snapshot = Snapshot(picture, self.crop, _SNAPSHOT_CELLS, time_s)
