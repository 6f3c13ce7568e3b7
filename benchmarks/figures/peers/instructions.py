"""Runs Python on an emulated Raspberry Pi, and counts its instructions. Emulated time says nothing of a real Pi."""

import os
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import numpy as np

import gestlet
import gestlet_benchmarks
from gestlet.arrays import Array
from gestlet.evaluation import footage
from gestlet.tracking.model_files import HAND_MODEL, fetch_model


def arm_python(tools: Path, cpu: str, *, counted: bool = False) -> tuple[list[str], dict[str, str]]:
    """The command and environment of an Arm Python that imports this Gestlet. `tools` is from `make test-devices`."""
    plugin = ["-plugin", str(tools / "counter/plugin.so")] * counted
    command = [
        str(tools / "conda/bin/qemu-execve-aarch64"),
        "-cpu",
        cpu,
        "-L",
        str(tools / "arm"),
        *plugin,
        str(tools / "arm/usr/bin/python3.11"),
    ]
    packages = [str(Path(package.__path__[0]).parent) for package in (gestlet, gestlet_benchmarks)]
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("OPENBLAS_", "PYTHON"))}
    return command, environment | {
        "PYTHONPATH": os.pathsep.join([str(tools / "wheels/installed"), *packages]),
        "OPENBLAS_NUM_THREADS": "1",
    }


def count_instructions(tools: Path, cpu: str, bundles: list[str], pictures: list[Array]) -> dict[str, float]:
    """Millions per second of video: of each bundle, and of the landmark net that MediaPipe runs on each hand."""
    command, environment = arm_python(tools, cpu, counted=True)
    with tempfile.TemporaryDirectory() as folder:
        frames = Path(folder, "frames.npy")
        np.save(frames, np.stack(pictures))
        done = subprocess.run(
            [*command, "-m", __name__, str(frames), *bundles],
            env=environment,
            capture_output=True,
            text=True,
            check=True,
        )
    counts = [int(line.split()[1]) for line in done.stderr.splitlines() if line.startswith("instructions ")]
    marks = [line.rsplit(" ", 1) for line in done.stdout.splitlines()]
    return {
        name: round(count / float(seconds) / 1e6, 1) for (name, seconds), count in zip(marks, counts[1::2], strict=True)
    }


def _work(frames: str, *bundles: str) -> None:
    """The emulated side. Each getppid() makes the plugin print its count."""
    from ai_edge_litert.interpreter import Interpreter

    pictures = np.load(frames)
    warm = 10  # frames, in which the models are loaded
    for bundle in bundles:
        recognizer = gestlet.Recognizer.load(bundle)
        for index, picture in enumerate(pictures):
            if index == warm:
                os.getppid()
            recognizer.push(picture, index / footage.RATE)
        os.getppid()
        print(bundle, (len(pictures) - warm) / footage.RATE)
    with zipfile.ZipFile(fetch_model(HAND_MODEL)) as task:  # the net alone, without even its crop
        network = Interpreter(model_content=task.read("hand_landmarks_detector.tflite"), num_threads=1)
    network.allocate_tensors()
    network.invoke()
    os.getppid()
    network.invoke()
    os.getppid()
    print("mediapipe hand landmark net at 30 fps", 1 / footage.RATE)


if __name__ == "__main__":
    _work(*sys.argv[1:])
