"""Clip folders, events.csv and keypoint files, as people really save them."""

import shutil
import unicodedata

import numpy as np
import pytest

import made
from gestlet import InputError
from gestlet.data import keypoint_files
from gestlet.data.dataset import list_dataset
from gestlet.data.events_csv import read_events
from gestlet.data.hints import FileHints
from gestlet.data.keypoint_files import read_keypoints
from gestlet.data.spans import Span
from gestlet.evaluation.scoring import EventScore
from gestlet.keypoints.points import conform, standard
from gestlet.skeletons import BODY, OPENPOSE_25
from support import refusal


def touch(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()


def test_system_litter_is_ignored_and_any_name_works(tmp_path):
    decomposed = unicodedata.normalize("NFD", "café")
    touch(tmp_path, "wave hand/Anna_1.MOV", "手を振る/ben_1.mp4", f"{decomposed}/clip.webm", "None/anna_2.mp4")
    touch(tmp_path, ".DS_Store", "wave hand/._Anna_1.MOV", "wave hand/Thumbs.db", "__MACOSX/x/a.mp4", "README.txt")
    found = [(item.label, item.group) for item in list_dataset(tmp_path)]
    assert found == [("none", "anna"), ("café", None), ("wave hand", "anna"), ("手を振る", "ben")]


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["left/a.mp4", "right/notes.txt"], "'right' is empty"),
        (["left/a.csv"], "empty but for .csv files"),
        (["clips/left/a.mp4"], "one level too deep"),
        (["left/a.mp4", "stray.mp4"], "stray.mp4 has no label"),
        (["notes.txt"], "holds no clips"),
        (["left/a.mp4", "right/b.npz"], "mixes video"),
        (["none/a.mp4"], "no gesture"),
    ],
)
def test_a_badly_laid_out_folder_is_named(tmp_path, names, message):
    touch(tmp_path / "data", *names)
    assert message in refusal("train", tmp_path / "data", "-o", tmp_path / "x.gestlet")


def test_one_truncated_clip_is_named_before_training(video_data, tmp_path):
    data = shutil.copytree(video_data, tmp_path / "data")
    (data / "left/p2_1.mp4").write_bytes((data / "left/p2_1.mp4").read_bytes()[:3000])
    message = refusal("train", data, "-o", tmp_path / "x.gestlet")
    assert "p2_1.mp4 cannot be read" in message and "Training" not in message
    assert [path.name for path in tmp_path.iterdir()] == ["data"]


def test_a_clip_under_two_labels_is_named(video_data, tmp_path):
    data = shutil.copytree(video_data, tmp_path / "data")
    shutil.copy(data / "left/p0_0.mp4", data / "right/p9_0.mp4")
    message = refusal("train", data, "-o", tmp_path / "x.gestlet")
    assert "p0_0.mp4" in message and "p9_0.mp4" in message and "two labels" in message


HEADER = "file,label,start_s,end_s\n"


@pytest.mark.parametrize(
    "text",
    [
        HEADER + "a.mp4,wave,1.5,62.5\n",
        "\ufefffile;label;start_s;end_s\r\na.mp4;wave;1,5;1:02,5\r\n;;;\r\n",
        "sep=;\nMy recordings\n\nFile;Label;Start_s;End_s;Notes\na.mp4 ; wave ;0:01.5;0:01:02.5;fine\n",
        'end_s\tstart_s\tlabel\tfile\n62.50\t1.5 s\t"wave"\t.\\a.mp4',
        'file, label, start_s, end_s,,\ra.mp4, wave, "1,5", 6.25e1,,\r',
    ],
)
def test_events_csv_reads_the_same_however_it_was_saved(tmp_path, text):
    (tmp_path / "events.csv").write_bytes(text.encode())
    assert [(row.file, row.span) for row in read_events(tmp_path / "events.csv")] == [
        ("a.mp4", Span("wave", 1.5, 62.5))
    ]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("a.npz,wave,1,5,2,5", "line 3 has more cells"),
        ('a.npz,wave,"1,250",2000', "line 3: start_s is '1,250'"),
        ("a.npz,wave,soon,2", "line 3: start_s is 'soon'"),
        ("a.npz,wave,1,nan", "line 3: end_s is 'nan'"),
        ("a.npz,wave,2,1", "line 3: the gesture ends at 1 s"),
        ("a.npz,,1,2", "line 3 has no label"),
        ("b.npz,wave,1,2", "line 3 names 'b.npz'"),
        ("a.npz,Wave,1,2", "line 3 has the label 'Wave'"),
        ("a.npz,wave,0,0.5", "line 3 repeats"),
        ("a.npz,wave,1000,2000", "line 3: the gesture ends at 2000 s, but a.npz lasts"),
    ],
)
def test_a_doubtful_row_is_named(tmp_path, rows, message):
    made.save_keypoints(tmp_path / "a.npz", made.skeletons(made.script(["left"])))
    (tmp_path / "events.csv").write_text(f"{HEADER}a.npz,wave,0,0.5\n{rows}\n")
    assert message in refusal("train", tmp_path, "-o", tmp_path / "x.gestlet")


@pytest.mark.parametrize("typed", ["1,062.5", "1.062,5", "1\xa0062,5", "17:42.5", "１０６２．５"])
def test_long_times_read_the_same_however_they_are_typed(tmp_path, typed):
    (tmp_path / "events.csv").write_text(f'{HEADER}a.mp4,wave\x00,"{typed}",2000', encoding="utf-8")
    assert read_events(tmp_path / "events.csv")[0].span == Span("wave", 1062.5, 2000)


def test_events_csv_in_another_encoding_says_how_to_save_it(tmp_path):
    (tmp_path / "events.csv").write_bytes((HEADER + "a.mp4,café,1,2").encode("cp1252"))
    with pytest.raises(InputError, match="CSV UTF-8"):
        read_events(tmp_path / "events.csv")


GOOD = {"points": np.zeros((4, 25, 3)), "time_s": np.arange(4) / 30, "joints": BODY.joints, "parents": BODY.parents}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"joints": np.array(BODY.joints, object)}, "pickled"),
        ({"points": np.zeros((4, 24, 3))}, "24 points a frame"),
        ({"points": np.zeros((4, 75))}, r"got \[4, 75\]"),
        ({"time_s": np.arange(4) * 33}, "milliseconds"),
        ({"time_s": [0, 0.2, 0.1, 0.3]}, "does not at frame 2"),
        ({"parents": [1, 0, *BODY.parents[2:]]}, "loop"),
        ({"points": np.zeros((40_000, 25, 3))}, "unpacks to"),
    ],
)
def test_a_bad_keypoint_file_is_named(tmp_path, monkeypatch, change, message):
    monkeypatch.setattr(keypoint_files, "MAX_BYTES", 1 << 20)
    np.savez_compressed(tmp_path / "clip.npz", **GOOD | change)
    with pytest.raises(InputError, match=f"clip.npz.*{message}"):
        read_keypoints(tmp_path / "clip.npz")


def test_a_bare_array_needs_its_layout_and_rate(tmp_path):
    np.save(tmp_path / "clip.npy", GOOD["points"])
    with pytest.raises(InputError, match=r"--fps.*--layout"):
        read_keypoints(tmp_path / "clip.npy")
    recording = read_keypoints(tmp_path / "clip.npy", FileHints(layout="body25", fps=10))
    assert (recording.skeleton, recording.times_s.tolist()) == (BODY, [0, 0.1, 0.2, 0.3])


def bare_bodies():
    """One movement as a Kinect v2 gives it, and as OpenPose does: x, y and a confidence, with zeros for no joint."""
    kinect = np.stack([points for points, _ in made.skeletons(made.script(["left"]))]) + 5
    stand_ins = {"nose": "head", "neck": "spine_shoulder", "mid_hip": "spine_base"}
    openpose = np.zeros_like(kinect)
    for index, name in enumerate(OPENPOSE_25.joints):
        source = stand_ins.get(name, name).replace("big_toe", "foot")
        if source in BODY.joints:
            openpose[:, index] = np.c_[kinect[:, BODY.joints.index(source), :2], np.full(len(kinect), 0.9)]
    return kinect, openpose


def test_openposes_25_joints_become_the_same_body_as_kinects(tmp_path):
    kinect, openpose = bare_bodies()
    np.save(tmp_path / "clip.npy", openpose)
    read = read_keypoints(tmp_path / "clip.npy", FileHints(layout="openpose25", fps=30))
    body = conform(read.points, read.skeleton.joints, standard(read.skeleton), read.points.shape[2])
    shared = [index for index, name in enumerate(BODY.joints) if name.endswith(("shoulder", "elbow", "wrist", "foot"))]
    assert np.array_equal(body[:, shared], kinect[:, shared, :2]) and np.isnan(read.points[:, 15]).all()


@pytest.mark.parametrize(("which", "layout", "remedy"), [(1, "body25", "openpose25"), (0, "openpose25", "kinect25")])
def test_neither_order_of_25_joints_is_taken_for_the_other(tmp_path, which, layout, remedy):
    np.save(tmp_path / "clip.npy", bare_bodies()[which])
    with pytest.raises(InputError, match=f"give --layout {remedy}"):
        read_keypoints(tmp_path / "clip.npy", FileHints(layout=layout, fps=30))
    assert len(read_keypoints(tmp_path / "clip.npy", FileHints(layout=remedy, fps=30)).skeleton) == 25


def test_events_are_scored_by_the_stated_rule():
    spans, score = [Span("a", 10, 12), Span("a", 20, 20.4), Span("b", 30, 31), Span("b", 40, 41)], EventScore()
    early, right, twice, at_midpoint, wrong, late = (
        ("a", 10.4),
        ("a", 12.5),
        ("a", 12.6),
        ("a", 20.2),
        ("a", 31),
        ("b", 42.1),
    )
    score.add([early, right, twice, at_midpoint, wrong, late], spans, 1800)
    figures = score.figures()
    assert (figures["detection_rate"], figures["false_per_gesture"], figures["false_per_hour"]) == (0.5, 1, 8)
    assert score.delays_s == pytest.approx([0.5, -0.2])
