"""Measures teaching and `starter-hands`: `python -m figures.teaching --help`. Each command prints JSON."""

import math
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated

import numpy as np
import typer
from numpy.random import Generator

from figures.runs import print_figures
from figures.tracked import Tracked, tracked
from gestlet import BadExampleError, Recognizer
from gestlet.data.dataset import list_dataset
from gestlet.data.items import Item
from gestlet.data.spans import NONE, Span
from gestlet.evaluation.scoring import EventScore
from gestlet.teaching.examples import Example

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)

WorkOption = Annotated[Path, typer.Option(help="A folder in which the tracked points are kept between runs.")]
IdleOption = Annotated[Path | None, typer.Option(help="A folder of videos in which nothing must fire.")]

_PHOTO_LABELS = {
    "call": "shaka",
    "dislike": "thumbs-down",
    "fist": "fist",
    "like": "thumbs-up",
    "no_gesture": NONE,
    "ok": "ok",
    "one": "point",
    "palm": "palm",
    "peace": "victory",
}


def _tracked_set(data: Path, work: Path) -> list[Tracked]:
    return [tracked(item, work) for item in list_dataset(data)]


def _idle_events(recognizer: Recognizer, idle: Path, work: Path) -> list[str]:
    streams = (tracked(Item(path=path), work) for path in sorted(idle.iterdir()))
    return [event.label for stream in streams for event in stream.events(recognizer)]


def _add_stream(score: EventScore, recognizer: Recognizer, clip: Tracked) -> None:
    label = str(clip.item.label)
    span = (
        Span(label, -math.inf, math.inf, held=True)
        if label in recognizer.held_poses
        else Span(label, 0, clip.duration_s)
    )
    events = [(event.label, event.time_s) for event in clip.events(recognizer)]
    score.add(events, [] if label == NONE else [span], float(np.ptp(clip.stream.times_s)))


def _teach(
    recognizer: Recognizer, clips: Sequence[Tracked], count: float, rng: Generator
) -> Iterator[tuple[Tracked, str]]:
    """Yield each clip that is tried, with the reason if it is refused. As a user would, it then tries the next."""
    for index in rng.permutation(len(clips)):
        clip = clips[index]
        label = str(clip.item.label)
        if label == NONE or (label in recognizer.taught and recognizer.taught[label].examples == count):
            continue
        try:
            recognizer.teach(label, clip.file)
            yield clip, "taught"
        except BadExampleError as error:
            yield clip, error.reason


@app.command()
def draws(
    examples: Annotated[Path, typer.Argument(help="Clips to draw the examples from.")],
    data: Annotated[Path, typer.Argument(help="Clips to test on. Those that were tried as examples are left out.")],
    work: WorkOption,
    clips: Annotated[int, typer.Option(help="Examples of each gesture.")] = 1,
    people: Annotated[str, typer.Option(help="Test on the `same` person, on `others`, or draw from `all`.")] = "others",
    count: Annotated[int, typer.Option("--draws")] = 10,
    idle: IdleOption = None,
) -> None:
    """Teach a blank bundle, and test it. A gesture of which no example is accepted counts as missed."""
    pool, tested = _tracked_set(examples, work), _tracked_set(data, work)
    persons = sorted({str(clip.item.group) for clip in pool})
    score, right, idle_events = EventScore(), [], []
    outcomes: Counter[str] = Counter()
    for draw in range(count):
        person = persons[draw % len(persons)]
        own = [clip for clip in pool if people == "all" or clip.item.group == person]
        with Recognizer.load("blank-body" if pool[0].item.holds_keypoints else "blank-hands") as recognizer:
            tried = {
                clip.file: outcome for clip, outcome in _teach(recognizer, own, clips, np.random.default_rng(draw))
            }
            outcomes.update(tried.values())
            shown = {NONE, *(clip.item.label for clip in own)}
            for clip in tested:
                is_wanted = people == "all" or (clip.item.group == person) == (people == "same")
                if is_wanted and clip.file not in tried and clip.item.label in shown:
                    _add_stream(score, recognizer, clip)
                    if clip.item.label != NONE:
                        right.append(recognizer.classify(clip.file).label == clip.item.label)
            if idle:
                idle_events.append(len(_idle_events(recognizer, idle, work)))
    live = {name: score.figures()[name] for name in ("detection_rate", "false_per_gesture", "delay_p95_s")}
    print_figures({"accuracy": float(np.mean(right)), **live, "idle_events": idle_events, "examples": outcomes})


@app.command()
def starter_hands(photos: Path, strokes: Path, poses: Path, work: WorkOption, idle: IdleOption = None) -> None:
    """The built-in hand model on photos of its poses, and on clips of its strokes and of its poses."""
    with Recognizer.load("starter-hands") as recognizer:
        shown = [item for item in list_dataset(photos) if item.label in _PHOTO_LABELS]
        answers = [(_PHOTO_LABELS[str(item.label)], recognizer.classify(item.path).label) for item in shown]
        wrong = [f"{wanted} as {got}" for wanted, got in answers if wanted != got]
        print_figures({"photos": len(answers), "accuracy": 1 - len(wrong) / len(answers), "wrong": wrong})
        for data in (strokes, poses):
            score = EventScore()
            others: Counter[str] = Counter()
            for clip in _tracked_set(data, work):
                if clip.item.label in recognizer.labels:
                    _add_stream(score, recognizer, clip)
                    others.update(event.label for event in clip.events(recognizer) if event.label != clip.item.label)
            print_figures(score.figures() | {"other_events": others})
        if idle:
            print_figures({"idle_events": _idle_events(recognizer, idle, work)})


@app.command()
def cost(data: Path, work: WorkOption) -> None:
    """The CPU time to teach one more example, and to match a second of hands in view, without the tracker."""
    clips = [clip for clip in _tracked_set(data, work) if np.isfinite(clip.stream.data).any((1, 2)).all()]
    for count in (1, 10, 100, 500):
        with Recognizer.load("blank-hands") as recognizer:
            examples = [
                Example(label=str(clip.item.label), held=False, points=recognizer.read(clip.file).data)
                for clip in (clips * count)[:count]
                if clip.item.label != NONE
            ]
            began_s = time.process_time()
            recognizer.teacher.restore((examples * count)[:count])
            loading_s = time.process_time() - began_s
            began_s = time.process_time()
            for clip in clips[:20]:
                clip.events(recognizer)
            per_s = (time.process_time() - began_s) / sum(np.ptp(clip.stream.times_s) for clip in clips[:20])
            began_s = time.process_time()
            tried = list(_teach(recognizer, clips[:20], math.inf, np.random.default_rng(0)))
            teaching_s = (time.process_time() - began_s) / len(tried)
        print_figures({"examples": count, "loading_s": loading_s, "teaching_s": teaching_s, "ms_per_s": 1e3 * per_s})


if __name__ == "__main__":
    app()
