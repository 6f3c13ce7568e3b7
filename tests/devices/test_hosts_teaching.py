"""The hosts are taught as Python is, and each loads what another saved."""

import numpy as np
import pytest
from playing import assert_same_events, play, write_job

from gestlet import Recognizer
from performer import example, labels_fired, movement, performed

ONE_STEP_S = 0.21
ZED, HORNS, AWAY = movement("zed", 1.4), [("horns", 1.5)], [(None, 1)]


def in_three_axes(parts, seed):
    return [(np.pad(points, [(0, 0), (0, 1)]), time_s) for points, time_s in performed(parts, seed)]


def lessons(*steps):
    """The parts to perform, and a lesson at the end of each step that has a label."""
    parts, taken = [], []
    for label, shown in steps:
        parts += shown
        if label:
            last = sum(round(30 * duration_s) for _, duration_s in parts) - 1
            taken.append({"after": last, "label": label, "seconds": sum(duration_s for _, duration_s in shown) - 0.1})
    return parts, taken


def test_what_a_host_is_taught_fires_there_and_in_python(host, tmp_path):
    parts, taken = lessons(("zed", ZED), (None, AWAY), ("horns", HORNS), (None, AWAY + ZED + AWAY + HORNS + AWAY))
    saved = tmp_path / "taught.json"
    got = play(host, tmp_path, "blank-hands", in_three_axes(parts, 100), lessons=taken, save=str(saved))
    assert got["lessons"] == ["moving", "held"] and got["labels"] == ["zed", "horns"]
    assert [event[0] for event in got["events"]] == ["zed", "horns"]
    in_python = Recognizer.load("blank-hands", taught=saved)
    assert labels_fired(in_python, ZED + AWAY + HORNS) == ["zed", "horns"] and in_python.held_poses == ("horns",)


@pytest.fixture(scope="module")
def taught_by_python(tmp_path_factory):
    folder = tmp_path_factory.mktemp("taught")
    recognizer = Recognizer.load("starter-hands")
    recognizer.teach("shaka", example(folder, "shaka", [("shaka", 1)]))
    recognizer.teach("triangle", example(folder, "triangle", movement("triangle", 1.5)))
    recognizer.save(folder / "taught.json")
    return folder / "taught.json"


def test_what_python_taught_gives_the_same_events_beside_a_trained_model(host, taught_by_python, tmp_path):
    stream = in_three_axes([("shaka", 1.2), *AWAY, ("victory", 1.2), *AWAY, *movement("triangle", 1.5), *AWAY], 3)
    recognizer = Recognizer.load("starter-hands", taught=taught_by_python)
    expected = [recognizer.push_keypoints(points, time_s) for points, time_s in stream]
    labels = [result.event.label for result in expected if result.event]
    got = play(host, tmp_path, "starter-hands", stream, taught=str(taught_by_python))
    assert {"shaka", "victory", "triangle"} <= set(labels)
    assert_same_events(got, expected, labels, ONE_STEP_S)
    assert [one[0] for one in got["releases"]] == [result.released.label for result in expected if result.released]


def test_a_taught_gesture_names_a_trimmed_clip(host, taught_by_python, tmp_path):
    stream = in_three_axes([("shaka", 1.2)], 3)
    assert host("classify", write_job(tmp_path, "starter-hands", stream, taught=str(taught_by_python))) == ["shaka"]


def test_bad_examples_are_refused_with_their_reasons(host, tmp_path):
    steps = [("nobody", AWAY * 2), ("horns", HORNS), (None, AWAY), ("again", HORNS), (None, AWAY)]
    parts, taken = lessons(*steps, ("rest", [("hanging", 1.5)]))
    got = play(host, tmp_path, "blank-hands", in_three_axes(parts, 100), lessons=taken)
    assert got["lessons"] == ["unseen", "held", "too-like horns", "ordinary"] and got["labels"] == ["horns"]


def test_a_trained_pose_is_refused_although_it_fired_before_the_example_began(host, tmp_path):
    parts, taken = lessons((None, [("palm", 2)]), ("new", [("palm", 2)]))
    assert play(host, tmp_path, "starter-hands", in_three_axes(parts, 0), lessons=taken)["lessons"] == ["too-like palm"]


def test_a_forgotten_gesture_no_longer_fires(host, tmp_path):
    parts, taken = lessons(("horns", HORNS), (None, AWAY + HORNS))
    taken.append({"after": taken[0]["after"] + 20, "label": "horns"})
    got = play(host, tmp_path, "blank-hands", in_three_axes(parts, 100), lessons=taken)
    assert got["lessons"] == ["held", "forgotten"] and not got["events"] and not got["labels"]


def test_a_damaged_taught_file_is_refused(host, taught_by_python, tmp_path):
    (tmp_path / "cut.json").write_text(taught_by_python.read_text()[:300])
    got = play(host, tmp_path, "starter-hands", in_three_axes(AWAY, 0), taught=str(tmp_path / "cut.json"))
    assert "damaged" in got["error"]
