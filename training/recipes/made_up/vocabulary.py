"""Many gestures, each performed by many people."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.random import Generator

from gestlet.clips import Clip
from gestlet.data.items import Item
from gestlet.data.spans import NONE, Span
from gestlet.inputs import KeypointInput
from gestlet.skeletons import BODY, HANDS
from gestlet_training.augment.limits import Limits
from gestlet_training.data.takes import Take
from gestlet_training.rendering.hand_poses import any_pose
from recipes.made_up.bodies import action
from recipes.made_up.hands import sign

_RATE = 20
_REST_S = 0.6
_DURATION_S = (0.5, 2.5)
_HELD_CHANCE = {True: 0.3, False: 0.05}  # for hands, and for bodies
_SHAPES_IN_A_VOCABULARY = 45  # few enough that signs share them, and must be told apart by something else


def vocabulary(rng: Generator, spec: KeypointInput, gestures: int, people: int) -> list[Take]:
    of_hands = spec.skeleton != BODY
    shapes = [any_pose(rng) for _ in range(_SHAPES_IN_A_VOCABULARY)]
    labels = [f"g{number}" for number in range(gestures)]
    limits = {label: Limits(mirrored=label) for label in (NONE, *labels[::2])}  # the others need their direction
    takes = []
    for label in labels:
        held = rng.random() < _HELD_CHANCE[of_hands]
        if of_hands:
            perform = sign(rng, shapes, held=held, slots=2 if spec.skeleton == HANDS else 1)
        else:
            perform = action(rng, spec.axes, held=held)
        usual_s = np.exp(rng.uniform(*np.log(_DURATION_S)))
        for _ in range(people):
            duration_s = float(usual_s * np.exp(rng.normal(0, 0.2)))
            times_s = np.arange(0, duration_s + 2 * _REST_S, 1 / _RATE)
            shares = (times_s - _REST_S) / duration_s
            clip = Clip(times_s, perform(rng, shares).astype(np.float32))
            span = Span(label, _REST_S, _REST_S + duration_s, held)
            item = Item(path=Path(label), label=label)
            takes.append(
                Take(item=item, digest="", open=_opener(clip), duration_s=clip.duration_s, spans=(span,), limits=limits)
            )
    return takes


def _opener(clip: Clip) -> Callable[[], Clip]:
    return lambda: clip
