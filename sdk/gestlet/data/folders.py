"""What counts as the content of a user's folder."""

import os
import re
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path

VIDEO_SUFFIXES = frozenset(
    {".mp4", ".m4v", ".mov", ".3gp", ".mkv", ".webm", ".ogv", ".avi", ".wmv", ".flv", ".gif"}
    | {".mpg", ".mpeg", ".mts", ".m2ts", ".ts"}
    | {".h264", ".264", ".h265", ".265", ".hevc", ".mjpeg", ".mjpg"}
)
SYSTEM_FOLDERS = ("__MACOSX", "@eaDir", "$RECYCLE.BIN", "System Volume Information")
MODEL_SUFFIXES = (".gestlet", ".checkpoint")

_LAST_NUMBER = re.compile(r"(?<![0-9])([0-9]+)(?=[^0-9]*$)")


def is_visible(name: str) -> bool:
    return not name.startswith(".") and name not in SYSTEM_FOLDERS


def walk(root: Path) -> Iterator[tuple[Path, list[Path]]]:
    """Each folder from `root` down, with its files. A folder that several links lead to comes once."""
    seen: set[str] = set()
    for folder, inner, names in os.walk(root, onerror=_fail, followlinks=True):
        real = os.path.realpath(folder)
        if real in seen:
            inner.clear()
            continue
        seen.add(real)
        inner[:] = sorted(name for name in inner if is_visible(name) and not name.endswith(MODEL_SUFFIXES))
        parent = Path(folder)
        yield parent, [parent / name for name in sorted(names) if is_visible(name)]


def _fail(error: OSError) -> None:
    raise error


def frame_numbers(files: Sequence[Path]) -> dict[Path, int]:
    """The files in the order of their numbers, if there are several and only a number tells their names apart."""
    numbers = {}
    patterns = set()
    for path in files:
        parts = _LAST_NUMBER.split(unicodedata.normalize("NFC", path.stem))
        if len(parts) != 3:
            return {}
        patterns.add((parts[0], parts[2]))
        numbers[path] = int(parts[1])
    if len(patterns) != 1 or len(set(numbers.values())) < max(len(files), 2):
        return {}
    return dict(sorted(numbers.items(), key=lambda entry: entry[1]))
