"""The networks inside a .task file, on LiteRT."""

import zipfile
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from ai_edge_litert.interpreter import Interpreter

from gestlet.arrays import Array
from gestlet.errors import GestletError
from gestlet.tracking.greeting import without_greeting
from gestlet.tracking.pruning import without_outputs


@dataclass(frozen=True, slots=True)
class Region:
    """A turned square in the picture. Points are x + iy; `side` runs along its top edge, left to right."""

    centre: complex
    side: complex

    def to_picture(self, points: Array) -> Array:
        """Map points from the region's own square, 0 to 1 on both axes."""
        return np.asarray(self.centre + (points - (0.5 + 0.5j)) * self.side)


def whole_picture(rgb: Array) -> Region:
    return Region(complex(rgb.shape[1], rgb.shape[0]) / 2, max(rgb.shape[:2]))


def sigmoid(logits: Array) -> Array:
    return np.asarray(0.5 + 0.5 * np.tanh(0.5 * logits))


class Net:
    """A model that reads one region of an RGB picture."""

    def __init__(self, model: bytes, *, signed: bool = False) -> None:
        """A `signed` model wants its input from -1 to 1, and any other from 0 to 1."""
        self._interpreter = Interpreter(model_content=model, num_threads=1)
        with without_greeting():
            self._interpreter.allocate_tensors()
        details = self._interpreter.get_input_details()[0]
        self.size, self._input, self._signed = int(details["shape"][1]), details["index"], signed
        self._outputs = [output["index"] for output in self._interpreter.get_output_details()]

    def __call__(self, rgb: Array, region: Region, border: int) -> list[Array]:
        step, corner = region.side / self.size, region.centre - region.side * (0.5 + 0.5j)
        matrix = np.array([[step.real, -step.imag, corner.real], [step.imag, step.real, corner.imag]])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        crop = cv2.warpAffine(rgb, matrix, (self.size, self.size), flags=flags, borderMode=border)
        view = self._interpreter.tensor(self._input)
        np.multiply(crop, np.float32((1 + self._signed) / 255), out=view()[0])
        if self._signed:
            view()[0] -= 1
        self._interpreter.invoke()
        return [self._interpreter.get_tensor(index)[0] for index in self._outputs]


@dataclass(frozen=True, slots=True)
class Detection:
    """A box and its key points, in the picture's pixels."""

    centre: complex
    size: float
    points: Array


class Detector:
    """A single-shot detector. `grids` gives each anchor grid's cells a side and anchors a cell."""

    def __init__(self, net: Net, grids: tuple[tuple[int, int], ...]) -> None:
        self._net = net
        self._anchors = np.concatenate(
            [
                np.repeat((np.arange(n) + 0.5 + 1j * (np.arange(n)[:, None] + 0.5)).ravel() / n, each)
                for n, each in grids
            ]
        )

    def __call__(self, rgb: Array) -> list[Detection]:
        """The detections, best first. Boxes that overlap are merged, weighted by their scores."""
        region = whole_picture(rgb)
        boxes, logits = self._net(rgb, region, cv2.BORDER_CONSTANT)
        found = np.flatnonzero(logits[:, 0] > 0)
        found = found[np.argsort(-logits[found, 0])]
        pairs = (boxes[found, ::2] + 1j * boxes[found, 1::2]) / self._net.size
        sizes, scores = pairs[:, 1].real * abs(region.side), sigmoid(logits[found, 0])
        points = region.to_picture(pairs + self._anchors[found, None])
        detections, left = [], np.ones(len(found), bool)
        while left.any():
            best = left.argmax()
            same = left & (overlap(points[:, 0], sizes, points[best, 0], sizes[best]) > 0.3)
            same[best] = True
            weights = scores[same] / scores[same].sum()
            merged = weights @ points[same]
            detections.append(Detection(merged[0], float(weights @ sizes[same]), merged[2:]))
            left &= ~same
        return detections


def overlap(centres: Array | complex, sizes: Array | float, centre: complex, size: float) -> Array:
    """Intersection over union of upright squares with one more."""
    offset, reach, most = np.subtract(centres, centre), np.add(sizes, size) / 2, np.minimum(sizes, size)
    shared = np.clip(reach - abs(offset.real), 0, most) * np.clip(reach - abs(offset.imag), 0, most)
    return np.asarray(shared / (np.square(sizes) + size**2 - shared + 1e-9))


def _members(task: Path, *names: str) -> list[bytes]:
    try:
        with zipfile.ZipFile(task) as archive:
            return [archive.read(name) for name in names]
    except (zipfile.BadZipFile, KeyError) as error:
        raise GestletError(f"{task} is not the MediaPipe model of that name ({error}). Get the file again.") from error


def hand_nets(task: Path) -> tuple[Detector, Net]:
    detector, landmarks = _members(task, "hand_detector.tflite", "hand_landmarks_detector.tflite")
    return Detector(Net(detector), ((24, 2), (12, 6))), Net(landmarks)


def body_nets(task: Path) -> tuple[Detector, Net]:
    detector, landmarks = _members(task, "pose_detector.tflite", "pose_landmarks_detector.tflite")
    # The segmentation mask takes half of the model's time, and the world landmarks are not used.
    return Detector(Net(detector, signed=True), ((28, 2), (14, 2), (7, 6))), Net(without_outputs(landmarks, {2, 4}))
