"""Draws a hand pose as a lit solid, so that fingers show against the palm and against each other."""

import math

import cv2
import numpy as np

from gestlet.arrays import Array
from gestlet_training.rendering import textures
from gestlet_training.rendering.hand_poses import HandPose
from gestlet_training.rendering.sprites import Sprite

_HALF_WIDTH, _TOP, _BELOW_WRIST = 0.66, 1.08, 0.2  # of the picture, in hand lengths
_WRISTS = np.array([[0.06, 0.08, 0], [0.02, 0.06, 0], [-0.02, 0.06, 0], [-0.07, 0.1, 0.02]])
_RADII = np.r_[[0.08, 0.058, 0.05], np.outer([1, 1.02, 0.96, 0.86], [0.05, 0.045, 0.04]).ravel(), [0.07] * 5]
_BEHIND = -1


def hand(seed: int, tone: float, pose: HandPose, length: float, *, forearm: bool) -> Sprite:
    """A hand hanging from its fingertips, to be painted about `length` pixels long.

    One seed gives one person's hand under one light, whatever its pose.
    """
    rng, scale = np.random.default_rng(seed), min(max(1.2 * length, 22), 64)
    rows = int((_TOP + _BELOW_WRIST) * scale)
    height, width = int(5.2 * scale) if forearm else rows, int(2 * _HALF_WIDTH * scale)
    x = np.linspace(-_HALF_WIDTH, _HALF_WIDTH, width, dtype=np.float32)
    y = _TOP - np.arange(height, dtype=np.float32)[:, None] / np.float32(scale)
    build = rng.uniform(0.88, 1.2)
    depth = _forearm(x, y, build * rng.uniform(0.115, 0.15), rng.normal(0, 0.05) * forearm)
    stretch = np.array([rng.uniform(0.95, 1.15) * build**0.5, 1, 1])
    depth[:rows] = np.maximum(depth[:rows], _solid(x, y[:rows], pose, stretch, _RADII * build))
    mask = (depth > _BEHIND).astype(np.float32)
    surface = textures.skin(rng, height, width, tone)
    if forearm and rng.random() < 0.45:
        cuff = int(rng.integers(rows, 2 * rows))
        surface[cuff:] = textures.cloth(rng, height - cuff, width)
    if forearm and rng.random() < 0.25:
        surface[rows : rows + int(rng.uniform(0.05, 0.2) * scale)] = rng.uniform(0, 255)
    grey = surface * _lit(depth, mask, scale, rng.normal([0, -0.2], 0.55), rng.uniform([0.1, 0.5], [0.75, 7]))
    alpha = cv2.GaussianBlur(mask, (3, 3), 0.55)
    if rng.random() < 0.5:
        grey, alpha = grey[:, ::-1], alpha[:, ::-1]
    anchor = complex(width / 2, (_TOP - 1) * scale)
    return Sprite(np.ascontiguousarray(grey, np.float32), np.ascontiguousarray(alpha), anchor, scale)


def _forearm(x: Array, y: Array, wrist: float, skew: float) -> Array:
    below = (-y).clip(0)
    inside = (wrist + 0.09 * below.clip(0, 1.4)) ** 2 - (x - skew * below) ** 2 - (y - 0.02).clip(0) ** 2
    return np.where(inside > 0, 0.6 * np.sqrt(inside.clip(0)), _BEHIND).astype(np.float32)


def _solid(x: Array, y: Array, pose: HandPose, stretch: Array, radii: Array) -> Array:
    """How near the camera the hand is at each pixel. It is a capsule for each bone, and five for the palm."""
    joints = pose.joints()
    starts = np.concatenate([joints[:, :-1].reshape(-1, 3), _WRISTS, joints[0, 1:2]])
    ends = np.concatenate([joints[:, 1:].reshape(-1, 3), joints[1:, 0], [[0.11, 0.38, 0]]])
    turn = cv2.Rodrigues(np.array([pose.pitch, 0, 0.0]))[0] @ cv2.Rodrigues(np.array([0.0, pose.roll, 0]))[0]
    start, bone = ((part * stretch @ turn.T).T.astype(np.float32)[..., None, None] for part in (starts, ends - starts))
    across, up, toward = x - start[0], y - start[1], bone[:2] / (bone[0] ** 2 + bone[1] ** 2 + 1e-6)
    along = (across * toward[0] + up * toward[1]).clip(0, 1)
    inside = (
        (radii**2).astype(np.float32)[:, None, None] - (across - along * bone[0]) ** 2 - (up - along * bone[1]) ** 2
    )
    return np.asarray(np.where(inside > 0, start[2] + along * bone[2] + np.sqrt(np.abs(inside)), _BEHIND).max(0))


def _lit(depth: Array, mask: Array, scale: float, light: Array, strengths: Array) -> Array:
    """The brightness under a light from one side, darker in the gaps and folds."""

    def smoothed(spread: float) -> Array:
        return np.asarray(
            cv2.GaussianBlur(depth * mask, (0, 0), spread) / (cv2.GaussianBlur(mask, (0, 0), spread) + 1e-6)
        )

    near = smoothed(0.018 * scale)
    slope_x, slope_y = (cv2.Sobel(near, cv2.CV_32F, *order, scale=scale / 8) for order in ((1, 0), (0, 1)))
    (light_x, light_y), (direct, occlusion) = light.tolist(), strengths.tolist()
    facing = (1 - slope_x * light_x - slope_y * light_y) / np.sqrt(1 + slope_x**2 + slope_y**2)
    sunk = (smoothed(0.06 * scale) - near).clip(0, 0.1)
    return np.asarray((1 + direct * (facing.clip(0) / math.hypot(1, *light) - 0.7)) * (1 - occlusion * sunk))
