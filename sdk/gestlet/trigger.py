"""Turns scores into one event per gesture."""

import math
from dataclasses import dataclass, replace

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
    """It can fire again once its score has been below this."""
    quiet_s: float
    """For this long after an event, other gestures are swallowed."""

    def __post_init__(self) -> None:
        if not 0 < self.rearm_below < self.fire_at < 1:
            raise ValueError(f"Need 0 < rearm_below < fire_at < 1, got {self.rearm_below}, {self.fire_at}.")
        if self.steps < 1 or not self.quiet_s >= 0:
            raise ValueError(f"Need steps >= 1 and quiet_s >= 0, got {self.steps}, {self.quiet_s}.")

    def at_sensitivity(self, sensitivity: float) -> "TriggerSettings":
        """Move both thresholds: 0.5 keeps them, 1 divides their odds by 16, and 0 multiplies them by 16."""
        if not 0 <= sensitivity <= 1:
            raise InputError(f"sensitivity must be between 0 and 1 (0.5 is as trained), got {sensitivity}.")
        factor = math.pow(16, 1 - 2 * sensitivity)

        def moved(score: float) -> float:
            return score * factor / (score * factor + (1 - score))

        return replace(self, fire_at=moved(self.fire_at), rearm_below=moved(self.rearm_below))


class Trigger:
    def __init__(self, settings: TriggerSettings) -> None:
        self._settings = settings
        self.reset()

    def reset(self) -> None:
        self._spent: set[int] = set()  # gestures that have fired, and whose score has not fallen since
        self._leader = 0
        self._streak = 0  # steps in a row that the leader has been over the threshold
        self._last_fired = 0
        self._quiet_until_s = -math.inf

    def update(self, scores: Array, time_s: float) -> int | None:
        """Take one step's scores, `none` first, and return the index of the gesture that fires, if any."""
        settings = self._settings
        if self._spent:
            self._spent = {index for index in self._spent if float(scores[index]) >= settings.rearm_below}
        best = int(scores[1:].argmax()) + 1
        if not float(scores[best]) >= settings.fire_at:  # NaN too
            self._streak = 0
            return None
        self._streak = self._streak + 1 if best == self._leader else 1
        self._leader = best
        if self._streak < settings.steps or best in self._spent:
            return None
        self._spent.add(best)
        if best != self._last_fired and time_s < self._quiet_until_s:
            return None
        self._last_fired = best
        self._quiet_until_s = time_s + settings.quiet_s
        return best
