"""Draws scores, events and the skeleton on a frame. Places and sizes are in pixels of the canvas."""

from collections import deque

import numpy as np

from gestlet.arrays import Array
from gestlet.errors import require
from gestlet.manifest import Description
from gestlet.outputs import lettering
from gestlet.outputs.lettering import Colour
from gestlet.results import Event, Hand, Result

cv2 = require("cv2", "camera")

WHITE = (255, 255, 255)
GREY = (110, 116, 128)
BLUE = (90, 160, 255)
GREEN = (70, 220, 130)
RED = (255, 80, 70)

SIDE = 640
"""The longer side of every drawn picture, so that text has one size."""

_LINE_HEIGHT = 22
_MOST_BARS = 15  # more would cover the person, so a larger model shows only its best
_BEST_BARS = 8
_BAR_LEFT = 110
_BAR_LENGTH = 80
_EVENT_LIST_WIDTH = 150
_LISTED_EVENTS = 4
_CLOSED_RADIUS, _WIDE_RADIUS = 8, 28
_PINCHED = 0.15
_BANNER_S = 1.0  # long enough to read one word


def canvas(rgb: Array) -> Array:
    """A copy of the picture at the size that is drawn on, with even sides, as video encoders need."""
    height, width = rgb.shape[:2]
    scale = SIDE / max(width, height)
    size = [2 * max(round(side * scale / 2), 1) for side in (width, height)]
    return np.asarray(cv2.resize(rgb, size))


def banner(picture: Array, text: str, y: int, colour: Colour = WHITE, scale: float = 0.6) -> None:
    """Centred text on a dark band, made smaller where it would not fit."""
    width = picture.shape[1]
    length, _, _ = lettering.measure(text, scale)
    scale *= min(1, (width - 24) / max(length, 1))
    length, height, below = lettering.measure(text, scale)
    left = (width - length) // 2
    _shade(picture, left - 10, y - height - 4, left + length + 10, y + below + 4)
    _write(picture, text, left, y, colour, scale)


def _shade(picture: Array, left: int, top: int, right: int, bottom: int) -> None:
    picture[max(top, 0) : bottom, max(left, 0) : right] //= 3


def _write(picture: Array, text: str, x: int, y: int, colour: Colour = WHITE, scale: float = 0.55) -> None:
    lettering.write(picture, text, x, y, colour, scale)


def _draw_pointer(picture: Array, hand: Hand) -> None:
    """A ring at the pointer, which shrinks as the fingers pinch, and fills when they meet."""
    height, width = picture.shape[:2]
    centre = round(hand.pointer[0] * width), round(hand.pointer[1] * height)
    radius = round(_CLOSED_RADIUS + (_WIDE_RADIUS - _CLOSED_RADIUS) * hand.pinch)
    cv2.circle(picture, centre, radius, BLUE, cv2.FILLED if hand.pinch < _PINCHED else 2, cv2.LINE_AA)


class Overlay:
    def __init__(self, description: Description) -> None:
        self.description = description
        self._events: deque[Event] = deque(maxlen=_LISTED_EVENTS)

    def draw(self, rgb: Array, result: Result, time_s: float) -> Array:
        """Return a new RGB picture. `rgb` must be upright and mirrored as the model sees it."""
        picture = canvas(rgb)
        width = picture.shape[1]
        if result.points is not None:
            self._draw_skeleton(picture, result.points[:, :2] * width / rgb.shape[1])
        for hand in result.hands:
            _draw_pointer(picture, hand)
        self._draw_scores(picture, result)
        if result.event:
            self._events.appendleft(result.event)
        if self._events:
            self._draw_events(picture, time_s, result.held)
        return picture

    def _draw_events(self, picture: Array, time_s: float, held: Event | None) -> None:
        height, width = picture.shape[:2]
        left = width - _EVENT_LIST_WIDTH
        _shade(picture, left, 0, width, 10 + _LINE_HEIGHT * len(self._events))
        for line, event in enumerate(self._events, 1):
            _write(picture, f"{event.time_s:.1f} s  {event.label[:9]}", left + 8, _LINE_HEIGHT * line)
        newest = self._events[0]
        if 0 <= time_s - newest.time_s < _BANNER_S and newest.label not in self.description.held_poses:
            banner(picture, newest.label, height - 62, GREEN, 1.5)
        elif held:
            banner(picture, f"{held.label}, held for {time_s - held.start_s:.1f} s", height - 62, BLUE, 1.2)

    def _draw_scores(self, picture: Array, result: Result) -> None:
        """A bar for each gesture, with a white mark at the threshold."""
        labels = list(self.description.gestures)
        if len(labels) > _MOST_BARS:
            labels = sorted(labels, key=lambda label: result.scores[label], reverse=True)[:_BEST_BARS]
        fire_at = self.description.trigger.fire_at
        _shade(picture, 0, 0, _BAR_LEFT + _BAR_LENGTH + 10, 10 + _LINE_HEIGHT * len(labels))
        for line, label in enumerate(labels, 1):
            score = result.scores[label]
            y = _LINE_HEIGHT * line
            _write(picture, label[:11], 8, y)
            bar = picture[y - 11 : y, _BAR_LEFT : _BAR_LEFT + _BAR_LENGTH]
            bar[:] = GREY
            bar[:, : round(_BAR_LENGTH * score)] = GREEN if score >= fire_at else BLUE
            mark = _BAR_LEFT + round(_BAR_LENGTH * fire_at)
            picture[y - 13 : y + 2, mark : mark + 1] = WHITE

    def _draw_skeleton(self, picture: Array, points: Array) -> None:
        tracking = self.description.input.tracking
        assert tracking
        for joint, parent in enumerate(tracking.skeleton.parents):
            ends = points[[joint, joint if parent < 0 else parent]]
            if np.isfinite(ends).all():
                start, end = ends.clip(-SIDE, 2 * SIDE).round().astype(int).tolist()
                cv2.line(picture, start, end, GREEN, 2, cv2.LINE_AA)
                cv2.circle(picture, start, 3, WHITE, -1, cv2.LINE_AA)
