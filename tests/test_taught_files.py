"""Saving and loading what was taught, and the command `teach`."""

import json
import shutil
from unittest import mock

import numpy as np
import pytest

import made
from gestlet import BundleError, InputError, Recognizer
from gestlet.bundle import BUILT_IN
from gestlet.skeletons import HAND, HANDS, Skeleton
from gestlet_demo.live_teaching import LiveTeaching
from performer import example, labels_fired, movement, performed, play
from stored.copies import STORED, stored_copy
from support import contents, gestlet, gestlet_json, gestlet_lines, refusal

SHOWN = [*movement("zed", 1.4, pause_s=0.2), (None, 1), ("three", 1), (None, 1)]


@pytest.fixture
def data(tmp_path):
    example(tmp_path / "data", "zed", movement("zed", 1.5))
    example(tmp_path / "data", "três", [("three", 1)])
    return tmp_path / "data"


def taught_with(data, bundle):
    recognizer = Recognizer.load(bundle)
    for path in sorted(data.glob("*/*.npz")):
        recognizer.teach(path.parent.name, path)
    return recognizer


@pytest.mark.parametrize("bundle", ["blank-hands", "starter-hands"])
@pytest.mark.parametrize("name", ["x.gestlet", "x.json"])
def test_what_is_saved_loads_and_gives_the_same_results(data, tmp_path, bundle, name):
    recognizer = taught_with(data, bundle)
    recognizer.save(tmp_path / name)
    loaded = Recognizer.load(tmp_path / name)
    assert loaded.taught == recognizer.taught and loaded.labels == recognizer.labels
    assert play(loaded, performed(SHOWN)) == play(recognizer, performed(SHOWN))
    assert labels_fired(loaded, SHOWN) == ["zed", "três"]


def test_a_bundle_is_saved_over_itself_and_keeps_the_users_files(data, tmp_path):
    taught_with(data, "starter-hands").save(tmp_path / "x.gestlet")
    (tmp_path / "x.gestlet/notes.txt").write_text("mine")
    recognizer = Recognizer.load(tmp_path / "x.gestlet")
    for label, left in (("zed", ["três"]), ("três", [])):
        recognizer.forget(label)
        recognizer.save(tmp_path / "x.gestlet")
        assert list(Recognizer.load(tmp_path / "x.gestlet").taught) == left
    assert (tmp_path / "x.gestlet/notes.txt").read_text() == "mine"


@pytest.mark.parametrize("name", ["x.gestlet", "x.json"])
def test_a_failed_save_leaves_the_old_one_whole(data, tmp_path, name):
    recognizer = taught_with(data, "starter-hands")
    recognizer.save(tmp_path / name)
    before = contents(tmp_path)
    recognizer.forget("zed")
    with mock.patch("os.fsync", side_effect=OSError("full")), pytest.raises(OSError, match="full"):
        recognizer.save(tmp_path / name)
    assert contents(tmp_path) == before


def test_nothing_foreign_is_overwritten(data, tmp_path):
    recognizer = taught_with(data, "blank-hands")
    (tmp_path / "settings.json").write_text("{}")
    for target in (tmp_path / "settings.json", data, BUILT_IN["starter"]):
        with pytest.raises(InputError, match=r"left alone|part of Gestlet"):
            recognizer.save(target)


@pytest.mark.parametrize("other", ["starter", "blank-hands", "blank-body"])
def test_a_bundle_that_it_was_not_made_for_refuses_it(data, tmp_path, other):
    taught_with(data, "starter-hands").save(tmp_path / "x.json")
    assert len(Recognizer.load("starter-hands", taught=tmp_path / "x.json").taught) == 2
    with pytest.raises(BundleError, match="was made for a bundle for hands with palm, fist"):
        Recognizer.load(other, taught=tmp_path / "x.json")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text[:-200], "damaged"),
        (lambda text: b"[]", "holds no taught gestures"),
        (lambda text: text.replace(b'"points":"', b'"points":"AAAA'), "damaged"),
        (lambda text: text.replace(b'"zed"', b'"none"'), "damaged"),
        (lambda text: text.replace(b'"format_version":1', b'"format_version":9'), "Upgrade Gestlet"),
    ],
)
def test_a_damaged_or_newer_file_is_named(data, tmp_path, change, message):
    path = tmp_path / "x.json"
    taught_with(data, "blank-hands").save(path)
    path.write_bytes(change(path.read_bytes()))
    with pytest.raises(BundleError, match=message):
        Recognizer.load(path)


def test_a_file_that_an_editor_has_saved_still_loads(data, tmp_path):
    path = tmp_path / "x.json"
    taught_with(data, "blank-hands").save(path)
    path.write_text(json.dumps(json.loads(path.read_bytes()) | {"note": 1}, indent=2), "utf-8-sig", newline="\r\n")
    assert Recognizer.load(path).labels == ("três", "zed")


def test_the_stored_file_of_format_version_1_still_fires():
    assert labels_fired(Recognizer.load(STORED / "taught.json"), SHOWN) == ["zed", "three"]


def test_the_command_makes_a_bundle_that_every_verb_takes(data, tmp_path):
    bundle = tmp_path / "x.gestlet"
    made_now = gestlet_json("teach", data, "-o", bundle)
    assert [tuple(one.values()) for one in made_now["gestures"]] == [("três", 1, True), ("zed", 1, False)]
    shown = made.save_keypoints(tmp_path / "shown.npz", performed(SHOWN), HANDS)
    assert [line["label"] for line in gestlet_lines("run", bundle, shown)] == ["zed", "três"]
    assert gestlet_json("classify", bundle, next(data.glob("zed/*")))["label"] == "zed"
    assert gestlet_json("inspect", bundle)["taught"] == {"três": 1, "zed": 1}
    figures = gestlet_json("evaluate", bundle, data)
    assert (figures["accuracy"], figures["detection_rate"], figures["false_events"]) == (1, 1, 0)
    assert gestlet_json("benchmark", bundle, "--seconds", 1)["formats"]["onnx"]["cpu_ms_per_s"] > 0


def test_the_command_adds_to_a_bundle(data, tmp_path):
    bundle = tmp_path / "x.gestlet"
    gestlet_json("teach", data, "-o", bundle, "--onto", "starter-hands")
    example(tmp_path / "more", "vee", movement("vee", 1))
    gestlet_json("teach", tmp_path / "more", "-o", bundle, "--onto", bundle)
    assert Recognizer.load(bundle).labels[-4:] == ("circle", "três", "zed", "vee")


def test_a_gesture_with_no_good_example_stops_the_command(data, tmp_path):
    example(data, "zed", [(None, 1)], seed=5)
    assert gestlet_json("teach", data, "-o", tmp_path / "x.gestlet")["refused"][0]["reason"] == "unseen"
    example(data, "ghost", [(None, 1)])
    message = refusal("teach", data, "-o", tmp_path / "y.gestlet")
    assert "no hand in view" in message and "No example of ghost" in message
    assert not (tmp_path / "y.gestlet").exists()
    assert gestlet("teach", data, "-o", tmp_path / "y.gestlet", "--skip-refused").returncode == 0


def test_the_command_reads_recordings_one_hand_and_bodies(tmp_path):
    one_hand = [(points[:21], time_s) for points, time_s in performed(SHOWN, hand="right")]
    made.save_keypoints(tmp_path / "hand/take.npz", one_hand, HAND)
    (tmp_path / "hand/events.csv").write_text("file,label,start_s,end_s\ntake.npz,zed,0,2\ntake.npz,three,2.8,3.8")
    gestlet_json("teach", tmp_path / "hand", "-o", tmp_path / "hand.gestlet")
    assert labels_fired(Recognizer.load(tmp_path / "hand.gestlet"), SHOWN, seed=4) == ["zed", "three"]

    made.keypoint_folder(tmp_path / "body", people=1, takes=1)
    gestlet_json("teach", tmp_path / "body", "-o", tmp_path / "body.gestlet", "--held", "circle")
    body = Recognizer.load(tmp_path / "body.gestlet")
    assert len(body.description.input.skeleton) == 25 and body.held_poses == ("circle",)


def test_another_skeleton_is_refused(tmp_path):
    stream = [(np.ones((2, 2)), time_s) for time_s in (0, 0.1)]
    made.save_keypoints(tmp_path / "data/a/p_1.npz", stream, Skeleton(("a", "b"), (-1, 0)))
    assert "The keypoints have a, b" in refusal("teach", tmp_path / "data", "-o", tmp_path / "x.gestlet")


@pytest.mark.slow
def test_exporting_over_a_bundle_loses_nothing_that_it_was_taught(tmp_path):
    bundle = stored_copy("keypoints.gestlet", tmp_path)
    made.save_keypoints(tmp_path / "data/zed/p_1.npz", made.skeletons(made.script(["zed"])))
    gestlet_json("teach", tmp_path / "data", "-o", bundle, "--onto", bundle)
    gestlet_json("export", STORED / "keypoints.checkpoint", "-o", bundle, "--precision", "float")
    assert list(Recognizer.load(bundle).taught) == ["zed"]

    examples = shutil.copy(bundle / "taught.json", tmp_path / "copy.json")
    done = gestlet("export", STORED / "window.checkpoint", "-o", bundle, "--precision", "float")
    assert "taught-earlier.json" in done.stderr and not Recognizer.load(bundle).taught
    assert (bundle / "taught-earlier.json").read_bytes() == examples.read_bytes()


def test_the_demos_keys_teach_save_and_forget(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    recognizer = Recognizer.load("starter-hands")
    demo = LiveTeaching(recognizer)
    keys = {0: "t", 180: "t", 370: "s", 380: "f"}
    captions = []
    for index, (points, time_s) in enumerate(performed([(None, 8), ("three", 5)])):
        recognizer.push_keypoints(points, time_s)
        captions.append(demo.caption(keys.get(index, ""), time_s))
    assert "Get ready to show new-1: 3" in captions and "No hand was in view. Press T to try again." in captions
    assert "Learnt new-1, a held pose. Try it." in captions and not recognizer.taught
    assert list(Recognizer.load("gestlet-demo.gestlet").taught) == ["new-1"]
