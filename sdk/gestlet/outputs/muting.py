"""Drops what a library prints while this thread calls it. Other threads' output passes as usual."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any, TextIO

_one_thread_at_a_time = threading.RLock()  # or the threads would put back each other's streams


class _Muted:
    """Stands in for `stream`, and ignores the thread that made it."""

    def __init__(self, stream: TextIO | None) -> None:
        self._stream = stream
        self._muted_thread = threading.get_ident()

    def write(self, text: str) -> int:
        if self._stream is None or threading.get_ident() == self._muted_thread:
            return len(text)
        return self._stream.write(text)

    def flush(self) -> None:
        if self._stream is not None and threading.get_ident() != self._muted_thread:
            self._stream.flush()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


@contextmanager
def muted() -> Iterator[None]:
    with _one_thread_at_a_time, redirect_stdout(_Muted(sys.stdout)), redirect_stderr(_Muted(sys.stderr)):
        yield
