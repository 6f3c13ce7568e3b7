"""ExecuTorch with the Core ML delegate, and XNNPACK for what that leaves. Only macOS can run, and so verify, it."""

from collections.abc import Sequence
from pathlib import Path

import coremltools
from executorch.backends.apple.coreml.compiler import CoreMLBackend
from executorch.backends.apple.coreml.partition import CoreMLPartitioner
from torch.fx import GraphModule

from gestlet.engines import Engine
from gestlet.manifest import OUTPUTS
from gestlet_export.formats import executorch as plain
from gestlet_export.signature import Signature

FILE, FLOAT, made_with = plain.FILE, plain.FLOAT, plain.made_with


def lower(graph: GraphModule, signature: Signature, precision: str, path: Path) -> None:
    specs = CoreMLBackend.generate_compile_specs(
        minimum_deployment_target=coremltools.target.iOS17, compute_precision=coremltools.precision.FLOAT32
    )
    plain.lower(graph, signature, precision, path, [CoreMLPartitioner(compile_specs=specs)])


def runner(path: Path, outputs: Sequence[str] = OUTPUTS) -> tuple[Engine, str, bool]:
    engine, how, timed = plain.runner(path, outputs)
    return engine, f"{how}, with the Core ML delegate", timed
