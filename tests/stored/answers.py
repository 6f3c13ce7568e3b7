"""What a stored bundle or checkpoint answers to a stored input, as JSON values."""

import numpy as np

import gestlet
from gestlet import Recognizer
from gestlet.stepper import Stepper
from gestlet_export.capture import torch_engine

INPUTS = {
    "video": "swipes.mp4",
    "shapes": "shapes.mp4",
    "hands": "shapes.npz",
    "keypoints": "swipes.npz",
    "window": "swipes.mp4",
}
"""Each stored model's name, and the stored file that it is asked about."""

_SENSITIVITY = {"window": 0.75}  # at its own threshold, that tiny model would give no event to compare


def _rounded(scores):
    return [round(float(score), 4) for score in scores]


def _results(recognizer, path):
    if path.suffix == ".mp4":
        return [recognizer.push(frame.pixels, frame.time_s) for frame in gestlet.frames(path)]
    with np.load(path) as arrays:
        skeletons = zip(arrays["points"], arrays["time_s"].tolist(), strict=True)
    return [recognizer.push_keypoints(points, time_s) for points, time_s in skeletons]


def bundle_answers(name, bundle, inputs):
    """Through the public API alone. `inputs` is the folder of the stored inputs."""
    path = inputs / INPUTS[name]
    with Recognizer.load(bundle, sensitivity=_SENSITIVITY.get(name, 0.5)) as recognizer:
        results = _results(recognizer, path)
        named = recognizer.classify(path)
    return {
        "labels": list(results[-1].scores),
        "scores": [_rounded(result.scores.values()) for result in results],
        "events": [[result.event.label, round(result.event.time_s, 3)] for result in results if result.event],
        "label": named.label,
        "clip_scores": _rounded(named.scores.values()),
    }


def checkpoint_scores(checkpoint):
    """The float model's scores on the stream that the checkpoint holds."""
    job = checkpoint.job()
    steps = Stepper(torch_engine(job.module), job.description).play(job.stream)
    return [_rounded(step.scores) for step in steps]
