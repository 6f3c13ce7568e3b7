"""How people move while they talk and give no command. Lengths are in heads, from the neck."""

import numpy as np
from numpy.random import Generator

from gestlet.arrays import Array
from gestlet_training.rendering.scripts import Keyframe, Script
from gestlet_training.rendering.stances import Stance, wander

_LURCH_CHANCE = 0.5  # one quick shift of the whole body, as when someone leans over or sits back
_BOTH_HANDS_CHANCE = 0.45
_BOTH_RAISED_CHANCE = 0.3  # of hands that move together; a command is given with one
_FACE_TOUCH_CHANCE = 0.07  # at each move
_SLIDE_CHANCE = 0.15  # before each move
_SWEEP_CHANCE = 0.22
_DROP_CHANCE = 0.25  # at each move: back to the lap or the desk
_CHEST = 1.1  # below this a hand may roam, since a command is given higher up
_MAX_HIGH_MOVE = 0.7  # less than half of the smallest command
_MAX_LOW_MOVE = 2.2


def seated(rng: Generator, times_s: Array, size: complex, nearest: float = 1.1) -> Stance:
    """Someone who faces the camera, from a face that fills the picture to a figure at a desk.

    The picture is at least `nearest` heads high.
    """
    head_px = min(size.real, size.imag) / np.exp(rng.uniform(np.log(nearest), 2.1))
    neck_y = head_px * rng.uniform(0.9, 1.6) + size.imag * rng.uniform(0, 0.2)
    neck = complex(size.real * rng.uniform(0.2, 0.8), neck_y)
    return _restless(rng, times_s, neck, head_px, sway=rng.uniform(0.02, 0.35))


def looming(rng: Generator, times_s: Array, size: complex) -> Stance:
    """Someone so near the camera that only a shoulder, a back or a head reaches into the picture."""
    head_px = min(size.real, size.imag) / np.exp(rng.uniform(0.2, 1.5))
    from_edge = rng.uniform(-0.2, 0.3)
    across = rng.choice([from_edge, 1 - from_edge])
    neck = complex(size.real * across, size.imag * rng.uniform(-0.4, 1.25))
    return _restless(rng, times_s, neck, head_px, sway=rng.uniform(0.1, 0.9))


def _restless(rng: Generator, times_s: Array, neck: complex, head_px: float, sway: float) -> Stance:
    shift = wander(rng, times_s, period_s=rng.uniform(1.5, 6)) * sway
    if rng.random() < _LURCH_CHANCE:
        progress = ((times_s - rng.uniform(0, times_s[-1])) / rng.uniform(0.3, 1.5)).clip(0, 1)
        shift = shift + complex(*rng.normal(0, 2 * sway, 2)) * (1 - np.cos(np.pi * progress)) / 2
    zoom = np.exp(wander(rng, times_s, period_s=4).real * sway * 0.2)
    still = np.zeros(len(times_s))
    return Stance(
        neck=neck + (shift.real + 0.5j * shift.imag) * head_px,
        head_px=head_px * zoom,
        lean=shift.real * rng.uniform(-0.35, 0.1),
        crouch=still,
        stride=still,
    )


def chatting_hands(rng: Generator, duration_s: float) -> dict[int, Script]:
    """A script for each side, -1 and 1, whose places are in heads from the neck."""
    side = int(rng.choice([-1, 1]))
    first = _chatting_hand(rng, side, duration_s)
    if rng.random() >= _BOTH_HANDS_CHANCE:
        return {side: first, -side: Script([0], [Keyframe(_lap(rng, -side))])}
    if rng.integers(2):
        return {side: first, -side: _chatting_hand(rng, -side, duration_s)}
    if rng.random() < _BOTH_RAISED_CHANCE:
        first = _raised_hand(rng, side, duration_s)
    offset = complex(*rng.normal(0, 0.15, 2))
    mirrored = [keyframe._replace(place=offset - keyframe.place.conjugate()) for keyframe in first.keyframes]
    return {side: first, -side: Script(first.times_s, mirrored)}


def _lap(rng: Generator, side: int) -> complex:
    return complex(side * rng.uniform(0, 1.3), rng.uniform(1.3, 2.8))


def _chatting_hand(rng: Generator, side: int, duration_s: float) -> Script:
    """It rises from the lap, beats time, makes small loops, touches the face, and sinks again."""
    lap = _lap(rng, side)
    place = lap - 1j * rng.choice([0, rng.uniform(0, 1.2)])
    script = Script([0], [Keyframe(place)])
    reach = rng.uniform(0.2, 1.1)
    pause_s = rng.choice([0, 0.2, 0.9])
    while script.duration_s < duration_s:
        if rng.random() < _SLIDE_CHANCE:  # over the desk, or out to the side to make a point
            script.move(Keyframe(lap), rng.uniform(0.2, 0.4))
            script.rest(rng.uniform(0, 0.6))
            lap = complex(side * rng.uniform(-0.3, 2.2), lap.imag + rng.normal(0, 0.15))
            script.move(Keyframe(lap), rng.uniform(0.3, 1))
            script.rest(rng.uniform(0.2, 0.8))
        elif rng.random() < _SWEEP_CHANCE:
            _sweep(rng, script, side, lap)
        draw = rng.random()
        if draw < _FACE_TOUCH_CHANCE:
            place = complex(side * rng.uniform(0, 0.35), rng.uniform(-0.8, 0))
        elif draw < _FACE_TOUCH_CHANCE + _DROP_CHANCE:
            place = lap + complex(*rng.normal(0, 0.25, 2))
        else:
            place = _nearby(rng, place, side, reach)
        target = Keyframe(place, zoom=rng.uniform(0.8, 1.25), openness=rng.choice([0.6, 1]))
        script.move(target, rng.uniform(0.2, 0.75))
        script.rest(rng.uniform(0, pause_s))
    return script


def _raised_hand(rng: Generator, side: int, duration_s: float) -> Script:
    """From the lap to beside the head or far out, and back, as in a shrug."""
    script = Script([0], [Keyframe(_lap(rng, side))])
    while script.duration_s < duration_s:
        for place in (complex(side * rng.uniform(0.5, 2), rng.uniform(-1.3, 0.6)), _lap(rng, side)):
            script.rest(rng.uniform(0, 1))
            script.move(Keyframe(place), rng.uniform(0.25, 0.8))
    return script


def _sweep(rng: Generator, script: Script, side: int, lap: complex) -> None:
    """Up from the lap, across, and down again: to smooth the hair, or to underline a word. It is no circle."""
    top = rng.choice([rng.uniform(-1.1, -0.2), rng.uniform(0, 1)])
    across = rng.permutation([rng.uniform(-0.3, 0.3), rng.uniform(0.4, 1.1)]) * side
    script.move(Keyframe(lap), rng.uniform(0.2, 0.4))
    for place in (complex(across[0], top), complex(across[1], top + rng.normal(0, 0.3)), lap):
        script.move(Keyframe(place), rng.uniform(0.25, 0.6))
        script.rest(rng.choice([0, 0.2]))


def _nearby(rng: Generator, place: complex, side: int, reach: float) -> complex:
    move = complex(rng.normal(0, reach), rng.normal(-0.3, reach))
    longest = _MAX_HIGH_MOVE if place.imag < _CHEST else _MAX_LOW_MOVE
    place += move * min(1, longest / abs(move))
    return complex(side * np.clip(side * place.real, -0.5, 2), np.clip(place.imag, 0.1, 3))
