"""Results go to standard output; progress and notices to standard error. Users' text is never markup."""

import json
import logging
import re
import shlex
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TypeVar

from gestlet.outputs.progress import Progress

T = TypeVar("T")

MISTAKE = 2
"""The exit code of a command that a user can correct."""

_LOG_INTERVAL_S = 10
_PIPED_WIDTH = 200  # so that a table in a log is not wrapped
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def _printable(text: str) -> str:
    """A label or file name must not be able to steer the terminal."""
    return _CONTROL.sub("\N{REPLACEMENT CHARACTER}", text)


def line(text: str) -> None:
    print(_printable(text), flush=True)


def note(text: str) -> None:
    print(_printable(text), file=sys.stderr, flush=True)


class _Notices(logging.Handler):
    """A notice about a file is marked `once`, since training and `evaluate` read each file several times."""

    def __init__(self) -> None:
        super().__init__()
        self._shown: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        message = record.getMessage()
        if message not in self._shown:
            note(message)
        if getattr(record, "once", False):
            self._shown.add(message)


@contextmanager
def notices_shown() -> Iterator[None]:
    """Print what the library logs, such as a lost camera."""
    logger = logging.getLogger("gestlet")
    handler = _Notices()
    logger.addHandler(handler)
    logger.propagate = False  # a dependency may have given the root logger a handler too
    try:
        yield
    finally:
        logger.removeHandler(handler)
        logger.propagate = True


def emit(value: object) -> None:
    print(json.dumps(value), flush=True)


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    from rich.console import Console
    from rich.table import Table

    drawn = Table(*map(_printable, header), box=None, pad_edge=False)
    for row in rows:
        drawn.add_row(*map(_printable, row))
    width = None if sys.stdout.isatty() else _PIPED_WIDTH
    Console(markup=False, highlight=False, emoji=False, width=width).print(drawn)


def command(*words: object) -> str:
    """A command line that the user can paste into this system's shell."""
    join = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
    return join(["gestlet", *map(str, words)])


def size_text(size_bytes: float) -> str:
    return f"{size_bytes / 1e6:.2f} MB"


def figures_text(figures: Mapping[str, float | None]) -> str:
    """Accuracy and event figures in one line, leaving out those that are None."""
    templates = {
        "accuracy": "accuracy {accuracy:.1%} on {clips} clips",
        "detection_rate": "{detection_rate:.1%} of {gestures} gestures detected",
        "false_per_gesture": "{false_per_gesture:.3f} false events per gesture",
        "false_per_hour": "{false_per_hour:.1f} false events an hour, in {minutes:.1f} minutes",
        "quiet_false_per_hour": "{quiet_false_per_hour:.1f} an hour in the {quiet_minutes:.1f} minutes of `none` alone",
        "delay_p95_s": "delay after the end {delay_median_s:.2f} s (median), {delay_p95_s:.2f} s (p95)",
        "hold_delay_p95_s": "a hold fires {hold_delay_p95_s:.2f} s after it forms (p95)",
        "release_delay_p95_s": "a hold is released {release_delay_p95_s:.2f} s after it ends (p95)",
    }
    values = {**figures, "minutes": 60 * (figures.get("hours") or 0)}
    known = [template for key, template in templates.items() if figures.get(key) is not None]
    return "; ".join(template.format(**values) for template in known)


class ConsoleProgress(Progress):
    """A bar on a terminal, and a line every ten seconds in a log."""

    def track(self, items: Iterable[T], title: str, total: int) -> Iterator[T]:
        if sys.stderr.isatty():
            from rich.console import Console
            from rich.progress import track

            yield from track(items, title, total=total, console=Console(file=sys.stderr), refresh_per_second=2)
            return
        due_s = 0.0
        for done, item in enumerate(items):
            if time.monotonic() >= due_s:
                note(f"{title}: {done}/{total}")
                due_s = time.monotonic() + _LOG_INTERVAL_S
            yield item

    def note(self, text: str) -> None:
        note(text)
