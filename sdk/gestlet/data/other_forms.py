"""Recognises data that `gestlet convert` reads, and the readers do not."""

import itertools
import re
import shlex
import subprocess
import sys
from collections.abc import Collection, Sequence
from enum import Enum
from pathlib import Path

import numpy as np

from gestlet.data.folders import VIDEO_SUFFIXES, frame_numbers, walk
from gestlet.data.items import PHOTO_SUFFIXES
from gestlet.data.text_files import first_row, opened_text
from gestlet.errors import InputError

TABLE_SUFFIXES = (".csv", ".tsv")

_LEAST_LANDMARK_COLUMNS = 42  # the x and y of one hand
_JSON_START = 1 << 20  # characters; the first task of an export begins within these
_LABEL_STUDIO_KEY = re.compile(r'"(total_annotations|was_cancelled|annotation_id|from_name|timelinelabels)"\s*:')


class Form(Enum):
    """Each value says what the form is, and which options it is likely to need."""

    ELAN = "time spans from ELAN", ""
    LABEL_STUDIO = "time spans from Label Studio", "--fps RATE"
    NTU = "NTU RGB+D skeletons", ""
    PARQUET = "landmarks in Parquet files", "--fps RATE --size WIDTHxHEIGHT"
    NPY_FRAMES = "landmarks as one .npy file a frame", "--fps RATE --size WIDTHxHEIGHT"
    FRAMES = "numbered frames", "--fps RATE"
    LANDMARK_CSV = "landmarks as CSV", "--fps RATE --size WIDTHxHEIGHT"
    CLIP_TABLE = "a table of clips and labels", ""

    @property
    def title(self) -> str:
        return self.value[0]


_BY_SUFFIX = {".eaf": Form.ELAN, ".skeleton": Form.NTU, ".parquet": Form.PARQUET}


def with_suffix(files: Sequence[Path], suffixes: Collection[str]) -> list[Path]:
    return [path for path in files if path.suffix.lower() in suffixes]


def recognise(source: Path) -> Form | None:
    """The form of a file, or the first that is met on the way down through a folder. CSV counts last."""
    if not source.is_dir():
        return form_of_file(source) or (Form.CLIP_TABLE if _may_list_clips(source) else None)
    has_landmarks = has_table = has_videos = False
    for _, files in walk(source):
        for form in itertools.chain(map(form_of_file, files), [form_of_series(files)]):
            if form and form is not Form.LANDMARK_CSV:
                return form
            has_landmarks |= form is Form.LANDMARK_CSV
        has_table = has_table or any(map(_may_list_clips, files))
        has_videos |= bool(with_suffix(files, VIDEO_SUFFIXES))
    if has_landmarks:
        return Form.LANDMARK_CSV
    return Form.CLIP_TABLE if has_table and has_videos else None


def _may_list_clips(path: Path) -> bool:
    return path.suffix.lower() in TABLE_SUFFIXES and "start_s" not in first_row(path) and path.name != "events.csv"


def form_of_file(path: Path) -> Form | None:
    suffix = path.suffix.lower()
    if suffix == ".json":
        with opened_text(path) as file:
            return Form.LABEL_STUDIO if _LABEL_STUDIO_KEY.search(file.read(_JSON_START)) else None
    if suffix in TABLE_SUFFIXES:
        names = [cell.strip().casefold() for cell in first_row(path)]
        has_axes = sum("x" in re.findall("[a-z]+", name) for name in names) > 1
        holds_landmarks = "landmark_index" in names or has_axes or len(names) >= _LEAST_LANDMARK_COLUMNS
        return Form.LANDMARK_CSV if holds_landmarks else None
    return _BY_SUFFIX.get(suffix)


def form_of_series(files: Sequence[Path]) -> Form | None:
    arrays = with_suffix(files, [".npy"])
    if frame_numbers(arrays) and _is_one_frame(arrays[0]):
        return Form.NPY_FRAMES
    return Form.FRAMES if frame_numbers(with_suffix(files, PHOTO_SUFFIXES)) else None


def _is_one_frame(path: Path) -> bool:
    try:
        return bool(np.load(path, mmap_mode="r", allow_pickle=False).ndim < 3)
    except (ValueError, EOFError, AttributeError):
        return False


def convert_advice(source: Path, form: Form) -> str:
    join = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
    return f"gestlet convert {join([str(source)])} -o FOLDER {form.value[1]}".strip()


def refuse_other_form(source: Path, *, part: Path | None = None, unless: Form | None = None) -> None:
    """For a reader that cannot use `source`, or this `part` of it: if that is in a known form, say so."""
    try:
        form = recognise(part or source) if source.exists() else None
    except (InputError, OSError):
        return  # the reader's own message is then the better one
    if form and form is not unless:
        raise InputError(f"{source} holds {form.title}. Convert it first: {convert_advice(source, form)}")
