"""Cut-out pictures of hands, limbs and heads, and how to paint one on a frame."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from gestlet.arrays import Array
from gestlet_training.rendering import textures

HAND_LENGTH = 44
"""Sprite pixels from the wrist to a straight finger's tip."""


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


def hand(seed: int, tone: float, fingers: Array, *, forearm: bool) -> Sprite:
    """A hand hanging from its fingertips; `fingers` holds five extensions from 0 to 1, thumb first.

    One seed gives one person's hand, whatever the fingers do.
    """
    rng = np.random.default_rng(seed)
    height, width, middle, wrist = (230 if forearm else 54), 64, 32, HAND_LENGTH + 2
    mask = np.zeros((height, width), np.float32)
    surface = textures.skin(rng, height, width, tone)
    half, spread, thickness = int(rng.integers(8, 13)), rng.uniform(0, 0.28), int(rng.integers(3, 6))
    cv2.ellipse(mask, (middle, wrist - 12), (half, 14), 0, 0, 360, 1, -1)
    for index, extension in enumerate(fingers[1:]):
        x, angle = middle + (index - 1.5) * half / 2, (index - 1.5) * spread + rng.normal(0, 0.06)
        reach = 3 + extension * (18, 20, 18, 14)[index]
        tip = (round(x + reach * math.sin(angle)), round(wrist - 22 - reach * math.cos(angle)))
        cv2.line(mask, (round(x), wrist - 18), tip, 1, thickness)
        cv2.line(surface, (round(x) + 2, wrist - 15), (tip[0] + 2, tip[1]), tone * rng.uniform(0.6, 1), 1)
    thumb = (round(middle - half - 1 - 10 * fingers[0]), round(wrist - 19 + 2 * fingers[0]))
    cv2.line(mask, (middle - half + 3, wrist - 6), thumb, 1, thickness + 1)
    near, bend = int(rng.integers(11, 22)), int(rng.integers(-8, 9))
    outline = [(middle - half + 3, wrist - 5), (middle + half - 3, wrist - 5)]
    if forearm:
        outline += [(middle + near, 130), (middle + near + bend, height), (middle - near + bend, height)]
        outline += [(middle - near, 130)]
        if rng.random() < 0.45:
            cuff = int(rng.integers(wrist + 2, 120))
            surface[cuff:] = textures.cloth(rng, height - cuff, width)
        if rng.random() < 0.25:
            surface[wrist + 4 : wrist + int(rng.integers(6, 12))] = rng.uniform(0, 255)
    else:
        outline += [(middle + half - 4, height), (middle - half + 4, height)]
    cv2.fillPoly(mask, [np.array(outline)], 1)
    if rng.random() < 0.5:
        mask, surface = mask[:, ::-1].copy(), surface[:, ::-1].copy()
    return _cut_out(surface, mask, complex(middle, 2), HAND_LENGTH, rng.uniform(0, 0.6))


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
