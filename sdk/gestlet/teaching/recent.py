"""The last seconds of a stream, from which a gesture can be taught. Only keypoints are kept."""

from collections import deque
from dataclasses import replace

import numpy as np

from gestlet.arrays import Array
from gestlet.clips import Clip
from gestlet.clock import Clock, Seconds
from gestlet.errors import InputError
from gestlet.results import Event, Result
from gestlet.teaching.graphs import MAX_TICKS, TICK_S

MAX_S = MAX_TICKS * TICK_S


class Recent:
    def __init__(self) -> None:
        self._clock = Clock(TICK_S)
        self._ticks: deque[Array] = deque(maxlen=MAX_TICKS)
        self._events: deque[Event] = deque(maxlen=MAX_TICKS)
        self._held: Event | None = None
        self._time_s = 0.0

    def reset(self) -> None:
        self._clock.reset()
        self._ticks.clear()
        self._events.clear()

    def note(self, points: Array, trained: Result, time_s: float) -> None:
        self._held = trained.held
        filled, starts_stream = self._clock.advance(Seconds(time_s))
        if starts_stream:
            self._ticks.clear()
            self._events.clear()
        if filled:
            self._ticks.extend([points] * filled)
            self._time_s = time_s
        if trained.event:
            self._events.append(trained.event)

    def last(self, seconds: float) -> tuple[Clip, list[Event]]:
        """The points, and the trained model's events on the clip's own clock. A pose may have fired before it began."""
        if not 0 < seconds <= MAX_S:
            raise InputError(f"An example is the last 0 to {MAX_S:g} seconds, got {seconds!r}.")
        if not self._ticks:
            raise InputError("No frame has been pushed yet. Push those that show the gesture, and then teach it.")
        points = np.stack(list(self._ticks)[-max(round(seconds / TICK_S), 1) :])
        start_s = self._time_s - (len(points) - 1) * TICK_S
        events = [
            replace(event, time_s=event.time_s - start_s, start_s=event.start_s - start_s, end_s=event.end_s - start_s)
            for event in self._events
            if event.time_s >= start_s or event == self._held
        ]
        return Clip(np.arange(len(points)) * TICK_S, points), events
