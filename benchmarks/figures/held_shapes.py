"""Makes data sets of held hand shapes: `python -m figures.held_shapes --help`."""

from pathlib import Path
from typing import Annotated

import cv2
import numpy as np
import typer

from gestlet import frames
from gestlet.arrays import Array
from gestlet.inputs import Tracking
from gestlet.outputs.video_file import video_writer
from gestlet.tracking import Tracker
from gestlet.tracking.model_files import fetch_model, needed_models
from gestlet_training.rendering import hand_poses as poses
from gestlet_training.rendering.hand_poses import HandPose, as_performed, hand_pose
from gestlet_training.rendering.scenes import film
from gestlet_training.rendering.scripts import holding_script

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)

_RATE, _PORTRAIT = 15, (216, 384)
_BENDS = {"|": poses.STRAIGHT, ".": poses.FOLDED, "o": poses.PINCHING, "c": poses.CURVED}


def _shape(fingers: str, thumb: tuple[float, float, float] | None, spread: float = 0.2) -> HandPose:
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
    with video_writer(path) as write:
        for index, picture in enumerate(pictures):
            write(cv2.resize(picture, (width, width * 16 // 9)), index / _RATE)


@app.command()
def rendered(folder: Path, width: Annotated[int, typer.Option(help="1080 for a phone's size.")] = 216) -> None:
    """17 shapes in portrait, between pauses: three takes by each of three people, and one by six others to test on."""
    for person in range(9):
        for number, (name, shape) in enumerate(SHAPES.items()):
            for take in range(3 if person < 3 else 1):
                rng = np.random.default_rng([person, number, take])
                script = holding_script(rng, name, as_performed(rng, shape), pause_s=2)
                times_s = np.arange(0, script.duration_s, 1 / _RATE)
                grey = film(np.random.default_rng([7, person]), script, times_s, *_PORTRAIT, clean=True).frames
                path = folder / ("train" if person < 3 else "test") / name / f"p{person}_{take}.mp4"
                _save(path, [cv2.cvtColor(frame, cv2.COLOR_GRAY2RGB) for frame in grey], width)


def _label(hand: Array) -> str | None:
    """By how straight the tracker finds each finger; None for a shape in between."""
    fingers = hand[1:].reshape(5, 4, 3)[1:]
    reach = np.linalg.norm(fingers[:, 3] - hand[0], axis=1) / np.linalg.norm(fingers[:, 0] - hand[0], axis=1)
    if (reach > 1.55).all():
        return "open"
    if (reach[2:] < 1.15).all():
        return "fist" if (reach < 1.2).all() else "pointing" if reach[0] > 1.55 else None
    return None


@app.command()
def cropped(
    videos: Annotated[Path, typer.Argument(help="A folder of videos of people who sign.")],
    folder: Path,
    test: Annotated[str, typer.Option(help="The videos to test on, such as all of one person: again,help,no")],
) -> None:
    """Portrait crops around real hands, model-labelled by the tracker. Each holds one frame, with a slow drift."""
    tracking, rng = Tracking(body=False, hands=2), np.random.default_rng(0)
    tracker = Tracker.load(tracking, {name: fetch_model(name) for name in needed_models(tracking)})
    for path in sorted(videos.iterdir()):
        tracker.reset()
        for index, frame in enumerate(frames(path)):
            for side, hand in enumerate(tracker.track(frame.pixels, frame.time_s).reshape(2, -1, 3)):
                raised = hand[9, 1] < 0.72 * len(frame.pixels)
                if index % 2 or not raised or not (label := _label(hand)):
                    continue
                zoom = _PORTRAIT[0] / np.linalg.norm(hand[9] - hand[0]) / rng.uniform(3.2, 4.5)
                start, end = (np.array(_PORTRAIT) / 2 - zoom * hand[9, :2] + rng.normal(0, 6, 2) for _ in range(2))
                pictures = [
                    cv2.warpAffine(frame.pixels, np.c_[zoom * np.eye(2), place], _PORTRAIT)
                    for place in np.linspace(start, end, _RATE)
                ]
                part = "test" if path.stem in test.split(",") else "train"
                _save(folder / part / label / f"{path.stem}_{index}-{side}.mp4", pictures, _PORTRAIT[0])


if __name__ == "__main__":
    app()
