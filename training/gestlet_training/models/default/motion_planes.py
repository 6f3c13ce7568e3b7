"""Turns four grey frames [N, 4, H, W], 0 to 255, into three differences and the last frame, each 0 to 16.

Differences show motion to filters that know only stills. The square root evens out dim and bright scenes.
"""

import itertools

import cv2
import numpy as np
import torch
from torch import Tensor, nn

from gestlet.arrays import Array

# One product takes the differences in a third of the time that slicing and subtracting does.
_FROM_THE_LAST = ((-1, 0, 0, 1), (0, -1, 0, 1), (0, 0, -1, 1), (0, 0, 0, 1))
_FROM_THE_NEXT = ((-1, 1, 0, 0), (0, -1, 1, 0), (0, 0, -1, 1), (0, 0, 0, 1))
_DARK_LEVELS = 8  # so that the noise of a dark row is not amplified


class MotionPlanes(nn.Module):
    """With `steadied`, each row is first given the light that it has in the last frame, which takes out
    flicker and the bands of mains light. Differences are then from the last frame, and so show slow movement too.
    """

    mixing: Tensor

    def __init__(self, *, steadied: bool) -> None:
        super().__init__()
        self._steadied = steadied
        mixing = torch.tensor(_FROM_THE_LAST if steadied else _FROM_THE_NEXT, dtype=torch.float32)
        self.register_buffer("mixing", mixing, persistent=False)

    def forward(self, frames: Tensor) -> Tensor:
        if self._steadied:
            light = frames.mean(3, keepdim=True) + _DARK_LEVELS
            frames = frames * (light[:, 3:] / light)
        return (self.mixing @ frames.flatten(2)).abs().sqrt().reshape(frames.shape)

    def for_training(self, frames: Tensor) -> Tensor:
        """The same for uint8 frames. A CPU rounds the differences and looks their roots up, which is faster."""
        if not frames.is_cpu:
            with torch.autocast(frames.device.type, enabled=False):
                planes: Tensor = self(frames.float())
            return planes
        # NumPy and OpenCV have no bfloat16, so the table holds each float's bits as an integer.
        if torch.is_autocast_enabled("cpu"):
            float_type, bits_type = torch.bfloat16, torch.int16
        else:
            float_type, bits_type = torch.float32, torch.int32
        roots = torch.arange(256.0).sqrt().to(float_type).view(bits_type).numpy()
        planes = torch.empty(len(frames), *frames.shape[2:], 4, dtype=bits_type)
        for target, stack in zip(planes.numpy(), frames.numpy(), strict=True):
            cv2.LUT(cv2.merge([*self._differences(stack), stack[-1]]), roots, dst=target)
        return planes.view(float_type).permute(0, 3, 1, 2)

    def _differences(self, stack: Array) -> list[Array]:
        if not self._steadied:
            return [cv2.absdiff(later, earlier) for earlier, later in itertools.pairwise(stack)]
        rows = stack.reshape(-1, stack.shape[2])
        light = cv2.reduce(rows, 1, cv2.REDUCE_SUM, dtype=cv2.CV_32S).reshape(4, -1, 1) / stack.shape[2] + _DARK_LEVELS
        differences = stack[:3].astype(np.float32)
        differences *= (light[3] / light[:3]).astype(np.float32)
        differences -= stack[3].astype(np.float32)
        return [cv2.convertScaleAbs(difference) for difference in differences]
