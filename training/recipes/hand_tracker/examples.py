"""Turns the few people in the labelled pictures into many: other skin, light, cameras, distances and backgrounds."""

import cmath
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from gestlet.arrays import Array
from gestlet_export.tracker.hand_graphs import DEPTH_SCALE
from gestlet_training.rendering import textures
from recipes.hand_tracker.labelling import PHOTO_FOLDERS, RENDERED, Hand, Picture, Teacher, warp


@dataclass(frozen=True, slots=True, kw_only=True)
class Augmentation:
    """Each field but the last is the share of examples that get the change."""

    stray_crop: float = 0.1
    """A crop anywhere in a photo, mostly of no hand. These teach presence."""
    doubtful_palm: float = 0.05
    """A crop where the teacher's detector saw a palm, and its landmark network no sure hand."""
    bad_crop: float = 0.09
    """A crop that a quick hand has partly left. The teacher decides whether it still counts."""
    loose_crop: float = 0.2
    """Twice the usual error of place, as after a detection or at a low frame rate."""
    other_skin: float = 0.5
    """Nearly everyone in the photos has light skin."""
    own_background: float = 0.15
    rendered_background: float = 0.4
    shadow: float = 0.3
    far: float = 0.2
    motion_blur: float = 0.15
    grey: float = 0.18
    jpeg: float = 0.15
    source_shares: tuple[float, ...] = (0.26, 0.32, 0.22, 0.01, 0.19)
    """Of PHOTO_FOLDERS and then of rendered hands: by their numbers of people and shapes, not of pictures."""


@dataclass(frozen=True, slots=True)
class Example:
    pixels: Array
    points: Array
    """[21, 3], in crop widths from the top left corner."""
    presence: float
    right: float
    is_asked: bool
    """Whether the teacher saw these very pixels. Otherwise a hand is there, but may be past recognising."""


class Examples:
    """An endless supply of crops for the landmark network."""

    def __init__(self, pictures: Sequence[Picture], teacher: Teacher, size: int, rng: Generator) -> None:
        self._teacher, self._size, self._rng = teacher, size, rng
        self._shares = Augmentation()
        self._photos = [picture for picture in pictures if picture.pixels.shape[2] == 3]
        self._doubtful = [(photo, crop) for photo in self._photos if not photo.hands for crop in photo.palm_crops]
        self._hands = [
            [(picture, hand) for picture in pictures if picture.source == source for hand in picture.hands]
            for source in (*PHOTO_FOLDERS, RENDERED)
        ]

    def draw(self) -> Example:
        if self._happens(self._shares.stray_crop):
            return self._asked_of_teacher(self._filmed(self._part_of_photo()))
        if self._happens(self._shares.doubtful_palm):
            photo, crop = self._doubtful[self._rng.integers(len(self._doubtful))]
            crop = crop + self._rng.normal(0, 0.1, 4) * np.hypot(*crop[2:])
            return self._asked_of_teacher(self._filmed(warp(photo.pixels, crop, self._size).astype(np.float32)))
        hands = self._hands[self._rng.choice(len(self._hands), p=self._shares.source_shares)]
        picture, hand = hands[self._rng.integers(len(hands))]
        if self._happens(self._shares.bad_crop):
            return self._asked_of_teacher(self._of_hand(picture, hand, error=4).pixels)
        return self._of_hand(picture, hand, error=2 if self._happens(self._shares.loose_crop) else 1)

    def scene(self, size: int) -> Array:
        """A window such as the palm detector gets: some way around a hand, and upright."""
        photo = self._photos[self._rng.integers(len(self._photos))]
        height, width = photo.pixels.shape[:2]
        x, y = photo.palm_crops[0, :2] if len(photo.palm_crops) else (width / 2, height / 2)
        return warp(photo.pixels, np.array([x, y, width * self._rng.uniform(0.5, 1), 0]), size)

    def _happens(self, share: float) -> bool:
        return bool(self._rng.random() < share)

    def _asked_of_teacher(self, pixels: Array) -> Example:
        size = self._size
        hand, presence = self._teacher.read(pixels, np.array([size / 2, size / 2, size, 0]))
        return Example(pixels, hand.points * [1, 1, DEPTH_SCALE] / size, presence, hand.right, is_asked=True)

    def _of_hand(self, picture: Picture, hand: Hand, error: float) -> Example:
        rng, size = self._rng, self._size
        across = complex(*hand.crop[2:])
        centre = complex(*hand.crop[:2]) + across * complex(*rng.normal(0, 0.04 * error, 2))
        across *= cmath.exp(complex(rng.normal(0.02, 0.08 * error), rng.normal(0, 0.15 * error)))
        # A stretch gives longer and broader hands.
        stretch = float(np.exp(rng.normal(0, 0.07)))
        pixels = warp(picture.pixels, np.array([centre.real, centre.imag, across.real, across.imag]), size, stretch)
        places = (hand.points[:, 0] + 1j * hand.points[:, 1] - centre) / across
        depths = hand.points[:, 2] * DEPTH_SCALE / abs(across)
        points = np.c_[places.real / stretch + 0.5, places.imag * stretch + 0.5, depths]

        rgb = pixels[..., :3].astype(np.float32)
        is_cut_out = pixels.shape[2] == 4
        skin = pixels[..., 3:] / np.float32(255) if is_cut_out else _skin_mask(rgb, points)
        if self._happens(self._shares.other_skin):
            rgb += skin * (_other_skin(rng, rgb, float((rgb * skin).sum() / (3 * skin.sum() + 1))) - rgb)
        if is_cut_out and (picture.source == RENDERED or not self._happens(self._shares.own_background)):
            rgb += (1 - skin) * (self._background() - rgb)

        filmed, right = self._filmed(rgb), hand.right
        if self._happens(0.5):
            filmed, right = cv2.flip(filmed, 1), 1 - right
            points[:, 0] = 1 - points[:, 0]
        return Example(filmed, points, 1, right, is_asked=False)

    def _background(self) -> Array:
        """Part of a photo, with its faces and clothes, or a rendered room or cloth in any two colours."""
        rng, size = self._rng, self._size
        if self._happens(self._shares.rendered_background):
            grey = textures.room(rng)[:size, :size] if self._happens(0.6) else textures.cloth(rng, size, size)
            dark, light = rng.uniform(0, 90) + rng.normal(0, 30, 3), rng.uniform(150, 255) + rng.normal(0, 35, 3)
            return np.asarray(dark + grey[..., None] / 255 * (light - dark), np.float32).clip(0, 255)
        return self._part_of_photo()

    def _part_of_photo(self) -> Array:
        rng, size = self._rng, self._size
        photo = self._photos[rng.integers(len(self._photos))].pixels
        height, width = photo.shape[:2]
        across = cmath.rect(height * np.exp(rng.uniform(-1.7, -0.3)), rng.normal(0, 1.2))
        crop = np.array([rng.normal(0.5, 0.15) * width, rng.uniform(0.1, 0.8) * height, across.real, across.imag])
        gains = np.exp(rng.normal(0.15, 0.25) + rng.normal(0, 0.12, 3)).astype(np.float32)
        return np.asarray(warp(photo, crop, size) * gains).clip(0, 255)

    def _filmed(self, rgb: Array) -> Array:
        """Float pixels as some camera would deliver them, and as the host samples them: by the nearest pixel."""
        rng, size = self._rng, self._size
        if self._happens(self._shares.shadow):
            rgb = rgb * (1 + rng.uniform(0.1, 0.4) * np.tanh(2 * textures.clouds(rng, size, size, 70)))[..., None]
        pixels = cv2.LUT(cv2.convertScaleAbs(rgb), _tone_curves(rng))
        if self._happens(self._shares.motion_blur):
            pixels = cv2.filter2D(pixels, -1, _streak(rng))
        if self._happens(self._shares.grey):
            pixels = cv2.cvtColor(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
        if self._happens(self._shares.far):
            side = int(size * np.exp(rng.uniform(-1.1, -0.1)))
            pixels = cv2.resize(pixels, (side, side), interpolation=cv2.INTER_AREA)
        noise = rng.standard_normal((*pixels.shape[:2], 1), np.float32) * np.float32(np.exp(rng.uniform(-1.5, 1.8)))
        pixels = (pixels + noise).clip(0, 255).astype(np.uint8)
        if self._happens(self._shares.jpeg):
            encoded = cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(30, 85))])[1]
            pixels = cv2.imdecode(encoded, cv2.IMREAD_COLOR)
        return np.asarray(cv2.resize(pixels, (size, size), interpolation=cv2.INTER_NEAREST_EXACT))


def _skin_mask(rgb: Array, points: Array) -> Array:
    """[S, S, 1]: how close each pixel's colour is to the colour at the joints. Faces and arms match too."""
    columns, rows = (points[:, :2] * len(rgb)).astype(int).clip(0, len(rgb) - 1).T
    logs = np.log(cv2.blur(rgb, (3, 3)) + 12)
    difference = logs - np.median(logs[rows, columns], 0)
    red, green, blue = cv2.split(difference)
    distance = ((red - green) / 0.16) ** 2 + ((red - blue) / 0.22) ** 2 + (green / 1.0) ** 2
    return np.asarray(np.exp(-(distance**2) / 2))[..., None]


def _other_skin(rng: Generator, rgb: Array, level: float) -> Array:
    """From pale to very dark. Dark skin is redder, and keeps its highlights. `level` is the skin's mean now."""
    darkness = max(np.log((level + 1) / np.exp(rng.uniform(np.log(45), np.log(170)))), -0.6)
    gains = np.exp(-darkness * np.array([0.8, 1.0, 1.05]) + rng.normal(0, 0.04, 3)).astype(np.float32)
    highlights = np.float32(rng.uniform(0, 0.5) * darkness)
    return np.asarray(rgb * gains * (1 + highlights * (rgb[..., 1:2] / 128 - 1)))


def _tone_curves(rng: Generator) -> Array:
    """A look-up table [256, 1, 3] for exposure, white balance, contrast and haze."""
    levels = np.linspace(0, 1, 256)[:, None, None] ** np.exp(rng.normal(0, 0.2))
    gains = np.exp(rng.normal(0.03, 0.17) + rng.normal(0, 0.06, 3))
    haze = rng.uniform(0, 0.65) ** 4
    return np.asarray((255 * (haze + (1 - haze) * levels * gains)).clip(0, 255), np.uint8)


def _streak(rng: Generator) -> Array:
    """A blur kernel: a line of up to a tenth of the crop."""
    reach = cmath.rect(rng.uniform(1, 5.5), rng.uniform(0, np.pi))
    x, y = round(reach.real), round(reach.imag)
    kernel = cv2.line(np.zeros((15, 15), np.float32), (7 - x, 7 - y), (7 + x, 7 + y), 1)
    return np.asarray(kernel / kernel.sum())
