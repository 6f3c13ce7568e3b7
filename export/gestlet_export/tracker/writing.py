"""Takes a tracker's two modules through the export passes, and checks each written file against its module."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np
import torch
from torch import nn

from gestlet.arrays import Array
from gestlet.engines import Engine
from gestlet.tracking.graphs import DETECTOR_OUTPUTS, INDEX, LANDMARK_OUTPUTS, GraphFile, GraphIndex
from gestlet_export.capture import capture, torch_engine
from gestlet_export.choose import ExportError
from gestlet_export.fold import fold
from gestlet_export.formats import load_format
from gestlet_export.quantise import quantise
from gestlet_export.signature import Signature

_INPUTS = {
    "pixels": "The crop's pixels: RGB from 0 to 255.",
    "crop": "The crop in the picture's pixels: x and y of its centre, and of the vector along its top edge.",
}
_MEANINGS = {
    "scores": "Probabilities: of each detection; or of presence, and then of a right hand or of each joint showing.",
    "crops": "The crop in which to read each detection.",
    "points": "The joints in the picture's pixels, with depth on the same scale.",
    "next_crop": "The crop in which to read the next frame.",
}

# The mean error allowed of places, in crop widths, and of scores. A crop is good enough within a tenth of its width,
# and MediaPipe's full and lite networks differ by about 0.01.
_MAX_CROP_ERROR, _MAX_POINT_ERROR, _MAX_SCORE_ERROR = 0.05, 0.01, 0.05
DEBUG_NOTES = "executorch_debug_handle_mapping.json"  # coremltools leaves 0.2 MB of them in a package, unused
_SURE = 0.7  # where the module sees nothing, or barely something, its places mean nothing

Samples = Sequence[Array]
"""The pixels of crops, each uint8 [S, S, 3]."""


@dataclass(frozen=True, slots=True, kw_only=True)
class GraphJob:
    module: nn.Module
    samples: Samples
    """To verify on. Some must show what the graph looks for."""
    calibration: Samples = ()
    """Others, for int8."""
    int8_in: Sequence[str] = ()
    """The formats that get int8. The others get their usual float."""
    min_int8_weights: int = 0
    """Smaller convolutions stay float, where int8 serves only to shrink the file."""


def write_tracker(detector: GraphJob, landmarks: GraphJob, format_name: str, folder: Path) -> GraphIndex:
    """Write a folder that `Graphs.load` reads. Raises ExportError if a file fails its check."""
    folder.mkdir(parents=True, exist_ok=True)
    index = GraphIndex(
        detector=_write(detector, DETECTOR_OUTPUTS, format_name, folder / "detector"),
        landmarks=_write(landmarks, LANDMARK_OUTPUTS, format_name, folder / "landmarks"),
    )
    (folder / INDEX).write_bytes(msgspec.json.format(msgspec.json.encode(index), indent=1) + b"\n")
    return index


def _write(job: GraphJob, outputs: Sequence[str], format_name: str, stem: Path) -> GraphFile:
    target = load_format(format_name)
    path = stem.with_suffix(Path(target.FILE).suffix)
    pixels, crop = _inputs(job.samples[0])
    signature = Signature(
        inputs=_INPUTS,
        outputs={name: _MEANINGS[name] for name in outputs},
        example=(torch.from_numpy(pixels), torch.from_numpy(crop)),
        summary=f"The {stem.name} graph of Gestlet's tracker, derived from MediaPipe's models (Apache-2.0).",
    )
    graph = fold(capture(job.module.eval(), signature))
    precision = target.FLOAT
    if format_name in job.int8_in:
        calls = [
            (torch.from_numpy(data).float(), torch.from_numpy(crop)) for data, crop in map(_inputs, job.calibration)
        ]
        graph, precision = quantise(graph, calls, job.min_int8_weights), "int8"
    target.lower(graph, signature, precision, path)
    if path.is_dir():
        (path / DEBUG_NOTES).unlink(missing_ok=True)

    engine, how, _ = target.runner(path, outputs)
    error = _checked_error(engine, torch_engine(job.module, outputs), job.samples, f"{path.name} in {precision}")
    return GraphFile(
        path=path.name,
        size=pixels.shape[1],
        precision=precision,
        made_with=target.made_with(),
        verified=how,
        error=round(error, 4),
    )


def _inputs(sample: Array) -> tuple[Array, Array]:
    """A turned crop far from the origin, so that the geometry is checked too, at a size that overflows fp16 squares."""
    return np.stack([sample]), np.array([[900, 500, 400, 300]], np.float32)


def _checked_error(engine: Engine, reference: Engine, samples: Samples, name: str) -> float:
    score_errors, place_errors = [], []
    for pixels, crop in map(_inputs, samples):
        got, wanted = engine(pixels, crop), reference(pixels, crop)
        score_errors.append(np.abs(got["scores"] - wanted["scores"]).mean())
        if wanted["scores"][0] > _SURE:
            place_errors.append(_place_error(got, wanted))
    if not place_errors:
        raise ExportError(f"The tracker's {name} finds nothing in its samples. Use MediaPipe's own .task file.")
    place_error, score_error = float(np.mean(place_errors)), float(np.mean(score_errors))
    limit = _MAX_POINT_ERROR if "points" in wanted else _MAX_CROP_ERROR
    if not (place_error <= limit and score_error <= _MAX_SCORE_ERROR):  # written so that NaN fails too
        raise ExportError(
            f"The tracker's {name} failed its check: its places are off by {place_error:.1%} of the crop, and its "
            f"scores by {score_error:.2f}. Nothing was written. Leave out that format."
        )
    return place_error


def _place_error(got: Mapping[str, Array], wanted: Mapping[str, Array]) -> float:
    if "points" in wanted:
        places = np.linalg.norm((got["points"] - wanted["points"])[:, :2], axis=1)
        centre = np.linalg.norm((got["next_crop"] - wanted["next_crop"])[0, :2])
        return float(np.append(places, centre).mean() / np.hypot(*wanted["next_crop"][0, 2:]))
    best = wanted["crops"][0]
    # Two detections with nearly equal scores may change places. A crop's edge is twice as long as its centre is far.
    offsets = (got["crops"] - best) * [1, 1, 0.5, 0.5]
    return float(np.linalg.norm(offsets, axis=1).min() / np.hypot(*best[2:]))
