"""Signs of one hand or two: shapes, turns and paths, as a tracker sees them."""

import cv2
import numpy as np
from numpy.random import Generator

from gestlet.arrays import Array
from gestlet_training.rendering.hand_poses import HandPose, relaxed_hand
from gestlet_training.rendering.paths import SHAPES, trace
from gestlet_training.rendering.stances import wander
from recipes.made_up.keys import Performance, key_order, through


def sign(rng: Generator, shapes: list[HandPose], *, held: bool, slots: int) -> Performance:
    """A tracker's view of one hand, or of two: alike in a mirror, or with the second one still."""
    first = _one_hand(rng, shapes, held=held)
    second = rng.choice(["none", "mirrored", "still"], p=[0.45, 0.3, 0.25]) if slots == 2 else "none"
    still = _one_hand(rng, shapes, held=True)
    apart = np.array([rng.uniform(0.5, 3), rng.normal(0, 0.6) * (second == "still")])
    comes_into_view = rng.random() < 0.5

    def perform(rng: Generator, shares: Array) -> Array:
        hand = first(rng, shares)
        other = {"none": hand * np.nan, "mirrored": first(rng, shares) * [-1, 1], "still": still(rng, shares)}[second]
        points = np.concatenate([other + apart * rng.uniform(0.7, 1.3), hand][-slots:], 1)
        if comes_into_view and rng.integers(4):
            outside = np.abs(shares - shares.clip(0, 1))
            points[..., 1] += outside[:, None] * rng.uniform(2, 8)
            points[outside > rng.uniform(0.05, 0.3)] = np.nan
        return np.asarray(points * rng.uniform(50, 200) + rng.uniform(200, 400, 2))

    return perform


def idle_hand(rng: Generator) -> Array:
    """A relaxed hand [21, 3] that hangs, lies or accompanies talk. Such a hand seldom points up."""
    while True:
        pose = relaxed_hand(rng)
        joints = _hand_joints(rng, pose) * [rng.choice([-1, 1]), 1, 1]
        for vector in ([0, pose.roll, 0], [rng.normal(0, 0.8), 0, 0], [0, 0, rng.uniform(-np.pi, np.pi)]):
            joints = joints @ cv2.Rodrigues(np.array(vector))[0]
        shows_thumb = pose.bends[:, 1].mean() > 1 and pose.thumb[0] > 0.4
        if -joints[9, 1] < 0.5 * np.linalg.norm(joints[9, :2]) and not shows_thumb:
            return np.asarray(joints)


def _one_hand(rng: Generator, shapes: list[HandPose], *, held: bool) -> Performance:
    order = key_order(rng, held=held)
    poses = [shapes[index] if rng.integers(8) else relaxed_hand(rng) for index in rng.integers(len(shapes), size=3)]
    poses = poses[:1] * 3 if rng.integers(2) else poses
    # The roll about the forearm, the pitch and the turn in the picture, for each key.
    angles = np.array([poses[0].roll, rng.normal(0, 0.4), rng.choice([0, 0, 0, 0, 1.3, -1.3, 3]) + rng.normal(0, 0.2)])
    angles = angles + rng.normal(0, 0.7, (3, 3)) * (rng.random(3) < 0.35)
    places = rng.normal(0, 1, (3, 3)) * [1, 1, 0.15] * rng.choice([0, 0.3, 1])
    figure = SHAPES[str(rng.choice(list(SHAPES)))] if len(order) == 1 and not held else None
    figure_size = rng.uniform(1, 3)

    def perform(rng: Generator, shares: Array) -> Array:
        keys = np.stack([_hand_joints(rng, pose) for pose in poses])
        joints = through(rng, keys[order], shares)
        seen_from = angles[order] + rng.normal(0, [0.35, 0.3, 0.2]) + rng.normal(0, 0.1, (len(order), 3))
        for axis, angle in zip((1, 0, 2), through(rng, seen_from, shares).T, strict=True):
            joints = joints @ _rotations(angle[:, None] * np.eye(3)[axis])
        path = through(rng, places[order] * rng.uniform(0.6, 1.4) + rng.normal(0, 0.1, (len(order), 3)), shares)
        if figure:
            drawn = trace(rng, figure) * figure_size * rng.uniform(0.7, 1.3)
            drawn = np.interp(shares, np.linspace(0, 1, len(drawn)), drawn)
            path = np.c_[drawn.real, drawn.imag, np.interp(shares, [0, 1], np.log(figure.zoom))]
        sway = wander(rng, shares, period_s=1.5) * rng.uniform(0, 0.06)
        flat = joints[..., :2] * np.exp(path[:, 2])[:, None, None]
        return np.asarray(flat + (path[:, :2] + np.c_[sway.real, sway.imag])[:, None])

    return perform


def _hand_joints(rng: Generator, pose: HandPose) -> Array:
    """One person's try at `pose`, [21, 3], one unit long and with y down."""
    tried = HandPose(
        (pose.bends + rng.normal(0, 0.13, (4, 2))).clip(-0.2, 1.85),
        pose.thumb + rng.normal(0, 0.035, 3),
        max(pose.spread + rng.normal(0, 0.05), -0.02),
    )
    return np.asarray(np.concatenate([np.zeros((1, 3)), tried.joints().reshape(-1, 3)]) * [1, -1, 1])


def _rotations(vectors: Array) -> Array:
    """Rotation vectors [T, 3] to matrices [T, 3, 3]."""
    return np.stack([cv2.Rodrigues(vector)[0] for vector in vectors])
