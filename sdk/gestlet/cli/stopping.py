"""Lets a signal end a run without cutting short the files that it writes."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any, Self

# Windows has no SIGHUP, and sends SIGBREAK when its console is closed.
_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)]


class _Stop(BaseException):
    pass


class StopSignals:
    """While it is open, a signal ends the block of `interruptible`, and disturbs nothing else."""

    def __init__(self) -> None:
        self.received: int | None = None
        self._interruptible = False
        self._handlers_before: dict[int, Any] = {}

    def __enter__(self) -> Self:
        for number in _SIGNALS:
            if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
                self._handlers_before[number] = signal.signal(number, self._receive)
        return self

    def __exit__(self, *_: object) -> None:
        for number, handler in self._handlers_before.items():
            signal.signal(number, handler)

    @contextmanager
    def interruptible(self) -> Iterator[None]:
        self._interruptible = True
        try:
            yield
        except _Stop:
            pass
        finally:
            self._interruptible = False

    def _receive(self, number: int, _: FrameType | None) -> None:
        self.received = number
        if self._interruptible:
            self._interruptible = False
            raise _Stop
