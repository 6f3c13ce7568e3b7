"""Real hands, as Gestlet's tracker sees them in two openly licensed photo sets. Their makers sorted the photos."""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from gestlet import HandTracker
from gestlet.arrays import Array
from gestlet.data.spans import NONE

_DIGITS = "Sign-Language-Digits-Dataset/Dataset"
_CUSTOM = "custom-gesture-dataset/dataset/photos/hand"

SIDEWAYS_THUMB = "thumb-sideways"
"""No gesture as it is. Turned by a quarter, it is a thumb up or down."""

# What each folder shows, in the labels of starter-hands.
_FOLDERS = {
    **{f"{_DIGITS}/{digit}": NONE for digit in (3, 4, 6, 7, 8)},
    f"{_DIGITS}/1": "point",
    f"{_DIGITS}/2": "victory",
    f"{_DIGITS}/5": "palm",
    f"{_DIGITS}/9": "ok",
    **{f"{_CUSTOM}/{name}": NONE for name in ("video", "video_pause")},
    **{f"{_CUSTOM}/{name}": SIDEWAYS_THUMB for name in ("left", "right")},
    **{f"{_CUSTOM}/{name}": "victory" for name in ("closer", "further")},
    f"{_CUSTOM}/down": "thumbs-down",
    f"{_CUSTOM}/emergency": "fist",
    f"{_CUSTOM}/follow": "shaka",
    f"{_CUSTOM}/palm": "palm",
    f"{_CUSTOM}/take_off": "point",
    f"{_CUSTOM}/up": "thumbs-up",
}
_MOST_PHOTOS = 140  # of each folder; the next ones add little


def photographed_hands(sets: Path) -> Iterator[tuple[str, Array]]:
    """Yield labels, each with a hand's joints [21, 3]."""
    with HandTracker() as tracker:
        for folder, label in _FOLDERS.items():
            paths = sorted((sets / folder).iterdir())
            for index in np.unique(np.linspace(0, len(paths) - 1, _MOST_PHOTOS).astype(int)):
                tracker.reset()
                hands = tracker.push(cv2.imread(str(paths[index]), cv2.IMREAD_COLOR_RGB), 0)
                if len(hands) == 1:  # of two, it is not known which shows the pose
                    yield label, hands[0].points
