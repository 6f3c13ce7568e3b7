"""Network cameras on loopback, which can hang up, stall and return: MediaMTX for RTSP and HLS, and one for MJPEG."""

import contextlib
import http.server
import itertools
import json
import signal
import socket
import subprocess
import threading
import time
from collections import deque
from fractions import Fraction

import av
import cv2

PASSWORD = "s3cret"


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, seconds=60):
    deadline_s = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline_s, f"still waiting after {seconds} s"
        time.sleep(0.05)


class Scene:
    """What stands before the camera: the last picture, until it is given more to play."""

    def __init__(self, picture, rate):
        self.rate = rate
        self._picture = picture
        self._to_play = deque()

    def play(self, pictures):
        self._to_play.extend(pictures)
        wait_until(lambda: not self._to_play)

    def jump_to(self, picture):
        self._picture = picture

    def film(self):
        began_s = time.monotonic()
        for index in itertools.count():
            time.sleep(max(began_s + index / self.rate - time.monotonic(), 0))
            if self._to_play:
                self._picture = self._to_play.popleft()
            yield self._picture


class MjpegCamera:
    def __init__(self, scene, folder):
        self.scene = scene
        self.cuts = deque()
        """For each of the next frames, how it is cut: `short` with a length to match, or `overstated`."""
        self._port = free_port()
        self.address = f"http://admin:{PASSWORD}@127.0.0.1:{self._port}/video?key={PASSWORD}"

    def start(self):
        camera = self
        self._stalled = False
        self._hung_up = hung_up = threading.Event()

        class Handler(http.server.BaseHTTPRequestHandler):
            def do_GET(self):
                self.send_response(200)
                self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
                self.end_headers()
                with contextlib.suppress(OSError):
                    for picture in camera.scene.film():
                        if hung_up.is_set():
                            return
                        if not camera._stalled:
                            self.wfile.write(camera._part(picture))

            def log_message(self, *_):
                pass

        self._server = http.server.ThreadingHTTPServer(("127.0.0.1", self._port), Handler)
        threading.Thread(target=self._server.serve_forever, daemon=True).start()

    def _part(self, picture):
        jpeg = cv2.imencode(".jpg", picture[..., ::-1])[1].tobytes()
        cut = self.cuts.popleft() if self.cuts else None
        sent = jpeg[: len(jpeg) // 2] if cut else jpeg
        length = len(jpeg) if cut == "overstated" else len(sent)
        return b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%s\r\n" % (length, sent)

    def stall(self):
        self._stalled = True

    def hang_up(self):
        self._hung_up.set()
        self._server.shutdown()
        self._server.server_close()


class RtspCamera:
    """MediaMTX, fed with H.264. It takes no UDP, as behind a firewall."""

    def __init__(self, scene, folder):
        self.scene = scene
        self._rtsp_port, self._hls_port = free_port(), free_port()
        self._settings = folder / "mediamtx.yml"
        self.address = f"rtsp://admin:{PASSWORD}@127.0.0.1:{self._rtsp_port}/door"
        user = {"user": "admin", "pass": PASSWORD, "permissions": [{"action": "publish"}, {"action": "read"}]}
        self.settings = dict.fromkeys(["rtmp", "webrtc", "srt"], False) | {
            "logLevel": "error",
            "authInternalUsers": [user],
            "rtspAddress": f"127.0.0.1:{self._rtsp_port}",
            "rtspTransports": ["tcp"],
            "hlsAddress": f"127.0.0.1:{self._hls_port}",
            "hlsVariant": "mpegts",
            "hlsAlwaysRemux": True,
            "paths": {"door": {}},
        }

    def start(self):
        self._settings.write_text(json.dumps(self.settings))
        self._server = subprocess.Popen(["mediamtx", self._settings], cwd=self._settings.parent)
        self._sent = 0
        self._hung_up = threading.Event()
        self._publisher = threading.Thread(target=self._publish, daemon=True)
        self._publisher.start()
        wait_until(lambda: self._sent > 4 * self.scene.rate)  # HLS needs its first segments

    def _publish(self):
        address = f"rtsp://admin:{PASSWORD}@127.0.0.1:{self._rtsp_port}/door"
        while not self._hung_up.wait(0.1):
            with (
                contextlib.suppress(av.FFmpegError),  # the server is not up yet, or is gone
                av.open(address, "w", format="rtsp", options={"rtsp_transport": "tcp"}) as output,
            ):
                options = {"preset": "ultrafast", "tune": "zerolatency", "g": str(self.scene.rate)}
                stream = output.add_stream("libx264", self.scene.rate, options=options)
                stream.codec_context.width, stream.codec_context.height = 320, 240
                for index, picture in enumerate(self.scene.film()):
                    if self._hung_up.is_set():
                        return
                    frame = av.VideoFrame.from_ndarray(picture, "rgb24")
                    frame.pts, frame.time_base = index, Fraction(1, self.scene.rate)
                    output.mux(stream.encode(frame))
                    self._sent += 1

    def stall(self):
        self._server.send_signal(signal.SIGSTOP)

    def hang_up(self):
        self._hung_up.set()
        self._server.kill()
        self._server.wait()
        self._publisher.join()


class HlsCamera(RtspCamera):
    def __init__(self, scene, folder):
        super().__init__(scene, folder)
        self.address = f"http://admin:{PASSWORD}@127.0.0.1:{self._hls_port}/door/index.m3u8"
