"""Classes that differ only in speed, in being done twice, in the hand used, or in place."""

from types import SimpleNamespace

import numpy as np
import pytest

import made
from gestlet.inputs import KeypointInput, Tracking, input_from_json
from gestlet.pixels import FrameFormat
from gestlet.skeletons import HAND
from gestlet_training.augment.sampler import Sampler
from gestlet_training.rendering.scripts import repeated_script
from support import float_figures, gestlet_json, planned, unexported

REST = ("point", 0.3)
# What `made.shown_hands` shows, and what is then done to its points.
CLASSES = {
    "quick": ([REST, ("up", 0.35), REST], None),
    "slow": ([REST, ("up", 0.9), REST], None),
    "once": ([REST, ("up", 0.4), REST], None),
    "twice": ([REST, ("up", 0.4), ("down", 0.4), ("up", 0.4), REST], None),
    "this-hand": ([("victory", 1)], None),
    "that-hand": ([("victory", 1)], lambda points: points * [-1, 1] + [600, 0]),
    "high": ([("palm", 1)], None),
    "low": ([("palm", 1)], lambda points: points + np.array([0, 400])),
    "fist": ([("fist", 1)], None),
    "back": ([REST, ("left", 0.5), REST], None),
    "forth": ([REST, ("right", 0.5), REST], None),
}


def hand_folder(root, labels, first_seed=0, people=4):
    for seed in range(first_seed, first_seed + 2 * people):
        for label in labels:
            parts, change = CLASSES[label]
            pace = np.random.default_rng(seed).uniform(0.85, 1.15)
            stream = made.shown_hands([(name, pace * duration_s) for name, duration_s in parts], [seed, len(label)])
            stream = [(change(points) if change else points, time_s) for points, time_s in stream]
            made.save_keypoints(root / label / f"p{seed // 2}_{seed}.npz", stream, HAND)
    return root


def drawn_spans(plan, label):
    sampler = Sampler(plan.data.takes, plan.data.spec, plan.blueprint.timing)
    streams = [sampler.draw(np.random.default_rng(seed)) for seed in range(400)]
    return [spans for stream in streams if (spans := [span for span in stream.spans if span.label == label])]


def test_augmentation_never_makes_the_quick_class_as_slow_as_the_slow_one(tmp_path):
    plan = planned(hand_folder(tmp_path, ["quick", "slow", "fist"]))
    quick, slow = (
        [span.moves_until_s - span.start_s for spans in drawn_spans(plan, label) for span in spans]
        for label in ("quick", "slow")
    )
    assert 1.2 * max(quick) < min(slow) and plan.description.keeps_speed
    assert "quick is like a quicker slow" in {each.topic: each.sentence for each in plan.decisions}["Differences"]


def test_it_never_repeats_a_class_that_another_is_the_repeat_of(tmp_path):
    plan = planned(hand_folder(tmp_path, ["once", "twice"]))
    assert {len(spans) for spans in drawn_spans(plan, "once")} == {1}
    assert max(len(spans) for spans in drawn_spans(plan, "twice")) > 1


def test_a_model_reads_places_where_two_classes_need_them(tmp_path):
    plan = planned(hand_folder(tmp_path, ["high", "low", "fist"]))
    assert plan.distinctions.by_place == [("high", "low")] and plan.blueprint.design.places


def test_only_the_classes_that_need_their_side_are_not_mirrored(tmp_path):
    limits = planned(hand_folder(tmp_path, ["this-hand", "that-hand", "fist", "back", "forth"])).distinctions.limits
    mirrored = {label: each.mirrored for label, each in limits.items() if each.mirrored}
    assert mirrored == {"fist": "fist", "back": "forth", "forth": "back"}


def test_a_stroke_without_its_opposite_keeps_its_direction(tmp_path):
    limits = planned(hand_folder(tmp_path, ["back", "once", "fist"])).distinctions.limits
    assert [limits[label].mirrored for label in ("back", "once", "fist")] == [None, "once", "fist"]


def test_ordinary_classes_are_free_of_limits(pose_data):
    plan = planned(pose_data)
    found = plan.distinctions
    assert not (found.by_speed or found.by_going_on or found.by_place or plan.blueprint.design.places)


@pytest.mark.slow
@pytest.mark.parametrize("labels", [["quick", "slow", "this-hand", "that-hand"], ["once", "twice", "high", "low"]])
def test_such_classes_are_told_apart_live(labels, tmp_path):
    trained = unexported(hand_folder(tmp_path / "data", labels), tmp_path, epochs=350)
    found = float_figures(trained, hand_folder(tmp_path / "new", labels, first_seed=100, people=5))
    assert found["accuracy"] >= 0.95 and found["detection_rate"] >= 0.95 and found["false_per_gesture"] <= 0.05


@pytest.mark.slow
def test_a_new_person_may_use_the_other_hand(pose_bundle, tmp_path):
    for seed in range(100, 105):
        for label in ("palm", "fist", "victory", "left", "right", "up"):
            parts = [(label, 1)] if label in made.HAND_POSES else [REST, (label, 0.5), REST]
            stream = made.shown_hands(parts, seed)  # its shape is then mirrored, and its path is not
            stream = [(points[0] + (points - points[0]) * [-1, 1], time_s) for points, time_s in stream]
            made.save_keypoints(tmp_path / label / f"p{seed}_1.npz", stream, HAND)
    found = gestlet_json("evaluate", pose_bundle, tmp_path, "--report", tmp_path / "x.html")
    assert found["accuracy"] == 1 and found["detection_rate"] >= 0.95 and found["false_per_gesture"] <= 0.05


def video_folder(root, streams):
    for scene in range(8):
        for label, stream in streams(scene).items():
            made.save_video(root / label / f"p{scene // 2}_{scene}.mp4", stream, quality=0)
    return root


def test_speed_and_repeats_are_found_in_video_too(tmp_path):
    def streams(scene):
        rng = np.random.default_rng(scene)
        twice = repeated_script(rng, "clockwise", 2, 0.8, rest_s=0.2)
        plans = {"quick": made.script(["left"], scene, 0.4, 0.2), "slow": made.script(["left"], scene, 1.5, 0.2)}
        plans |= {"once": made.script(["circle"], scene, 0.8, 0.2), "twice": twice}
        return {label: made.quickly_filmed(plan, scene) for label, plan in plans.items()}

    limits = planned(video_folder(tmp_path, streams)).distinctions.limits
    assert limits["quick"].longest_s < limits["slow"].shortest_s and limits["once"].wait_s


def test_places_are_found_in_video_too(tmp_path):
    def streams(scene):
        small = made.quickly_filmed(made.script(["up"], scene, 0.6, 0.2), scene, size=(80, 120))
        still = small[0][0][::-1]
        return {
            "here": [(np.hstack([frame, still]), time_s) for frame, time_s in small],
            "there": [(np.hstack([still, frame]), time_s) for frame, time_s in small],
        }

    plan = planned(video_folder(tmp_path, streams))
    assert plan.blueprint.design.places and not plan.distinctions.limits["here"].mirrored


def test_a_tracked_place_means_the_same_at_any_resolution():
    spec = KeypointInput(skeleton=HAND, axes=2, tracking=Tracking(body=False, hands=1), picture_side=640)
    tracker = SimpleNamespace(track=lambda pixels, *_: np.full((21, 3), pixels.shape[1] / 4, np.float32))
    for width in (320, 1920):
        observed = spec.observe(np.zeros((240, width, 3), np.uint8), FrameFormat(), 0, lambda: tracker)
        assert np.allclose(observed.data, 160) and np.allclose(observed.points, width / 4)
    assert input_from_json(spec.to_json()) == spec
