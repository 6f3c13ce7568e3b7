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
from gestlet_export.signature import Signature


def capture(module: nn.Module, signature: Signature) -> GraphModule:
    """The graph takes only floats, so that quantisation sees no integer input."""
    floats = tuple(example.float() for example in signature.example)
    graph = torch.export.export(module, floats, dynamic_shapes=signature.dynamic_shapes()).module(check_guards=False)
    assert isinstance(graph, GraphModule)
    return graph


def torch_engine(module: nn.Module, outputs: Sequence[str] = OUTPUTS) -> Engine:
    @torch.no_grad()
    def run(*arrays: Array) -> Mapping[str, Array]:
        results = module(*(torch.from_numpy(array).float() for array in arrays))
        return {name: result.numpy() for name, result in zip(outputs, results, strict=True)}

    return run


def recorded_calls(
    module: nn.Module, description: Description, streams: Sequence[Array]
) -> list[tuple[Tensor, Tensor]]:
    """The step and the state of every call that playing `streams` makes."""
    engine = torch_engine(module)
    calls = []

    def recording(step: Array, state: Array) -> Mapping[str, Array]:
        calls.append((torch.from_numpy(step.astype(np.float32)), torch.from_numpy(state)))
        return engine(step, state)

    stepper = Stepper(recording, description)
    for ticks in streams:
        stepper.play(ticks)
    return calls
