"""Reads the .skeleton files of NTU RGB+D."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from gestlet.arrays import Array
from gestlet.data.text_files import text_lines
from gestlet.errors import InputError
from gestlet.skeletons import BODY

NTU_NAME = re.compile(r"S\d{3}C\d{3}(?P<person>P\d{3})R\d{3}(?P<action>A\d{3})")
MAX_FRAMES = 200_000

_FPS = 30  # Kinect v2 has no other rate
_BODY_VALUES = 10  # its id comes first
_JOINT_VALUES = 12  # x, y and z come first, and last the tracking state, which is 0 for a joint that was not found

_Bodies = dict[str, dict[int, Array]]
"""For each body's id, its points in each frame that shows it."""

_logger = logging.getLogger("gestlet")


def read_ntu(path: Path) -> tuple[dict[str, Array], int]:
    """The arrays of a keypoint file, for the body that moves most, and how many bodies there are."""
    rows = (line.replace(",", ".").split() for line in text_lines(path) if line.strip())
    try:
        count, bodies = _bodies(rows)
    except InputError:
        raise
    except ValueError as error:
        raise InputError(f"{path} is not a .skeleton file as NTU RGB+D has them: {error}.") from error
    points = np.full((max(count, 1), len(BODY), 3), np.nan, np.float32)
    for frame, joints in _actor(bodies).items():
        points[frame] = joints
    skeleton: dict[str, Array] = {"joints": np.array(BODY.joints), "parents": np.array(BODY.parents)}
    return {"points": points, "time_s": np.arange(len(points)) / _FPS, **skeleton}, len(bodies)


def ntu_arrays(path: Path) -> dict[str, Array]:
    arrays, bodies = read_ntu(path)
    if bodies > 1:
        _logger.warning("Of several bodies in a .skeleton file, the one that moves most is read.", extra={"once": True})
    return arrays


def _bodies(rows: Iterator[list[str]]) -> tuple[int, _Bodies]:
    def take(length: int, what: str) -> list[str]:
        row = next(rows, None)
        if row is None:
            raise ValueError(f"it is cut off before {what}")
        if len(row) != length:
            raise ValueError(f"{what} has {len(row)} values in place of {length}")
        return row

    count = int(take(1, "the number of frames")[0])
    if not 0 <= count <= MAX_FRAMES:
        raise ValueError(f"it states {count:,} frames, and the limit is {MAX_FRAMES:,}")
    bodies: _Bodies = defaultdict(dict)
    for frame in range(count):
        where = f"in frame {frame + 1}"
        for _ in range(int(take(1, f"the number of bodies {where}")[0])):
            body = take(_BODY_VALUES, f"a body {where}")[0]
            if take(1, f"the number of joints {where}") != [str(len(BODY))]:
                raise ValueError(f"a body {where} does not have {len(BODY)} joints")
            joints = [take(_JOINT_VALUES, f"a joint {where}") for _ in BODY.joints]
            bodies[body][frame] = np.array([row[:3] if row[-1] != "0" else ["nan"] * 3 for row in joints], np.float32)
    if next(rows, None):
        raise ValueError(f"it goes on after its {count} frames")
    return count, bodies


def _actor(bodies: _Bodies) -> dict[int, Array]:
    """Kinect takes furniture for a body now and then, so one that is seen only briefly does not count."""
    longest = max(map(len, bodies.values()), default=0)
    lasting = [frames for frames in bodies.values() if 2 * len(frames) >= longest]
    return max(lasting, key=_movement, default={})


def _movement(frames: dict[int, Array]) -> float:
    return float(np.ma.masked_invalid(np.stack(list(frames.values()))).var(0).filled(0).sum())
