"""Guesses what the model should read: video, the files' keypoints, or one or two tracked hands."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from gestlet.data.items import Item
from gestlet.errors import InputError
from gestlet.inputs import Input, KeypointInput, Tracking
from gestlet.keypoints.points import standard
from gestlet.outputs.progress import Progress
from gestlet.skeletons import HAND
from gestlet.tracking.model_files import BODY_MODEL, fetch_models, is_at_hand
from gestlet_training.data.reading import read_takes
from gestlet_training.data.takes import gestures_in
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
_TWO_HANDED_EXAMPLES = 1 / 3  # of a gesture's; a face or a bystander may pass for a second hand in a few
_MOMENTS = 20
_CLIPS_COUNTED = 6  # of each gesture; recordings all count

# A tracker is worth trying if it finds somebody in this share of a few files, each for at least its share of the time.
_FILES_LOOKED_AT = 10
_FOUND_IN_FILES = 0.6
_FOUND_FOR = {"hands": 0.1, "body": 0.7}  # hands come and go, and a lone arm now and then passes for a body


@dataclass(frozen=True, slots=True)
class InputChoice:
    model: str
    spec: Input
    tracker_models: dict[str, Path] = field(default_factory=dict)


def choose_input(
    items: Sequence[Item], settings: Settings, progress: Progress, wanted: Input | None = None
) -> InputChoice:
    """`wanted` is followed where it only says how the video is tracked."""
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
    if wanted and wanted.name == tracking.name:
        return InputChoice(model, wanted, tracker_models)
    if settings.input == "hands" and not _uses_two_hands(videos, tracker_models, progress):
        tracking = _ONE_HAND
    return InputChoice(model, _tracked_input(tracking), tracker_models)


def _tracked_input(tracking: Tracking) -> KeypointInput:
    # Two axes, since depth from one camera is mostly noise.
    return KeypointInput(skeleton=tracking.skeleton, axes=2, tracking=tracking)


def _uses_two_hands(videos: Sequence[Item], tracker_models: dict[str, Path], progress: Progress) -> bool:
    """Looking for a second hand doubles the tracker's cost, so see whether any gesture uses one."""
    seen: Counter[str | None] = Counter()
    counted = []
    for item in videos:
        seen[item.label] += 1
        if item.spans or (item.is_gesture_clip and seen[item.label] <= _CLIPS_COUNTED):
            counted.append(item)
    takes = read_takes(counted, _tracked_input(_TRACKING["hands"]), tracker_models, progress, "Counting hands")
    shows_two = defaultdict(list)
    for take, span in gestures_in(takes):
        clip = take.open()
        points = clip.data[clip.nearest(np.linspace(span.start_s, span.end_s, _MOMENTS))]
        wrists_x = points[:, :: len(HAND), 0]  # a hand's first joint is its wrist
        shows_two[span.label].append(np.isfinite(wrists_x).all(axis=1).mean() > _TWO_HANDED_SHARE)
    return any(np.mean(examples) >= _TWO_HANDED_EXAMPLES for examples in shows_two.values())


def why_not_tracked(name: str, videos: Sequence[Item], progress: Progress) -> str:
    """Why the input `name` is not worth trying on these videos, or '' if it is."""
    tracking = _TRACKING[name]
    if tracking.body and not is_at_hand(BODY_MODEL):
        return "its tracker would have to be downloaded from Google. Training once with --input body does that"
    with_gestures = [item for item in videos if item.spans or item.is_gesture_clip]
    sample = with_gestures[:: math.ceil(len(with_gestures) / _FILES_LOOKED_AT)]
    takes = read_takes(sample, _tracked_input(tracking), fetch_models(tracking), progress, f"Looking for {name}")
    found = sum(np.isfinite(take.open().data).any((1, 2)).mean() >= _FOUND_FOR[name] for take in takes)
    if found < _FOUND_IN_FILES * len(takes):
        return f"the tracker finds {'a body' if tracking.body else 'a hand'} in only {found} of {len(takes)} files"
    return ""
