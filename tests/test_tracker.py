import functools
import hashlib
import http.server
import subprocess
import threading
import zipfile

import numpy as np
import pytest

import made
from figures.peers.agreement import compare_tracker
from figures.peers.mediapipe_peer import MediaPipePeer
from gestlet import GestletError, Recognizer
from gestlet.inputs import Tracking
from gestlet.tracking import Tracker, model_files
from gestlet.tracking.hands import HandFollower
from gestlet.tracking.model_files import BODY_MODEL, HAND_MODEL, fetch_model
from gestlet.tracking.nets import Detection, Net, body_nets, whole_picture
from support import RECORDINGS, ROOT, gestlet, gestlet_json, gestlet_lines, needs_recordings, offline

MEDIAPIPE = ROOT / ".venv-mediapipe/bin/python"


def test_cutting_the_mask_changes_no_landmark():
    picture = np.random.default_rng(0).integers(0, 255, (256, 256, 3), np.uint8)
    with zipfile.ZipFile(fetch_model(BODY_MODEL)) as task:
        whole = Net(task.read("pose_landmarks_detector.tflite"))(picture, whole_picture(picture), 0)
    cut = body_nets(fetch_model(BODY_MODEL))[1](picture, whole_picture(picture), 0)
    assert len(cut) == 3 and all(np.array_equal(a, whole[at]) for a, at in zip(cut, (0, 1, 3), strict=True))


def test_a_still_empty_scene_is_searched_once_a_second_and_a_change_at_once():
    searches, rng = [], np.random.default_rng(0)
    follower = HandFollower(lambda _: searches.append(now) or [], None, 1)
    for now in range(60):
        picture = rng.integers(100, 108, (120, 160, 3), np.uint8)
        picture[:40, :40] += np.uint8(90 * (now >= 50))
        assert np.isnan(follower.follow(picture, now / 16)).all()
    assert searches == [0, 16, 32, 48, 50]


class TwoHands:
    """Stands in for both nets: two hands pass each other, and their handedness flickers."""

    size = 1
    shape = np.array([0.3j, *(0.06 * (finger - 2) - 0.1j * joint for finger in range(5) for joint in range(4))]) * 100

    def __init__(self):
        self.step = 0

    def centres(self):
        return [100 + 10 * self.step + 100j, 400 - 10 * self.step + 300j]

    def detect(self, _):
        return [Detection(centre, 30, centre + np.array([20j, 0, -20j])) for centre in self.centres()[::-1]]

    def __call__(self, rgb, region, border):
        hand = int(np.argmin(np.abs(np.array(self.centres()) - region.centre)))
        inside = (self.centres()[hand] + self.shape - region.centre) / region.side + 0.5 + 0.5j
        return np.c_[inside.real, inside.imag, inside.real * 0].ravel(), [1], [(hand + self.step) % 2], None


def test_hands_keep_their_slots_while_handedness_flickers():
    scene = TwoHands()
    follower = HandFollower(scene.detect, scene, 2)
    for scene.step in range(30):
        wrists = follower.follow(np.zeros((480, 640, 3), np.uint8), scene.step / 15)[[0, 21], :2]
        assert (wrists @ [1, 1j]).tolist() == pytest.approx([centre + 30j for centre in scene.centres()])


def test_frames_that_the_clock_skips_are_not_tracked(hands_bundle, monkeypatch):
    tracked, track = [], Tracker.track
    monkeypatch.setattr(Tracker, "track", lambda *arguments: tracked.append(1) or track(*arguments))
    with Recognizer.load(hands_bundle) as recognizer:
        last = [recognizer.push(np.zeros((48, 64, 3), np.uint8), index / 60) for index in range(59)][-1]
    assert len(tracked) == 15 and last.points.shape == (21, 3) and np.isnan(last.points).all()


def test_a_bundle_carries_its_models_and_their_licence(hands_bundle):
    assert (hands_bundle / "tracker" / HAND_MODEL).read_bytes() == fetch_model(HAND_MODEL).read_bytes()
    notice = (hands_bundle / "tracker/NOTICE.txt").read_text()
    assert "Google" in notice and "TERMS AND CONDITIONS" in notice


@pytest.fixture
def origin(tmp_path, monkeypatch):
    """A loopback server in the place of Google's."""
    (tmp_path / "v1").mkdir()
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.delenv("GESTLET_MODELS")
        monkeypatch.setenv("GESTLET_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(model_files, "ORIGIN", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setitem(model_files.PUBLISHED, HAND_MODEL, ("v1/", hashlib.sha256(b"model").hexdigest()))
        yield tmp_path / "v1" / HAND_MODEL
        server.shutdown()


def test_a_model_is_downloaded_once(origin):
    origin.write_bytes(b"model")
    assert fetch_model(HAND_MODEL).read_bytes() == b"model"
    origin.unlink()
    assert fetch_model(HAND_MODEL).read_bytes() == b"model"


@pytest.mark.parametrize("served", [None, b"tampered"])
def test_a_failed_download_names_the_address_and_the_folder(origin, tmp_path, served):
    if served:
        origin.write_bytes(served)
    with pytest.raises(GestletError, match=rf"127.0.0.1:\d+/v1/{HAND_MODEL}.*cache/models.*GESTLET_MODELS"):
        fetch_model(HAND_MODEL)
    assert not list((tmp_path / "cache/models").iterdir())


@pytest.fixture(scope="module")
def peer():
    if not MEDIAPIPE.exists() or subprocess.run(offline([MEDIAPIPE, "-c", "import mediapipe"]), check=False).returncode:
        pytest.skip("MediaPipe's environment is missing; `make test` builds it")
    with MediaPipePeer(MEDIAPIPE) as running:
        yield running


@needs_recordings
@pytest.mark.parametrize(
    ("clip", "hands"), [("signers/yes.mkv", 0), ("signers/yes.mkv", 2), ("air-draw/train/left/s11_1.mp4", 1)]
)
def test_points_agree_with_mediapipe(peer, clip, hands):
    figures = compare_tracker(peer, [RECORDINGS / clip], hands)
    assert figures["median_distance"] < 0.03 and figures["found"] > figures["found_by_mediapipe"] - 0.1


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


def test_clips_with_nobody_in_them_are_named(tmp_path):
    for index, label in enumerate(("left", "right")):
        made.save_video(
            tmp_path / f"data/{label}/a_1.mp4",
            [(np.full((48, 64, 3), 50 * index, np.uint8), at / 30) for at in range(9)],
        )
    done = gestlet("train", tmp_path / "data", "-o", tmp_path / "x.gestlet", "--input", "body+hands")
    assert done.returncode == 2 and "no keypoints were found" in done.stderr and "No usable clip" in done.stderr
    assert len(Tracking(body=True, hands=2).skeleton) == 67
