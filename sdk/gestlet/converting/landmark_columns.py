"""Tells from a header such as `x1,y1,z1,v1` or `left_hand_0_x` which column holds which landmark."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from gestlet.converting.landmarks import PART_SIZES
from gestlet.errors import InputError
from gestlet.skeletons import HAND, MEDIAPIPE_33

_AXES = {"x": 0, "y": 1, "z": 2, "v": 3, "vis": 3, "visibility": 3}
_PART_WORDS = {
    "face": [{"face"}],
    "pose": [{"pose"}, {"body"}],
    "left_hand": [{"left", "hand"}, {"lefthand"}, {"lh"}],
    "right_hand": [{"right", "hand"}, {"righthand"}, {"rh"}],
}
# Where the columns name no part, the number of points tells. The order is that of MediaPipe Holistic's results.
_BY_COUNT = {
    21: ["hand"],
    33: ["pose"],
    42: ["left_hand", "right_hand"],
    75: ["pose", "left_hand", "right_hand"],
    501: ["pose", "face"],
    543: ["pose", "face", "left_hand", "right_hand"],
}

_Words = tuple[str, ...]
"""A column's name without its axis."""


def landmark_columns(header: Sequence[str], path: Path) -> dict[str, list[list[int]]]:
    """For each part but the face, and each of its points in MediaPipe's order, the columns of x, y, z, visibility."""
    columns: dict[_Words, dict[int, int]] = defaultdict(dict)
    for place, name in enumerate(header):
        words = re.findall("[a-z]+|[0-9]{1,9}", name.casefold())
        axes = [word for word in words if word in _AXES]
        if len(axes) == 1:
            columns[tuple(word for word in words if word not in _AXES)][_AXES[axes[0]]] = place
    parts = {}
    for part, points in _by_part([words for words, axes in columns.items() if {0, 1} <= axes.keys()], path).items():
        if part == "face":
            continue
        if len(points) != PART_SIZES[part]:
            raise InputError(f"{path} has {len(points)} points of {part}, where MediaPipe has {PART_SIZES[part]}.")
        width = next(axis for axis in range(5) if any(axis not in columns[words] for words in points))
        parts[part] = [[columns[words][axis] for axis in range(width)] for words in _in_order(points, part, path)]
    return parts


def _by_part(points: list[_Words], path: Path) -> dict[str, list[_Words]]:
    named: dict[str, list[_Words]] = defaultdict(list)
    for words in points:
        fitting = (part for part, ways in _PART_WORDS.items() if any(way <= set(words) for way in ways))
        named[next(fitting, "")].append(words)
    unnamed = named.pop("", [])
    if not unnamed and named:
        return named
    if len(unnamed) not in _BY_COUNT or named.keys() & _BY_COUNT[len(unnamed)]:
        raise InputError(
            f"{path} has columns for {len(points)} points, which are not MediaPipe's: those are "
            f"{', '.join(map(str, _BY_COUNT))}. Name the columns as in x0,y0,z0 or left_hand_0_x in the first row."
        )
    unnamed = _by_number(unnamed) or unnamed
    for part in _BY_COUNT[len(unnamed)]:
        named[part], unnamed = unnamed[: PART_SIZES[part]], unnamed[PART_SIZES[part] :]
    return named


def _by_number(points: list[_Words]) -> list[_Words]:
    """Sorted, if nothing but numbers tells the points apart. Otherwise empty."""
    if len({tuple(word for word in words if not word.isdecimal()) for words in points}) > 1:
        return []
    return sorted(points, key=lambda words: [int(word) for word in words if word.isdecimal()])


def _in_order(points: list[_Words], part: str, path: Path) -> list[_Words]:
    if numbered := _by_number(points):
        return numbered
    ordered = []
    for joint in (MEDIAPIPE_33 if part == "pose" else HAND).joints:
        fitting = [words for words in points if set(joint.split("_")) <= set(words)]
        if not fitting:
            raise InputError(f"{path} has no column for MediaPipe's {joint} of {part}. Name or number the points.")
        ordered.append(min(fitting, key=len))  # left_eye_inner has the words of left_eye too
    return ordered
