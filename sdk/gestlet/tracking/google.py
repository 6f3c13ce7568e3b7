"""The same points through Google's `mediapipe` package, which reports its use to Google."""

import weakref
from pathlib import Path
from typing import Any

from gestlet.arrays import Array
from gestlet.errors import require
from gestlet.keypoints.mediapipe_results import from_mediapipe
from gestlet.skeletons import BODY, HAND, HANDS


class GoogleFollower:
    """A Hand Landmarker for that many `hands`, or with none, a Pose Landmarker."""

    def __init__(self, task: Path, hands: int) -> None:
        self._mediapipe = require("mediapipe", "mediapipe")
        self._task, self._hands, self._time_ms = task, hands, 0
        self._landmarker: Any = None

    def reset(self) -> None:
        if self._landmarker:
            self._close()
        self._landmarker = None

    def follow(self, rgb: Array, time_s: float) -> Array:
        if self._landmarker is None:
            tasks = self._mediapipe.tasks
            vision, base = tasks.vision, tasks.BaseOptions(model_asset_path=str(self._task))
            common = {"base_options": base, "running_mode": vision.RunningMode.VIDEO}
            self._landmarker = (
                vision.HandLandmarker.create_from_options(vision.HandLandmarkerOptions(**common, num_hands=self._hands))
                if self._hands
                else vision.PoseLandmarker.create_from_options(vision.PoseLandmarkerOptions(**common))
            )
            self._close = weakref.finalize(self, self._landmarker.close)
            self._origin_s, self._time_ms = time_s, -1
        self._time_ms = max(round((time_s - self._origin_s) * 1000), self._time_ms + 1)
        image = self._mediapipe.Image(image_format=self._mediapipe.ImageFormat.SRGB, data=rgb)
        result = self._landmarker.detect_for_video(image, self._time_ms)
        return from_mediapipe(result, (rgb.shape[1], rgb.shape[0]), (BODY, HAND, HANDS)[self._hands])
