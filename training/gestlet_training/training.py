"""From a data folder to a checkpoint and a verified bundle."""

import ctypes
import hashlib
import math
import platform
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import torch

from gestlet.bundle import MANIFEST, beside
from gestlet.cache import cache_folder
from gestlet.data.dataset import Item, gesture_labels
from gestlet.errors import InputError
from gestlet.inputs import KeypointInput
from gestlet.manifest import Description
from gestlet.progress import Progress
from gestlet.spans import NONE
from gestlet.version import __version__
from gestlet_benchmarks.evaluation import Outcome, figures
from gestlet_benchmarks.report.page import write_report
from gestlet_export.bundling import Row, export_bundle
from gestlet_export.request import check_target
from gestlet_training import samples
from gestlet_training.checkpoint import INDEX, Checkpoint
from gestlet_training.fitting import count_updates, fit
from gestlet_training.models.registry import RECIPES, Blueprint
from gestlet_training.plan import choose_timing, split_takes
from gestlet_training.playing import player
from gestlet_training.settings import Settings
from gestlet_training.streams.sampler import Sampler
from gestlet_training.takes import Material, load_material
from gestlet_training.validation import usual_trigger, validate


@dataclass(frozen=True, slots=True, kw_only=True)
class Trained:
    bundle: Path
    checkpoint: Path
    report: Path
    description: Description
    parameters: int
    held_out: str | None
    estimate: dict[str, float | None]
    formats: list[Row]


def train(items: list[Item], bundle: Path, settings: Settings, progress: Progress | None = None) -> Trained:
    """Train on `items`, as `list_dataset` gives them. Run again after an interruption, it resumes."""
    progress = progress or Progress()
    check_target(bundle, MANIFEST)
    check_target(beside(bundle, "checkpoint"), INDEX)
    if not (labels := gesture_labels(items)):
        raise InputError("The data holds no gesture, only `none`. Add a folder of clips for each gesture.")
    _tune_process()
    material = load_material(items, settings, progress)
    takes, spec, rng = material.takes, material.spec, np.random.default_rng(settings.seed)
    model = settings.model_for(keypoints=isinstance(spec, KeypointInput))
    recipe, split = RECIPES[model], split_takes(takes, rng)
    timing = choose_timing(takes, spec, recipe.max_window)
    progress.note(
        f"{len(takes)} files, {len(labels)} gestures of typically {timing.typical_s:.1f} s. The model ({model}) reads "
        f"a frame every {timing.interval_s * 1e3:.0f} ms and attends to the last {timing.window * timing.step_s:.1f} s."
    )
    if not split.held_out:
        progress.note("Too few clips to hold any out: the thresholds are defaults, and there is no estimate.")
    torch.manual_seed(settings.seed)
    network = recipe.build(Blueprint(spec=spec, timing=timing, classes=len(labels) + 1, switches=settings.switches))
    description = Description(
        model=model,
        labels=(NONE, *labels),
        has_none_clips=any(take.label == NONE for take in takes),
        input=spec,
        timing=timing,
        trigger=usual_trigger(timing),
        state_size=sum(math.prod(shape) for shape in network.state_shapes),
    )
    resume_file, updates = _resume_file(material, settings), count_updates(recipe, takes, settings.epochs)
    fitted = fit(
        network,
        description,
        split,
        recipe,
        updates=updates,
        seed=settings.seed,
        resume_file=resume_file,
        progress=progress,
    )
    outcomes: list[Outcome] = []
    if split.held_out:
        description, outcomes = validate(player(fitted.unexposed, timing), description, split.held_out, rng)
    clips, unseen = samples.verification_clips(split, rng)
    if not unseen:
        progress.note("No clips could be spared for good, so export checks its files on clips that were trained on.")
    checkpoint = Checkpoint(
        network=fitted.network,
        description=description,
        switches=settings.switches,
        calibration=samples.drawn_ticks(Sampler(split.fitted, spec, timing), rng, 250 * timing.hop),
        clips=clips,
        stream=np.concatenate(samples.drawn_ticks(Sampler(split.held_out or takes, spec, timing), rng, 1000)),
        tracker_models=material.tracker_models,
    )
    checkpoint.save(beside(bundle, "checkpoint"))
    rows = export_bundle(checkpoint.job(), bundle, progress=progress)
    opened = {take.item.path / take.item.name: take.open for take in takes}
    basis = f"Held out from training: {split.how}." if outcomes else "There were too few clips to hold any out."
    report = beside(bundle, "report.html")
    write_report(
        report, f"Training {bundle.name}", basis, description, outcomes, lambda item: opened[item.path / item.name]()
    )
    resume_file.unlink(missing_ok=True)
    return Trained(
        bundle=bundle,
        checkpoint=beside(bundle, "checkpoint"),
        report=report,
        description=description,
        parameters=sum(weight.numel() for weight in network.parameters()),
        held_out=split.how if outcomes else None,
        estimate=figures(outcomes) if outcomes else {},
        formats=rows,
    )


def _resume_file(material: Material, settings: Settings) -> Path:
    """Named by all that decides the result, so that other data or settings never pick up this run."""
    takes = [(take.digest, take.item.group, take.spans) for take in material.takes]
    key = hashlib.sha256(repr((__version__, settings, material.spec, takes)).encode()).hexdigest()
    return cache_folder("training") / f"{key[:32]}.pt"


def _tune_process() -> None:
    cv2.setNumThreads(0)  # its pictures here are too small to share out
    if platform.libc_ver()[0] == "glibc":
        # glibc returns each large tensor to the system, and faulting the pages in again costs a fifth of the time.
        for setting in (-1, -3):  # M_TRIM_THRESHOLD, M_MMAP_THRESHOLD
            ctypes.CDLL(None).mallopt(setting, 1 << 30)
