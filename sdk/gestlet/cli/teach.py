"""The verb `teach`."""

import functools
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from gestlet.bundle import BUILT_IN
from gestlet.cli import output
from gestlet.cli.options import FpsOption, JsonOption, LayoutOption
from gestlet.clips import Clip
from gestlet.data.dataset import list_dataset
from gestlet.data.events_csv import clean_label
from gestlet.data.hints import FileHints
from gestlet.data.items import Item, gesture_labels
from gestlet.data.spans import NONE
from gestlet.errors import BadExampleError, InputError, require
from gestlet.keypoints.points import standard
from gestlet.recognizer import Recognizer
from gestlet.skeletons import BODY
from gestlet.teaching.examples import Figure
from gestlet.teaching.graphs import MAX_EXAMPLES
from gestlet.teaching.saving import check_save_target
from gestlet.teaching.teacher import Teacher

_Lesson = tuple[str, Callable[[], object]]
"""A label, and the call that teaches one example of it."""


def teach(
    data: Annotated[Path, Argument(help="Examples, laid out as for training: a folder for each gesture.")],
    target: Annotated[Path, Option("--output", "-o", help="The bundle to write, or a .json file of the examples.")],
    onto: Annotated[str | None, Option(metavar="BUNDLE", help="Add the gestures to those of this bundle.")] = None,
    figure: Annotated[Figure | None, Option("--input", help="What to follow in video. By default, hands.")] = None,
    held: Annotated[list[str] | None, Option(help="A gesture that is a held pose; may be repeated.")] = None,
    moving: Annotated[list[str] | None, Option(help="A gesture that is a movement; may be repeated.")] = None,
    skip_refused: Annotated[bool, Option("--skip-refused", help="Leave out a gesture that cannot be taught.")] = False,
    layout: LayoutOption = None,
    fps: FpsOption = None,
    as_json: JsonOption = False,
) -> None:
    """Make a bundle from one to three examples of each gesture, with no training."""
    check_save_target(target)
    items = list_dataset(data, FileHints(fps=fps, layout=layout))
    kinds = _kinds(gesture_labels(items), held or (), moving or ())
    if any(item.label == NONE for item in items):
        output.note("The `none` clips are left out, since teaching needs none.")
    items = [item for item in items if item.is_gesture_clip or item.spans]
    count = sum(len(item.spans) or 1 for item in items)
    if not 1 <= count <= MAX_EXAMPLES:
        raise InputError(f"Teaching takes 1 to {MAX_EXAMPLES} examples, and {data} has {count}. See `gestlet train`.")

    with ExitStack() as stack:
        recognizer = stack.enter_context(Recognizer.load(onto or _blank_bundle(items, figure, stack)))
        if figure and figure != recognizer.teacher.matcher.figure:
            raise InputError(f"{onto} is taught on {recognizer.teacher.matcher.figure}. Leave out --input.")
        refusals, accepted = [], set()
        lessons = _lessons(recognizer.teacher, items, kinds)
        for label, teach_one in output.ConsoleProgress().track(lessons, "Teaching", count):
            try:
                teach_one()
                accepted.add(label)
            except BadExampleError as error:
                output.note(f"Refused: {error}")
                refusals.append({"label": label, "reason": error.reason, "like": error.like, "message": str(error)})
        lacking = [label for label in kinds if label not in accepted]
        if lacking and not (skip_refused and accepted):
            remedy = "Record it again, or add --skip-refused." if accepted else "Record it again."
            raise InputError(f"No example of {', '.join(lacking)} was accepted, so nothing was written. {remedy}")
        recognizer.save(target)
        gestures = list(recognizer.taught.values())

    if as_json:
        output.emit({"bundle": str(target), "gestures": list(map(asdict, gestures)), "refused": refusals})
        return
    rows = [[one.label, "held pose" if one.held else "movement", str(one.examples)] for one in gestures]
    output.table(["gesture", "kind", "examples"], rows)
    output.line(f"Wrote {target}.\nNext: {output.command('run', target, 'SOURCE')}")


def _kinds(labels: Sequence[str], held: Sequence[str], moving: Sequence[str]) -> dict[str, bool | None]:
    """Whether each gesture is held, where the user says so."""
    kinds: dict[str, bool | None] = dict.fromkeys(labels)
    for names, is_held in ((held, True), (moving, False)):
        for name in map(clean_label, names):
            if name not in kinds or kinds[name] == (not is_held):
                raise InputError(
                    f"--held and --moving each name other gestures among {', '.join(labels)}; got {name!r}."
                )
            kinds[name] = is_held
    return kinds


def _blank_bundle(items: Sequence[Item], figure: Figure | None, stack: ExitStack) -> Path:
    first_file = next((item for item in items if item.holds_keypoints), None)
    if not figure and first_file and standard(first_file.keypoints().skeleton).joints == BODY.joints:
        figure = "body"
    if figure != "body":
        return BUILT_IN["blank-hands"]
    if all(item.holds_keypoints for item in items):
        return BUILT_IN["blank-body"]
    # The body's graphs are converted from MediaPipe's, which takes the export tools.
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    require("gestlet_export.bundling", "train").write_blank_body_bundle(folder)
    return folder


def _lessons(teacher: Teacher, items: Sequence[Item], kinds: dict[str, bool | None]) -> Iterator[_Lesson]:
    for item in items:
        if item.label:
            yield item.label, functools.partial(teacher.teach_file, item.label, item, kinds[item.label])
            continue
        whole = teacher.read_points(item)
        item.check_duration(whole.duration_s)
        for row in (row for row in item.rows if row.span.label != NONE):
            span = row.span
            first, last = whole.times_s.searchsorted([span.start_s, span.end_s]).clip(0, len(whole.times_s) - 1)
            clip = Clip(whole.times_s[first : last + 1] - whole.times_s[first], whole.data[first : last + 1])
            held = row.held if kinds[span.label] is None else kinds[span.label]
            yield span.label, functools.partial(teacher.teach_clip, span.label, clip, None, row.where, held)
