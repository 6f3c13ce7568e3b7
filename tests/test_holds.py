"""Held poses, from the clips that show them to their events and releases, on the keypoints of one hand."""

import shutil
from pathlib import Path

import numpy as np
import pytest

import made
from gestlet import Recognizer
from gestlet.data.spans import Span
from gestlet.evaluation.scoring import EventScore
from gestlet.outputs.overlay import Overlay
from gestlet.skeletons import HAND
from support import fired, gestlet, gestlet_json, gestlet_lines, results

SCENES = range(100, 120)


def releases(outcome):
    return [result.released for result in outcome if result.released]


def test_training_tells_poses_from_movements_and_says_so(pose_training, pose_bundle):
    sentence = next(decision["sentence"] for decision in pose_training["decisions"] if decision["topic"] == "Holds")
    assert "fist, palm, victory. These are movements: left, right, up." in sentence
    assert Recognizer.load(pose_bundle).held_poses == ("fist", "palm", "victory")
    assert "held      fist, palm, victory" in gestlet("inspect", pose_bundle).stdout


def test_training_gives_the_rate_of_false_events_with_its_minutes(pose_training):
    quiet = pose_training["quiet"]
    assert quiet["generated_minutes"] > 5
    assert 60 * quiet["generated_events"] / quiet["generated_minutes"] <= quiet["budget_per_hour"]
    assert f"{quiet['generated_minutes']:.1f} minutes of generated" in Path(pose_training["report"]).read_text()


@pytest.mark.parametrize("rate", [5, 15, 30])
def test_a_palm_held_for_ten_seconds_is_one_event_at_its_start_and_one_release(pose_bundle, rate):
    stream = made.shown_hands([(None, 1), ("palm", 10), (None, 1)], 100, rate)
    outcome = results(pose_bundle, stream)
    (event,) = [result.event for result in outcome if result.event]
    (release,) = releases(outcome)
    assert event.label == release.label == "palm"
    assert 1 < event.time_s <= 1.5 and event.start_s == pytest.approx(1, abs=0.25)
    assert 11 < release.time_s <= 11.5 and release.end_s == pytest.approx(11, abs=0.21)
    assert release.start_s == event.start_s
    for result, (_, time_s) in zip(outcome, stream, strict=True):
        assert result.held == (event if event.time_s <= time_s < release.time_s else None)


def test_a_hold_outlasts_flicker_and_short_losses_of_the_hand(pose_bundle):
    parts = [("victory", 1), (None, 0.3), ("victory", 1), ("fist", 0.1), ("victory", 1), (None, 0.1), ("victory", 1)]
    outcomes = [results(pose_bundle, made.shown_hands(parts, scene)) for scene in SCENES]
    assert sum(not releases(outcome) and outcome[-1].held is not None for outcome in outcomes) >= 19


def test_one_pose_after_another_releases_the_first(pose_bundle):
    outcome = results(pose_bundle, made.shown_hands([("palm", 1), ("fist", 1), ("palm", 1)], 100))
    assert [result.event.label for result in outcome if result.event] == ["palm", "fist", "palm"]
    assert [release.label for release in releases(outcome)] == ["palm", "fist"]


def test_poses_and_strokes_share_a_model(pose_bundle):
    parts = [("palm", 1), ("point", 0.6), ("left", 0.5), ("point", 0.8), ("fist", 1)]
    events = [fired(pose_bundle, made.shown_hands(parts, scene)) for scene in SCENES]
    assert events.count(["palm", "left", "fist"]) >= 19, events


@pytest.mark.parametrize("pose", ["point", "horns"])
def test_a_pose_that_was_not_trained_is_nothing(pose_bundle, pose):
    events = [fired(pose_bundle, made.shown_hands([(pose, 2)], scene)) for scene in SCENES]
    assert events.count([]) >= 19, events


def test_another_gesture_within_half_a_second_fires(pose_bundle):
    parts = [("point", 0.6), ("left", 0.5), ("up", 0.45), ("point", 0.8)]
    streams = [made.shown_hands(parts, scene) for scene in SCENES]
    assert [fired(pose_bundle, stream) for stream in streams].count(["left", "up"]) >= 19
    assert [fired(pose_bundle, stream, labels=["up"]) for stream in streams].count(["up"]) >= 19


def test_only_the_hands_return_is_ignored(pose_bundle):
    description = Recognizer.load(pose_bundle).description
    pairs = [[description.labels[index] for index in pair] for pair in description.trigger.returns]
    assert pairs == [["left", "right"], ["right", "left"]]
    streams = [
        made.shown_hands([("point", 0.6), ("left", 0.5), ("right", 0.45), ("point", 1)], scene) for scene in SCENES
    ]
    assert [fired(pose_bundle, stream) for stream in streams].count(["left"]) >= 19
    assert [fired(pose_bundle, stream, labels=["right"]) for stream in streams].count([]) >= 19


def test_eight_repeats_at_a_natural_pace_are_eight_events(pose_bundle):
    parts = [("point", 0.6), *[("left", 0.45), ("point", 0.1), ("right", 0.5), ("point", 0.1)] * 8, ("point", 0.6)]
    events = [fired(pose_bundle, made.shown_hands(parts, scene)) for scene in SCENES]
    assert events.count(["left"] * 8) >= 19, events


def test_a_pose_that_is_left_out_is_neither_held_nor_released(pose_bundle):
    outcome = results(pose_bundle, made.shown_hands([("palm", 1), (None, 1)], 100), labels=["fist"])
    assert not any(result.event or result.held or result.released for result in outcome)


def test_a_gap_in_the_stream_releases_the_hold(pose_bundle):
    stream = made.shown_hands([("palm", 1)], 100)
    last = results(pose_bundle, [*stream, (stream[0][0], 60)])[-1]
    assert last.held is None and last.released.time_s == 60 and last.released.end_s == pytest.approx(1, abs=0.1)


def test_an_app_can_end_a_hold_or_forget_it(pose_bundle):
    stream = made.shown_hands([("palm", 1)], 100)
    with Recognizer.load(pose_bundle) as recognizer:
        for points, time_s in stream:
            recognizer.push_keypoints(points, time_s)
        assert recognizer.release().label == "palm" and recognizer.release() is None
        assert [recognizer.push_keypoints(points, time_s + 1) for points, time_s in stream][-1].held
        recognizer.reset()
        result = recognizer.push_keypoints(None, 5)
    assert result.held is result.released is None


@pytest.fixture
def recording(tmp_path):
    stream = made.shown_hands([(None, 1), ("palm", 2), (None, 1), ("fist", 1)], 100)
    return made.save_keypoints(tmp_path / "data/anna_1.npz", stream, HAND)


def test_run_prints_releases_only_when_asked_and_ends_the_last_hold(pose_bundle, recording):
    assert [line["label"] for line in gestlet_lines("run", pose_bundle, recording)] == ["palm", "fist"]
    lines = gestlet_lines("run", pose_bundle, recording, "--releases")
    expected = [("palm", None), ("palm", True), ("fist", None), ("fist", True)]
    assert [(line["label"], line.get("released")) for line in lines] == expected
    assert lines[1]["end_s"] == pytest.approx(3, abs=0.15)
    assert "palm released, after" in gestlet("run", pose_bundle, recording, "--releases").stdout


def test_evaluate_gives_the_delays_of_holds_in_a_recording(pose_bundle, recording, tmp_path):
    (recording.parent / "events.csv").write_text("file,label,start_s,end_s\nanna_1.npz,palm,1,3\nanna_1.npz,fist,4,5\n")
    figures = gestlet_json("evaluate", pose_bundle, recording.parent, "--report", tmp_path / "report.html")
    assert (figures["detection_rate"], figures["false_events"], figures["delay_p95_s"]) == (1, 0, None)
    assert 0.1 < figures["hold_delay_p95_s"] <= 0.5 and 0.1 < figures["release_delay_p95_s"] <= 0.5
    assert "Scored as held poses: fist, palm, victory" in (tmp_path / "report.html").read_text()


def test_a_trimmed_clip_of_a_pose_may_fire_at_any_time(pose_bundle, pose_data, tmp_path):
    shutil.copytree(pose_data / "palm", tmp_path / "data/palm")
    figures = gestlet_json("evaluate", pose_bundle, tmp_path / "data", "--report", tmp_path / "report.html")
    assert (figures["detection_rate"], figures["false_events"], figures["hold_delay_p95_s"]) == (1, 0, None)


@pytest.mark.parametrize(("time_s", "is_right"), [(2.05, False), (2.1, True), (5, True), (5.1, False)])
def test_a_holds_event_is_right_from_just_after_it_forms_until_it_ends(time_s, is_right):
    score = EventScore()
    score.add([("palm", time_s)], [Span("palm", 2, 5, held=True)], 10)
    assert (score.detected, score.false_events) == (is_right, not is_right)


def test_the_overlay_shows_a_pose_for_as_long_as_it_is_held(pose_bundle):
    stream = made.shown_hands([("palm", 3), (None, 1)], 100)
    overlay = Overlay(Recognizer.load(pose_bundle).description)
    outcome = results(pose_bundle, stream)
    black = np.zeros((480, 640, 3), np.uint8)
    has_banner = [
        overlay.draw(black, result, time_s)[380:430].any() for result, (_, time_s) in zip(outcome, stream, strict=True)
    ]
    assert has_banner == [result.held is not None for result in outcome] and sum(has_banner) > 75
