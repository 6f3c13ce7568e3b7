"""The data folder that is being written: safe names for its folders and files, and counts of what is in it."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from gestlet.data.events_csv import clean_label
from gestlet.data.folders import MODEL_SUFFIXES, SYSTEM_FOLDERS
from gestlet.data.spans import NONE
from gestlet.errors import InputError
from gestlet.manifest import MAX_LABELS
from gestlet.outputs.progress import Progress

MAX_NAME_BYTES = 200  # file systems allow 255, and staging a file lengthens its name

_UNSAFE = re.compile(r'[\\/:*?"<>|\x80-\x9f\ud800-\udfff]')
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\..*)?", re.IGNORECASE)


@dataclass(frozen=True, slots=True, kw_only=True)
class SourceClip:
    path: Path
    """A file, or a folder of frames."""
    name: str
    label: str | None = None
    person: str | None = None
    split: str = ""
    """train, val or test, if it lies in such a folder."""


class DataFolder:
    def __init__(self, root: Path, none: Collection[str], progress: Progress) -> None:
        self.root = root
        self.progress = progress
        self.clips = 0
        self.recordings = 0
        self.examples: Counter[str] = Counter()
        self.left_out: Counter[str] = Counter()
        """How many were left out for each reason."""
        self._none = {clean_label(label) for label in none}
        self._met: set[str] = set()
        self._spellings: dict[str, str] = {}
        self._name_uses: Counter[str] = Counter()
        self._first_left_out: dict[str, str] = {}

    def add_clip(self, clip: SourceClip, suffix: str) -> Path:
        """The free path at which to write `clip`."""
        if clip.label is None:
            raise InputError(
                f"{clip.path} has no label. Give a table of clips and labels with --table, or one label for all "
                "with --label, or lay the clips out as SOURCE/<label>/<clip>."
            )
        folder = self.root / clip.split / self.add_example(clip.label, str(clip.path), as_folder=True)
        folder.mkdir(parents=True, exist_ok=True)
        self.clips += 1
        return self._free_path(
            folder, f"{clip.person.replace('_', '-')}_{clip.name}" if clip.person else clip.name, suffix
        )

    def add_recording(self, video: Path) -> Path:
        self.recordings += 1
        return self._free_path(self.root, video.stem, video.suffix)

    def add_example(self, text: str, where: str, *, as_folder: bool) -> str:
        """Count an example, and return its label as it is written."""
        label = clean_label(text)
        self._met.add(label)
        if label in self._none:
            label = NONE
        written = _folder_name(label, where) if as_folder else label.encode(errors="replace").decode()
        key = unicodedata.normalize("NFKC", written).casefold().rstrip(".")
        if key not in self._spellings and written != label:
            self.progress.note(f"The label {label!r} is written as {written!r}, which every system allows.")
        if self._spellings.setdefault(key, label) != label:
            raise InputError(
                f"{where} has the label {label!r}, and elsewhere there is {self._spellings[key]!r}. "
                "They would have the same name, so spell them alike or further apart."
            )
        if len(self._spellings) >= MAX_LABELS:
            raise InputError(
                f"There are over {MAX_LABELS - 1:,} labels, which is the limit. Check where they come from."
            )
        self.examples[written] += 1
        return written

    def leave_out(self, reason: str, which: object) -> None:
        self.left_out[reason] += 1
        self._first_left_out.setdefault(reason, str(which))

    def finish(self, source: Path) -> None:
        for reason, count in self.left_out.items():
            self.progress.note(f"Left out {count} {reason}, such as {self._first_left_out[reason]}.")
        if not self.examples:
            raise InputError(f"{source} holds no labelled example, so nothing was written.")
        for label in sorted(self._none - self._met):
            self.progress.note(f"No example has the label {label!r}, which --none names.")

    def _free_path(self, folder: Path, name: str, suffix: str) -> Path:
        stem = _safe(clean_label(name)).encode()[:MAX_NAME_BYTES].decode(errors="ignore")
        if not stem or _WINDOWS_DEVICE.fullmatch(stem):
            stem = f"clip-{stem}"
        while True:
            key = f"{folder}/{stem}".casefold()  # as Windows and macOS compare names
            self._name_uses[key] += 1
            if self._name_uses[key] == 1:
                return folder / f"{stem}{suffix}"
            stem = f"{stem}-{self._name_uses[key]}"


def _safe(name: str) -> str:
    return _UNSAFE.sub("-", name).strip(". ")


def _folder_name(label: str, where: str) -> str:
    name = _safe(label)
    is_reserved = _WINDOWS_DEVICE.fullmatch(name) or name in SYSTEM_FOLDERS or name.endswith(MODEL_SUFFIXES)
    if not name or is_reserved or len(name.encode()) > MAX_NAME_BYTES:
        raise InputError(
            f"{where} has the label {label!r:.80}, which cannot be a folder's name: it is empty, reserved, "
            f"or longer than {MAX_NAME_BYTES} bytes. Rename it."
        )
    return name
