"""The shipped landmark network: MediaPipe's lite one, with a small stem in place of its first layers.

Those layers work on large maps and take most of the time. The later ones hold what the network knows about hands, from
far more people than the recipe has, so they keep their scale.
"""

from torch import Tensor, nn

from gestlet_export.tracker.tflite_net import TfliteNet

SIZE = 112

_STEM_LAYERS = 19  # up to the last map of 28×28×24
_TRUNK_LAYERS = 37  # from there up to the last map of 7×7×112
_WIDTH = 48


def _convolution(inputs: int, outputs: int, size: int, stride: int = 1, groups: int = 1) -> nn.Sequential:
    padding = (size - stride) // 2
    return nn.Sequential(nn.Conv2d(inputs, outputs, size, stride, padding, groups=groups), nn.BatchNorm2d(outputs))


class _Block(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            _convolution(_WIDTH, _WIDTH, 5, groups=_WIDTH),
            _convolution(_WIDTH, 2 * _WIDTH, 1),
            nn.ReLU(),
            _convolution(2 * _WIDTH, _WIDTH, 1),
        )

    def forward(self, maps: Tensor) -> Tensor:
        summed: Tensor = maps + self.layers(maps)
        return summed


class Student(nn.Module):
    """Takes pictures [N, 3, 112, 112] from 0 to 1, and answers as the lite network does."""

    def __init__(self, lite: TfliteNet) -> None:
        super().__init__()
        self.stem = nn.Sequential(
            _convolution(3, 24, 4, stride=2),
            nn.ReLU(),
            _convolution(24, _WIDTH, 4, stride=2),
            nn.ReLU(),
            _Block(),
            _Block(),
            _Block(),
            nn.Conv2d(_WIDTH, 24, 1),
        )
        _, self.trunk, self.head = in_three_parts(lite)

    def forward(self, pictures: Tensor) -> list[Tensor]:
        answers: list[Tensor] = self.head(self.trunk(self.stem(pictures))[0])
        return answers


def in_three_parts(lite: TfliteNet) -> tuple[TfliteNet, TfliteNet, TfliteNet]:
    """The lite network's stem, trunk and head."""
    stem, rest = lite.split(_STEM_LAYERS)
    return (stem, *rest.split(_TRUNK_LAYERS))
