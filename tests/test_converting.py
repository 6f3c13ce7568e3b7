"""`gestlet convert` on clips: frames, landmarks and skeletons."""

import sys

import av
import numpy as np
import pytest

from gestlet.converting import clip_table, landmark_parquet
from gestlet.data import text_files
from gestlet.data.dataset import list_dataset
from gestlet.data.items import Item
from gestlet.data.keypoint_files import read_keypoints
from gestlet.errors import InputError
from gestlet.skeletons import BODY, HAND, HANDS, MEDIAPIPE_33
from support import RECORDINGS, ROOT, contents, gestlet, gestlet_json, refusal

FPS = ("--fps", 10)
MEDIAPIPE = (*FPS, "--size", "200x100")
NTU_NAME = "S001C002P003R002A013.skeleton"
SAVED_AS = {
    "plain": lambda text: text.encode(),
    "Excel": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "German Excel": lambda text: f"sep=;\n{text};;\n".replace(",", ";").replace(".", ",").encode(),
    "Unicode text": lambda text: text.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "old Mac": lambda text: text.replace("\n", "\r").encode(),
}


@pytest.fixture
def source(tmp_path):
    (tmp_path / "source").mkdir()
    return tmp_path / "source"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def save_frames(folder, count=3, name="{}.png", side=32):
    """Each frame is brighter than the one before."""
    folder.mkdir(parents=True, exist_ok=True)
    for number in range(1, count + 1):
        encoder = av.CodecContext.create("png", "w")
        encoder.width, encoder.height, encoder.pix_fmt = side, side, "rgb24"
        frame = av.VideoFrame.from_ndarray(np.full((side, side, 3), 20 * number, np.uint8), "rgb24")
        (folder / name.format(number)).write_bytes(b"".join(map(bytes, encoder.encode(frame) + encoder.encode(None))))


def listed(out):
    return sorted((item.label, item.name) for item in list_dataset(out))


def only_clip(out):
    (item,) = list_dataset(out)
    return item.keypoints()


def test_numbered_frames_become_a_clip_in_the_order_of_their_numbers(source, out):
    save_frames(source / "wave/anna_1", 12, "frame{}.png")
    assert "--fps" in refusal("convert", source, "-o", out)
    result = gestlet_json("convert", source, "-o", out, *FPS)
    assert (result["form"], result["clips"], result["labels"]) == ("frames", 1, {"wave": 1})
    (item,) = list_dataset(out)
    assert item.group == "anna"
    assert [frame.time_s for frame in item.frames()] == pytest.approx(np.arange(12) / 10)
    assert [frame.pixels.mean() for frame in item.frames()] == pytest.approx(20 * np.arange(1, 13), abs=4)


@pytest.mark.parametrize("saved", SAVED_AS.values(), ids=SAVED_AS)
@pytest.mark.parametrize("header", ["", "Video ID,Label\n"])
def test_a_table_labels_the_clips_however_it_is_saved(source, out, saved, header):
    for name in ("101", "102", "103"):
        save_frames(source / "frames" / name, 2)
    (source / "labels.csv").write_text("Grüßen\nNo gesture\n", encoding="utf-8")
    (source / "train.csv").write_bytes(saved(f"{header}101,Grüßen\n102,No gesture\n999,Grüßen\n"))
    result = gestlet_json("convert", source, "-o", out, *FPS, "--none", "No gesture")
    assert listed(out) == [("Grüßen", "101.mp4"), ("none", "102.mp4")]
    assert list(result["left_out"].values()) == [1, 1]


def test_of_several_tables_one_is_asked_for(source, out):
    save_frames(source / "1")
    for name in ("train", "validation"):
        (source / f"{name}.csv").write_text(f"1;{name}ing\n")
    assert "--table" in refusal("convert", source, "-o", out, *FPS)
    gestlet_json("convert", source / "train.csv", "-o", out, *FPS)
    assert listed(out) == [("training", "1.mp4")]


def test_a_table_labels_videos_and_names_their_people(source, out):
    (source / "a.mp4").write_bytes(b"video")
    (source / "clips.csv").write_text("person,file,label\nvan_dam,a.mp4,wave\n")
    with pytest.raises(InputError, match=r"table of clips and labels.*gestlet convert"):
        list_dataset(source)
    gestlet_json("convert", source, "-o", out)
    assert (out / "wave/van-dam_a.mp4").read_bytes() == b"video"


def test_splits_are_kept_and_clips_of_one_name_are_too(source, out):
    for folder in ("train/x/wave/1", "train/y/wave/1", "Validation/wave/1"):
        save_frames(source / folder, 2)
    gestlet_json("convert", source, "-o", out, *FPS)
    assert listed(out / "train") == [("wave", "1-2.mp4"), ("wave", "1.mp4")]
    assert listed(out / "val") == [("wave", "1.mp4")]


@pytest.mark.parametrize(("label", "folder"), [("../../up", "-..-up"), ("on/off?", "on-off-"), ("NONE", "none")])
def test_a_label_becomes_a_safe_folder_name(source, out, label, folder):
    save_frames(source, 2)
    gestlet_json("convert", source, "-o", out, *FPS, "--label", label)
    assert [path.name for path in out.iterdir()] == [folder]


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (b"1;..\n", "cannot be a folder's name"),
        (b"1;aux\n", "cannot be a folder's name"),
        (b"1;" + b"long" * 99, "cannot be a folder's name"),
        (b"1;wave\n2;Wave\n", "same name"),
        (b"1;a/b\n2;a:b\n", "same name"),
        (b"1;wave\n1;stop\n", "line 2 gives '1' a second label"),
        (b"1,wave\n2,stop, then go\n", "line 2 has more cells"),
        (b'1,"wave\n2,stop\n', "quotation marks"),
        (b"7;wave\n", "none of the clips"),
        ("1;Grüßen\n".encode("cp1252"), "Save it as UTF-8"),
    ],
)
def test_an_unclear_table_is_refused_and_nothing_is_left(source, out, table, cause):
    save_frames(source / "1", 2)
    save_frames(source / "2", 2)
    (source / "table.csv").write_bytes(table)
    assert cause in refusal("convert", source, "-o", out, *FPS)
    assert list(out.parent.iterdir()) == [source]


def test_pictures_that_are_not_one_clip_are_refused(source, out):
    save_frames(source / "wave/1")
    save_frames(source / "wave/1", 1, side=64)
    assert "differs in size" in refusal("convert", source, "-o", out, *FPS)
    (source / "wave/1/1.png").write_bytes(b"cut")
    assert "1.png cannot be read" in refusal("convert", source, "-o", out, *FPS)
    save_frames(source / "wave/0")
    save_frames(source / "wave/1", name="depth{}.png")
    assert "not one series" in refusal("convert", source, "-o", out, *FPS)
    assert not out.exists()


def test_the_users_files_are_never_overwritten(source, out):
    save_frames(source / "wave/1")
    before = contents(source)
    for target in (source, source / "wave/1/1.png"):
        assert "left alone" in refusal("convert", source, "-o", target, *FPS)
    out.mkdir()
    gestlet_json("convert", source, "-o", out, *FPS)
    assert "left alone" in refusal("convert", source, "-o", out, *FPS)
    assert contents(source) == before


def test_numbered_frames_are_not_silently_taken_for_photos(source, caplog):
    save_frames(source / "palm", 8, "p{}_palm.png")
    list_dataset(source)
    assert not caplog.text
    save_frames(source / "wave", 8)
    list_dataset(source)
    assert "gestlet convert" in caplog.text
    save_frames(source / "34870", 8)
    with pytest.raises(InputError, match=r"numbered frames.*gestlet convert"):
        list_dataset(source)


def test_the_readers_name_the_form_and_the_command(source):
    save_frames(source / "wave/1")
    with pytest.raises(InputError, match=r"numbered frames.*gestlet convert .*source -o FOLDER --fps"):
        list_dataset(source)
    with pytest.raises(InputError, match="numbered frames"):
        next(Item(path=source / "wave/1").frames())


def test_landmarks_of_one_npy_a_frame_become_a_body_and_hands_in_pixels(source, out):
    (source / "hello/1").mkdir(parents=True)
    for frame in range(11):
        pose = np.full((33, 4), 0.75)
        pose[MEDIAPIPE_33.joints.index("left_knee"), 3] = 0.1
        values = [pose.ravel(), np.ones(1404), np.zeros(63), np.full(63, (frame + 1) / 20)]
        np.save(source / f"hello/1/{frame}.npy", np.concatenate(values))
    for root in (source, source / "hello"):
        with pytest.raises(InputError, match=r"one \.npy file a frame.*gestlet convert"):
            list_dataset(root)
    message = refusal("convert", source, "-o", out)
    assert "--fps" in message and "--size" in message
    gestlet_json("convert", source, "-o", out, *MEDIAPIPE)
    clip = only_clip(out)
    points = dict(zip(clip.skeleton.joints, clip.points.swapaxes(0, 1), strict=True))
    assert clip.skeleton == BODY + HANDS and clip.times_s[-1] == 1
    assert points["head"][0].tolist() == [150, 75, 150]
    assert np.isnan(points["left_knee"]).all() and np.isnan(points["left_hand_wrist"]).all()
    assert points["right_hand_wrist"][:, 1] == pytest.approx(5 * np.arange(1, 12))
    gestlet_json("convert", source, "-o", out.with_name("hands"), *MEDIAPIPE, "--input", "hands")
    assert only_clip(out.with_name("hands")).skeleton == HANDS
    np.save(source / "hello/1/5.npy", np.zeros(7))
    assert "5.npy holds float64 [7]" in refusal("convert", source, "-o", out.with_name("odd"), *MEDIAPIPE)


@pytest.mark.skipif(not (RECORDINGS / "other-forms").is_dir(), reason="needs the recordings")
def test_real_holistic_landmarks_and_a_kinect_log(out):
    result = gestlet_json("convert", RECORDINGS / "other-forms", "-o", out / "a", "--fps", 30, "--size", "640x480")
    assert result["labels"] == {"hello": 1, "thanks": 1}
    assert gestlet("classify", "starter-hands", out / "a/hello/1.npz").returncode == 0
    gestlet_json("convert", RECORDINGS / "other-forms/kinect25.csv", "-o", out / "b", "--label", "walk")
    assert only_clip(out / "b").points.shape == (77, 25, 3)


def hand_table(name="x{n}", labels=("wave",) * 3):
    """Joint n lies at (n + 1) / 100 on each axis. The columns are in alphabetical order."""
    names = {
        name.replace("x", axis).format(n=n, joint=joint.upper()): (n + 1) / 100
        for n, joint in enumerate(HAND.joints)
        for axis in "xyz"
    }
    header, values = zip(*sorted(names.items()), strict=True)
    return "".join(f"{','.join(map(str, row))}\n" for row in [("class", *header), *((own, *values) for own in labels)])


@pytest.mark.parametrize("saved", SAVED_AS.values(), ids=SAVED_AS)
@pytest.mark.parametrize("name", ["x{n}", "landmark_{n}_x", "{joint}_x"])
def test_a_csv_with_a_frame_in_each_row(source, out, saved, name):
    (source / "coords.csv").write_bytes(saved(hand_table(name)))
    gestlet_json("convert", source / "coords.csv", "-o", out, *MEDIAPIPE)
    clip = only_clip(out)
    assert clip.skeleton == HAND and clip.times_s == pytest.approx([0, 0.1, 0.2])
    assert clip.points[0] == pytest.approx(np.outer(np.arange(1, 22), [2, 1, 2]))


def test_a_csv_is_cut_where_its_label_changes_or_its_time_starts_again(source, out):
    rows = hand_table(labels="aaaabbc").splitlines()
    times = ["time_ms", 500, 540, 0, 40, 80, 160, 200]
    (source / "all.csv").write_text("\n".join(f"{time},{row}" for time, row in zip(times, rows, strict=True)))
    result = gestlet_json("convert", source, "-o", out, "--size", "1x1")
    assert result["labels"] == {"a": 2, "b": 1} and list(result["left_out"].values()) == [1]
    assert read_keypoints(out / "b/all.npz").times_s == pytest.approx([0, 0.08])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (hand_table().replace("0.21", "far"), "line 2: x20 is 'far'"),
        (hand_table().replace(".", ","), "write decimals with a point"),
        (hand_table().replace("x20", "w"), "20 points"),
        (hand_table().partition("\n")[2], "names no landmarks"),
        (hand_table(labels="abab"), "lone row"),
    ],
    ids=range(5),
)
def test_an_unclear_csv_is_refused(source, out, text, cause):
    (source / "coords.csv").write_text(text)
    assert cause in refusal("convert", source, "-o", out, *MEDIAPIPE)


def test_a_kinect_log_has_its_own_times(source, out):
    joints = "\t".join(f"{joint}.0\t{joint}\t1\t2" for joint in range(25))
    (source / "walk.csv").write_text(f"12.0\t{joints}\n12.5\t{joints}\n")
    gestlet_json("convert", source, "-o", out, "--label", "walk")
    clip = only_clip(out)
    assert clip.times_s.tolist() == [0, 0.5] and clip.points[1, 24].tolist() == [24, 1, 2]


def landmark_rows():
    sizes = {"face": 468, "left_hand": 21, "pose": 33, "right_hand": 21}
    return [
        {"frame": frame, "type": part, "landmark_index": index}
        | dict.fromkeys("xyz", None if part == "left_hand" else (index + 1) / 100)
        for frame in (83, 84, 86)
        for part, size in sizes.items()
        for index in range(size)
    ]


def save_parquet(path, rows):
    pyarrow = pytest.importorskip("pyarrow")
    path.parent.mkdir(parents=True, exist_ok=True)
    pytest.importorskip("pyarrow.parquet").write_table(pyarrow.Table.from_pylist(rows), path)


@pytest.mark.parametrize("suffix", [".parquet", ".csv"])
def test_kaggles_signs(source, out, suffix):
    name = f"train_landmark_files/26734/100{suffix}"
    rows = landmark_rows()[::-1]
    if suffix == ".csv":
        (source / name).parent.mkdir(parents=True)
        (source / name).write_text("\n".join(",".join(map(str, row)) for row in [rows[0], *map(dict.values, rows)]))
    else:
        save_parquet(source / name, rows)
    (source / "train.csv").write_text(f"path,participant_id,sequence_id,sign\n{name},26734,100,blow\n")
    (source / "sign_to_prediction_index_map.json").write_text('{"blow": 0}')
    gestlet_json("convert", source, "-o", out, *MEDIAPIPE, "--input", "hands")
    assert listed(out) == [("blow", "26734_100.npz")]
    clip = only_clip(out)
    assert clip.times_s == pytest.approx([0, 0.1, 0.3])
    assert np.isnan(clip.points[:, :21]).all() and clip.points[2, 21:, 1] == pytest.approx(np.arange(1, 22))


def test_other_parquet_is_named_as_what_it_is(source, out, monkeypatch):
    path = source / "wave/1.parquet"
    for rows, cause in [
        ([{"x_left_hand_0": 0.5}], "asl-fingerspelling"),
        ([{"price": 1}], "without the columns"),
        (landmark_rows() * 2, "twice in one frame"),
    ]:
        save_parquet(path, rows)
        assert cause in refusal("convert", source, "-o", out, *MEDIAPIPE)
    monkeypatch.setattr(landmark_parquet, "MAX_ROWS", 1000)
    assert "limit is 1,000" in refusal("convert", source, "-o", out, *MEDIAPIPE)
    path.write_bytes(path.read_bytes()[:-50])
    assert "cannot be read as Parquet" in refusal("convert", source, "-o", out, *MEDIAPIPE)


def test_parquet_names_its_extra(source, out, monkeypatch):
    (source / "1.parquet").touch()
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    assert "[parquet]" in refusal("convert", source, "-o", out, *MEDIAPIPE)


def ntu_text(frames):
    """Each frame maps the id of a body to its x. The last joint is not tracked."""
    lines = [len(frames)]
    for bodies in frames:
        lines.append(len(bodies))
        for body, x in bodies.items():
            lines += [f"7205759403793110{body} 0 1 1 1 1 0 0.02 0.05 2", 25]
            lines += [f"{x} {joint} 3.5 277 191 1036 519 0 0 0 0 {2 * (joint < 24)}" for joint in range(25)]
    return "".join(f"{line}\r\n" for line in lines)


def test_ntu_keeps_the_body_that_moves_and_takes_person_and_action_from_the_name(source, out):
    (source / NTU_NAME).write_bytes(ntu_text([{1: 9, 2: 0}, {2: 1, 1: 9}, {}, {1: 9, 2: 3}]).encode())
    (source / NTU_NAME.replace("R002", "R001")).write_bytes(ntu_text([{}, {}]).encode())
    with pytest.raises(InputError, match=r"NTU RGB\+D.*gestlet convert"):
        list_dataset(source)
    assert list(gestlet_json("convert", source, "-o", out)["left_out"].values()) == [1, 1]
    (converted,) = list_dataset(out)
    assert converted.label == "A013"
    for item in (converted, Item(path=source / NTU_NAME)):
        clip = item.keypoints()
        assert (item.group, clip.skeleton, clip.times_s[3]) == ("p003", BODY, 0.1)
        np.testing.assert_equal(clip.points[:, 5, 0], [0, 1, np.nan, 3])
        assert np.isnan(clip.points[:, 24]).all()
    assert gestlet("run", ROOT / "sdk/gestlet/blank-body.gestlet", source / NTU_NAME).returncode == 0


@pytest.mark.parametrize(
    ("text", "cause"),
    [("", "cut off"), (ntu_text([{1: 0}])[:-50], "in frame 1"), ("9999999999\n", "limit"), ("0\n1\n", "goes on")],
    ids=range(4),
)
def test_a_damaged_skeleton_file_is_refused(source, text, cause):
    (source / NTU_NAME).write_bytes(text.encode())
    with pytest.raises(InputError, match=cause):
        read_keypoints(source / NTU_NAME)


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("a.zip", "archives"),
        ("a.pkl", "pickles"),
        ("a.xlsx", "spreadsheets"),
        ("a.mp4", "no converting"),
        ("a.q", ".q"),
    ],
)
def test_a_form_that_is_not_read_is_named(source, out, name, kind):
    (source / name).touch()
    assert kind in refusal("convert", source, "-o", out)


def test_input_past_a_limit_is_refused(source, out, monkeypatch):
    save_frames(source / "1")
    table = source / "table.csv"
    with table.open("wb") as file:
        file.truncate(text_files.MAX_LINE_LENGTH * 4)
    assert "line of over" in refusal("convert", source, "-o", out, *FPS)
    table.write_text("1;wave\n" * 3)
    monkeypatch.setattr(clip_table, "MAX_ROWS", 2)
    assert "over 2 rows" in refusal("convert", source, "-o", out, *FPS)
    monkeypatch.setattr(text_files, "MAX_BYTES", 10)
    assert "larger than" in refusal("convert", source, "-o", out, *FPS)
