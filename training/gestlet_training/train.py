"""From a data folder to a checkpoint and a verified bundle."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from numpy.random import Generator

from gestlet.bundle import beside
from gestlet.bundle.leftovers import sweep
from gestlet.bundle.replacing import BUNDLE, CHECKPOINT, check_target
from gestlet.data.cache import cache_folder
from gestlet.data.items import Item, gesture_labels
from gestlet.errors import InputError
from gestlet.evaluation.evaluator import Evaluator
from gestlet.evaluation.report.page import check_report_path, write_report
from gestlet.evaluation.summary import Figures, figures
from gestlet.manifest import Description
from gestlet.outputs.notebook import report_frame
from gestlet.outputs.progress import Progress
from gestlet.recognizer import Recognizer
from gestlet_export.bundling import ExportedFormat, export_bundle
from gestlet_training.advice import advice
from gestlet_training.checkpoint import Checkpoint
from gestlet_training.choice import Compared, try_inputs
from gestlet_training.data.cache_limit import cache_in_use
from gestlet_training.data.calibration import calibration_streams, checkpoint_clips, long_stream
from gestlet_training.data.reading import caching_reader
from gestlet_training.earlier import inherit
from gestlet_training.fit.estimate import Range, expectation, ranges
from gestlet_training.fit.fitter import Fitter
from gestlet_training.fit.process import tune_process
from gestlet_training.fit.validation import Quiet, Validated, validate
from gestlet_training.models.network import Network
from gestlet_training.plan.notices import notices
from gestlet_training.plan.record import Decision, Plan
from gestlet_training.plan.schedule import Schedule
from gestlet_training.settings import Settings


@dataclass(frozen=True, slots=True, kw_only=True)
class Trained:
    """A notebook shows it as its report."""

    bundle: Path
    checkpoint: Path
    report: Path
    description: Description
    parameters: int
    decisions: tuple[Decision, ...]
    """What training guessed about the data."""
    comparison: list[Compared]
    """The inputs that it chose between; empty if the settings or the files left no choice."""
    schedule: Schedule
    held_out: str | None
    """What was held out, in words."""
    estimate: Figures
    """The figures of `gestlet evaluate` on what was held out; empty if nothing was."""
    ranges: dict[str, Range]
    """Where some of those figures should lie for new people."""
    check: Figures
    """The figures of the model that ships, on some files that it was trained on."""
    quiet: Quiet
    advice: str | None
    formats: list[ExportedFormat]
    test: Figures = field(default_factory=dict)
    """The figures of the bundle on the data's `test` part; empty if it has none."""

    def _repr_html_(self) -> str | None:
        return report_frame(self.report)


@cache_in_use()
def train(
    items: list[Item],
    bundle: Path,
    settings: Settings,
    progress: Progress | None = None,
    *,
    val: Sequence[Item] = (),
    test: Sequence[Item] = (),
) -> Trained | None:
    """Train on `items`, choose thresholds on `val`, and report on `test`. Run again after an interruption, it resumes.

    Of several processes, only the first writes anything, and the others return None.
    """
    _check_targets(bundle)
    settings, earlier = inherit(settings)
    _check_labels_known([*val, *test], {*gesture_labels(items), *(earlier.description.gestures if earlier else ())})
    fitter = Fitter(settings, progress)
    progress = fitter.progress
    tune_process()
    for name in ("clips", "training"):
        sweep(cache_folder(name))
    for notice in notices(items, earlier, settings):
        progress.note(notice)

    tried, comparison = try_inputs(items, earlier, fitter)
    for row in comparison:
        progress.note(row.text)
    plan = tried.plan
    network = fitter.final(plan, tried.networks)
    if not fitter.is_main:
        return None

    rng = np.random.default_rng(settings.seed)
    validated = validate(network, tried.held_out, val, plan, settings, rng)
    checkpoint = _checkpoint(network, validated.description, plan, rng)
    checkpoint.save(_checkpoint_path(bundle))
    formats = export_bundle(checkpoint.job(), bundle, precision=settings.precision, progress=progress)
    trained = _result(bundle, network, plan, validated, comparison, formats)
    _report(trained, plan, validated)
    fitter.forget_progress()
    if not test:
        return trained
    with Recognizer.load(bundle) as recognizer:
        return replace(trained, test=figures(Evaluator.of(recognizer).evaluate(test, progress)))


def _check_labels_known(items: Sequence[Item], known: Collection[str]) -> None:
    for item in items:
        for label in gesture_labels([item]):
            if label not in known:
                raise InputError(
                    f"{item.path} shows the gesture {label!r}, which the training data lacks. "
                    "Add clips of it there, or move this file to `none`."
                )


def _checkpoint_path(bundle: Path) -> Path:
    return beside(bundle, "checkpoint")


def _report_path(bundle: Path) -> Path:
    return beside(bundle, "report.html")


def _check_targets(bundle: Path) -> None:
    """Refuse before the long work if a result would replace something of the user's own."""
    check_target(bundle, BUNDLE)
    check_target(_checkpoint_path(bundle), CHECKPOINT)
    check_report_path(_report_path(bundle), "Move it, or choose another name for the bundle.")


def _checkpoint(network: Network, description: Description, plan: Plan, rng: Generator) -> Checkpoint:
    split = plan.split
    return Checkpoint(
        network=network,
        description=description,
        design=plan.blueprint.design,
        stride=plan.blueprint.stride,
        calibration=calibration_streams(split.fitted, description, rng),
        clips=checkpoint_clips(split, rng),
        stream=long_stream(split.fitted, description, rng),
        tracker_models=plan.data.tracker_models,
        people=_people(plan),
    )


def _people(plan: Plan) -> list[str] | None:
    groups = {take.item.group for take in plan.data.takes if not take.is_kept}
    earlier = plan.earlier.people if plan.earlier else ()
    return None if earlier is None or None in groups else sorted({*map(str, groups), *earlier})


def _result(
    bundle: Path,
    network: Network,
    plan: Plan,
    validated: Validated,
    comparison: list[Compared],
    formats: list[ExportedFormat],
) -> Trained:
    outcomes = validated.outcomes
    is_video = not any(take.item.holds_keypoints for take in plan.data.takes)
    return Trained(
        bundle=bundle,
        checkpoint=_checkpoint_path(bundle),
        report=_report_path(bundle),
        description=validated.description,
        parameters=sum(weight.numel() for weight in network.parameters()),
        decisions=plan.decisions,
        comparison=comparison,
        schedule=plan.schedule,
        held_out=plan.split.how if outcomes else None,
        estimate=figures(outcomes) if outcomes else {},
        ranges=ranges(outcomes, by_people=plan.split.by_people),
        check=validated.check,
        quiet=validated.quiet,
        advice=advice(outcomes, plan.labels[1:], could_compare=is_video and not comparison and not plan.earlier),
        formats=formats,
    )


def _report(trained: Trained, plan: Plan, validated: Validated) -> None:
    reader = caching_reader(plan.data.spec, plan.data.tracker_models)
    decisions = [(decision.topic, decision.sentence) for decision in plan.decisions]
    if trained.comparison:
        decisions.insert(0, ("Choice", " ".join(row.text for row in trained.comparison)))
    write_report(
        trained.report,
        f"Training {trained.bundle.name}",
        f"Held out from the trials: {trained.held_out}."
        if trained.held_out
        else "There were too few clips to hold any out.",
        trained.description,
        validated.outcomes,
        read=lambda item: reader.read(item, trimmed=False),
        decisions=decisions,
        quiet=trained.quiet.sentence,
        expectation=expectation(trained.ranges) if trained.ranges else "",
    )
