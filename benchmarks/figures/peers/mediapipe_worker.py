"""Run as a script in MediaPipe's own environment: answers one JSON request a line, about frames in a .npy file."""

import json
import sys
import time
from typing import Any

import mediapipe
import numpy as np


def _points(result: Any, width: int, height: int) -> Any:
    found = getattr(result, "hand_landmarks", None) or getattr(result, "pose_landmarks", None)
    return [
        [(m.x * width, m.y * height, 1 if m.visibility is None else m.visibility) for m in marks]
        for marks in found or []
    ]


def answer(frames: str, task: str, hands: int, every: int = 1, times_s: list[float] | None = None) -> dict[str, Any]:
    """CPU time of the whole process, from each frame's array to its landmarks, with the model already warm."""
    pictures, vision = np.load(frames), mediapipe.tasks.vision
    options = {
        "base_options": mediapipe.tasks.BaseOptions(model_asset_path=task),
        "running_mode": vision.RunningMode.VIDEO,
    }
    if hands:
        landmarker = vision.HandLandmarker.create_from_options(vision.HandLandmarkerOptions(**options, num_hands=hands))
    else:
        landmarker = vision.PoseLandmarker.create_from_options(vision.PoseLandmarkerOptions(**options))
    with landmarker:
        results, spent_s = list[Any](), []
        for index in [0] * (times_s is None) + list(range(0, len(pictures), every)):
            time_ms = round(1000 * times_s[index]) if times_s else 33 * every * len(results)
            began_s = time.process_time()
            image = mediapipe.Image(image_format=mediapipe.ImageFormat.SRGB, data=pictures[index])
            results.append(landmarker.detect_for_video(image, time_ms))
            spent_s.append(time.process_time() - began_s)
    warm = int(times_s is None)
    points = [_points(result, pictures.shape[2], pictures.shape[1]) for result in results[warm:]]
    return {"version": mediapipe.__version__, "cpu_s": spent_s[warm:], "points": points}


if __name__ == "__main__":
    for line in sys.stdin:
        print(json.dumps(answer(**json.loads(line))), flush=True)
