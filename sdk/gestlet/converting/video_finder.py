"""Finds the video that a labelling tool names by a path or an address on some other machine. Nothing is fetched."""

import functools
import re
import unicodedata
from collections import defaultdict
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from gestlet.converting.annotations import Annotated
from gestlet.data.folders import VIDEO_SUFFIXES, walk
from gestlet.data.other_forms import with_suffix
from gestlet.errors import InputError

_UPLOAD_PREFIX = re.compile(r"^[0-9a-f]{8}-")  # Label Studio puts it before the name of an uploaded file


class VideoFinder:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def find(self, annotated: Annotated, beside: Path) -> tuple[Path, float]:
        """The first of the named videos that is here, and the time in it from which the spans count."""
        named = {_path_in(address): offset_s for address, offset_s in annotated.videos.items()}
        named = {path: offset_s for path, offset_s in named.items() if path.suffix.lower() in VIDEO_SUFFIXES}
        for path, offset_s in named.items():
            near = beside.parent / path
            found = near if not path.is_absolute() and near.is_file() else self._search(path, annotated.where)
            if found:
                return found.resolve(), offset_s
        if not named:
            raise InputError(f"{annotated.where} names no video, so its spans are of sound, text or other data.")
        raise InputError(
            f"{annotated.where} refers to the video {next(iter(named)).name!r}, which is not in {self._folder}. "
            "Name the folder that has it with --media."
        )

    def _search(self, path: PurePosixPath, where: str) -> Path | None:
        """By as much of the path's end as fits, or else by the name that the file had before it was uploaded."""
        endings = [path.parts[start:] for start in range(len(path.parts))] + [(_UPLOAD_PREFIX.sub("", path.name),)]
        found = next(filter(None, (self._by_ending.get(_key(ending)) for ending in endings)), [])
        if len(found) > 1:
            raise InputError(f"{where} may refer to {found[0]} or to {found[1]}. Name its folder with --media.")
        return found[0] if found else None

    @functools.cached_property
    def _by_ending(self) -> dict[str, list[Path]]:
        videos = defaultdict(list)
        for _, files in walk(self._folder):
            for video in with_suffix(files, VIDEO_SUFFIXES):
                for start in range(len(video.parts)):
                    videos[_key(video.parts[start:])].append(video)
        return videos


def _key(parts: tuple[str, ...]) -> str:
    """An upload has underscores where the file's name had spaces."""
    return unicodedata.normalize("NFC", "/".join(parts)).casefold().replace(" ", "_")


def _path_in(address: str) -> PurePosixPath:
    """Label Studio serves a local file as /data/local-files/?d=PATH. Any other query is not part of the path."""
    path = address[-4096:].rpartition("?d=")[2].partition("?")[0].removeprefix("file:")
    return PurePosixPath(unquote(path).replace("\\", "/"))
