import functools
import http.server
import shutil
import sys
import threading
import time
import types
from fractions import Fraction

import av
import cv2
import numpy as np
import pytest

import gestlet
import made
from gestlet import Frame, InputError
from gestlet.sources import newest
from support import RECORDINGS, gestlet_lines, needs_recordings, refusal


def encode(path, pictures, *, rotation=0, aspect=None, options=None):
    with av.open(str(path), "w", options=options or {}) as container:
        stream = container.add_stream("libx264", 30)
        stream.height, stream.width = pictures[0].shape[:2]
        stream.set_display_rotation(rotation)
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


def test_a_url_is_read_and_its_password_stays_out_of_errors(tmp_path, server):
    encode(tmp_path / "clip.mp4", [marked()] * 20, options={"movflags": "faststart"})
    assert len(list(gestlet.frames(f"http://{server[0]}/clip.mp4"))) == 20
    message = refusal("run", "starter", f"http://user:secret@{server[0]}/gone.mp4?token=secret")
    assert "gone.mp4" in message and "secret" not in message


def test_a_playlist_on_disk_fetches_nothing(tmp_path, server):
    playlist = tmp_path / "clip.m3u8"
    playlist.write_text(f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nhttp://{server[0]}/a.ts\n#EXT-X-ENDLIST\n")
    with pytest.raises(InputError):
        list(gestlet.frames(playlist))
    assert server[1] == []


def test_a_slow_reader_gets_the_newest_frame():
    first_read, all_sent = threading.Event(), threading.Event()

    def camera():
        for index in range(100):
            yield Frame(index, marked)
            first_read.wait()
        all_sent.set()

    source = newest.newest(camera(), "camera")
    assert next(source).time_s == 0
    first_read.set()
    all_sent.wait()
    assert [frame.time_s for frame in source] == [99]


def test_a_stalled_stream_is_named(monkeypatch):
    monkeypatch.setattr(newest, "STALL_S", 0.05)

    def camera():
        time.sleep(0.3)
        yield Frame(0, marked)

    with pytest.raises(InputError, match="The door camera has sent no frame"):
        next(newest.newest(camera(), "The door camera"))


def test_a_webcam_gives_rgb_and_says_when_it_is_unplugged(tmp_path, monkeypatch):
    path = encode(tmp_path / "camera.mp4", [np.full((48, 64, 3), (200, 0, 0), np.uint8)] * 3)
    capture = cv2.VideoCapture
    monkeypatch.setattr(cv2, "VideoCapture", lambda index: capture(str(path if index == 3 else tmp_path / "none")))
    source = gestlet.frames(3)
    assert next(source).pixels[0, 0].tolist() == pytest.approx([200, 0, 0], abs=25)
    with pytest.raises(InputError, match="Camera 3 gives no more frames"):
        list(source)
    assert "Camera 4 cannot be opened" in refusal("run", "starter", 4)


class FakePicamera2:
    """Picamera2 as its manual describes it: RGB888 lies as B, G, R, and YUV420 keeps the rows' padding."""

    global_camera_info = staticmethod(lambda: [{"Model": "imx708"}])
    closed = False

    def __enter__(self):
        return self

    def __exit__(self, *_):
        FakePicamera2.closed = True

    def create_preview_configuration(self, main, controls):
        return {"main": main}

    def configure(self, configuration):
        self.camera_configuration = lambda: configuration

    def start(self):
        self.time_ns = 5_000_000_000

    def capture_arrays(self, names):
        stream = self.camera_configuration()[names[0]]
        (width, height), colour = stream["size"], {"BGR888": (200, 90, 10), "RGB888": (10, 90, 200)}
        self.time_ns += 33_000_000
        if stream["format"] == "YUV420":
            array = np.full((height * 3 // 2, width + 64), 7, np.uint8)
            array[:height, :width] = 114
        else:
            array = np.full((height, width, 3), colour[stream["format"]], np.uint8)
        return [array], {"SensorTimestamp": self.time_ns}


@pytest.mark.parametrize(
    ("gray", "expected"), [(False, np.full((240, 320, 3), (200, 90, 10))), (True, np.full((240, 320), 114))]
)
def test_the_ribbon_camera_has_the_right_byte_order_and_stride(monkeypatch, gray, expected):
    monkeypatch.setitem(sys.modules, "picamera2", types.SimpleNamespace(Picamera2=FakePicamera2))
    FakePicamera2.closed = False
    source = gestlet.frames("picamera", size=(320, 240), gray=gray)
    frame = next(source)
    source.close()
    assert np.array_equal(frame.pixels, expected)
    assert 5 < frame.time_s < 1e6 and FakePicamera2.closed
    assert gestlet.Recognizer.load("starter").push_frame(frame).scores["none"] == 1


@pytest.mark.skipif(bool(shutil.which("rpicam-hello")), reason="this is a Pi")
def test_a_missing_picamera2_says_how_to_get_it():
    assert "apt install python3-picamera2" in refusal("run", "starter", "picamera")


@needs_recordings
def test_every_odd_file_runs():
    files = sorted((RECORDINGS / "odd-files").iterdir())
    for path in files:
        assert all(event["time_s"] >= 0 for event in gestlet_lines("run", "starter", path))
    assert [line["file"] for line in gestlet_lines("classify", "starter", *files)] == list(map(str, files))
