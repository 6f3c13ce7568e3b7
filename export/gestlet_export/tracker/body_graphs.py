"""The two graphs of the body tracker, around the networks of MediaPipe's Pose Landmarker.

They take and return what the hand tracker's graphs do.
"""

import zipfile
from pathlib import Path

import torch
from torch import Tensor, nn

from gestlet.errors import GestletError
from gestlet.skeletons import MEDIAPIPE_33
from gestlet_export.tracker.geometry import (
    anchor_centres,
    channels_first,
    length,
    merge_boxes,
    to_picture,
    turned_clockwise,
)
from gestlet_export.tracker.tflite_net import TfliteNet

_JOINTS = len(MEDIAPIPE_33)
_POINTS = _JOINTS + 2  # two more say where to look next: between the hips, and above the head
_HEAT_CELLS = 64
_HEAT_REACH = 3.5  # MediaPipe refines a point within 7×7 cells


class BodyDetector(nn.Module):
    """Finds a person. Returns a score [1], and the crop [1, 4] in which to read the body."""

    anchors: Tensor

    def __init__(self, net: TfliteNet) -> None:
        super().__init__()
        self.net, self.size = net, net.input_size
        self.register_buffer("anchors", anchor_centres(self.size, ((8, 2), (16, 2), (32, 6))), persistent=False)

    def forward(self, pixels: Tensor, crop: Tensor) -> tuple[Tensor, Tensor]:
        raw, logits = self.net(channels_first(pixels) * (2 / 255) - 1)
        # A row has the face's centre, width and height, then the point between the hips and one above the head.
        raw = raw[0] / self.size
        face, hips, top = (raw[:, column : column + 2] + self.anchors for column in (0, 4, 6))
        scores, people = merge_boxes(logits[0].sigmoid(), torch.cat([face, raw[:, 2:3], hips, top], 1), 1)
        return scores[:, 0], _crop_around_body(to_picture(people[:, 3:5], crop), to_picture(people[:, 5:7], crop))


class BodyLandmarks(nn.Module):
    """Reads one body.

    Returns its points [33, 3]; scores [34], the probabilities that a body is there and that each joint is visible; and
    the crop [1, 4] in which to read it next.
    """

    def __init__(self, net: TfliteNet) -> None:
        super().__init__()
        self.net, self.size = net, net.input_size

    def forward(self, pixels: Tensor, crop: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        raw, presence, heat = self.net(channels_first(pixels) * (1 / 255))
        raw = raw.reshape(-1, 5)[:_POINTS]  # x, y, depth, visibility and presence
        places = to_picture(_refined(raw[:, :2] / self.size, heat[0, :_POINTS]) - 0.5, crop)
        depths = raw[:, 2:3] / self.size * length(crop[:, 2:])
        scores = torch.cat([presence.reshape(1), raw[:_JOINTS, 3].sigmoid()])
        next_crop = _crop_around_body(places[_JOINTS : _JOINTS + 1], places[_JOINTS + 1 :])
        return torch.cat([places, depths], 1)[:_JOINTS], scores, next_crop


def _crop_around_body(hips: Tensor, above_head: Tensor) -> Tensor:
    """MediaPipe's crop: upright, centred on the hips, with a quarter to spare."""
    return torch.cat([hips, 2.5 * turned_clockwise(above_head - hips)], 1)


def _refined(places: Tensor, heat: Tensor) -> Tensor:
    """Move each point [N, 2], 0 to 1 in the crop, to the centre of its heat map [N, 64, 64] nearby, if that is sure."""
    cells = torch.arange(_HEAT_CELLS, dtype=torch.float32)
    is_near = ((cells + 0.5 - places[:, :, None] * _HEAT_CELLS).abs() < _HEAT_REACH).float()
    weights = heat.sigmoid() * is_near[:, 0, None, :] * is_near[:, 1, :, None]
    by_axis = torch.cat([weights.sum(1, keepdim=True), weights.sum(2)[:, None]], 1)
    centres = (by_axis * cells).sum(2) / (by_axis.sum(2) + 1e-9) / _HEAT_CELLS

    is_inside = ((places - 0.5).abs().amax(1, keepdim=True) < 0.5).float()
    is_sure = (weights.reshape(len(places), -1).amax(1, keepdim=True) >= 0.5).float()
    return places + is_inside * is_sure * (centres - places)


def body_modules(task: Path) -> tuple[BodyDetector, BodyLandmarks]:
    """Convert a Pose Landmarker's .task file."""
    try:
        with zipfile.ZipFile(task) as archive:
            detector = archive.read("pose_detector.tflite")
            landmarks = archive.read("pose_landmarks_detector.tflite")
    except (zipfile.BadZipFile, KeyError) as error:
        raise GestletError(f"{task} is not MediaPipe's Pose Landmarker ({error}). Get the file again.") from error
    # The outputs left out are the world landmarks and the segmentation mask, which takes half of the time.
    return BodyDetector(TfliteNet(detector)), BodyLandmarks(TfliteNet(landmarks, outputs=(0, 1, 3)))
