"""What a rendered hand does, and when: it arrives, rests, gestures, returns, and leaves."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from gestlet.arrays import Array
from gestlet.data.spans import Span
from gestlet_training.rendering.hand_poses import HandPose
from gestlet_training.rendering.paths import POINTS, SHAPES, trace

_EASING = ((0.2, 0.1), (0.4, 0.36), (0.6, 0.64), (0.8, 0.9), (1, 1))
"""Shares of a move's time, each with the share of the way done by then: slow at both ends."""

# How people perform a gesture. Each of these shows a model something that must not fire, or must
# not fire twice.
_HESITATION_CHANCE = 0.2
_ENTRY_CHANCE = 0.3
_FALSE_START_CHANCE = 0.04
_QUICK_RETURN_CHANCE = 0.65
_SLOW_RETURN_CHANCE = 0.2
_IMMEDIATE_RETURN_CHANCE = 0.6
_EXIT_CHANCE = 0.3
_QUICK_S = 0.8  # a shorter gesture counts as quick, and may come up to three times
_DURATION_S = (0.25, 3.6)  # of a path one unit long: from a flick to careful drawing
_LENGTH_POWER = 0.55  # a longer path takes longer, but is also drawn faster

_IDLE_S = 2
_IDLE_STARTS_AWAY_CHANCE = 0.3
_IDLE_LEAVES_CHANCE = 0.1  # at each move


class Keyframe(NamedTuple):
    """The state of a hand at one moment."""

    place: complex
    """Of the fingertips. A gesture is about one unit wide, around 0."""
    zoom: float = 1
    """Above 1, the hand is nearer the camera."""
    openness: float = 1
    """From 0 for a fist to 1 for the hand's full shape."""
    away: float = 0
    """1 when the hand is put down, or out of the picture."""


@dataclass(slots=True)
class Script:
    """A hand's keyframes over time, with straight lines between them."""

    times_s: list[float]
    keyframes: list[Keyframe]
    spans: list[Span] = field(default_factory=list)
    later_returns: list[Span] = field(default_factory=list)
    """As in `Stream`."""
    low: bool = False
    """Whether it all happens at the height of a desk, where hands move but give no command."""
    opens: bool = False
    """Whether all fingers open and close, rather than keep a shape."""
    shape: HandPose | None = None
    """The shape that the hand shows, if that is the gesture."""

    @property
    def duration_s(self) -> float:
        return self.times_s[-1]

    def rest(self, duration_s: float) -> None:
        self.times_s.append(self.duration_s + duration_s)
        self.keyframes.append(self.keyframes[-1])

    def move(self, target: Keyframe, duration_s: float) -> None:
        """Go straight to `target`, gently at both ends."""
        began_s = self.duration_s
        start = np.array(self.keyframes[-1])
        change = np.array(target) - start
        for time_share, way_share in _EASING:
            place, zoom, openness, away = start + change * way_share
            self.times_s.append(began_s + time_share * duration_s)
            self.keyframes.append(Keyframe(place, zoom.real, openness.real, away.real))

    def go_back(self, start: Keyframe, duration_s: float) -> None:
        """Return from the last gesture to its `start`."""
        began_s = self.duration_s
        self.move(start, duration_s)
        if len(self.spans) > 1:
            self.later_returns.append(Span(self.spans[-1].label, began_s, self.duration_s))

    def perform(self, keyframes: list[Keyframe], times_s: Array, label: str | None) -> None:
        """Go on from the first of `keyframes`, whose time is 0. With a label, that is a gesture."""
        began_s = self.duration_s
        self.times_s += (began_s + times_s[1:]).tolist()
        self.keyframes += keyframes[1:]
        if label:
            self.spans.append(Span(label, began_s, self.duration_s))

    def at(self, times_s: Array) -> tuple[Array, Array, Array, Array]:
        """Return the four fields of `Keyframe` at `times_s`, each [T]."""
        columns = np.array(self.keyframes).T
        place, zoom, openness, away = (np.interp(times_s, self.times_s, column) for column in columns)
        return place, zoom.real, openness.real, away.real


def drawing(rng: Generator, name: str) -> list[Keyframe]:
    """Return the keyframes of one performance of the gesture `name`, at equal times."""
    shape = SHAPES[name]
    places = trace(rng, shape).tolist()
    zooms = np.linspace(*shape.zoom, POINTS).tolist()
    fingers = shape.fingers or (1.0, 1.0)
    openness = np.linspace(*fingers, POINTS).tolist()
    return [Keyframe(*values) for values in zip(places, zooms, openness, strict=True)]


def plain_script(rng: Generator, names: Sequence[str], duration_s: float, rest_s: float) -> Script:
    """Gestures of one duration, with rests around them. After each, the hand goes to the next start."""
    drawings = [drawing(rng, name) for name in names]
    opens = any(SHAPES[name].fingers for name in names)
    script = Script([0], [drawings[0][0]], opens=opens)
    for index, (name, keyframes) in enumerate(zip(names, drawings, strict=True)):
        if index > 0:
            script.rest(rng.uniform(0.1, 0.4))
            script.move(keyframes[0], rng.uniform(0.4, 0.7))
        script.rest(rest_s)
        script.perform(keyframes, np.linspace(0, duration_s, POINTS), name)
    script.rest(rest_s)
    return script


def repeated_script(rng: Generator, name: str, count: int, duration_s: float, rest_s: float = 1.2) -> Script:
    """One gesture several times in a row, each followed by the hand's return at the same speed."""
    keyframes = drawing(rng, name)
    script = Script([0], [keyframes[0]])
    script.rest(rest_s + rng.uniform(0, 0.2))
    for _ in range(count):
        script.perform(keyframes, np.linspace(0, duration_s, POINTS), name)
        script.rest(0.06)
        script.move(keyframes[0], duration_s)
    script.rest(rest_s)
    return script


def rhythmic_script(rng: Generator, name: str, count: int) -> Script:
    """One gesture again and again at a natural pace, as when paging through something."""
    duration_s = np.exp(rng.uniform(np.log(0.22), np.log(0.9)))
    return_s = duration_s * rng.uniform(0.8, 1.6)
    pause_s = rng.choice([0.05, 0.2, 0.5])
    keyframes = drawing(rng, name)
    script = Script([0], [keyframes[0]])
    script.rest(rng.uniform(0.3, 0.6))
    for _ in range(count):
        pace = np.exp(rng.normal(0, 0.12))
        if SHAPES[name].round:  # one circle runs into the next
            script.perform(keyframes, np.linspace(0, (0.8 + duration_s) * pace, POINTS), name)
            script.move(keyframes[0], 0.1)
        else:
            script.perform(keyframes, np.linspace(0, duration_s * pace, POINTS), name)
            script.rest(rng.uniform(0, pause_s))
            script.go_back(keyframes[0], return_s * pace)
        script.rest(rng.uniform(0, pause_s))
    script.rest(0.5)
    return script


def chained_script(rng: Generator, names: Sequence[str], duration_s: float, rest_s: float) -> Script:
    """Gestures in a run: each begins where the last one ended, after only `rest_s`."""
    drawings = [drawing(rng, name) for name in names]
    paths = []
    place = 0j
    for keyframes in drawings:
        path = np.array([keyframe.place for keyframe in keyframes])
        paths.append(path - path[0] + place)
        place = paths[-1][-1]
    everywhere = np.concatenate(paths)
    middle = complex(everywhere.real.max() + everywhere.real.min(), everywhere.imag.max() + everywhere.imag.min()) / 2
    script = Script([0], [Keyframe(-middle)])
    script.rest(0.6)
    for name, path in zip(names, paths, strict=True):
        script.perform(
            [Keyframe(place) for place in (path - middle).tolist()], np.linspace(0, duration_s, POINTS), name
        )
        script.rest(rest_s)
    script.rest(0.7)
    return script


def natural_script(rng: Generator, name: str) -> Script:
    """The gesture `name` as people do it: at any speed, hesitant, repeated, or given up half-way."""
    keyframes = drawing(rng, name)
    start, end = keyframes[0], keyframes[-1]
    duration_s = _natural_duration(rng, keyframes)
    times_s = _natural_times(rng, duration_s)

    script = Script([0], [start], opens=SHAPES[name].fingers is not None)
    if rng.random() < _ENTRY_CHANCE:
        script.keyframes[0] = start._replace(away=1)
        script.rest(rng.uniform(0.1, 0.4))
        script.move(start, rng.uniform(0.3, 0.8))
    script.rest(rng.uniform(0.15, 0.8))

    if rng.random() < _FALSE_START_CHANCE:
        stop = int(rng.integers(POINTS // 6, POINTS // 3))
        script.perform(keyframes[:stop], times_s[:stop], None)
        script.rest(rng.uniform(0.5, 1))
        return script

    script.perform(keyframes, times_s, name)
    is_quick = duration_s < _QUICK_S
    return_chance = _QUICK_RETURN_CHANCE if is_quick else _SLOW_RETURN_CHANCE
    if rng.random() < return_chance:
        repeats = rng.choice([0, 1, 2], p=[0.4, 0.3, 0.3]) if is_quick else 0
        _return_to(rng, script, start, duration_s)
        for _ in range(repeats):
            script.perform(drawing(rng, name), times_s, name)
            _return_to(rng, script, start, duration_s)
    elif rng.random() < _EXIT_CHANCE:
        script.rest(rng.uniform(0.1, 0.6))
        script.move(end._replace(away=1), rng.uniform(0.3, 0.8))
    script.rest(rng.uniform(0.55, 1))
    return script


def _natural_duration(rng: Generator, keyframes: list[Keyframe]) -> float:
    length = np.abs(np.diff([keyframe.place for keyframe in keyframes])).sum()
    shortest_s, longest_s = _DURATION_S
    unit_s = np.exp(rng.uniform(np.log(shortest_s), np.log(longest_s)))
    return float(unit_s * max(length, 1) ** _LENGTH_POWER)


def _natural_times(rng: Generator, duration_s: float) -> Array:
    """Return the time of each keyframe: speeding up or slowing down, and sometimes with a pause."""
    times_s = np.linspace(0, 1, POINTS) ** np.exp(rng.normal(0, 0.15)) * duration_s
    if rng.random() < _HESITATION_CHANCE:
        pause_at = rng.integers(10, POINTS - 10)
        times_s[pause_at:] += rng.uniform(0.05, 0.12 + 0.08 * duration_s)
    return np.asarray(times_s)


def _return_to(rng: Generator, script: Script, start: Keyframe, gesture_s: float) -> None:
    """Go back about as fast as the gesture went, but never slowly."""
    if rng.random() < _IMMEDIATE_RETURN_CHANCE:
        script.rest(rng.uniform(0, 0.1))
    else:
        script.rest(rng.uniform(0.1, 0.5))
    script.go_back(start, min(gesture_s * rng.uniform(0.8, 1.5), rng.uniform(0.6, 1.2)))
    script.rest(rng.uniform(0, 0.15))


def holding_script(rng: Generator, name: str, shape: HandPose, pause_s: float, hold_s: float | None = None) -> Script:
    """A hand that comes into view, shows `shape` and leaves, between two pauses."""
    shown = Keyframe(place=complex(*rng.normal(0, 0.08, 2)), zoom=rng.uniform(0.85, 1.15))
    lowered = shown._replace(openness=0.4, away=1)
    script = Script([0], [lowered], shape=shape)
    script.rest(pause_s * rng.uniform(0.6, 1.4))
    began_s = script.duration_s
    script.move(shown, rng.uniform(0.4, 0.8))
    script.rest(hold_s or rng.uniform(0.7, 1.8))
    script.move(lowered, rng.uniform(0.4, 0.8))
    script.spans.append(Span(name, began_s, script.duration_s))
    script.rest(pause_s * rng.uniform(0.6, 1.4))
    return script


def idle_script(rng: Generator) -> Script:
    """A hand that commands nothing: it fidgets, opens and closes a little, comes or goes."""
    starts_away = rng.random() < _IDLE_STARTS_AWAY_CHANCE
    script = Script([0], [Keyframe(place=0, away=float(starts_away))])
    reach = rng.uniform(0.02, 0.12)  # far less than a gesture
    while script.duration_s < _IDLE_S:
        target = Keyframe(
            place=complex(*rng.uniform(-reach, reach, 2)),
            zoom=rng.uniform(0.92, 1.08),
            openness=rng.uniform(0.4, 1),
            away=float(rng.random() < _IDLE_LEAVES_CHANCE),
        )
        script.move(target, rng.uniform(0.25, 0.9))
        script.rest(rng.uniform(0, 0.6))
    return script
