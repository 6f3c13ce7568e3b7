"""Lists the labelled files of a data folder."""

import itertools
import logging
import unicodedata
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from gestlet.data.events_csv import EventRow, clean_label, read_events
from gestlet.data.folders import VIDEO_SUFFIXES, frame_numbers, is_visible
from gestlet.data.hints import NO_HINTS, FileHints
from gestlet.data.items import PHOTO_SUFFIXES, Item
from gestlet.data.keypoint_files import is_keypoint_file
from gestlet.data.other_forms import Form, convert_advice, form_of_series, refuse_other_form
from gestlet.data.padded_arrays import read_padded
from gestlet.errors import InputError
from gestlet.manifest import MAX_LABELS

_LEAST_FRAMES = 8  # fewer numbered pictures are more likely photos

_logger = logging.getLogger("gestlet")


def list_dataset(root: Path, hints: FileHints = NO_HINTS) -> list[Item]:
    """Find `root/<label>/<clip>`, and recordings beside an events.csv in `root` or a folder of it.

    `root` may also be one .npz of padded arrays.
    """
    if root.suffix == ".npz":
        return [Item(path=root, label=label, padded=(name, points)) for label, name, points in read_padded(root, hints)]
    if not root.is_dir():
        refuse_other_form(root)
        raise InputError(f"{root} is not a folder. Give one with a folder of clips per label, or with an events.csv.")
    items = list(_recordings(root))
    loose = _media(root)
    if loose and not _events_file(root):
        refuse_other_form(root, unless=Form.FRAMES)  # which may well be photos
        raise InputError(f"{loose[0]} has no label. Move it into a folder named for its gesture, or add an events.csv.")
    listed = {item.path.parent for item in items}
    for folder in subfolders(root):
        if folder not in listed:
            items += _recordings(folder) if _events_file(folder) else _clips(folder)
    if not items:
        refuse_other_form(root)
        raise InputError(f"{root} holds no clips. Lay them out as {root / '<label>' / '<clip>'}.")
    _check_labels(items)
    return [replace(item, hints=hints) for item in items]


def subfolders(folder: Path) -> list[Path]:
    return [path for path in _entries(folder) if path.is_dir() and path.suffix not in (".gestlet", ".checkpoint")]


def holds_labelled_data(folder: Path) -> bool:
    """Whether it is laid out as a data folder, and not as the folder of one gesture."""
    return bool(_events_file(folder) or (subfolders(folder) and not _media(folder) and not _photos(folder)))


def _entries(folder: Path) -> list[Path]:
    visible = (path for path in folder.iterdir() if is_visible(path.name))
    return sorted(visible, key=lambda path: unicodedata.normalize("NFC", path.name))


def _media(folder: Path) -> list[Path]:
    return [path for path in _entries(folder) if path.suffix.lower() in VIDEO_SUFFIXES or is_keypoint_file(path)]


def _photos(folder: Path) -> list[Path]:
    return [path for path in _entries(folder) if path.suffix.lower() in PHOTO_SUFFIXES]


def _events_file(folder: Path) -> Path | None:
    return next((path for path in _entries(folder) if path.name.casefold() == "events.csv"), None)


def _clips(folder: Path) -> list[Item]:
    nested = [path for path in _entries(folder) if path.is_dir() and _media(path)]
    if nested:
        refuse_other_form(folder.parent, part=nested[0])
        raise InputError(
            f"{nested[0]} holds clips one level too deep. Clips lie in DATA/<label>/; did you mean {folder} as DATA?"
        )
    clips = _media(folder)
    photos = _photos(folder)
    if form_of_series(clips) is Form.NPY_FRAMES:
        refuse_other_form(folder.parent, part=folder)
    if clips and photos:  # they may well be the clips' thumbnails
        _logger.warning(
            "Left out %d photo(s) in %s, since it has clips too. Photos count only in a class that has no clips.",
            len(photos),
            folder,
            extra={"once": True},
        )
    if not clips and not photos:
        refuse_other_form(folder.parent, part=folder)
        raise InputError(_why_empty(folder))
    if not clips:
        _question_frames(folder, photos)
    return [Item(path=path, label=clean_label(folder.name)) for path in clips or photos]


def _question_frames(folder: Path, photos: list[Path]) -> None:
    """Cameras number their photos too, so pictures are refused as frames only if the folder is named like a clip."""
    numbers = list(frame_numbers(photos).values())
    names_people = len({Item(path=path).group for path in photos}) > 1 and not photos[0].name.startswith("0")
    if len(numbers) < _LEAST_FRAMES or names_people:
        return
    advice = convert_advice(folder.parent, Form.FRAMES)
    if folder.name.isdecimal() and len(folder.name) > 2:
        raise InputError(f"{folder} holds the numbered frames of a clip, not a class. Convert them first: {advice}")
    _logger.warning(
        "The numbered pictures in the folders of %s are taken for photos of held poses. "
        "If they are the frames of clips, convert them first: %s",
        folder.parent,
        advice,
        extra={"once": True},
    )


def _why_empty(folder: Path) -> str:
    suffixes = sorted({path.suffix.lower() for path in _entries(folder) if path.is_file()} - {""})
    if suffixes:
        return (
            f"The class {folder.name!r} is empty but for {', '.join(suffixes)} files, which Gestlet does not read. "
            f"Put videos, JPEG or PNG photos, or keypoint files in {folder}."
        )
    return f"The class {folder.name!r} is empty: {folder} has no video, photo or keypoint file. Fill or remove it."


def _recordings(folder: Path) -> Iterator[Item]:
    events = _events_file(folder)
    if not events:
        return
    files = {unicodedata.normalize("NFC", path.name): path for path in _media(folder)}
    by_any_case = {name.casefold(): path for name, path in files.items()}
    rows: dict[Path, list[EventRow]] = {path: [] for path in files.values()}
    for row in read_events(events):
        path = files.get(row.file) or by_any_case.get(row.file.casefold()) or folder / row.file
        if not path.is_file() or ".." in Path(row.file).parts or Path(row.file).is_absolute():
            raise InputError(f"{row.where} names {row.file!r}, which is not a file in {folder}. Correct the name.")
        rows.setdefault(path, []).append(row)
    for path, found in rows.items():
        found.sort(key=lambda row: row.span.start_s)
        for first, second in itertools.pairwise(found):
            if first.span == second.span:
                raise InputError(f"{second.where} repeats {first.where}. Delete one of them.")
        yield Item(path=path, rows=tuple(found))


def _check_labels(items: list[Item]) -> None:
    """Labels that Windows or macOS would take for one folder name are almost surely one gesture, spelt twice."""
    spellings: dict[str, str] = {}
    for item in items:
        uses = [(row.span.label, row.where) for row in item.rows]
        if item.label:
            uses.append((item.label, str(item.path.parent)))
        for label, where in uses:
            key = unicodedata.normalize("NFKC", label).casefold().rstrip(".") or label
            if spellings.setdefault(key, label) != label:
                raise InputError(
                    f"{where} has the label {label!r}, and elsewhere it is {spellings[key]!r}. Spell them alike."
                )
    if len(spellings) >= MAX_LABELS:
        raise InputError(
            f"There are {len(spellings)} labels, and the limit is {MAX_LABELS - 1}. Check the label column."
        )
