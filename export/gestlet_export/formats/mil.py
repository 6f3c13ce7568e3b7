"""Evaluates a saved Core ML package without Apple's runtime, which checks its graph and weights.

Each operation is computed in float32 and rounded to the type that the package declares for its result.
"""

from pathlib import Path
from typing import Any

import coremltools
import numpy as np
import torch
from coremltools.converters.mil.frontend.milproto.load import load
from coremltools.converters.mil.mil import types

from gestlet.arrays import Array
from gestlet.engines import Engine
from gestlet.errors import GestletError
from gestlet_export.formats.mil_operations import OPERATIONS


def _held(value: Any, dtype: Any) -> Any:
    """`value` as the type `dtype` would hold it; floats are kept as float32, which NumPy computes quickly."""
    if dtype is np.float16:
        return torch.tensor(value).half().float().numpy()
    return value if dtype is str else np.asarray(value, dtype)[()]


def _type(variable: Any) -> Any:
    return str if variable.dtype == types.str else types.nptype_from_builtin(variable.dtype)


def mil_engine(path: Path) -> Engine:
    model = coremltools.models.MLModel(str(path), skip_model_load=True)
    spec = model.get_spec()
    function = load(spec, spec.specificationVersion, model.weights_dir).functions["main"]
    constants, steps = {}, []
    for operation in function.operations:
        outputs = [(output.name, _type(output)) for output in operation.outputs]
        if operation.op_type == "const" or operation.op_type.startswith("constexpr_"):
            value = operation.outputs[0].val if operation.op_type == "const" else operation.materialized_val_inference()
            constants[outputs[0][0]] = _held(value, outputs[0][1])
        elif operation.op_type in OPERATIONS:
            inputs = {
                key: [v.name for v in var] if isinstance(var, list | tuple) else var.name
                for key, var in operation.inputs.items()
            }
            steps.append((OPERATIONS[operation.op_type], inputs, outputs))
        else:
            raise GestletError(
                f"The Core ML operation {operation.op_type!r} cannot be evaluated here. Export on macOS."
            )

    def run(*arrays: Array) -> dict[str, Array]:
        known = constants | dict(zip(function.inputs, (array.astype(np.float32) for array in arrays), strict=True))
        for compute, inputs, outputs in steps:
            result = compute(
                **{
                    key: known[name] if isinstance(name, str) else [known[n] for n in name]
                    for key, name in inputs.items()
                }
            )
            for (name, dtype), value in zip(outputs, result if isinstance(result, list) else [result], strict=True):
                known[name] = _held(value, dtype)
        return {output.name: known[output.name] for output in function.outputs}

    return run
