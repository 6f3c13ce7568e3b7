"""Keypoint files: .npz with `points`, `time_s`, `joints` and `parents`, a bare .npy, or NTU's .skeleton."""

import functools
import math
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gestlet.arrays import Array
from gestlet.clock import MAX_GAP_S
from gestlet.data.hints import NO_HINTS, FileHints
from gestlet.data.layouts import in_layout
from gestlet.data.ntu_skeletons import ntu_arrays
from gestlet.errors import InputError
from gestlet.outputs.atomic import check_replaceable, staged
from gestlet.skeletons import MAX_JOINTS, NAMED, Skeleton
from gestlet.version import __version__

MAX_BYTES = 512 << 20
"""The most that a keypoint file may unpack to."""

_READ_ERRORS = (ValueError, TypeError, OSError, EOFError, zipfile.BadZipFile, zlib.error)
_VALUES_AT_ONCE = 1 << 20  # so that checking a long recording takes little memory beside it
_shared_skeleton = functools.lru_cache(Skeleton)  # the clips of a data set then hold one, and not one each


@dataclass(frozen=True, slots=True)
class KeypointRecording:
    times_s: Array
    """From 0, rising."""
    points: Array
    """float32 [T, J, 2 or 3], NaN where missing."""
    skeleton: Skeleton


def is_keypoint_file(path: Path) -> bool:
    return path.suffix.lower() in (".npz", ".npy", ".skeleton")


def load_arrays(path: Path) -> dict[str, Array]:
    """Read an .npz, or an .npy as `points`. Pickles are refused, as is anything past MAX_BYTES."""
    try:
        loaded = np.load(path, mmap_mode="r", allow_pickle=False)
        if isinstance(loaded, np.ndarray):
            _check_size(loaded.nbytes)
            del loaded  # the map would take as much address space again
            return {"points": np.load(path, allow_pickle=False)}
        with loaded:
            _check_size(sum(member.file_size for member in loaded.zip.infolist()))
            return {name: np.asarray(loaded[name]) for name in loaded.files}
    except MemoryError as error:
        raise _too_large(str(path)) from error
    except _READ_ERRORS as error:
        reason = "it holds pickled objects or is not a NumPy file" if "pickle" in str(error).lower() else error
        raise InputError(
            f"{path} cannot be read as keypoints ({reason}). Save plain arrays with numpy.savez."
        ) from error


def _too_large(name: str) -> InputError:
    return InputError(f"There is not enough memory to read {name}. Split it into smaller files.")


def _check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise ValueError(f"it unpacks to {size >> 20} MB, and the limit is {MAX_BYTES >> 20} MB; split it")


def read_keypoints(path: Path, hints: FileHints = NO_HINTS) -> KeypointRecording:
    arrays = ntu_arrays(path) if path.suffix.lower() == ".skeleton" else load_arrays(path)
    if path.suffix.lower() == ".npy" and arrays["points"].ndim == 1:
        raise InputError(
            f"{path} holds one row of {len(arrays['points'])} values, as landmarks do that are kept as one .npy file "
            "a frame. Convert their folder first: gestlet convert SOURCE -o FOLDER --fps RATE --size WIDTHxHEIGHT"
        )
    return keypoint_recording(arrays, str(path), hints)


def check_keypoints_target(path: Path) -> None:
    if path.suffix != ".npz":
        raise InputError(f"A keypoint file's name ends in .npz, got {path}.")
    check_replaceable(path, b"gestlet_version", "Choose another name.")


def write_keypoints(path: Path, times_s: Array, points: Array, skeleton: Skeleton) -> None:
    check_keypoints_target(path)
    with staged(path) as fresh:
        np.savez_compressed(
            fresh,
            gestlet_version=__version__,  # first, where it marks the file as one that Gestlet may replace
            points=points,
            time_s=times_s,
            joints=skeleton.joints,
            parents=skeleton.parents,
        )


def keypoint_recording(arrays: Mapping[str, Array], name: str, hints: FileHints) -> KeypointRecording:
    """Check the arrays of one recording. `hints` stand in for its times and skeleton where it has none.

    Points that are float32 are not copied, and those that are not finite become NaN in place.
    """
    needed = ["points"]
    if not hints.fps:
        needed += ["time_s"]
    if not hints.layout:
        needed += ["joints", "parents"]
    missing = [key for key in needed if key not in arrays]
    if missing:
        raise InputError(
            f"{name} lacks {', '.join(missing)}. A keypoint file holds points, time_s, joints and parents; "
            f"for points alone, name the frame rate (--fps) and the layout (--layout {'|'.join(NAMED)})."
        )
    try:
        points = arrays["points"]
        if points.ndim != 3 or points.shape[2] not in (2, 3) or not len(points):
            raise ValueError(f"points must have the shape [frames, joints, 2 or 3], got {list(points.shape)}")
        if hints.layout and "joints" not in arrays:
            points, skeleton = in_layout(points, hints.layout)
        else:
            skeleton = _skeleton(arrays["joints"], arrays["parents"])
        if len(skeleton) != points.shape[1]:
            raise ValueError(f"it has {points.shape[1]} points a frame, but its layout has {len(skeleton)} joints")
        counted = np.arange(len(points)) / hints.fps if hints.fps and "time_s" not in arrays else arrays["time_s"]
        times_s = _checked_times(counted.astype(np.float64), len(points))
        points = points.astype(np.float32, copy=False)
        _blank_incomplete_points(points)
    except MemoryError as error:
        raise _too_large(name) from error
    except (ValueError, TypeError, KeyError) as error:
        raise InputError(f"{name} is not a usable keypoint file: {error}.") from error
    return KeypointRecording(times_s, points, skeleton)


def _skeleton(joints: Array, parents: Array) -> Skeleton:
    if max(joints.size, parents.size) > MAX_JOINTS:  # before each becomes a Python object
        raise ValueError(f"need 1 to {MAX_JOINTS} joints with one parent each, got {joints.size} and {parents.size}")
    return _shared_skeleton(tuple(joints.astype(str).tolist()), tuple(parents.astype(int).tolist()))


def _blank_incomplete_points(points: Array) -> None:
    for part in np.array_split(points, math.ceil(points.size / _VALUES_AT_ONCE)):
        part[~np.isfinite(part).all(2)] = np.nan


def _checked_times(times_s: Array, count: int) -> Array:
    if times_s.shape != (count,) or not np.isfinite(times_s).all():
        raise ValueError(f"time_s must hold one finite time for each of the {count} frames")
    spacing = np.diff(times_s)
    if count > 1 and (spacing.min() < 0 or not spacing.any()):
        raise ValueError(f"time_s must rise, and does not at frame {spacing.argmin() + 1}")
    if count > 1 and np.median(spacing) > MAX_GAP_S:
        raise ValueError(f"frames lie {np.median(spacing):g} apart, like milliseconds or less; give time_s in seconds")
    return np.asarray(times_s - times_s[0])
