"""Frames stacked on the channel axis of a 2D CNN: the single-frame, hyperframe and multi-scale models."""

import torch
from torch import Tensor, nn

from gestlet_training.models.backbones import Backbone
from gestlet_training.models.blueprint import Blueprint
from gestlet_training.models.reference.planes import Planes
from gestlet_training.models.reference.windows import Branch, ClipNetwork

_SHORT_FRAMES = 4  # of the multi-scale model's second hyperframe, as in the plain model
# The gate's hidden layer is narrow to keep it cheap, but has a floor for small backbones.
_GATE_REDUCTION = 8
_MIN_GATE_WIDTH = 32


class TemporalAttention(nn.Module):
    """Squeeze-and-excite gating of the last feature map, whose channels have mixed the frames."""

    def __init__(self, width: int) -> None:
        super().__init__()
        hidden = max(width // _GATE_REDUCTION, _MIN_GATE_WIDTH)
        self.gate = nn.Sequential(
            nn.Linear(width, hidden),
            nn.ReLU(),
            nn.Linear(hidden, width),
            nn.Sigmoid(),
        )

    def forward(self, maps: Tensor) -> Tensor:
        """Maps [N, width, h, w] to the same shape."""
        gates: Tensor = self.gate(maps.mean((2, 3)))
        return maps * gates[..., None, None]


class Hyperframe(Branch):
    """A 2D backbone on stacked planes of one `kind`.

    `lengths` has the frames of each hyperframe. Each has its own first filters, and all share the
    rest of the backbone.
    """

    def __init__(self, plan: Blueprint, kind: str, lengths: tuple[int, ...]) -> None:
        super().__init__()
        design = plan.design
        self.backbone = Backbone(design.backbone, design.size, imagenet=plan.imagenet)
        self.planes = Planes(kind, self.backbone.statistics, masked=design.padding == "mask")
        self.counts = [self.planes.count(length) for length in lengths]
        self.backbone.stack(self.counts, self.planes.channels, design.first_layer)
        self.attention = TemporalAttention(self.backbone.width) if design.attention else nn.Identity()
        self.width = self.backbone.width

    def first_layers(self) -> list[tuple[nn.Module, int]]:
        return [(self.backbone.first_layer, self.planes.channels)]

    def features(self, stacked: Tensor) -> Tensor:
        """Planes [N, T × C, S, S] to features [N, the backbone's width]."""
        pooled: Tensor = self.attention(self.backbone(stacked)).mean((2, 3))
        return pooled

    def forward(self, frames: Tensor) -> Tensor:
        return self.features(self.planes(frames).flatten(1, 2))


class MultiScale(Hyperframe):
    """A long hyperframe, and a short one of its middle frames."""

    def __init__(self, plan: Blueprint) -> None:
        super().__init__(plan, plan.design.planes, (plan.design.frames, _SHORT_FRAMES))
        self.shares = nn.Parameter(torch.zeros(2)) if plan.design.fusion == "weighted" else None
        if self.shares is None:  # the two scales' features lie side by side
            self.width *= 2

    def forward(self, frames: Tensor) -> Tensor:
        planes = self.planes(frames)
        long_count, short_count = self.counts
        first = (long_count - short_count) // 2
        long = planes.flatten(1, 2)
        short = planes[:, first : first + short_count].flatten(1, 2)
        # The first layer has channels for both. Each scale goes through with the other's at zero.
        long_alone = torch.cat([long, short * 0], 1)
        short_alone = torch.cat([long * 0, short], 1)
        long, short = self.features(torch.cat([long_alone, short_alone])).chunk(2)
        if self.shares is None:
            return torch.cat([long, short], 1)
        shares = self.shares.softmax(0)
        return long * shares[:1] + short * shares[1:]


def hyperframe(plan: Blueprint) -> ClipNetwork:
    branch = Hyperframe(plan, plan.design.planes, (plan.design.frames,))
    return ClipNetwork({"frames": branch}, plan)


def multi_scale(plan: Blueprint) -> ClipNetwork:
    return ClipNetwork({"frames": MultiScale(plan)}, plan)
