"""The default video model: a small CNN on each hyperframe, and the causal head over its features.

A *hyperframe* is four grey frames in a row, stacked as the channels of one picture. A *spot* is a
place in the picture that the encoder learns to follow, such as the fingertips.

Without `remembers`, it is the model of Gestlet 0.1.0, which that release's checkpoints hold.
"""

from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from gestlet.clock import Timing
from gestlet_training.models.backbones import image_network
from gestlet_training.models.default import traces
from gestlet_training.models.default.hand_shape import SHAPE_CODE, HandShape, grid_centres
from gestlet_training.models.default.motion_planes import MotionPlanes
from gestlet_training.models.design import MOBILENET
from gestlet_training.models.network import CausalNetwork, padded_batch

PRETRAINED = Path(__file__).parents[2] / "weights" / "rendered-motion.safetensors"
PRETRAINED_TIMING = Timing(interval_s=1 / 15, frames=4, hop=3, window=32, typical_s=1.2)

# These sizes trade accuracy for the cost of a step. The shipped weights depend on all of them.
SIZE = 160
SPOTS = 6
_GRID = SIZE // 16  # the trunk's stride is 16
_TRUNK_CHANNELS = 64
_SPOT_CHANNELS = 32  # what is seen at one spot
APPEARANCE = 64
"""The values that tell what is seen at all spots together."""
_HEAD_WIDTH = 96

# The columns of a code: each spot's x and y, a constant 1, and the appearance. The 1 tells a real
# code from the zeros of a blank state.
_PLACES_END = 2 * SPOTS
APPEARANCE_START = _PLACES_END + 1
CODE = APPEARANCE_START + APPEARANCE

# Moves and distances are small shares of the picture. These gains make them count beside the
# appearance from the first update on.
_MOVE_GAIN = 6
_LAYOUT_GAIN = 3
_SHAPE_GAIN = 3
_PLACE_GAIN = 3


def _convolution(channels: int, dilation: int) -> nn.Sequential:
    convolution = nn.Conv2d(channels, channels, 3, padding=dilation, dilation=dilation, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(channels), nn.ReLU())


def _stem(rgb_stem: nn.Conv2d) -> nn.Conv2d:
    """Return a first layer for four planes with a stride of 4, from the backbone's own filters."""
    stem = nn.Conv2d(4, rgb_stem.out_channels, 4, stride=4, bias=False)
    rgb_filters = functional.interpolate(rgb_stem.weight.data, size=4, mode="bilinear")
    grey_filters = rgb_filters.sum(1, keepdim=True) / 3
    stem.weight.data = torch.cat([rgb_filters, grey_filters], 1)
    return stem


class Trunk(nn.Module):
    """The backbone's first two stages behind a stem of stride 4, then three convolutions for context.

    The backbone's later stages are depthwise: they train slowly on a CPU and lose most in int8.
    """

    def __init__(self, *, imagenet: bool, remembers: bool) -> None:
        super().__init__()
        backbone: Any = image_network(MOBILENET, imagenet=imagenet)
        self.stages = nn.Sequential(_stem(backbone.conv_stem), backbone.bn1, backbone.blocks[:2])
        self.context = nn.ModuleList(_convolution(_TRUNK_CHANNELS, dilation) for dilation in (1, 2, 1))
        self.traces = traces.Traces(_TRUNK_CHANNELS) if remembers else None
        self.out = nn.Conv2d(_TRUNK_CHANNELS, SPOTS + _SPOT_CHANNELS, 1)

    def freeze_early_layers(self) -> None:
        """Stop training the layers on the two finest grids.

        They take a third of the time and have little to learn.
        """
        stem_and_norm = self.stages[:2]
        first_stage = self.stages.get_submodule("2.0")
        for layers in (stem_and_norm, first_stage):
            layers.eval().requires_grad_(False)

    def forward(self, planes: Tensor, past: Tensor | None) -> tuple[Tensor, Tensor | None]:
        """Planes [T, 4, 160, 160] of one stream to maps [T, C, 10, 10]: a heat map for each spot, then features.

        Also returns the traces' next past.
        """
        x = self._before_traces(planes)
        if self.traces:
            x, past = self.traces(x, past)
        return self._after_traces(x), past

    def of_streams(self, planes: Tensor, lengths: list[int]) -> Tensor:
        """The same for whole streams that lie end to end."""
        x = self._before_traces(planes)
        return self._after_traces(self.traces.of_streams(x, lengths) if self.traces else x)

    def _before_traces(self, planes: Tensor) -> Tensor:
        x: Tensor = self.stages(planes)
        widened: Tensor = self.context[0](x)
        return x + widened

    def _after_traces(self, x: Tensor) -> Tensor:
        for convolution in self.context[1:]:
            x = x + convolution(x)
        maps: Tensor = self.out(x)
        return maps


class HyperframeEncoder(nn.Module):
    """Hyperframes [T, 4, 160, 160] to codes [T, CODE].

    With `shapes`, SHAPE_CODE more columns tell the shape of the hand in the last frame.
    """

    centres: Tensor

    def __init__(self, *, imagenet: bool, shapes: bool, remembers: bool) -> None:
        super().__init__()
        self.hand_shape = HandShape() if shapes else None
        self.planes = MotionPlanes(steadied=remembers)
        self.trunk = Trunk(imagenet=imagenet, remembers=remembers).to(memory_format=torch.channels_last)
        self.describe = nn.Linear(SPOTS * _SPOT_CHANNELS, APPEARANCE)
        self.register_buffer("centres", grid_centres(_GRID), persistent=False)

    def forward(self, frames: Tensor, past: Tensor | None) -> tuple[Tensor, Tensor | None]:
        """Continue one stream. Also returns the trunk's next past."""
        maps, past = self.trunk(self.planes(frames.float()), past)
        return self._code(maps, frames), past

    def of_streams(self, frames: Tensor, lengths: list[int]) -> Tensor:
        """The same for whole streams that lie end to end, arranged to train fast."""
        maps = self.trunk.of_streams(self.planes.for_training(padded_batch(frames)), lengths)
        with torch.autocast(frames.device.type, enabled=False):  # bfloat16 would round small moves away
            # Cut with the channels last, so that the gradient keeps the trunk's memory layout.
            unpadded = maps.permute(0, 2, 3, 1)[: len(frames)].float()
            return self._code(unpadded.permute(0, 3, 1, 2), frames)

    def _code(self, maps: Tensor, frames: Tensor) -> Tensor:
        code = self._follow_spots(maps)
        if not self.hand_shape:
            return code
        return torch.cat([code, self.hand_shape(frames[:, -1].float())], 1)

    def _follow_spots(self, maps: Tensor) -> Tensor:
        """The trunk's maps to codes. A soft argmax keeps where things are, which pooling would not."""
        cells = maps.permute(0, 2, 3, 1).flatten(1, 2)  # [N, cells, C]
        heat = cells[..., :SPOTS].transpose(1, 2).softmax(2)  # [N, SPOTS, cells]
        places = (heat @ self.centres).flatten(1)
        appearance = self.describe((heat @ cells[..., SPOTS:]).flatten(1))
        return torch.cat([places, torch.ones_like(places[:, :1]), appearance], 1)


class SpotMotion(nn.Module):
    """Shows the head how the spots moved and how they lie to each other, but not where they are.

    So a stroke is named by its direction, and not by the side of the picture on which it starts.
    With `places`, it shows where the first spot is too.
    """

    def __init__(self, *, shapes: bool, remembers: bool, places: bool) -> None:
        super().__init__()
        self.trust = nn.Linear(APPEARANCE, SPOTS) if remembers else None
        moves = layout = 2 * SPOTS
        self.project = nn.Linear(moves + layout + APPEARANCE, _HEAD_WIDTH)
        self.hand_shape = nn.Linear(SHAPE_CODE, _HEAD_WIDTH) if shapes else None
        self.place = nn.Linear(2, _HEAD_WIDTH) if places else None

    def forward(self, code: Tensor, previous: Tensor) -> Tensor:
        """The codes of a step and of the one before it, each [N, C], to features [N, width]."""
        moves = code[:, :_PLACES_END] - previous[:, :_PLACES_END]
        has_previous = previous[:, _PLACES_END:APPEARANCE_START]
        moves = moves * (_MOVE_GAIN * has_previous)
        if self.trust:  # a spot that jumps from one thing to another has not moved
            both = torch.cat([code[:, None, APPEARANCE_START:CODE], previous[:, None, APPEARANCE_START:CODE]], 1)
            trust = self.trust(both).sigmoid()
            moves = (moves.reshape(-1, SPOTS, 2) * (trust[:, 0] * trust[:, 1])[..., None]).flatten(1)
        places = code[:, :_PLACES_END].reshape(-1, SPOTS, 2)
        layout = (places - places.mean(1, keepdim=True)).flatten(1) * _LAYOUT_GAIN
        appearance = code[:, APPEARANCE_START:CODE]
        features: Tensor = self.project(torch.cat([moves, layout, appearance], 1))
        if self.hand_shape:
            features = features + self.hand_shape(_SHAPE_GAIN * code[:, CODE:])
        if self.place:
            features = features + self.place(_PLACE_GAIN * code[:, :2])
        return features


class HyperframeSequence(CausalNetwork):
    """Its encoder remembers too, so a step's code depends on earlier steps."""

    encoder: HyperframeEncoder

    def __init__(
        self,
        *,
        classes: int,
        window: int,
        imagenet: bool = False,
        shapes: bool = False,
        remembers: bool = True,
        places: bool = False,
        dropout: float = 0.1,
    ) -> None:
        super().__init__(
            HyperframeEncoder(imagenet=imagenet, shapes=shapes, remembers=remembers),
            SpotMotion(shapes=shapes, remembers=remembers, places=places),
            code=CODE + SHAPE_CODE if shapes else CODE,
            width=_HEAD_WIDTH,
            window=window,
            classes=classes,
            dropout=dropout,
        )
        self.encoder_shape = (traces.CHANNELS, _GRID * _GRID) if remembers else None

    def encode_streams(self, inputs: Tensor, lengths: list[int]) -> Tensor:
        return self.encoder.of_streams(inputs, lengths)

    def encode_next(self, inputs: Tensor, past: Tensor | None) -> tuple[Tensor, Tensor | None]:
        if past is None and self.encoder_shape:
            past = torch.zeros(1, *self.encoder_shape)
        result: tuple[Tensor, Tensor | None] = self.encoder(inputs, past)
        return result

    def encode(self, inputs: Tensor) -> Tensor:
        """As one stream from its start."""
        return self.encode_next(inputs, None)[0]
