"""Chooses who is in a scene. Every list of actors runs from back to front."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from gestlet.arrays import Array
from gestlet_training.rendering import clutter, stances, talking
from gestlet_training.rendering.actors import Arm, Person
from gestlet_training.rendering.paths import STROKES
from gestlet_training.rendering.props import Props
from gestlet_training.rendering.scripts import Script, natural_script
from gestlet_training.rendering.stances import Stance

Actor = Arm | Person | clutter.Shape | clutter.Back

# One draw picks who gestures: the first whose bound it is below, or else a whole person.
_ARM_ALONE_BELOW = 0.45
_ARM_BEFORE_A_PERSON_BELOW = 0.6
# The same for what a bystander does; the rest stand. Movement is what could be taken for a gesture.
_TALKING_BELOW = 0.55
_LOOMING_BELOW = 0.68
_PASSING_BELOW = 0.83
_STOOPING_BELOW = 0.9
_BYSTANDER_COUNT_CHANCES = (0.04, 0.78, 0.18)  # of none, one and two
# One draw adds to a bystander, or to none, a back close to the camera, or else stirring shapes.
_BACK_BELOW = 0.2
_CLUTTER_BELOW = 0.34
_TRIES = 4  # to place a person so that the gesture stays in view
_QUIET_HANDS_CHANCE = 0.2  # of someone who talks

# The nearest person counts. Whoever is this many times smaller may do anything, and even gesture.
_BEHIND_RATIO = 1.8


@dataclass(frozen=True, slots=True)
class Casting:
    rng: Generator
    times_s: Array
    size: complex
    props: Props

    def gesturing(self, script: Script, tone: float, *, clean: bool) -> list[Actor]:
        """The last one gestures."""
        rng, times_s, size = self.rng, self.times_s, self.size
        if clean:
            return [self._arm(script, tone)]
        if script.low and rng.integers(3):
            return [self._person(talking.seated(rng, times_s, size, nearest=2.8), tone, script)]
        draw = rng.random()
        if draw < _ARM_ALONE_BELOW:
            return [self._arm(script, tone)]
        if draw < _ARM_BEFORE_A_PERSON_BELOW:
            arm = self._arm(script, tone)
            stance = stances.standing(rng, times_s, size, heads=rng.uniform(1.6, 4), sway=rng.uniform(0, 0.2))
            return [self._person(stance, tone), arm]
        for _ in range(_TRIES):
            heads = float(np.exp(rng.uniform(np.log(3.3), np.log(11))))
            person = self._person(stances.standing(rng, times_s, size, heads, sway=rng.uniform(0, 0.15)), tone, script)
            assert person.hand
            if person.hand.stays_in(size):
                return [person]
        return [self._arm(script, tone)]

    def behind(self, nearest: Actor) -> list[Actor]:
        """Someone much further away than `nearest`, who gestures or talks; or nobody, if there is no room."""
        rng, times_s, size = self.rng, self.times_s, self.size
        fewest_heads = max(_BEHIND_RATIO * min(size.real, size.imag) / nearest.head_px, 6)
        if fewest_heads > 13:
            return []
        stance = stances.standing(rng, times_s, size, rng.uniform(fewest_heads, 14), sway=rng.uniform(0, 0.3))
        stance = replace(stance, neck=stance.neck + rng.choice([-0.25, 0.25]) * size.real)
        tone = rng.uniform(30, 225)
        if rng.integers(3):
            return [self._person(stance, tone, natural_script(rng, str(rng.choice(STROKES))))]
        return [self._person(stance, tone, chatting=talking.chatting_hands(rng, times_s[-1]))]

    def bystanders(self) -> list[Actor]:
        rng, times_s, size = self.rng, self.times_s, self.size
        draw = rng.random()
        if draw < _CLUTTER_BELOW:
            people = [self._bystander() for _ in range(rng.integers(2))]
            if draw < _BACK_BELOW:
                return [*people, clutter.Back(rng, times_s, size)]
            return people + [clutter.Shape(rng, times_s, size) for _ in range(rng.integers(1, 5))]
        people = [self._bystander() for _ in range(rng.choice(3, p=_BYSTANDER_COUNT_CHANCES))]
        return sorted(people, key=lambda person: person.head_px)

    def _bystander(self) -> Actor:
        rng, times_s, size = self.rng, self.times_s, self.size
        draw = rng.random()
        chatting = None
        if draw < _TALKING_BELOW:
            stance = talking.seated(rng, times_s, size)
            if rng.random() >= _QUIET_HANDS_CHANCE:
                chatting = talking.chatting_hands(rng, times_s[-1])
        elif draw < _LOOMING_BELOW:
            stance = talking.looming(rng, times_s, size)
        elif draw < _PASSING_BELOW:
            stance = stances.passing(rng, times_s, size)
        elif draw < _STOOPING_BELOW:
            stance = stances.stooping(rng, times_s, size)
        else:
            heads = np.exp(rng.uniform(0.5, 2))
            stance = stances.standing(rng, times_s, size, heads, sway=rng.uniform(0, 0.4))
        person = self._person(stance, rng.uniform(30, 225), chatting=chatting)
        person.faces_camera = draw < _TALKING_BELOW or draw >= _STOOPING_BELOW
        return person

    def _arm(self, script: Script, tone: float) -> Arm:
        return Arm(self.rng, script, self.times_s, self.size, tone, self.props)

    def _person(
        self, stance: Stance, tone: float, script: Script | None = None, chatting: Mapping[int, Script] | None = None
    ) -> Person:
        return Person(self.rng, stance, self.times_s, tone, script, chatting, self.props)
