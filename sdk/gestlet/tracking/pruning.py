"""Cuts unwanted outputs, and the operations that only they need, from a LiteRT model."""

import numpy as np
from ai_edge_litert.schema_py_generated import Model

_OUTPUTS_FIELD, _OPERATORS_FIELD, _SIGNATURES_FIELD = 8, 10, 18  # places in the FlatBuffer tables


def without_outputs(model: bytes, unwanted: set[int]) -> bytes:
    """The lists are shortened in place; unpacking and repacking the FlatBuffer would take a second."""
    data = bytearray(model)
    root = Model.GetRootAs(model, 0)
    graph = root.Subgraphs(0)
    outputs = [int(tensor) for place, tensor in enumerate(graph.OutputsAsNumpy()) if place not in unwanted]
    needed, kept = set(outputs), []
    for index in reversed(range(graph.OperatorsLength())):
        operator = graph.Operators(index)
        if needed.intersection(operator.OutputsAsNumpy().tolist()):
            needed.update(operator.InputsAsNumpy().tolist())
            kept.append(operator._tab.Pos)

    def overwrite(start: int, values: list[int]) -> None:
        np.frombuffer(data, "<u4", len(values) + 1, start - 4)[:] = [len(values), *values]

    overwrite(graph._tab.Vector(graph._tab.Offset(_OUTPUTS_FIELD)), outputs)
    start = graph._tab.Vector(graph._tab.Offset(_OPERATORS_FIELD))
    overwrite(start, [position - (start + 4 * slot) for slot, position in enumerate(reversed(kept))])
    if root.SignatureDefsLength():  # they name the outputs that are gone
        overwrite(root._tab.Vector(root._tab.Offset(_SIGNATURES_FIELD)), [])
    return bytes(data)
