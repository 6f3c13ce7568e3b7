"""From a window's raw bytes to the normalised planes that a backbone reads."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from gestlet.sources.flow import STILL

Statistics = tuple[Sequence[float], Sequence[float]]
"""The mean and the standard deviation of red, green and blue, on a scale from 0 to 1."""

IMAGENET = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
CHANNELS = {"rgb": 3, "grey": 1, "difference": 1, "flow": 2}

_FLOW_SPREAD = 24  # in levels around STILL; ImageNet's statistics say nothing about flow


def _mean_and_spread(kind: str, statistics: Statistics) -> tuple[Tensor, Tensor]:
    """Return the mean and the standard deviation of each channel, [C], from 0 to 255."""
    rgb_mean, rgb_spread = (torch.tensor(values) * 255 for values in statistics)
    if kind == "rgb":
        return rgb_mean, rgb_spread
    if kind == "flow":
        return torch.full([2], STILL), torch.full([2], _FLOW_SPREAD)
    mean = rgb_mean.mean(0, keepdim=True) if kind == "grey" else torch.zeros(1)
    return mean, rgb_spread.mean(0, keepdim=True)


class Planes(nn.Module):
    """Frames [N, T, S, S] or [N, T, S, S, 3 or 5] to planes [N, count(T), C, S, S].

    `kind` is a key of CHANNELS. With `masked`, the planes of padding frames are zero.
    """

    mean: Tensor
    spread: Tensor

    def __init__(self, kind: str, statistics: Statistics = IMAGENET, *, masked: bool = False) -> None:
        super().__init__()
        self.kind = kind
        self.channels = CHANNELS[kind]
        self.masked = masked
        mean, spread = _mean_and_spread(kind, statistics)
        self.register_buffer("mean", mean.float()[:, None, None])
        self.register_buffer("spread", spread.float()[:, None, None])

    def count(self, frames: int) -> int:
        """Return how many planes come from that many frames. Differences and flow lie between two."""
        return frames - 1 if self.kind in ("difference", "flow") else frames

    @torch.no_grad()
    def measure(self, frames: Tensor) -> None:
        """Take the statistics from the data instead."""
        spread, mean = torch.std_mean(self._raw(frames), (0, 1, 3, 4))
        self.mean.copy_(mean[:, None, None])
        self.spread.copy_(spread[:, None, None].clamp_min(1.0))

    def _raw(self, frames: Tensor) -> Tensor:
        is_grey = frames.ndim == 4
        frames = frames[:, :, None] if is_grey else frames.permute(0, 1, 4, 2, 3)
        if self.kind == "flow":
            return frames[:, 1:, 3:].float()
        pictures = frames[:, :, :3].float()
        if self.kind == "difference":
            return (pictures[:, 1:] - pictures[:, :-1]).abs()
        return pictures

    def forward(self, frames: Tensor) -> Tensor:
        planes = (self._raw(frames) - self.mean) / self.spread
        if not self.masked:
            return planes
        valid = frames.float().flatten(2).amax(2).clamp_max(1.0)  # padding is all black
        if self.kind == "difference":
            valid = valid[:, 1:] * valid[:, :-1]
        return planes * valid[..., None, None, None]
