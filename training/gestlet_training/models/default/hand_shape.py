"""Finds a hand in one grey frame, crops it, and tells its shape.

The motion encoder's grid is too coarse for fingers, and a few people's clips are too few to learn
them from. So this network is trained once, on rendered hands.

Places run from -1 to 1 across the frame. A *box* is the x and y of a hand's middle, and its length.
"""

from pathlib import Path

import torch
from torch import Tensor, nn

from gestlet_training.rendering.hand_poses import POSE_FACTS

HAND_WEIGHTS = Path(__file__).parents[2] / "weights" / "rendered-hands.safetensors"
SHAPE_CODE = 3 + POSE_FACTS
"""Whether there is a hand, the x and y of its direction, and `HandPose.facts`."""
GRID = 10
"""The finder's cells along each side of the frame."""

_FRAME_SIZE = 160
_CROP_SIZE = 48  # a larger crop would show fingers better, and cost more at every step
_CROP_SIDE = 1.3  # in hand lengths, so that a box that is a little off still holds the fingers
_CELL_SIDE = 2 / GRID
_MIN_LENGTH = 0.2  # a box's length is from a tenth of the frame...
_LENGTH_RANGE = 1.6  # ...to nine tenths
_SHARPNESS = 3  # on the cells' logits, so that two hands give one of them, not the place between
_MIN_CONTRAST = 4  # in grey levels, so that the noise of a blank picture is not amplified


def cell_centres(count: int) -> Tensor:
    """Return the middles of `count` equal cells from -1 to 1."""
    return (torch.arange(count) + 0.5) / count * 2 - 1


def grid_centres(side: int) -> Tensor:
    """Return the x and y of each cell of a square grid, [side × side, 2], row by row."""
    axis = cell_centres(side)
    return torch.cartesian_prod(axis, axis).flip(1)


class _Layer(nn.Module):
    """A convolution, batch norm and ReLU. It is residual if it keeps the shape of its input."""

    def __init__(self, inputs: int, outputs: int, *, stride: int = 1, kernel: int = 3, dilation: int = 1) -> None:
        super().__init__()
        padding = dilation * ((kernel - stride + 1) // 2)
        convolution = nn.Conv2d(inputs, outputs, kernel, stride, padding, dilation, bias=False)
        self.layers = nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU())
        self.residual = inputs == outputs and stride == 1

    def forward(self, x: Tensor) -> Tensor:
        out: Tensor = self.layers(x)
        return x + out if self.residual else out


def _standardised(pictures: Tensor) -> Tensor:
    """Pictures [N, H, W] to [N, 1, H, W], all of about the same brightness and contrast."""
    centred = pictures - pictures.mean((1, 2), keepdim=True)
    contrast = centred.abs().mean((1, 2), keepdim=True)
    return (centred / (contrast + _MIN_CONTRAST))[:, None]


class HandShape(nn.Module):
    """Frames [N, 160, 160], from 0 to 255, to codes [N, SHAPE_CODE]."""

    cells: Tensor
    """[GRID × GRID, 2]: the place of each of the finder's cells."""
    frame_pixels: Tensor
    """[160]: the place of each row or column of a frame."""
    crop_pixels: Tensor
    """[48]: the same within a crop."""

    def __init__(self) -> None:
        super().__init__()
        self.finder = nn.Sequential(
            _Layer(1, 16, stride=4, kernel=4),
            _Layer(16, 32, stride=2),
            _Layer(32, 48, stride=2),
            _Layer(48, 48),
            _Layer(48, 48, dilation=2),
            nn.Conv2d(48, 4, 1),  # a logit and a box for each cell
        )
        self.reader = nn.Sequential(
            _Layer(1, 16, stride=2, kernel=4),
            _Layer(16, 32),
            _Layer(32, 48, stride=2),
            _Layer(48, 48),
            _Layer(48, 64, stride=2),
            _Layer(64, 64),
            _Layer(64, 64, stride=2),
            nn.Flatten(),
            nn.Linear(3 * 3 * 64, 128),
            nn.ReLU(),
        )
        self.readout = nn.Linear(128, SHAPE_CODE)
        self.register_buffer("frame_pixels", cell_centres(_FRAME_SIZE), persistent=False)
        self.register_buffer("crop_pixels", cell_centres(_CROP_SIZE), persistent=False)
        self.register_buffer("cells", grid_centres(GRID), persistent=False)

    def propose(self, frames: Tensor) -> tuple[Tensor, Tensor]:
        """Return each cell's logit for holding the hand's middle, [N, cells], and its box, [N, cells, 3]."""
        maps = self.finder(_standardised(frames)).float().flatten(2).transpose(1, 2)
        logits = maps[..., 0]
        middles = self.cells + _CELL_SIDE * maps[..., 1:3]
        lengths = _MIN_LENGTH + _LENGTH_RANGE * maps[..., 3:].sigmoid()
        return logits, torch.cat([middles, lengths], 2)

    def find(self, frames: Tensor) -> Tensor:
        """Return one box for each frame, [N, 3]."""
        logits, boxes = self.propose(frames)
        weights = (_SHARPNESS * logits).softmax(1)
        return (weights[..., None] * boxes).sum(1)

    def read(self, frames: Tensor, boxes: Tensor) -> Tensor:
        """Return the logits of the code, [N, SHAPE_CODE], from a square around each box."""
        crops = self._crop(frames, boxes)
        logits: Tensor = self.readout(self.reader(_standardised(crops.float())))
        return logits.float()

    def _crop(self, frames: Tensor, boxes: Tensor) -> Tensor:
        """Return crops [N, 48, 48]. They are two matrix products, which every format can run."""
        half_side = boxes[:, 2:, None] * (_CROP_SIDE / 2)
        # A triangle filter, as wide as a pixel of the crop or of the frame, whichever is larger.
        filter_width = (half_side * (2 / _CROP_SIZE)).clamp_min(2 / _FRAME_SIZE)

        def resampling(middle: Tensor) -> Tensor:
            """Return the weights [N, 48, 160] along one axis."""
            places = (middle[..., None] + half_side * self.crop_pixels[:, None]).clamp(-1.0, 1.0)
            weights = (1 - (places - self.frame_pixels).abs() / filter_width).relu()
            return weights / weights.sum(2, keepdim=True)

        rows = resampling(boxes[:, 1:2]) @ frames
        return rows @ resampling(boxes[:, :1]).transpose(1, 2)

    def forward(self, frames: Tensor) -> Tensor:
        """Each value of a code is from -2 to 2, and fades to 0 where there is no hand."""
        shares = self.read(frames, self.find(frames)).sigmoid()
        centred = 4 * shares - 2
        presence = shares[:, :1]
        return centred * presence
