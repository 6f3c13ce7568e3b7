"""A window on the screen."""

import os
import sys

from gestlet.arrays import Array
from gestlet.errors import InputError, require

QUIT = "q"

_ESCAPE = 27


def has_screen() -> bool:
    """On Linux, opening a window without a display would abort the process."""
    return sys.platform != "linux" or bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))


class Window:
    """Import OpenCV before PyAV. On Linux both bundle libxcb-shm under one name, and with PyAV's a window hangs."""

    def __init__(self, title: str) -> None:
        if not has_screen():
            raise InputError("There is no screen for a window. Run this on a desktop; `run` can also --save a video.")
        self._cv2 = require("cv2", "camera")
        self._title = title
        self._cv2.namedWindow(title, self._cv2.WINDOW_AUTOSIZE | self._cv2.WINDOW_GUI_NORMAL)

    def show(self, rgb: Array) -> str:
        """Return the key pressed since the last call, or "". Escape and closing the window give QUIT."""
        cv2 = self._cv2
        cv2.imshow(self._title, cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR))
        key = cv2.waitKey(1)
        if key == _ESCAPE or self._is_closed():
            return QUIT
        return chr(key).lower() if 0 < key < 128 else ""

    def _is_closed(self) -> bool:
        if (
            sys.platform == "darwin"
        ):  # there, OpenCV's windows cannot be closed, and one that is not visible is minimised
            return False
        return bool(self._cv2.getWindowProperty(self._title, self._cv2.WND_PROP_VISIBLE) == 0)

    def close(self) -> None:
        self._cv2.destroyAllWindows()
        self._cv2.waitKey(1)
