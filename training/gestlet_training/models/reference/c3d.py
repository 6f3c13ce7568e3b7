"""C3D, as Carreira and Zisserman changed it: batch norm, and a temporal stride of 2 from the first pool on."""

import math

from torch import Tensor, nn

from gestlet_training.models.blueprint import Blueprint
from gestlet_training.models.reference.planes import Planes
from gestlet_training.models.reference.windows import Branch, ClipNetwork

# The paper's sizes, which `Design.width` scales down. A pool follows each stage.
_STAGES = ((64,), (128,), (256, 256), (512, 512), (512, 512))
_HIDDEN = 4096


class C3d(Branch):
    """Eight 3D convolutions, five pools and two dense layers."""

    def __init__(self, plan: Blueprint) -> None:
        super().__init__()
        design = plan.design
        self.planes = Planes("rgb")
        self.width = round(_HIDDEN * design.width)

        self.convolutions = nn.Sequential()
        channels = self.planes.channels
        shape = [design.frames, design.size, design.size]
        for stage in _STAGES:
            for full_channels in stage:
                outputs = round(full_channels * design.width)
                convolution = nn.Conv3d(channels, outputs, 3, padding=1, bias=False)
                self.convolutions.extend([convolution, nn.BatchNorm3d(outputs), nn.ReLU()])
                channels = outputs
            pooled_frames = min(shape[0], 2)  # a short window runs out of frames to halve
            self.convolutions.append(nn.MaxPool3d((pooled_frames, 2, 2)))
            shape = [max(length // 2, 1) for length in shape]

        self.dense = nn.Sequential()
        for inputs in (channels * math.prod(shape), self.width):
            self.dense.extend([nn.Linear(inputs, self.width), nn.BatchNorm1d(self.width), nn.ReLU()])

    def first_layers(self) -> list[tuple[nn.Module, int]]:
        return [(self.convolutions[0], self.planes.channels)]

    def forward(self, frames: Tensor) -> Tensor:
        clips = self.planes(frames).transpose(1, 2)  # [N, C, T, S, S]
        features: Tensor = self.dense(self.convolutions(clips).flatten(1))
        return features


def c3d(plan: Blueprint) -> ClipNetwork:
    return ClipNetwork({"rgb": C3d(plan)}, plan)
