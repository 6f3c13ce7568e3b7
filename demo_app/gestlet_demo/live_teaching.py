"""The demo's keys, which teach a gesture there and then."""

import math
from pathlib import Path

from gestlet import BadExampleError, Recognizer
from gestlet.cli import output

_COUNTDOWN_S = 3
_TAKE_S = 2.5
_MESSAGE_S = 5

_HELP = "Show a pose, swipe, or draw a circle. T teaches a new gesture. Q quits."
_MORE_HELP = "T: new gesture. A: another example. F: forget it. S: save. Q: quit."
_REFUSALS = {
    "unseen": "No hand was in view. Press T to try again.",
    "too-like": "That is too like {like}. Press T to try another.",
    "ordinary": "That is too like ordinary movement. Press T to try another.",
}


class LiveTeaching:
    def __init__(self, recognizer: Recognizer) -> None:
        self._recognizer = recognizer
        self._label = ""
        self._take_from_s = math.inf
        self._message = ""
        self._message_until_s = -math.inf

    def caption(self, key: str, time_s: float) -> str:
        """Take the key that was pressed at the last frame, if any, and return what to show on this one."""
        if self._take_from_s == math.inf:
            self._press(key, time_s)
        if time_s >= self._take_from_s + _TAKE_S:
            self._take_from_s = math.inf
            self._say(self._teach(), time_s)
        if time_s >= self._take_from_s:
            return f"Show {self._label} now."
        if self._take_from_s < math.inf:
            return f"Get ready to show {self._label}: {math.ceil(self._take_from_s - time_s)}"
        if time_s < self._message_until_s:
            return self._message
        return _MORE_HELP if self._recognizer.taught else _HELP

    def _press(self, key: str, time_s: float) -> None:
        taught = list(self._recognizer.taught)
        if key == "t" or (key == "a" and taught):
            unused = (f"new-{number}" for number in range(1, len(taught) + 2) if f"new-{number}" not in taught)
            self._label = next(unused) if key == "t" else taught[-1]
            self._take_from_s = time_s + _COUNTDOWN_S
        elif key == "f" and taught:
            self._recognizer.forget(taught[-1])
            self._say(f"Forgot {taught[-1]}.", time_s)
        elif key == "s" and taught:
            path = unused_path("gestlet-demo", ".gestlet")
            self._recognizer.save(path)
            self._say(f"Wrote {path}.", time_s)

    def _teach(self) -> str:
        try:
            gesture = self._recognizer.teach(self._label, _TAKE_S)
        except BadExampleError as error:
            return _REFUSALS[error.reason].format(like=error.like)
        return f"Learnt {gesture.label}, {'a held pose' if gesture.held else 'a movement'}. Try it."

    def _say(self, message: str, time_s: float) -> None:
        output.note(message)
        self._message = message
        self._message_until_s = time_s + _MESSAGE_S


def unused_path(stem: str, suffix: str) -> Path:
    path = Path(f"{stem}{suffix}")
    number = 1
    while path.exists():
        number += 1
        path = Path(f"{stem}-{number}{suffix}")
    return path
