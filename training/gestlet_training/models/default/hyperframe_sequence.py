"""The default video model: a small CNN on each hyperframe, and the causal head over its features.

A *hyperframe* is four grey frames in a row, stacked as the channels of one picture. A *spot* is a
place in the picture that the encoder learns to follow, such as the fingertips.
"""

from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from gestlet_training.models.backbones import image_network
from gestlet_training.models.default.hand_shape import SHAPE_CODE, HandShape, grid_centres
from gestlet_training.models.design import MOBILENET
from gestlet_training.models.network import CausalNetwork, padded_batch

PRETRAINED = Path(__file__).parents[2] / "weights" / "rendered-motion.safetensors"

# These sizes trade accuracy for the cost of a step. The shipped weights depend on all of them.
SIZE = 160
SPOTS = 6
_GRID = SIZE // 16  # the trunk's stride is 16
_TRUNK_CHANNELS = 64
_SPOT_CHANNELS = 32  # what is seen at one spot
APPEARANCE = 64
"""The values that tell what is seen at all spots together."""
_HEAD_WIDTH = 96

# The columns of a code: each spot's x and y, a constant 1, and the appearance. The 1 tells a real
# code from the zeros of a blank state.
_PLACES_END = 2 * SPOTS
APPEARANCE_START = _PLACES_END + 1
CODE = APPEARANCE_START + APPEARANCE

# Moves and distances are small shares of the picture. These gains make them count beside the
# appearance from the first update on.
_MOVE_GAIN = 6
_LAYOUT_GAIN = 3
_SHAPE_GAIN = 3

_MIXING = (
    (-1.0, 1.0, 0.0, 0.0),
    (0.0, -1.0, 1.0, 0.0),
    (0.0, 0.0, -1.0, 1.0),
    (0.0, 0.0, 0.0, 1.0),
)
"""One product takes the differences in a third of the time that slicing and subtracting does."""


def motion_planes(frames: Tensor, mixing: Tensor) -> Tensor:
    """Grey frames [N, 4, H, W], 0 to 255, to three differences and the last frame, each 0 to 16.

    Differences show motion to filters that know only stills. The square root evens out dim and
    bright scenes.
    """
    return (mixing @ frames.flatten(2)).abs().sqrt().reshape(frames.shape)


def _looked_up_planes(frames: Tensor) -> Tensor:
    """`motion_planes` of uint8 frames on the CPU, by table: three times as fast, and channels last."""
    # NumPy and OpenCV have no bfloat16, so the table holds each float's bits as an integer.
    if torch.is_autocast_enabled("cpu"):
        float_type, bits_type = torch.bfloat16, torch.int16
    else:
        float_type, bits_type = torch.float32, torch.int32
    roots = torch.arange(256.0).sqrt().to(float_type).view(bits_type).numpy()
    planes = torch.empty(len(frames), SIZE, SIZE, 4, dtype=bits_type)
    for target, stack in zip(planes.numpy(), frames.numpy(), strict=True):
        differences = cv2.absdiff(np.vstack(stack[1:]), np.vstack(stack[:-1])).reshape(3, SIZE, SIZE)
        cv2.LUT(cv2.merge([*differences, stack[-1]]), roots, dst=target)
    return planes.view(float_type).permute(0, 3, 1, 2)


def _convolution(channels: int, dilation: int) -> nn.Sequential:
    convolution = nn.Conv2d(channels, channels, 3, padding=dilation, dilation=dilation, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(channels), nn.ReLU())


def _stem(rgb_stem: nn.Conv2d) -> nn.Conv2d:
    """Return a first layer for four planes with a stride of 4, from the backbone's own filters."""
    stem = nn.Conv2d(4, rgb_stem.out_channels, 4, stride=4, bias=False)
    rgb_filters = functional.interpolate(rgb_stem.weight.data, size=4, mode="bilinear")
    grey_filters = rgb_filters.sum(1, keepdim=True) / 3
    stem.weight.data = torch.cat([rgb_filters, grey_filters], 1)
    return stem


class Trunk(nn.Module):
    """The backbone's first two stages behind a stem of stride 4, then three convolutions for context.

    The backbone's later stages are depthwise: they train slowly on a CPU and lose most in int8.
    """

    def __init__(self, *, imagenet: bool) -> None:
        super().__init__()
        backbone: Any = image_network(MOBILENET, imagenet=imagenet)
        self.stages = nn.Sequential(_stem(backbone.conv_stem), backbone.bn1, backbone.blocks[:2])
        self.context = nn.ModuleList(_convolution(_TRUNK_CHANNELS, dilation) for dilation in (1, 2, 1))
        self.out = nn.Conv2d(_TRUNK_CHANNELS, SPOTS + _SPOT_CHANNELS, 1)

    def freeze_early_layers(self) -> None:
        """Stop training the layers on the two finest grids.

        They take a third of the time and have little to learn.
        """
        stem_and_norm = self.stages[:2]
        first_stage = self.stages.get_submodule("2.0")
        for layers in (stem_and_norm, first_stage):
            layers.eval().requires_grad_(False)

    def forward(self, planes: Tensor) -> Tensor:
        """Planes [N, 4, 160, 160] to maps [N, C, 10, 10]: a heat map for each spot, then features."""
        x = self.stages(planes)
        for convolution in self.context:
            x = x + convolution(x)
        maps: Tensor = self.out(x)
        return maps


class HyperframeEncoder(nn.Module):
    """Hyperframes [N, 4, 160, 160] to codes [N, CODE].

    With `shapes`, SHAPE_CODE more columns tell the shape of the hand in the last frame.
    """

    centres: Tensor
    mixing: Tensor

    def __init__(self, *, imagenet: bool, shapes: bool = False) -> None:
        super().__init__()
        self.hand_shape = HandShape() if shapes else None
        self.trunk = Trunk(imagenet=imagenet).to(memory_format=torch.channels_last)
        self.describe = nn.Linear(SPOTS * _SPOT_CHANNELS, APPEARANCE)
        self.register_buffer("centres", grid_centres(_GRID), persistent=False)
        self.register_buffer("mixing", torch.tensor(_MIXING), persistent=False)

    def forward(self, frames: Tensor) -> Tensor:
        if not self.hand_shape:
            return self._motion_code(frames)
        with torch.autocast(frames.device.type, enabled=False):
            shape_code = self.hand_shape(frames[:, -1].float())
        return torch.cat([self._motion_code(frames), shape_code], 1)

    def _motion_code(self, frames: Tensor) -> Tensor:
        if not self.training:
            return self._follow_spots(self.trunk(motion_planes(frames.float(), self.mixing)))
        # The same arithmetic, arranged to train fast.
        batch = padded_batch(frames)
        planes = _looked_up_planes(batch) if batch.is_cpu else motion_planes(batch.float(), self.mixing)
        maps = self.trunk(planes)
        with torch.autocast(frames.device.type, enabled=False):  # bfloat16 would round small moves away
            # Cut with the channels last, so that the gradient keeps the trunk's memory layout.
            unpadded = maps.permute(0, 2, 3, 1)[: len(frames)].float()
            return self._follow_spots(unpadded.permute(0, 3, 1, 2))

    def _follow_spots(self, maps: Tensor) -> Tensor:
        """The trunk's maps to codes. A soft argmax keeps where things are, which pooling would not."""
        cells = maps.permute(0, 2, 3, 1).flatten(1, 2)  # [N, cells, C]
        heat = cells[..., :SPOTS].transpose(1, 2).softmax(2)  # [N, SPOTS, cells]
        places = (heat @ self.centres).flatten(1)
        appearance = self.describe((heat @ cells[..., SPOTS:]).flatten(1))
        return torch.cat([places, torch.ones_like(places[:, :1]), appearance], 1)


class SpotMotion(nn.Module):
    """Shows the head how the spots moved and how they lie to each other, but not where they are.

    So a stroke is named by its direction, and not by the side of the picture on which it starts.
    """

    def __init__(self, *, shapes: bool) -> None:
        super().__init__()
        moves = layout = 2 * SPOTS
        self.project = nn.Linear(moves + layout + APPEARANCE, _HEAD_WIDTH)
        self.hand_shape = nn.Linear(SHAPE_CODE, _HEAD_WIDTH) if shapes else None

    def forward(self, code: Tensor, previous: Tensor) -> Tensor:
        """The codes of a step and of the one before it, each [N, C], to features [N, width]."""
        moves = code[:, :_PLACES_END] - previous[:, :_PLACES_END]
        has_previous = previous[:, _PLACES_END:APPEARANCE_START]
        moves = moves * (_MOVE_GAIN * has_previous)
        places = code[:, :_PLACES_END].reshape(-1, SPOTS, 2)
        layout = (places - places.mean(1, keepdim=True)).flatten(1) * _LAYOUT_GAIN
        appearance = code[:, APPEARANCE_START:CODE]
        features: Tensor = self.project(torch.cat([moves, layout, appearance], 1))
        if self.hand_shape:
            features = features + self.hand_shape(_SHAPE_GAIN * code[:, CODE:])
        return features


def hyperframe_sequence(
    *,
    classes: int,
    window: int,
    imagenet: bool = False,
    shapes: bool = False,
    dropout: float = 0.1,
) -> CausalNetwork:
    return CausalNetwork(
        HyperframeEncoder(imagenet=imagenet, shapes=shapes),
        SpotMotion(shapes=shapes),
        code=CODE + SHAPE_CODE if shapes else CODE,
        width=_HEAD_WIDTH,
        window=window,
        classes=classes,
        dropout=dropout,
    )
