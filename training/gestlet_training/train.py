"""From a data folder to a checkpoint and a verified bundle."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.random import Generator

from gestlet.bundle import beside
from gestlet.data.cache import cache_folder
from gestlet.data.items import Item
from gestlet.data.spans import NONE
from gestlet.evaluation.report.page import check_report_path, write_report
from gestlet.evaluation.summary import figures
from gestlet.manifest import Description
from gestlet.outputs.progress import Progress
from gestlet_export.bundling import ExportedFormat, export_bundle
from gestlet_export.leftovers import sweep
from gestlet_export.replacing import BUNDLE, CHECKPOINT, check_target
from gestlet_training.checkpoint import Checkpoint
from gestlet_training.data.cache_limit import cache_in_use, trim_cache
from gestlet_training.data.calibration import calibration_streams, long_stream, verification_clips
from gestlet_training.fit.batches import Batches
from gestlet_training.fit.first_weights import inherit, initial_network
from gestlet_training.fit.loop import accelerator_for, fit
from gestlet_training.fit.process import tune_process
from gestlet_training.fit.resuming import ResumeFile
from gestlet_training.fit.triggers import usual_trigger
from gestlet_training.fit.validation import Quiet, Validated, validate
from gestlet_training.models.network import Network
from gestlet_training.models.table import MODELS
from gestlet_training.plan.movement import keypoint_advice
from gestlet_training.plan.pace import gesture_durations
from gestlet_training.plan.planner import make_plan
from gestlet_training.plan.record import Decision, Plan
from gestlet_training.plan.schedule import Schedule
from gestlet_training.settings import Settings


@dataclass(frozen=True, slots=True, kw_only=True)
class Trained:
    bundle: Path
    checkpoint: Path
    report: Path
    description: Description
    parameters: int
    decisions: tuple[Decision, ...]
    """What training guessed about the data."""
    schedule: Schedule
    held_out: str | None
    """What was held out, in words."""
    estimate: dict[str, float | None]
    """The figures of `gestlet evaluate` on what was held out; empty if nothing was."""
    quiet: Quiet
    advice: str | None
    """Where keypoints would serve these clips much better, a sentence that says so."""
    formats: list[ExportedFormat]


@cache_in_use()
def train(items: list[Item], bundle: Path, settings: Settings, progress: Progress | None = None) -> Trained | None:
    """Train on `items`, as `list_dataset` gives them. Run again after an interruption, it resumes.

    Of several processes, only the first writes anything, and the others return None.
    """
    _check_targets(bundle)
    settings, earlier = inherit(settings)
    accelerator = accelerator_for(settings)
    if progress is None or not accelerator.is_main_process:
        progress = Progress()
    tune_process()
    for name in ("clips", "training"):
        sweep(cache_folder(name))

    rng = np.random.default_rng(settings.seed)
    with accelerator.local_main_process_first():  # the others then find all in the cache
        plan = make_plan(items, settings, rng, progress)
    for decision in plan.decisions:
        progress.note(f"{decision.topic}: {decision.sentence}")

    description = _description(plan)
    batches = Batches(plan, description, settings)
    network = initial_network(plan, settings, earlier, batches.first_sampler)
    description = replace(description, state_size=network.state_size)
    resume_file = ResumeFile(plan.data, settings, network)
    trim_cache()  # now too, since a training that is interrupted never reaches the end
    fitted = fit(network, plan, batches, settings, accelerator=accelerator, resume_file=resume_file, progress=progress)
    if not accelerator.is_main_process:
        return None

    validated = validate(fitted, description, plan, settings, rng)
    checkpoint = _checkpoint(fitted.network, validated.description, plan, rng, progress)
    checkpoint.save(_checkpoint_path(bundle))
    formats = export_bundle(checkpoint.job(), bundle, precision=settings.precision, progress=progress)
    _report(bundle, plan, validated)
    resume_file.delete()
    return _result(bundle, checkpoint, plan, validated, formats)


def _checkpoint_path(bundle: Path) -> Path:
    return beside(bundle, "checkpoint")


def _report_path(bundle: Path) -> Path:
    return beside(bundle, "report.html")


def _check_targets(bundle: Path) -> None:
    """Refuse before the long work if a result would replace something of the user's own."""
    check_target(bundle, BUNDLE)
    check_target(_checkpoint_path(bundle), CHECKPOINT)
    check_report_path(_report_path(bundle), "Move it, or choose another name for the bundle.")


def _description(plan: Plan) -> Description:
    """Its state size is known only with the network, and its threshold only after the fit."""
    blueprint = plan.blueprint
    held = [plan.labels.index(label) for label in plan.held_poses]
    return Description(
        model=plan.model,
        labels=plan.labels,
        has_none_clips=any(take.label == NONE for take in plan.data.takes),
        input=blueprint.spec,
        timing=blueprint.timing,
        trigger=usual_trigger(blueprint.timing, gesture_durations(plan.data.takes).short_s, held),
        state_size=1,
        clip_fit=MODELS[plan.model].clip_fit(blueprint.design),
    )


def _checkpoint(
    network: Network, description: Description, plan: Plan, rng: Generator, progress: Progress
) -> Checkpoint:
    split = plan.split
    clips, unseen = verification_clips(split, rng)
    if not unseen:
        progress.note("No clips could be spared for good, so export checks its files on clips that were trained on.")
    return Checkpoint(
        network=network,
        description=description,
        design=plan.blueprint.design,
        stride=plan.blueprint.stride,
        calibration=calibration_streams(split.fitted, description, rng),
        clips=clips,
        stream=long_stream(split.held_out or split.fitted, description, rng),
        tracker_models=plan.data.tracker_models,
    )


def _report(bundle: Path, plan: Plan, validated: Validated) -> None:
    outcomes = validated.outcomes
    takes = {(take.item.path, take.item.name): take for take in plan.split.held_out}
    basis = "There were too few clips to hold any out."
    if outcomes:
        basis = f"Held out from training: {plan.split.how}."
    write_report(
        _report_path(bundle),
        f"Training {bundle.name}",
        basis,
        validated.description,
        outcomes,
        read=lambda item: takes[item.path, item.name].open(),
        decisions=[(decision.topic, decision.sentence) for decision in plan.decisions],
        quiet=validated.quiet.sentence,
    )


def _result(
    bundle: Path, checkpoint: Checkpoint, plan: Plan, validated: Validated, formats: list[ExportedFormat]
) -> Trained:
    outcomes = validated.outcomes
    estimate = figures(outcomes) if outcomes else {}
    return Trained(
        bundle=bundle,
        checkpoint=_checkpoint_path(bundle),
        report=_report_path(bundle),
        description=checkpoint.description,
        parameters=sum(weight.numel() for weight in checkpoint.network.parameters()),
        decisions=plan.decisions,
        schedule=plan.schedule,
        held_out=plan.split.how if outcomes else None,
        estimate=estimate,
        quiet=validated.quiet,
        advice=keypoint_advice(plan.data.takes, estimate),
        formats=formats,
    )
