"""Clears up after processes that were killed while they wrote."""

import shutil
from pathlib import Path

import psutil

from gestlet.outputs.atomic import OLD, WRITER


def sweep(folder: Path) -> None:
    """Remove what dead processes of this machine had staged in `folder`, and put back what they had moved aside."""
    for work in folder.glob(f".*.*@{WRITER}.*.partial"):
        name, _, process = work.name.rpartition(f"@{WRITER}.")[0].rpartition(".")
        if work.is_symlink() or not process.isdecimal() or psutil.pid_exists(int(process)):
            continue
        old, target = work / OLD, folder / name[1:]
        if old.exists() and not target.exists():
            old.rename(target)
        elif old.exists() and (work / target.name).exists():
            continue  # the new folder never took the old one's place, so the user's files may be nowhere else
        shutil.rmtree(work, ignore_errors=True)  # another process may be sweeping too
