"""Pass 4: lower a graph to each format. A format's tools are imported only when it is asked for."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

import torch
from torch import Tensor, nn
from torch.export import ExportedProgram
from torch.fx import GraphModule

from gestlet.engines import Engine
from gestlet.engines.coreml import require_coremltools
from gestlet.errors import MissingExtraError, require
from gestlet.manifest import OUTPUTS
from gestlet_export.quiet import quiet
from gestlet_export.signature import Signature


class Format(Protocol):
    """What each module of this package offers."""

    FILE: str
    FLOAT: str
    """The precision that the format uses where int8 is not."""

    def made_with(self) -> str: ...

    def lower(self, graph: GraphModule, signature: Signature, precision: str, path: Path) -> None: ...

    def runner(self, path: Path, outputs: Sequence[str] = OUTPUTS) -> tuple[Engine, str, bool]:
        """Return an engine for the saved file, what runs it in words, and whether its speed means anything."""


def load_format(name: str) -> Format:
    """Import a format's module. Raises MissingExtraError, with the cause, if this machine cannot write the format."""
    if name.endswith("coreml"):
        require_coremltools()
    module: Format = require(f"gestlet_export.formats.{name.replace('-', '_')}", "train")
    return module


def unwritable_formats(names: Sequence[str]) -> dict[str, MissingExtraError]:
    """Those of `names` that this machine cannot write, each with the cause."""
    causes = {}
    for name in names:
        try:
            with quiet():
                load_format(name)
        except MissingExtraError as cause:
            causes[name] = cause
    return causes


class _Entry(nn.Module):
    def __init__(self, graph: GraphModule) -> None:
        super().__init__()
        self.core = graph

    def forward(self, data: Tensor, *others: Tensor) -> tuple[Tensor, ...]:
        return tuple(self.core(data.float(), *others))


def program(graph: GraphModule, signature: Signature, *, floats_only: bool = False) -> ExportedProgram:
    """The graph with a host's input types. Pixels come as uint8, unless the format takes `floats_only`."""
    data, *others = signature.example
    inputs = (data.float() if floats_only else data, *others)
    return torch.export.export(_Entry(graph), inputs, dynamic_shapes=signature.dynamic_shapes())
