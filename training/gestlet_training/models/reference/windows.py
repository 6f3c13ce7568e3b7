"""What the models that read a whole window of frames at once have in common. The host keeps the window."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn

from gestlet_training.models.blueprint import Blueprint
from gestlet_training.models.network import Network, Reading, Readout, split_outputs


class Branch(nn.Module):
    """Frames [N, T, ...] to features [N, width]."""

    width: int

    def first_layers(self) -> list[tuple[nn.Module, int]]:
        raise NotImplementedError


class ClipNetwork(Network):
    """One or two branches, each with a linear classifier.

    In training, a step is one window, and each branch has a loss of its own. Otherwise a step holds the design's
    evenly spaced windows, which go through as one batch, and the softmax outputs of all are averaged.
    """

    def __init__(self, branches: Mapping[str, Branch], plan: Blueprint) -> None:
        super().__init__()
        self.branches = nn.ModuleDict(branches)
        self.readout = nn.ModuleDict({name: Readout(part.width, plan.classes, 0.3) for name, part in branches.items()})
        reach = (plan.design.frames - 1) * plan.stride + 1
        shift = (plan.timing.frames - reach) // max(plan.design.windows - 1, 1)
        self.windows = [slice(at * shift, at * shift + reach, plan.stride) for at in range(plan.design.windows)]
        self.state_shapes = [(1, 1)]

    def first_layers(self) -> list[tuple[nn.Module, int]]:
        return [layer for part in self.branches.values() if isinstance(part, Branch) for layer in part.first_layers()]

    def encode(self, inputs: Tensor) -> Tensor:
        windows = inputs if self.training else torch.cat([inputs[:, window] for window in self.windows])
        outputs = torch.cat([self.readout[name](branch(windows)) for name, branch in self.branches.items()]).float()
        if self.training or len(outputs) == len(inputs):
            return outputs
        stream, clip, roots = split_outputs(outputs)
        stream, clip, roots = (
            part.reshape(-1, len(inputs), part.shape[1]).mean(0) for part in (stream.softmax(1), clip.softmax(1), roots)
        )
        return torch.cat([stream.clamp_min(1e-7).log(), clip.clamp_min(1e-7).log(), roots], 1)

    def read(self, codes: Tensor, lengths: list[int], focus: Tensor | None = None) -> Reading:
        return Reading(torch.arange(len(codes)) % sum(lengths), codes)

    def step(self, code: Tensor, state: list[Tensor]) -> tuple[Tensor, list[Tensor]]:
        return code, [state[0] * 0.5]  # a format may refuse an input that is unused, or that is an output as it is
