"""Webcams and the Pi's ribbon camera, on stand-ins. Network cameras are in tests/cameras."""

import runpy
import shutil
import sys
import threading
import time
import types
from dataclasses import replace

import cv2
import numpy as np
import pytest
import torch

import gestlet
import made
from gestlet import Frame, InputError
from gestlet.clips import Clip
from gestlet.inputs import VideoInput
from gestlet.outputs.window import Window
from gestlet.sources import cameras
from gestlet.sources.newest import newest
from gestlet_export.bundling import export_bundle
from gestlet_export.job import Job
from support import ROOT, refusal
from support import gestlet as command


def blank():
    return np.zeros((48, 64, 3), np.uint8)


def test_a_slow_reader_gets_the_newest_frame():
    first_read, all_sent = threading.Event(), threading.Event()

    def camera():
        for index in range(100):
            yield Frame(index / 1000, blank)
            first_read.wait()
        all_sent.set()

    source = newest(camera(), "camera")
    assert next(source).time_s == 0
    first_read.set()
    all_sent.wait()
    assert [frame.time_s for frame in source] == [0.099]


def test_a_reader_that_keeps_up_gets_every_frame_of_a_burst():
    burst = (Frame(index, blank) for index in range(100))
    assert [frame.time_s for frame in newest(burst, "camera")] == list(range(100))


def test_a_stalled_camera_is_named():
    def camera():
        time.sleep(0.3)
        yield Frame(0, blank)

    with pytest.raises(InputError, match="The door camera has sent no frame"):
        next(newest(camera(), "The door camera", stall_s=0.05))


@pytest.fixture
def red_clip(tmp_path):
    red = np.full((48, 64, 3), (200, 0, 0), np.uint8)
    return str(made.save_video(tmp_path / "camera.mp4", [(red, index / 30) for index in range(3)]))


def test_a_webcam_gives_rgb_and_says_when_it_is_unplugged(red_clip, monkeypatch):
    capture = cv2.VideoCapture
    monkeypatch.setattr(cv2, "VideoCapture", lambda index: capture(red_clip if index == 3 else f"{red_clip}.gone"))
    monkeypatch.setattr(cameras, "_PERMISSION_WAIT_S", 0)
    source = gestlet.frames(3)
    assert next(source).pixels[0, 0].tolist() == pytest.approx([200, 0, 0], abs=25)
    with pytest.raises(InputError, match="Camera 3 gives no more frames"):
        list(source)
    assert "Camera 3 gives no more frames" in refusal("run", "starter", 3)
    assert "Camera 4 cannot be opened" in refusal("run", "starter", 4)


def test_on_macos_the_first_use_waits_for_permission(red_clip, monkeypatch, caplog):
    capture, answers = cv2.VideoCapture, iter([f"{red_clip}.gone"] * 3 + [red_clip])
    monkeypatch.setattr(cv2, "VideoCapture", lambda _: capture(next(answers)))
    monkeypatch.setattr(cameras, "sys", types.SimpleNamespace(platform="darwin"))
    monkeypatch.setattr(cameras, "_PERMISSION_POLL_S", 0)
    assert next(gestlet.frames(0)).pixels.shape == (48, 64, 3)
    assert "allow access" in caplog.text


@pytest.mark.parametrize(("platform", "key"), [("darwin", ""), ("win32", "q")])
def test_a_minimised_window_on_macos_does_not_quit(monkeypatch, platform, key):
    monkeypatch.setattr("gestlet.outputs.window.sys", types.SimpleNamespace(platform=platform))
    for name, answer in {"namedWindow": None, "imshow": None, "waitKey": -1, "getWindowProperty": 0.0}.items():
        monkeypatch.setattr(cv2, name, lambda *_, answer=answer: answer)
    assert Window("Gestlet").show(blank()) == key


def mode(size, crop_limits, fps):
    return {"size": size, "crop_limits": crop_limits, "fps": fps, "bit_depth": 10}


# The modes that `rpicam-hello --list-cameras` gives for Camera Modules 2 and 3.
IMX219 = [
    mode((640, 480), (1000, 752, 1280, 960), 206),
    mode((1640, 1232), (0, 0, 3280, 2464), 41),
    mode((1920, 1080), (680, 692, 1920, 1080), 47),
    mode((3280, 2464), (0, 0, 3280, 2464), 21),
]
IMX708 = [
    mode((1536, 864), (768, 432, 3072, 1728), 120),
    mode((2304, 1296), (0, 0, 4608, 2592), 56),
    mode((4608, 2592), (0, 0, 4608, 2592), 14),
]


@pytest.fixture
def ribbon(monkeypatch):
    class Picamera2:
        """As its manual describes it: RGB888 lies as B, G, R, and YUV420 keeps the rows' padding."""

        global_camera_info = staticmethod(lambda: [{"Model": "imx708"}])
        sensor_modes = IMX708
        configuration = None
        closed = busy = False
        frames_left = 10**9

        def __init__(self):
            if self.busy:
                raise RuntimeError("Camera __init__ sequence did not complete.")

        def __enter__(self):
            return self

        def __exit__(self, *_):
            Picamera2.closed = True

        def create_preview_configuration(self, main, sensor, controls):
            return {"main": main, "sensor": sensor}

        def configure(self, configuration):
            Picamera2.configuration = configuration

        def camera_configuration(self):
            return self.configuration

        def start(self):
            self.time_ns = 5_000_000_000

        def capture_arrays(self, names):
            self.frames_left -= 1
            if self.frames_left < 0:
                raise RuntimeError("Camera frontend has timed out!")
            stream = self.configuration[names[0]]
            (width, height), colour = stream["size"], {"BGR888": (200, 90, 10), "RGB888": (10, 90, 200)}
            self.time_ns += 33_000_000
            if stream["format"] == "YUV420":
                array = np.full((height * 3 // 2, width + 64), 7, np.uint8)
                array[:height, :width] = 114
            else:
                array = np.full((height, width, 3), colour[stream["format"]], np.uint8)
            return [array], {"SensorTimestamp": self.time_ns}

    monkeypatch.setitem(sys.modules, "picamera2", types.SimpleNamespace(Picamera2=Picamera2))
    return Picamera2


@pytest.mark.parametrize(
    ("gray", "expected"), [(False, np.full((240, 320, 3), (200, 90, 10))), (True, np.full((240, 320), 114))]
)
def test_the_ribbon_camera_has_the_right_byte_order_and_stride(ribbon, gray, expected):
    source = gestlet.frames("picamera", size=(320, 240), gray=gray)
    frame = next(source)
    source.close()
    assert np.array_equal(frame.pixels, expected)
    assert 5 < frame.time_s < 1e6 and ribbon.closed
    assert gestlet.Recognizer.load("starter").push_frame(frame).scores["none"] == 1


@pytest.mark.parametrize(
    ("modes", "sensor", "picture"), [(IMX219, (1640, 1232), (320, 240)), (IMX708, (2304, 1296), (320, 180))]
)
def test_run_gets_the_ribbon_cameras_whole_view(ribbon, modes, sensor, picture):
    ribbon.sensor_modes, ribbon.frames_left = modes, 3
    command("run", "starter", "picamera")
    assert (ribbon.configuration["sensor"]["output_size"], ribbon.configuration["main"]["size"]) == (sensor, picture)


def test_a_busy_ribbon_camera_is_one_message(ribbon):
    ribbon.busy = True
    assert "Only one program can have it" in refusal("run", "starter", "picamera")


@pytest.mark.skipif(bool(shutil.which("rpicam-hello")), reason="this is a Pi")
def test_a_missing_picamera2_says_how_to_get_it():
    assert "apt install python3-picamera2" in refusal("run", "starter", "picamera")


def serve(bundle, actions, folder, source):
    (folder / "actions.toml").write_text(actions)
    runpy.run_path(ROOT / "demo_app/pi/gesture_service.py")["serve"](str(bundle), folder / "actions.toml", source)


def test_the_service_takes_0_for_a_webcam(red_clip, tmp_path, monkeypatch):
    capture = cv2.VideoCapture
    monkeypatch.setattr(cv2, "VideoCapture", lambda _: capture(red_clip))
    with pytest.raises(InputError, match="Camera 0 gives no more frames"):
        serve("starter", f"up = [{sys.executable!r}]", tmp_path, "0")


class Redness(torch.nn.Module):
    def forward(self, step, past):
        scores = step.mean((1, 2, 3))[:, :2].softmax(1)
        return scores, scores * 1, scores * 0, past + 1


def test_the_service_gives_a_colour_bundle_colour(ribbon, tmp_path):
    ribbon.frames_left = 3
    spec = VideoInput(size=16, colour=True)
    description = replace(gestlet.Recognizer.load("starter").description, input=spec, labels=("none", "up"))
    clip = Clip(np.arange(10) / 10, spec.blank(10))
    job = Job(module=Redness(), description=description, calibration=[], clips=[("up", clip)], stream=clip.data)
    bundle = tmp_path / "colour.gestlet"
    export_bundle(job, bundle, precision="float")
    with pytest.raises(InputError, match="timed out"):
        serve(bundle, f"up = [{sys.executable!r}]", tmp_path, "picamera")
    assert ribbon.configuration["main"]["format"] == "BGR888"


@pytest.mark.parametrize(
    ("actions", "message"),
    [
        ('up = ["pinctlr", "set"]', "'pinctlr', which is no program"),
        ('up = "echo up"', "must be a list"),
        ('up = ["echo", 17]', "must be a list"),
        (f"upp = [{sys.executable!r}]", "no gesture 'upp'"),
        ("up = [echo]", "cannot be read"),
        ("", "holds no action"),
    ],
)
def test_the_service_refuses_a_misspelt_action_before_it_opens_the_camera(ribbon, tmp_path, actions, message):
    with pytest.raises(InputError, match=message):
        serve("starter", actions, tmp_path, "picamera")
    assert ribbon.configuration is None
