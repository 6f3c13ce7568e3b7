"""Cut-out pictures of trunks, limbs and heads, and how to paint one on a frame."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from gestlet.arrays import Array
from gestlet_training.rendering import textures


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
    """Lay `sprite` on `frame` from `start` to `end`; points are x + iy.

    `girth` is its scale across, by default that along. `smear` is its travel during the exposure.
    A `shade` above 0 paints its shadow instead.
    """
    along = (end - start) / sprite.length + 1e-6
    across = along * -1j * (1 if girth is None else girth / abs(along))
    origin = start - across * sprite.anchor.real - along * sprite.anchor.imag
    height, width = sprite.alpha.shape
    corners = [origin + across * x + along * y for x in (0, width) for y in (0, height)]
    xs, ys = [c.real for c in corners], [c.imag for c in corners]
    left, right = max(int(min(xs)) - 2, 0), min(int(max(xs)) + 3, frame.shape[1])
    top, bottom = max(int(min(ys)) - 2, 0), min(int(max(ys)) + 3, frame.shape[0])
    if left >= right or top >= bottom:
        return
    matrix = np.array([[across.real, along.real, origin.real - left], [across.imag, along.imag, origin.imag - top]])
    size = (right - left, bottom - top)
    kernel = (int(abs(smear.real)) + 1, int(abs(smear.imag)) + 1)
    alpha = cv2.warpAffine(sprite.alpha, matrix, size)
    if kernel != (1, 1):
        alpha = cv2.blur(alpha, kernel)
    patch = frame[top:bottom, left:right]
    if shade:
        patch *= 1 - shade * alpha
    else:
        patch += (cv2.warpAffine(sprite.grey, matrix, size, borderMode=cv2.BORDER_REPLICATE) - patch) * alpha


def _cut_out(surface: Array, mask: Array, anchor: complex, length: float, rim: float) -> Sprite:
    """Darken towards the outline, as on anything round."""
    alpha = cv2.GaussianBlur(mask, (3, 3), 0.7)
    grey = surface * (1 - rim + rim * cv2.blur(mask, (7, 7)))
    return Sprite(np.asarray(grey, np.float32), alpha, anchor, length)


def limb(rng: Generator, surface: Array) -> Sprite:
    """A rounded bar one unit wide at `girth=1/16`, cut from a 64×24 `surface`."""
    mask = np.zeros((64, 24), np.float32)
    cv2.line(mask, (12, 10), (12, 54), 1, 16)
    return _cut_out(surface, mask, 12 + 10j, 44, rng.uniform(0, 0.6))


def torso(rng: Generator, surface: Array) -> Sprite:
    """A trunk from neck to hips, cut from a 96×72 `surface`."""
    mask = np.zeros((96, 72), np.float32)
    shoulder, hip = int(rng.integers(17, 25)), int(rng.integers(13, 24))
    outline = np.array([(36, 9), (36 + shoulder, 16), (36 + hip, 86), (36 - hip, 86), (36 - shoulder, 16)])
    cv2.fillPoly(mask, [outline], 1)
    cv2.polylines(mask, [outline], True, 1, 10)
    if rng.random() < 0.3:
        surface = surface.copy()
        surface[28:58, 24:48] += textures.clouds(rng, 30, 24, 4) * 60
    return _cut_out(surface, mask, 36 + 6j, 76, rng.uniform(0, 0.5))


def head(rng: Generator, tone: float) -> Sprite:
    """A head from crown to neck, seen from the front or from behind."""
    mask = np.zeros((72, 48), np.float32)
    surface, hair = textures.skin(rng, 72, 48, tone), rng.uniform(5, 150)
    half = int(rng.integers(14, 19))
    cv2.ellipse(mask, (24, 24), (half, 22), 0, 0, 360, 1, -1)
    cv2.rectangle(mask, (17, 40), (31, 58), 1, -1)
    cv2.line(surface, (19, 36), (29, 36), tone * rng.uniform(0.4, 1.4), 2)
    cv2.line(surface, (24, 24), (25, 30), tone * 0.75, 2)
    for x in (17, 31):
        cv2.ellipse(surface, (x, 22), (4, 2), 0, 0, 360, tone * rng.uniform(0.3, 0.6), -1)
    fringe = 46 if rng.random() < 0.3 else int(rng.integers(0, 17))
    surface[:fringe] = hair
    if rng.random() < 0.3:
        for picture, value in ((mask, 1), (surface, hair)):
            for side in (-1, 1):
                cv2.line(picture, (24 + side * (half - 2), 14), (24 + side * half, 62), value, 7)
    return _cut_out(surface + textures.clouds(rng, 72, 48, 4) * 5, mask, 24 + 2j, 52, rng.uniform(0, 0.5))
