"""A labelled stretch of time."""

from dataclasses import dataclass

NONE = "none"
"""The label of everything that must not fire."""


@dataclass(frozen=True, slots=True)
class Span:
    """One true gesture in a recording."""

    label: str
    start_s: float
    end_s: float
    held: bool = False
    """Whether it is a pose that is held from its start to its end, and not a movement."""
    rest_s: float = 0
    """How long before the span's end its movement is over."""

    @property
    def duration_s(self) -> float:
        return self.end_s - self.start_s

    @property
    def moves_until_s(self) -> float:
        return self.end_s - self.rest_s
