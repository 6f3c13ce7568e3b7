"""Writes files and folders whole or not at all."""

import os
import platform
import shutil
import stat
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from gestlet.errors import InputError

OLD = ".old"
WRITER = f"{zlib.crc32(platform.node().encode()):08x}"
"""With the process id, it stands in the name of each staging folder, to tell whether its writer is still alive."""
OWNER_ONLY = 0o600

_HEAD_BYTES = 512  # each kind of file that Gestlet writes has its mark within these


def check_replaceable(target: Path, mark: bytes, remedy: str) -> None:
    """Refuse `target` if it exists, unless it is a file with `mark` near its start, as Gestlet writes them."""
    if not target.exists():
        return
    if target.is_file():
        with target.open("rb") as file:
            if mark in file.read(_HEAD_BYTES):
                return
    raise InputError(f"{target} exists and was not written by Gestlet, so it is left alone. {remedy}")


@contextmanager
def staged(target: Path, *, replace: bool = True, private: bool = False) -> Iterator[Path]:
    """Yield a free path beside `target`. What the block writes there then takes the target's place.

    If `private`, the path is an empty file that only its owner can read. A file never takes a folder's place.
    """
    target = target.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    work = Path(
        tempfile.mkdtemp(prefix=f".{target.name}.{os.getpid()}@{WRITER}.", suffix=".partial", dir=target.parent)
    )
    fresh = work / target.name
    old = work / OLD
    try:
        if private:
            fresh.touch(OWNER_ONLY)
        yield fresh
        for path in (fresh, *fresh.rglob("*")):
            if path.is_file() and not path.is_symlink() and os.access(path, os.W_OK):
                with path.open("rb+") as file:
                    os.fsync(file.fileno())
        if not replace:
            target.touch(exist_ok=False)  # claims the name, or raises if another process has just taken it
        if target.is_dir() and fresh.is_dir():
            target.rename(old)  # a folder cannot be renamed over another
        fresh.replace(target)
    finally:
        if old.exists() and not target.exists():
            old.rename(target)
        _remove(work)


def _remove(folder: Path) -> None:
    for path in folder.rglob("*"):
        if not path.is_symlink() and not os.access(path, os.W_OK):
            path.chmod(stat.S_IRWXU)  # a user's read-only file or folder, which has been copied, would stop rmtree
    shutil.rmtree(folder)
