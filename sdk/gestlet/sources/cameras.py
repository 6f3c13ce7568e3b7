"""Webcams through OpenCV, and the Raspberry Pi's ribbon camera through Picamera2."""

import functools
import time
from collections.abc import Generator

import numpy as np

from gestlet.errors import InputError, MissingExtraError, require
from gestlet.pixels import Layout
from gestlet.sources.frame import RGB, Frame
from gestlet.sources.newest import newest

_GRAY = Layout(pixel_format="gray")


def webcam(index: int, size: tuple[int, int]) -> Generator[Frame, None, None]:
    cv2 = require("cv2", "camera")
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)  # a failure is reported below, once
    capture = cv2.VideoCapture(index)
    if not capture.isOpened():
        raise InputError(
            f"Camera {index} cannot be opened. Check the index, the system's camera permission, "
            "and that no other program is using it."
        )
    capture.set(cv2.CAP_PROP_FRAME_WIDTH, size[0])
    capture.set(cv2.CAP_PROP_FRAME_HEIGHT, size[1])

    def read() -> Generator[Frame, None, None]:
        began_s = time.monotonic()
        try:
            while (grabbed := capture.read())[0]:
                yield Frame(time.monotonic() - began_s, functools.partial(cv2.cvtColor, grabbed[1], cv2.COLOR_BGR2RGB))
        finally:
            capture.release()
        raise InputError(
            f'Camera {index} gives no more frames. Check its cable; for a Raspberry Pi ribbon camera, use "picamera".'
        )

    yield from newest(read(), f"Camera {index}")


def picamera(size: tuple[int, int], gray: bool) -> Generator[Frame, None, None]:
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
        with Picamera2() as camera:
            # libcamera names formats from the last byte, so BGR888 lies in memory as R, G, B.
            stream = {"size": size, "format": "YUV420" if gray else "BGR888"}
            # The preview configuration has full-range luma; the video one has not.
            camera.configure(camera.create_preview_configuration(main=stream, controls={"FrameRate": 30}))
            width, height = camera.camera_configuration()["main"]["size"]
            camera.start()
            while True:
                (array,), metadata = camera.capture_arrays(["main"])
                picture = array[:height, :width]  # without the chroma planes and the rows' padding
                convert = functools.partial(np.asarray, picture)
                yield Frame(metadata["SensorTimestamp"] / 1e9, convert, _GRAY if gray else RGB)

    yield from newest(read(), "The ribbon camera")
