"""Clips, streams and models that the tests make for themselves."""

import numpy as np
import torch

from gestlet.clips import Clip
from gestlet.clock import Timing
from gestlet.inputs import KeypointInput, Tracking
from gestlet.manifest import Description
from gestlet.outputs.video_file import video_writer
from gestlet.skeletons import BODY, HAND
from gestlet.tracking.model_files import fetch_models
from gestlet_export.bundling import export_bundle
from gestlet_training.checkpoint import Checkpoint
from gestlet_training.fit.triggers import usual_trigger
from gestlet_training.models.blueprint import Blueprint
from gestlet_training.models.design import SWITCHES, Design
from gestlet_training.models.table import MODELS
from gestlet_training.rendering.hand_poses import FOLDED, STRAIGHT, THUMB_OUT, THUMB_OVER, hand_pose
from gestlet_training.rendering.scenes import film
from gestlet_training.rendering.scripts import plain_script
from gestlet_training.rendering.textures import clouds

SHAPES = {"left": "left", "right": "right", "circle": "clockwise"}
SCENES = range(20)


def script(labels, seed=0, duration_s=0.8, rest_s=1.0):
    return plain_script(np.random.default_rng(seed), [SHAPES.get(label, label) for label in labels], duration_s, rest_s)


def filmed(plan, seed=0, *, times_s=None, size=(320, 240), clean=True):
    """(RGB frame, time) pairs. One seed is one scene, at any frame rate."""
    times_s = np.arange(0, plan.duration_s, 1 / 30) if times_s is None else times_s
    frames = film(np.random.default_rng(seed), plan, times_s, *size, clean=clean).frames
    return list(zip(frames[..., None].repeat(3, 3), times_s.tolist(), strict=True))


def quickly_filmed(plan, seed=0, size=(160, 120)):
    """With only the frames and pixels that the default video model reads."""
    return filmed(plan, seed, times_s=np.arange(0, plan.duration_s, 1 / 15), size=size)


def save_video(path, stream, quality=20):
    path.parent.mkdir(parents=True, exist_ok=True)
    with video_writer(path, quality) as write:
        for frame, time_s in stream:
            write(frame, time_s)
    return path


def video_folder(root, people, takes, first_seed=100, labels=SHAPES, quality=20):
    seed = first_seed
    for label in labels:
        for person in range(people):
            for take in range(takes):
                seed += 1
                plan = script([label], seed, 0.6 + seed % 5 / 10, rest_s=0.3)
                save_video(root / label / f"p{person}_{take}.mp4", filmed(plan, seed), quality)
    return root


def sweeping_bar(direction, seed):
    """(RGB frame, time) pairs of a bright bar that crosses a random room: "left", "right" or "down"."""
    rng = np.random.default_rng(seed)
    side = 48
    room = rng.uniform(50, 90) + 8 * clouds(rng, side, side, 8)
    places = np.linspace(rng.uniform(0.15, 0.25), rng.uniform(0.75, 0.85), rng.integers(20, 28)) * side
    if direction == "left":
        places = places[::-1]
    stream = []
    for index, place in enumerate(places):
        frame = room + 130 * np.exp(-(((np.arange(side) - place) / 4) ** 2))
        if direction == "down":
            frame = frame.T
        stream.append((frame.clip(0, 255).astype(np.uint8)[..., None].repeat(3, 2), index / 30))
    return stream


def bar_folder(root, directions, clips, first_seed):
    """`clips` clips of each direction. All directions cross the same rooms, so a room tells nothing."""
    for direction in directions:
        for index in range(clips):
            save_video(root / direction / f"p{index}_1.mp4", sweeping_bar(direction, first_seed + index))
    return root


_SPINE, _ARM, _LEG = [0, 3j, 6j, 7j], [2 + 5j, 2.5 + 2.5j, 2.6 + 0.5j, 2.6], [1, 1 - 4j, 1 - 8j, 1.5 - 8.5j]
_STANDING = np.r_[_SPINE, -np.conj(_ARM), _ARM, -np.conj(_LEG), _LEG, 5j, -2.6 - 0.5j, -2.2, 2.6 - 0.5j, 2.2]


def skeletons(plan, seed=0, times_s=None):
    """(25 joints in metres, time) pairs of a body whose right hand follows `plan`."""
    rng = np.random.default_rng(seed)
    times_s = np.arange(0, plan.duration_s, 1 / 30) if times_s is None else times_s
    body = np.c_[_STANDING.real, _STANDING.imag, np.zeros(25)] + rng.normal(0, 0.1, (25, 3))
    place = plan.at(times_s)[0]
    hand = np.c_[2 + 5 * place.real, 5 - 5 * place.imag, np.full(len(place), -3)]
    points = np.repeat(body[None], len(times_s), 0)
    points[:, [10, 11, 23, 24]] += (hand - body[10])[:, None]
    points[:, 9] = (body[8] + hand) / 2 - [0, 1, 0]
    points = (points + rng.normal(0, 0.02, points.shape)) * 0.1 + [0, 0, 2.5]
    return list(zip(points.astype(np.float32), times_s.tolist(), strict=True))


HAND_POSES = {
    "palm": hand_pose(np.zeros((4, 2)), THUMB_OUT),
    "fist": hand_pose(np.tile(FOLDED, (4, 1)), THUMB_OVER),
    "victory": hand_pose(np.array([STRAIGHT, STRAIGHT, FOLDED, FOLDED]), THUMB_OVER, spread=0.3),
    "point": hand_pose(np.array([STRAIGHT, FOLDED, FOLDED, FOLDED]), THUMB_OVER),
    "horns": hand_pose(np.array([STRAIGHT, FOLDED, FOLDED, STRAIGHT]), THUMB_OVER),
}
_STROKES = {"left": -1, "right": 1, "up": -1j, "down": 1j}


def shown_hands(parts, seed=0, rate=30):
    """(21 joints in pixels, time) pairs of one hand. Each part is a name and its seconds.

    A name is one of HAND_POSES, a stroke of the pointing hand, or None for no hand.
    """
    rng = np.random.default_rng(seed)
    size = rng.uniform(80, 140) * np.exp(1j * rng.normal(0, 0.1))
    place = complex(*rng.uniform(250, 350, 2))
    frames = []
    for name, duration_s in parts:
        count = round(duration_s * rate)
        joints = np.r_[np.zeros((1, 3)), HAND_POSES.get(name, HAND_POSES["point"]).joints().reshape(-1, 3)]
        hand = (joints[:, 0] - 1j * joints[:, 1]) * size
        path = place + _STROKES.get(name, 0) * abs(size) * (1 - np.cos(np.linspace(0, np.pi, count)))
        place = path[-1]
        frames.append((path[:, None] + hand) * (1 if name else np.nan))
    points = np.concatenate(frames)
    points = np.stack([points.real, points.imag], 2) + rng.normal(0, 0.7, (*points.shape, 2))
    return [(frame, index / rate) for index, frame in enumerate(points.astype(np.float32))]


def pose_folder(root, people=5, takes=2, first_seed=0):
    """Three poses that are held from first to last, and three strokes."""
    for seed in range(first_seed, first_seed + people * takes):
        name = f"p{seed // takes}_{seed % takes}.npz"
        for number, pose in enumerate(("palm", "fist", "victory")):
            save_keypoints(root / pose / name, shown_hands([(pose, 1)], [seed, number]), HAND)
        for number, stroke in enumerate(("left", "right", "up"), 3):
            parts = [("point", 0.3), (stroke, 0.4 + seed % 4 / 10), ("point", 0.4)]
            save_keypoints(root / stroke / name, shown_hands(parts, [seed, number]), HAND)
    return root


def save_keypoints(path, stream, skeleton=BODY):
    path.parent.mkdir(parents=True, exist_ok=True)
    points, times_s = zip(*stream, strict=True)
    np.savez(path, points=np.stack(points), time_s=times_s, joints=skeleton.joints, parents=skeleton.parents)
    return path


def keypoint_folder(root, people, takes, first_seed=100):
    seed = first_seed
    for label in SHAPES:
        for person in range(people):
            for take in range(takes):
                seed += 1
                plan = script([label], seed, 0.6 + seed % 5 / 10, rest_s=0.3)
                save_keypoints(root / label / f"p{person}_{take}.npz", skeletons(plan, seed))
    return root


def untrained(model, spec, switches=SWITCHES, window=16, classes=4):
    """A keypoint model with random weights, as a checkpoint with random samples."""
    torch.manual_seed(0)
    rng = np.random.default_rng(0)
    timing = Timing(interval_s=1 / 15, frames=1, hop=1, window=window, typical_s=0.6)
    design = Design(switches=switches)
    network = MODELS[model].build(Blueprint(spec=spec, timing=timing, classes=classes, design=design)).eval()
    walks = rng.normal(0, 1, (5, 1, len(spec.skeleton), spec.axes)) + rng.normal(
        0, 0.05, (5, 40, len(spec.skeleton), spec.axes)
    ).cumsum(1)
    clips = [Clip(np.arange(40) / 15, walk.astype(np.float32)) for walk in walks]
    labels = ("none", *(f"g{index}" for index in range(1, classes)))
    description = Description(
        model=model,
        labels=labels,
        has_none_clips=False,
        input=spec,
        timing=timing,
        trigger=usual_trigger(timing),
        state_size=network.state_size,
    )
    ticks = [clip.ticks(np.arange(40)) for clip in clips]
    models = fetch_models(spec.tracking) if spec.tracking else {}
    return Checkpoint(
        network=network,
        description=description,
        design=design,
        calibration=ticks,
        clips=[("g1", clips[0])],
        stream=ticks[1],
        tracker_models=models,
    )


def tracked_bundle(path, hands=1, body=False):
    tracking = Tracking(body=body, hands=hands)
    spec = KeypointInput(skeleton=tracking.skeleton, axes=2, tracking=tracking)
    export_bundle(untrained("pose-stream", spec).job(), path, precision="float")
    return path
