"""Has MediaPipe's full networks label photos and rendered hands. Every label here is model-labelled."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import nn

from gestlet.arrays import Array
from gestlet.engines.onnx import open_session
from gestlet_export.tracker.hand_graphs import HandLandmarks, PalmDetector
from gestlet_export.tracker.tflite_net import TfliteNet
from gestlet_training.rendering import hand_poses, hand_sprites

DIGITS = "Sign-Language-Digits-Dataset/Dataset"
RENDERED = "rendered"
PHOTO_FOLDERS = {
    DIGITS: 1,
    "First-ever-Tunisian-Sign-Language-Dataset/Data": 1,
    "custom-gesture-dataset/dataset/photos/hand": 3,
    "custom-gesture-dataset/dataset/photos/body": 8,
}
"""Each folder, and every how many photos one is taken: those of the last two are frames of video, and much alike."""

_RENDERED_HANDS = 5000
_MAX_DISAGREEMENT = 0.04  # between a crop and its mirror image, in crop widths; beyond it the teacher is guessing


@dataclass(frozen=True, slots=True)
class Hand:
    points: Array
    """[21, 3], in the picture's pixels."""
    right: float
    crop: Array


@dataclass(frozen=True, slots=True)
class Picture:
    """RGB pixels, or RGBA where the hand is cut out from its background."""

    pixels: Array
    source: str
    hands: list[Hand]
    """Those that the teacher is sure of."""
    palm_crops: Array
    """[N, 4]: wherever the teacher's detector sees a palm, right or wrong."""


def warp(pixels: Array, crop: Array, size: int, stretch: float = 1) -> Array:
    """The pixels of a crop, made `stretch` times as wide and that much less tall. The picture's edge repeats."""
    x, y, across_x, across_y = crop
    steps = np.array([[across_x, -across_y], [across_y, across_x]]) * [stretch, 1 / stretch] / size
    corner = np.array([x, y]) - steps.sum(1) * (size - 1) / 2 - 0.5  # OpenCV puts a pixel's centre at whole numbers
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    matrix = np.c_[steps, corner]
    return np.asarray(cv2.warpAffine(pixels, matrix, (size, size), flags=flags, borderMode=cv2.BORDER_REPLICATE))


class Teacher:
    """MediaPipe's full detector and landmark network, on ONNX Runtime, which runs them three times as fast as torch."""

    def __init__(self, models: Path) -> None:
        detector = TfliteNet((models / "palm_detection_full.tflite").read_bytes())
        landmarks = TfliteNet((models / "hand_landmark_full.tflite").read_bytes(), outputs=(0, 1, 2))
        self._detector = open_session(_to_onnx(PalmDetector(detector, 192), 192))
        self._landmarks = open_session(_to_onnx(HandLandmarks(landmarks), 224))

    def palm_crops(self, rgb: Array) -> Array:
        height, width = rgb.shape[:2]
        whole = np.array([width / 2, height / 2, max(width, height), 0], np.float32)
        scores, crops = self._detector.run(None, _feed(warp(rgb, whole, 192), whole))
        return np.asarray(crops[scores > 0.4])

    def read(self, rgb: Array, crop: Array) -> tuple[Hand, float]:
        """Return the hand in a crop, and the probability that there is one."""
        points, (presence, right), next_crop = self._landmarks.run(None, _feed(warp(rgb, crop, 224), crop))
        return Hand(points, float(right), next_crop[0]), float(presence)

    def label(self, rgb: Array, crop: Array) -> Hand | None:
        """Read the hand, and again in a mirror from the crop that this gives. The mean is better than either."""
        first, presence = self.read(rgb, crop)
        if presence < 0.5:
            return None
        width = rgb.shape[1]
        second, presence = self.read(cv2.flip(rgb, 1), first.crop * [-1, 1, 1, -1] + [width, 0, 0, 0])
        points = second.points * [-1, 1, 1] + [width, 0, 0]
        disagreement = np.linalg.norm((points - first.points)[:, :2], axis=1).mean() / np.hypot(*first.crop[2:])
        if presence < 0.5 or disagreement > _MAX_DISAGREEMENT:
            return None
        return Hand((first.points + points) / 2, (first.right + 1 - second.right) / 2, first.crop)


def _to_onnx(module: nn.Module, size: int) -> bytes:
    example = (torch.zeros(1, size, size, 3), torch.ones(1, 4))
    program = torch.onnx.export(module.eval(), example, input_names=["pixels", "crop"], verbose=False)
    assert program
    return bytes(program.model_proto.SerializeToString())


def _feed(pixels: Array, crop: Array) -> dict[str, Array]:
    return {"pixels": pixels[None].astype(np.float32), "crop": crop[None].astype(np.float32)}


def labelled_photos(teacher: Teacher, sets: Path, every: int = 1) -> Iterator[Picture]:
    for folder, stride in PHOTO_FOLDERS.items():
        paths = sorted(path for path in (sets / folder).rglob("*") if path.suffix.lower() == ".jpg")
        for path in paths[:: stride * every]:
            rgb = cv2.imread(str(path), cv2.IMREAD_COLOR_RGB)
            # One upright hand fills each photo of digits, so they need no detector.
            crops = np.array([[0.5, 0.5, 1.1, 0]]) * len(rgb) if folder == DIGITS else teacher.palm_crops(rgb)
            hands = [hand for crop in crops if (hand := teacher.label(rgb, crop))]
            yield Picture(_cut_out(rgb) if folder == DIGITS else rgb, folder, hands, crops)


def _cut_out(rgb: Array) -> Array:
    """The digits are shown before a white wall, and skin is redder than the wall and its shadows."""
    redness = (rgb[..., 0].astype(np.float32) - rgb[..., 2]) / (rgb[..., 0] + 20.0)
    levels = cv2.GaussianBlur((redness * 400).clip(0, 255).astype(np.uint8), (3, 3), 0)
    _, mask = cv2.threshold(levels, 0, 255, cv2.THRESH_OTSU)
    mask = cv2.morphologyEx(mask, cv2.MORPH_CLOSE, np.ones((2, 2), np.uint8))
    return np.dstack([rgb, cv2.GaussianBlur(mask, (3, 3), 0.6)])


def labelled_renderings(teacher: Teacher, rng: Generator, every: int = 1) -> Iterator[Picture]:
    """Shapes and sides that the photos lack, such as a pointing hand from behind."""
    for seed in range(_RENDERED_HANDS // every):
        pose = hand_poses.pointing(rng) if seed % 4 == 0 else hand_poses.any_pose(rng)
        sprite = hand_sprites.hand(seed, 190, pose, 64, forearm=True)
        skin = sprite.grey[..., None] * np.array([1, 0.76, 0.63]) * rng.uniform(0.95, 1.05, 3)
        rgba = np.dstack([skin, 255 * sprite.alpha]).clip(0, 255).astype(np.uint8)
        rgba = np.pad(rgba[:160], ((8, 0), (8, 8), (0, 0)))
        alpha = rgba[..., 3:] / 255
        on_a_wall = (rgba[..., :3] * alpha + np.array([70, 90, 110]) * (1 - alpha)).astype(np.uint8)
        crop = np.array([sprite.anchor.real + 8, sprite.anchor.imag + 8 + 0.55 * sprite.length, 1.5 * sprite.length, 0])
        if hand := teacher.label(on_a_wall, crop):
            yield Picture(rgba, RENDERED, [hand], crop[None])
