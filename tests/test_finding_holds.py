"""How training tells held poses from movements: by their clips, by photos, by events.csv and by its settings."""

import cv2
import numpy as np
import pytest

import made
from figures.held_shapes import SHAPES
from gestlet import InputError
from gestlet.data.dataset import list_dataset
from gestlet.data.items import Item
from gestlet.outputs.progress import Progress
from gestlet.skeletons import HAND
from gestlet_training.data.data_set import load_data_set
from gestlet_training.plan.holds import find_held_poses, with_holds
from gestlet_training.rendering.scripts import Keyframe, Script, holding_script
from gestlet_training.settings import Settings
from gestlet_training.settings_file import gather_settings
from support import RECORDINGS, needs_recordings, refusal


def found(folder, **settings):
    chosen = Settings(**settings)
    data = load_data_set(list_dataset(folder), chosen, Progress())
    return find_held_poses(data.takes, data.spec, chosen)


def hand_clips(folder, **classes):
    for label, parts in classes.items():
        for seed in range(3):
            made.save_keypoints(folder / label / f"p{seed}_1.npz", made.shown_hands(parts, [seed, len(label)]), HAND)
    return folder


@pytest.mark.parametrize(
    ("parts", "is_held"),
    [
        ([("palm", 1)], True),
        ([(None, 2), ("palm", 1.5), (None, 2)], True),
        ([(None, 1), ("palm", 1.5)], True),
        ([("fist", 1), ("palm", 1.5), ("fist", 1)], True),
        ([("left", 0.3), ("point", 2)], False),
        ([("point", 1), ("left", 0.4), ("point", 3)], False),
        ([("fist", 1), ("palm", 1.5)], False),
        ([("fist", 1), ("palm", 0.3), ("fist", 1)], False),
    ],
)
def test_a_hand_is_held_if_its_clips_are_still_or_rest_in_a_pose_on_their_way(tmp_path, parts, is_held):
    assert found(hand_clips(tmp_path, x=parts)) == (("x",) if is_held else ())


def test_the_hold_of_a_clip_is_the_time_for_which_its_pose_is_still(tmp_path):
    hand_clips(tmp_path, palm=[("fist", 2), ("palm", 1.5), ("fist", 3)])
    data = load_data_set(list_dataset(tmp_path), Settings(), Progress())
    for take in with_holds(data.takes, ["palm"], data.spec):
        (span,) = take.spans
        assert span.held and (span.start_s, span.end_s) == pytest.approx((2, 3.5), abs=0.11)


def test_in_video_poses_are_told_from_swipes(tmp_path):
    for seed in range(3):
        still = Script([0, 1.5], [Keyframe(0), Keyframe(0)], shape=SHAPES["two"])
        raised = holding_script(np.random.default_rng(seed), "five", SHAPES["five"], pause_s=1, hold_s=1.6)
        swipe = made.script(["left"], seed, duration_s=0.3, rest_s=1.2)
        for label, plan in {"two": still, "five": raised, "left": swipe}.items():
            stream = made.filmed(plan, seed, times_s=np.arange(0, plan.duration_s, 0.1), size=(160, 120))
            made.save_video(tmp_path / label / f"p{seed}_1.mp4", stream)
    assert found(tmp_path) == ("five", "two")


@needs_recordings
@pytest.mark.slow
@pytest.mark.parametrize(("input", "held_signs"), [("video", ()), ("hands", ("doctor",))])
def test_real_poses_are_held_and_real_signs_are_not(input, held_signs):
    """In `doctor`, fingers tap a wrist, which the tracker does not see."""
    assert len(found(RECORDINGS / "poses/train", input=input)) == 8
    assert found(RECORDINGS / "emergency/train", input=input) == held_signs


def test_the_settings_override_the_guess(tmp_path):
    hand_clips(tmp_path, palm=[("palm", 1)], left=[("point", 0.3), ("left", 0.5), ("point", 0.3)])
    assert found(tmp_path) == ("palm",)
    assert found(tmp_path, held=("left",), moving=("palm",)) == ("left",)
    assert gather_settings(None, ["moving=palm"], {"held": ["left"]}) == Settings(held=("left",), moving=("palm",))
    bundle = tmp_path / "x.gestlet"
    assert "no gesture 'plam'; it has left, palm" in refusal("train", tmp_path, "-o", bundle, "--held", "plam")
    assert "both as held and as moving" in refusal(
        "train", tmp_path, "-o", bundle, "--held", "palm", "--moving", "palm"
    )


def recording_with(folder, *cells):
    parts = [("palm", 1.5), ("point", 0.5), ("left", 0.5), ("point", 0.5), ("palm", 1.5)]
    made.save_keypoints(folder / "a.npz", made.shown_hands(parts), HAND)
    rows = [
        f"a.npz,{row},{cell}\n" for row, cell in zip(["palm,0,1.5", "left,2,2.5", "palm,3,4.5"], cells, strict=True)
    ]
    (folder / "events.csv").write_text("file,label,start_s,end_s,Held\n" + "".join(rows))
    return folder


def test_in_a_recording_a_still_gesture_is_held_unless_events_csv_says_otherwise(tmp_path):
    assert found(recording_with(tmp_path, "", "", "")) == ("palm",)
    assert found(recording_with(tmp_path, "FALSE", "Yes", "")) == ("left",)


@pytest.mark.parametrize(
    ("cells", "message"),
    [(("yes", "", "no"), "line 4: 'palm' is held in one row"), (("maybe", "", ""), "line 2: held is 'maybe'")],
)
def test_a_held_column_that_is_unclear_is_named(tmp_path, cells, message):
    with pytest.raises(InputError, match=message):
        found(recording_with(tmp_path, *cells))


def photo(path, seed=0):
    path.parent.mkdir(parents=True, exist_ok=True)
    picture = cv2.resize(np.random.default_rng(seed).integers(0, 256, (3, 4, 3), np.uint8), (81, 61))
    path.write_bytes(cv2.imencode(path.suffix.lower(), picture)[1].tobytes())
    return picture[..., ::-1]


@pytest.mark.parametrize("name", ["a.jpg", "b.JPEG", "100%d.png", "d.webp", "e.bmp"])
def test_a_photo_is_read_as_a_still_clip(tmp_path, name):
    picture = photo(tmp_path / name)
    frames = list(Item(path=tmp_path / name).frames())
    assert frames[-1].time_s == 0.5 and np.abs(frames[-1].pixels - picture.astype(int)).mean() < 4


def test_a_phones_photo_is_turned_as_its_tag_says(tmp_path):
    picture = photo(tmp_path / "a.jpg")
    turn_right = b"Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0"
    data = (tmp_path / "a.jpg").read_bytes()
    (tmp_path / "a.jpg").write_bytes(data[:2] + b"\xff\xe1" + (len(turn_right) + 2).to_bytes(2) + turn_right + data[2:])
    frame = next(Item(path=tmp_path / "a.jpg").frames())
    assert np.abs(frame.pixels - np.rot90(picture, -1).astype(int)).mean() < 4


def test_a_folder_of_photos_is_a_held_pose(tmp_path):
    for seed in range(3):
        photo(tmp_path / f"palm/p{seed}_1.jpg", seed)
        made.save_video(tmp_path / f"left/p{seed}_1.mp4", made.sweeping_bar("left", seed))
    assert found(tmp_path) == ("palm",)
    with pytest.raises(InputError, match="a photo shows none"):
        found(tmp_path, moving=("palm",))


def test_photos_beside_clips_are_left_out_with_a_notice(tmp_path, caplog):
    made.save_video(tmp_path / "left/a.mp4", made.sweeping_bar("left", 0))
    photo(tmp_path / "left/a.jpg")
    assert [item.name for item in list_dataset(tmp_path)] == ["a.mp4"]
    assert "Left out 1 photo(s)" in caplog.text


def test_a_class_of_files_that_are_not_read_names_their_kind(tmp_path):
    (tmp_path / "palm").mkdir()
    (tmp_path / "palm/a.HEIC").write_bytes(b"x")
    with pytest.raises(InputError, match=r"but for \.heic files"):
        list_dataset(tmp_path)
