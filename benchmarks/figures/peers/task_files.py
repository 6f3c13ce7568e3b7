"""Builds MediaPipe's .task files from Google's own packages, for machines that cannot reach Google.

`python -m figures.peers.task_files FOLDER` needs pip and npm. The files are not byte for byte the
published ones, so they are used through GESTLET_MODELS. The folder also gets the hand networks as .tflite files, for
the recipe of the hand tracker.
"""

import hashlib
import subprocess
import sys
import tarfile
import tempfile
import types
import zipfile
from pathlib import Path
from typing import Any

import flatbuffers
import typer
from ai_edge_litert import schema_py_generated as litert

from gestlet.outputs.atomic import staged
from gestlet.tracking.model_files import BODY_MODEL, HAND_MODEL

_WHEEL = ["mediapipe==0.10.21", "--python-version=3.11", "--platform=manylinux_2_28_x86_64", "--only-binary=:all:"]
_NPM_PACKAGE = "@mediapipe/pose@0.5.1675469404"
_SHA256 = {
    "pose_detection": "9ba9dd3d42efaaba86b4ff0122b06f29c4122e756b329d89dca1e297fd8f866c",
    "pose_landmark_lite": "f17bfbecadb61c3be1baa8b8d851cc6619c870a87167b32848ad20db306b9d61",
    "palm_detection_full": "1b14e9422c6ad006cde6581a46c8b90dd573c07ab7f3934b5589e7cea3f89a54",
    "palm_detection_lite": "e9a4aaddf90dda56a87235303cf00e4c2d3fb28725f68fd88772997dac905c18",
    "hand_landmark_lite": "048edd3645c9bf7397d19a9f6e3a42957d6e414c9bea6598030a2e9b624156e6",
    "hand_landmark_full": "11c272b891e1a99ab034208e23937a8008388cf11ed2a9d776ed3d01d0ba00e3",
}


def _download(folder: Path) -> dict[str, bytes]:
    """The models and the metadata schema, by the stems of their file names. Neither package is installed."""
    subprocess.run([sys.executable, "-m", "pip", "download", "-qq", "--no-deps", *_WHEEL], cwd=folder, check=True)
    subprocess.run(["npm", "pack", "--silent", _NPM_PACKAGE], cwd=folder, check=True, stdout=subprocess.DEVNULL)
    wanted = {*_SHA256, "metadata_schema_py_generated"}
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel, tarfile.open(next(folder.glob("*.tgz"))) as package:
        names = [Path(name) for name in wheel.namelist() if name.endswith((".tflite", ".py"))]
        files = {name.stem: wheel.read(name.as_posix()) for name in names if name.stem in wanted}
        member = package.extractfile("package/pose_landmark_lite.tflite")
        files["pose_landmark_lite"] = member.read() if member else b""
    for name, digest in _SHA256.items():
        if hashlib.sha256(files[name]).hexdigest() != digest:
            raise SystemExit(f"{name}.tflite is not the expected file: its SHA-256 differs.")
    return files


def _packed(table: Any, identifier: bytes) -> bytes:
    builder = flatbuffers.Builder()
    builder.Finish(table.Pack(builder), identifier)
    return bytes(builder.Output())


def _filled(table: Any, **fields: object) -> Any:
    vars(table).update(fields)
    return table


def _with_input_range(model_bytes: bytes, schema_source: bytes) -> bytes:
    """MediaPipe's Tasks refuse a model whose metadata does not say how to scale its input."""
    schema = types.ModuleType("metadata_schema")
    exec(schema_source, vars(schema))  # importing it would start the mediapipe package around it
    model = litert.ModelT.InitFromPackedBuf(model_bytes, 0)
    scaling = _filled(
        schema.ProcessUnitT(),
        optionsType=schema.ProcessUnitOptions.NormalizationOptions,
        options=_filled(schema.NormalizationOptionsT(), mean=[0.0], std=[255.0]),
    )
    content = _filled(
        schema.ContentT(),
        contentPropertiesType=schema.ContentProperties.ImageProperties,
        contentProperties=_filled(schema.ImagePropertiesT(), colorSpace=schema.ColorSpaceType.RGB),
    )
    graph = _filled(
        schema.SubGraphMetadataT(),
        inputTensorMetadata=[_filled(schema.TensorMetadataT(), content=content, processUnits=[scaling])],
        outputTensorMetadata=[schema.TensorMetadataT() for _ in model.subgraphs[0].outputs],
    )
    metadata = _filled(schema.ModelMetadataT(), subgraphMetadata=[graph], minParserVersion="1.0.0")
    entry = _filled(litert.MetadataT(), name="TFLITE_METADATA", buffer=len(model.buffers))
    model.metadata = [*(model.metadata or []), entry]
    model.buffers.append(_filled(litert.BufferT(), data=list(_packed(metadata, b"M001"))))
    return _packed(model, b"TFL3")


def _member(name: str) -> zipfile.ZipInfo:
    """With no date, and marked as made on Unix, so that the files are the same on every system and day."""
    member = zipfile.ZipInfo(name)
    member.create_system = 3
    return member


def main(folder: Path) -> None:
    with tempfile.TemporaryDirectory() as downloads:
        files = _download(Path(downloads))
    for name in _SHA256:
        if not name.startswith("pose"):
            with staged(folder / f"{name}.tflite") as path:
                path.write_bytes(files[name])
    pose = _with_input_range(files["pose_landmark_lite"], files["metadata_schema_py_generated"])
    tasks = {
        HAND_MODEL: ("hand", files["palm_detection_full"], files["hand_landmark_full"]),
        BODY_MODEL: ("pose", files["pose_detection"], pose),
    }
    for name, (part, detector, landmarks) in tasks.items():
        with staged(folder / name) as path, zipfile.ZipFile(path, "w") as task:
            task.writestr(_member(f"{part}_detector.tflite"), detector)
            task.writestr(_member(f"{part}_landmarks_detector.tflite"), landmarks)


if __name__ == "__main__":
    typer.run(main)
