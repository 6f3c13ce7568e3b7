"""Takes the hand out of a take's pictures, as if it were lowered, or puts it before another person.

Pictures are [H, W] or [H, W, 3].
"""

import cv2
import numpy as np
from numpy.random import Generator

from gestlet.arrays import Array
from gestlet.clips import Clip
from gestlet_training.data.takes import Take
from gestlet_training.rendering import textures
from gestlet_training.rendering.scenes import stage

_FOREGROUND = 12  # grey levels; a lower value takes noise for a hand, and a higher one misses a dim one
_MARGIN = 0.3  # around the joints, as a share of the hand's size
_SMUDGE_CHANCE = 0.5
_CLEAR_OF_THE_HAND = 0.05  # the most of a hand that a smudge may cover


def median_picture(clip: Clip) -> Array:
    """What is left of a clip without whatever moves in it."""
    samples = clip.data[clip.nearest(np.linspace(0, clip.duration_s, 7))]
    return np.asarray(np.sort(samples, 0)[len(samples) // 2])


def slid_away(rng: Generator, pictures: list[Array], backgrounds: list[Array], away: Array) -> list[Array]:
    """Slide what differs from its background down out of each picture, by its share `away`."""
    height, width = pictures[0].shape[:2]
    travel = np.array([rng.uniform(-0.5, 0.5) * width, height])

    slid = []
    for picture, background, share in zip(pictures, backgrounds, away, strict=True):
        if share >= 1:
            picture = background
        elif share:
            is_foreground = cv2.blur(cv2.absdiff(picture, background), (5, 5)) > _FOREGROUND
            foreground = np.where(is_foreground, picture, 0)
            matrix = np.c_[np.eye(2), (travel * share).round()]
            moved = cv2.warpAffine(foreground, matrix, (width, height), flags=cv2.INTER_NEAREST)
            picture = np.where(moved > 0, moved, background)
        slid.append(picture)
    return slid


def held_pictures(
    rng: Generator, take: Take, pictures: list[Array], away: Array, transplant_chance: float
) -> list[Array]:
    """The same for a held pose, whose clip may never show what lies behind the hand.

    Hands are painted over with what surrounds them. Where none was found, the whole person leaves a random room.
    """
    height, width = pictures[0].shape[:2]
    if not take.hand_outlines:
        room = _like(pictures[0], cv2.resize(textures.room(rng), (width, height)).astype(np.uint8))
        return slid_away(rng, pictures, [room] * len(pictures), away)

    hands = _mask(take.hand_outlines, width, height)
    if rng.random() < _SMUDGE_CHANCE:  # or a model would learn that painting means `none`
        elsewhere = np.roll(hands, rng.integers(0, (height, width)), (0, 1))
        if (elsewhere & hands).sum() <= _CLEAR_OF_THE_HAND * hands.sum():
            pictures = _painted_over(pictures, elsewhere)
    if away.any():
        pictures = slid_away(rng, pictures, _painted_over(pictures, hands), away)
    return _transplanted(rng, pictures, hands) if rng.random() < transplant_chance else pictures


def _like(picture: Array, grey: Array) -> Array:
    return grey[..., None].repeat(3, 2) if picture.ndim == 3 else grey


def _transplanted(rng: Generator, pictures: list[Array], mask: Array) -> list[Array]:
    """Keep only what `mask` covers, before a rendered person. A pose is then told by the hand, and not by its owner."""
    height, width = mask.shape
    scene = _like(pictures[0], stage(rng, None, np.array([0.0, 1.0]), width, height).frames[0])
    share = cv2.blur(mask.astype(np.float32), (5, 5))
    return [cv2.blendLinear(picture, scene, share, 1 - share) for picture in pictures]


def _mask(outlines: tuple[Array, ...], width: int, height: int) -> Array:
    mask = np.zeros((height, width), np.uint8)
    for outline in outlines:
        corners = [outline.round().astype(np.int32)]
        cv2.fillPoly(mask, corners, 1)
        cv2.polylines(mask, corners, True, 1, max(round(_MARGIN * np.ptp(outline, axis=0).max()), 1))
    return mask


def _painted_over(pictures: list[Array], mask: Array) -> list[Array]:
    paint = cv2.inpaint(pictures[0], mask, 2, cv2.INPAINT_TELEA)
    return [cv2.copyTo(paint, mask, picture.copy()) for picture in pictures]
