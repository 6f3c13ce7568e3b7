"""`gestlet run` on live cameras that misbehave. These play in real time."""

import contextlib
import functools
import http.server
import itertools
import json
import os
import signal
import ssl
import subprocess
import threading
import time

import numpy as np
import pytest
from servers import PASSWORD, HlsCamera, MjpegCamera, RtspCamera, Scene, wait_until

import gestlet
import made
from gestlet.clock import MAX_GAP_S
from gestlet.sources import network
from gestlet_demo.commands import SAMPLE
from support import COMMAND, heed_signals, refusal

GESTURES = ["left", "right", "up", "down", "circle"]
CAMERAS = pytest.mark.parametrize("kind", [RtspCamera, MjpegCamera, HlsCamera])
RATE = 10


@pytest.fixture(scope="module")
def sample():
    """The sample clip at RATE, cut after each of its five gestures."""
    recognizer, parts = gestlet.Recognizer.load("starter"), [[]]
    cut_s, due_s = np.inf, 0
    for frame in gestlet.frames(SAMPLE):
        if recognizer.push_frame(frame).event:
            cut_s = frame.time_s + 0.5
        if frame.time_s > cut_s:
            parts, cut_s = [*parts, []], np.inf
        if frame.time_s > due_s - 0.01:
            height, width = frame.pixels.shape[:2]
            parts[-1].append(frame.pixels[np.arange(240) * height // 240][:, np.arange(320) * width // 320].copy())
            due_s += 1 / RATE
    return dict(zip(GESTURES, parts, strict=False))


@contextlib.contextmanager
def running(kind, sample, folder, **settings):
    camera = kind(Scene(sample["left"][0], RATE), folder)
    if settings:
        camera.settings |= settings
    camera.start()
    try:
        yield camera
    finally:
        camera.hang_up()


class Run(contextlib.AbstractContextManager):
    """`gestlet run` in a process of its own. It saves a video, which shows when the first frame has come."""

    def __init__(self, address, folder, **environment):
        self.video, self._out, self._errors = (folder / name for name in ("run.mp4", "out", "errors"))
        with self._out.open("w") as out, self._errors.open("w") as errors:
            arguments = ["run", "starter", address, "--json", "--save", self.video]
            self.process = subprocess.Popen(
                [*COMMAND, *arguments], stdout=out, stderr=errors, env=os.environ | environment, preexec_fn=heed_signals
            )

    def __enter__(self):
        wait_until(lambda: self.video.exists() or self.process.poll() is not None)
        assert self.process.poll() is None, self.notices
        time.sleep(1)
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()

    @property
    def events(self):
        return [json.loads(line) for line in self._out.read_text().splitlines()]

    @property
    def notices(self):
        return self._errors.read_text().splitlines()

    def count(self, words):
        return sum(words in notice for notice in self.notices)


@CAMERAS
def test_a_run_outlives_a_camera_that_hangs_up_stalls_and_returns(kind, sample, tmp_path):
    with running(kind, sample, tmp_path) as camera, Run(camera.address, tmp_path) as run:
        camera.scene.play(sample["left"])
        wait_until(lambda: len(run.events) == 1)

        camera.hang_up()
        wait_until(lambda: run.count("Reconnecting") == 1)
        camera.scene.jump_to(sample["right"][-1])  # the hand has crossed the picture unseen
        camera.start()
        wait_until(lambda: run.count("is back") == 1)
        camera.scene.play(sample["up"])
        wait_until(lambda: len(run.events) == 2)

        camera.stall()
        wait_until(lambda: run.count("Reconnecting") == 2)
        camera.hang_up()
        camera.scene.jump_to(sample["down"][-1])
        camera.start()
        wait_until(lambda: run.count("is back") == 2)
        camera.scene.play(sample["circle"])
        wait_until(lambda: len(run.events) == 3)

        run.process.terminate()
        assert run.process.wait(20) == 0
    assert [event["label"] for event in run.events] == ["left", "up", "circle"]
    times_s = [event["time_s"] for event in run.events]
    assert times_s == sorted(times_s) and times_s[2] - times_s[1] > network.STALL_S
    assert len(run.notices) == 5 and PASSWORD not in "".join(run.notices)
    assert max(frame.time_s for frame in gestlet.frames(run.video)) >= times_s[2] - 0.01


def test_live_hls_loses_no_gesture_to_its_bursts(sample, tmp_path):
    with running(HlsCamera, sample, tmp_path, hlsSegmentDuration="2s") as camera, Run(camera.address, tmp_path) as run:
        camera.scene.play(itertools.chain(*sample.values()))
        wait_until(lambda: len(run.events) == 5, 20)
    assert [event["label"] for event in run.events] == GESTURES and not run.notices


def test_hls_that_is_joined_again_does_not_repeat_a_gesture(sample, tmp_path, monkeypatch):
    """The connection fails while the server goes on, so the playlist still lists what was seen."""
    pictures, failing = network._Camera._pictures, threading.Event()

    def until_failure(*arguments):
        for picture in pictures(*arguments):
            yield picture
            if failing.is_set():
                failing.clear()
                return

    monkeypatch.setattr(network._Camera, "_pictures", until_failure)
    recognizer, events = gestlet.Recognizer.load("starter"), []
    with (
        running(HlsCamera, sample, tmp_path, hlsSegmentDuration="2s") as camera,
        contextlib.closing(gestlet.frames(camera.address)) as source,
    ):
        next(source)
        threading.Thread(target=camera.scene.play, args=[sample["left"]]).start()
        for frame in source:
            if event := recognizer.push_frame(frame).event:
                events.append(event)
                failing.set()
            if frame.time_s > (events[0].time_s + 8 if events else 40):
                break
    assert [event.label for event in events] == ["left"] and not failing.is_set()


def test_mjpeg_has_its_true_times_and_skips_a_cut_jpeg(sample, tmp_path, caplog):
    with running(MjpegCamera, sample, tmp_path) as camera, contextlib.closing(gestlet.frames(camera.address)) as source:
        whole = next(source).pixels
        camera.cuts.extend([None, "short", None, None, "overstated"])
        frames = [(frame.time_s, frame.pixels) for frame in itertools.islice(source, 30)]
    assert np.median(np.diff([time_s for time_s, _ in frames])) == pytest.approx(1 / RATE, rel=0.2)
    assert all(np.array_equal(pixels, whole) for _, pixels in frames)
    assert not camera.cuts and not caplog.text


def test_a_quick_reconnect_still_starts_a_new_stream(sample, tmp_path):
    with running(MjpegCamera, sample, tmp_path) as camera, contextlib.closing(gestlet.frames(camera.address)) as source:
        times_s = [next(source).time_s]
        camera.hang_up()
        camera.start()
        times_s += [frame.time_s for frame in itertools.islice(source, 10)]
    assert min(np.diff(times_s)) > 0 and max(np.diff(times_s)) > MAX_GAP_S


def test_a_run_can_be_stopped_while_its_camera_is_away(sample, tmp_path):
    with running(MjpegCamera, sample, tmp_path) as camera, Run(camera.address, tmp_path) as run:
        camera.hang_up()
        wait_until(lambda: run.count("Reconnecting"))
        run.process.send_signal(signal.SIGINT)
        assert run.process.wait(20) == 0
    assert sum(1 for _ in gestlet.frames(run.video)) >= RATE // 2


@CAMERAS
def test_a_camera_that_is_off_at_the_start_is_an_error(kind, sample, tmp_path):
    message = refusal("run", "starter", kind(Scene(sample["left"][0], RATE), tmp_path).address)
    assert "127.0.0.1" in message and "camera is on" in message and PASSWORD not in message


def test_a_wrong_password_is_an_error(sample, tmp_path):
    with running(RtspCamera, sample, tmp_path) as camera:
        assert "401" in refusal("run", "starter", camera.address.replace(PASSWORD, "wrong"))


@pytest.fixture
def certificate(tmp_path):
    """One that nobody has signed, with its key beside it."""
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -addext subjectAltName=DNS:localhost"
    files = ["-keyout", tmp_path / "key.pem", "-out", tmp_path / "certificate.pem"]
    subprocess.run([*request.split(), *files], check=True, capture_output=True)
    return tmp_path / "certificate.pem"


def test_hls_over_https_is_read_with_a_trusted_certificate_and_only_then(sample, certificate, tmp_path):
    secured = {"hlsEncryption": True, "hlsServerKey": str(tmp_path / "key.pem"), "hlsServerCert": str(certificate)}
    with running(HlsCamera, sample, tmp_path, **secured) as camera:
        address = camera.address.replace("http:", "https:").replace("127.0.0.1", "localhost")
        assert "SSL_CERT_FILE" in refusal("run", "starter", address)
        with Run(address, tmp_path, SSL_CERT_FILE=str(certificate)) as run:
            camera.hang_up()
            wait_until(lambda: run.count("Reconnecting"))
            camera.start()
            wait_until(lambda: run.count("is back"))
            camera.scene.play(sample["left"])
            wait_until(lambda: run.events, 20)
    assert [event["label"] for event in run.events] == ["left"] and len(run.notices) == 2, run.notices


def test_a_file_over_https_is_read_with_a_trusted_certificate_and_only_then(certificate, tmp_path, monkeypatch):
    made.save_video(tmp_path / "clip.mp4", [(np.zeros((48, 64, 3), np.uint8), index / 30) for index in range(5)])
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, tmp_path / "key.pem")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"https://localhost:{server.server_port}/clip.mp4"
        assert "SSL_CERT_FILE" in refusal("run", "starter", address)
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        assert len(list(gestlet.frames(address))) == 5
        server.shutdown()
