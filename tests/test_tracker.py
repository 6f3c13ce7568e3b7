"""The trackers as apps and the command line use them, on a rendered hand; and against MediaPipe, on recordings."""

import shutil
import subprocess
import sys
from unittest import mock

import av
import numpy as np
import pytest

import made
from figures.peers.agreement import compare_tracker
from figures.peers.mediapipe_peer import MediaPipePeer
from gestlet import BundleError, GestletError, HandTracker, InputError, Recognizer, frames
from gestlet.bundle import Bundle
from gestlet.data.keypoint_files import read_keypoints
from gestlet.inputs import Tracking
from gestlet.pixels import RGB, FrameFormat
from gestlet.resize import resize_colour
from gestlet.skeletons import HANDS
from gestlet.stepper import Stepper
from gestlet.tracking.tracker import Tracker
from stored.copies import STORED
from support import RECORDINGS, ROOT, fired, gestlet, gestlet_json, gestlet_lines, needs_recordings, offline, refusal

MEDIAPIPE = ROOT / ".venv-mediapipe/bin/python"
CLIP = STORED / "shapes.mp4"
"""216×384: a rendered hand arrives, opens, and leaves."""


@pytest.fixture(scope="module")
def photo():
    return list(frames(CLIP))[30].pixels


def beside(left, right):
    height = max(len(left), len(right))
    return np.hstack([np.pad(part, [(0, height - len(part)), (0, 0), (0, 0)], "edge") for part in (left, right)])


def test_a_hand_is_followed_from_when_it_arrives_until_it_leaves():
    with HandTracker() as tracker:
        seen = [tracker.push_frame(frame) for frame in frames(CLIP)]
    counts = [len(hands) for hands in seen]
    assert counts[:5] == counts[-5:] == [0] * 5 and counts[14:44] == [1] * 30
    (hand,) = seen[30]
    assert hand.points.shape == (21, 3) and hand.pinch > 0.6
    assert hand.pointer == pytest.approx(hand.points[8, :2] / [216, 384], abs=0.02)
    with pytest.raises(GestletError, match="closed"):
        tracker.push(np.zeros((48, 64, 3), np.uint8), 9)


def test_a_mirror_swaps_the_side_and_the_pointer(photo):
    (plain,), (mirrored,) = (HandTracker(mirrored=flag).push(photo, 0) for flag in (False, True))
    assert {plain.side, mirrored.side} == {"left", "right"}
    assert mirrored.pointer == pytest.approx((1 - plain.pointer[0], plain.pointer[1]), abs=0.02)


@pytest.mark.parametrize(("pixel_format", "rotation"), [("bgra", 90), ("nv12", 270), ("i420", 180), ("gray", 0)])
def test_any_frame_format_gives_the_same_hand(photo, pixel_format, rotation):
    stored = av.VideoFrame.from_ndarray(np.ascontiguousarray(np.rot90(photo, rotation // 90)), "rgb24")
    pixels = stored.to_ndarray(format={"i420": "yuv420p"}.get(pixel_format, pixel_format))
    (got,) = HandTracker(pixel_format=pixel_format, rotation=rotation).push(pixels, 0)
    (plain,) = HandTracker().push(photo, 0)
    assert np.abs(got.points - plain.points)[:, :2].mean() < 1.5


def test_a_nearer_hand_takes_over_from_one_behind(photo):
    near = photo.repeat(2, 0).repeat(2, 1)
    before, after = beside(photo, np.full_like(near, 128)), beside(photo, near)
    tracker = HandTracker(hands=1)
    wrists = [tracker.push(before if at < 15 else after, at / 15)[0].points[0, 0] for at in range(45)]
    assert max(wrists[:15]) < 216 < min(wrists[-10:])


def test_a_region_hides_the_hand_outside_it_and_keeps_the_pictures_pixels(photo):
    pair = beside(photo, photo[:, ::-1])
    both = sorted(HandTracker().push(pair, 0), key=lambda hand: hand.pointer)
    (right,) = HandTracker(region=(0.5, 0, 1, 1)).push(pair, 0)
    assert len(both) == 2 and np.abs(right.points - both[1].points)[:, :2].mean() < 3
    assert HandTracker(region=(0.5, 0, 1, 1)).push(beside(photo, np.full_like(photo, 128)), 0) == ()


@pytest.mark.parametrize(("rotation", "mirrored"), [(0, False), (90, True), (180, False), (270, False)])
def test_a_video_model_gets_a_region_as_if_it_were_cut_out(rotation, mirrored):
    upright = np.random.default_rng(0).integers(0, 256, (200, 300, 3), np.uint8)
    stored = np.rot90(upright[:, ::-1] if mirrored else upright, rotation // 90)
    frame_format = FrameFormat(rotation=rotation, mirrored=mirrored, region=(0.1, 0.25, 0.6, 0.75))
    assert np.array_equal(resize_colour(stored, frame_format, 32), resize_colour(upright[50:150, 30:180], RGB, 32))


def test_a_gesture_outside_the_region_does_not_fire(tmp_path):
    pair = zip(*(made.filmed(made.script([label], rest_s=0.7)) for label in ("left", "circle")), strict=False)
    stream = [(beside(left, right), time_s) for (left, time_s), (right, _) in pair]
    assert fired("starter", stream, region=(0, 0, 0.5, 1)) == ["left"]
    clip = made.save_video(tmp_path / "pair.mp4", stream)
    assert [event["label"] for event in gestlet_lines("run", "starter", clip, "--region", "0,0,0.5,1")] == ["left"]
    assert gestlet_json("classify", "starter", clip, "--region", "0.5,0,1,1")["label"] == "circle"


@pytest.mark.parametrize(
    ("options", "remedy"),
    [
        ({"region": (0.6, 0, 0.4, 1)}, "left < right"),
        ({"region": (0, 0, 640, 480)}, "shares of the picture"),
        ({"region": (0, 0, 1)}, r"\(left, top, right, bottom\)"),
        ({"region": (0, 0, 0.01, 1)}, "Choose a larger region"),
        ({"hands": 3}, "1 or 2"),
        ({"rate_hz": 0}, "between 1 and"),
        ({"backend": "../onnx"}, "Use one of"),
    ],
)
def test_a_wrong_option_is_refused(photo, options, remedy):
    with pytest.raises(InputError, match=remedy):
        HandTracker(**options).push(photo, 0)


def test_results_hold_hands_with_a_hand_model_and_beside_a_video_model(hands_bundle, photo):
    result = Recognizer.load(hands_bundle).push(photo, 0)
    assert np.array_equal(result.hands[0].points, result.points)
    assert Recognizer.load("starter").push(photo, 0).hands == ()
    assert Recognizer.load("starter", hands=1).push(photo, 0).hands[0].pointer == result.hands[0].pointer
    with pytest.raises(InputError, match="tracks hands already"):
        Recognizer.load(hands_bundle, hands=2)
    with pytest.raises(InputError, match="keypoints come without one"):
        Recognizer.load(hands_bundle, region=(0, 0, 0.5, 1)).push_keypoints(result.points, 0)


def test_an_unknown_tracker_is_refused_at_loading():
    with pytest.raises(InputError, match="Use gestlet or mediapipe"):
        Recognizer.load("starter", tracker="mediapip")


def test_litert_still_names_the_built_in_tracker(hands_bundle, photo):
    old, new = (Recognizer.load(hands_bundle, tracker=name).push(photo, 0).points for name in ("litert", "gestlet"))
    assert np.isfinite(old).all() and np.array_equal(old, new)


def test_frames_that_the_clock_skips_are_not_tracked(hands_bundle, monkeypatch):
    tracked, track = [], Tracker.track
    monkeypatch.setattr(Tracker, "track", lambda *arguments: tracked.append(1) or track(*arguments))
    with Recognizer.load(hands_bundle) as recognizer:
        last = [recognizer.push(np.zeros((48, 64, 3), np.uint8), index / 60) for index in range(59)][-1]
    assert len(tracked) == 15 and last.points.shape == (21, 3) and np.isnan(last.points).all()


def test_an_empty_room_soon_costs_no_step_and_changes_no_score(hands_bundle):
    recognizer = Recognizer.load(hands_bundle)
    engine, description = mock.Mock(wraps=recognizer.pipeline.engine), recognizer.description
    ticks = np.concatenate([description.input.blank(300), description.input.check_input(5)])
    steps = Stepper(engine, description).play(ticks)
    state = np.zeros((1, description.state_size), np.float32)
    for step, tick in zip(steps, ticks, strict=True):
        outputs = recognizer.pipeline.engine(tick[None, None], state)
        state = outputs["next_past"]
        assert np.array_equal(step.scores, outputs["scores"][0])
    assert engine.call_count < 100


def test_a_bundle_carries_its_tracker_and_its_licence_and_checks_them(hands_bundle, photo, tmp_path):
    notice = (hands_bundle / "tracker/NOTICE.txt").read_text()
    assert "Google" in notice and "TERMS AND CONDITIONS" in notice
    assert not [name for name in Bundle.open(hands_bundle).manifest.files if name.endswith(".task")]
    damaged = shutil.copytree(hands_bundle, tmp_path / "x.gestlet")
    with (damaged / "tracker/hands/onnx/landmarks.onnx").open("ab") as file:
        file.write(b"x")
    with pytest.raises(BundleError, match=r"landmarks\.onnx does not match"):
        Recognizer.load(damaged).push(photo, 0)


def test_hands_need_no_extra_and_no_network(hands_bundle, tmp_path):
    program = (
        "import os, sys\n"
        "del os.environ['GESTLET_MODELS']\n"
        "sys.modules.update(dict.fromkeys(['cv2', 'ai_edge_litert', 'torch', 'pooch', 'mediapipe', 'onnx']))\n"
        "import gestlet, gestlet.cli.main\n"
        "recognizer = gestlet.Recognizer.load(sys.argv[1])\n"
        "assert any([recognizer.push_frame(frame).hands for frame in gestlet.frames(sys.argv[2])])\n"
        "gestlet.cli.main.main(['track', sys.argv[2], '-o', sys.argv[3]])"
    )
    subprocess.run(offline([sys.executable, "-c", program, hands_bundle, CLIP, tmp_path / "x.npz"]), check=True)
    assert np.isfinite(read_keypoints(tmp_path / "x.npz").points).any()


def test_track_writes_what_a_model_would_read(hands_bundle, tmp_path):
    target = tmp_path / "x.npz"
    summary = gestlet_json("track", CLIP, "-o", target)
    assert read_keypoints(target).skeleton == HANDS and 30 < summary["frames_with_points"] < summary["frames"]
    gestlet_json("track", CLIP, "-o", target, "--hands", 1)  # its own file may be replaced
    recognizer = Recognizer.load(hands_bundle)
    assert np.array_equal(recognizer.read(target).data, recognizer.read(CLIP).data, equal_nan=True)


def test_track_leaves_a_users_file_alone_and_explains_mistakes(tmp_path):
    np.savez(tmp_path / "mine.npz", notes=[1])
    assert "left alone" in refusal("track", CLIP, "-o", tmp_path / "mine.npz")
    assert "ends in .npz" in refusal("track", CLIP, "-o", tmp_path / "x.csv")
    assert "four numbers" in refusal("track", CLIP, "-o", tmp_path / "x.npz", "--region", "left")
    assert [path.name for path in tmp_path.iterdir()] == ["mine.npz"]


@pytest.fixture(scope="module")
def peer():
    if not MEDIAPIPE.exists() or subprocess.run(offline([MEDIAPIPE, "-c", "import mediapipe"]), check=False).returncode:
        pytest.skip("MediaPipe's environment is missing; `make test` builds it")
    with MediaPipePeer(MEDIAPIPE) as running:
        yield running


@pytest.mark.slow
@needs_recordings
@pytest.mark.parametrize(
    ("clip", "hands"),
    [("signers/yes.mkv", 0), ("poses/train/thumbs-up/p1_1.mp4", 2), ("air-draw/train/left/s11_1.mp4", 1)],
)
def test_points_agree_with_mediapipe(peer, clip, hands):
    figures = compare_tracker(peer, [RECORDINGS / clip], hands)
    assert figures["median_distance"] < 0.03 and figures["found"] > 0.9


@pytest.mark.slow
@needs_recordings
@pytest.mark.xfail(strict=True, reason="the tracker gives 6.5%; only MediaPipe's full network comes within 3% here")
def test_blurred_hands_at_the_pictures_edge_agree_with_mediapipe(peer):
    assert compare_tracker(peer, [RECORDINGS / "signers/yes.mkv"], 2)["median_distance"] < 0.03


@pytest.mark.slow
@needs_recordings
def test_blurred_hands_at_the_pictures_edge_are_found(peer):
    """Their points are rough: even MediaPipe's lite network is 5.6% from its full one here."""
    figures = compare_tracker(peer, [RECORDINGS / "signers/yes.mkv"], 2)
    assert figures["found"] > 0.9 and figures["median_distance"] < 0.08


@pytest.mark.slow
@needs_recordings
def test_googles_package_gives_the_same_points_when_chosen(peer, hands_bundle):
    program = (
        "import gestlet, sys\n"
        "with gestlet.Recognizer.load(sys.argv[1], tracker='mediapipe') as recognizer:\n"
        "    print(*recognizer.read(sys.argv[2]).data[10].ravel())"
    )
    clip = RECORDINGS / "air-draw/train/right/s13_1.mp4"
    theirs = subprocess.run(offline([MEDIAPIPE, "-c", program, hands_bundle, clip]), capture_output=True, check=True)
    assert (
        np.abs(Recognizer.load(hands_bundle).read(clip).data[10].ravel() - np.float32(theirs.stdout.split())).mean() < 5
    )


@pytest.mark.slow
@needs_recordings
def test_video_trains_through_the_tracker_and_runs_without_the_models_folder(tmp_path, monkeypatch):
    for label in ("left", "right"):
        (tmp_path / "data" / label).mkdir(parents=True)
        for name in ("s11_1.mp4", "s13_1.mp4", "s1_2.mp4"):
            (tmp_path / "data" / label / name).symlink_to(RECORDINGS / "air-draw/train" / label / name)
    trained = gestlet_json(
        "train",
        tmp_path / "data",
        "-o",
        tmp_path / "x.gestlet",
        "--input",
        "hands",
        "--epochs",
        400,
        "--set=precision=float",
    )
    assert trained["description"]["input"]["tracking"] == {"body": False, "hands": 1}
    monkeypatch.setenv("GESTLET_MODELS", str(tmp_path / "nowhere"))
    clip = tmp_path / "data/right/s13_1.mp4"
    assert gestlet_lines("classify", trained["bundle"], clip)[0]["label"] == "right"
    assert gestlet("run", trained["bundle"], clip, "--save", tmp_path / "seen.mp4").returncode == 0


@pytest.mark.slow
def test_clips_with_nobody_in_them_are_named(tmp_path):
    for index, label in enumerate(("left", "right")):
        made.save_video(
            tmp_path / f"data/{label}/a_1.mp4",
            [(np.full((48, 64, 3), 50 * index, np.uint8), at / 30) for at in range(9)],
        )
    done = gestlet("train", tmp_path / "data", "-o", tmp_path / "x.gestlet", "--input", "body+hands")
    assert done.returncode == 2 and "no keypoints were found" in done.stderr and "No usable clip" in done.stderr
    assert len(Tracking(body=True, hands=2).skeleton) == 67
