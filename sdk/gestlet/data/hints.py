"""What a user must tell Gestlet about files that do not say it themselves."""

import math
from dataclasses import dataclass

from gestlet.errors import InputError
from gestlet.skeletons import NAMED


@dataclass(frozen=True, slots=True, kw_only=True)
class FileHints:
    fps: float | None = None
    """The frame rate of bare .npy files, and of raw video such as .h264."""
    layout: str | None = None
    """The name of the skeleton in bare .npy files."""

    def __post_init__(self) -> None:
        if self.layout is not None and self.layout not in NAMED:
            raise InputError(f"The layout {self.layout!r} is unknown. Use one of: {', '.join(NAMED)}.")
        if self.fps is not None and not 1 <= self.fps < math.inf:
            raise InputError(f"fps must be at least 1, got {self.fps}.")


NO_HINTS = FileHints()
