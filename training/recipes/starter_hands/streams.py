"""Made-up streams of one hand that gives strokes, draws other shapes, comes, goes, and accompanies talk.

Places are x + iy in palms, with y down.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from gestlet.arrays import Array
from gestlet.teaching.graphs import TICK_S
from gestlet_training.rendering.paths import SHAPES, trace
from gestlet_training.rendering.stances import wander

STROKES = ("left", "right", "up", "down", "circle")
TICKS = 130
IGNORED = -100

_DIRECTIONS = STROKES[:4]
# Shapes with corners, but for those that a sloppy circle could be.
_FIGURES = [
    name
    for name, shape in SHAPES.items()
    if len(shape.corners) > 2 and not shape.round and not name.startswith(("wave", "bounce", "box"))
] + ["up-left", "up-right", "down-left", "down-right"]

_SHORTEST_STROKE = 1.7  # of a hand that is held up; other moves stay under 1.1
_SHORTEST_IDLE_STROKE = 6.0  # of any other hand; talk stays under 4
_SLOWEST_ARRIVAL = 15  # ticks
_FIRES_FROM, _FIRES_UNTIL, _FADED = 3, 6, 9  # ticks after a stroke's end


class Stream(NamedTuple):
    points: Array
    """[TICKS, 21, 2], with NaN where the hand is not seen."""
    labels: Array
    """[TICKS]: 0, the number of the stroke that must fire, or IGNORED."""
    ago_s: Array
    """[TICKS, 2], since that stroke's start and end."""
    resting: Array
    other_hand: Array
    """[TICKS]: the activity of a second hand."""


class _Act:
    """Grows tick by tick."""

    def __init__(self, rng: Generator, raised: Sequence[Array], idle: Sequence[Array]) -> None:
        self.rng = rng
        self._raised, self._idle = raised, idle
        self.places: list[complex] = [0j]
        self.shapes = [idle[int(rng.integers(len(idle)))]]
        self.seen = [False]
        self.resting = [False]
        self.is_raised = False
        self.strokes: list[tuple[str, int, int]] = []

    def ticks(self, least_s: float, most_s: float) -> int:
        return max(round(float(np.exp(self.rng.uniform(np.log(least_s), np.log(most_s)))) / TICK_S), 1)

    def follow(self, path: Array, ticks: int, *, raised: bool | None = None, seen: Array | bool = True) -> None:
        """With `raised`, the hand takes a new shape on its way."""
        shares = np.linspace(0, 1, ticks + 1)[1:]
        self.places += list(self.places[-1] + np.interp(shares, np.linspace(0, 1, len(path)), path - path[0]))
        start = end = self.shapes[-1]
        if raised is not None:
            self.is_raised = raised
            pool = self._raised if raised else self._idle
            end = pool[int(self.rng.integers(len(pool)))]
        self.shapes += [start + (end - start) * min(share * 1.5, 1) for share in shares]
        self.seen += list(np.broadcast_to(seen, ticks))
        self.resting += [not path.any()] * ticks

    def move(self, way: complex, ticks: int, *, raised: bool | None = None, seen: Array | bool = True) -> None:
        self.follow(way * (1 - np.cos(np.linspace(0, np.pi, 20))) / 2, ticks, raised=raised, seen=seen)

    def rest(self, least_s: float, most_s: float) -> None:
        self.move(0, self.ticks(least_s, most_s))

    def stay_away(self) -> None:
        self.move(0, self.ticks(0.3, 1.5), seen=False, raised=False)

    def arrive(self, *, raised: bool) -> None:
        """From below, or from nowhere, as when the tracker finds it late."""
        ticks = self.ticks(0.25, 0.9)
        unseen = 0 if self.seen[-1] else self.rng.choice([0, 0, self.rng.random(), 1.1])
        if not self.seen[-1] and self.rng.integers(4):
            self.move(0, 1, raised=raised, seen=False)
            self.move(0, int(self.rng.integers(1, 3)), seen=unseen == 0)
        self.move(-self._downwards(), ticks, raised=raised, seen=np.linspace(0, 1, ticks) >= unseen)

    def leave(self) -> None:
        """Out of the picture, or down to the desk."""
        ticks = self.ticks(0.25, 0.9)
        leaves_at = self.rng.choice([0, self.rng.uniform(0.3, 0.95), self.rng.uniform(0.3, 0.95), 2])
        keeps_shape = leaves_at < 1 and self.rng.integers(2)
        self.move(
            self._downwards(), ticks, raised=None if keeps_shape else False, seen=np.linspace(0, 1, ticks) < leaves_at
        )
        if leaves_at < 1:
            self.stay_away()
        else:
            self.rest(0.4, 1)

    def _downwards(self) -> complex:
        return complex(self.rng.normal(0, 1), self.rng.uniform(2, 7))

    def stroke(self, label: str, size: float, ticks: int) -> complex:
        """Returns the way that it went."""
        name = str(self.rng.choice(["clockwise", "anticlockwise"])) if label == "circle" else label
        path = trace(self.rng, SHAPES[name]) * size
        if label == "circle":  # wider than high, and not quite round
            path = path + self.rng.uniform(-0.1, 0.25) * path.conjugate() + self.rng.normal(0, 0.15) * path**2 / size
        start = len(self.places) - 1
        self.follow(path, ticks)
        self.strokes.append((label, start, start + ticks))
        return complex(path[-1] - path[0])


def _strokes(act: _Act) -> None:
    """One, or the same one several times with the way back between."""
    rng = act.rng
    label = str(rng.choice(STROKES))
    size = float(np.exp(rng.uniform(np.log(_SHORTEST_STROKE), np.log(8))))
    ticks = act.ticks(0.7, 5) if label == "circle" else act.ticks(0.25, 3.2)
    if label == "up" and ticks < _SLOWEST_ARRIVAL:  # only a rest before it tells this stroke from the hand's arrival
        act.rest(0.1, 0.4)
    comes_back = label != "circle" and ticks < 14 and rng.random() < 0.55
    for _ in range(rng.choice([1, 1, 3, 5]) if comes_back else 1):
        way = act.stroke(label, size * rng.uniform(0.9, 1.1), ticks)
        if comes_back:
            act.rest(0.03, 0.3)
            act.move(-way * complex(*rng.normal([1, 0], 0.12)), round(ticks * rng.uniform(0.8, 1.6)))
            act.rest(0.03, 0.3)
    runs_out = not comes_back and (label != "down" or ticks > 17) and rng.random() < 0.25
    if runs_out:
        lost = rng.integers(1, 2 + ticks // 5)
        act.seen[-lost:] = [False] * lost
        act.stay_away()
    elif rng.integers(3):
        act.rest(0.55, 1.3)
    else:
        act.rest(0.2, 0.4)
        act.leave()


def _figure(act: _Act) -> None:
    name = str(act.rng.choice(_FIGURES))
    sides = len(SHAPES[name].corners) - 1
    act.follow(trace(act.rng, SHAPES[name]) * act.rng.uniform(2, 7), sides * act.ticks(0.3, 1.5))
    act.rest(0.5, 1)


def _small_moves(act: _Act, most: float, raised: bool) -> None:
    for _ in range(act.rng.integers(1, 6)):
        way = most * act.rng.random() * np.exp(2j * np.pi * act.rng.random())
        act.move(way, act.ticks(0.2, 0.9), raised=raised if act.rng.integers(3) == 0 else None)
        act.move(-way * act.rng.uniform(0.3, 1), act.ticks(0.2, 0.9))
        act.rest(0.03, 0.8)


def _with_raised_hand(act: _Act) -> None:
    act.arrive(raised=True)
    act.rest(0.1, 1.2)
    doings: list[Callable[[_Act], None]] = [_strokes, _figure, lambda act: _small_moves(act, 1.1, raised=True)]
    for _ in range(act.rng.choice([0, 1, 1, 2, 3])):
        doings[act.rng.choice(3, p=[0.64, 0.26, 0.1])](act)
        if not act.is_raised:
            return
    act.rest(0.3, 0.5)
    act.leave()


def _sweep(act: _Act) -> None:
    """A stroke with no rest, which comes from outside the picture and goes out of it again."""
    label = str(act.rng.choice(["left", "right", "up"]))
    act.stay_away()
    act.move(0, 1, raised=True, seen=False)
    ticks = act.ticks(0.3, 0.9)
    act.stroke(label, act.rng.uniform(4, 9), ticks)
    lost = act.rng.integers(0, 1 + ticks // 5)
    act.seen[len(act.seen) - lost :] = [False] * lost
    act.stay_away()


def _with_idle_hand(act: _Act) -> None:
    rng = act.rng
    act.move(0, act.ticks(0.3, 0.6), raised=False, seen=act.seen[-1])
    act.rest(0.1, 0.6)
    if rng.random() < 0.15:
        act.stroke(str(rng.choice(["left", "right"])), rng.uniform(_SHORTEST_IDLE_STROKE, 10), act.ticks(0.3, 1))
        act.rest(0.6, 1)
    elif rng.random() < 0.5:
        name = str(rng.choice([*_DIRECTIONS, "clockwise", "anticlockwise"]))
        act.follow(trace(rng, SHAPES[name]) * rng.uniform(1, 4), act.ticks(0.25, 1.5))
        act.rest(0.1, 1)
    else:
        _small_moves(act, 3.5, raised=False)
    if rng.integers(2):
        act.leave()


def _phantoms(act: _Act) -> None:
    """A tracker takes one thing after another for a hand, each for a moment."""
    for _ in range(act.rng.integers(2, 6)):
        act.move(complex(*act.rng.normal(0, 2, 2)), act.ticks(0.07, 0.4), raised=bool(act.rng.integers(2)), seen=False)
        act.move(complex(*act.rng.normal(0, 0.15, 2)), act.ticks(0.07, 0.25))
    act.stay_away()


def stream(rng: Generator, raised: Sequence[Array], idle: Sequence[Array]) -> Stream:
    """`raised` holds hands [21, 2] that are held up to give a command, and `idle` all others."""
    act = _Act(rng, raised, idle)
    other_hand = np.abs(wander(rng, np.arange(TICKS) * TICK_S, period_s=1.5).real) * rng.choice([0, 0, 0.3])
    while len(act.places) < TICKS:
        doings = (_with_raised_hand, _with_idle_hand, _phantoms, _sweep)
        doings[rng.choice(len(doings), p=[0.62, 0.22, 0.1, 0.06])](act)

    labels = np.zeros(TICKS + 200, np.int64)
    ago_s = np.zeros((TICKS, 2), np.float32)
    ticks = np.arange(TICKS)
    for label, start, end in act.strokes:
        unsure = labels[start + (end - start) * 3 // 4 : end + _FADED]
        unsure[unsure == 0] = IGNORED
        labels[end + _FIRES_FROM : end + _FIRES_UNTIL] = 1 + STROKES.index(label)
        ago_s[end:] = (ticks[end:, None] - [start, end]) * TICK_S
    if rng.random() < 0.06:  # both hands move together, which is no command
        other_hand = np.convolve(np.abs(np.diff(act.places, prepend=0)) * 6, np.ones(4) / 4)[:TICKS].clip(0, 1)
        labels[:] = 0
    return Stream(_tracked(rng, act), labels[:TICKS], ago_s, np.array(act.resting[:TICKS]), other_hand)


def _tracked(rng: Generator, act: _Act) -> Array:
    """With a tremor, a tracker's jitter and lapses, and often a slow camera."""
    times_s = np.arange(TICKS) * TICK_S
    places = np.array(act.places[:TICKS]) + wander(rng, times_s, period_s=1.2) * rng.uniform(0, 0.09)
    shapes = np.stack(act.shapes[:TICKS]) @ [1, 1j]
    wobble = wander(rng, times_s, period_s=2) * rng.uniform(0, 0.12)
    lean = 1j * (places.real - places.real.mean()).clip(-4, 4) * rng.uniform(0, 0.1)  # a forearm swings about its elbow
    joints = shapes * np.exp(wobble + lean)[:, None] + places[:, None]
    points = np.stack([joints.real, joints.imag], 2) + rng.normal(0, rng.uniform(0, 0.04), (TICKS, 1, 2))
    points += rng.normal(0, rng.uniform(0, 0.03), points.shape)

    lapses = rng.random(TICKS) < rng.choice([0, 0, 0.01, 0.04]) * (
        1 + 4 * np.abs(np.diff(places, prepend=0)).clip(0, 1)
    )
    lapses = np.convolve(lapses, np.ones(rng.integers(1, 4)))[:TICKS] > 0
    points[lapses | ~np.array(act.seen[:TICKS])] = np.nan
    rate = rng.choice([15, 15, 15, 10, 10, 7.5, 5]) * TICK_S
    return np.asarray(points[np.ceil(np.floor(np.arange(TICKS) * rate) / rate - 1e-6).astype(int)])
