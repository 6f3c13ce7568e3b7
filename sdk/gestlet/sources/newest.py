"""Reads a live source on a thread of its own, and keeps only its newest frame."""

import threading
from collections import deque
from collections.abc import Generator
from contextlib import closing

from gestlet.errors import InputError
from gestlet.sources.frame import Frame

STALL_S = 10.0


def newest(source: Generator[Frame, None, None], name: str) -> Generator[Frame, None, None]:
    latest: deque[Frame] = deque(maxlen=1)
    ending: list[Exception | None] = []
    changed, stop = threading.Condition(), threading.Event()

    def read() -> None:
        failure = None
        try:
            with closing(source):
                for frame in source:
                    with changed:
                        latest.append(frame)
                        changed.notify()
                    if stop.is_set():
                        break
        except Exception as error:  # raised again in the reader's thread
            failure = error
        with changed:
            ending.append(failure)
            changed.notify()

    thread = threading.Thread(target=read, name="gestlet-source", daemon=True)
    thread.start()
    try:
        while True:
            with changed:
                if not changed.wait_for(lambda: latest or ending, STALL_S):
                    raise InputError(f"{name} has sent no frame for {STALL_S:g} s. Check its connection.")
                frame = latest.pop() if latest else None
            if frame:
                yield frame
            elif ending[0]:
                raise ending[0]
            else:
                return
    finally:
        stop.set()
        thread.join(1)
