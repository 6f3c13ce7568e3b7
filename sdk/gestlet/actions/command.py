"""Starts a program for an event. No shell is involved, and the event travels in environment variables."""

import logging
import os
import shutil
import subprocess
import threading

from gestlet.actions.message import Message
from gestlet.actions.receiver import DeliveryError, Receiver
from gestlet.actions.settings import Command
from gestlet.errors import InputError

MAX_RUNNING = 16
_STANDARD_ERROR = 2

_log = logging.getLogger(__name__)


class CommandReceiver(Receiver):
    def __init__(self, settings: Command, *, keep_stdout: bool) -> None:
        self._name, *arguments = settings.run
        if any("\0" in word for word in settings.run):
            raise InputError("A command holds a null character. Put text with a backslash in single quotes.")
        program = shutil.which(self._name)
        if not program:
            first_word, space, _ = self._name.partition(" ")  # the rest of a whole command line may hold a password
            shown = f"{first_word} ..." if space else first_word
            raise InputError(
                f"An action runs {shown!r}, which is no program here. "
                "Install it or give its path, and put each argument in quotes of its own."
            )
        self._words = [program, *arguments]
        self._stdout = _STANDARD_ERROR if keep_stdout else None
        self._free_places = threading.Semaphore(MAX_RUNNING)

    def deliver(self, message: Message) -> None:
        if not self._free_places.acquire(blocking=False):
            raise DeliveryError(f"{self._name} is running {MAX_RUNNING} times already, so it was not started again.")
        variables = {
            "GESTLET_LABEL": message.label,
            "GESTLET_SCORE": f"{message.score:.4f}",
            "GESTLET_RELEASED": str(int(message.released)),
        }
        try:
            process = subprocess.Popen(
                self._words, env=os.environ | variables, stdin=subprocess.DEVNULL, stdout=self._stdout
            )
        except OSError as error:
            self._free_places.release()
            raise DeliveryError(f"{self._name} did not start ({error.strerror}).") from error
        threading.Thread(target=self._wait_for, args=[process], daemon=True).start()

    def _wait_for(self, process: subprocess.Popen[bytes]) -> None:
        code = process.wait()
        self._free_places.release()
        if code:
            _log.warning("Command: %s ended with code %d.", self._name, code)
