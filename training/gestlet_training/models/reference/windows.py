"""What the models that read a whole window of frames at once have in common. The host keeps the window."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn

from gestlet_training.models.blueprint import Blueprint
from gestlet_training.models.network import Network, Reading, Readout, split_outputs

READOUT_DROPOUT = 0.3  # a backbone has far more features than a user has clips
_MIN_SCORE = 1e-7  # keeps the logarithm finite


class Branch(nn.Module):
    """Frames [N, T, ...] to features [N, width]."""

    width: int

    def first_layers(self) -> list[tuple[nn.Module, int]]:
        raise NotImplementedError


def _window_slices(plan: Blueprint) -> list[slice]:
    """Return the ticks of each window, spread evenly over the ticks of a step."""
    count = plan.design.windows
    length = (plan.design.frames - 1) * plan.stride + 1
    shift = (plan.timing.frames - length) // max(count - 1, 1)
    return [slice(index * shift, index * shift + length, plan.stride) for index in range(count)]


class ClipNetwork(Network):
    """One or two branches, each with a linear classifier. A code is the raw outputs already.

    In training, a step is one window, and each branch has a loss of its own. Otherwise a step holds
    the design's evenly spaced windows, which go through as one batch, and the softmax outputs of
    all windows and branches are averaged.
    """

    def __init__(self, branches: Mapping[str, Branch], plan: Blueprint) -> None:
        super().__init__()
        self.branches = nn.ModuleDict(branches)
        readouts = {name: Readout(branch.width, plan.classes, READOUT_DROPOUT) for name, branch in branches.items()}
        self.readout = nn.ModuleDict(readouts)
        self.windows = _window_slices(plan)
        self.state_shapes = [(1, 1)]  # unused, but every bundle has a state

    def first_layers(self) -> list[tuple[nn.Module, int]]:
        layers = []
        for branch in self.branches.values():
            assert isinstance(branch, Branch)
            layers += branch.first_layers()
        return layers

    def encode(self, inputs: Tensor) -> Tensor:
        """Steps [N, T, ...] to outputs [N, C], or in training, [branches × N, C]."""
        if self.training:
            return self._outputs(inputs)
        outputs = self._outputs(torch.cat([inputs[:, window] for window in self.windows]))
        if len(outputs) == len(inputs):
            return outputs
        return _averaged(outputs, len(inputs))

    def _outputs(self, windows: Tensor) -> Tensor:
        outputs = [self.readout[name](branch(windows)) for name, branch in self.branches.items()]
        return torch.cat(outputs).float()

    def read(self, codes: Tensor, lengths: list[int], focus: Tensor | None = None) -> Reading:
        rows = torch.arange(len(codes)) % sum(lengths)  # in training, each branch repeats the rows
        return Reading(rows, codes)

    def step(self, code: Tensor, state: list[Tensor]) -> tuple[Tensor, list[Tensor]]:
        # A format may refuse an input that is unused, or that is an output as it is.
        return code, [state[0] * 0.5]


def _averaged(outputs: Tensor, steps: int) -> Tensor:
    """Outputs [K × steps, C] to [steps, C], whose softmax is the mean of the K answers' softmax."""

    def mean(values: Tensor) -> Tensor:
        return values.reshape(-1, steps, values.shape[1]).mean(0)

    stream_logits, clip_logits, roots = split_outputs(outputs)
    logits = [mean(part.softmax(1)).clamp_min(_MIN_SCORE).log() for part in (stream_logits, clip_logits)]
    return torch.cat([*logits, mean(roots)], 1)
