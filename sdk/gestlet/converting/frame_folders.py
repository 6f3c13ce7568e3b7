"""Makes one clip of a folder that has a file for each frame: a picture, or MediaPipe's landmarks as .npy."""

from collections.abc import Collection
from contextlib import closing
from pathlib import Path

import numpy as np

from gestlet.arrays import Array
from gestlet.converting.data_folder import DataFolder, SourceClip
from gestlet.converting.landmarks import MAX_FRAMES, PART_SIZES, save_landmarks
from gestlet.converting.options import Options
from gestlet.data.folders import frame_numbers, walk
from gestlet.data.items import PHOTO_SUFFIXES
from gestlet.data.keypoint_files import load_arrays
from gestlet.data.other_forms import with_suffix
from gestlet.errors import InputError
from gestlet.outputs.video_file import video_writer
from gestlet.sources import frames

_QUALITY = 16  # x264's CRF, at which the loss cannot be seen
_LEAST_SIDE = 16

# For the number of values in a frame: its parts in order, each with the number of values in a point.
_HANDS = {"left_hand": 3, "right_hand": 3}
_LAYOUTS = {
    1662: {"pose": 4, "face": 3} | _HANDS,
    258: {"pose": 4} | _HANDS,
    225: {"pose": 3} | _HANDS,
    132: {"pose": 4},
    126: _HANDS,
    99: {"pose": 3},
    63: {"hand": 3},
}


def write_pictures(clip: SourceClip, options: Options, folder: DataFolder) -> None:
    fps = options.needed_fps(clip.path)
    files = _in_order(clip.path, PHOTO_SUFFIXES, folder)
    first = _picture(files[0], fps)
    if min(first.shape[:2]) < _LEAST_SIDE:
        raise InputError(f"{files[0]} has a side of under {_LEAST_SIDE} pixels, which is the least for a frame.")
    with video_writer(folder.add_clip(clip, ".mp4"), _QUALITY) as write:
        for index, path in enumerate(files):
            picture = _picture(path, fps) if index else first
            if picture.shape != first.shape:
                raise InputError(f"{path} differs in size from {files[0].name}, so they are not frames of one clip.")
            write(picture, index / fps)


def _picture(path: Path, fps: float) -> Array:
    with closing(frames(path, fps=fps)) as source:
        return np.ascontiguousarray(next(source).pixels)


def write_landmarks(clip: SourceClip, options: Options, folder: DataFolder) -> None:
    options.check_fps_and_size(clip.path)
    fps = options.needed_fps(clip.path)
    files = _in_order(clip.path, [".npy"], folder)
    rows: list[Array] = []
    for path in files:
        rows.append(_values(path))
        if len(rows[-1]) != len(rows[0]):
            raise InputError(f"{path} has {len(rows[-1])} values, but {files[0].name} has {len(rows[0])}.")
    values = np.stack(rows)
    parts = {}
    for part, width in _LAYOUTS[values.shape[1]].items():
        own, values = np.split(values, [PART_SIZES[part] * width], 1)
        parts[part] = own.reshape(len(files), -1, width)
    save_landmarks(clip, np.arange(len(files)) / fps, parts, options, folder)


def _values(path: Path) -> Array:
    values = load_arrays(path).get("points", np.empty(0))
    if values.size not in _LAYOUTS or values.dtype.kind not in "fiu":
        raise InputError(
            f"{path} holds {values.dtype} {list(values.shape)}, which is not one frame of MediaPipe's landmarks. "
            f"That has {', '.join(map(str, _LAYOUTS))} numbers."
        )
    return values.astype(np.float32).ravel()


def _in_order(source: Path, suffixes: Collection[str], folder: DataFolder) -> list[Path]:
    _, all_files = next(walk(source))
    files = with_suffix(all_files, suffixes)
    if len(files) > MAX_FRAMES:
        raise InputError(f"{source} has {len(files):,} frames, and the limit is {MAX_FRAMES:,}. Split it.")
    numbers = frame_numbers(files)
    if not numbers:
        raise InputError(
            f"The files from {files[0]} to {files[-1].name} are not one series of frames, whose names differ only "
            "in their last number. Give each clip a folder of its own, and move other pictures away."
        )
    if len(set(np.diff(list(numbers.values())).tolist())) > 1:
        folder.progress.note(f"The frames of {source} skip some numbers. They are played one after another.")
    return list(numbers)
