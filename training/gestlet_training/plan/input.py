"""Guesses what the model should read: video, the files' keypoints, or one or two tracked hands."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from gestlet.data.items import Item
from gestlet.data.spans import NONE
from gestlet.errors import InputError
from gestlet.inputs import Input, KeypointInput, Tracking
from gestlet.keypoints.points import standard
from gestlet.outputs.progress import Progress
from gestlet.skeletons import HAND
from gestlet.tracking.model_files import fetch_models
from gestlet_training.data.reading import read_takes
from gestlet_training.models.table import MODELS
from gestlet_training.settings import Settings

_TRACKING = {
    "body": Tracking(body=True, hands=0),
    "hands": Tracking(body=False, hands=2),
    "body+hands": Tracking(body=True, hands=2),
}
_ONE_HAND = Tracking(body=False, hands=1)

# A gesture uses two hands if both are found at over this share of its moments. A lower share would
# count a hand that passes by, and a higher one would miss hands that hide each other.
_TWO_HANDED_SHARE = 0.4
_MOMENTS = 20


@dataclass(frozen=True, slots=True)
class InputChoice:
    model: str
    spec: Input
    tracker_models: dict[str, Path] = field(default_factory=dict)


def choose_input(items: Sequence[Item], settings: Settings, progress: Progress) -> InputChoice:
    videos = [item for item in items if not item.holds_keypoints]
    keypoint_files = [item for item in items if item.holds_keypoints]
    tracking = _TRACKING.get(settings.input or "video")
    if videos and keypoint_files and not tracking:
        raise InputError(
            f"The data mixes video ({videos[0].path}) with keypoints ({keypoint_files[0].path}). "
            "Keep one kind, or add --input body or --input hands to track the video."
        )
    model = settings.model_for(keypoints=not videos or tracking is not None)
    # Both refuse settings that do not suit the model, and should do so before the long work.
    design = settings.design_for(model)
    settings.origin_for(model)

    if not videos:
        if settings.input == "video":
            raise InputError(f"--input video needs video, but {items[0].path} holds keypoints. Leave out --input.")
        first = items[0].keypoints()
        spec = KeypointInput(skeleton=standard(first.skeleton), axes=first.points.shape[2])
        return InputChoice(model, spec)
    if not tracking:
        return InputChoice(model, MODELS[model].video_input(design))

    tracker_models = fetch_models(tracking)
    if settings.input == "hands" and not _uses_two_hands(videos, tracker_models, progress):
        tracking = _ONE_HAND
    return InputChoice(model, _tracked_input(tracking), tracker_models)


def _tracked_input(tracking: Tracking) -> KeypointInput:
    # Two axes, since depth from one camera is mostly noise.
    return KeypointInput(skeleton=tracking.skeleton, axes=2, tracking=tracking)


def _uses_two_hands(videos: Sequence[Item], tracker_models: dict[str, Path], progress: Progress) -> bool:
    """Looking for a second hand doubles the tracker's cost, so see whether any gesture uses one."""
    one_per_label = {item.label: item for item in videos if item.label != NONE}
    spec = _tracked_input(_TRACKING["hands"])
    for take in read_takes(list(one_per_label.values()), spec, tracker_models, progress, "Counting hands"):
        clip = take.open()
        for span in take.spans:
            points = clip.data[clip.nearest(np.linspace(span.start_s, span.end_s, _MOMENTS))]
            wrists_x = points[:, :: len(HAND), 0]  # a hand's first joint is its wrist
            both_found = np.isfinite(wrists_x).all(axis=1)
            if both_found.mean() > _TWO_HANDED_SHARE:
                return True
    return False
