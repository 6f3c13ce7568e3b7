"""Actions of the arms, the legs and the trunk."""

import cv2
import numpy as np
from numpy.random import Generator

from gestlet.arrays import Array
from gestlet.skeletons import BODY, KINECT_20, to_body
from recipes.made_up.keys import Performance, key_order, through

# A standing body in metres, as a Kinect sees it: y is up, z away from the camera, and the left side at negative x.
_SPINE = [(0, 0, 0), (0, 0.28, 0), (0, 0.56, 0), (0, 0.7, 0)]
_ARM = [(0.18, 0.44, 0), (0.23, 0.18, 0), (0.24, -0.06, -0.03), (0.24, -0.13, -0.04)]
_LEG = [(0.09, -0.03, 0), (0.1, -0.45, 0), (0.1, -0.85, 0.03), (0.1, -0.9, -0.08)]
_FINGERS = [(0.24, -0.2, -0.05), (0.21, -0.13, -0.08)]
_LEFT = np.array([-1, 1, 1])
_STANDING = np.concatenate([_SPINE, _LEFT * _ARM, _ARM, _LEFT * _LEG, _LEG, [(0, 0.49, 0)], _LEFT * _FINGERS, _FINGERS])
_KINECT_20_JOINTS = [BODY.joints.index(name) for name in KINECT_20.joints]

# For each group of joints that an action may move: each joint's mean rotation vector, and its spread.
_Bends = dict[str, tuple[tuple[float, float, float], tuple[float, float, float]]]
_RIGHT_ARM: _Bends = {
    "right_shoulder": ((0.8, 0, 0.4), (0.7, 0.5, 0.6)),
    "right_elbow": ((1.1, 0, 0), (0.6, 0.4, 0.4)),
    "right_wrist": ((0, 0, 0), (0.4, 0.3, 0.4)),
}
_RIGHT_LEG: _Bends = {
    "right_hip": ((0.4, 0, 0.1), (0.5, 0.15, 0.2)),
    "right_knee": ((-0.6, 0, 0), (0.5, 0, 0)),
    "right_ankle": ((0, 0, 0), (0.3, 0.1, 0.1)),
}
_TRUNK: _Bends = {"spine_mid": ((-0.3, 0, 0), (0.4, 0.3, 0.2)), "neck": ((0, 0, 0), (0.3, 0.3, 0.2))}


def action(rng: Generator, axes: int, *, held: bool) -> Performance:
    """From rest through a few postures, and mostly back. Each key has a rotation for each joint, and then a place."""
    keys = np.zeros((3, len(BODY) + 1, 3))
    moves_legs = rng.random() < 0.35
    if not moves_legs or rng.integers(2):
        _bend(rng, keys, _RIGHT_ARM, other_side=rng.choice(["rests", "rests", "alike", "opposite"]))
    if moves_legs:
        _bend(rng, keys, _RIGHT_LEG, other_side=rng.choice(["rests", "alike", "opposite", "opposite"]))
        keys[:, -1] = rng.normal(0, [0.4, 0.2, 0.4], (3, 3)) * rng.integers(2)
    if rng.random() < 0.3:
        _bend(rng, keys, _TRUNK, other_side="rests")
    order = key_order(rng, held=held)
    ends_at_rest = rng.random() < 0.8

    def perform(rng: Generator, shares: Array) -> Array:
        habits = rng.normal(0, 0.07, keys.shape[1:])
        own = keys[order] * rng.uniform(0.75, 1.2) + rng.normal(0, 0.13, keys[order].shape) * keys.any(0)
        rest = np.zeros((1, *keys.shape[1:]))
        own = own if held else np.concatenate([rest, own, rest] if ends_at_rest else [rest, own])
        values = through(rng, own + habits, shares)
        points = _posed(values[:, :-1]) + values[:, -1:]
        points = points @ cv2.Rodrigues(rng.normal(0, [0.15, rng.choice([0.15, 0.7]), 0.03]))[0]
        if rng.integers(2) and axes == 3:
            points = to_body(points[:, _KINECT_20_JOINTS], KINECT_20)
        points = points + rng.normal(0, rng.uniform(0, 0.012), points.shape)
        return np.asarray(points + np.array([0, 0, 2.5]) if axes == 3 else points[..., :2] * [-200, -200] + 300)

    return perform


def at_rest(rng: Generator) -> Array:
    """A body [25, 3] whose arms hang. Its y runs up as from a Kinect, or down as in a picture."""
    points = _posed(rng.normal(0, 0.07, (1, len(BODY), 3)))[0] @ cv2.Rodrigues(rng.normal(0, [0.1, 0.4, 0.02]))[0]
    return np.asarray(points * rng.choice([-1, 1], 3))


def _bend(rng: Generator, keys: Array, bends: _Bends, other_side: str) -> None:
    """Give some joints of `keys` random rotations, in place. The keys differ by more or by less."""
    change = rng.uniform(0.3, 1)
    for name, (mean, spread) in bends.items():
        joint = BODY.joints.index(name)
        keys[:, joint] = rng.normal(mean, spread) + rng.normal(0, spread, (len(keys), 3)) * change
        if other_side != "rests":
            mirrored = keys[:, joint] * [1, -1, -1]
            keys[:, BODY.mirror_order()[joint]] = mirrored if other_side == "alike" else mirrored[[1, 0, 2]]


def _posed(rotations: Array) -> Array:
    """Points [T, J, 3], where each joint turns all that hangs from it by its rotation vector [T, J, 3]."""
    angles = np.linalg.norm(rotations, axis=2)[..., None, None] + 1e-9
    cross = np.cross(np.eye(3), rotations[..., None, :]) / angles
    turns = np.eye(3) + np.sin(angles) * cross + (1 - np.cos(angles)) * cross @ cross  # Rodrigues' formula
    points = np.zeros(rotations.shape)
    placed = [0]
    for parent in placed:
        for joint in (joint for joint, own in enumerate(BODY.parents) if own == parent):
            points[:, joint] = points[:, parent] + turns[:, parent] @ (_STANDING[joint] - _STANDING[parent])
            turns[:, joint] = turns[:, parent] @ turns[:, joint]
            placed.append(joint)
    return points
