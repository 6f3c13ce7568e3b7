"""Keeps the cache of clips and resume files within its limit. What was used least recently goes first."""

import math
import os
import re
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from gestlet.data.cache import cache_folder
from gestlet.errors import InputError
from gestlet.outputs.atomic import OWNER_ONLY

DEFAULT_LIMIT_GB = 10  # nearly four hours of video, as the default model reads it

_CLOCK_SLACK_S = 2  # FAT keeps a file's time only to this
# GESTLET_CACHE may name a folder that holds the user's own files too, so only these names are ever deleted.
_ENTRY = re.compile(r"[0-9a-f]{32}\.(bin|pt)")
_CLAIM = re.compile(r"(?P<began_s>\d+)-[0-9a-f]{32}\.lock")


@contextmanager
def cache_in_use() -> Iterator[None]:
    """No process deletes what the block writes or marks as used. Afterwards, the cache is brought within its limit."""
    _limit_bytes()  # a mistake in it is refused before the long work
    # The system frees a lock when its process dies, so a killed training protects nothing.
    path = cache_folder("running") / f"{int(time.time())}-{uuid.uuid4().hex}.lock"
    claim = FileLock(path, mode=OWNER_ONLY)
    with _turn():
        claim.acquire()
    try:
        yield
    finally:
        with _turn():
            claim.release()
            path.unlink(missing_ok=True)
    trim_cache()


def mark_used(entry: Path) -> None:
    """Call it before looking whether `entry` exists: if it does then, it stays."""
    with _turn(), suppress(FileNotFoundError):
        os.utime(entry)


def trim_cache() -> None:
    """Delete the oldest entries until the rest fit, but none that was used since a running training began."""
    with _turn():
        entries = _entries()
        excess_bytes = sum(facts.st_size for facts in entries.values()) - _limit_bytes()
        protected_from_s = _first_running_s() - _CLOCK_SLACK_S
        for path in sorted(entries, key=lambda path: entries[path].st_mtime):
            if excess_bytes <= 0 or entries[path].st_mtime >= protected_from_s:
                break
            with suppress(PermissionError):  # Windows keeps a file that is still mapped; it goes next time
                path.unlink(missing_ok=True)
                path.with_suffix(".json").unlink(missing_ok=True)
                excess_bytes -= entries[path].st_size


def _turn() -> FileLock:
    """Held briefly, so that no entry is deleted in the moment in which another process claims it."""
    return FileLock(cache_folder("running") / "turn.lock", mode=OWNER_ONLY)


def _entries() -> dict[Path, os.stat_result]:
    entries = {}
    for path in (*cache_folder("clips").iterdir(), *cache_folder("training").iterdir()):
        if _ENTRY.fullmatch(path.name):
            with suppress(FileNotFoundError):  # a training that ends deletes its resume file
                entries[path] = path.stat()
    return entries


def _first_running_s() -> float:
    """When the earliest of the running trainings began; infinity if there is none."""
    first_s = math.inf
    for path in cache_folder("running").iterdir():
        name = _CLAIM.fullmatch(path.name)
        if not name:
            continue
        try:
            with FileLock(path, blocking=False):
                pass
        except Timeout:
            first_s = min(first_s, int(name["began_s"]))
        else:
            path.unlink(missing_ok=True)
    return first_s


def _limit_bytes() -> float:
    text = os.environ.get("GESTLET_CACHE_GB") or str(DEFAULT_LIMIT_GB)
    if not re.fullmatch(r"\d*\.?\d+", text):
        raise InputError(f"GESTLET_CACHE_GB is {text!r}. Set it to a number of gigabytes, such as 2.5, or unset it.")
    return float(text) * 1e9
