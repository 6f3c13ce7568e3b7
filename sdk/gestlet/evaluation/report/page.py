"""Lays out the report. Every label and file name goes through `escape`."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from html import escape
from pathlib import Path
from typing import Any

import numpy as np

from gestlet.clips import Clip
from gestlet.data.items import Item
from gestlet.evaluation.evaluator import Outcome
from gestlet.evaluation.report import pictures
from gestlet.evaluation.report.advice import advise
from gestlet.evaluation.scoring import match_events
from gestlet.evaluation.summary import summary
from gestlet.manifest import Description
from gestlet.outputs.atomic import check_replaceable, staged

_OPENING = (
    '<!doctype html>\n<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width"><title>'
)
_MARK = _OPENING.partition("\n")[2].encode()  # without the line break, which differs on Windows
_WORST, _TIMELINES, _MAX_MATRIX = 8, 12, 60
_HEADLINES = {
    "accuracy": ("{:.1%}", "clips named rightly"),
    "detection_rate": ("{:.1%}", "gestures detected"),
    "false_per_gesture": ("{:.3f}", "false events per gesture"),
    "delay_p95_s": ("{:.2f} s", "delay after the end, p95"),
}
_COLUMNS = {
    "clips": ("{}", "clips"),
    "accuracy": ("{:.0%}", "named rightly"),
    "gestures": ("{}", "gestures"),
    "detection_rate": ("{:.0%}", "detected"),
    "false_events": ("{}", "false events"),
}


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
) -> None:
    """`basis` says what was measured, and `read` gives a clip as the model gets it.

    `decisions` are training's guesses about the data, each a topic and a sentence.
    """
    style = Path(__file__).with_name("style.css").read_text(encoding="utf-8")
    body = "\n".join(_sections(description, outcomes, read)) if outcomes else ""
    if decisions:
        body += "<h2>What training decided</h2>" + "".join(
            f"<p><b>{escape(a)}</b> {escape(b)}</p>" for a, b in decisions
        )
    check_report_path(path, "Move it, and run the command again.")
    with staged(path, private=True) as fresh:  # it shows frames of the clips
        fresh.write_text(
            f"{_OPENING}{escape(title)}</title><style>{style}</style>"
            f'<h1>{escape(title)}</h1><p class="aside">{escape(basis)}</p>\n{body}</html>\n',
            encoding="utf-8",
            errors="replace",
        )


def _sections(description: Description, outcomes: Sequence[Outcome], read: Callable[[Item], Clip]) -> Iterator[str]:
    figures = summary(outcomes, description.labels)
    shown = [(form.format(figures[key]), name) for key, (form, name) in _HEADLINES.items() if figures[key] is not None]
    yield f'<div class="figures">{"".join(f"<div><b>{value}</b>{name}</div>" for value, name in shown)}</div>'
    yield (
        f'<p class="aside">{figures["false_events"]} false events in '
        f"{figures['hours'] * 60:.1f} minutes of streams.</p>"
    )
    yield f"<h2>Advice</h2><ul>{''.join(f'<li>{escape(line)}</li>' for line in advise(figures, description))}</ul>"
    yield f"<h2>By class</h2>{_table(figures['per_class'])}"
    if figures["per_person"]:
        yield f"<h2>By person or scene</h2>{_table(figures['per_person'])}"
    if figures["confusion"] and len(description.labels) <= _MAX_MATRIX:
        yield '<h2>Confusion</h2><p class="aside">Each row is a true class, and each column an answer.</p>'
        yield _matrix(figures["confusion"], description.labels)
    if figures["gestures"]:
        yield f"<h2>Detection against false events</h2>{pictures.threshold_curve(outcomes, description)}"
    if recordings := [outcome for outcome in outcomes if not outcome.item.label and len(outcome.stream.times_s)]:
        yield (
            '<h2>Recordings</h2><p class="aside">Those with most errors first. Bars are true gestures, red if missed. '
        )
        yield "Dots are events, red if false. The line is the best gesture's score.</p>"
        for outcome in sorted(recordings, key=_errors, reverse=True)[:_TIMELINES]:
            yield _figure(outcome.item.name, pictures.timeline(outcome))
    if clips := sorted((outcome for outcome in outcomes if outcome.predicted), key=lambda outcome: outcome.confidence):
        yield "<h2>The worst clips</h2>"
        for outcome in clips[:_WORST]:
            clip, item = read(outcome.item), outcome.item
            fired = ", ".join(label for label, _ in outcome.events) or "nothing"
            caption = (
                f"{item.label}/{item.name}: named {outcome.predicted}, with {outcome.confidence:.0%} for "
                f"{item.label}; as a stream, {fired} fired"
            )
            yield _figure(caption, pictures.strip(clip, description.input, np.linspace(0, clip.duration_s, 8)))
    yield f"<h2>What the model is fed</h2>{_fed(description, clips[-1] if clips else None, read)}"


def _errors(outcome: Outcome) -> int:
    false = match_events(outcome.events, outcome.stream.spans).count(None)
    return false + len(outcome.stream.spans) - (len(outcome.events) - false)


def _figure(caption: str, picture: str) -> str:
    return f"<figure><figcaption>{escape(caption)}</figcaption>{picture}</figure>"


def _table(rows: Mapping[str, Mapping[str, Any]]) -> str:
    head = "".join(f"<th>{name}</th>" for _, name in _COLUMNS.values())
    body = "".join(
        f"<tr><th>{escape(name)}</th>"
        + "".join(
            f"<td>{'–' if row[key] is None else form.format(row[key])}</td>" for key, (form, _) in _COLUMNS.items()
        )
        + "</tr>"
        for name, row in rows.items()
        if row["clips"] or row["gestures"] or row["false_events"]
    )
    return f'<div class="scroll"><table><tr><th></th>{head}</tr>{body}</table></div>'


def _matrix(confusion: Mapping[str, Mapping[str, int]], labels: Sequence[str]) -> str:
    used = [label for label in labels if label in confusion or any(label in row for row in confusion.values())]
    rows = []
    for label in filter(confusion.__contains__, used):
        cells, total = [], sum(confusion[label].values())
        for named in used:
            count, colour = confusion[label].get(named, 0), "23 135 75" if named == label else "209 52 47"
            cells.append(
                f'<td style="background:rgb({colour}/{0.12 + 0.45 * count / total:.2f})">{count}</td>'
                if count
                else "<td></td>"
            )
        rows.append(f"<tr><th>{escape(label)}</th>{''.join(cells)}</tr>")
    head = "".join(f"<th>{escape(label)}</th>" for label in used)
    return (
        '<div class="scroll"><table '
        f'class="confusion"><thead><tr><th></th>{head}</tr></thead>{"".join(rows)}</table></div>'
    )


def _fed(description: Description, example: Outcome | None, read: Callable[[Item], Clip]) -> str:
    spec, timing = description.input, description.timing
    memory_s = timing.frames * timing.interval_s if description.reads_windows else timing.window * timing.step_s
    text = f"<p>Every {timing.interval_s * 1e3:.0f} ms, {spec.summary}. "
    text += f"The model attends to the last {memory_s:.1f} s.</p>"
    if not example:
        return text
    clip = read(example.item)
    hyperframes = clip.is_video and timing.frames > 1 and not description.reads_windows
    times_s = np.mean(clip.active_span()) + (np.arange(timing.frames if hyperframes else 8) - 1.5) * timing.interval_s
    if not hyperframes:
        return text + _figure(f"Eight frames in a row of {example.item.name}", pictures.strip(clip, spec, times_s))
    frames = clip.data[clip.nearest(times_s)].astype(np.int16)
    panels = [*frames, *np.sqrt(np.abs(np.diff(frames, axis=0))) * 16]
    caption = f"One hyperframe of {example.item.name}: its frames in order, then the differences that the model takes"
    return text + _figure(caption, pictures.png(np.hstack(panels).astype(np.uint8)))
