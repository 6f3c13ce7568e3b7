"""ExecuTorch, with the XNNPACK delegate."""

import os
from collections.abc import Sequence
from importlib import resources
from pathlib import Path

from executorch.backends.xnnpack.partition.xnnpack_partitioner import XnnpackPartitioner
from executorch.exir import EdgeCompileConfig, to_edge_transform_and_lower
from torch.fx import GraphModule

from gestlet.engines import Engine
from gestlet.engines import executorch as runtime
from gestlet.manifest import OUTPUTS
from gestlet_export.formats import program
from gestlet_export.signature import Signature

FILE, FLOAT = "model.pte", "fp32"


def made_with() -> str:
    return runtime.version()


def lower(graph: GraphModule, signature: Signature, precision: str, path: Path, first: Sequence[object] = ()) -> None:
    """`first` holds partitioners that take their pick before XNNPACK's."""
    _point_to_flatc()
    edge = to_edge_transform_and_lower(
        program(graph, signature),
        partitioner=[*first, XnnpackPartitioner()],
        compile_config=EdgeCompileConfig(_check_ir_validity=False),
    )
    path.write_bytes(edge.to_executorch().buffer)


def runner(path: Path, outputs: Sequence[str] = OUTPUTS) -> tuple[Engine, str, bool]:
    return runtime.load(path, outputs), f"run on {runtime.version()}", True


def _point_to_flatc() -> None:
    """ExecuTorch looks for its own compiler as `flatc`, and so misses the `flatc.exe` that it ships for Windows."""
    compiler = resources.files("executorch.data.bin") / "flatc.exe"
    if compiler.is_file():
        os.environ.setdefault("FLATC_EXECUTABLE", str(compiler))
