"""Props that are cut from openly licensed photos, so that a model has seen real faces, hands and rooms.

Each kind is shown both where somebody gestures and where nobody does. So looking real tells nothing.
"""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import cv2
import numpy as np
import typer
from numpy.random import Generator

from gestlet.arrays import Array
from gestlet_training.rendering import sprites, textures
from gestlet_training.rendering.props import MIN_SHIRT_CONTRAST, Props
from gestlet_training.rendering.sprites import Sprite

Kept = TypeVar("Kept")

_PORTRAITS = "congress-images-225x275/images"
_HANDS = "Sign-Language-Digits-Dataset/Dataset"
_ROOMS = "custom-gesture-dataset/dataset/photos/body"  # whoever is in these stands far back
_PEOPLE = "custom-gesture-dataset/dataset/photos/hand"
_EVERY_NTH_ROOM = 25  # those two are frames of video, and much alike
_ROOM_SCALE = 0.6

_ROOM_CHANCE = 0.25
_PORTRAIT_CHANCE = 0.6
_HAND_CHANCE = 0.35
_SLEEVE_CHANCE = 0.45

# A portrait is shrunk to this size. Its head is then as long as this, from the crown to the neck.
_PORTRAIT_SIZE = (90, 110)
_HEAD_PX = 80
_FOREARM_LENGTHS = 4  # of the hand, so that the arm's end lies outside the frame


class Photographed(Props):
    def __init__(self, sets: Path) -> None:
        """`sets` holds a clone of each set."""
        self._portraits = _read(sets / _PORTRAITS, 1, _shrunk_portrait)
        self._rooms = _read(sets / _ROOMS, _EVERY_NTH_ROOM, _shrunk_room)
        self._people = self._rooms + _read(sets / _PEOPLE, _EVERY_NTH_ROOM, _shrunk_room)
        self._busts = [bust for bust in map(_bust, self._portraits) if bust]
        self._hands = [hand for hand in _read(sets / _HANDS, 1, _cut_out_hand) if hand is not None]

    def picture(self, rng: Generator) -> Array:
        """Return a whole grey photo of somebody."""
        photos = self._portraits if rng.integers(2) else self._people
        return _grey(photos[rng.integers(len(photos))])[:, :: rng.choice([-1, 1])].astype(np.uint8)

    def room(self, rng: Generator) -> Array:
        if rng.random() >= _ROOM_CHANCE:
            return super().room(rng)
        photo = _grey(self._rooms[rng.integers(len(self._rooms))])[:, :: rng.choice([-1, 1])]
        side = int(rng.integers(2 * len(photo) // 3, len(photo)))
        top, left = (int(rng.integers(length - side)) for length in photo.shape)
        room = cv2.resize(photo[top : top + side, left : left + side], (textures.ROOM_SIZE,) * 2)
        return np.asarray(_toned(room, float(np.median(room[::8, ::8])), rng.uniform(40, 200)))

    def upper_body(self, rng: Generator, tone: float) -> tuple[Array, Sprite, Sprite]:
        if rng.random() >= _PORTRAIT_CHANCE:
            return super().upper_body(rng, tone)
        bust = self._busts[rng.integers(len(self._busts))]
        order = rng.choice([-1, 1])
        face = bust.grey[40:65, 33:57]
        grey = _toned(bust.grey[:, ::order], float(np.median(face)), tone)
        jacket_tone = float(np.median(grey[-8:][bust.alpha[-8:, ::order] > 0]))
        if abs(jacket_tone - tone) < MIN_SHIRT_CONTRAST:
            return super().upper_body(rng, tone)
        cloth = textures.cloth(rng, *sprites.TORSO_SIZE)
        shirt = (cloth - cloth.mean()) * rng.uniform(0.2, 1) + jacket_tone
        head = Sprite(grey, np.ascontiguousarray(bust.alpha[:, ::order]), bust.anchor, bust.length)
        return shirt, sprites.torso(rng, shirt), head

    def hand(self, seed: int, tone: float, drawn: Callable[[], Sprite], *, forearm: bool) -> Sprite:
        rng = np.random.default_rng(seed)
        if rng.random() >= _HAND_CHANCE:
            return drawn()
        grey, alpha = self._hands[rng.integers(len(self._hands))][:, :, :: rng.choice([-1, 1])]
        grey = _toned(grey, float(np.median(grey[alpha > 0.5])), tone)
        length = len(grey)
        if forearm:
            grey, alpha = (np.pad(plane, [(0, _FOREARM_LENGTHS * length), (0, 0)], "edge") for plane in (grey, alpha))
            if rng.random() < _SLEEVE_CHANCE:
                grey[length:] = textures.cloth(rng, *grey[length:].shape)
        wrist_x = float(alpha[length - 1] @ np.arange(alpha.shape[1]) / alpha[length - 1].sum())
        return Sprite(grey, np.ascontiguousarray(alpha), complex(wrist_x, 0), 0.9 * length)


def _read(folder: Path, every: int, prepare: Callable[[Array], Kept]) -> list[Kept]:
    paths = sorted(path for path in folder.rglob("*") if path.suffix.lower() == ".jpg")
    if not paths:
        raise typer.BadParameter(f"{folder} holds no photos. Clone the sets that docs/development.md names.")
    return [prepare(np.asarray(cv2.imread(str(path)))) for path in paths[::every]]


def _shrunk_portrait(photo: Array) -> Array:
    return np.asarray(cv2.resize(photo, _PORTRAIT_SIZE, interpolation=cv2.INTER_AREA))


def _shrunk_room(photo: Array) -> Array:
    return np.asarray(cv2.resize(photo, None, fx=_ROOM_SCALE, fy=_ROOM_SCALE, interpolation=cv2.INTER_AREA))


def _grey(photo: Array) -> Array:
    return np.asarray(cv2.cvtColor(photo, cv2.COLOR_BGR2GRAY), np.float32)


def _toned(grey: Array, now: float, wanted: float) -> Array:
    """Bend the tones so that `now` becomes `wanted`, while black and white stay."""
    gamma = np.log(wanted / 256) / np.log(max(now, 1) / 256)
    return np.ascontiguousarray(256 * (grey / 256) ** np.float32(np.clip(gamma, 0.3, 4)), np.float32)


def _largest_blob(mask: Array) -> Array:
    """Return it with its holes filled, as floats."""
    outlines, _ = cv2.findContours(mask.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    blob = np.zeros(mask.shape, np.float32)
    if outlines:
        cv2.fillPoly(blob, [max(outlines, key=cv2.contourArea)], 1)
    return blob


def _bust(portrait: Array) -> Sprite | None:
    """Cut the head and shoulders from a blue backdrop; None if the portrait has another."""
    blue, _, red = portrait.astype(np.float32).transpose(2, 0, 1)
    is_backdrop = (blue - red > 18) & (blue > 85)
    if is_backdrop[:50, :8].mean() < 0.95 or is_backdrop[:50, -8:].mean() < 0.95:
        return None
    mask = _largest_blob(~is_backdrop)
    if mask[-8:].mean() < 0.6:  # a blue jacket went with the backdrop
        return None
    height, width = mask.shape
    crown = int(mask.any(1).argmax())
    fading = _fade(width, 12) * _fade(2 * height, 14)[height:, None]  # into the drawn torso
    return Sprite(_grey(portrait), cv2.GaussianBlur(mask, (3, 3), 0.7) * fading, complex(width / 2, crown), _HEAD_PX)


@functools.cache
def _fade(length: int, over: int) -> Array:
    """Ones that fall to nearly 0 at both ends."""
    from_end = np.minimum(np.arange(length), np.arange(length)[::-1]) + 1
    return np.asarray((from_end / over).clip(max=1), np.float32)


def _cut_out_hand(photo: Array) -> Array | None:
    """Return the grey and the alpha [2, H, W] of a hand before a white wall, from fingertips to wrist."""
    photo = cv2.resize(photo, (64, 64), interpolation=cv2.INTER_AREA)
    blue, _, red = photo.astype(np.float32).transpose(2, 0, 1)
    mask = _largest_blob(red - blue > 0.2 * red)
    rows = np.flatnonzero(mask.any(1))
    if not 0.1 < mask.mean() < 0.35 or len(rows) < 45 or mask[rows[-1] - 5].sum() < 8:
        return None
    planes = np.stack([_grey(photo), cv2.GaussianBlur(mask, (3, 3), 0.55)])
    return planes[:, rows[0] : rows[-1] - 4]
