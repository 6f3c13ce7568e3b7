"""Draws scores, events and the skeleton on a frame."""

from collections import deque

import numpy as np

from gestlet.arrays import Array
from gestlet.errors import require
from gestlet.manifest import Description
from gestlet.results import Event, Result

cv2 = require("cv2", "camera")

WHITE, GREY, BLUE, GREEN, RED = ((255, 255, 255), (110, 116, 128), (90, 160, 255), (70, 220, 130), (255, 80, 70))
SIDE = 640
"""The longer side of every drawn picture, so that text has one size."""

_BARS, _BANNER_S = 8, 1.0

Colour = tuple[int, int, int]


def canvas(rgb: Array) -> Array:
    """A copy of the picture at the size that is drawn on, with even sides, as video encoders need."""
    size = [2 * max(round(side * SIDE / max(rgb.shape[:2]) / 2), 1) for side in rgb.shape[1::-1]]
    return np.asarray(cv2.resize(rgb, size))


def shade(picture: Array, left: int, top: int, right: int, bottom: int) -> None:
    picture[max(top, 0) : bottom, max(left, 0) : right] //= 3


def write(picture: Array, text: str, x: int, y: int, colour: Colour = WHITE, scale: float = 0.55) -> None:
    cv2.putText(picture, text, (x, y), cv2.FONT_HERSHEY_SIMPLEX, scale, colour, 1 + (scale > 1), cv2.LINE_AA)


def banner(picture: Array, text: str, y: int, colour: Colour = WHITE, scale: float = 0.6) -> None:
    """Centred text on a dark band, made smaller where it would not fit."""
    width = picture.shape[1]
    scale *= min(1, (width - 24) / max(cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, scale, 2)[0][0], 1))
    (length, height), below = cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, scale, 1 + (scale > 1))
    shade(picture, (width - length) // 2 - 10, y - height - 4, (width + length) // 2 + 10, y + below + 4)
    write(picture, text, (width - length) // 2, y, colour, scale)


class Overlay:
    def __init__(self, description: Description, caption: str = "") -> None:
        self._description, self._caption = description, caption
        self._events: deque[Event] = deque(maxlen=4)

    def draw(self, rgb: Array, result: Result, time_s: float) -> Array:
        """Return a new RGB picture. `rgb` must be upright and mirrored as the model sees it."""
        picture = canvas(rgb)
        height, width = picture.shape[:2]
        if result.points is not None:
            self._skeleton(picture, result.points[:, :2] * width / rgb.shape[1])
        self._bars(picture, result)
        if result.event:
            self._events.appendleft(result.event)
        if self._events:
            shade(picture, width - 150, 0, width, 10 + 22 * len(self._events))
            for row, event in enumerate(self._events):
                write(picture, f"{event.time_s:.1f} s  {event.label[:9]}", width - 142, 22 + 22 * row)
            if 0 <= time_s - self._events[0].time_s < _BANNER_S:
                banner(picture, self._events[0].label, height - 62, GREEN, 1.5)
        if self._caption:
            banner(picture, self._caption, height - 14)
        return picture

    def _bars(self, picture: Array, result: Result) -> None:
        labels, fire_at = list(self._description.labels[1:]), self._description.trigger.fire_at
        if len(labels) > 12:
            labels = sorted(labels, key=result.scores.__getitem__, reverse=True)[:_BARS]
        shade(picture, 0, 0, 200, 10 + 22 * len(labels))
        for row, label in enumerate(labels):
            score, y = result.scores[label], 22 + 22 * row
            write(picture, label[:11], 8, y)
            picture[y - 11 : y, 110:190] = GREY
            picture[y - 11 : y, 110 : 110 + round(80 * score)] = GREEN if score >= fire_at else BLUE
            picture[y - 13 : y + 2, 110 + round(80 * fire_at)] = WHITE

    def _skeleton(self, picture: Array, points: Array) -> None:
        tracking = self._description.input.tracking
        assert tracking
        for joint, parent in enumerate(tracking.skeleton.parents):
            ends = points[[joint, joint if parent < 0 else parent]]
            if np.isfinite(ends).all():
                start, end = ends.clip(-SIDE, 2 * SIDE).round().astype(int).tolist()
                cv2.line(picture, start, end, GREEN, 2, cv2.LINE_AA)
                cv2.circle(picture, start, 3, WHITE, -1, cv2.LINE_AA)
