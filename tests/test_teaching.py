"""What is taught from one example fires live, for other people."""

import numpy as np
import pytest

import made
from gestlet import BadExampleError, InputError, Recognizer, frames
from gestlet_demo.commands import SAMPLE
from performer import example, labels_fired, movement, performed, play, right_scenes
from support import RECORDINGS, needs_recordings

EXAMPLES = {
    "left": movement("left"),
    "right": movement("right"),
    "up": movement("up"),
    "zed": movement("zed", 1.5),
    "open": [("fist", 0.7), ("palm", 0.7)],
    "horns": [("horns", 1)],
    "victory": [(None, 0.5), ("victory", 0), ("rise", 0.4), ("victory", 1.2), ("sink", 0.4), (None, 0.5)],
}


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("examples")
    return {label: example(folder, label, parts, hand="right") for label, parts in EXAMPLES.items()}


def taught(files, *labels, bundle="blank-hands", **options):
    recognizer = Recognizer.load(bundle, **options)
    for label in labels or files:
        recognizer.teach(label, files[label])
    return recognizer


@pytest.fixture(scope="module")
def recognizer(files):
    return taught(files)


def test_examples_tell_poses_from_movements(recognizer):
    assert recognizer.labels == tuple(EXAMPLES) and recognizer.held_poses == ("horns", "victory")
    assert [(one.examples, one.held) for one in recognizer.taught.values()] == [(1, False)] * 5 + [(1, True)] * 2


@pytest.mark.parametrize("label", EXAMPLES)
def test_one_example_fires_once_for_other_people_with_either_hand(recognizer, label):
    assert right_scenes(recognizer, [*EXAMPLES[label], (None, 0.7)], [label]) >= 19


@pytest.mark.parametrize(("duration_s", "rate"), [(0.3, 30), (1.8, 30), (0.8, 5), (0.7, 60)])
def test_the_speed_and_the_frame_rate_may_differ(recognizer, duration_s, rate):
    assert right_scenes(recognizer, movement("left", duration_s, pause_s=1), ["left"], rate=rate) >= 19


def test_left_is_not_right_even_where_right_is_unknown(files):
    assert right_scenes(taught(files, "left"), movement("right"), []) == 20


def test_repeats_fire_each_and_the_way_back_does_not(files):
    parts = [("palm", 0.5), *[("left", 0.4), ("palm", 0.1), ("back", 0.5), ("palm", 0.1)] * 4, ("palm", 1)]
    assert right_scenes(taught(files, "left", "right"), parts, ["left"] * 4) >= 19


def test_a_hand_that_is_raised_is_no_stroke_upwards(recognizer):
    assert right_scenes(recognizer, [(None, 0.5), ("rise", 0.5), ("palm", 1)], []) >= 19


@pytest.mark.parametrize("parts", [[("thumbs-down", 2)], [("hanging", 2)], [("palm", 3)], movement("down")])
def test_what_is_far_from_every_example_is_nothing(recognizer, parts):
    assert right_scenes(recognizer, parts, []) >= 19


def test_a_pose_is_held_through_a_lapse_and_released_once(recognizer):
    results = play(recognizer, performed([(None, 0.5), ("horns", 2), (None, 0.15), ("horns", 8), (None, 1)]))
    (event,) = (result.event for result in results if result.event)
    (release,) = (result.released for result in results if result.released)
    assert event.label == "horns" and 0.6 < event.time_s <= 1
    assert release.end_s == pytest.approx(10.65, abs=0.15) and release.time_s <= 11.15
    assert all(result.held == event for result in results[31:315]) and results[-1].held is None


def test_an_event_gives_the_span_of_its_movement(recognizer):
    (event,) = (one.event for one in play(recognizer, performed(movement("zed", 2, pause_s=1.5))) if one.event)
    assert (event.start_s, event.end_s) == pytest.approx((1.5, 3.5), abs=0.35)


def test_long_pauses_around_an_example_are_ignored(tmp_path):
    parts = [(None, 20), ("rise", 0.5), *movement("left", pause_s=9), ("sink", 0.5), (None, 50)]
    recognizer = Recognizer.load("blank-hands")
    assert not recognizer.teach("left", example(tmp_path, "left", parts)).held
    assert right_scenes(recognizer, movement("left"), ["left"]) >= 19


def test_two_hands_are_not_one(tmp_path):
    recognizer = Recognizer.load("blank-hands")
    recognizer.teach("both", example(tmp_path, "both", [("horns", 1)], both=True))
    assert right_scenes(recognizer, [("horns", 1)], ["both"], both=True) >= 19
    assert right_scenes(recognizer, [("horns", 1)], []) == 20


def test_a_body_is_taught(tmp_path):
    recognizer = Recognizer.load("blank-body")
    for label in made.SHAPES:
        recognizer.teach(label, made.save_keypoints(tmp_path / f"{label}.npz", made.skeletons(made.script([label]))))
    for label in ("left", "right"):
        streams = (made.skeletons(made.script([label], scene), scene) for scene in range(1, 21))
        events = [[one.event.label for one in play(recognizer, stream) if one.event] for stream in streams]
        assert events.count([label]) >= 19


def test_the_last_seconds_of_the_stream_are_an_example():
    recognizer = Recognizer.load("blank-hands")
    with pytest.raises(InputError, match="No frame has been pushed"):
        recognizer.teach("zed", 2)
    play(recognizer, performed([*movement("up"), *movement("zed", 1.4)], seed=100))
    assert not recognizer.teach("zed", 2.5).held
    assert labels_fired(recognizer, movement("zed", 1.2)) == ["zed"] and not labels_fired(recognizer, movement("up"))


def test_classify_names_a_clip_or_nothing(recognizer, tmp_path):
    for label, parts in (EXAMPLES | {"none": [(None, 1)]}).items():
        answer = recognizer.classify(example(tmp_path, label, parts, seed=3))
        assert answer.label == label and sum(answer.scores.values()) == pytest.approx(1)


def test_forgetting_a_pose_releases_it(files):
    recognizer = taught(files, "horns", "left")
    stream = performed([("horns", 2)])
    assert play(recognizer, stream[:40])[-1].held
    recognizer.forget("horns")
    results = [recognizer.push_keypoints(*frame) for frame in stream[40:]]
    assert [one.released.label for one in results if one.released] == ["horns"]
    assert recognizer.labels == ("left",) and not any(one.event or one.held for one in results)
    with pytest.raises(InputError, match=r"'horns' was never taught\. The taught gestures are: left"):
        recognizer.forget("horns")


@pytest.mark.parametrize(
    ("parts", "reason", "like", "words"),
    [
        ([(None, 2)], "unseen", None, "no hand in view"),
        ([(None, 1), ("horns", 0.1), (None, 1)], "unseen", None, "only for a moment"),
        (movement("left", 0.9), "too-like", "left", "too like 'left'"),
        ([("horns", 1)], "too-like", "horns", "too like 'horns'"),
        ([("hanging", 2)], "ordinary", None, "too like ordinary movement"),
    ],
)
def test_a_bad_example_is_refused_with_the_reason(recognizer, tmp_path, parts, reason, like, words):
    with pytest.raises(BadExampleError, match=words) as refusal:
        recognizer.teach("new", example(tmp_path, "new", parts, seed=7, hand="right"))
    assert (refusal.value.reason, refusal.value.like) == (reason, like) and "new" not in recognizer.labels


@pytest.mark.parametrize("label", ["", " ", "none", "None", "x" * 101, 7])
def test_a_label_must_be_a_name(recognizer, files, label):
    with pytest.raises(InputError, match="label needs"):
        recognizer.teach(label, files["left"])


@pytest.mark.parametrize("given", [0, -1, 61, float("nan"), None, np.zeros(3)])
def test_an_example_must_be_a_file_or_some_seconds(recognizer, given):
    with pytest.raises(InputError, match="An example is"):
        recognizer.teach("new", given)


def test_an_example_that_shows_no_movement_cannot_fire_a_movement(files, tmp_path):
    recognizer = taught(files, "left")
    for seed, parts in enumerate([movement("left"), [("palm", 1)]]):
        recognizer.teach("left", example(tmp_path, "left", parts, seed))
    assert not recognizer.held_poses and not labels_fired(recognizer, [("palm", 2)])


def test_labels_and_sensitivity_apply_to_taught_gestures(files, tmp_path):
    taught(files, "left", "up").save(tmp_path / "x.gestlet")
    only_up = Recognizer.load(tmp_path / "x.gestlet", labels=["up"])
    assert labels_fired(only_up, [*movement("left"), *movement("up", pause_s=1)]) == ["up"]
    aslant = movement("up-left")
    strict, loose = (Recognizer.load(tmp_path / "x.gestlet", sensitivity=value) for value in (0, 1))
    assert right_scenes(strict, aslant, []) > right_scenes(loose, aslant, [])


@pytest.fixture(scope="module")
def beside_the_starter(files, tmp_path_factory):
    recognizer = taught(files, "zed", bundle="starter-hands")
    recognizer.teach("three", example(tmp_path_factory.mktemp("three"), "three", [("three", 1)]))
    return recognizer


@pytest.mark.parametrize(
    ("parts", "label"),
    [(movement("zed", 1.5, pause_s=0.2), "zed"), (movement("right", pause_s=0.2), "right"), ([("three", 1)], "three")],
)
def test_taught_and_trained_gestures_each_fire_once(beside_the_starter, parts, label):
    assert right_scenes(beside_the_starter, [*parts, (None, 1)], [label]) >= 19


def test_a_taught_pose_ends_a_trained_one(beside_the_starter):
    results = play(beside_the_starter, performed([("fist", 1), ("three", 1), ("fist", 1), (None, 1)]))
    assert [one.event.label for one in results if one.event] == ["fist", "three", "fist"]
    assert [one.released.label for one in results if one.released] == ["fist", "three", "fist"]


@pytest.mark.parametrize("label", ["left", "victory"])
def test_what_the_trained_model_knows_is_refused(beside_the_starter, files, label):
    with pytest.raises(BadExampleError, match=f"too like '{label}'"):
        beside_the_starter.teach("mine", files[label])


def test_a_trained_pose_is_refused_although_it_fired_before_the_example_began():
    recognizer = Recognizer.load("starter-hands")
    play(recognizer, performed([("palm", 4)]))
    with pytest.raises(BadExampleError, match="too like 'palm'"):
        recognizer.teach("new", 2)


def test_a_video_model_needs_hands_to_be_taught_from_its_stream():
    with pytest.raises(InputError, match="hands=2"):
        Recognizer.load("starter").teach("new", 2)
    recognizer = Recognizer.load("starter", hands=2)
    for frame in frames(SAMPLE):
        if recognizer.push_frame(frame).event:
            break
    with pytest.raises(BadExampleError, match="too like 'left'"):
        recognizer.teach("new", 2)


@needs_recordings
@pytest.mark.parametrize("bundle", ["starter", "blank-hands"])
def test_a_real_clip_and_a_real_photo_are_taught(bundle):
    recognizer = Recognizer.load(bundle)
    assert recognizer.teach("ok", next((RECORDINGS / "poses/train/ok").glob("p1_*"))).held
    assert recognizer.teach("rock", RECORDINGS / "photos/rock/p1_rock.jpg").held
    other = sorted((RECORDINGS / "poses/train/ok").glob("p2_*"))[0]
    assert [one.event.label for one in map(recognizer.push_frame, frames(other)) if one.event] == ["ok"]
    assert recognizer.classify(other).label == "ok"
