"""Writes text in any script on a picture. Places and sizes are in pixels."""

import functools
import html
import re

import numpy as np

from gestlet.arrays import Array
from gestlet.errors import require

cv2 = require("cv2", "camera")

Colour = tuple[int, int, int]

_FONT = cv2.FONT_HERSHEY_SIMPLEX
_FONT_PX = 28  # the size of a system font that matches that font at a scale of 1
# OpenCV writes only ASCII. A stretch of other words is drawn with the system's fonts, which is slow and so is kept.
_OTHER_WORDS = re.compile(r"([^\s,]*[^\x00-\x7f](?:.*[^\x00-\x7f])?[^\s,]*)")
_SVG = """<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}">
<text y="{baseline}" font-size="{size}" font-family="Noto Sans, DejaVu Sans, Segoe UI, Helvetica">{text}</text></svg>"""


def measure(text: str, scale: float) -> tuple[int, int, int]:
    """The text's length, and how far it reaches above and below its baseline."""
    (_, height), below = cv2.getTextSize("Hg", _FONT, scale, _thickness(scale))
    return sum(_length(part, scale) for part in _OTHER_WORDS.split(text)), height, below


def write(picture: Array, text: str, x: int, y: int, colour: Colour, scale: float) -> None:
    """`x` and `y` are the start of the baseline."""
    for part in _OTHER_WORDS.split(text):
        if part.isascii():
            cv2.putText(picture, part, (x, y), _FONT, scale, colour, _thickness(scale), cv2.LINE_AA)
        else:
            ink = _ink(part, _size(scale))
            _paint(picture, ink, x, y - _baseline(_size(scale)), colour)
        x += _length(part, scale)


def _thickness(scale: float) -> int:
    return 2 if scale > 1 else 1


def _size(scale: float) -> int:
    return max(round(_FONT_PX * scale), 1)


def _baseline(size: int) -> int:
    return 3 * size // 2  # with room for the marks that Thai stacks above a letter


def _length(part: str, scale: float) -> int:
    if part.isascii():
        return int(cv2.getTextSize(part, _FONT, scale, _thickness(scale))[0][0]) if part else 0
    return int(_ink(part, _size(scale)).shape[1])


@functools.lru_cache(maxsize=1024)
def _ink(text: str, size: int) -> Array:
    """How much of each pixel the text covers, from 0 to 1."""
    printable = "".join(letter for letter in text if letter.isprintable() or letter in "\u200c\u200d")
    svg = _SVG.format(
        width=2 * size * len(text), height=2 * size, baseline=_baseline(size), size=size, text=html.escape(printable)
    )
    png = require("resvg_py", "camera").svg_to_bytes(svg_string=svg)
    alpha = cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_UNCHANGED)[..., 3]
    return np.asarray(alpha[:, : np.flatnonzero(alpha.any(0)).max(initial=0) + 2] / np.float32(255))


def _paint(picture: Array, ink: Array, left: int, top: int, colour: Colour) -> None:
    ink = ink[max(-top, 0) :, max(-left, 0) :]
    patch = picture[max(top, 0) :, max(left, 0) :][: ink.shape[0], : ink.shape[1]]
    cover = ink[: patch.shape[0], : patch.shape[1], None]
    patch[:] = patch * (1 - cover) + np.array(colour) * cover
