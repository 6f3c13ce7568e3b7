"""Turns scores into one event per gesture, and follows a held pose until it is released.

Gestures are known by their index in the scores. Index 0 is `none`.
"""

import math
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import NamedTuple

from gestlet.arrays import Array
from gestlet.errors import InputError

AS_TRAINED = 0.5
"""The sensitivity that leaves the thresholds as training chose them."""


@dataclass(frozen=True, slots=True, kw_only=True)
class TriggerSettings:
    fire_at: float
    """A gesture fires when it is the best one and scores at least this..."""
    steps: int
    """...for this many steps in a row."""
    rearm_below: float
    """It can fire again once its score has been below this for two steps..."""
    repeat_s: float = 0.5
    """...or for one step, if this much time has passed since it fired."""
    quiet_s: float
    """For this long after an event, other gestures are taken for the same movement, and swallowed."""
    returns: tuple[tuple[int, int], ...] = ()
    """Pairs of a gesture, and the one that the hand's way back from it looks like."""
    return_s: float = 0
    """For this long after the first of such a pair, or after a return, the second is swallowed."""
    held: tuple[int, ...] = ()
    """The gestures that are held poses."""
    hold_steps: int = 1
    """In place of `steps`, for those."""
    release_steps: int = 1
    """A hold ends once its score has been below `rearm_below` for this many steps in a row."""

    def __post_init__(self) -> None:
        if not 0 < self.rearm_below < self.fire_at < 1:
            raise ValueError(f"Need 0 < rearm_below < fire_at < 1, got {self.rearm_below}, {self.fire_at}.")
        if self.steps < 1 or not self.quiet_s >= 0:
            raise ValueError(f"Need steps >= 1 and quiet_s >= 0, got {self.steps}, {self.quiet_s}.")
        if min(self.hold_steps, self.release_steps) < 1 or not (self.repeat_s >= 0 and self.return_s >= 0):
            raise ValueError("Need hold_steps and release_steps >= 1, and repeat_s and return_s >= 0.")

    def at_sensitivity(self, sensitivity: float) -> "TriggerSettings":
        """Move both thresholds: 0.5 keeps them, 1 divides their odds by 16, and 0 multiplies them by 16."""
        if not 0 <= sensitivity <= 1:
            raise InputError(f"sensitivity must be between 0 and 1 (0.5 is as trained), got {sensitivity}.")
        factor = math.pow(16, 1 - 2 * sensitivity)

        def moved(score: float) -> float:
            return score * factor / (score * factor + (1 - score))

        return replace(self, fire_at=moved(self.fire_at), rearm_below=moved(self.rearm_below))


class Release(NamedTuple):
    gesture: int
    end_s: float
    """The time of the last step that still showed the pose."""


@dataclass(slots=True)
class _Spent:
    """A gesture that has fired, and may not fire again yet."""

    fired_s: float
    seen_s: float
    """When its score was last at or above `rearm_below`."""
    low_steps: int = 0


class Trigger:
    held: int | None
    """The pose that is being held."""
    released: Release | None
    """The hold that the last `update` ended."""

    def __init__(self, settings: TriggerSettings, muted: Collection[int] = ()) -> None:
        """The gestures in `muted` never fire, and swallow nothing but their own return."""
        self._settings = settings
        self._muted = muted
        self.reset()

    def reset(self) -> None:
        self.held = None
        self.released = None
        self._spent: dict[int, _Spent] = {}
        self._leader = 0
        self._streak = 0  # steps in a row that the leader has been over the threshold
        self._last_fired = 0
        self._last_fired_s = -math.inf
        self._returns_until_s = -math.inf

    @property
    def is_idle(self) -> bool:
        """Whether a step in which no gesture scores would change nothing."""
        return not (self._spent or self._streak or self.released)

    def update(self, scores: Array, time_s: float) -> int | None:
        """Take one step's scores, `none` first, and return the index of the gesture that fires, if any."""
        settings = self._settings
        self.released = None
        if self._spent:
            self._rearm(scores, time_s)
        if len(scores) == 1:
            return None
        best = int(scores[1:].argmax()) + 1
        if not float(scores[best]) >= settings.fire_at:  # NaN too
            self._streak = 0
            return None
        self._streak = self._streak + 1 if best == self._leader else 1
        self._leader = best
        is_pose = best in settings.held
        if self._streak < (settings.hold_steps if is_pose else settings.steps) or best in self._spent:
            return None
        self._spent[best] = _Spent(fired_s=time_s, seen_s=time_s)
        if is_pose:
            self.release()
        elif self._swallows(best, time_s):
            return None
        else:
            self._last_fired = best
            self._last_fired_s = time_s
            self._returns_until_s = time_s + settings.return_s
        if best in self._muted:
            return None
        if is_pose:
            self.held = best
        return best

    def release(self) -> None:
        """End any hold now, and say so in `released`."""
        if self.held is not None:
            self.released = Release(self.held, self._spent.pop(self.held).seen_s)
            self.held = None

    def _rearm(self, scores: Array, time_s: float) -> None:
        settings = self._settings
        for gesture, spent in list(self._spent.items()):
            if float(scores[gesture]) >= settings.rearm_below:
                spent.low_steps = 0
                spent.seen_s = time_s
                continue
            spent.low_steps += 1
            if gesture in settings.held:
                is_over = spent.low_steps >= settings.release_steps
            else:
                # One low step may be a flicker, or all that a model with long steps sees between two quick repeats.
                next_step_s = time_s + (time_s - spent.seen_s)
                is_over = spent.low_steps > 1 or next_step_s - spent.fired_s >= settings.repeat_s
            if is_over and gesture == self.held:
                self.release()
            elif is_over:
                del self._spent[gesture]

    def _swallows(self, gesture: int, time_s: float) -> bool:
        settings = self._settings
        last = self._last_fired
        if (last, gesture) in settings.returns and time_s < self._returns_until_s:
            # The rhythm goes on, so that one missed stroke does not turn all its returns into events.
            self._returns_until_s = time_s + settings.return_s
            return True
        return gesture != last and last not in self._muted and time_s < self._last_fired_s + settings.quiet_s
