"""Every probability of augmentation can be set to anything from 0 to 1, and each one does something."""

import hashlib
from dataclasses import fields
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from gestlet import InputError
from gestlet.clips import Clip
from gestlet.clock import Timing
from gestlet.data.items import Item
from gestlet.data.spans import Span
from gestlet.inputs import KeypointInput, Tracking, VideoInput
from gestlet.skeletons import BODY, HAND
from gestlet_training.augment.limits import Limits
from gestlet_training.augment.sampler import Sampler
from gestlet_training.augment.settings import Augmentation
from gestlet_training.augment.windows import WindowSampler
from gestlet_training.data.takes import Take
from gestlet_training.fit.targets import collate

NAMES = [field.name for field in fields(Augmentation)]
TIMING = Timing(interval_s=1 / 15, frames=4, hop=3, window=32, typical_s=1.0)
TRACKING = Tracking(body=True, hands=2)


def noise_takes(shape, dtype):
    """A quick gesture, a slow one, a recording, and a pose of one hand."""
    takes = []
    for label, duration_s in (("a", 0.5), ("a", 2), (None, 6), ("b", 1)):
        times_s = np.arange(0, duration_s, 1 / 15)
        clip = Clip(times_s, np.random.default_rng(0).uniform(0, 255, (len(times_s), *shape)).astype(dtype))
        is_pose = label == "b"
        if is_pose and shape[0] > len(BODY) + len(HAND):
            clip.data[:, -len(HAND) :] = np.nan
        take = Take(
            item=Item(path=Path("p1_1"), label=label),
            digest="",
            open=lambda clip=clip: clip,
            duration_s=duration_s,
            spans=(Span(label or "a", 0, min(duration_s, 2), held=is_pose),),
            picture=(32, 24),
            hand_outlines=(np.float32([[4, 4], [12, 4], [8, 12]]),) if is_pose else (),
            other_shapes=("zed",),
            limits={name: Limits(mirrored=name) for name in ("none", "a", "b")},
        )
        takes.append(take)
    return takes


def samplers(augmentation):
    for spec in (
        KeypointInput(skeleton=BODY, axes=3),
        KeypointInput(skeleton=TRACKING.skeleton, axes=2, tracking=TRACKING),
    ):
        yield Sampler(noise_takes((len(spec.skeleton), spec.axes), np.float32), spec, TIMING, augmentation)
    takes = noise_takes((32, 32), np.uint8)
    description = SimpleNamespace(input=VideoInput(size=32), timing=TIMING, clip_fit="stretch")
    yield WindowSampler(takes, description, 4, 1, augmentation)
    yield Sampler(takes, description.input, TIMING, augmentation)


def batch_digests(augmentation):
    for sampler in samplers(augmentation):
        streams = sampler.draw_pair(np.random.default_rng(0), count=60)
        streams += [sampler.draw(np.random.default_rng(seed)) for seed in range(10)]
        batch = collate(streams, ["none", "a", "b"], sampler.steps)
        assert min(batch.lengths) > 0 and batch.inputs.isfinite().all()
        yield hashlib.sha256(batch.inputs.numpy()).digest()


@pytest.mark.parametrize("name", NAMES)
def test_never_and_always_give_different_streams(name):
    others = dict.fromkeys(NAMES, 0.4) | {"video_background_chance": 0.1}  # rendering is slow
    never, always = (batch_digests(Augmentation(**others | {name: value})) for value in (0, 1))
    assert any(first != second for first, second in zip(never, always, strict=True))


@pytest.mark.parametrize("value", [0, 1])
def test_all_probabilities_may_be_at_one_end_together(value):
    assert len(set(batch_digests(Augmentation(**dict.fromkeys(NAMES, value))))) == 4


def test_with_everything_off_a_stream_shows_its_gesture_once():
    spec = KeypointInput(skeleton=BODY, axes=3)
    clips = noise_takes((len(BODY), 3), np.float32)[:2]
    sampler = Sampler(clips, spec, TIMING, Augmentation(**dict.fromkeys(NAMES, 0)))
    streams = [sampler.draw(np.random.default_rng(seed)) for seed in range(100)]
    assert all(len(stream.spans) == 1 and stream.ticks[..., -1].all() for stream in streams)


@pytest.mark.parametrize("value", [-0.1, 1.5, float("nan"), "often", True])
def test_a_value_that_is_no_probability_is_named(value):
    with pytest.raises(InputError, match=f"blur_chance is a probability.*not {value!r}"):
        Augmentation(blur_chance=value)
