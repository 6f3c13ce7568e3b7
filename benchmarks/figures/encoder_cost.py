"""The video encoder alone, in int8 against float: `python -m figures.encoder_cost X.checkpoint`."""

import json
import tempfile
from pathlib import Path

import typer
from torch import Tensor, nn

from gestlet_export.capture import capture, recorded_calls
from gestlet_export.fold import fold
from gestlet_export.formats import onnx
from gestlet_export.quantise import quantise
from gestlet_export.quiet import quiet
from gestlet_export.verify import step_times_ms
from gestlet_training.checkpoint import Checkpoint
from gestlet_training.models.network import Network


class _EncoderGraph(nn.Module):
    """A bundle's four outputs, with nothing behind them but the encoder."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, step: Tensor, past: Tensor) -> tuple[Tensor, ...]:
        return *self.network.encode(step).chunk(3, 1), past + 1


def main(checkpoint: Path) -> None:
    saved = Checkpoint.load(checkpoint)
    module, description = _EncoderGraph(saved.network).eval(), saved.description
    with tempfile.TemporaryDirectory() as folder, quiet():
        plain = fold(capture(module, description))
        graphs = {"fp32": plain, "int8": quantise(plain, recorded_calls(module, description, saved.calibration[:3]))}
        files = [Path(folder, f"{precision}.onnx") for precision in graphs]
        for (precision, graph), file in zip(graphs.items(), files, strict=True):
            onnx.lower(graph, description, precision, file)
        sizes = [file.stat().st_size for file in files]
        times_ms = step_times_ms([onnx.runner(file)[0] for file in files], saved.job())
    typer.echo(json.dumps({"precision": list(graphs), "size_bytes": sizes, "step_ms": times_ms}))


if __name__ == "__main__":
    typer.run(main)
