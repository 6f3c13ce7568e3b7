"""The built-in hand model, on made-up hands and on real photos."""

import pytest

from gestlet import Recognizer
from gestlet.bundle import Bundle
from gestlet.bundle.checks import check_formats
from performer import example, labels_fired, movement, performed, play, right_scenes
from support import RECORDINGS, expect_19_of_20, needs_recordings

POSES = ("palm", "fist", "thumbs-up", "thumbs-down", "point", "victory", "love-you", "ok", "shaka", "pinch")
STROKES = {
    "left": "left",
    "right": "right",
    "up": "up",
    "down": "down",
    "clockwise": "circle",
    "anticlockwise": "circle",
}


@pytest.fixture(scope="module")
def recognizer():
    return Recognizer.load("starter-hands")


def test_it_knows_ten_poses_and_five_strokes_in_every_format(recognizer):
    assert recognizer.held_poses == POSES and set(recognizer.labels[10:]) == set(STROKES.values())
    checks = check_formats(Bundle.open("starter-hands"))
    assert checks["onnx"] == checks["executorch"] == "passed" and "coreml" in checks


@pytest.mark.parametrize("pose", POSES)
def test_a_pose_that_is_raised_held_and_lowered_fires_once(recognizer, pose):
    parts = [(None, 0.3), (pose, 0), ("rise", 0.4), (pose, 1.5), ("sink", 0.4), (None, 0.7)]
    assert right_scenes(recognizer, parts, [pose]) >= 19


@pytest.mark.parametrize("pose", ["palm", "point"])
@pytest.mark.parametrize("shape", STROKES)
def test_a_stroke_fires_without_the_pose_that_the_hand_has_meanwhile(recognizer, shape, pose):
    parts = [(pose, 0.2), (shape, 1.4 if "wise" in shape else 0.6), (pose, 1.5)]
    assert right_scenes(recognizer, parts, [STROKES[shape]]) >= 19


def test_repeated_strokes_fire_each_and_their_returns_do_not(recognizer):
    parts = [("palm", 0.2), *[("left", 0.4), ("palm", 0.1), ("back", 0.5), ("palm", 0.1)] * 4, (None, 1)]
    assert right_scenes(recognizer, parts, ["left"] * 4) >= 19


def test_a_pinch_drags_without_a_stroke(recognizer):
    results = play(recognizer, performed([("pinch", 1), ("left", 0.7), ("up", 0.7), ("pinch", 0.5), (None, 1)]))
    assert [one.event.label for one in results if one.event] == ["pinch"]
    assert all(one.held for one in results[20:85])


def test_a_hold_starts_and_ends_within_half_a_second(recognizer):
    results = play(recognizer, performed([(None, 1), ("victory", 3), ("hanging", 2)]))
    (event,) = (one.event for one in results if one.event)
    (release,) = (one.released for one in results if one.released)
    assert event.time_s <= 1.5 and 4 < release.time_s <= 4.5


@pytest.mark.parametrize("parts", [[("hanging", 2)], [("three", 2)], movement("vee", 1, pose="three")])
def test_other_poses_and_shapes_are_nothing(recognizer, parts):
    assert right_scenes(recognizer, parts, []) >= 19


def test_a_level_side_of_another_shape_is_no_stroke(recognizer):
    """A hand that stops at the first corner has made a stroke, as far as anyone can tell by then."""
    right = right_scenes(recognizer, movement("zed", 1.5, pose="three"), [])
    assert right >= 12
    expect_19_of_20(right)


def test_classify_names_poses_and_strokes(recognizer, tmp_path):
    clips = {"ok": [("ok", 1)], "up": movement("up"), "circle": movement("clockwise", 1.5), "none": [("three", 1)]}
    assert [recognizer.classify(example(tmp_path, label, parts)).label for label, parts in clips.items()] == list(clips)


def test_the_executorch_backend_teaches_and_fires_alike(recognizer, tmp_path):
    other = Recognizer.load("starter-hands", backend="executorch")
    other.teach("zed", example(tmp_path, "zed", movement("zed", 1.5)))
    parts = [("fist", 1), (None, 1), *movement("zed", 1.3, pause_s=0.2), (None, 1)]
    assert labels_fired(other, parts) == ["fist", "zed"]


@needs_recordings
def test_real_photos_are_named(recognizer):
    folders = {"ok": "ok", "peace": "victory", "call": "shaka", "no_gesture": "none"}
    right = [
        recognizer.classify(photo).label == label
        for folder, label in folders.items()
        for photo in (RECORDINGS / "photos" / folder).iterdir()
    ]
    assert sum(right) >= 0.9 * len(right)
