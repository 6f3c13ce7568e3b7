"""Writes an events.csv from time spans, and copies the videos that they refer to beside it."""

import csv
import math
import shutil
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from gestlet.converting import elan, label_studio
from gestlet.converting.annotations import Annotated
from gestlet.converting.data_folder import DataFolder
from gestlet.converting.options import Options
from gestlet.converting.video_finder import VideoFinder
from gestlet.data.events_csv import COLUMNS, MAX_BYTES, MAX_LINES, clean_label
from gestlet.data.folders import walk
from gestlet.data.other_forms import Form, form_of_file
from gestlet.errors import InputError

_DECIMALS = 4
_MAX_LABEL_LENGTH = 1000

_Event = tuple[float, float, str]


def write(source: Path, form: Form, options: Options, folder: DataFolder) -> None:
    if options.table or options.label is not None:
        raise InputError(f"{source} holds {form.title}, which have their labels. Leave out --table and --label.")
    files = [path for _, inner in walk(source) for path in inner] if source.is_dir() else [source]
    finder = VideoFinder(options.media or (source if source.is_dir() else source.parent))
    read = elan.read if form is Form.ELAN else label_studio.read
    events: dict[Path, list[_Event]] = {}
    named_by: dict[Path, str] = {}
    for path in (path for path in files if form_of_file(path) is form):
        for annotated in read(path, options, folder):
            video, offset_s = finder.find(annotated, path)
            if video in events:
                raise InputError(f"{annotated.where} and {named_by[video]} both annotate {video}. Keep one of them.")
            named_by[video] = annotated.where
            events[video] = sorted(_events(annotated, offset_s, folder))
    copies = {video: folder.add_recording(video) for video in events}
    _write_table(folder.root / "events.csv", {copies[video].name: own for video, own in events.items()}, source)
    for video, copy in folder.progress.track(copies.items(), "Copying", len(copies)):
        shutil.copyfile(video, copy)


def _events(annotated: Annotated, offset_s: float, folder: DataFolder) -> Iterator[_Event]:
    seen = set()
    for span in annotated.spans:
        start_s, end_s = (round(time_s + offset_s, _DECIMALS) for time_s in (span.start_s, span.end_s))
        label = clean_label(span.label)
        where = f"{annotated.where} at {span.start_s:g} s"
        if not 0 <= start_s <= end_s < math.inf:
            raise InputError(f"{annotated.where} has a span from {start_s:g} s to {end_s:g} s. Correct it.")
        if len(label) > _MAX_LABEL_LENGTH:
            raise InputError(f"{where} has a label of over {_MAX_LABEL_LENGTH:,} characters. Shorten it.")
        if not label or start_s == end_s:
            folder.leave_out("span(s) without a label or a length, whose time now counts as none", where)
        elif (start_s, end_s, label) not in seen:  # a sign with two hands is often on two tiers
            seen.add((start_s, end_s, label))
            yield start_s, end_s, folder.add_example(label, where, as_folder=False)


def _write_table(path: Path, events: dict[str, list[_Event]], source: Path) -> None:
    rows = dict.fromkeys(
        (unicodedata.normalize("NFC", name), label, start_s, end_s)
        for name, own in events.items()
        for start_s, end_s, label in own
    )
    with path.open("w", encoding="utf-8-sig", newline="") as file:  # the mark tells Excel that it is UTF-8
        csv.writer(file).writerows([COLUMNS, *rows])
    if len(rows) >= MAX_LINES or path.stat().st_size > MAX_BYTES:
        raise InputError(
            f"{source} has more spans than an events.csv may hold: {MAX_LINES:,} rows, or {MAX_BYTES >> 20} MB. "
            "Convert it in parts."
        )
