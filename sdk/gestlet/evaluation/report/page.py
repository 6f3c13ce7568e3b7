"""Chooses what the report shows. The templates lay it out, and escape every label and file name."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2
import numpy as np

from gestlet.clips import Clip
from gestlet.data.items import Item
from gestlet.evaluation.evaluator import Outcome
from gestlet.evaluation.report import charts
from gestlet.evaluation.report.advice import advise
from gestlet.evaluation.report.strips import Strip, clip_strip, hyperframe_strip
from gestlet.evaluation.scoring import match_events
from gestlet.evaluation.summary import summary
from gestlet.manifest import TAUGHT_MODEL, Description
from gestlet.outputs.atomic import check_replaceable, staged

# The second line of every report that Gestlet has written starts so.
_MARK = b'<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width"><title>'

# As much as a reader will look through.
_MAX_WORST_CLIPS = 8
_MAX_TIMELINES = 12
# As much as fits across the page.
_MAX_CONFUSION_LABELS = 60
_STRIP_FRAMES = 8
# Centres a default hyperframe, which has four frames, on the middle of the movement.
_TICKS_BEFORE_MIDDLE = 1.5

Read = Callable[[Item], Clip]


@dataclass(frozen=True, slots=True)
class _Example:
    caption: str
    strip: Strip


@dataclass(frozen=True, slots=True, kw_only=True)
class _Results:
    """What the page shows of the outcomes. An empty part is left out."""

    figures: dict[str, Any]
    advice: list[str]
    confusion_labels: list[str]
    curve: charts.ThresholdCurve | None
    timelines: list[charts.Timeline]
    worst_clips: list[tuple[Outcome, Strip]]
    memory_s: float
    example: _Example | None


def check_report_path(path: Path, remedy: str) -> None:
    """Only an earlier report may be replaced."""
    check_replaceable(path, _MARK, remedy)


def write_report(
    path: Path,
    title: str,
    basis: str,
    description: Description,
    outcomes: Sequence[Outcome],
    read: Callable[[Item], Clip],
    decisions: Sequence[tuple[str, str]] = (),
    quiet: str = "",
    expectation: str = "",
) -> None:
    """`basis` says what was measured, and `read` gives a clip as the model gets it.

    `decisions` are training's guesses about the data, each a topic and a sentence. `quiet` says how often the
    model fired on the footage without commands against which training chose its thresholds. `expectation` gives
    the ranges in which new people's figures should lie.
    """
    page = _page_template().render(
        title=title,
        basis=basis,
        description=description,
        results=_results(description, outcomes, read) if outcomes else None,
        decisions=decisions,
        quiet=quiet,
        expectation=expectation,
    )
    check_report_path(path, "Move it, and run the command again.")
    with staged(path, private=True) as fresh:  # it shows frames of the clips
        fresh.write_text(page, encoding="utf-8", errors="replace")


def _page_template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("gestlet.evaluation.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["percent"] = _percent
    return environment.get_template("page.html.jinja")


def _percent(share: float | None, decimals: int = 0) -> str:
    return "–" if share is None else f"{share:.{decimals}%}"


def _results(description: Description, outcomes: Sequence[Outcome], read: Read) -> _Results:
    figures = summary(outcomes, description.labels)
    classified = [outcome for outcome in outcomes if outcome.predicted]
    classified.sort(key=lambda outcome: outcome.confidence)
    worst_clips = [
        (outcome, _whole_strip(read(outcome.item), description)) for outcome in classified[:_MAX_WORST_CLIPS]
    ]
    has_threshold = description.model != TAUGHT_MODEL  # the matcher has a limit for each example
    return _Results(
        figures=figures,
        advice=advise(figures, description),
        confusion_labels=_confusion_labels(figures["confusion"], description.labels),
        curve=charts.threshold_curve(outcomes, description) if figures["gestures"] and has_threshold else None,
        timelines=_timelines(outcomes),
        worst_clips=worst_clips,
        memory_s=_memory_s(description),
        example=_example(classified[-1].item, description, read) if classified else None,
    )


def _confusion_labels(
    confusion: Mapping[str, Mapping[str, int]],
    labels: Sequence[str],
) -> list[str]:
    """The labels that occur, as true or as predicted ones."""
    if len(labels) > _MAX_CONFUSION_LABELS:
        return []
    used = set(confusion).union(*confusion.values())
    return [label for label in labels if label in used]


def _timelines(outcomes: Sequence[Outcome]) -> list[charts.Timeline]:
    recordings = [outcome for outcome in outcomes if not outcome.item.label]
    with_steps = [outcome for outcome in recordings if len(outcome.stream.times_s)]
    with_steps.sort(key=_error_count, reverse=True)
    return [charts.timeline(outcome) for outcome in with_steps[:_MAX_TIMELINES]]


def _error_count(outcome: Outcome) -> int:
    false_events = match_events(outcome.events, outcome.stream.spans).count(None)
    detected = len(outcome.events) - false_events
    missed = len(outcome.stream.spans) - detected
    return false_events + missed


def _whole_strip(clip: Clip, description: Description) -> Strip:
    return clip_strip(clip, description.input, np.linspace(0, clip.duration_s, _STRIP_FRAMES))


def _memory_s(description: Description) -> float:
    """How far back the model looks."""
    timing = description.timing
    if description.reads_windows:
        return timing.frames * timing.interval_s
    return timing.window * timing.step_s


def _example(item: Item, description: Description, read: Read) -> _Example:
    """Ticks in a row, from the middle of the clip's movement."""
    clip = read(item)
    timing = description.timing
    reads_hyperframes = clip.is_video and timing.frames > 1 and not description.reads_windows
    ticks = np.arange(timing.frames if reads_hyperframes else _STRIP_FRAMES)
    times_s = np.mean(clip.active_span()) + (ticks - _TICKS_BEFORE_MIDDLE) * timing.interval_s
    if reads_hyperframes:
        caption = f"One hyperframe of {item.name}: its frames in order, then the differences that the model takes"
        return _Example(caption, hyperframe_strip(clip, times_s))
    caption = f"{_STRIP_FRAMES} frames in a row of {item.name}"
    return _Example(caption, clip_strip(clip, description.input, times_s))
