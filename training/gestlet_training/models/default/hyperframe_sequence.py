"""The default video model: a small CNN on each hyperframe, and the causal head over its features."""

from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from torch import Tensor, nn

from gestlet_training.models.backbones import image_network
from gestlet_training.models.default.hand_shape import SHAPE_CODE, HandShape
from gestlet_training.models.design import MOBILENET
from gestlet_training.models.network import CausalNetwork

PRETRAINED = Path(__file__).parents[2] / "weights" / "rendered-motion.safetensors"
SIZE = 160
SPOTS = 6
"""Places in the picture that the encoder learns to follow."""
CODE = 2 * SPOTS + 1 + 64

_GRID = SIZE // 16
_DESCRIPTOR = 32
_WIDTH = 96


def motion_planes(frames: Tensor, mixing: Tensor) -> Tensor:
    """Grey frames [N, 4, H, W], 0 to 255, to three differences and the last frame, each from 0 to 16.

    Differences show motion to filters that know only stills; the root evens out dim and bright scenes.
    """
    return (mixing @ frames.flatten(2)).abs().sqrt().reshape(frames.shape)


def _looked_up_planes(frames: Tensor) -> Tensor:
    """`motion_planes` of uint8 frames on the CPU, by table: three times as fast, and with the channels last."""
    dtype, word = (torch.bfloat16, torch.int16) if torch.is_autocast_enabled("cpu") else (torch.float32, torch.int32)
    roots, planes = torch.arange(256.0).sqrt().to(dtype).view(word), torch.empty(len(frames), SIZE, SIZE, 4, dtype=word)
    for target, stack in zip(planes.numpy(), frames.numpy(), strict=True):
        changes = cv2.absdiff(np.vstack(stack[1:]), np.vstack(stack[:-1])).reshape(3, SIZE, SIZE)
        cv2.LUT(cv2.merge([*changes, stack[3]]), roots.numpy(), dst=target)
    return planes.view(dtype).permute(0, 3, 1, 2)


def _convolution(channels: int, dilation: int) -> nn.Sequential:
    convolution = nn.Conv2d(channels, channels, 3, padding=dilation, dilation=dilation, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(channels), nn.ReLU())


class Trunk(nn.Module):
    """The backbone's first two stages behind a stem of stride 4, then three convolutions for context.

    The backbone's later stages are depthwise: they train slowly on a CPU and lose most in int8.
    """

    def __init__(self, *, imagenet: bool) -> None:
        super().__init__()
        backbone: Any = image_network(MOBILENET, imagenet=imagenet)
        stem = nn.Conv2d(4, 32, 4, stride=4, bias=False)
        filters = nn.functional.interpolate(backbone.conv_stem.weight.data, size=4, mode="bilinear")
        stem.weight.data = torch.cat([filters, filters.sum(1, keepdim=True) / 3], 1)
        self.stages = nn.Sequential(stem, backbone.bn1, backbone.blocks[:2])
        self.context = nn.ModuleList(_convolution(64, dilation) for dilation in (1, 2, 1))
        self.out = nn.Conv2d(64, SPOTS + _DESCRIPTOR, 1)

    def freeze_early_layers(self) -> None:
        """Stop training the layers on the two finest grids, which take a third of the time and have little to learn."""
        for layer in (self.stages[:2], self.stages.get_submodule("2.0")):
            layer.eval().requires_grad_(False)

    def forward(self, planes: Tensor) -> Tensor:
        x = self.stages(planes)
        for convolution in self.context:
            x = x + convolution(x)
        maps: Tensor = self.out(x)
        return maps


class HyperframeEncoder(nn.Module):
    """Hyperframes [N, 4, 160, 160] to codes: where each spot is, a constant 1, and what is at the spots.

    With `shapes`, the shape of the hand in the last frame follows.
    """

    centres: Tensor
    mixing: Tensor

    def __init__(self, *, imagenet: bool, shapes: bool = False) -> None:
        super().__init__()
        self.hand_shape = HandShape() if shapes else None
        self.trunk = Trunk(imagenet=imagenet).to(memory_format=torch.channels_last)
        self.describe = nn.Linear(SPOTS * _DESCRIPTOR, CODE - 2 * SPOTS - 1)
        axis = (torch.arange(_GRID) + 0.5) / _GRID * 2 - 1
        self.register_buffer("centres", torch.cartesian_prod(axis, axis).flip(1), persistent=False)
        # One product takes the differences in a third of the time that slicing and subtracting does.
        self.register_buffer(
            "mixing", torch.tensor([[-1.0, 1, 0, 0], [0, -1, 1, 0], [0, 0, -1, 1], [0, 0, 0, 1]]), persistent=False
        )

    def forward(self, frames: Tensor) -> Tensor:
        if not self.hand_shape:
            return self._motion(frames)
        with torch.autocast(frames.device.type, enabled=False):
            shape = self.hand_shape(frames[:, -1].float())
        return torch.cat([self._motion(frames), shape], 1)

    def _motion(self, frames: Tensor) -> Tensor:
        if not self.training:
            return self._follow(self.trunk(motion_planes(frames.float(), self.mixing)))
        padded = torch.cat([frames, frames[: -len(frames) % 16]])  # kernels are compiled anew for each batch size
        maps = self.trunk(_looked_up_planes(padded) if frames.is_cpu else motion_planes(padded.float(), self.mixing))
        with torch.autocast(frames.device.type, enabled=False):
            return self._follow(maps.permute(0, 2, 3, 1)[: len(frames)].float().permute(0, 3, 1, 2))

    def _follow(self, maps: Tensor) -> Tensor:
        cells = maps.permute(0, 2, 3, 1).flatten(1, 2)
        # A soft argmax keeps where things are, which pooling would throw away.
        heat = cells[..., :SPOTS].transpose(1, 2).softmax(2)
        places = (heat @ self.centres).flatten(1)
        seen = self.describe((heat @ cells[..., SPOTS:]).flatten(1))
        return torch.cat([places, torch.ones_like(places[:, :1]), seen], 1)


class SpotMotion(nn.Module):
    """Shows the head how the spots moved and how they lie to each other, but not where they are.

    So a stroke is named by its direction, and not by the side of the picture on which it starts.
    """

    def __init__(self, *, shapes: bool) -> None:
        super().__init__()
        self.project = nn.Linear(CODE - 1 + 2 * SPOTS, _WIDTH)
        self.hand_shape = nn.Linear(SHAPE_CODE, _WIDTH) if shapes else None

    def forward(self, code: Tensor, previous: Tensor) -> Tensor:
        end = 2 * SPOTS
        moved = (code[:, :end] - previous[:, :end]) * (6 * previous[:, end : end + 1])
        places = code[:, :end].reshape(-1, SPOTS, 2)
        layout = (places - places.mean(1, keepdim=True)).flatten(1) * 3
        features: Tensor = self.project(torch.cat([moved, layout, code[:, end + 1 : CODE]], 1))
        return features + self.hand_shape(3 * code[:, CODE:]) if self.hand_shape else features


def hyperframe_sequence(
    *, classes: int, window: int, imagenet: bool = False, shapes: bool = False, dropout: float = 0.1
) -> CausalNetwork:
    encoder, embed = HyperframeEncoder(imagenet=imagenet, shapes=shapes), SpotMotion(shapes=shapes)
    code = CODE + SHAPE_CODE * shapes
    return CausalNetwork(encoder, embed, code=code, width=_WIDTH, window=window, classes=classes, dropout=dropout)
