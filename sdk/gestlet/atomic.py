"""Writes files and folders whole or not at all."""

import os
import platform
import shutil
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

OLD = ".old"
WRITER = f"{zlib.crc32(platform.node().encode()):08x}"
"""With the process id, it stands in the name of each staging folder, to tell whether its writer is still alive."""


@contextmanager
def staged(target: Path, *, replace: bool = True) -> Iterator[Path]:
    """Yield a free path beside `target`. What the block writes there then takes the target's place."""
    target = target.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    work = Path(
        tempfile.mkdtemp(prefix=f".{target.name}.{os.getpid()}@{WRITER}.", suffix=".partial", dir=target.parent)
    )
    fresh, old = work / target.name, work / OLD
    try:
        yield fresh
        for path in (fresh, *fresh.rglob("*")):
            if path.is_file():
                with path.open("rb+") as file:
                    os.fsync(file.fileno())
        if not replace:
            target.touch(exist_ok=False)  # claims the name, or raises if another process has just taken it
        if target.is_dir():
            target.rename(old)  # a folder cannot be renamed over another
        fresh.replace(target)
    finally:
        if old.exists() and not target.exists():
            old.rename(target)
        shutil.rmtree(work)
