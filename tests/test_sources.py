import functools
import http.server
import json
import threading
from fractions import Fraction

import av
import cv2
import numpy as np
import pytest

import gestlet
import made
from gestlet import InputError
from gestlet.data.dataset import list_dataset
from gestlet.data.hints import FileHints
from gestlet.evaluation.padding import LEAD_S, TAIL_S
from gestlet.inputs import VideoInput
from gestlet.outputs.video_file import save_new_clip
from gestlet.skeletons import BODY
from gestlet.sources.addresses import public_name
from gestlet_demo.commands import SAMPLE
from gestlet_training.data.cache import CachingReader
from support import RECORDINGS, fired, gestlet_lines, needs_recordings, refusal
from support import gestlet as command

GESTURES = ["left", "right", "up", "down", "circle"]


def encode(path, pictures, *, rotation=0, hflip=False, aspect=None, options=None, codec="libx264", rate=30):
    with av.open(str(path), "w", options=options or {}) as container:
        stream = container.add_stream(codec, rate, options={"deadline": "realtime"} if codec == "libvpx" else {})
        stream.pix_fmt = "yuvj420p" if codec == "mjpeg" else "yuv420p"
        stream.height, stream.width = pictures[0].shape[:2]
        stream.set_display_rotation(rotation, hflip=hflip)
        if aspect:
            stream.codec_context.sample_aspect_ratio = aspect
        for picture in pictures:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), "rgb24")))
        container.mux(stream.encode(None))
    return path


def marked():
    """A landscape picture with a square marker in its top left corner."""
    picture = np.zeros((96, 128, 3), np.uint8)
    picture[:32, :32] = 255
    return picture


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
@pytest.mark.parametrize("squeeze", [1, 2])
def test_tagged_rotation_and_pixel_aspect_are_undone(tmp_path, rotation, squeeze):
    stored = np.rot90(marked(), -rotation // 90)[:, ::squeeze]
    path = encode(tmp_path / "phone.mp4", [stored] * 2, rotation=rotation, aspect=Fraction(squeeze))
    frame = next(gestlet.frames(path))
    assert frame.pixels.shape == (96, 128, 3)
    assert ((frame.pixels > 128) == (marked() > 128)).mean() > 0.995
    with gestlet.Recognizer.load("starter") as recognizer:
        assert recognizer.read(path).data[0, 22:58, 2:38].min() > 200  # where the model sees the marker


def shown_by_ffmpegs_rule(picture, rotation, hflip):
    """A display matrix turns counter-clockwise, and then flips."""
    turned = np.rot90(picture, rotation // 90)
    return turned[:, ::-1] if hflip else turned


@pytest.mark.parametrize("hflip", [False, True])
@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_all_eight_display_matrices_give_what_a_player_shows(tmp_path, rotation, hflip):
    stored = marked()
    stored[:16, 32:64] = 255  # so that no two of the eight look alike
    path = encode(tmp_path / "tagged.mp4", [stored] * 2, rotation=rotation, hflip=hflip)
    shown = shown_by_ffmpegs_rule(stored, rotation, hflip)
    assert np.array_equal(next(gestlet.frames(path)).pixels > 128, shown > 128)
    plain = encode(tmp_path / "plain.mp4", [shown] * 2)
    for options in ({}, {"rotation": 90}, {"mirrored": True}, {"rotation": 270, "mirrored": True}):
        with gestlet.Recognizer.load("starter", **options) as recognizer:
            assert np.abs(recognizer.read(path).data.astype(int) - recognizer.read(plain).data).mean() < 1


@needs_recordings
def test_a_real_file_with_a_mirror_tag_gives_the_gestures_as_shown():
    events = gestlet_lines("run", "starter", RECORDINGS / "rooms/mirror-tag.mp4")
    assert [event["label"] for event in events] == GESTURES


@pytest.mark.parametrize(("rotation", "mirrored"), [(0, True), (90, False), (180, False), (270, True)])
def test_classify_turns_and_mirrors_as_push_does(tmp_path, rotation, mirrored):
    swipe = made.filmed(made.script(["left"]))
    stored = [(np.rot90(frame[:, ::-1] if mirrored else frame, rotation // 90).copy(), at_s) for frame, at_s in swipe]
    path = made.save_video(tmp_path / "left.mp4", stored)
    assert fired("starter", stored, rotation=rotation, mirrored=mirrored) == ["left"]
    assert gestlet.Recognizer.load("starter", rotation=rotation, mirrored=mirrored).classify(path).label == "left"
    assert gestlet.Recognizer.load("starter").classify(path).label != "left"
    flags = ["--rotation", rotation, "--mirrored"] if mirrored else ["--rotation", rotation]
    assert gestlet_lines("classify", "starter", path, *flags)[0]["label"] == "left"


def test_read_turns_and_mirrors_a_keypoint_file_as_push_keypoints_does(keypoint_bundle, tmp_path):
    stream = made.skeletons(made.script(["left"]))
    mirror_images = [(points[BODY.mirror_order()] * [-1, 1, 1], time_s) for points, time_s in stream]
    path = made.save_keypoints(tmp_path / "mirror.npz", mirror_images)
    with gestlet.Recognizer.load(keypoint_bundle, mirrored=True) as recognizer:
        assert np.allclose(recognizer.read(path).data, [points for points, _ in stream])
        assert recognizer.classify(path).label == "left"


def test_a_title_that_is_not_utf_8_does_not_stop_a_file(tmp_path):
    path = encode(tmp_path / "old.avi", [marked()] * 3)
    path.write_bytes(path.read_bytes().replace(b"Lavf", b"\xe9\xe8\xe7\xe0"))
    assert len(list(gestlet.frames(path))) == 3


def test_joined_files_whose_timestamps_restart_keep_every_frame(tmp_path):
    part = encode(tmp_path / "part.ts", [frame for frame, _ in made.filmed(made.script(["left"]))]).read_bytes()
    (tmp_path / "joined.ts").write_bytes(2 * part)
    once, twice = ([frame.time_s for frame in gestlet.frames(tmp_path / name)] for name in ("part.ts", "joined.ts"))
    assert twice == pytest.approx(np.arange(2 * len(once)) / 30, abs=1e-3)
    assert len(gestlet.Recognizer.load("starter").read(tmp_path / "joined.ts").data) == len(twice)
    assert [event["label"] for event in gestlet_lines("run", "starter", tmp_path / "joined.ts")].count("left") == 2


@pytest.mark.parametrize("spacing_s", [1, 2, 30])
def test_a_file_with_few_frames_while_idle_has_its_times_trusted(tmp_path, spacing_s):
    swipe = made.filmed(made.script(["left"]))
    idle = [(swipe[0][0], spacing_s * index) for index in range(-12, 0)]
    path = made.save_video(tmp_path / "doorbell.mp4", idle + swipe)
    assert [event["label"] for event in gestlet_lines("run", "starter", path)] == ["left"]
    assert fired("starter", ((frame.pixels, frame.time_s) for frame in gestlet.frames(path))) == ["left"]


@pytest.mark.parametrize(("name", "codec"), [("a.h264", "libx264"), ("a.mjpeg", "mjpeg")])
def test_a_raw_file_is_timed_by_fps_or_says_what_it_assumes(tmp_path, name, codec):
    swipe = made.filmed(made.script(["left"]), times_s=np.arange(28) / 10)
    path = encode(tmp_path / name, [frame for frame, _ in swipe], codec=codec, rate=25)
    assert [frame.time_s for frame in gestlet.frames(path, fps=10)] == pytest.approx(np.arange(28) / 10)
    assert "at 25 frames a second" in command("run", "starter", path).stderr
    told = command("run", "starter", path, "--fps", 10, "--json")
    assert told.stderr == "" and 1.4 < json.loads(told.stdout)["time_s"] < 2.3


def test_a_cut_jpeg_in_a_file_is_skipped_and_keeps_its_place_in_time(tmp_path):
    noise = np.random.default_rng(0).integers(0, 255, (9, 48, 64, 3), np.uint8)
    jpegs = [cv2.imencode(".jpg", picture)[1].tobytes() for picture in noise]
    jpegs[5] = jpegs[5][: len(jpegs[5]) // 2]
    (tmp_path / "a.mjpeg").write_bytes(b"".join(jpegs))
    assert [frame.time_s for frame in gestlet.frames(tmp_path / "a.mjpeg", fps=1)] == [0, 1, 2, 3, 4, 6, 7, 8]


def test_files_keep_their_true_timestamps(tmp_path):
    times_s = [0, 0.03, 0.1, 0.11, 0.5, 3.0]
    path = made.save_video(tmp_path / "a:b ü.mp4", [(marked(), 7 + time_s) for time_s in times_s])
    assert [frame.time_s for frame in gestlet.frames(path)] == pytest.approx(times_s, abs=1e-3)


@pytest.mark.parametrize(("name", "options"), [("a.mp4", {}), ("b.mp4", {"movflags": "faststart"}), ("c.mkv", {})])
def test_a_truncated_file_is_named(tmp_path, name, options):
    noise = np.random.default_rng(0).integers(0, 255, (90, 48, 64, 3), np.uint8)
    path = encode(tmp_path / name, noise, options=options)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(InputError, match=f"{name} cannot be read"):
        list(gestlet.frames(path))


def test_an_unreadable_or_missing_clip_exits_2(tmp_path):
    (tmp_path / "text.mp4").write_text("not a video")
    assert "text.mp4 cannot be read as video" in refusal("classify", "starter", tmp_path / "text.mp4")
    assert "gone.mp4 is missing" in refusal("run", "starter", tmp_path / "gone.mp4")


@pytest.fixture
def server(tmp_path):
    requests = []

    class Handler(http.server.SimpleHTTPRequestHandler):
        def log_message(self, *_):
            requests.append(self.path)

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Handler, directory=tmp_path)) as running:
        threading.Thread(target=running.serve_forever, daemon=True).start()
        yield f"127.0.0.1:{running.server_port}", requests
        running.shutdown()


def test_a_file_is_read_by_its_url(tmp_path, server):
    encode(tmp_path / "clip.mp4", [marked()] * 20, options={"movflags": "faststart"})
    assert len(list(gestlet.frames(f"http://{server[0]}/clip.mp4"))) == 20


def test_a_webm_without_a_duration_gives_every_gesture_by_its_url(tmp_path, server):
    pictures = [frame.pixels[::2, ::2] for frame in gestlet.frames(SAMPLE)]
    path = encode(tmp_path / "browser.webm", pictures, codec="libvpx", options={"live": "1"})
    with av.open(str(path)) as container:
        assert container.duration is None
    events = gestlet_lines("run", "starter", f"http://{server[0]}/browser.webm")
    assert [event["label"] for event in events] == GESTURES


@pytest.mark.parametrize(
    "address",
    [
        "http://user:secret@{}/gone.mp4",
        "http://{}/gone.mp4?token=secret",
        "http://{}/user=admin&password=secret&channel=1.sdp",
        "http://{}/password=my@secret",
        "http://{}/secret/points.npz",
        "http://user:my@secret@{}/gone",
    ],
)
def test_a_password_anywhere_in_an_address_stays_out_of_every_message(server, tmp_path, address):
    address = address.format(server[0])
    for arguments in (
        ["run", "starter", address],
        ["run", "starter", address, "--save", tmp_path / "new.mp4"],
        ["run", address, "starter"],
        ["run", "starter", SAMPLE, address],
        ["classify", "starter", address],
        ["evaluate", "starter", address],
        ["benchmark", f"--video={address}"],
    ):
        message = refusal(*arguments)
        assert "http://" in message and "secret" not in message, arguments
    for call in (lambda: next(gestlet.frames(address)), lambda: gestlet.Recognizer.load("starter").classify(address)):
        with pytest.raises(InputError) as raised:
            call()
        assert "secret" not in repr([raised.value, raised.value.__context__])


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("rtsp://admin:pw@door.local:554/live?key=1", "rtsp://door.local:554"),
        ("rtsp://admin:12/34@door.local/live", "rtsp://..."),
        ("rtsp://admin:pw#@door.local", "rtsp://..."),
        ("https://[::1]:8443/a", "https://[::1]:8443"),
        ("C:/clips/a.mp4", "C:/clips/a.mp4"),
    ],
)
def test_an_address_is_named_by_its_host_alone(text, shown):
    assert public_name(text) == shown


def test_a_playlist_on_disk_fetches_nothing(tmp_path, server):
    playlist = tmp_path / "clip.m3u8"
    playlist.write_text(f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nhttp://{server[0]}/a.ts\n#EXT-X-ENDLIST\n")
    with pytest.raises(InputError):
        list(gestlet.frames(playlist))
    assert server[1] == []


@needs_recordings
def test_every_odd_file_runs():
    files = sorted((RECORDINGS / "odd-files").iterdir())
    for path in files:
        assert all(event["time_s"] >= 0 for event in gestlet_lines("run", "starter", path))
    assert [line["file"] for line in gestlet_lines("classify", "starter", *files)] == list(map(str, files))


def test_a_take_is_kept_when_another_recorder_takes_its_name(tmp_path):
    class Late:
        """The picture is converted while the clip is being written, which is when the other recorder finishes."""

        def __iter__(self):
            (tmp_path / "anna_1.mp4").write_text("theirs")
            return iter((marked(), 0.0))

    saved = save_new_clip(tmp_path, "anna_", [Late()])
    assert saved.name == "anna_2.mp4" and len(list(gestlet.frames(saved))) == 1
    assert (tmp_path / "anna_1.mp4").read_text() == "theirs"


def test_raw_video_reaches_training_and_evaluation_with_its_rate(tmp_path):
    (tmp_path / "left").mkdir()
    swipe = made.filmed(made.script(["left"]), times_s=np.arange(28) / 10)
    encode(tmp_path / "left/anna_1.h264", [frame for frame, _ in swipe], rate=25)
    (item,) = list_dataset(tmp_path, FileHints(fps=10))
    assert CachingReader(VideoInput(size=32)).read(item).duration_s == pytest.approx(2.7)
    options = ["evaluate", "starter", tmp_path, "--report", tmp_path / "x.html"]
    assert gestlet_lines(*options, "--fps", 10)[0]["hours"] * 3600 == pytest.approx(2.7 + LEAD_S + TAIL_S)
    assert command(*options).stderr.count("give the rate with --fps") == 1
