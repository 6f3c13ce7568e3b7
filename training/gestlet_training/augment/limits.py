"""What augmentation may do to one class. `plan.distinctions` decides it."""

import math
from dataclasses import dataclass


@dataclass(frozen=True, slots=True, kw_only=True)
class Limits:
    """They keep augmentation from erasing what tells the class from another."""

    mirrored: str | None = None
    """The label of its mirror image, which is mostly its own. None: it is never mirrored."""
    shortest_s: float = 0
    longest_s: float = math.inf
    """These two bound its duration, where another class is the same but for its speed."""
    wait_s: float = 0
    """Where another class begins as this one, it fires this much later, and is not repeated."""
    begins_as_another: bool = False
    """Its beginning alone is a gesture, and so no false start."""
    keeps_place: bool = False
    """Where it is done, or in video how large, is part of it."""

    @property
    def keeps_speed(self) -> bool:
        return self.shortest_s > 0 or self.longest_s < math.inf


NO_LIMITS = Limits()
