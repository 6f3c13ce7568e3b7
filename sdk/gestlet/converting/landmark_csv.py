"""Reads landmarks from CSV: MediaPipe's, with one frame or one landmark in each row, or a log of Kinect's."""

import itertools
import re
from array import array
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from gestlet.arrays import Array
from gestlet.converting.clip_table import CLIP_COLUMNS, LABEL_COLUMNS, PERSON_COLUMNS, column
from gestlet.converting.data_folder import DataFolder, SourceClip
from gestlet.converting.landmark_columns import landmark_columns
from gestlet.converting.landmarks import MAX_FRAMES, PART_SIZES, parts_from_rows, save_landmarks, save_points
from gestlet.converting.options import Options
from gestlet.data.text_files import first_row, table_rows
from gestlet.errors import InputError
from gestlet.skeletons import BODY

_Row = tuple[int, list[str]]

_FRAME_COLUMNS = ("frame", "frame_id", "frame_index", "frame_idx", "frame_number")
_SECONDS_IN = {"time_s": 1, "timestamp_s": 1, "time_ms": 1e-3, "timestamp_ms": 1e-3}
_MISSING = ("", "na", "n/a", "#n/a", "none", "null")
_KINECT_COLUMNS = 101  # a time, and then the number, x, y and z of 25 joints


def write(clip: SourceClip, options: Options, folder: DataFolder) -> None:
    header = first_row(clip.path)
    if column(header, ["landmark_index"]) is not None:
        _write_landmark_rows(clip, header, options, folder)
    elif any("x" in cell.casefold() for cell in header[1:]):
        _write_frame_rows(clip, header, options, folder)
    elif _is_kinect_row(header):
        _write_kinect_log(clip, folder)
    else:
        raise InputError(
            f"{clip.path} is a table of {len(header)} columns whose first row names no landmarks, so it is not read. "
            "If each row is a frame of MediaPipe's landmarks, add a header as in label,x0,y0,z0,x1,y1,z1."
        )


def _is_kinect_row(cells: list[str]) -> bool:
    joints = [re.sub(r"[.,]0*$", "", cell) for cell in cells[1:_KINECT_COLUMNS:4]]
    return joints == list(map(str, range(len(BODY)))) and not any(cells[_KINECT_COLUMNS:])


def _write_kinect_log(clip: SourceClip, folder: DataFolder) -> None:
    names = [f"column {place + 1}" for place in range(_KINECT_COLUMNS)]
    values = _frames(_checked_rows(clip.path, names), range(_KINECT_COLUMNS), names, clip.path)
    save_points(clip, values[:, 0], values[:, 1:].reshape(-1, len(BODY), 4)[..., 1:], BODY, folder)


def _write_frame_rows(clip: SourceClip, header: list[str], options: Options, folder: DataFolder) -> None:
    parts = landmark_columns(header, clip.path)
    places = [place for points in parts.values() for point in points for place in point]
    unit = next((name for name in _SECONDS_IN if column(header, [name]) is not None), None)
    clock = column(header, [unit] if unit else _FRAME_COLUMNS)
    if clock is not None:
        places.append(clock)
    if not unit:
        options.check_fps_and_size(clip.path)
    step_s = _SECONDS_IN[unit] if unit else 1 / options.needed_fps(clip.path)
    for own, rows in _clips(clip, header, options):
        values = _frames(rows, places, header, clip.path)
        ticks = np.arange(len(values)) if clock is None else values[:, -1]
        restarts = np.flatnonzero(np.diff(ticks) < 0) + 1  # where the count starts again, another take begins
        for take, times_s in zip(np.split(values, restarts), np.split(ticks * step_s, restarts), strict=True):
            if len(take) == 1:
                folder.leave_out("lone row(s), which are not the frames of a clip", f"in {clip.path}")
            else:
                save_landmarks(own, times_s, _split_parts(take, parts), options, folder)


def _split_parts(values: Array, parts: dict[str, list[list[int]]]) -> dict[str, Array]:
    found = {}
    for part, points in parts.items():
        own, values = np.split(values, [len(points) * len(points[0])], 1)
        found[part] = own.reshape(len(own), len(points), -1)
    return found


def _write_landmark_rows(clip: SourceClip, header: list[str], options: Options, folder: DataFolder) -> None:
    kind = column(header, ["type"])
    wanted = [
        column(header, names) for names in (_FRAME_COLUMNS, ["landmark_index"], ["x"], ["y"], ["z"], ["visibility"])
    ]
    places = [place for place in itertools.takewhile(lambda place: place is not None, wanted) if place is not None]
    if kind is None or len(places) < 4:
        raise InputError(
            f"{clip.path} has one landmark in each row, so it needs the columns frame,type,landmark_index,x,y."
        )
    options.check_fps_and_size(clip.path)
    for own, rows in _clips(clip, header, options):
        kinds: list[str] = []
        values = _numbers(_noting_kinds(rows, kind, kinds), places, header, clip.path)
        named = np.array(kinds, object)
        masks = {part: named == part for part in PART_SIZES}
        numbers, parts = parts_from_rows(values[:, 0], masks, values[:, 1], values[:, 2:], clip.path)
        save_landmarks(own, numbers / options.needed_fps(clip.path), parts, options, folder)


def _noting_kinds(rows: Iterator[_Row], place: int, kinds: list[str]) -> Iterator[_Row]:
    """Pass on the rows that are not of the face, and add the type of each to `kinds`."""
    for line, cells in rows:
        kind = cells[place].strip().casefold()
        if kind != "face":
            kinds.append(kind)
            yield line, cells


def _clips(clip: SourceClip, header: list[str], options: Options) -> Iterator[tuple[SourceClip, Iterator[_Row]]]:
    """Rows that follow each other with the same label, clip and person are one clip."""
    places = [column(header, names) for names in (LABEL_COLUMNS, CLIP_COLUMNS, PERSON_COLUMNS)]
    if options.label is not None or options.table:
        places[0] = None
    groups = itertools.groupby(
        _checked_rows(clip.path, header),
        lambda row: ["" if place is None else row[1][place].strip() for place in places],
    )
    for (label, name, person), rows in groups:
        yield replace(clip, label=label or clip.label, name=name or clip.name, person=person or clip.person), rows


def _checked_rows(path: Path, header: list[str]) -> Iterator[_Row]:
    for line, cells in table_rows(path):
        if len(cells) < len(header) or any(cells[len(header) :]):
            raise InputError(
                f"{path}, line {line} has {len(cells)} cells in place of {len(header)}. "
                "Leave the cells of a missing point empty, and write decimals with a point, or quote them."
            )
        if cells != header:  # joined files repeat it
            yield line, cells


def _frames(rows: Iterator[_Row], places: Sequence[int], header: Sequence[str], path: Path) -> Array:
    values = _numbers(itertools.islice(rows, MAX_FRAMES + 1), places, header, path)
    if len(values) > MAX_FRAMES:
        raise InputError(f"{path} has a clip of over {MAX_FRAMES:,} frames, which is the limit. Split it.")
    return values


def _numbers(rows: Iterator[_Row], places: Sequence[int], header: Sequence[str], path: Path) -> Array:
    """The cells at `places`, as [rows, places]."""
    values = array("d")
    for line, cells in rows:
        for place in places:
            try:
                values.append(float(cells[place].replace(",", ".")))
            except ValueError:
                if cells[place].strip().casefold() not in _MISSING:
                    raise InputError(
                        f"{path}, line {line}: {header[place]} is {cells[place]!r:.40}, which is not a number."
                    ) from None
                values.append(np.nan)
    return np.array(values).reshape(-1, max(len(places), 1))
