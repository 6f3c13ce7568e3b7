"""The same points through Google's `mediapipe` package, which reports its use to Google."""

import weakref
from pathlib import Path
from typing import Any

import numpy as np

from gestlet.arrays import Array
from gestlet.errors import require
from gestlet.keypoints.mediapipe_results import from_mediapipe
from gestlet.skeletons import BODY, HAND, HANDS
from gestlet.tracking.crops import Picture


class GoogleFollower:
    """A Hand Landmarker for that many `hands`, or with none, a Pose Landmarker."""

    def __init__(self, task: Path, hands: int) -> None:
        self._mediapipe = require("mediapipe", "mediapipe")
        self._task = task
        self._hands = hands
        self._landmarker: Any = None
        self.is_right = [False, True][:hands]  # two hands get their slots by their sides

    def reset(self) -> None:
        if self._landmarker:
            self._close()
        self._landmarker = None

    def follow(self, picture: Picture, time_s: float) -> Array:
        if self._landmarker is None:
            self._open(time_s)
        self._time_ms: int = max(round((time_s - self._origin_s) * 1000), self._time_ms + 1)  # it must rise
        rgb = picture.region_rgb()
        image = self._mediapipe.Image(image_format=self._mediapipe.ImageFormat.SRGB, data=rgb)
        result = self._landmarker.detect_for_video(image, self._time_ms)
        if self._hands == 1:
            self.is_right = [any(sides[0].category_name == "Right" for sides in result.handedness)]
        points = from_mediapipe(result, (rgb.shape[1], rgb.shape[0]), (BODY, HAND, HANDS)[self._hands])
        return np.asarray(points + np.array([picture.left, picture.top, 0]))

    def _open(self, time_s: float) -> None:
        vision = self._mediapipe.tasks.vision
        base = self._mediapipe.tasks.BaseOptions(model_asset_path=str(self._task))
        common = {"base_options": base, "running_mode": vision.RunningMode.VIDEO}
        if self._hands:
            options = vision.HandLandmarkerOptions(**common, num_hands=self._hands)
            self._landmarker = vision.HandLandmarker.create_from_options(options)
        else:
            self._landmarker = vision.PoseLandmarker.create_from_options(vision.PoseLandmarkerOptions(**common))
        self._close = weakref.finalize(self, self._landmarker.close)
        self._origin_s = time_s
        self._time_ms = -1
