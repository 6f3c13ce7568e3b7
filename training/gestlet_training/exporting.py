"""From a checkpoint to a bundle's model files. PyTorch is imported only once the request has been checked."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from gestlet.errors import require
from gestlet.outputs.progress import Progress
from gestlet_export.request import check_request

if TYPE_CHECKING:
    from gestlet_export.bundling import ExportedFormat


@dataclass(frozen=True, slots=True, kw_only=True)
class Exported:
    bundle: Path
    clips: int
    """On how many clips each format was compared with the float model."""
    formats: "list[ExportedFormat]"


def export_checkpoint(
    checkpoint: Path, bundle: Path, to: str | Sequence[str], precision: str, progress: Progress
) -> Exported:
    names = to.split(",") if isinstance(to, str) else to
    formats = tuple(name.strip().lower() for name in names if name.strip())
    check_request(formats, precision)
    job = require("gestlet_training.checkpoint", "train").Checkpoint.load(checkpoint).job()
    export_bundle = require("gestlet_export.bundling", "train").export_bundle
    return Exported(
        bundle=bundle, clips=len(job.clips), formats=export_bundle(job, bundle, formats, precision, progress)
    )
