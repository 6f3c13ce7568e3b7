"""The checkpoint: weights, settings, and the samples that export calibrates and verifies on."""

import json
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
from safetensors import SafetensorError
from safetensors.torch import load_file, save

from gestlet.arrays import Array
from gestlet.bundle import sha256
from gestlet.clips import Clip
from gestlet.errors import BundleError
from gestlet.inputs import KeypointInput
from gestlet.manifest import Description, check_version
from gestlet.outputs.atomic import OWNER_ONLY
from gestlet.tracking.model_files import BUNDLE_FOLDER, licence_notice, needed_models
from gestlet.version import __version__
from gestlet_export.job import Job
from gestlet_export.replacing import CHECKPOINT, replacing
from gestlet_training.models.blueprint import Blueprint
from gestlet_training.models.design import Design, unsupported_formats
from gestlet_training.models.network import Network, StepGraph
from gestlet_training.models.table import RECIPES

INDEX = CHECKPOINT.index
FORMAT_VERSION = 1

_WEIGHTS, _SAMPLES = "weights.safetensors", CHECKPOINT.companion


@dataclass(frozen=True, slots=True, kw_only=True)
class Checkpoint:
    network: Network
    description: Description
    design: Design
    stride: int = 1
    calibration: Sequence[Array]
    clips: Sequence[tuple[str, Clip]]
    stream: Array
    tracker_models: Mapping[str, Path]

    def job(self) -> Job:
        attachments: dict[str, Path | str] = {
            f"{BUNDLE_FOLDER}/{name}": path for name, path in self.tracker_models.items()
        }
        if attachments:
            attachments[f"{BUNDLE_FOLDER}/NOTICE.txt"] = licence_notice()
        return Job(
            module=StepGraph(self.network, self.description.timing.step_s).eval(),
            description=self.description,
            calibration=self.calibration,
            clips=self.clips,
            stream=self.stream,
            attachments=attachments,
            unsupported=unsupported_formats(self.description.model, self.design),
        )

    def save(self, target: Path) -> None:
        samples = {"stream": self.stream} | {f"calibration_{at}": ticks for at, ticks in enumerate(self.calibration)}
        for at, (_, clip) in enumerate(self.clips):
            samples |= {f"times_{at}": clip.times_s, f"clip_{at}": clip.data}
        with replacing(target, CHECKPOINT) as folder:
            weights = {name: value.contiguous() for name, value in self.network.state_dict().items()}
            (folder / _WEIGHTS).write_bytes(save(weights))  # save_file would hide a full disk's error
            (folder / _SAMPLES).touch(OWNER_ONLY)  # the footage stays private if the file is moved out
            np.savez(folder / _SAMPLES, allow_pickle=False, **samples)
            for name, path in self.tracker_models.items():
                shutil.copyfile(path, folder / name)
            index = {
                "format_version": FORMAT_VERSION,
                "tools": {"gestlet": __version__},
                "description": self.description.to_json(),
                "design": asdict(self.design),
                "stride": self.stride,
                "clip_labels": [label for label, _ in self.clips],
                "files": {path.name: sha256(path) for path in sorted(folder.iterdir())},
            }
            (folder / INDEX).write_text(json.dumps(index, indent=1), encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> "Checkpoint":
        if not (folder / INDEX).is_file():
            raise BundleError(f"{folder} is not a checkpoint. Give the .checkpoint folder that `gestlet train` wrote.")
        try:
            index = json.loads((folder / INDEX).read_bytes())
            check_version(index, FORMAT_VERSION, str(folder))
            description = Description.from_json(index["description"])
            spec = description.input
            models = needed_models(spec.tracking) if isinstance(spec, KeypointInput) and spec.tracking else []
            for name in (_WEIGHTS, _SAMPLES, *models):
                if sha256(folder / name) != index["files"][name]:
                    raise ValueError(f"{name} does not match its SHA-256")
            design, stride = (
                Design(**index["design"] | {"switches": tuple(index["design"]["switches"])}),
                index["stride"],
            )
            plan = Blueprint(
                spec=spec, timing=description.timing, classes=len(description.labels), design=design, stride=stride
            )
            network = RECIPES[description.model].build(plan)
            network.load_state_dict(load_file(folder / _WEIGHTS))
            with np.load(folder / _SAMPLES) as samples:
                return cls(
                    network=network.eval(),
                    description=description,
                    design=design,
                    stride=stride,
                    calibration=[samples[name] for name in samples.files if name.startswith("calibration_")],
                    clips=[
                        (label, Clip(samples[f"times_{at}"], samples[f"clip_{at}"]))
                        for at, label in enumerate(index["clip_labels"])
                    ],
                    stream=samples["stream"],
                    tracker_models={name: folder / name for name in models},
                )
        except (ValueError, KeyError, TypeError, OSError, RuntimeError, SafetensorError) as error:
            raise BundleError(f"{folder} is damaged ({error}). Copy it again, or run `gestlet train`.") from error
