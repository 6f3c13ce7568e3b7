"""Opens text as editors, Windows and spreadsheets save it."""

import codecs
import csv
import itertools
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from gestlet.errors import InputError

MAX_BYTES = 256 << 20
MAX_LINE_LENGTH = 1_000_000

_DELIMITERS = "\t;,"  # the comma comes last, since it may mark decimals between the others


@contextmanager
def opened_text(path: Path) -> Iterator[TextIO]:
    if not path.is_file():
        raise InputError(f"{path} is {'not a file' if path.exists() else 'missing'}. Check the path.")
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is larger than {MAX_BYTES >> 20} MB, the limit for a text file. Split it.")
    try:
        with path.open(encoding=_encoding(path)) as file:
            yield file
    except UnicodeError as error:
        raise InputError(f"{path} is neither UTF-8 nor UTF-16 text ({error}). Save it as UTF-8.") from error


def _encoding(path: Path) -> str:
    with path.open("rb") as file:
        start = file.read(2)
    if start in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
        return "utf-16"
    if b"\0" in start:
        return "utf-16-le" if start[0] else "utf-16-be"
    return "utf-8-sig"


def text_lines(path: Path) -> Iterator[str]:
    with opened_text(path) as file:
        while line := file.readline(MAX_LINE_LENGTH + 1):
            if len(line) > MAX_LINE_LENGTH:
                raise InputError(f"{path} has a line of over {MAX_LINE_LENGTH:,} characters, which is the limit.")
            yield line


def table_rows(path: Path) -> Iterator[tuple[int, list[str]]]:
    """The line number and the cells of each row that is not empty. The first row tells the delimiter."""
    lines = text_lines(path)
    start = next(((number, line) for number, line in enumerate(lines) if _is_row(line)), None)
    if not start:
        return
    skipped, first = start
    delimiter = next((mark for mark in _DELIMITERS if mark in first), ",")
    reader = csv.reader(itertools.chain([first], lines), delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells):
                yield skipped + reader.line_num, cells
    except csv.Error as error:
        where = f"{path}, line {skipped + reader.line_num}"
        raise InputError(f"{where} is not a row of a table ({error}). Check its quotation marks.") from error


def _is_row(line: str) -> bool:
    return bool(line.strip()) and not line.startswith("sep=")  # with which a file may tell Excel its delimiter


def first_row(path: Path) -> list[str]:
    return next((cells for _, cells in table_rows(path)), [])
