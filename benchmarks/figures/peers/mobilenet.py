"""MobileNetV2 at 224×224 in ONNX Runtime: the cost of TSM's online demo, which runs it 15 times a second."""

import time
from collections.abc import Callable
from pathlib import Path

import onnx
import timm
import torch
from onnxruntime import quantization

from gestlet.engines.onnx import open_session

RATE = 15


def timers(folder: Path) -> dict[str, Callable[[], float]]:
    """For float and int8, a function that gives CPU milliseconds per second of video, of the network alone."""
    example, paths = (torch.randn(1, 3, 224, 224), {name: folder / f"{name}.onnx" for name in ("float", "int8")})
    exported = torch.onnx.export(
        timm.create_model("mobilenetv2_100").eval(), (example,), input_names=["x"], verbose=False
    )
    assert exported
    onnx.save(exported.model_proto, paths["float"])
    feed = {"x": example.numpy()}

    class Calibration(quantization.CalibrationDataReader):  # type: ignore[misc]
        batches = iter([feed])

        def get_next(self) -> object:
            return next(self.batches, None)

    unsigned = quantization.QuantType.QUInt8
    quantization.quantize_static(
        paths["float"], paths["int8"], Calibration(), per_channel=True, activation_type=unsigned
    )

    def timer(path: Path) -> Callable[[], float]:
        session = open_session(path.read_bytes())
        session.run(None, feed)

        def measure() -> float:
            began_s = time.process_time()
            outputs = [session.run(None, feed) for _ in range(2 * RATE)]
            return (time.process_time() - began_s) * 1e3 * RATE / len(outputs)

        return measure

    return {name: timer(path) for name, path in paths.items()}
