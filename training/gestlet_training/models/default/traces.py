"""A fading memory of what was seen at each place of the picture.

In it a stroke leaves a trail, and a fan a blot that never fades. So the encoder can tell them
apart, and can stay with a hand that pauses or that a slow camera shows only now and then.
"""

import torch
from torch import Tensor, nn

_MARKS = 16
_KEPT = (0.3, 0.65, 0.85)  # the share that each of three traces keeps from one step to the next
CHANNELS = _MARKS * len(_KEPT)


class Traces(nn.Module):
    """Adds to feature maps [T, C, G, G] what it makes of the steps before each."""

    kept: Tensor

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.mark = nn.Sequential(nn.Conv2d(channels, _MARKS, 1), nn.ReLU())
        convolution = nn.Conv2d(CHANNELS, channels, 3, padding=1, bias=False)
        self.recall = nn.Sequential(convolution, nn.BatchNorm2d(channels), nn.ReLU())
        self.register_buffer("kept", torch.tensor(_KEPT), persistent=False)

    def forward(self, maps: Tensor, past: Tensor) -> tuple[Tensor, Tensor]:
        """Continue one stream. Its `past` is [1, CHANNELS, G × G], and zeros at first. Also returns the next past."""
        kept = self.kept[:, None]
        trace = past.reshape(len(_KEPT), -1)
        traces = []
        for marks in self.mark(maps).flatten(1).split(1):
            traces.append(trace)
            trace = kept * trace + (1 - kept) * marks
        before = torch.cat(traces).reshape(len(maps), CHANNELS, *maps.shape[2:])
        return maps + self.recall(before), trace.reshape(past.shape)

    def of_streams(self, maps: Tensor, lengths: list[int]) -> Tensor:
        """The same for whole streams that lie end to end, as one product. Steps beyond them are padding."""
        count, _, side, _ = maps.shape
        stream = torch.repeat_interleave(torch.tensor([*lengths, count - sum(lengths)]))
        steps = torch.arange(count)
        age = steps[:, None] - steps - 1
        counts = (stream[:, None] == stream) & (age >= 0)
        kept = self.kept[:, None, None]
        weights = (1 - kept) * kept ** age.clamp_min(0) * counts  # [traces, T, T]
        marks = self.mark(maps).permute(0, 2, 3, 1).reshape(count, -1)
        traces = (weights @ marks).reshape(len(_KEPT), count, side, side, _MARKS)
        before = traces.permute(1, 2, 3, 0, 4).flatten(3).permute(0, 3, 1, 2)  # with the channels last in memory
        recalled: Tensor = self.recall(before)
        return maps + recalled
