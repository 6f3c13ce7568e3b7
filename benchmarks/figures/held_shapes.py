"""Makes data sets of held hand shapes: `python -m figures.held_shapes --help`."""

import itertools
from pathlib import Path
from typing import Annotated

import cv2
import numpy as np
import typer
from numpy.random import Generator

from gestlet import frames
from gestlet.arrays import Array
from gestlet.outputs.video_file import video_writer
from gestlet.tracking import shipped_hand_tracker
from gestlet.tracking.tracker import Tracker
from gestlet_training.rendering import hand_poses as poses
from gestlet_training.rendering.hand_poses import HandPose, as_performed, hand_pose
from gestlet_training.rendering.scenes import film
from gestlet_training.rendering.scripts import holding_script

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)

# A phone's portrait video, small enough to render quickly.
_FPS = 15
_WIDTH = 216
_HEIGHT = 384

_TRAINING_PEOPLE = range(3)
_TEST_PEOPLE = range(3, 9)
_SCENE_SEED = 7

# MediaPipe's numbers for a hand's points, from the index finger to the little one.
_WRIST = 0
_KNUCKLES = [5, 9, 13, 17]
_FINGERTIPS = [8, 12, 16, 20]
_MIDDLE_KNUCKLE = 9

# A finger's reach is its tip's distance from the wrist, over its knuckle's.
# The gap between straight and folded leaves doubtful shapes without a label.
_STRAIGHT_REACH = 1.55
_FIST_REACH = 1.2
_FOLDED_REACH = 1.15

_RESTING_BELOW = 0.72  # of the picture's height; a lower hand is not signing
_CROP_EVERY_FRAMES = 2  # neighbouring frames are nearly the same
_CROP_WIDTH_IN_PALMS = (3.2, 4.5)  # room for the spread fingers
_DRIFT_PIXELS = 6  # no hand is held quite still

_BENDS = {"|": poses.STRAIGHT, ".": poses.FOLDED, "o": poses.PINCHING, "c": poses.CURVED}


def _shape(fingers: str, thumb: tuple[float, float, float] | None, spread: float = 0.2) -> HandPose:
    """`fingers` has a sign of `_BENDS` for each finger, from the index to the little one."""
    return hand_pose(np.array([_BENDS[finger] for finger in fingers], float), thumb, spread)


SHAPES = {
    "zero": _shape("oooo", None, 0),
    "one": _shape("|...", poses.THUMB_OVER),
    "two": _shape("||..", poses.THUMB_OVER),
    "three": _shape("||..", poses.THUMB_OUT),
    "four": _shape("||||", poses.THUMB_ACROSS),
    "five": _shape("||||", poses.THUMB_OUT),
    "six": _shape("|||o", None),
    "seven": _shape("||o|", None),
    "eight": _shape("|o||", None),
    "nine": _shape("o|||", None),
    "fist": _shape("....", poses.THUMB_OVER),
    "flat": _shape("||||", poses.THUMB_ALONG, 0),
    "claw": _shape("cccc", poses.THUMB_OUT),
    "horns": _shape("|..|", poses.THUMB_OVER),
    "phone": _shape("...|", poses.THUMB_OUT),
    "corner": _shape("|...", poses.THUMB_OUT),
    "thumb": _shape("....", poses.THUMB_OUT),
}


def _save(path: Path, pictures: list[Array], width: int) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    height = width * _HEIGHT // _WIDTH
    with video_writer(path) as write:
        for index, picture in enumerate(pictures):
            write(cv2.resize(picture, (width, height)), index / _FPS)


def _render_take(person: int, name: str, take: int) -> list[Array]:
    """Each person has one scene for all their takes."""
    take_rng = np.random.default_rng([person, list(SHAPES).index(name), take])
    script = holding_script(take_rng, name, as_performed(take_rng, SHAPES[name]), pause_s=2)
    times_s = np.arange(0, script.duration_s, 1 / _FPS)
    scene_rng = np.random.default_rng([_SCENE_SEED, person])
    grey_frames = film(scene_rng, script, times_s, _WIDTH, _HEIGHT, clean=True).frames
    return [cv2.cvtColor(frame, cv2.COLOR_GRAY2RGB) for frame in grey_frames]


@app.command()
def rendered(
    folder: Path,
    width: Annotated[int, typer.Option(help="1080 for a phone's size.")] = _WIDTH,
) -> None:
    """17 shapes between pauses: three takes by three people to train on, one by six to test on."""
    for part, people, takes in (("train", _TRAINING_PEOPLE, 3), ("test", _TEST_PEOPLE, 1)):
        for person, name, take in itertools.product(people, SHAPES, range(takes)):
            path = folder / part / name / f"p{person}_{take}.mp4"
            _save(path, _render_take(person, name, take), width)


def _label(hand: Array) -> str | None:
    """Name a hand [21, 3] by how straight the tracker finds each finger; None if in between."""
    wrist = hand[_WRIST]
    tip_distances = np.linalg.norm(hand[_FINGERTIPS] - wrist, axis=1)
    knuckle_distances = np.linalg.norm(hand[_KNUCKLES] - wrist, axis=1)
    reach = tip_distances / knuckle_distances
    index_finger, _, ring_finger, little_finger = reach
    if (reach > _STRAIGHT_REACH).all():
        return "open"
    if ring_finger < _FOLDED_REACH and little_finger < _FOLDED_REACH:
        if (reach < _FIST_REACH).all():
            return "fist"
        if index_finger > _STRAIGHT_REACH:
            return "pointing"
    return None


def _drifting_crops(picture: Array, hand: Array, rng: Generator) -> list[Array]:
    """One second of portrait crops around the hand."""
    size = (_WIDTH, _HEIGHT)
    palm_length = np.linalg.norm(hand[_MIDDLE_KNUCKLE] - hand[_WRIST])
    zoom = _WIDTH / palm_length / rng.uniform(*_CROP_WIDTH_IN_PALMS)
    centring_shift = np.array(size) / 2 - zoom * hand[_MIDDLE_KNUCKLE, :2]
    first_shift = centring_shift + rng.normal(0, _DRIFT_PIXELS, 2)
    last_shift = centring_shift + rng.normal(0, _DRIFT_PIXELS, 2)
    crops = []
    for shift in np.linspace(first_shift, last_shift, _FPS):
        transform = np.column_stack([zoom * np.eye(2), shift])
        crops.append(cv2.warpAffine(picture, transform, size))
    return crops


def _crop_video(video: Path, tracker: Tracker, folder: Path, rng: Generator) -> None:
    tracker.reset()
    for index, frame in enumerate(frames(video)):
        hands = tracker.track(frame.pixels, frame.time_s).reshape(2, -1, 3)
        if index % _CROP_EVERY_FRAMES:
            continue
        for side, hand in enumerate(hands):
            is_raised = hand[_MIDDLE_KNUCKLE, 1] < _RESTING_BELOW * len(frame.pixels)
            label = _label(hand) if is_raised else None
            if label:
                path = folder / label / f"{video.stem}_{index}-{side}.mp4"
                _save(path, _drifting_crops(frame.pixels, hand, rng), _WIDTH)


@app.command()
def cropped(
    videos: Annotated[Path, typer.Argument(help="A folder of videos of people who sign.")],
    folder: Path,
    test: Annotated[
        str,
        typer.Option(help="The videos to test on, such as all of one person: again,help,no"),
    ],
) -> None:
    """Crops around real hands, model-labelled by the tracker. Each is one frame that drifts."""
    tracker = shipped_hand_tracker(2)
    rng = np.random.default_rng(0)
    for video in sorted(videos.iterdir()):
        part = "test" if video.stem in test.split(",") else "train"
        _crop_video(video, tracker, folder / part, rng)


if __name__ == "__main__":
    app()
