"""Finds hands and bodies in frames. This module picks a tracker's files, and loads them when they are needed."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Literal, get_args

from gestlet.bundle import Bundle
from gestlet.engines import check_backend
from gestlet.errors import BundleError, InputError
from gestlet.inputs import Tracking
from gestlet.results import Hand
from gestlet.tracking.graphs import INDEX, SHIPPED_HANDS, Part, folder_in_bundle
from gestlet.tracking.model_files import BODY_MODEL, BUNDLE_FOLDER, HAND_MODEL, fetch_model
from gestlet.tracking.tracker import Tracker, parts_of

TrackerName = Literal["gestlet", "mediapipe", "litert"]
"""`litert` is the name that Gestlet's own tracker had while it ran on LiteRT, and still picks it."""

_TASKS: dict[Part, str] = {"body": BODY_MODEL, "hands": HAND_MODEL}


def shipped_hand_tracker(hands: int, backend: str = "onnx") -> Tracker:
    check_backend(backend)
    return Tracker.from_graphs(Tracking(body=False, hands=hands), {"hands": SHIPPED_HANDS / backend}, backend)


def _open_tracker(bundle: Bundle, name: TrackerName = "gestlet", backend: str = "onnx") -> Tracker:
    tracking = bundle.manifest.description.input.tracking
    if not tracking:
        raise InputError(
            f"{bundle.path} was trained on keypoint files, so it has no tracker for video. "
            "Give it keypoint files, or points through push_keypoints."
        )
    if name == "mediapipe":
        return Tracker.from_tasks(tracking, {part: _task_file(bundle, part) for part in parts_of(tracking)})
    folders = {part: _graph_folder(bundle, part, backend) for part in parts_of(tracking)}
    return Tracker.from_graphs(tracking, folders, backend)


def _task_file(bundle: Bundle, part: Part) -> Path:
    name = f"{BUNDLE_FOLDER}/{_TASKS[part]}"
    return bundle.checked(name) if name in bundle.manifest.files else fetch_model(_TASKS[part])


def _graph_folder(bundle: Bundle, part: Part, backend: str) -> Path:
    """Older bundles have .task files and no graphs. The shipped hand tracker copies the points that those give."""
    folder = folder_in_bundle(part, backend)
    if f"{folder}/{INDEX}" in bundle.manifest.files:
        return bundle.checked(folder)
    if part == "hands":
        return SHIPPED_HANDS / backend
    raise BundleError(
        f"{bundle.path} holds its body tracker only as a MediaPipe .task file. Run `gestlet upgrade {bundle.path}` "
        "once, where Gestlet's [train] extra is installed. The bundle then runs without LiteRT and OpenCV."
    )


class LazyTracker:
    """Loads a tracker when a frame first needs it. A video model, or an app with its own points, never does."""

    def __init__(self, load: Callable[[], Tracker]) -> None:
        self._load = load
        self._tracker: Tracker | None = None

    @classmethod
    def of_bundle(cls, bundle: Bundle, name: TrackerName = "gestlet", backend: str = "onnx") -> "LazyTracker":
        if name not in get_args(TrackerName):
            raise InputError(f"tracker {name!r} is unknown. Use gestlet or mediapipe.")
        return cls(functools.partial(_open_tracker, bundle, name, backend))

    @property
    def hands(self) -> tuple[Hand, ...]:
        """Those in the last frame that was tracked."""
        return self._tracker.hands if self._tracker else ()

    def get(self) -> Tracker:
        if self._tracker is None:
            self._tracker = self._load()
        return self._tracker

    def fork(self) -> "LazyTracker":
        """One for another stream, which shares the loaded models."""
        return LazyTracker(lambda: self.get().fork())

    def reset(self) -> None:
        if self._tracker:
            self._tracker.reset()


def _no_tracker() -> Tracker:
    raise InputError("This model was trained on keypoint files, so it has no tracker for video. Give it keypoints.")


NO_TRACKER = LazyTracker(_no_tracker)
