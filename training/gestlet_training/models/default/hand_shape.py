"""Finds a hand in one grey frame, looks at it closely, and tells its shape.

The motion encoder's grid is too coarse for fingers, and a few people's clips are too few to learn them from.
"""

from pathlib import Path

import torch
from torch import Tensor, nn

from gestlet_training.rendering.hand_poses import POSE_FACTS

HAND_WEIGHTS = Path(__file__).parents[2] / "weights" / "rendered-hands.safetensors"
SHAPE_CODE = 3 + POSE_FACTS
"""Whether there is a hand, which way it points, and its pose."""
GRID = 10

_SIZE, _GLIMPSE = 160, 48
_MARGIN = 1.3


class _Layer(nn.Module):
    """With as many channels in as out and no stride, it is residual."""

    def __init__(self, inputs: int, outputs: int, stride: int = 1, *, kernel: int = 3, dilation: int = 1) -> None:
        super().__init__()
        padding = dilation * ((kernel - stride + 1) // 2)
        convolution = nn.Conv2d(inputs, outputs, kernel, stride, padding, dilation, bias=False)
        self.layers = nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU())
        self.residual = inputs == outputs and stride == 1

    def forward(self, x: Tensor) -> Tensor:
        out: Tensor = self.layers(x)
        return x + out if self.residual else out


def _standardised(pictures: Tensor) -> Tensor:
    centred = pictures - pictures.mean((1, 2), keepdim=True)
    return (centred / (centred.abs().mean((1, 2), keepdim=True) + 4))[:, None]


class HandShape(nn.Module):
    """Frames [N, 160, 160], 0 to 255, to codes [N, SHAPE_CODE]. A box is x, y and length, in half-frames."""

    cells: Tensor
    pixels: Tensor
    taps: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.finder = nn.Sequential(
            *(_Layer(1, 16, 4, kernel=4), _Layer(16, 32, 2), _Layer(32, 48, 2)),
            *(_Layer(48, 48), _Layer(48, 48, dilation=2), nn.Conv2d(48, 4, 1)),
        )
        self.reader = nn.Sequential(
            *(_Layer(1, 16, 2, kernel=4), _Layer(16, 32), _Layer(32, 48, 2), _Layer(48, 48)),
            *(_Layer(48, 64, 2), _Layer(64, 64), _Layer(64, 64, 2), nn.Flatten(), nn.Linear(9 * 64, 128), nn.ReLU()),
        )
        self.readout = nn.Linear(128, SHAPE_CODE)
        for name, count in (("pixels", _SIZE), ("taps", _GLIMPSE), ("cells", GRID)):
            self.register_buffer(name, (torch.arange(count) + 0.5) / count * 2 - 1, persistent=False)
        self.cells = torch.cartesian_prod(self.cells, self.cells).flip(1)

    def propose(self, frames: Tensor) -> tuple[Tensor, Tensor]:
        """Each cell's logit [N, cells] for holding the hand's middle, and its guess [N, cells, 3] of the box."""
        maps = self.finder(_standardised(frames)).float().flatten(2).transpose(1, 2)
        return maps[..., 0], torch.cat([self.cells + 0.2 * maps[..., 1:3], 0.2 + 1.6 * maps[..., 3:].sigmoid()], 2)

    def find(self, frames: Tensor) -> Tensor:
        logits, boxes = self.propose(frames)
        return ((3 * logits).softmax(1)[..., None] * boxes).sum(1)  # sharpened, so that two hands give one of them

    def read(self, frames: Tensor, boxes: Tensor) -> Tensor:
        """The logits of the code, from a square around each box."""
        reach = boxes[:, 2:, None] * (_MARGIN / 2)
        width = (reach * (2 / _GLIMPSE)).clamp_min(2 / _SIZE)

        def sampling(middle: Tensor) -> Tensor:
            """[N, glimpse, size]. As a product, a crop is an operation that every format has."""
            places = (middle[..., None] + reach * self.taps[:, None]).clamp(-1.0, 1.0)
            weights = (1 - (places - self.pixels).abs() / width).relu()
            return weights / weights.sum(2, keepdim=True)

        glimpses = sampling(boxes[:, 1:2]) @ frames @ sampling(boxes[:, :1]).transpose(1, 2)
        logits: Tensor = self.readout(self.reader(_standardised(glimpses.float())))
        return logits.float()

    def forward(self, frames: Tensor) -> Tensor:
        told = self.read(frames, self.find(frames)).sigmoid()
        return (4 * told - 2) * told[:, :1]
