"""One file of a user's data, with its labels."""

import unicodedata
from collections.abc import Generator, Iterable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from gestlet.clock import Seconds
from gestlet.data.events_csv import EventRow
from gestlet.data.hints import NO_HINTS, FileHints
from gestlet.data.keypoint_files import KeypointRecording, is_keypoint_file, read_keypoints
from gestlet.data.ntu_skeletons import NTU_NAME
from gestlet.data.spans import NONE, Span
from gestlet.errors import InputError
from gestlet.sources import Frame, frames

PHOTO_SUFFIXES = frozenset({".jpg", ".jpeg", ".png", ".webp", ".bmp"})

# A photo stands for half a second of a pose that is held quite still.
_PHOTO_RATE = 10
_PHOTO_FRAMES = 6
_OVERRUN_S = 1  # people round the end of the last gesture up


@dataclass(frozen=True, slots=True, kw_only=True)
class Item:
    """A trimmed clip with one `label`, or a recording with `rows` of events."""

    path: Path
    label: str | None = None
    rows: tuple[EventRow, ...] = ()
    hints: FileHints = NO_HINTS
    padded: tuple[str, KeypointRecording] | None = None
    """The name and keypoints of a clip that is one row of a padded array."""
    start_s: float = 0
    """Where only the end of a recording is to be evaluated, the time at which that part starts."""

    @property
    def name(self) -> str:
        return self.padded[0] if self.padded else self.path.name

    @property
    def holds_keypoints(self) -> bool:
        return is_keypoint_file(self.path)

    @property
    def is_photo(self) -> bool:
        return self.path.suffix.lower() in PHOTO_SUFFIXES

    @property
    def is_gesture_clip(self) -> bool:
        return self.label not in (None, NONE)

    @property
    def group(self) -> str | None:
        """The person or session: what stands before the first underscore of the name, or the P of an NTU name."""
        if ntu := NTU_NAME.match(self.name):
            return ntu["person"].casefold()
        head, underscore, _ = unicodedata.normalize("NFC", self.name).partition("_")
        return head.casefold() if underscore and head else None

    @property
    def spans(self) -> tuple[Span, ...]:
        """A recording's gestures."""
        spans = (row.span for row in self.rows)
        return tuple(span for span in spans if span.label != NONE and span.start_s >= self.start_s)

    def keypoints(self) -> KeypointRecording:
        return self.padded[1] if self.padded else read_keypoints(self.path, self.hints)

    def frames(self) -> Generator[Frame, None, None]:
        return self._photo_frames() if self.is_photo else frames(self.path, fps=self.hints.fps)

    def _photo_frames(self) -> Generator[Frame, None, None]:
        with closing(frames(self.path, fps=_PHOTO_RATE)) as source:
            pixels = next(source).pixels
        for index in range(_PHOTO_FRAMES):
            yield Frame(Seconds(index / _PHOTO_RATE), lambda: pixels)

    def check_duration(self, duration_s: float) -> None:
        for row in self.rows:
            if row.span.end_s > duration_s + _OVERRUN_S or row.span.start_s > duration_s:
                raise InputError(
                    f"{row.where}: the gesture ends at {row.span.end_s:g} s, but {self.path.name} lasts "
                    f"{duration_s:.1f} s. Give times in seconds from the file's start."
                )


def gesture_labels(items: Iterable[Item]) -> list[str]:
    labels = set()
    for item in items:
        labels.update([item.label] if item.label else [span.label for span in item.spans])
    return sorted(labels - {NONE})
