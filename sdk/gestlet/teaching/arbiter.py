"""Joins the events of trained and of taught gestures, so that one movement fires once. The taught gesture wins."""

import math
from dataclasses import replace

from gestlet.results import Event, Result

_QUIET_S = 0.6  # after a taught gesture, a trained one is another name for the same movement
_LINGERING_S = 0.3  # two holds of one pose end this close together
_LONGEST_WAIT_S = 1.5  # a trained movement that has waited so long was part of something else


class Arbiter:
    def __init__(self, trained_poses: tuple[str, ...]) -> None:
        self._trained_poses = trained_poses
        self.reset()

    def reset(self) -> None:
        self.held: Event | None = None
        self._waiting: Event | None = None
        self._taught_s = -math.inf
        self._taught_pose_s = -math.inf

    def join(
        self, trained: Result, taught: Result, is_under_way: bool, time_s: float
    ) -> tuple[Event | None, Event | None]:
        """Return the event and the release. A trained event waits while a taught gesture `is_under_way`."""
        released = self.release(trained.released) or self.release(taught.released)
        if trained.event and abs(time_s - self._taught_s) > _QUIET_S:
            self._waiting = trained.event
        waiting = self._waiting
        if waiting and (taught.event or self._has_lapsed(waiting, trained, time_s)):
            self._waiting = None
        if taught.held:
            self._taught_pose_s = time_s
        if waiting and waiting.label in self._trained_poses:  # it may be the taught pose by another name
            is_under_way = is_under_way or abs(time_s - self._taught_pose_s) < _LINGERING_S

        event = taught.event
        is_pose = bool(event and taught.held is event)
        if event:
            self._taught_s = time_s
        elif self._waiting and not is_under_way:
            event = replace(self._waiting, time_s=time_s)
            is_pose = event.label in self._trained_poses
            self._waiting = None
        if is_pose:
            released = released or self.end_hold(time_s)
            self.held = event
        return event, released

    def end_hold(self, time_s: float) -> Event | None:
        held, self.held = self.held, None
        return held and replace(held, time_s=time_s, end_s=time_s)

    def release(self, released: Event | None) -> Event | None:
        """Only a hold that the app was told of is released."""
        if not (released and self.held) or (released.label, released.start_s) != (self.held.label, self.held.start_s):
            return None
        self.held = None
        return released

    def _has_lapsed(self, waiting: Event, trained: Result, time_s: float) -> bool:
        if waiting.label in self._trained_poses:
            return trained.held is not waiting
        return abs(time_s - waiting.time_s) > _LONGEST_WAIT_S
