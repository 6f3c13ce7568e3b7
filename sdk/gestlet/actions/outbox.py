"""A short queue with a thread of its own, so that a slow receiver holds up nobody else."""

import logging
import threading
from collections import deque

from gestlet.actions.message import Message
from gestlet.actions.receiver import DeliveryError, Receiver

CAPACITY = 64

_log = logging.getLogger(__name__)


class Outbox:
    def __init__(self, name: str) -> None:
        self._name = name
        self._waiting: deque[tuple[Receiver, Message]] = deque(maxlen=CAPACITY)  # when full, it drops the oldest
        self._changed = threading.Condition()
        self._closing = False
        self._is_delivering = False
        self._overflowed = False
        self._last_complaint = ""
        self._thread = threading.Thread(target=self._deliver_all, name=f"gestlet {name}", daemon=True)
        self._thread.start()

    def put(self, receiver: Receiver, message: Message) -> None:
        """Never waits."""
        with self._changed:
            self._overflowed |= len(self._waiting) == CAPACITY
            self._waiting.append((receiver, message))
            self._changed.notify()

    def close(self, wait_s: float) -> None:
        """Deliver what is left, for `wait_s` at most."""
        with self._changed:
            self._closing = True
            self._changed.notify()
        self._thread.join(wait_s)
        with self._changed:
            is_unfinished = self._is_delivering or bool(self._waiting)
            self._waiting.clear()
        if is_unfinished:
            self._complain("the run ended before every event was delivered.")

    def _deliver_all(self) -> None:
        while True:
            with self._changed:
                self._is_delivering = False
                self._changed.wait_for(lambda: self._waiting or self._closing)
                if not self._waiting:
                    return
                receiver, message = self._waiting.popleft()
                self._is_delivering = True
                overflowed, self._overflowed = self._overflowed, False
            if overflowed or not message.seconds_left():
                self._complain("it is too slow, so old events were dropped.")
            if message.seconds_left():
                self._deliver(receiver, message)

    def _deliver(self, receiver: Receiver, message: Message) -> None:
        try:
            receiver.deliver(message)
        except DeliveryError as error:
            self._complain(str(error))
        except Exception as error:  # later events must still go out; a library's own text might hold a password
            self._complain(f"an event was lost to an unexpected {type(error).__name__}.")
        else:
            self._last_complaint = ""

    def _complain(self, text: str) -> None:
        if text != self._last_complaint:
            _log.warning("%s: %s", self._name, text)
        self._last_complaint = text
