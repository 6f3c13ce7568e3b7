"""Who is in a rendered scene: an arm close to the lens, or a whole person."""

import cmath
import functools
import math
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from gestlet.arrays import Array
from gestlet_training.rendering import hand_sprites, sprites, textures
from gestlet_training.rendering.hand_poses import CURVED, any_pose, open_hand, pointing
from gestlet_training.rendering.scripts import Script
from gestlet_training.rendering.sprites import Sprite, paint


def wander(rng: Generator, times_s: Array, period_s: float) -> Array:
    """A smooth random walk in the plane, of about unit size."""
    frequency = 2 * np.pi / (period_s * np.exp(rng.normal(0, 0.6, (2, 3, 1))))
    x, y = np.sin(frequency * times_s + rng.uniform(0, 2 * np.pi, (2, 3, 1))).sum(1) * 0.8
    return np.asarray(x + 1j * y)


@dataclass(frozen=True, slots=True)
class Stance:
    """A body in each frame: its neck, the height of its head in pixels, its lean, crouch and stride."""

    neck: Array
    unit: Array
    lean: Array
    crouch: Array
    stride: Array


class Hand:
    """One person's hand, following a script."""

    def __init__(self, rng: Generator, script: Script, times_s: Array, tone: float, *, forearm: bool) -> None:
        self.place, self.zoom, openness, self.away = script.at(times_s)
        self.place = self.place + wander(rng, times_s, 1.0) * rng.uniform(0, 0.018)
        pose = script.shape or (open_hand if script.opens else (open_hand, pointing, any_pose)[rng.integers(3)])(rng)
        self._levels, seed = np.round(openness * 3).astype(int), int(rng.integers(1 << 30))
        self._sprite = functools.cache(
            lambda level: hand_sprites.hand(seed, tone, pose.opened(level / 3), abs(self.to_wrist[0]), forearm=forearm)
        )
        self._exposure = rng.uniform(0, 0.6)
        self.tip, self.to_wrist = np.zeros((2, len(times_s)), complex)
        """Where the fingertips are in each frame, and the wrist from there; set by whoever owns the hand."""

    def paint(self, frame: Array, index: int, shift: complex, shadow: complex = 0) -> None:
        sprite, tip, to_wrist = self._sprite(self._levels[index]), self.tip[index] + shift, self.to_wrist[index]
        if shadow:
            paint(frame, sprite, tip + shadow, tip + to_wrist + shadow, smear=5 + 5j, shade=0.3)
        smear = (self.tip[index] - self.tip[max(index - 1, 0)]) * self._exposure
        paint(frame, sprite, tip, tip + to_wrist, smear=smear)


class Arm:
    """A hand and forearm that reach in from an edge of the picture."""

    def __init__(self, rng: Generator, script: Script, times_s: Array, size: complex, tone: float) -> None:
        self.hand = hand = Hand(rng, script, times_s, tone, forearm=True)
        width, height = size.real, size.imag
        short = min(width, height)
        length = short * rng.uniform(0.2, 0.55) * (1.7 if script.shape else 1)
        path = np.array([pose[0] for pose in script.poses])
        extent = rng.uniform(0.35, 0.95)
        scale = complex(extent * min(width, short * rng.uniform(1, 1.35)), extent * min(height, 1.3 * short))
        slack_x = max(0.48 * width - np.abs(path.real).max() * scale.real, 0)
        slack_y = max(0.46 * height - np.abs(path.imag).max() * scale.imag, 0)
        centre = size / 2 + complex(slack_x * rng.uniform(-0.9, 0.9), min(slack_y, 0.3 * height) * rng.uniform(-1, 0.6))
        tip = centre + hand.place.real * scale.real + 1j * hand.place.imag * scale.imag
        angle = rng.normal(0, 0.45) if rng.random() < 0.88 else rng.uniform(-1.7, 1.7)
        elbow = size / 2 + 1j * cmath.exp(1j * angle) * abs(size) * rng.uniform(0.6, 1.6)
        outside = size / 2 + 1j * cmath.exp(1j * angle) * abs(size) * 0.56
        hand.tip = tip + (outside - tip) * hand.away
        twist = np.exp(1j * (rng.normal(0, 0.15) + wander(rng, times_s, 2).real * rng.uniform(0, 0.12)))
        depth = 1 + wander(rng, times_s, 3).real * rng.uniform(0, 0.08)
        hand.to_wrist = (elbow - tip) / np.abs(elbow - tip) * twist * length * hand.zoom * depth
        self._shadow = complex(*rng.normal(0, 0.1 * short, 2)) if rng.random() < 0.25 else 0

    def paint(self, frame: Array, index: int, shift: complex) -> None:
        self.hand.paint(frame, index, shift * 0.3, self._shadow)


class Person:
    """A figure with two arms, one of which may follow a script."""

    def __init__(
        self, rng: Generator, stance: Stance, times_s: Array, tone: float, script: Script | None = None
    ) -> None:
        self._stance = stance
        shirt = textures.cloth(rng, 96, 72)
        self._torso, self._head = sprites.torso(rng, shirt), sprites.head(rng, tone)
        self._leg = sprites.limb(rng, textures.cloth(rng, 64, 24))
        self._upper = sprites.limb(rng, shirt[:64, :24])
        self._lower = self._upper if rng.random() < 0.5 else sprites.limb(rng, textures.skin(rng, 64, 24, tone))
        self._hanging = hand_sprites.hand(0, tone, open_hand(rng, CURVED), 0, forearm=False)
        self._nod = wander(rng, times_s, rng.uniform(0.8, 3)) * rng.uniform(0, 0.12)
        self._fidget = wander(rng, times_s, 3) * rng.uniform(0, 0.2 if script else 0.9) + rng.choice(
            [0, 0, rng.uniform(0, 2)]
        )
        self._breadth = rng.uniform(0.8, 1.1) if script else rng.uniform(0.35, 1.1)  # less when seen from the side
        self._knees = np.array([-1, 1]) if rng.random() < 0.4 else np.full(2, rng.choice([-1, 1]))
        self._side = int(rng.choice([-1, 1]))
        self.hand = Hand(rng, script, times_s, tone, forearm=False) if script else None
        if self.hand:
            centre = complex(self._side * rng.uniform(0.5, 1.6), rng.uniform(-0.7, 0.7))
            tip = centre + self.hand.place * rng.uniform(1.5, 3.1)
            tip += (self._side * 1.2 + 4j - tip) * self.hand.away
            self.hand.tip = stance.neck + tip * stance.unit
            self._hand_size = rng.uniform(0.8, 1.35)

    def paint(self, frame: Array, index: int, shift: complex) -> None:
        stance = self._stance
        neck, unit = complex(stance.neck[index] + shift), float(stance.unit[index])
        crouch, stride = float(stance.crouch[index]), float(stance.stride[index])
        down = 1j * cmath.exp(1j * stance.lean[index]) * unit
        right = down * -1j * self._breadth
        down *= 1 - 0.3 * crouch  # a trunk that leans towards the camera looks shorter

        def bar(sprite: Sprite, start: complex, end: complex, width: float) -> None:
            paint(frame, sprite, start, end, girth=width * unit / 16)

        for side, out in zip((-1, 1), self._knees, strict=True):
            hip = neck + 2.5 * down + 0.38 * side * right
            knee = hip + 1.8j * unit * cmath.exp(1j * (side * stride - 1.1 * out * crouch))
            bar(self._leg, hip, knee, 0.75)
            bar(self._leg, knee, knee + 1.8j * unit * cmath.exp(1j * (0.6 * side * stride + out * crouch)), 0.55)
        paint(frame, self._torso, neck, neck + 2.6 * down, girth=self._breadth * unit / 29)
        paint(frame, self._head, neck - 1.15 * down + self._nod[index] * unit, neck + 0.1 * down)
        for side in (-self._side, self._side):
            shoulder = neck + 0.4 * down + 0.85 * side * right
            if self.hand and side == self._side:
                tip = complex(self.hand.tip[index] + shift)
                reach = tip - shoulder
                elbow = shoulder + 0.35 * reach + (0.4 * side + 1j) * max(3.2 * unit - abs(reach), 0) * 0.55
                forearm = (elbow - tip) / (abs(elbow - tip) + 1e-6)
                self.hand.to_wrist[index] = forearm * unit * self._hand_size * self.hand.zoom[index]
                bar(self._upper, shoulder, elbow, 0.52)
                bar(self._lower, elbow, tip + self.hand.to_wrist[index], 0.42)
                self.hand.paint(frame, index, shift)
                continue
            elbow = shoulder + 1.35j * unit * cmath.exp(-1j * side * (0.15 + 0.6 * stride))
            forearm = 1j * unit * cmath.exp(1j * side * (self._fidget[index].real - stride))
            bar(self._upper, shoulder, elbow, 0.52)
            bar(self._lower, elbow, elbow + 1.1 * forearm, 0.42)
            paint(frame, self._hanging, elbow + 1.85 * forearm, elbow + 1.1 * forearm)


def standing(rng: Generator, times_s: Array, size: complex, heads: float, sway: float) -> Stance:
    """Someone who stays in place, in a picture `heads` head-heights tall."""
    unit = min(size.real, size.imag) / heads
    drop = rng.uniform(1.2, 2.4) * unit + rng.uniform(0, 1) * max(size.imag - 8 * unit, 0) * 0.7
    neck = complex(size.real * rng.uniform(0.3, 0.7), min(drop, 0.75 * size.imag))
    moving, still = wander(rng, times_s, 3.5) * sway, np.zeros(len(times_s))
    depth = 1 + wander(rng, times_s, 5).real * sway * 0.25
    return Stance(neck + (moving.real + 0.4j * moving.imag) * unit, unit * depth, moving.real * 0.2, still, still)


def passing(rng: Generator, times_s: Array, size: complex) -> Stance:
    """Someone who walks across, up to or away from the camera, which may look down on them, and may stop."""
    begin = rng.uniform(-0.5, 0.8)
    gone = ((times_s - begin) / rng.uniform(0.7, max(times_s[-1], 1))).clip(0, 1)
    walking = (gone > 0) & (gone < 1)
    gone = gone if rng.random() < 0.5 else 1 - gone
    units = size.imag / np.exp(rng.uniform(np.log(2.5), np.log(14))) * np.exp(rng.normal(0, 0.35, 2))
    across = np.array([rng.uniform(0.15, 0.85), rng.uniform(-0.3, 1.3)])
    down = size.imag * rng.uniform(0.05, 0.45) + (units - units.min()) * rng.uniform(-1.5, 6)
    if rng.random() < 0.45:  # between a place in the room and one below the camera
        units = size.imag / rng.uniform(6, 12) * np.array([1, rng.uniform(1.2, 2.6)])
        across[1], down = across[0] + rng.normal(0, 0.15), size.imag * rng.uniform([0.1, 0.9], [0.45, 1.4])
    unit = 1 / np.interp(gone, [0, 1], 1 / units)
    neck = np.interp(gone, [0, 1], across * size.real + 1j * down)
    stride = np.sin(times_s * 2 * np.pi * rng.uniform(0.7, 1.1)) * walking * rng.uniform(0.1, 0.5)
    lean = walking * rng.normal(0, 0.12)
    return Stance(neck + 0.3j * np.abs(stride) * unit, unit, lean, np.zeros(len(times_s)), stride)


def stooping(rng: Generator, times_s: Array, size: complex) -> Stance:
    """Someone who sits, squats, bends or lies down, or gets up again."""
    base = standing(rng, times_s, size, rng.uniform(4, 12), 0.2)
    phase = (times_s - rng.uniform(0, 0.9)).clip(0) / rng.uniform(0.5, 1.8)
    low = 0.5 + 0.5 * rng.choice([-1, 1]) * np.cos(math.pi * phase.clip(0, rng.choice([1, 1, 2])))
    crouch, lean = low * rng.uniform(0.2, 1.45), low * rng.choice([0.2, 1]) * rng.uniform(-1.6, 1.6)
    hips = 3.6j * (1 - np.cos(crouch)) + low * rng.normal(0, 0.8) + complex(rng.normal(0, 1), rng.uniform(-2, 0.5))
    neck = base.neck + base.unit * (hips + 2.5j * (1 - (1 - 0.3 * crouch) * np.exp(1j * lean)))
    return Stance(neck, base.unit, lean, crouch, base.stride)
