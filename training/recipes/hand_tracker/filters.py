"""Filters that go into the graphs before the networks, and that help them where MediaPipe's are weak."""

import torch
from torch import Tensor, nn

_SKIN_TINT = (1.3, 0.92, 0.72)
_GREY_LIMIT = 1.5 / 255  # the mean difference of red and blue; compression leaves a little in grey video
_SOFTENING = (1 / 6, 4 / 6, 1 / 6)


class TintIfGrey(nn.Module):
    """Gives grey pictures [1, 3, S, S], as from a night camera, the colour of skin. The networks rely on colour."""

    def forward(self, pictures: Tensor) -> Tensor:
        planes = pictures.reshape(3, -1)  # or ONNX Runtime keeps the channels last, where this takes ten times as long
        colourfulness = (planes[:1] - planes[2:]).abs().mean(1, keepdim=True)
        is_grey = (colourfulness < _GREY_LIMIT).float()
        gains = 1 + is_grey * (torch.tensor(_SKIN_TINT)[:, None] - 1)
        return (planes * gains).clamp(0.0, 1.0).reshape(pictures.shape)


def softening() -> nn.Conv2d:
    """A slight blur. A host samples by the nearest pixel, and the jagged edges that this gives hide palms."""
    blur = nn.Conv2d(3, 3, 3, padding=1, groups=3, bias=False)
    kernel = torch.outer(torch.tensor(_SOFTENING), torch.tensor(_SOFTENING))
    blur.weight = nn.Parameter(kernel.repeat(3, 1, 1, 1))
    return blur
