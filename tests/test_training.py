import html
import itertools
import json
import shutil
from pathlib import Path

import cv2
import numpy as np
import pytest

import made
from gestlet.clips import Clip
from gestlet.data.dataset import list_dataset
from gestlet.data.items import Item
from gestlet.data.spans import Span
from gestlet.inputs import VideoInput
from gestlet.outputs.progress import Progress
from gestlet_training import train as training
from gestlet_training.data import cache as frame_cache
from gestlet_training.data.data_set import load_data_set
from gestlet_training.data.takes import Take
from gestlet_training.fit import resuming
from gestlet_training.plan.holding_out import split_takes
from gestlet_training.plan.timing import choose_timing
from gestlet_training.settings import Settings
from support import contents, expect_19_of_20, fired, gestlet, gestlet_json, refusal


def test_clips_are_decoded_once(video_data, monkeypatch):
    load_data_set(list_dataset(video_data), Settings(), Progress())
    monkeypatch.setattr(frame_cache.CachingReader, "observe_video", lambda *_, **__: pytest.fail("decoded again"))
    assert len(load_data_set(list_dataset(video_data), Settings(), Progress()).takes) == 24


def test_copies_and_stills_are_named_and_left_out(keypoint_data, tmp_path):
    data = shutil.copytree(keypoint_data, tmp_path / "data")
    notes = []
    shutil.copy(data / "left/p0_0.npz", data / "left/p4_9.npz")
    made.save_keypoints(data / "left/p1_9.npz", made.skeletons(made.script(["left"]))[:1])
    progress = Progress()
    progress.note = notes.append
    assert len(load_data_set(list_dataset(data), Settings(), progress).takes) == 45
    assert "p1_9.npz: it is shorter" in notes[0] and "p4_9.npz: it is a copy of" in notes[1]


def takes(names, duration_s=1.0):
    return [
        Take(
            item=Item(path=Path(label, name), label=label),
            digest="",
            open=None,
            duration_s=duration_s,
            spans=(Span(label, 0, duration_s),),
        )
        for label in ("a", "b")
        for name in names
    ]


def split(names, folds=1, **options):
    return split_takes(takes(names), np.random.default_rng(0), folds, **options)


def people(part):
    return {take.item.group for take in part}


def test_each_fold_holds_other_whole_people():
    made_split = split([f"{person}_{take}" for person in "abcde" for take in range(4)], folds=3)
    assert [len(people(fold.takes)) for fold in made_split.folds] == [1, 1, 1] and len(people(made_split.held_out)) == 3
    assert all(not people(fold.takes) & people(made_split.without(fold)) for fold in made_split.folds)


def test_people_whom_the_earlier_model_knows_are_held_out_last():
    names = [f"{person}_{take}" for person in "abcde" for take in range(4)]
    assert people(split(names, folds=3, known_people="abde").held_out) == {"c"}
    assert len(split(names, folds=3, known_people="abcde").folds) == 3


def test_thirty_clips_are_all_trained_on_and_only_a_large_set_reserves_some():
    assert len(split([f"{person}_{take}" for person in "abc" for take in range(5)]).fitted) == 30
    large = split([f"{person}_{take}" for person in "abcde" for take in range(100)])
    assert len(large.reserved) == 20 and len(large.fitted) == 980 and set(large.reserved) < set(large.held_out)


@pytest.mark.parametrize("pattern", ["clip{}", "IMG_{}"])
def test_names_without_groups_are_said_to_flatter(pattern):
    made_split = split([pattern.format(index) for index in range(10)])
    assert "no usable groups" in made_split.how and len(made_split.held_out) == 5


def test_one_persons_files_are_not_told_to_be_named_as_they_are():
    how = split([f"anna_{index}.mp4" for index in range(15)]).how
    assert "Record a second person" in how and "anna_1.mp4" not in how


def test_one_clip_a_class_is_all_trained_on():
    assert split(["a_1"]).folds == []


@pytest.mark.parametrize("duration_s", [0.3, 1, 3, 8, 20])
def test_the_window_covers_the_gesture(duration_s):
    timing = choose_timing(takes(["a"], duration_s), VideoInput(size=160))
    assert timing.window * timing.step_s > duration_s and timing.step_s <= max(0.2, duration_s / 7)


def test_pauses_around_a_gesture_are_left_out_of_its_span():
    points, times_s = zip(*made.skeletons(made.script(["left"], rest_s=4)), strict=True)
    assert Clip(np.array(times_s), np.stack(points)).active_span() == pytest.approx((4, 4.8), abs=0.25)


def phone_clip(scene):
    """A swipe from 2.5 to 3.3 s between long pauses, through a camera that sways and adjusts its exposure."""
    plan, rng = made.script(["left"], scene, rest_s=2.5), np.random.default_rng(scene)
    for frame, time_s in made.quickly_filmed(plan, scene, size=(120, 160)):
        shift = np.c_[np.eye(2), 3 * np.sin(np.array([5.1, 3.7]) * time_s + scene)]
        shaken = cv2.warpAffine(frame, shift, (120, 160), borderMode=cv2.BORDER_REFLECT)
        lit = shaken * (1 + 0.06 * np.sin(1.5 * time_s)) + rng.normal(0, 3, (160, 120, 1))
        yield lit.clip(0, 255).astype(np.uint8), time_s


@pytest.mark.slow
def test_long_pauses_on_a_phone_are_left_out_of_the_span_and_of_the_delay(tmp_path):
    for scene in made.SCENES:
        made.save_video(tmp_path / "left" / f"p{scene}_1.mp4", phone_clip(scene), quality=0)
    spans = [take.spans[0] for take in load_data_set(list_dataset(tmp_path), Settings(), Progress()).takes]
    assert np.median([(span.start_s, span.end_s) for span in spans], 0) == pytest.approx([2.5, 3.3], abs=0.15)
    assert abs(gestlet_json("evaluate", "starter", tmp_path, "--report", tmp_path / "x.html")["delay_median_s"]) < 0.3
    # Where the resting arm trembles nearly as much as it swipes, a pause is still taken for movement.
    expect_19_of_20(sum((span.start_s, span.end_s) == pytest.approx((2.5, 3.3), abs=0.3) for span in spans))


def test_a_trackers_trembling_is_a_pause_and_a_small_movement_is_not():
    times_s, rng = np.arange(0, 6, 0.1), np.random.default_rng(0)
    drop = np.ones((1, 25, 2)) * (times_s.clip(0, 1) * 100)[:, None, None]
    after = (times_s > 1)[:, None, None]
    trembling, wiggling = rng.normal(0, 4, drop.shape), 8 * np.sin(5 * times_s)[:, None, None]
    assert Clip(times_s, drop + after * trembling).active_span()[1] < 1.5
    assert Clip(times_s, drop + after * wiggling).active_span()[1] > 5.5


class Interrupting(Progress):
    def track(self, items, title, total):
        yield from itertools.islice(items, 6 if title == "Training" else None)
        if title == "Training":
            raise KeyboardInterrupt


def test_training_repeats_with_its_seed_and_resumes_where_it_stopped(keypoint_data, tmp_path, monkeypatch):
    monkeypatch.setattr(resuming, "_SAVE_EVERY_S", 0)
    monkeypatch.setattr(training, "export_bundle", lambda *_, **__: [])

    def weights(name, seed):
        done = gestlet("train", keypoint_data, "-o", tmp_path / f"{name}.gestlet", "--epochs", 11, "--seed", seed)
        return (tmp_path / f"{name}.checkpoint/weights.safetensors").read_bytes(), "Resuming" in done.stderr

    whole, _ = weights("whole", 1)
    with pytest.raises(KeyboardInterrupt):
        training.train(list_dataset(keypoint_data), tmp_path / "x.gestlet", Settings(epochs=11, seed=1), Interrupting())
    assert not (tmp_path / "x.gestlet").exists()
    assert weights("other", 2)[0] != whole
    assert weights("resumed", 1) == (whole, True)


@pytest.mark.slow
def test_recordings_train_as_easily_as_clips(tmp_path):
    rows = ["file;label;start_s;end_s"]
    order = ["left", "circle", "right", "circle", "left", "right"]
    for person in range(5):
        plan = made.script(order[person:] + order[:person], person)
        made.save_keypoints(tmp_path / f"data/p{person}_1.npz", made.skeletons(plan, person))
        labels = order[person:] + order[:person]
        rows += [
            f"p{person}_1.npz;{label};{span.start_s:.2f};{span.end_s:.2f}".replace(".", ",").replace(",npz", ".npz")
            for label, span in zip(labels, plan.spans, strict=True)
        ]
    (tmp_path / "data/events.csv").write_text("\n".join(rows), encoding="utf-8-sig")
    options = "--epochs", 200, "--set", "precision=float"
    trained = gestlet_json("train", tmp_path / "data", "-o", tmp_path / "x.gestlet", *options)
    assert fired(trained["bundle"], made.skeletons(made.script(order, 9), 9)) == order
    assert gestlet_json("evaluate", trained["bundle"], tmp_path / "data")["gestures"] == 30
    assert "<h2>Recordings</h2>" in Path(trained["report"]).read_text()


@pytest.mark.slow
def test_padded_arrays_train_directly(tmp_path):
    labels = ["left", "right"] * 8
    points, mask = np.full((16, 128, 25, 3), np.nan, np.float32), np.zeros((16, 128), bool)
    for row, label in enumerate(labels):
        clip = [pose for pose, _ in made.skeletons(made.script([label], row, 0.6 + row / 40, 0.2), row)]
        points[row, : len(clip)], mask[row, : len(clip)] = clip, True
    np.savez(tmp_path / "all.npz", points=points, mask=mask, labels=labels)
    options = "--model", "pose-base", "--epochs", 120, "--set", "precision=float"
    trained = gestlet_json("train", tmp_path / "all.npz", "-o", tmp_path / "x.gestlet", *options)
    assert gestlet_json("evaluate", trained["bundle"], tmp_path / "all.npz")["accuracy"] >= 0.9


def test_the_users_own_folder_is_never_replaced(keypoint_data):
    before = contents(keypoint_data)
    assert "left alone" in refusal("train", keypoint_data, "-o", keypoint_data / "left")
    assert contents(keypoint_data) == before


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--model", "pose-streem"], "pose-stream"),
        (["--model", "hyperframe-sequence"], "cannot read keypoints"),
        (["--input", "video"], "holds keypoints"),
        (["--epochs", 0], "at least 1"),
    ],
)
def test_a_wrong_option_names_the_right_ones(keypoint_data, tmp_path, options, message):
    assert message in refusal("train", keypoint_data, "-o", tmp_path / "x.gestlet", *options)


def test_the_terminal_the_json_and_the_report_give_the_same_decisions(few_clips, tmp_path, monkeypatch):
    monkeypatch.setattr(training, "export_bundle", lambda *_, **__: [])
    done = gestlet("train", few_clips, "-o", tmp_path / "x.gestlet", "--epochs", 1, "--input=video", "--json")
    decisions = {row["topic"]: row["sentence"] for row in json.loads(done.stdout)["decisions"]}
    assert list(decisions) == ["Input", "Holds", "Spans", "Timing", "Hand shape", "Sides", "Held out", "Schedule"]
    assert "6 files, 2 gestures" in decisions["Input"]
    assert "--set shapes=true" in decisions["Hand shape"]
    assert "the people or scenes p" in decisions["Held out"]
    report = html.unescape((tmp_path / "x.report.html").read_text(encoding="utf-8"))
    for topic, sentence in decisions.items():
        assert f"{topic}: {sentence}" in done.stderr
        assert sentence in report
