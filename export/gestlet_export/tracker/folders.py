"""Where the graphs for a training or a bundle come from: hands ship with Gestlet, and a body is converted once."""

import shutil
from collections.abc import Mapping
from pathlib import Path

import cv2
import numpy as np

from gestlet.arrays import Array
from gestlet.bundle import sha256
from gestlet.data.cache import cache_folder
from gestlet.inputs import Tracking
from gestlet.outputs.atomic import staged
from gestlet.tracking.graphs import INDEX, SHIPPED_HANDS, Part, folder_in_bundle
from gestlet.tracking.model_files import BODY_MODEL
from gestlet.tracking.tracker import Tracker, parts_of
from gestlet_export.formats import load_format
from gestlet_export.quiet import quiet
from gestlet_export.tracker.body_graphs import body_modules
from gestlet_export.tracker.writing import GraphJob, write_tracker

_VERSION = 1  # raise it when the body's graphs change, since the cache keeps them


def load_tracker(tracking: Tracking, models: Mapping[str, Path]) -> Tracker:
    """The tracker that a bundle will get, on ONNX Runtime. `models` is from `fetch_models`."""
    return Tracker.from_graphs(tracking, _graph_folders(tracking, models.get(BODY_MODEL), "onnx"))


def _graph_folders(tracking: Tracking | None, body_task: Path | None, backend: str) -> dict[Part, Path]:
    """The folder of each part that `tracking` follows. `body_task` is MediaPipe's Pose Landmarker."""
    folders: dict[Part, Path] = {}
    for part in parts_of(tracking):
        if part == "hands":
            folders[part] = SHIPPED_HANDS / backend
        else:
            assert body_task, "a tracked body comes with its .task file"
            folders[part] = _converted_body(body_task, backend)
    return folders


def add_graphs(bundle: Path, tracking: Tracking | None, body_task: Path | None, backend: str) -> None:
    """Copy the tracker in one format into a bundle that is being written."""
    for part, folder in _graph_folders(tracking, body_task, backend).items():
        shutil.copytree(folder, bundle / folder_in_bundle(part, backend), copy_function=shutil.copyfile)


def _converted_body(task: Path, backend: str) -> Path:
    tool = load_format(backend).made_with().replace(" ", "-")
    folder = cache_folder("trackers") / f"body-{_VERSION}-{sha256(task)[:16]}-{tool}"
    if not (folder / INDEX).is_file():
        detector, landmarks = body_modules(task)
        with quiet(), staged(folder) as fresh:
            write_tracker(
                GraphJob(module=detector, samples=_figures(detector.size)),
                GraphJob(module=landmarks, samples=_figures(landmarks.size)),
                backend,
                fresh,
            )
    return folder


def _figures(size: int) -> list[Array]:
    """Drawings of a person that MediaPipe's networks accept, and an empty wall. A checkpoint holds no frames."""
    pictures = [drawn_figure(hand_y) for hand_y in (50, 95, 135)]
    pictures.append(np.full((256, 256, 3), 200, np.uint8))
    return [cv2.resize(picture, (size, size), interpolation=cv2.INTER_AREA) for picture in pictures]


def drawn_figure(hand_y: int) -> Array:
    skin, shirt, trousers, hair = (215, 165, 135), (170, 40, 40), (40, 50, 90), (45, 30, 25)
    picture = np.full((256, 256, 3), 200, np.uint8)
    cv2.line(picture, (128, 55), (128, 72), skin, 9)
    cv2.rectangle(picture, (111, 68), (145, 128), shirt, cv2.FILLED)
    cv2.ellipse(picture, (128, 42), (13, 14), 0, 0, 360, hair, cv2.FILLED)
    cv2.ellipse(picture, (128, 48), (11, 13), 0, 0, 360, skin, cv2.FILLED)
    cv2.line(picture, (125, 55), (131, 55), shirt, 1)
    for side in (-1, 1):
        cv2.circle(picture, (128 + 5 * side, 45), 1, hair, cv2.FILLED)
        cv2.line(picture, (128 + 9 * side, 130), (128 + 16 * side, 215), trousers, 15)
        cv2.line(picture, (128 + 19 * side, 73), (128 + 36 * side, 98), shirt, 11)
        cv2.line(picture, (128 + 36 * side, 98), (128 + 52 * side, hand_y), skin, 8)
    return np.asarray(cv2.GaussianBlur(picture, (3, 3), 0))
