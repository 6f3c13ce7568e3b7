"""Reads events.csv, as people type it and as spreadsheets save it."""

import csv
import itertools
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from gestlet.data.spans import NONE, Span
from gestlet.errors import InputError

COLUMNS = ("file", "label", "start_s", "end_s")
MAX_BYTES = 32 << 20
MAX_LINES = 500_000
"""A row takes about 400 bytes of memory, however short it is."""
MAX_LINE_LENGTH = 100_000
"""Each comma makes a cell, which takes many times its one byte."""

# The optional column `held` says whether a row is a held pose. Spreadsheets write TRUE and FALSE.
_YES = ("yes", "y", "true", "1", "x")
_NO = ("no", "n", "false", "0")

_TITLE_LINES = 20  # the header must be among these

# [[hours:]minutes:]seconds, perhaps followed by "s".
_TIME = re.compile(r"(?:(?:(\d+):)?(\d+):)?\+?(\d+\.?\d*(?:e[+-]?\d{1,2})?|\.\d+) ?s?", re.IGNORECASE)
# Thousands are grouped beyond doubt where another mark gives the decimals, or where the mark is a space.
_GROUPED = re.compile(r"\d{1,3}([,. '])\d{3}(?:(?!\1)[,.]\d+|(?<= \d{3}))")
_UNSEEN = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1f\x7f\u200b\ufeff]")  # colour codes and controls


@dataclass(frozen=True, slots=True)
class EventRow:
    file: str
    span: Span
    where: str
    """The file and line, for messages."""
    held: bool | None = None
    """None where the file does not say."""


def clean_label(text: str) -> str:
    """One spelling for what looks the same: macOS and Windows store accents differently."""
    label = " ".join(unicodedata.normalize("NFC", _UNSEEN.sub("", text)).split())
    return NONE if label.casefold() == NONE else label


def read_events(path: Path) -> list[EventRow]:
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is larger than {MAX_BYTES >> 20} MB. Split the recordings over several folders.")
    try:
        _check_lines(path)
        return list(_rows(path))
    except (UnicodeDecodeError, csv.Error) as error:
        raise InputError(f'{path} is not UTF-8 text ({error}). Save it as "CSV UTF-8".') from error


def _lines(path: Path) -> Iterator[str]:
    with path.open(encoding="utf-8-sig") as file:
        yield from file


def _check_lines(path: Path) -> None:
    """A quick pass that keeps nothing. The empty rows with which a spreadsheet may end do not count."""
    count = 0
    for number, line in enumerate(_lines(path), 1):
        if len(line) > MAX_LINE_LENGTH:
            raise InputError(f"{path}, line {number} has over {MAX_LINE_LENGTH:,} characters. Put one event on a line.")
        if line.strip(",;\t \n"):
            count += 1
        if count > MAX_LINES:
            raise InputError(f"{path} has over {MAX_LINES:,} rows. Split the recordings over several folders.")


def _rows(path: Path) -> Iterator[EventRow]:
    header_line, delimiter, names = _find_header(list(itertools.islice(_lines(path), _TITLE_LINES)), path)
    reader = csv.reader(itertools.islice(_lines(path), header_line, None), delimiter=delimiter, skipinitialspace=True)
    for raw_cells in reader:
        cells = [cell.strip() for cell in raw_cells]
        # Pasted text may bring a code fence along, and joined files repeat their header.
        if any(cells) and cells != ["```"] and _names(cells) != names:
            yield _row(cells, names, delimiter, f"{path}, line {header_line + reader.line_num}")


def _names(cells: list[str]) -> list[str]:
    names = [re.sub(r"[\s-]+", "_", cell.strip().casefold()) for cell in cells]
    while names and not names[-1]:
        names.pop()
    return names


def _find_header(lines: list[str], path: Path) -> tuple[int, str, list[str]]:
    """The header tells the delimiter. Titles may stand above it."""
    for number, line in enumerate(lines, 1):
        for delimiter in ",;\t":
            names = _names(next(csv.reader([line], delimiter=delimiter, skipinitialspace=True)))
            if all(names.count(column) == 1 for column in COLUMNS):
                return number, delimiter, names
    raise InputError(f"{path} has no header with each of the columns {','.join(COLUMNS)}. Put one on its first line.")


def _row(cells: list[str], names: list[str], delimiter: str, where: str) -> EventRow:
    if any(cells[len(names) :]):
        raise InputError(f"{where} has more cells than the header. Write decimals with a point, or quote them.")
    values = dict(zip(names, cells, strict=False))
    empty = [column for column in COLUMNS if not values.get(column)]
    if empty:
        raise InputError(f"{where} has no {empty[0]}. Fill it in, or delete the row.")
    start_s = _seconds(values["start_s"], delimiter, f"{where}: start_s")
    end_s = _seconds(values["end_s"], delimiter, f"{where}: end_s")
    if end_s <= start_s:
        raise InputError(f"{where}: the gesture ends at {end_s:g} s, not after its start at {start_s:g} s. Correct it.")
    file = unicodedata.normalize("NFC", values["file"]).replace("\\", "/").removeprefix("./")
    held = _yes_or_no(values.get("held", ""), f"{where}: held")
    return EventRow(file, Span(clean_label(values["label"]), start_s, end_s, bool(held)), where, held)


def _yes_or_no(text: str, where: str) -> bool | None:
    if not text:
        return None
    if text.casefold() not in _YES + _NO:
        raise InputError(f"{where} is {text!r}. Write yes for a held pose, no for a movement, or nothing.")
    return text.casefold() in _YES


def _seconds(text: str, delimiter: str, where: str) -> float:
    if delimiter == "," and re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
        raise InputError(f"{where} is {text!r}, whose comma may mark decimals or thousands. Write it with a point.")
    plain = unicodedata.normalize("NFKC", text)
    grouped = _GROUPED.fullmatch(plain)
    if grouped:
        plain = plain.replace(grouped[1], "")
    match = _TIME.fullmatch(plain.replace(",", "."))
    if not match or (match[2] and float(match[3]) >= 60):
        raise InputError(f"{where} is {text!r}, which is not a time. Write seconds (62.5) or minutes too (1:02.5).")
    hours, minutes, seconds = (float(part or 0) for part in match.groups())
    return hours * 3600 + minutes * 60 + seconds
