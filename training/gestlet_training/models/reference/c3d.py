"""C3D, as Carreira and Zisserman changed it: batch norm, and a temporal stride of 2 from the first pool on."""

import math

from torch import Tensor, nn

from gestlet_training.models.blueprint import Blueprint
from gestlet_training.models.reference.planes import Planes
from gestlet_training.models.reference.windows import Branch, ClipNetwork

_STAGES = ((64,), (128,), (256, 256), (512, 512), (512, 512))
_HIDDEN = 4096


class C3d(Branch):
    def __init__(self, plan: Blueprint) -> None:
        super().__init__()
        design, channels, layers = plan.design, 3, list[nn.Module]()
        shape = [design.frames, design.size, design.size]
        for stage in _STAGES:
            for full in stage:
                wider = round(full * design.width)
                layers += [nn.Conv3d(channels, wider, 3, padding=1, bias=False), nn.BatchNorm3d(wider), nn.ReLU()]
                channels = wider
            layers.append(nn.MaxPool3d((min(shape[0], 2), 2, 2)))
            shape = [max(length // 2, 1) for length in shape]
        self.planes, self.convolutions, self.width = (
            Planes("rgb"),
            nn.Sequential(*layers),
            round(_HIDDEN * design.width),
        )
        self.dense = nn.Sequential()
        for inputs in (channels * math.prod(shape), self.width):
            self.dense += nn.Sequential(nn.Linear(inputs, self.width), nn.BatchNorm1d(self.width), nn.ReLU())

    def first_layers(self) -> list[tuple[nn.Module, int]]:
        return [(self.convolutions[0], 3)]

    def forward(self, frames: Tensor) -> Tensor:
        features: Tensor = self.dense(self.convolutions(self.planes(frames).transpose(1, 2)).flatten(1))
        return features


def c3d(plan: Blueprint) -> ClipNetwork:
    return ClipNetwork({"rgb": C3d(plan)}, plan)
