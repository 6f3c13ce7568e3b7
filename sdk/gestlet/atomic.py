"""Writes files and folders whole or not at all."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def staged(target: Path, *, replace: bool = True) -> Iterator[Path]:
    """Yield a free path beside `target`. What the block writes there then takes the target's place."""
    target = target.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    work = Path(tempfile.mkdtemp(prefix=f".{target.name}.", suffix=".partial", dir=target.parent))
    fresh, old = work / target.name, work / ".old"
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
