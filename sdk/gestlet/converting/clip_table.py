"""Gives clips their labels from a table, such as Jester's or the train.csv of Kaggle's asl-signs."""

import itertools
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from gestlet.converting.data_folder import DataFolder, SourceClip
from gestlet.data.other_forms import TABLE_SUFFIXES, form_of_file, with_suffix
from gestlet.data.text_files import first_row, table_rows
from gestlet.errors import InputError

CLIP_COLUMNS = (
    "path",
    "file",
    "filename",
    "file_name",
    "folder",
    "clip",
    "clip_id",
    "video",
    "video_id",
    "sequence_id",
)
LABEL_COLUMNS = ("label", "sign", "class", "gesture", "action")
PERSON_COLUMNS = ("person", "participant_id", "participant", "subject", "signer")
MAX_ROWS = 1_000_000


def column(header: Sequence[str], wanted: Sequence[str]) -> int | None:
    """The place of the first of the `wanted` names that the header has."""
    names = [re.sub(r"[\s-]+", "_", cell.strip().casefold()) for cell in header]
    return next((names.index(name) for name in wanted if name in names), None)


def find_table(folder: Path) -> Path | None:
    files = [path for path in sorted(folder.iterdir()) if path.is_file() and not path.name.startswith(".")]
    tables = [path for path in with_suffix(files, TABLE_SUFFIXES) if not form_of_file(path) and _columns(path)]
    if len(tables) > 1:
        names = ", ".join(path.name for path in tables[:10])
        raise InputError(f"{folder} has several tables of clips and labels: {names}. Choose one with --table.")
    return tables[0] if tables else None


def labelled(clips: Sequence[SourceClip], table: Path, folder: DataFolder) -> list[SourceClip]:
    """The clips that the table names, by their name or by as much of their path as tells them apart."""
    by_ending = defaultdict(list)
    for clip in clips:
        for path in {clip.path.absolute(), clip.path.absolute().with_name(clip.name)}:
            for start in range(len(path.parts)):
                by_ending[_key("/".join(path.parts[start:]))].append(clip)
    found: dict[Path, SourceClip] = {}
    for where, name, label, person in _rows(table):
        matches = by_ending.get(_key(name), [])
        if len(matches) > 1:
            raise InputError(f"{where} may mean {matches[0].path} or {matches[1].path}. Give more of the path.")
        if not matches:
            folder.leave_out("row(s) whose clip is not there", f"{name!r} ({where})")
        elif label:
            clip = replace(matches[0], label=label, person=person or matches[0].person)
            if found.setdefault(clip.path, clip).label != label:
                raise InputError(f"{where} gives {name!r} a second label. Delete one of its rows.")
    if not found:
        raise InputError(f"{table} gives a label to none of the clips, such as {clips[0].path}. Check its names.")
    for clip in clips:
        if clip.path not in found:
            folder.leave_out("clip(s) without a label in the table", clip.path)
    return list(found.values())


def _key(name: str) -> str:
    return unicodedata.normalize("NFC", name).replace("\\", "/").removeprefix("./").strip("/")


def _columns(table: Path) -> tuple[int, int, int | None] | None:
    """Where the clip, the label and the person are. Two columns need no header."""
    header = first_row(table)
    if column(header, ["start_s"]) is not None:  # it lists events
        return None
    has_two_columns = len(header) >= 2 and not any(cell.strip() for cell in header[2:])
    return _named_columns(header) or ((0, 1, None) if has_two_columns else None)


def _named_columns(header: Sequence[str]) -> tuple[int, int, int | None] | None:
    clip, label = column(header, (*CLIP_COLUMNS, "id", "name")), column(header, LABEL_COLUMNS)
    return None if clip is None or label is None else (clip, label, column(header, PERSON_COLUMNS))


def _rows(table: Path) -> Iterator[tuple[str, str, str, str]]:
    """Each row's place for messages, its clip, its label and its person."""
    columns = _columns(table)
    if not columns:
        raise InputError(
            f"{table} is not a table of clips and labels. It needs just those two columns, "
            "or a header with the columns clip and label."
        )
    header = first_row(table)
    has_header = bool(_named_columns(header))
    if next(itertools.islice(table_rows(table), MAX_ROWS + has_header, None), None):
        raise InputError(f"{table} has over {MAX_ROWS:,} rows, which is the limit. Split it.")
    for line, cells in table_rows(table):
        where = f"{table}, line {line}"
        if any(cell.strip() for cell in cells[len(header) :]):
            raise InputError(f"{where} has more cells than the first row. Put a label with a comma in quotes.")
        if not (has_header and cells == header):
            name, label, person = (cells[at].strip() if at is not None and at < len(cells) else "" for at in columns)
            yield where, name, label, person
