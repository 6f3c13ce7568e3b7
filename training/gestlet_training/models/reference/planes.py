"""From a window's raw bytes to the normalised planes that a backbone reads."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from gestlet.sources.flow import STILL

IMAGENET = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
CHANNELS = {"rgb": 3, "grey": 1, "difference": 1, "flow": 2}

_USUAL_FLOW = 24


class Planes(nn.Module):
    """Frames [N, T, S, S] or [N, T, S, S, 3 or 5] to [N, T, C, S, S]. Differences and flow have one frame fewer."""

    mean: Tensor
    spread: Tensor

    def __init__(
        self, kind: str, statistics: tuple[Sequence[float], Sequence[float]] = IMAGENET, *, masked: bool = False
    ) -> None:
        super().__init__()
        self.kind, self.channels, self.masked = kind, CHANNELS[kind], masked
        mean, spread = (torch.tensor(values) * 255 for values in statistics)
        if kind != "rgb":
            mean = torch.full([self.channels], {"grey": float(mean.mean()), "flow": STILL}.get(kind, 0.0))
            spread = torch.full([self.channels], _USUAL_FLOW if kind == "flow" else float(spread.mean()))
        self.register_buffer("mean", mean.float()[:, None, None])
        self.register_buffer("spread", spread.float()[:, None, None])

    @torch.no_grad()
    def measure(self, frames: Tensor) -> None:
        """Take the statistics from the data instead."""
        spread, mean = torch.std_mean(self._raw(frames), (0, 1, 3, 4))
        self.mean.copy_(mean[:, None, None])
        self.spread.copy_(spread[:, None, None].clamp_min(1.0))

    def _raw(self, frames: Tensor) -> Tensor:
        frames = frames[:, :, None] if frames.ndim == 4 else frames.permute(0, 1, 4, 2, 3)
        frames = (frames[:, 1:, 3:] if self.kind == "flow" else frames[:, :, :3]).float()
        return (frames[:, 1:] - frames[:, :-1]).abs() if self.kind == "difference" else frames

    def forward(self, frames: Tensor) -> Tensor:
        planes = (self._raw(frames) - self.mean) / self.spread
        if not self.masked:
            return planes
        valid = frames.float().flatten(2).amax(2).clamp_max(1.0)  # padding is all black
        valid = valid[:, 1:] * valid[:, :-1] if self.kind == "difference" else valid
        return planes * valid[..., None, None, None]
