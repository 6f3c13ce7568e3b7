"""A made-up person who shows poses and draws shapes, as two slots of hand points. Each seed is another person."""

import numpy as np

from gestlet.skeletons import HANDS
from gestlet_training.rendering import hand_poses as poses
from gestlet_training.rendering.hand_poses import FOLDED, STRAIGHT
from gestlet_training.rendering.paths import SHAPES, trace
from made import HAND_POSES, save_keypoints

_THUMB = poses.hand_pose(np.tile(FOLDED, (4, 1)), poses.THUMB_OUT)
# Each pose, and by how much it is turned.
POSES = {name: (pose, 0) for name, pose in HAND_POSES.items()} | {
    "love-you": (poses.hand_pose(np.array([STRAIGHT, FOLDED, FOLDED, STRAIGHT]), poses.THUMB_OUT), 0),
    "shaka": (poses.hand_pose(np.array([FOLDED, FOLDED, FOLDED, STRAIGHT]), poses.THUMB_OUT), -0.6),
    "ok": (poses.hand_pose(np.array([poses.PINCHING, STRAIGHT, STRAIGHT, STRAIGHT]), None), 0),
    "pinch": (poses.hand_pose(np.array([(0.55, 0.75), FOLDED, FOLDED, FOLDED]), None), 0),
    "three": (poses.hand_pose(np.array([STRAIGHT, STRAIGHT, STRAIGHT, FOLDED]), poses.THUMB_ACROSS), 0),
    "thumbs-up": (_THUMB, -1.2),
    "thumbs-down": (_THUMB, 1.8),
    "hanging": (poses.hand_pose(np.tile([0.4, 0.5], (4, 1)), poses.THUMB_ALONG), 3),
}


def performed(parts, seed=0, *, rate=30, hand="either", both=False):
    """(42 joints in pixels, time) pairs. Each part is a name and its seconds.

    A name is a pose, which the hand takes within 0.2 s and keeps; a shape of the renderer's, which it draws; "rise" or
    "sink", into view or out of it; "back", to where the last shape began; or None for no hand.
    """
    rng = np.random.default_rng(seed)
    side = {"left": -1, "right": 1, "either": rng.choice([-1, 1])}[hand]
    tilt, stroke_size = rng.normal(0, 0.08), rng.uniform(1.4, 2.4)
    shape = _shape(rng, "palm", side)
    place = began = 0j
    frames = []
    for name, duration_s in parts:
        shares = np.linspace(0, 1, round(duration_s * rate))
        path = np.zeros(len(shares), complex)
        before = shape
        if name in POSES:
            shape = _shape(rng, name, side)
        elif name in SHAPES:
            drawn = trace(rng, SHAPES[name]) * stroke_size
            path, began = np.interp(shares, np.linspace(0, 1, len(drawn)), drawn - drawn[0]), place
        elif name:
            path = {"rise": -1.5j, "sink": 1.5j, "back": began - place}[name] * (1 - np.cos(np.pi * shares)) / 2
        was_seen = bool(frames) and np.isfinite(frames[-1]).any()
        shapes = shape + (before - shape) * was_seen * (1 - shares * duration_s / 0.2).clip(0)[:, None]
        frames.append((place + path[:, None] + shapes * np.exp(1j * tilt)) * (1 if name else np.nan))
        place += path[-1] if len(path) else 0
    first = np.concatenate(frames)
    second = 2.5 * side - first.conjugate() if both else first * np.nan
    joints = np.concatenate([first, second][::side], 1) * rng.uniform(60, 180) + complex(*rng.uniform(250, 350, 2))
    points = np.stack([joints.real, joints.imag], 2) + rng.normal(0, 0.7, (*joints.shape, 2))
    return [(frame, index / rate) for index, frame in enumerate(points.astype(np.float32))]


def _shape(rng, name, side):
    pose, turn = POSES[name]
    bends = pose.bends + rng.normal(0, 0.05, (4, 2))
    joints = np.r_[np.zeros((1, 3)), poses.HandPose(bends, pose.thumb, pose.spread).joints().reshape(-1, 3)]
    roll = 0.9 if name == "pinch" else rng.normal(0, 0.15)
    flat = (joints[:, 0] * np.cos(roll) + joints[:, 2] * np.sin(roll) - 1j * joints[:, 1]) * np.exp(1j * turn)
    return flat - flat.mean() if side > 0 else -(flat - flat.mean()).conjugate()


def movement(name, duration_s=0.7, pose="palm", pause_s=0.6):
    return [(pose, pause_s), (name, duration_s), (pose, pause_s)]


def example(folder, label, parts, seed=100, **options):
    return save_keypoints(folder / label / f"p{seed}_1.npz", performed(parts, seed, **options), HANDS)


def play(recognizer, stream):
    recognizer.reset()
    return [recognizer.push_keypoints(points, time_s) for points, time_s in stream]


def labels_fired(recognizer, parts, seed=0, **options):
    return [result.event.label for result in play(recognizer, performed(parts, seed, **options)) if result.event]


def right_scenes(recognizer, parts, wanted, **options):
    """In how many of 20 scenes just the `wanted` events fire."""
    events = [labels_fired(recognizer, parts, seed, **options) for seed in range(20)]
    print([labels for labels in events if labels != wanted])
    return events.count(wanted)
