"""Turns MediaPipe's landmarks into the points that Gestlet's own tracker would give, and saves them."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from gestlet.arrays import Array
from gestlet.converting.data_folder import DataFolder, SourceClip
from gestlet.converting.options import Options
from gestlet.data.hints import NO_HINTS
from gestlet.data.keypoint_files import keypoint_recording, write_keypoints
from gestlet.errors import InputError
from gestlet.keypoints.mediapipe_results import VISIBLE
from gestlet.skeletons import BODY, HAND, HANDS, MEDIAPIPE_33, Skeleton, to_body

MAX_FRAMES = 200_000
PART_SIZES = {"pose": 33, "face": 468, "left_hand": 21, "right_hand": 21, "hand": 21}

Parts = Mapping[str, Array]
"""The landmarks [T, J, 2 to 4] of some of the parts in PART_SIZES: x, y, z and visibility."""


def parts_from_rows(
    frames: Array, rows: Mapping[str, Array], indices: Array, values: Array, path: Path
) -> tuple[Array, Parts]:
    """The frames' numbers and the parts, from a table of one landmark a row. `rows` marks those of each part."""
    if not (np.isfinite(frames).all() and np.isfinite(indices).all()):
        raise InputError(f"{path} has a row without a frame or a landmark_index. Fill it in, or delete the row.")
    numbers, places = np.unique(frames, return_inverse=True)
    if len(numbers) > MAX_FRAMES:
        raise InputError(f"{path} has {len(numbers):,} frames, and the limit is {MAX_FRAMES:,}. Split it.")
    parts = {}
    for part, own in rows.items():
        if part == "face" or not own.any():
            continue
        size = PART_SIZES[part]
        if indices[own].min() < 0 or indices[own].max() >= size:
            raise InputError(f"{path} has a landmark_index of {part} outside 0 to {size - 1}, unlike MediaPipe's.")
        joints = indices[own].astype(int)
        if np.bincount(places[own] * size + joints).max() > 1:
            raise InputError(f"{path} has a landmark of {part} twice in one frame. Give each clip a file of its own.")
        parts[part] = np.full((len(numbers), size, values.shape[1]), np.nan, np.float32)
        parts[part][places[own], joints] = values[own]
    return numbers.astype(np.float64), parts


def save_landmarks(clip: SourceClip, times_s: Array, parts: Parts, options: Options, folder: DataFolder) -> None:
    size = options.needed_size(clip.path)
    found = {part: _in_pixels(values, size, part) for part, values in parts.items() if part != "face"}
    wanted = options.parts.split("+") if options.parts else []
    groups: dict[str, tuple[Array, Skeleton]] = {}
    if "pose" in found:
        groups["body"] = to_body(found["pose"], MEDIAPIPE_33), BODY
    if "hand" in found:
        groups["hands"] = found["hand"], HAND
    elif hands := [found[side] for side in ("left_hand", "right_hand") if side in found]:
        absent = np.full_like(hands[0], np.nan)
        groups["hands"] = np.concatenate([found.get("left_hand", absent), found.get("right_hand", absent)], 1), HANDS
    if not groups or not groups.keys() >= set(wanted):
        has = " and ".join(groups) or "neither a body nor hands"
        raise InputError(f"{clip.path} has the landmarks of {has}, so it cannot give {options.parts or 'any'}.")
    points, skeletons = zip(*(groups[name] for name in wanted or groups), strict=True)
    axes = min(part.shape[2] for part in points)
    joined = np.concatenate([part[..., :axes] for part in points], 1)
    save_points(clip, times_s, joined, sum(skeletons[1:], skeletons[0]), folder)


def _in_pixels(values: Array, size: tuple[int, int], part: str) -> Array:
    width, height = size
    points: Array = values[..., :3].astype(np.float32)
    points[~points[..., :2].any(-1)] = np.nan  # scripts write zeros for a part that was not found
    if part == "pose" and values.shape[-1] == 4:  # a hand's visibility is always 0
        points[values[..., 3] < VISIBLE] = np.nan
    points *= np.array([width, height, width], np.float32)[: points.shape[-1]]  # depth is on the scale of x
    return points


def save_points(clip: SourceClip, times_s: Array, points: Array, skeleton: Skeleton, folder: DataFolder) -> None:
    if not np.isfinite(points).all(-1).any():
        folder.leave_out("clip(s) in which nobody was found", clip.path)
        return
    arrays = {"points": points, "time_s": times_s, "joints": skeleton.joints, "parents": skeleton.parents}
    checked = keypoint_recording({name: np.asarray(array) for name, array in arrays.items()}, str(clip.path), NO_HINTS)
    write_keypoints(folder.add_clip(clip, ".npz"), checked.times_s, checked.points, skeleton)
