"""Finds the clips of a source, labels them, and has each written."""

import shutil
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from gestlet.converting import frame_folders, landmark_csv, landmark_parquet
from gestlet.converting.clip_table import find_table, labelled
from gestlet.converting.data_folder import DataFolder, SourceClip
from gestlet.converting.landmarks import save_points
from gestlet.converting.options import Options
from gestlet.data.folders import VIDEO_SUFFIXES, walk
from gestlet.data.items import PHOTO_SUFFIXES
from gestlet.data.ntu_skeletons import NTU_NAME, read_ntu
from gestlet.data.other_forms import Form, form_of_file, form_of_series, with_suffix
from gestlet.errors import InputError
from gestlet.skeletons import BODY

_SPLITS = {"train": "train", "val": "val", "valid": "val", "validation": "val", "test": "test"}
_FRAME_SUFFIXES = {Form.FRAMES: PHOTO_SUFFIXES, Form.NPY_FRAMES: frozenset({".npy"})}


def write(source: Path, form: Form, options: Options, folder: DataFolder) -> None:
    clips = [_described(path, source) for path in _paths(source, form, folder)]
    if not clips:
        raise InputError(f"{source} holds no clips. Give the folder that has them, and the table with --table.")
    table = options.table
    if not table and options.label is None and source.is_dir():
        table = find_table(source)
    if table:
        folder.progress.note(f"The labels come from {table}.")
        clips = labelled(clips, table, folder)
    elif options.label is not None:
        clips = [replace(clip, label=options.label) for clip in clips]
    for clip in folder.progress.track(clips, "Converting", len(clips)):
        _WRITERS[form](clip, options, folder)


def _paths(source: Path, form: Form, folder: DataFolder) -> Iterator[Path]:
    if not source.is_dir():
        yield source
        return
    for inner, files in walk(source):
        videos = with_suffix(files, VIDEO_SUFFIXES)
        if form is Form.CLIP_TABLE:
            yield from videos
            continue
        frames = with_suffix(files, _FRAME_SUFFIXES.get(form, ()))
        if len(frames) > 1:
            yield inner
        elif frames:
            folder.leave_out("folder(s) with a single frame", inner)
        elif form_of_series(files):
            folder.leave_out("folder(s) of frames in another form", inner)
        for path in videos:
            folder.leave_out("file(s) in another form", path)
        for path in files:
            own_form = form_of_file(path)
            if own_form is form:
                yield path
            elif own_form:
                folder.leave_out("file(s) in another form", path)


def _described(path: Path, source: Path) -> SourceClip:
    """With what its name, and the folders between it and the source, say about a clip."""
    name = (path.name or path.resolve().name) if path.is_dir() else path.stem
    ntu = NTU_NAME.match(name)
    folders = list(path.relative_to(source).parts[:-1])
    # A folder `train` that holds the clips itself is a gesture, unless their names give the label.
    split = _SPLITS.get(folders[0].casefold(), "") if len(folders) > (0 if ntu else 1) else ""
    if ntu:
        return SourceClip(path=path, name=name, label=ntu["action"], person=ntu["person"], split=split)
    return SourceClip(path=path, name=name, label=folders[-1] if folders else None, split=split)


def _write_ntu(clip: SourceClip, options: Options, folder: DataFolder) -> None:
    arrays, bodies = read_ntu(clip.path)
    if np.isfinite(arrays["points"]).any() and bodies > 1:
        folder.leave_out("further bodies, which move less than the one that was kept", f"in {clip.path}")
    save_points(clip, arrays["time_s"], arrays["points"], BODY, folder)


def _copy_video(clip: SourceClip, options: Options, folder: DataFolder) -> None:
    shutil.copyfile(clip.path, folder.add_clip(clip, clip.path.suffix))


_WRITERS: dict[Form, Callable[[SourceClip, Options, DataFolder], None]] = {
    Form.FRAMES: frame_folders.write_pictures,
    Form.NPY_FRAMES: frame_folders.write_landmarks,
    Form.LANDMARK_CSV: landmark_csv.write,
    Form.PARQUET: landmark_parquet.write,
    Form.NTU: _write_ntu,
    Form.CLIP_TABLE: _copy_video,
}
