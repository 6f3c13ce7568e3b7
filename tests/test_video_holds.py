"""Held poses in video, learnt from still photos, in one model with a swipe."""

from pathlib import Path

import cv2
import numpy as np
import pytest

import made
from figures.held_shapes import SHAPES
from gestlet.data.dataset import list_dataset
from gestlet.outputs.progress import Progress
from gestlet_training.augment.lowering import held_pictures
from gestlet_training.data.data_set import load_data_set
from gestlet_training.data.hand_outlines import with_hand_outlines
from gestlet_training.plan.holds import with_holds
from gestlet_training.rendering.scripts import holding_script
from gestlet_training.settings import Settings
from support import RECORDINGS, assert_fires_in_19_of_20, expect_19_of_20, gestlet_json, needs_recordings, results

POSES = ("five", "fist")


def raised(name, scene, hold_s=1.5):
    return holding_script(np.random.default_rng(scene), name, SHAPES[name], pause_s=0.8, hold_s=hold_s)


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    data = tmp_path_factory.mktemp("photos") / "data"
    for scene in range(100, 116):
        for name in POSES:
            plan = raised(name, scene)
            ((photo, _),) = made.filmed(plan, scene, times_s=np.array([plan.duration_s / 2]))
            (data / name).mkdir(parents=True, exist_ok=True)
            cv2.imwrite(str(data / name / f"p{scene}_1.png"), photo)
        swipe = made.quickly_filmed(made.script(["left"], scene, 0.7, rest_s=0.3), scene)
        made.save_video(data / f"left/p{scene}_1.mp4", swipe, quality=0)
    return gestlet_json("train", data, "-o", data.parent / "x.gestlet", "--input=video")


@pytest.mark.slow
def test_a_palm_held_for_ten_seconds_is_one_event_at_its_start_and_one_release(trained):
    assert trained["description"]["trigger"]["held"] == [1, 2]
    in_time = 0
    for scene in made.SCENES:
        plan = raised("five", scene, hold_s=10)
        formed_s, dropped_s = (
            time_s for time_s, keyframe in zip(plan.times_s, plan.keyframes, strict=True) if keyframe.away == 0
        )
        outcome = results(Path(trained["bundle"]), made.quickly_filmed(plan, scene))
        events = [(result.event.label, result.event.time_s <= formed_s + 0.5) for result in outcome if result.event]
        releases = [result.released.time_s for result in outcome if result.released]
        gone_s = plan.spans[0].end_s
        in_time += events == [("five", True)] and len(releases) == 1 and dropped_s < releases[0] <= gone_s + 0.5
    assert in_time >= 8
    expect_19_of_20(in_time)


@pytest.mark.slow
def test_the_other_pose_fires_too(trained):
    fists = (made.quickly_filmed(raised("fist", scene), scene) for scene in made.SCENES)
    assert_fires_in_19_of_20(trained["bundle"], fists, ["fist"], today=13)


@pytest.mark.slow
def test_the_swipe_fires_too(trained):
    swipes = (made.quickly_filmed(made.script(["left"], scene, rest_s=0.3), scene) for scene in made.SCENES)
    assert_fires_in_19_of_20(trained["bundle"], swipes, ["left"], labels=["left"])


@needs_recordings
def test_training_can_show_a_person_without_the_hand_that_holds_the_pose():
    items = [item for item in list_dataset(RECORDINGS / "poses/train") if item.label == "palm"][:1]
    data = load_data_set(items, Settings(), Progress())
    (take,) = with_hand_outlines(with_holds(data.takes, ["palm"], data.spec), Progress())
    picture = take.open().data[-1, 20:140].copy()
    shown, lowered = held_pictures(np.random.default_rng(0), take, [picture] * 2, np.array([0, 1]), transplant_chance=0)
    (outline,) = take.hand_outlines
    left, top, width, height = cv2.boundingRect(outline)
    hand = np.s_[top : top + height, left : left + width]
    assert np.array_equal(shown[hand], picture[hand])
    assert np.abs(np.diff(lowered[hand].astype(int))).mean() < np.abs(np.diff(picture[hand].astype(int))).mean() / 2
    assert (lowered != shown).mean() < 0.1
