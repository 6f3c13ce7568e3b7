"""Cut-out pictures of trunks, limbs and heads, and how to paint one on a frame."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from gestlet.arrays import Array
from gestlet_training.rendering import textures

# The rows and columns of the surfaces that sprites are cut from. Larger ones would be slower to
# paint, and a frame for training is too small to show their detail.
LIMB_SIZE = (64, 24)
TORSO_SIZE = (96, 72)
_HEAD_SIZE = (72, 48)
LIMB_WIDTH_PX = 16
"""Of the bar in a limb's sprite."""
SUBPIXEL_BITS = 4
"""Of the corners that OpenCV draws."""
SHADOW_BLUR = 5 + 5j
"""A `smear` that gives a shadow its soft edge."""

# Details that could be taken for a hand, or that hide the skin of a face.
_PRINTED_SHIRT_CHANCE = 0.3
_FROM_BEHIND_CHANCE = 0.3
_LONG_HAIR_CHANCE = 0.3


@dataclass(frozen=True, slots=True)
class Sprite:
    """A picture that hangs from `anchor` and points down its y axis for `length` pixels."""

    grey: Array
    alpha: Array
    anchor: complex
    length: float


def paint(
    frame: Array,
    sprite: Sprite,
    start: complex,
    end: complex,
    *,
    girth: float | None = None,
    smear: complex = 0,
    shade: float = 0,
) -> None:
    """Lay `sprite` on a float `frame` [H, W], from `start` to `end`.

    `girth` is its scale across, by default that along; a negative one mirrors it. `smear` is its
    travel during the exposure. A `shade` above 0 paints its shadow instead.
    """
    # Where one pixel down the sprite, one across it, and its top left corner land in the frame.
    along = (end - start) / sprite.length + 1e-6
    across = along * -1j
    if girth is not None:
        across *= girth / abs(along)
    origin = start - across * sprite.anchor.real - along * sprite.anchor.imag

    height, width = sprite.alpha.shape
    corners = [origin + across * x + along * y for x in (0, width) for y in (0, height)]
    left, right = _covered([corner.real for corner in corners], frame.shape[1])
    top, bottom = _covered([corner.imag for corner in corners], frame.shape[0])
    if left >= right or top >= bottom:
        return
    patch = frame[top:bottom, left:right]
    patch_size = (right - left, bottom - top)
    matrix = np.array(
        [
            [across.real, along.real, origin.real - left],
            [across.imag, along.imag, origin.imag - top],
        ]
    )

    alpha = cv2.warpAffine(sprite.alpha, matrix, patch_size)
    blur = (int(abs(smear.real)) + 1, int(abs(smear.imag)) + 1)
    if blur != (1, 1):
        alpha = cv2.blur(alpha, blur)
    if shade:
        patch *= 1 - shade * alpha
    else:
        grey = cv2.warpAffine(sprite.grey, matrix, patch_size, borderMode=cv2.BORDER_REPLICATE)
        patch += (grey - patch) * alpha


def _covered(places: list[float], limit: int) -> tuple[int, int]:
    """Return the start and stop of the pixels around `places`, with two to spare for soft edges."""
    return max(int(min(places)) - 2, 0), min(int(max(places)) + 3, limit)


def _cut_out(surface: Array, mask: Array, *, anchor: complex, length: float, rim: float) -> Sprite:
    """Cut out `mask`, darker by the share `rim` towards its outline, as anything round is."""
    alpha = cv2.GaussianBlur(mask, (3, 3), 0.7)
    grey = surface * (1 - rim + rim * cv2.blur(mask, (7, 7)))
    return Sprite(np.asarray(grey, np.float32), alpha, anchor, length)


def limb(rng: Generator, surface: Array) -> Sprite:
    """Return a rounded bar, cut from a `surface` of LIMB_SIZE."""
    mask = np.zeros(LIMB_SIZE, np.float32)
    cv2.line(mask, (12, 10), (12, 54), 1, LIMB_WIDTH_PX)
    return _cut_out(surface, mask, anchor=12 + 10j, length=44, rim=rng.uniform(0, 0.6))


def torso(rng: Generator, surface: Array) -> Sprite:
    """Return a trunk from neck to hips, cut from a `surface` of TORSO_SIZE."""
    middle = TORSO_SIZE[1] // 2
    shoulder = int(rng.integers(17, 25))
    hip = int(rng.integers(13, 24))
    outline = np.array([(0, 9), (shoulder, 16), (hip, 86), (-hip, 86), (-shoulder, 16)])
    outline[:, 0] += middle
    mask = np.zeros(TORSO_SIZE, np.float32)
    cv2.fillPoly(mask, [outline], 1)
    cv2.polylines(mask, [outline], True, 1, 10)  # a thick line rounds the corners
    if rng.random() < _PRINTED_SHIRT_CHANCE:
        surface = surface.copy()
        surface[28:58, 24:48] += textures.clouds(rng, 30, 24, cell=4) * 60
    return _cut_out(surface, mask, anchor=middle + 6j, length=76, rim=rng.uniform(0, 0.5))


def head(rng: Generator, tone: float) -> Sprite:
    """Return a head from crown to neck, seen from the front or from behind."""
    surface = textures.skin(rng, *_HEAD_SIZE, tone)
    hair = rng.uniform(5, 150)
    half_width = int(rng.integers(14, 19))
    mask = np.zeros(_HEAD_SIZE, np.float32)
    cv2.ellipse(mask, (24, 24), (half_width, 22), 0, 0, 360, 1, -1)
    cv2.rectangle(mask, (17, 40), (31, 58), 1, -1)  # the neck
    _draw_face(rng, surface, tone)

    hairline = 46 if rng.random() < _FROM_BEHIND_CHANCE else int(rng.integers(0, 17))
    surface[:hairline] = hair
    if rng.random() < _LONG_HAIR_CHANCE:
        for side in (-1, 1):
            temple = (24 + side * (half_width - 2), 14)
            end = (24 + side * half_width, 62)
            cv2.line(mask, temple, end, 1, 7)
            cv2.line(surface, temple, end, hair, 7)
    surface = surface + textures.clouds(rng, *_HEAD_SIZE, cell=4) * 5
    return _cut_out(surface, mask, anchor=24 + 2j, length=52, rim=rng.uniform(0, 0.5))


def _draw_face(rng: Generator, surface: Array, tone: float) -> None:
    cv2.line(surface, (19, 36), (29, 36), tone * rng.uniform(0.4, 1.4), 2)  # the mouth
    cv2.line(surface, (24, 24), (25, 30), tone * 0.75, 2)  # the nose
    for eye_x in (17, 31):
        cv2.ellipse(surface, (eye_x, 22), (4, 2), 0, 0, 360, tone * rng.uniform(0.3, 0.6), -1)
