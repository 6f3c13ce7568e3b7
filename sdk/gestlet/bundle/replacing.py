"""Replaces a bundle or a checkpoint, and keeps all in it that Gestlet did not write."""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from gestlet.bundle import MANIFEST
from gestlet.bundle.checks import CHECKS
from gestlet.bundle.leftovers import sweep
from gestlet.errors import InputError
from gestlet.outputs.atomic import staged


@dataclass(frozen=True, slots=True, kw_only=True)
class FolderKind:
    index: str
    """The JSON file that names Gestlet under `tools`, and lists what it wrote under `files`."""
    suffix: str
    companion: str
    """Another file that each such folder has. With the suffix, it marks one whose index is damaged."""
    mode: int


BUNDLE = FolderKind(index=MANIFEST, suffix=".gestlet", companion=CHECKS, mode=0o777)
# A checkpoint holds footage, so only its owner may enter it.
CHECKPOINT = FolderKind(index="checkpoint.json", suffix=".checkpoint", companion="samples.npz", mode=0o700)


def check_target(target: Path, kind: FolderKind) -> None:
    """Refuse to replace anything but an empty folder, or one that Gestlet wrote."""
    sweep(target.resolve().parent)
    is_taken = target.exists() and (not target.is_dir() or any(target.iterdir()))
    if is_taken and not _listed_files(target, kind) and not _is_damaged(target, kind):
        raise InputError(f"{target} exists and was not written by Gestlet, so it is left alone. Choose another name.")
    parent = next(folder for folder in target.resolve().parents if folder.exists())
    if not parent.is_dir() or not os.access(parent, os.W_OK):
        raise InputError(f"{target} cannot be written: {parent} is not a writable folder. Choose another place.")


@contextmanager
def replacing(target: Path, kind: FolderKind) -> Iterator[Path]:
    """Yield an empty folder. It then gets the user's files from `target`, and takes its place."""
    check_target(target, kind)
    with staged(target) as fresh:
        fresh.mkdir(mode=kind.mode)
        yield fresh
        if target.is_dir():
            # Without a readable list, only the files that have just been written again are known to be Gestlet's.
            ours = _listed_files(target, kind) or {path.relative_to(fresh).as_posix() for path in fresh.rglob("*")}
            _copy_users_files(target, fresh, PurePosixPath(), ours)


def _listed_files(folder: Path, kind: FolderKind) -> set[str]:
    """The files that Gestlet wrote in `folder`. There are none if its index is missing, damaged or another tool's."""
    try:
        index = json.loads((folder / kind.index).read_bytes())
        if "format_version" in index and "gestlet" in index["tools"]:
            return {kind.index, *index["files"]}
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError, ValueError, KeyError, TypeError, RecursionError):
        pass
    return set()


def _is_damaged(folder: Path, kind: FolderKind) -> bool:
    return folder.suffix == kind.suffix and all((folder / name).is_file() for name in (kind.index, kind.companion))


def _copy_users_files(old: Path, fresh: Path, inner: PurePosixPath, ours: set[str]) -> None:
    """Copy what is not `ours` in the folder `inner` of `old`. Links stay links."""
    for source in (old / inner).iterdir():
        name = inner / source.name
        copy = fresh / name
        is_folder = source.is_dir() and not source.is_symlink()
        holds_ours = any(file.startswith(f"{name}/") for file in ours)
        if is_folder and (holds_ours or copy.is_dir()):
            _copy_users_files(old, fresh, name, ours)
            continue
        if not is_folder and str(name) in ours:
            continue
        if copy.exists():
            raise InputError(
                f"{source} was not written by Gestlet, which now needs that name. Nothing was changed. "
                "Move or rename it, and run the command again."
            )
        copy.parent.mkdir(parents=True, exist_ok=True)
        if is_folder:
            shutil.copytree(source, copy, symlinks=True)
        else:
            shutil.copy2(source, copy, follow_symlinks=False)
