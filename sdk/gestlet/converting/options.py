"""What the user says about data that does not say it itself."""

from dataclasses import dataclass
from pathlib import Path

from gestlet.errors import InputError

MAX_FPS = 10_000

_ASK_FPS = "the frame rate, as in --fps 30"
_ASK_SIZE = "the size of the picture that MediaPipe saw, as in --size 640x480 (1x1 keeps the numbers as they are)"


@dataclass(frozen=True, slots=True, kw_only=True)
class Options:
    fps: float | None = None
    size: tuple[int, int] | None = None
    parts: str | None = None
    table: Path | None = None
    label: str | None = None
    none: tuple[str, ...] = ()
    tiers: tuple[str, ...] = ()
    media: Path | None = None

    def __post_init__(self) -> None:
        if self.fps is not None and not 1 <= self.fps <= MAX_FPS:
            raise InputError(f"--fps must be from 1 to {MAX_FPS:,}, got {self.fps:g}.")
        if self.table and self.label is not None:
            raise InputError("Both a table and --label give the labels. Leave one out.")
        if self.media and not self.media.is_dir():
            raise InputError(f"--media takes a folder, and {self.media} is none. Check the path.")

    def needed_fps(self, source: Path) -> float:
        if not self.fps:
            raise InputError(f"{source} holds no times. Give {_ASK_FPS}.")
        return self.fps

    def needed_size(self, source: Path) -> tuple[int, int]:
        if not self.size:
            raise InputError(f"{source} has x and y as shares of the picture's width and height. Give {_ASK_SIZE}.")
        return self.size

    def check_fps_and_size(self, source: Path) -> None:
        """Ask for both in one go."""
        if not self.fps and not self.size:
            raise InputError(f"{source} holds neither times nor pixels. Give {_ASK_FPS}, and {_ASK_SIZE}.")
