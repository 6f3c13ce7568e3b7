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
from gestlet_export.signature import model_signature
from gestlet_export.verify import step_times_ms
from gestlet_training.checkpoint import Checkpoint
from gestlet_training.models.network import Network

_CALIBRATION_STREAMS = 3  # only speed and size are measured, so rough ranges will do


class _EncoderGraph(nn.Module):
    """A bundle's four outputs, with nothing behind them but the encoder."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, step: Tensor, past: Tensor) -> tuple[Tensor, ...]:
        scores, clip_scores, ago_s = self.network.encode(step).chunk(3, 1)
        return scores, clip_scores, ago_s, past + 1  # an output may not be an input itself


def main(checkpoint: Path) -> None:
    saved = Checkpoint.load(checkpoint)
    description = saved.description
    module = _EncoderGraph(saved.network).eval()
    with tempfile.TemporaryDirectory() as folder, quiet():
        float_graph = fold(capture(module, model_signature(description)))
        calls = recorded_calls(module, description, saved.calibration[:_CALIBRATION_STREAMS])
        graphs = {"fp32": float_graph, "int8": quantise(float_graph, calls)}
        sizes = []
        engines = []
        for precision, graph in graphs.items():
            file = Path(folder, f"{precision}.onnx")
            onnx.lower(graph, model_signature(description), precision, file)
            sizes.append(file.stat().st_size)
            engines.append(onnx.runner(file)[0])
        times_ms = step_times_ms(engines, saved.job())
    typer.echo(json.dumps({"precision": list(graphs), "size_bytes": sizes, "step_ms": times_ms}))


if __name__ == "__main__":
    typer.run(main)
