"""Pass 1: trace the module into a graph, and record what flows through it on real streams."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.fx import GraphModule

from gestlet.arrays import Array
from gestlet.engines import Engine
from gestlet.manifest import OUTPUTS, Description
from gestlet.stepper import Stepper


def example_inputs(description: Description) -> tuple[Tensor, Tensor]:
    """A blank step, in the type that a host passes, and a blank state."""
    return torch.from_numpy(description.input.blank(description.timing.frames))[None], torch.zeros(
        1, description.state_size
    )


def capture(module: nn.Module, description: Description) -> GraphModule:
    """The graph takes a float step, so that quantisation sees no integer input."""
    step, state = example_inputs(description)
    graph = torch.export.export(module, (step.float(), state)).module(check_guards=False)
    assert isinstance(graph, GraphModule)
    return graph


def torch_engine(module: nn.Module) -> Engine:
    @torch.no_grad()
    def run(step: Array, state: Array) -> Mapping[str, Array]:
        results = module(torch.from_numpy(step).float(), torch.from_numpy(state))
        return {name: result.numpy() for name, result in zip(OUTPUTS, results, strict=True)}

    return run


def recorded_calls(
    module: nn.Module, description: Description, streams: Sequence[Array]
) -> list[tuple[Tensor, Tensor]]:
    """The step and the state of every call that playing `streams` makes."""
    engine, calls = torch_engine(module), []

    def recording(step: Array, state: Array) -> Mapping[str, Array]:
        calls.append((torch.from_numpy(step.astype(np.float32)), torch.from_numpy(state)))
        return engine(step, state)

    stepper = Stepper(recording, description)
    for ticks in streams:
        stepper.play(ticks)
    return calls
