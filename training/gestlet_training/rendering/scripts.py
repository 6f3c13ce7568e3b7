"""What a rendered hand does, and when: it arrives, rests, gestures, returns, and leaves."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.random import Generator

from gestlet.arrays import Array
from gestlet.data.spans import Span
from gestlet_training.rendering.hand_poses import HandPose
from gestlet_training.rendering.paths import POINTS, SHAPES, trace


@dataclass(slots=True)
class Script:
    """Key poses over time. A pose is (place, zoom, openness, away); away is 1 with the hand put down."""

    times_s: list[float]
    poses: list[tuple[complex, float, float, float]]
    spans: list[Span] = field(default_factory=list)
    opens: bool = False
    """Whether all fingers open and close, rather than keep a shape."""
    shape: HandPose | None = None
    """The shape that the hand shows, if that is the gesture."""

    @property
    def duration_s(self) -> float:
        return self.times_s[-1]

    def rest(self, duration_s: float) -> None:
        self.times_s.append(self.duration_s + duration_s)
        self.poses.append(self.poses[-1])

    def move(self, pose: tuple[complex, float, float, float], duration_s: float) -> None:
        """Go straight to `pose`, gently at both ends."""
        start, end, began_s = np.array(self.poses[-1]), np.array(pose), self.duration_s
        for share, gone in ((0.2, 0.1), (0.4, 0.36), (0.6, 0.64), (0.8, 0.9), (1, 1)):
            place, zoom, openness, away = start + (end - start) * gone
            self.times_s.append(began_s + share * duration_s)
            self.poses.append((place, zoom.real, openness.real, away.real))

    def perform(self, poses: list[tuple[complex, float, float, float]], times_s: Array, label: str | None) -> None:
        began_s = self.duration_s
        self.times_s += (began_s + times_s[1:]).tolist()
        self.poses += poses[1:]
        if label:
            self.spans.append(Span(label, began_s, self.duration_s))

    def at(self, times_s: Array) -> tuple[Array, Array, Array, Array]:
        place, *others = (np.interp(times_s, self.times_s, column) for column in np.array(self.poses).T)
        return place, others[0].real, others[1].real, others[2].real


def drawing(rng: Generator, name: str) -> list[tuple[complex, float, float, float]]:
    """The poses of one performance of the gesture `name`, at equal times."""
    shape = SHAPES[name]
    zoom, openness = np.linspace(*shape.zoom, POINTS), np.linspace(*(shape.fingers or (1.0, 1.0)), POINTS)
    return list(zip(trace(rng, shape).tolist(), zoom.tolist(), openness.tolist(), [0.0] * POINTS, strict=True))


def plain_script(rng: Generator, names: Sequence[str], duration_s: float, rest_s: float) -> Script:
    """Gestures of one duration, with rests around them. After each, the hand soon goes to the next one's start."""
    drawings = [drawing(rng, name) for name in names]
    script = Script([0], [drawings[0][0]], opens=any(SHAPES[name].fingers for name in names))
    for index, (name, poses) in enumerate(zip(names, drawings, strict=True)):
        if index:
            script.rest(rng.uniform(0.1, 0.4))
            script.move(poses[0], rng.uniform(0.4, 0.7))
        script.rest(rest_s)
        script.perform(poses, np.linspace(0, duration_s, POINTS), name)
    script.rest(rest_s)
    return script


def repeated_script(rng: Generator, name: str, count: int, duration_s: float, rest_s: float = 1.2) -> Script:
    """One gesture several times in a row, each followed by the hand's return at the same speed."""
    poses = drawing(rng, name)
    script = Script([0], [poses[0]])
    script.rest(rest_s + rng.uniform(0, 0.2))
    for _ in range(count):
        script.perform(poses, np.linspace(0, duration_s, POINTS), name)
        script.rest(0.06)
        script.move(poses[0], duration_s)
    script.rest(rest_s)
    return script


def natural_script(rng: Generator, name: str) -> Script:
    """The gesture `name` as people do it: at any speed, hesitant, repeated, or given up half-way."""
    poses = drawing(rng, name)
    length = np.abs(np.diff([pose[0] for pose in poses])).sum()
    duration_s = float(np.exp(rng.uniform(np.log(0.25), np.log(3.6))) * max(length, 1) ** 0.55)
    times_s = np.linspace(0, 1, POINTS) ** np.exp(rng.normal(0, 0.15)) * duration_s
    if rng.random() < 0.2:
        times_s[rng.integers(10, POINTS - 10) :] += rng.uniform(0.05, 0.12 + 0.08 * duration_s)
    script = Script([0], [poses[0]], opens=SHAPES[name].fingers is not None)
    if rng.random() < 0.3:
        script.poses[0] = (*poses[0][:3], 1)
        script.rest(rng.uniform(0.1, 0.4))
        script.move(poses[0], rng.uniform(0.3, 0.8))
    script.rest(rng.uniform(0.15, 0.8))
    if rng.random() < 0.04:
        stop = int(rng.integers(8, POINTS // 3))
        script.perform(poses[:stop], times_s[:stop], None)
        script.rest(rng.uniform(0.5, 1))
        return script
    script.perform(poses, times_s, name)
    if rng.random() < (0.65 if duration_s < 0.8 else 0.2):
        for repeat in range(rng.choice([1, 2, 3], p=[0.4, 0.3, 0.3]) if duration_s < 0.8 else 1):
            if repeat:
                script.perform(drawing(rng, name), times_s, name)
            script.rest(rng.uniform(0, 0.1) if rng.random() < 0.6 else rng.uniform(0.1, 0.5))
            script.move(poses[0], min(duration_s * rng.uniform(0.8, 1.5), rng.uniform(0.6, 1.2)))
            script.rest(rng.uniform(0, 0.15))
    elif rng.random() < 0.3:
        script.rest(rng.uniform(0.1, 0.6))
        script.move((*poses[-1][:3], 1), rng.uniform(0.3, 0.8))
    script.rest(rng.uniform(0.55, 1))
    return script


def holding_script(rng: Generator, name: str, shape: HandPose, pause_s: float) -> Script:
    """A hand that comes into view, shows `shape` and leaves, between two pauses."""
    place, zoom = complex(*rng.normal(0, 0.08, 2)), rng.uniform(0.85, 1.15)
    script = Script([0], [(place, zoom, 0.4, 1)], shape=shape)
    script.rest(pause_s * rng.uniform(0.6, 1.4))
    began_s = script.duration_s
    script.move((place, zoom, 1, 0), rng.uniform(0.4, 0.8))
    script.rest(rng.uniform(0.7, 1.8))
    script.move(script.poses[0], rng.uniform(0.4, 0.8))
    script.spans.append(Span(name, began_s, script.duration_s))
    script.rest(pause_s * rng.uniform(0.6, 1.4))
    return script


def idle_script(rng: Generator) -> Script:
    """A hand that is there but commands nothing: it fidgets, opens and closes a little, comes or goes."""
    script = Script([0], [(0, 1, 1, float(rng.random() < 0.3))])
    reach = rng.uniform(0.02, 0.16)
    while script.duration_s < 2:
        place = complex(*rng.uniform(-reach, reach, 2))
        pose = (place, rng.uniform(0.92, 1.08), rng.uniform(0.4, 1), float(rng.random() < 0.1))
        script.move(pose, rng.uniform(0.25, 0.9))
        script.rest(rng.uniform(0, 0.6))
    return script
