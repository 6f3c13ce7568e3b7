"""Takes the matcher's modules through the export passes, and checks each written file against its module."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import msgspec
import numpy as np
import torch
from torch import Tensor, nn

from gestlet.teaching import graphs
from gestlet.teaching.graphs import INDEX, SIGNATURES, GraphFile
from gestlet_export.capture import capture
from gestlet_export.choose import ExportError
from gestlet_export.formats import load_format
from gestlet_export.signature import Signature
from gestlet_export.tracker.writing import DEBUG_NOTES

_OF_ALL_EXAMPLES = ("settings", "keys", "traits", "past")
_TOLERANCE = 2e-3

Call = tuple[Tensor, ...]


def write_matcher(jobs: Mapping[str, tuple[nn.Module, Sequence[Call]]], format_name: str, folder: Path) -> None:
    """`jobs` has each graph's module, and inputs to check it on. Raises ExportError if a file fails its check."""
    folder.mkdir(parents=True)
    index = {name: _write(name, module, calls, format_name, folder) for name, (module, calls) in jobs.items()}
    (folder / INDEX).write_bytes(msgspec.json.format(msgspec.json.encode(index), indent=1) + b"\n")


def _write(name: str, module: nn.Module, calls: Sequence[Call], format_name: str, folder: Path) -> GraphFile:
    target = load_format(format_name)
    path = (folder / name).with_suffix(Path(target.FILE).suffix)
    inputs, outputs = SIGNATURES[name]
    signature = Signature(
        inputs=dict.fromkeys(inputs, ""),
        outputs=dict.fromkeys(outputs, ""),
        example=calls[0],
        summary=f"The {name} graph of Gestlet's matcher.",
        growing=_OF_ALL_EXAMPLES if "keys" in inputs else (),
        most_rows=graphs.MAX_EXAMPLES + 1,
    )
    target.lower(capture(module.eval(), signature), signature, "fp32", path)
    if path.is_dir():
        (path / DEBUG_NOTES).unlink(missing_ok=True)

    engine, how, _ = target.runner(path, outputs)
    for call in calls:
        got = engine(*(tensor.numpy() for tensor in call))
        with torch.no_grad():
            wanted = module(*call)
        for output, tensor in zip(outputs, wanted, strict=True):
            if not np.allclose(got[output], tensor.numpy(), rtol=_TOLERANCE, atol=_TOLERANCE):
                raise ExportError(f"The matcher's {path.name} failed its check, in {output}.")
    return GraphFile(path=path.name, made_with=target.made_with(), verified=how)
