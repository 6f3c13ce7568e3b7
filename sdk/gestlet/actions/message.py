"""What an action is told about an event."""

import time
from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True, kw_only=True)
class Message:
    label: str
    score: float
    released: bool
    expires_s: float
    """The `time.monotonic()` after which acting on it would only surprise the user."""
    unix_time_s: float = field(default_factory=time.time)

    def seconds_left(self) -> float:
        return max(0.0, self.expires_s - time.monotonic())

    def fields(self) -> dict[str, object]:
        return {
            "label": self.label,
            "score": round(self.score, 4),
            "released": self.released,
            "unix_time_s": round(self.unix_time_s, 3),
        }
