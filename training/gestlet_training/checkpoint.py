"""The checkpoint: weights, settings, and the samples that export calibrates and verifies on."""

import json
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors.torch import load_file, save

from gestlet.arrays import Array
from gestlet.bundle import sha256
from gestlet.bundle.replacing import CHECKPOINT, replacing
from gestlet.clips import Clip
from gestlet.errors import BundleError
from gestlet.manifest import Description, check_version
from gestlet.outputs.atomic import OWNER_ONLY
from gestlet.tracking.model_files import BODY_MODEL, BUNDLE_FOLDER, HAND_MODEL, licence_notice, needed_models
from gestlet.version import __version__
from gestlet_export.job import Job
from gestlet_training.models.blueprint import Blueprint
from gestlet_training.models.design import Design
from gestlet_training.models.network import Network, StepGraph
from gestlet_training.models.table import MODELS

INDEX = CHECKPOINT.index
FORMAT_VERSION = 2
"""As the manifest's, since both hold a `Description`."""

VERIFIED_CLIPS = 40

_WEIGHTS = "weights.safetensors"
_SAMPLES = CHECKPOINT.companion


@dataclass(frozen=True, slots=True, kw_only=True)
class Checkpoint:
    network: Network
    description: Description
    design: Design
    stride: int = 1
    """As in `Blueprint`."""
    calibration: Sequence[Array]
    """Streams of ticks, from which export measures the ranges for int8."""
    clips: Sequence[tuple[str, Clip]]
    """Labelled clips of each class. On the first ones, export compares each file's accuracy with the float model's."""
    stream: Array
    """A long stream of ticks, on which it compares their events."""
    tracker_models: Mapping[str, Path]
    people: Sequence[str] | None = None
    """The groups of the files that it was trained on. None: not all are known."""

    def job(self) -> Job:
        """All that export needs to make a bundle."""
        attachments: dict[str, Path | str] = {}
        for name, path in self.tracker_models.items():
            attachments[f"{BUNDLE_FOLDER}/{name}"] = path
        if self.description.input.tracking:
            attachments[f"{BUNDLE_FOLDER}/NOTICE.txt"] = licence_notice()
        return Job(
            module=StepGraph(self.network, self.description.timing.step_s).eval(),
            description=self.description,
            calibration=self.calibration,
            clips=self.clips[:VERIFIED_CLIPS],
            stream=self.stream,
            attachments=attachments,
            body_task=self.tracker_models.get(BODY_MODEL),
            unsupported=MODELS[self.description.model].unsupported_formats(self.design),
        )

    def save(self, target: Path) -> None:
        with replacing(target, CHECKPOINT) as folder:
            weights = {name: value.contiguous() for name, value in self.network.state_dict().items()}
            (folder / _WEIGHTS).write_bytes(save(weights))  # save_file would hide a full disk's error
            (folder / _SAMPLES).touch(OWNER_ONLY)  # the footage stays private if the file is moved out
            np.savez(folder / _SAMPLES, allow_pickle=False, **self._samples())
            for name, path in self.tracker_models.items():
                shutil.copyfile(path, folder / name)
            index = {
                "format_version": FORMAT_VERSION,
                "tools": {"gestlet": __version__},
                "description": self.description.to_json(),
                "design": asdict(self.design),
                "stride": self.stride,
                "clip_labels": [label for label, _ in self.clips],
                "people": self.people,
                "files": {path.name: sha256(path) for path in sorted(folder.iterdir())},
            }
            (folder / INDEX).write_text(json.dumps(index, indent=1), encoding="utf-8")

    def _samples(self) -> dict[str, Array]:
        samples = {"stream": self.stream}
        for number, ticks in enumerate(self.calibration):
            samples[f"calibration_{number}"] = ticks
        for number, (_, clip) in enumerate(self.clips):
            samples[f"times_{number}"] = clip.times_s
            samples[f"clip_{number}"] = clip.data
        return samples

    @staticmethod
    def load(folder: Path) -> "Checkpoint":
        if not (folder / INDEX).is_file():
            raise BundleError(f"{folder} is not a checkpoint. Give the .checkpoint folder that `gestlet train` wrote.")
        try:
            return _read(folder)
        except (ValueError, KeyError, TypeError, OSError, RuntimeError, SafetensorError) as error:
            raise BundleError(f"{folder} is damaged ({error}). Copy it again, or run `gestlet train`.") from error


def _read(folder: Path) -> Checkpoint:
    index = json.loads((folder / INDEX).read_bytes())
    check_version(index, FORMAT_VERSION, str(folder))
    description = Description.from_json(index["description"])
    tracking = description.input.tracking
    tracker_files = needed_models(tracking) if tracking else []
    if HAND_MODEL in index["files"]:  # older checkpoints have it, and apps may load it from their bundles
        tracker_files.append(HAND_MODEL)
    for name in (_WEIGHTS, _SAMPLES, *tracker_files):
        if sha256(folder / name) != index["files"][name]:
            raise ValueError(f"{name} does not match its SHA-256")

    blueprint = _blueprint(index, description)
    network = MODELS[description.model].build(blueprint)
    network.load_state_dict(load_file(folder / _WEIGHTS))
    with np.load(folder / _SAMPLES) as samples:
        clips = [
            (label, Clip(samples[f"times_{number}"], samples[f"clip_{number}"]))
            for number, label in enumerate(index["clip_labels"])
        ]
        return Checkpoint(
            network=network.eval(),
            description=description,
            design=blueprint.design,
            stride=blueprint.stride,
            calibration=[samples[name] for name in samples.files if name.startswith("calibration_")],
            clips=clips,
            stream=samples["stream"],
            tracker_models={name: folder / name for name in tracker_files},
            people=index.get("people"),
        )


def _blueprint(index: Mapping[str, Any], description: Description) -> Blueprint:
    design = dict(index["design"])
    design["switches"] = tuple(design["switches"])  # JSON has no tuples
    design.setdefault("remembers", False)  # version 1 had no such encoder
    return Blueprint(
        spec=description.input,
        timing=description.timing,
        classes=len(description.labels),
        design=Design(**design),
        stride=index["stride"],
    )
