"""The two graphs of the hand tracker: a network each, with the geometry around it.

Both take the pixels [1, S, S, 3] of a crop, from 0 to 255, and that crop [1, 4]. They answer in the picture's pixels.
"""

import torch
from torch import Tensor, nn

from gestlet_export.tracker.geometry import (
    anchor_centres,
    channels_first,
    length,
    merge_boxes,
    to_picture,
    turned_clockwise,
)

NET_UNITS = 224
"""The landmark networks answer in pixels of MediaPipe's crop, whatever size they are given."""

_PALMS = 4  # two people's hands; the host picks among them
DEPTH_SCALE = 0.4  # MediaPipe's factor between the network's depth and the scale of x
_PALM_AND_KNUCKLES = [0, 1, 2, 3, 5, 6, 9, 10, 13, 14, 17, 18]  # the joints that stay put when fingers bend


class PalmDetector(nn.Module):
    """Finds palms. Returns their scores [4], best first, and the crop [4, 4] in which to read each hand."""

    anchors: Tensor

    def __init__(self, net: nn.Module, size: int) -> None:
        super().__init__()
        self.net, self.size = net, size
        self.register_buffer("anchors", anchor_centres(size, ((8, 2), (16, 6))), persistent=False)

    def forward(self, pixels: Tensor, crop: Tensor) -> tuple[Tensor, Tensor]:
        raw, logits = self.net(channels_first(pixels) * (1 / 255))
        # A row has a box's centre, width and height, and seven points: the wrist first and the middle knuckle third.
        raw = raw[0] / self.size
        boxes = torch.cat([raw[:, :2] + self.anchors, raw[:, 2:3], raw[:, 8:10] - raw[:, 4:6]], 1)
        scores, palms = merge_boxes(logits[0].sigmoid(), boxes, _PALMS)

        side = palms[:, 2:3]
        up = palms[:, 3:] / length(palms[:, 3:])
        # MediaPipe's crop, which the landmark network was trained on: towards the fingers, and 2.6 palms wide.
        centres = to_picture(palms[:, :2] + 0.5 * side * up, crop)
        across = to_picture(2.6 * side * turned_clockwise(up), crop) - crop[:, :2]
        return scores[:, 0], torch.cat([centres, across], 1)


class HandLandmarks(nn.Module):
    """Reads one hand.

    Returns its points [21, 3]; scores [2], the probabilities that a hand is there and that it is a right hand; and the
    crop [1, 4] in which to read it next.
    """

    def __init__(self, net: nn.Module) -> None:
        super().__init__()
        self.net = net

    def forward(self, pixels: Tensor, crop: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        raw, presence, right = self.net(channels_first(pixels) * (1 / 255))
        raw = raw.reshape(21, 3) / NET_UNITS
        places = to_picture(raw[:, :2] - 0.5, crop)
        depths = raw[:, 2:] * length(crop[:, 2:]) / DEPTH_SCALE
        return torch.cat([places, depths], 1), torch.cat([presence[0], right[0]]), crop_around_hand(places)


def crop_around_hand(places: Tensor) -> Tensor:
    """MediaPipe's crop [1, 4] for a hand's points [21, 2]: fingers up, and twice the size of the palm and knuckles."""
    knuckles = (places[5:6] + places[13:14]) / 4 + places[9:10] / 2
    towards_fingers = knuckles - places[:1]
    right = turned_clockwise(towards_fingers / length(towards_fingers))
    down = turned_clockwise(right)

    steady = torch.cat([places[joint : joint + 1] for joint in _PALM_AND_KNUCKLES])
    upright = torch.cat([(steady * right).sum(1, keepdim=True), (steady * down).sum(1, keepdim=True)], 1)
    low, high = -(-upright).amax(0, keepdim=True), upright.amax(0, keepdim=True)
    middle, extent = (low + high) / 2, high - low
    centre = middle[:, :1] * right + (middle[:, 1:] - 0.1 * extent[:, 1:]) * down
    return torch.cat([centre, 2 * extent.amax(1, keepdim=True) * right], 1)
