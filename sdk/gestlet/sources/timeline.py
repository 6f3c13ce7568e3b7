"""Makes rising times out of a video's own timestamps."""

# Some containers stamp frames in the order of decoding, so a step back is a restart only if it is larger than this.
_REORDERING_S = 0.3


class Timeline:
    """Counts from `start_s`. Where the timestamps restart, as in joined files, it goes on after `restart_gap_s`."""

    def __init__(self, period_s: float, *, restart_gap_s: float, start_s: float = 0) -> None:
        self._period_s = period_s
        self._restart_gap_s = restart_gap_s
        self._offset_s: float | None = None
        self.last_s = start_s - period_s

    def place(self, stamp_s: float | None) -> float:
        """Return the next frame's time. A frame without a timestamp comes one period after the last."""
        if stamp_s is None:
            self.last_s += self._period_s
            return self.last_s
        if self._offset_s is None:
            self._offset_s = self.last_s + self._period_s - stamp_s
        elif stamp_s + self._offset_s < self.last_s - _REORDERING_S:
            self._offset_s = self.last_s + self._restart_gap_s - stamp_s
        self.last_s = stamp_s + self._offset_s
        return self.last_s
