"""Webcams through OpenCV, and the Raspberry Pi's ribbon camera through Picamera2."""

import functools
import logging
import os
import sys
import time
from collections.abc import Generator
from typing import Any

import numpy as np

from gestlet.clock import Seconds
from gestlet.errors import InputError, MissingExtraError, require
from gestlet.pixels import RGB, FrameFormat
from gestlet.sources.frame import Frame
from gestlet.sources.newest import newest

_GRAY = FrameFormat(pixel_format="gray")
_RATE = 30
_PERMISSION_WAIT_S = 30  # long enough to read macOS's question and answer it
_PERMISSION_POLL_S = 1.0
_WHOLE_VIEW = 0.95  # of the widest mode's area; binned modes leave out a few pixels at the edges

_logger = logging.getLogger("gestlet")


def webcam(index: int, size: tuple[int, int] | int) -> Generator[Frame, None, None]:
    cv2 = require("cv2", "camera")
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)  # a failure is reported below, once
    capture = _open_webcam(cv2, index)
    # A webcam does not tell its shape. Every one has 4:3 modes.
    width, height = (size, size * 3 // 4) if isinstance(size, int) else size
    capture.set(cv2.CAP_PROP_FRAME_WIDTH, width)
    capture.set(cv2.CAP_PROP_FRAME_HEIGHT, height)

    def read() -> Generator[Frame, None, None]:
        began_s = time.monotonic()
        try:
            while True:
                grabbed, bgr = capture.read()
                if not grabbed:
                    break
                yield Frame(
                    Seconds(time.monotonic() - began_s), functools.partial(cv2.cvtColor, bgr, cv2.COLOR_BGR2RGB)
                )
        finally:
            capture.release()
        raise InputError(
            f'Camera {index} gives no more frames. Check its cable; for a Raspberry Pi ribbon camera, use "picamera".'
        )

    yield from newest(read(), f"Camera {index}")


def _open_webcam(cv2: Any, index: int) -> Any:
    capture = cv2.VideoCapture(index)
    # On its first use on macOS, OpenCV asks for permission and fails without waiting for the answer.
    if sys.platform == "darwin" and not capture.isOpened():
        _logger.warning("Waiting up to %d s for camera %d. If macOS asks, allow access.", _PERMISSION_WAIT_S, index)
        deadline_s = time.monotonic() + _PERMISSION_WAIT_S
        while not capture.isOpened() and time.monotonic() < deadline_s:
            time.sleep(_PERMISSION_POLL_S)
            capture = cv2.VideoCapture(index)
    if not capture.isOpened():
        raise InputError(
            f"Camera {index} cannot be opened. Check the index, the system's camera permission, "
            "and that no other program is using it."
        )
    return capture


def picamera(size: tuple[int, int] | int, gray: bool) -> Generator[Frame, None, None]:
    os.environ.setdefault("LIBCAMERA_LOG_LEVELS", "*:ERROR")  # or it prints a page each time that it starts
    try:
        from picamera2 import Picamera2
    except ImportError as error:
        raise MissingExtraError(
            f"The ribbon camera needs Picamera2 ({error}). Run `sudo apt install python3-picamera2`, "
            "and make your environment with `python3 -m venv --system-site-packages`."
        ) from error
    if not Picamera2.global_camera_info():
        raise InputError("Picamera2 finds no camera. Check the ribbon cable, and try `rpicam-hello --list-cameras`.")

    def read() -> Generator[Frame, None, None]:
        try:
            with Picamera2() as camera:
                width, height = _start_picamera(camera, size, gray)
                while True:
                    (array,), metadata = camera.capture_arrays(["main"])
                    picture = array[:height, :width]  # without the chroma planes and the rows' padding
                    time_s = Seconds(metadata["SensorTimestamp"] / 1e9)
                    yield Frame(time_s, functools.partial(np.asarray, picture), _GRAY if gray else RGB)
        except RuntimeError as error:
            raise InputError(
                f"The ribbon camera cannot be used ({error}). Only one program can have it at a time: stop any other, "
                "such as the service, with `systemctl --user stop gestlet`."
            ) from error

    yield from newest(read(), "The ribbon camera")


def _start_picamera(camera: Any, size: tuple[int, int] | int, gray: bool) -> tuple[int, int]:
    """Return the width and height that the camera settles on."""
    mode = _whole_view_mode(camera.sensor_modes)
    if isinstance(size, int):  # any other shape than the sensor's is cut out of its middle
        sensor_width, sensor_height = mode["size"]
        size = size, 2 * round(size * sensor_height / sensor_width / 2)
    # The preview configuration has full-range luma; the video one has not.
    configuration = camera.create_preview_configuration(
        # libcamera names formats from the last byte, so BGR888 lies in memory as R, G, B.
        main={"size": size, "format": "YUV420" if gray else "BGR888"},
        sensor={"output_size": mode["size"], "bit_depth": mode["bit_depth"]},
        controls={"FrameRate": _RATE},
    )
    camera.configure(configuration)
    camera.start()
    width, height = camera.camera_configuration()["main"]["size"]
    return width, height


def _whole_view_mode(modes: list[dict[str, Any]]) -> dict[str, Any]:
    """The quickest mode that reads the whole sensor. For a small picture, libcamera would pick one that crops."""

    def area(mode: dict[str, Any]) -> int:
        _, _, width, height = mode["crop_limits"]
        return int(width * height)

    widest = max(map(area, modes))
    return max((mode for mode in modes if area(mode) >= _WHOLE_VIEW * widest), key=lambda mode: mode["fps"])
