"""Clears up after processes that were killed while they wrote."""

import shutil
from pathlib import Path

import psutil

from gestlet.atomic import OLD, WRITER


def sweep(folder: Path) -> None:
    """Remove what dead processes of this machine had staged in `folder`, and put back what they had moved aside."""
    for work in folder.glob(f".*.*@{WRITER}.*.partial"):
        name, _, process = work.name.rpartition(f"@{WRITER}.")[0].rpartition(".")
        if not process.isdecimal() or psutil.pid_exists(int(process)):
            continue
        if (work / OLD).exists() and not (target := folder / name[1:]).exists():
            (work / OLD).rename(target)
        shutil.rmtree(work, ignore_errors=True)  # another process may be sweeping too
