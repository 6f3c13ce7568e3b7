"""Draws a hand pose as a lit solid, so that fingers show against the palm and against each other."""

import math

import cv2
import numpy as np
from numpy.random import Generator

from gestlet.arrays import Array
from gestlet_training.rendering import textures
from gestlet_training.rendering.hand_poses import HandPose
from gestlet_training.rendering.sprites import Sprite

# The picture's extent around the wrist, in hand lengths: room for any pose.
_HALF_WIDTH = 0.66
_TOP = 1.08
_BELOW_WRIST = 0.2
_HEIGHT_WITH_FOREARM = 5.2  # so that the arm's end lies outside the frame

# Pixels per hand length. Fewer would lose the fingers, and more are slow to draw.
_MIN_SCALE = 22
_MAX_SCALE = 64

# A hand is a capsule for each bone, and five for the palm: one from the wrist to each knuckle, and
# the web of the thumb.
_PALM_STARTS = np.array([[0.06, 0.08, 0], [0.02, 0.06, 0], [-0.02, 0.06, 0], [-0.07, 0.1, 0.02]])
_WEB_END = (0.11, 0.38, 0)
_THUMB_RADII = (0.08, 0.058, 0.05)
_FINGER_RADII = np.outer([1, 1.02, 0.96, 0.86], [0.05, 0.045, 0.04])
_PALM_RADII = (0.07,) * 5
_RADII = np.r_[_THUMB_RADII, _FINGER_RADII.ravel(), _PALM_RADII]

_EMPTY = -1  # in a depth map, in which larger is nearer the camera

_SLEEVE_CHANCE = 0.45
_WATCH_CHANCE = 0.25
_MIRROR_CHANCE = 0.5  # left and right hands equally often


def hand(seed: int, tone: float, pose: HandPose, length: float, *, forearm: bool) -> Sprite:
    """Return a hand hanging from its fingertips, to be painted about `length` pixels long.

    One seed gives one person's hand under one light, whatever its pose.
    """
    rng = np.random.default_rng(seed)
    scale = min(max(1.2 * length, _MIN_SCALE), _MAX_SCALE)
    hand_rows = int((_TOP + _BELOW_WRIST) * scale)
    height = int(_HEIGHT_WITH_FOREARM * scale) if forearm else hand_rows
    width = int(2 * _HALF_WIDTH * scale)
    x = np.linspace(-_HALF_WIDTH, _HALF_WIDTH, width, dtype=np.float32)
    y = _TOP - np.arange(height, dtype=np.float32)[:, None] / np.float32(scale)

    stoutness = rng.uniform(0.88, 1.2)
    wrist_radius = stoutness * rng.uniform(0.115, 0.15)
    skew = rng.normal(0, 0.05)
    depth = _forearm_depth(x, y, wrist_radius, skew if forearm else 0.0)
    stretch = np.array([rng.uniform(0.95, 1.15) * stoutness**0.5, 1, 1])
    hand_depth = _hand_depth(x, y[:hand_rows], pose, stretch, _RADII * stoutness)
    depth[:hand_rows] = np.maximum(depth[:hand_rows], hand_depth)
    mask = (depth > _EMPTY).astype(np.float32)

    surface = textures.skin(rng, height, width, tone)
    if forearm:
        _dress_forearm(rng, surface, hand_rows, scale)
    grey = surface * _shading(rng, depth, mask, scale)
    alpha = cv2.GaussianBlur(mask, (3, 3), 0.55)
    if rng.random() < _MIRROR_CHANCE:
        grey = grey[:, ::-1]
        alpha = alpha[:, ::-1]
    fingertip = complex(width / 2, (_TOP - 1) * scale)
    return Sprite(np.ascontiguousarray(grey, np.float32), np.ascontiguousarray(alpha), fingertip, scale)


def _dress_forearm(rng: Generator, surface: Array, hand_rows: int, scale: float) -> None:
    height, width = surface.shape
    if rng.random() < _SLEEVE_CHANCE:
        cuff = int(rng.integers(hand_rows, 2 * hand_rows))
        surface[cuff:] = textures.cloth(rng, height - cuff, width)
    if rng.random() < _WATCH_CHANCE:
        strap_tone = rng.uniform(0, 255)
        strap_rows = int(rng.uniform(0.05, 0.2) * scale)
        surface[hand_rows : hand_rows + strap_rows] = strap_tone


def _forearm_depth(x: Array, y: Array, wrist_radius: float, skew: float) -> Array:
    """Return the depth map [H, W] of a flattened cone, which is rounded off at the wrist."""
    below_wrist = (-y).clip(0)
    above_wrist = (y - 0.02).clip(0)
    radius = wrist_radius + 0.09 * below_wrist.clip(0, 1.4)
    inside = radius**2 - (x - skew * below_wrist) ** 2 - above_wrist**2
    return np.where(inside > 0, 0.6 * np.sqrt(inside.clip(0)), _EMPTY).astype(np.float32)


def _hand_depth(x: Array, y: Array, pose: HandPose, stretch: Array, radii: Array) -> Array:
    """Return the depth map [H, W] of the hand: at each pixel, that of the nearest capsule."""
    joints = pose.joints()
    knuckles = joints[1:, 0]
    web_start = joints[0, 1:2]
    starts = np.concatenate([joints[:, :-1].reshape(-1, 3), _PALM_STARTS, web_start])
    ends = np.concatenate([joints[:, 1:].reshape(-1, 3), knuckles, [_WEB_END]])
    pitch, _ = cv2.Rodrigues(np.array([pose.pitch, 0, 0.0]))
    roll, _ = cv2.Rodrigues(np.array([0.0, pose.roll, 0]))
    rotation = pitch @ roll

    def as_seen(vectors: Array) -> Array:
        """[capsules, 3] to x, y and z in the picture, each [capsules, 1, 1]."""
        turned = (vectors * stretch) @ rotation.T
        return np.asarray(turned.T.astype(np.float32)[..., None, None])

    start_x, start_y, start_z = as_seen(starts)
    bone_x, bone_y, bone_z = as_seen(ends - starts)
    # For each capsule and pixel: the share of the way along the bone at which it is nearest.
    offset_x = x - start_x
    offset_y = y - start_y
    length_squared = bone_x**2 + bone_y**2 + 1e-6
    along = (offset_x * (bone_x / length_squared) + offset_y * (bone_y / length_squared)).clip(0, 1)
    radii_squared = (radii**2).astype(np.float32)[:, None, None]
    inside = radii_squared - (offset_x - along * bone_x) ** 2 - (offset_y - along * bone_y) ** 2
    surface_z = start_z + along * bone_z + np.sqrt(np.abs(inside))
    return np.asarray(np.where(inside > 0, surface_z, _EMPTY).max(0))


def _shading(rng: Generator, depth: Array, mask: Array, scale: float) -> Array:
    """Return factors [H, W] around 1: a random light from one side, and darker gaps and folds."""
    light_x, light_y = rng.normal([0, -0.2], 0.55).tolist()  # more often from above
    directness = rng.uniform(0.1, 0.75)
    occlusion = rng.uniform(0.5, 7)

    def smoothed(spread: float) -> Array:
        """Blur the depth within the mask only."""
        weights = cv2.GaussianBlur(mask, (0, 0), spread) + 1e-6
        return np.asarray(cv2.GaussianBlur(depth * mask, (0, 0), spread) / weights)

    surface = smoothed(0.018 * scale)
    slope_x = cv2.Sobel(surface, cv2.CV_32F, 1, 0, scale=scale / 8)  # the kernel's weights add up to 8
    slope_y = cv2.Sobel(surface, cv2.CV_32F, 0, 1, scale=scale / 8)
    facing = (1 - slope_x * light_x - slope_y * light_y) / np.sqrt(1 + slope_x**2 + slope_y**2)
    diffuse = facing.clip(0) / math.hypot(1, light_x, light_y)  # Lambert's cosine
    sunken = (smoothed(0.06 * scale) - surface).clip(0, 0.1)
    return np.asarray((1 + directness * (diffuse - 0.7)) * (1 - occlusion * sunken))
