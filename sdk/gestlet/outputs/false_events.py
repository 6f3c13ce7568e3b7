"""Saves what led up to each event as a `none` clip, to train the mistake away."""

import math
from collections import deque
from pathlib import Path

from gestlet.arrays import Array
from gestlet.clock import Clock, Timing
from gestlet.data.spans import NONE
from gestlet.outputs.overlay import canvas
from gestlet.outputs.video_file import save_new_clip
from gestlet.results import Event

_INTERVAL_S = 1 / 15  # no default model reads frames any faster
# Kept around the movement, so that the clip shows it whole even where the model misjudged its start or end.
_BEFORE_S = 1.0
_AFTER_S = 0.7


class FalseEventSaver:
    def __init__(self, data: Path, timing: Timing) -> None:
        self._folder = data / NONE
        self._typical_s = timing.typical_s
        self._clock = Clock(_INTERVAL_S)
        kept_s = timing.window * timing.step_s + _BEFORE_S + _AFTER_S
        self._recent: deque[tuple[Array, float]] = deque(maxlen=math.ceil(kept_s / _INTERVAL_S))
        self._pending: deque[Event] = deque()
        self.saved: list[Path] = []

    def add(self, rgb: Array, time_s: float, event: Event | None) -> None:
        if self._clock.advance(time_s)[0]:
            self._recent.append((canvas(rgb), time_s))
        if event:
            self._pending.append(event)
        while self._pending and time_s > self._pending[0].time_s + _AFTER_S:
            self._save(self._pending.popleft())

    def close(self) -> None:
        while self._pending:
            self._save(self._pending.popleft())

    def _save(self, event: Event) -> None:
        start_s = min(event.start_s, event.time_s - self._typical_s) - _BEFORE_S
        pictures = [(rgb, time_s) for rgb, time_s in self._recent if time_s >= start_s]
        self.saved.append(save_new_clip(self._folder, "false_", pictures))
