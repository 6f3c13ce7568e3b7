"""Who is in a rendered scene: an arm close to the lens, or a whole person."""

import cmath
import functools
from collections.abc import Mapping

import numpy as np
from numpy.random import Generator

from gestlet.arrays import Array
from gestlet_training.rendering import hand_sprites, sprites, textures
from gestlet_training.rendering.hand_poses import CURVED, HandPose, any_pose, open_hand, pointing
from gestlet_training.rendering.props import DRAWN, Props
from gestlet_training.rendering.scripts import Script
from gestlet_training.rendering.sprites import LIMB_WIDTH_PX, SHADOW_BLUR, Sprite, paint
from gestlet_training.rendering.stances import CROUCH_SHORTENING, HALF_LEG, TRUNK, Stance, wander

_OPENNESS_STEPS = 3  # a hand is drawn once for each step from fist to open, and drawing is slow

_FROM_BELOW_CHANCE = 0.88  # most arms reach up from the bottom; the others from as far as the sides
_SHADOW_CHANCE = 0.25  # a shadow is a second thing that moves
_SHAPE_ZOOM = 1.7  # a hand that shows a shape is larger, so that its fingers can be seen
_ARM_SHAKE = 0.3  # an arm follows the camera's shake less than the room, so they move apart

# A command is larger than what hands do in talk. Teaching smaller ones would make a model fire on that.
_GESTURE_HEADS = (1.8, 3.3)
_MIN_GESTURE_PX = 25
_NODS = (0.05, 0.12, 0.3)  # in heads; one is drawn as the most that a head moves by itself
_LONG_SLEEVE_CHANCE = 0.5
_KNEES_APART_CHANCE = 0.4  # as seen from the front; from the side, both bend one way
# Widths of limbs, in heads.
_THIGH = 0.75
_SHIN = 0.55
_UPPER_ARM = 0.52
_FOREARM = 0.42
_TORSO_PX_PER_HEAD = 29  # the scale of the torso's sprite


def _hand_pose(rng: Generator, script: Script) -> HandPose:
    if script.shape:
        return script.shape
    if script.opens:
        return open_hand(rng)
    make_pose = (open_hand, pointing, any_pose)[rng.integers(3)]
    return make_pose(rng)


class Hand:
    """One person's hand, following a script. Its arrays are [T], as in `Script.at`."""

    def __init__(
        self, rng: Generator, script: Script, times_s: Array, tone: float, props: Props, *, forearm: bool
    ) -> None:
        place, self.zoom, openness, self.away = script.at(times_s)
        tremor = wander(rng, times_s, period_s=1.0) * rng.uniform(0, 0.018)
        self.place = place + tremor
        self.tip = np.zeros(len(times_s), complex)
        """Where the fingertips are in the picture; set by whoever owns the hand."""
        self.to_wrist = np.zeros(len(times_s), complex)
        """From the fingertips to the wrist; set by the owner too."""

        pose = _hand_pose(rng, script)
        seed = int(rng.integers(1 << 30))
        self._openness_steps = np.round(openness * _OPENNESS_STEPS).astype(int)
        self._shutter = rng.uniform(0, 0.6)  # the share of a frame's time over which motion blurs

        def drawn(step: int) -> Sprite:
            opened = pose.opened(step / _OPENNESS_STEPS)
            return hand_sprites.hand(seed, tone, opened, abs(self.to_wrist[0]), forearm=forearm)

        @functools.cache
        def sprite(step: int) -> Sprite:
            if script.shape or script.opens:
                return drawn(step)
            return props.hand(seed, tone, lambda: drawn(step), forearm=forearm)

        self._sprite = sprite

    def stays_in(self, size: complex) -> bool:
        """Whether the fingertips are in the picture for nearly all the time that the hand is up."""
        tips = self.tip[self.away == 0]
        inside = (tips.real > 0) & (tips.real < size.real) & (tips.imag > 0) & (tips.imag < size.imag)
        return bool(inside.sum() >= 0.95 * len(tips))

    def paint(self, frame: Array, index: int, shift: complex, shadow: complex = 0) -> None:
        """Paint the hand as it is in frame `index`, moved by `shift`. `shadow` is its shadow's offset."""
        sprite = self._sprite(self._openness_steps[index])
        tip = self.tip[index] + shift
        wrist = tip + self.to_wrist[index]
        if shadow:
            paint(frame, sprite, tip + shadow, wrist + shadow, smear=SHADOW_BLUR, shade=0.3)
        travel = self.tip[index] - self.tip[max(index - 1, 0)]
        paint(frame, sprite, tip, wrist, smear=travel * self._shutter)


class Arm:
    """A hand and forearm that reach in from an edge of the picture."""

    def __init__(
        self, rng: Generator, script: Script, times_s: Array, size: complex, tone: float, props: Props = DRAWN
    ) -> None:
        self.hand = hand = Hand(rng, script, times_s, tone, props, forearm=True)
        short_side = min(size.real, size.imag)
        length = short_side * rng.uniform(0.2, 0.55)
        if script.shape:
            length *= _SHAPE_ZOOM
        self.head_px = length
        """How near the owner is: a hand is about as long as a head."""
        self.faces_camera = True
        tip = _placed_in_picture(rng, script, hand.place, size)

        angle = rng.normal(0, 0.45) if rng.random() < _FROM_BELOW_CHANCE and not script.low else rng.uniform(-1.7, 1.7)
        outwards = 1j * cmath.exp(1j * angle) * abs(size)  # as long as the picture's diagonal
        elbow = size / 2 + outwards * rng.uniform(0.6, 1.6)
        just_outside = size / 2 + outwards * 0.56
        hand.tip = tip + (just_outside - tip) * hand.away

        wrist_bend = rng.normal(0, 0.15) + wander(rng, times_s, period_s=2).real * rng.uniform(0, 0.12)
        nearness = 1 + wander(rng, times_s, period_s=3).real * rng.uniform(0, 0.08)
        to_elbow = (elbow - tip) / np.abs(elbow - tip)
        hand.to_wrist = to_elbow * np.exp(1j * wrist_bend) * length * hand.zoom * nearness

        self._shadow = 0j
        if rng.random() < _SHADOW_CHANCE:
            self._shadow = complex(*rng.normal(0, 0.1 * short_side, 2))

    def paint(self, frame: Array, index: int, shift: complex) -> None:
        self.hand.paint(frame, index, shift * _ARM_SHAKE, self._shadow)


def _placed_in_picture(rng: Generator, script: Script, places: Array, size: complex) -> Array:
    """Turn a script's places [T] into pixels, at a random size and wherever the whole path fits."""
    width, height = size.real, size.imag
    short_side = min(width, height)
    extent = rng.uniform(0.35, 0.9)
    scale_x = extent * min(width, short_side * rng.uniform(1, 1.35))
    scale_y = extent * min(height, 1.3 * short_side)

    path = np.array([keyframe.place for keyframe in script.keyframes])
    slack_x = max(0.48 * width - np.abs(path.real).max() * scale_x, 0)
    slack_y = max(0.46 * height - np.abs(path.imag).max() * scale_y, 0)
    offset_x = slack_x * rng.uniform(-0.9, 0.9)
    offset_y = min(slack_y, 0.3 * height) * rng.uniform(-1, 0.6)  # higher up leaves room for the hand
    if script.low:
        offset_y = height * rng.uniform(0.28, 0.45)
        scale_x = min(scale_x, 0.4 * width)
        scale_y = 0.25 * height
    centre = size / 2 + complex(offset_x, offset_y)
    return np.asarray(centre + places.real * scale_x + 1j * places.imag * scale_y)


class Person:
    """A figure with two arms. One may gesture by a script, or both may accompany talk.

    Lengths are in heads. A side is -1 for the picture's left, and 1 for its right.
    """

    def __init__(
        self,
        rng: Generator,
        stance: Stance,
        times_s: Array,
        tone: float,
        script: Script | None = None,
        chatting: Mapping[int, Script] | None = None,
        props: Props = DRAWN,
    ) -> None:
        """`chatting` has a script for each side, whose places are in heads from the neck."""
        self._stance = stance
        self.head_px = float(stance.head_px.mean())
        self.faces_camera = bool(script or chatting)
        """Whether this may be the user, and not a passer-by."""
        self._dress(rng, tone, props)
        self._nod = wander(rng, times_s, period_s=rng.uniform(0.8, 3)) * rng.uniform(0, rng.choice(_NODS))
        # Someone who gestures keeps the other arm calm, and faces the camera.
        most_fidget = 0.2 if script else 0.9
        least_breadth = 0.8 if script or chatting else 0.35
        fidget = wander(rng, times_s, period_s=3).real * rng.uniform(0, most_fidget)
        self._elbow_bend = fidget + rng.choice([0, 0, rng.uniform(0, 2)])
        self._breadth = rng.uniform(least_breadth, 1.1)  # less when seen from the side
        if rng.random() < _KNEES_APART_CHANCE:
            self._knee_sides = np.array([-1, 1])
        else:
            self._knee_sides = np.full(2, rng.choice([-1, 1]))
        self._acting_side = int(rng.choice([-1, 1]))

        self._hand_length = rng.uniform(0.8, 1.35)
        self._hands: dict[int, Hand] = {}
        for side, talk in (chatting or {}).items():
            self._hands[side] = hand = Hand(rng, talk, times_s, tone, props, forearm=False)
            hand.tip = stance.neck + hand.place * stance.head_px

        self.hand: Hand | None = None
        """The one that gestures."""
        if script:
            self.hand = self._hands[self._acting_side] = Hand(rng, script, times_s, tone, props, forearm=False)
            centre = complex(self._acting_side * rng.uniform(0.6, 1.7), rng.uniform(-0.8, 0.5))
            extent = max(rng.uniform(*_GESTURE_HEADS), _MIN_GESTURE_PX / self.head_px)
            if script.low:
                centre = complex(self._acting_side * rng.uniform(0, 1.3), rng.uniform(1.3, 2.4))
                extent = rng.uniform(1, 2.2)
            tip = centre + self.hand.place * extent
            beside_the_thigh = self._acting_side * 1.2 + 4j
            tip += (beside_the_thigh - tip) * self.hand.away
            self.hand.tip = stance.neck + tip * stance.head_px

    def _dress(self, rng: Generator, tone: float, props: Props) -> None:
        shirt, self._torso, self._head = props.upper_body(rng, tone)
        rows, columns = sprites.LIMB_SIZE
        self._leg = sprites.limb(rng, textures.cloth(rng, rows, columns))
        self._upper_arm = sprites.limb(rng, shirt[:rows, :columns])
        if rng.random() < _LONG_SLEEVE_CHANCE:
            self._forearm = self._upper_arm
        else:
            self._forearm = sprites.limb(rng, textures.skin(rng, rows, columns, tone))
        self._hanging_hand = hand_sprites.hand(0, tone, open_hand(rng, CURVED), 0, forearm=False)

    def paint(self, frame: Array, index: int, shift: complex) -> None:
        """Paint from back to front: the legs, the trunk, the head, and the acting arm last."""
        stance = self._stance
        neck = complex(stance.neck[index] + shift)
        head_px = float(stance.head_px[index])
        # One head along the trunk, and one across it, as vectors in the picture.
        down = 1j * cmath.exp(1j * stance.lean[index]) * head_px
        right = down * -1j * self._breadth
        down *= 1 - CROUCH_SHORTENING * float(stance.crouch[index])

        for side, knee_side in zip((-1, 1), self._knee_sides, strict=True):
            hip = neck + TRUNK * down + 0.38 * side * right
            self._paint_leg(frame, index, hip, side, knee_side)
        paint(frame, self._torso, neck, neck + 2.6 * down, girth=self._breadth * head_px / _TORSO_PX_PER_HEAD)
        nod = self._nod[index] * head_px
        paint(frame, self._head, neck - 1.15 * down + nod, neck + 0.1 * down + 0.4 * nod)
        for side in (-self._acting_side, self._acting_side):
            shoulder = neck + 0.4 * down + 0.85 * side * right
            if side in self._hands:
                self._paint_acting_arm(frame, index, shoulder, side, shift)
            else:
                self._paint_hanging_arm(frame, index, shoulder, side)

    def _paint_leg(self, frame: Array, index: int, hip: complex, side: int, knee_side: int) -> None:
        head_px = float(self._stance.head_px[index])
        if hip.imag - head_px > len(frame):  # most people are seen from the waist up
            return
        crouch = float(self._stance.crouch[index])
        stride = float(self._stance.stride[index])
        thigh_angle = side * stride - 1.1 * knee_side * crouch
        shin_angle = 0.6 * side * stride + knee_side * crouch
        knee = hip + 1j * HALF_LEG * head_px * cmath.exp(1j * thigh_angle)
        ankle = knee + 1j * HALF_LEG * head_px * cmath.exp(1j * shin_angle)
        _paint_limb(frame, self._leg, hip, knee, _THIGH * head_px)
        _paint_limb(frame, self._leg, knee, ankle, _SHIN * head_px)

    def _paint_acting_arm(self, frame: Array, index: int, shoulder: complex, side: int, shift: complex) -> None:
        hand = self._hands[side]
        head_px = float(self._stance.head_px[index])
        tip = complex(hand.tip[index] + shift)
        reach = tip - shoulder
        # The less of the arm's length the reach needs, the further the elbow sags, down and out.
        spare_length = max(3.2 * head_px - abs(reach), 0)
        sag = (0.4 * side + 1j) * spare_length * 0.55
        elbow = shoulder + 0.35 * reach + sag
        to_elbow = (elbow - tip) / (abs(elbow - tip) + 1e-6)
        hand.to_wrist[index] = to_elbow * head_px * self._hand_length * hand.zoom[index]
        _paint_limb(frame, self._upper_arm, shoulder, elbow, _UPPER_ARM * head_px)
        _paint_limb(frame, self._forearm, elbow, tip + hand.to_wrist[index], _FOREARM * head_px)
        hand.paint(frame, index, shift)

    def _paint_hanging_arm(self, frame: Array, index: int, shoulder: complex, side: int) -> None:
        head_px = float(self._stance.head_px[index])
        stride = float(self._stance.stride[index])
        elbow = shoulder + 1.35j * head_px * cmath.exp(-1j * side * (0.15 + 0.6 * stride))
        along_forearm = 1j * head_px * cmath.exp(1j * side * (self._elbow_bend[index] - stride))
        wrist = elbow + 1.1 * along_forearm
        tip = elbow + 1.85 * along_forearm
        _paint_limb(frame, self._upper_arm, shoulder, elbow, _UPPER_ARM * head_px)
        _paint_limb(frame, self._forearm, elbow, wrist, _FOREARM * head_px)
        paint(frame, self._hanging_hand, tip, wrist)


def _paint_limb(frame: Array, sprite: Sprite, start: complex, end: complex, width_px: float) -> None:
    paint(frame, sprite, start, end, girth=width_px / LIMB_WIDTH_PX)
