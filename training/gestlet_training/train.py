"""From a data folder to a checkpoint and a verified bundle."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator

from gestlet.bundle import beside
from gestlet.data.cache import cache_folder
from gestlet.data.items import Item, gesture_labels
from gestlet.data.spans import NONE
from gestlet.errors import InputError
from gestlet.evaluation.evaluator import Outcome
from gestlet.evaluation.report.page import check_report_path, write_report
from gestlet.evaluation.summary import figures
from gestlet.inputs import KeypointInput
from gestlet.manifest import Description
from gestlet.outputs.progress import Progress
from gestlet.recognizer import Recognizer
from gestlet.version import __version__
from gestlet_export.bundling import ExportedFormat, export_bundle
from gestlet_export.leftovers import sweep
from gestlet_export.replacing import BUNDLE, CHECKPOINT, check_target
from gestlet_training.augment.sampler import Sampler
from gestlet_training.augment.windows import WindowSampler
from gestlet_training.checkpoint import Checkpoint
from gestlet_training.data import calibration as samples
from gestlet_training.data.cache_limit import cache_in_use, mark_used, trim_cache
from gestlet_training.data.soft_labels import check_teacher, with_soft_labels
from gestlet_training.data.splits import Split, split_takes
from gestlet_training.data.takes import Material, Take, load_material, with_cached_flow
from gestlet_training.fit.first_weights import inherit, started_network
from gestlet_training.fit.loop import Fitted, Schedule, accelerator_for, fit
from gestlet_training.fit.process import tune_process
from gestlet_training.fit.validation import usual_trigger, validate
from gestlet_training.models.blueprint import Blueprint
from gestlet_training.models.network import Network
from gestlet_training.models.table import MODELS
from gestlet_training.plan.movement import keypoint_advice
from gestlet_training.plan.timing import plan_for, timing_note
from gestlet_training.settings import Settings


@dataclass(frozen=True, slots=True, kw_only=True)
class Trained:
    bundle: Path
    checkpoint: Path
    report: Path
    description: Description
    parameters: int
    schedule: Schedule
    held_out: str | None
    estimate: dict[str, float | None]
    advice: str | None
    """Where keypoints would serve these clips much better, a sentence that says so."""
    formats: list[ExportedFormat]


@cache_in_use()
def train(items: list[Item], bundle: Path, settings: Settings, progress: Progress | None = None) -> Trained | None:
    """Train on `items`, as `list_dataset` gives them. Run again after an interruption, it resumes.

    Of several processes, only the first writes anything, and the others return None.
    """
    check_target(bundle, BUNDLE)
    check_target(beside(bundle, "checkpoint"), CHECKPOINT)
    check_report_path(beside(bundle, "report.html"), "Move it, or choose another name for the bundle.")
    if not (labels := gesture_labels(items)):
        raise InputError("The data holds no gesture, only `none`. Add a folder of clips for each gesture.")
    settings, earlier = inherit(settings)
    accelerator, rng = accelerator_for(settings), np.random.default_rng(settings.seed)
    progress = progress if progress and accelerator.is_main_process else Progress()
    tune_process()
    for name in ("clips", "training"):
        sweep(cache_folder(name))
    with accelerator.local_main_process_first():  # the others then find all in the cache
        model, plan, material = _read(items, labels, settings, progress)
    split = split_takes(material.takes, rng)
    if not split.held_out:
        progress.note("Too few clips to hold any out: the thresholds are defaults, and there is no estimate.")
    description = Description(
        model=model,
        labels=(NONE, *labels),
        has_none_clips=any(take.label == NONE for take in material.takes),
        input=plan.spec,
        timing=plan.timing,
        trigger=usual_trigger(plan.timing),
        state_size=1,
        clip_fit=MODELS[model].clip_fit(plan.design),
    )
    samplers = _sampler(split.fitted, description, plan), _sampler(split.finally_fitted, description, plan)
    network = started_network(model, plan, settings, earlier, split.fitted, samplers[0])
    description = replace(description, state_size=network.state_size)
    schedule = Schedule.of(MODELS[model].hyperparameters, material.takes, settings)
    resume_file = _resume_file(material, settings, network)
    mark_used(resume_file)
    trim_cache()  # now too, since a training that is interrupted never reaches the end
    fitted = fit(
        network,
        description,
        samplers,
        schedule,
        settings,
        accelerator=accelerator,
        resume_file=resume_file,
        progress=progress,
    )
    if not accelerator.is_main_process:
        return None
    outcomes: list[Outcome] = []
    if split.held_out:
        description, outcomes = validate(fitted.unexposed, description, split.held_out, material.tracker_models, rng)
    checkpoint = _checkpoint(fitted, description, plan, material, split, rng, progress)
    checkpoint.save(beside(bundle, "checkpoint"))
    rows = export_bundle(checkpoint.job(), bundle, precision=settings.precision, progress=progress)
    _report(bundle, description, split, outcomes)
    resume_file.unlink(missing_ok=True)
    estimate = figures(outcomes) if outcomes else {}
    return Trained(
        bundle=bundle,
        checkpoint=beside(bundle, "checkpoint"),
        report=beside(bundle, "report.html"),
        description=description,
        parameters=sum(weight.numel() for weight in network.parameters()),
        schedule=schedule,
        held_out=split.how if outcomes else None,
        estimate=estimate,
        advice=keypoint_advice(material.takes, estimate),
        formats=rows,
    )


def _read(
    items: list[Item], labels: list[str], settings: Settings, progress: Progress
) -> tuple[str, Blueprint, Material]:
    teacher = settings.teacher and Recognizer.load(settings.teacher)
    if teacher:
        check_teacher(teacher, labels)
    material = load_material(items, settings, progress)
    takes, spec = material.takes, material.spec
    model = settings.model_for(keypoints=isinstance(spec, KeypointInput))
    plan = plan_for(model, settings.design_for(model), takes, spec, 1 + len(labels))
    progress.note(f"{len(takes)} files, {len(labels)} gestures. {timing_note(model, plan)}")
    if spec.flow:
        takes = with_cached_flow(takes, plan.timing.interval_s, progress)
    if teacher:
        takes = with_soft_labels(teacher, takes, (NONE, *labels), progress)
    return model, plan, replace(material, takes=takes)


def _sampler(takes: Sequence[Take], description: Description, plan: Blueprint) -> Sampler:
    if description.reads_windows:
        return WindowSampler(takes, description, plan.design.frames, plan.stride)
    return Sampler(takes, plan.spec, plan.timing)


def _checkpoint(
    fitted: Fitted,
    description: Description,
    plan: Blueprint,
    material: Material,
    split: Split,
    rng: Generator,
    progress: Progress,
) -> Checkpoint:
    clips, unseen = samples.verification_clips(split, rng)
    if not unseen:
        progress.note("No clips could be spared for good, so export checks its files on clips that were trained on.")
    return Checkpoint(
        network=fitted.network,
        description=description,
        design=plan.design,
        stride=plan.stride,
        calibration=samples.calibration_streams(split.fitted, description, rng),
        clips=clips,
        stream=samples.long_stream(split.held_out or split.fitted, description, rng),
        tracker_models=material.tracker_models,
    )


def _report(bundle: Path, description: Description, split: Split, outcomes: list[Outcome]) -> None:
    opened = {take.item.path / take.item.name: take.open for take in split.held_out}
    basis = f"Held out from training: {split.how}." if outcomes else "There were too few clips to hold any out."
    write_report(
        beside(bundle, "report.html"),
        f"Training {bundle.name}",
        basis,
        description,
        outcomes,
        lambda item: opened[item.path / item.name](),
    )


def _resume_file(material: Material, settings: Settings, start: Network) -> Path:
    """Named by all that decides the result, so that other data, settings or first weights never pick up this run."""
    takes = [(take.digest, take.item.group, take.spans, take.soft_labels) for take in material.takes]
    key = hashlib.sha256(repr((__version__, settings, material.spec, takes)).encode())
    for weight in start.parameters():
        key.update(weight.detach().to(torch.float16).numpy().tobytes())
    return cache_folder("training") / f"{key.hexdigest()[:32]}.pt"
