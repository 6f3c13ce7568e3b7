"""Keeps LiteRT's greeting from the terminal.

Its native code prints one line when the first model of a process is prepared, and Python has no switch for that.
"""

import os
import re
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_GREETING = re.compile(rb"INFO: Created TensorFlow Lite XNNPACK delegate for CPU\.\r?\n")
_STDERR = 2
_DRAIN_S = 1  # a program that another thread has just started keeps the pipe open, and must not be waited for

_first_model = threading.Lock()
_has_greeted = threading.Event()


@contextmanager
def without_greeting() -> Iterator[None]:
    """Wrap the preparing of each model. Whatever else is written to stderr meanwhile still gets there."""
    with _first_model:
        if not _has_greeted.is_set() and sys.__stderr__ is not None:  # a program without a console has none
            with _filtered_stderr():
                yield
            _has_greeted.set()
            return
    yield


@contextmanager
def _filtered_stderr() -> Iterator[None]:
    real = os.dup(_STDERR)
    reading, writing = os.pipe()
    forwarder = threading.Thread(target=_forward, args=(reading, os.dup(real)), daemon=True)
    forwarder.start()
    os.dup2(writing, _STDERR)
    os.close(writing)
    try:
        yield
    finally:
        os.dup2(real, _STDERR)
        os.close(real)
        forwarder.join(_DRAIN_S)


def _forward(reading: int, real: int) -> None:
    with os.fdopen(reading, "rb") as pipe, os.fdopen(real, "wb") as stderr:
        for line in pipe:
            stderr.write(_GREETING.sub(b"", line))
            stderr.flush()
