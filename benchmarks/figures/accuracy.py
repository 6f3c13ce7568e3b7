"""Measures the published figures: `python -m figures.accuracy --help`. Each prints JSON."""

import tempfile
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer

from figures.runs import link_dataset, print_figures, train_by_command
from gestlet import Recognizer
from gestlet.bundle import beside
from gestlet.clips import Clip, classify_clip
from gestlet.data.dataset import list_dataset
from gestlet.data.items import Item
from gestlet.data.spans import NONE
from gestlet.engines import Backend
from gestlet.evaluation import summary
from gestlet.evaluation.evaluator import Evaluator
from gestlet.evaluation.scoring import EventScore
from gestlet.skeletons import BODY
from gestlet.stepper import Play, Stepper

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)

IdleOption = Annotated[
    list[Path] | None,
    typer.Option(help="A folder of videos in which nothing must fire. May be repeated."),
]
_PASS_OPTIONS_ON = {"allow_extra_args": True, "ignore_unknown_options": True}
_OPPOSITES = {"left": "right", "right": "left", "up": "down", "down": "up"}
_FAR_LABELS = {"circle": ("circle",), "sideways": ("left", "right"), "vertical": ("up", "down"), NONE: ()}

_SWIPE_SCENES = 60
# Keeps these scenes apart from those that the starter was trained on.
_SWIPE_SEED = 99

# As large as a vocabulary of signs.
_MANY_CLASSES = 500
_MANY_FRAMES = 128
_MANY_CLIPS_PER_CLASS = 4
# Only time and memory are of interest, so a few clips are enough to test on.
_MANY_TESTED_EVERY = 20


def pick_clips(items: Sequence[Item], per_class: int, seed: int) -> list[Item]:
    """Pick `per_class` clips of each class at random, from as many people as the class has."""
    takes_by_person: Counter[tuple[str | None, str]] = Counter()
    numbered_by_class = defaultdict(list)
    for index in np.random.default_rng(seed).permutation(len(items)):
        item = items[index]
        person = item.group or item.name  # a clip that names nobody may be anybody's
        takes_by_person[item.label, person] += 1
        numbered_by_class[item.label].append((takes_by_person[item.label, person], item))

    picked = []
    for numbered in numbered_by_class.values():
        # Everybody's first take comes before anybody's second.
        numbered.sort(key=lambda pair: pair[0])
        picked += [item for _, item in numbered[:per_class]]
    return picked


def idle_figures(recognizer: Recognizer, folder: Path) -> dict[str, Any]:
    """Play each file of `folder` as a stream, in which every event is false."""
    recordings = [Item(path=path) for path in sorted(folder.iterdir())]
    outcomes = Evaluator.of(recognizer).evaluate(recordings)
    events = sum(len(outcome.events) for outcome in outcomes)
    minutes = sum(outcome.stream.duration_s for outcome in outcomes) / 60
    return {
        "events": events,
        "minutes": minutes,
        "events_per_hour": 60 * events / minutes if minutes else None,
    }


def _reversed_accuracy(recognizer: Recognizer, strokes: Sequence[Item]) -> float:
    """The share of straight strokes that, played backwards, are classified as their opposites."""
    correct = []
    for item in strokes:
        clip = recognizer.read(item.path)
        backwards = Clip(clip.duration_s - clip.times_s[::-1], clip.data[::-1])
        correct.append(recognizer.classify(backwards).label == _OPPOSITES[str(item.label)])
    return float(np.mean(correct))


def _test_figures(
    bundle: str | Path,
    items: Sequence[Item],
    idle_folders: Sequence[Path] | None = None,
) -> dict[str, Any]:
    with Recognizer.load(bundle) as recognizer:
        figures: dict[str, Any] = summary.figures(Evaluator.of(recognizer).evaluate(items))
        strokes = [item for item in items if item.label in _OPPOSITES]
        if strokes:
            figures["backwards"] = _reversed_accuracy(recognizer, strokes)
        if idle_folders:
            idle = {str(folder): idle_figures(recognizer, folder) for folder in idle_folders}
            figures["idle_events"] = sum(of_folder["events"] for of_folder in idle.values())
            figures["idle"] = idle
    return figures


@app.command(context_settings=_PASS_OPTIONS_ON)
def split(
    context: typer.Context,
    data: Annotated[Path, typer.Argument(help="A folder with train/ and test/.")],
    bundle: Annotated[Path, typer.Argument(help="Where the bundle is left.")],
    seed: int = 0,
    clips: Annotated[
        int | None,
        typer.Option(help="Train on only this many clips a class, of as many people as possible."),
    ] = None,
    idle: IdleOption = None,
) -> None:
    """Train on train/, and measure on test/. Further options go to `gestlet train`."""
    with tempfile.TemporaryDirectory() as folder:
        training_data = data / "train"
        if clips:
            picked = pick_clips(list_dataset(training_data), clips, seed)
            training_data = link_dataset(picked, Path(folder))
        trained = train_by_command(training_data, bundle, "--seed", str(seed), *context.args)
    print_figures(_test_figures(bundle, list_dataset(data / "test"), idle) | trained)


@app.command(context_settings=_PASS_OPTIONS_ON)
def people(context: typer.Context, data: Path) -> None:
    """Hold each person out in turn. Further options go to `gestlet train`."""
    items = list_dataset(data)
    outcomes = []
    for person in sorted({str(item.group) for item in items}):
        held_out = [item for item in items if item.group == person]
        others = [item for item in items if item.group != person]
        with tempfile.TemporaryDirectory() as folder:
            bundle = Path(folder, "x.gestlet")
            train_by_command(link_dataset(others, Path(folder, "data")), bundle, *context.args)
            with Recognizer.load(bundle) as recognizer:
                outcomes += Evaluator.of(recognizer).evaluate(held_out)
    print_figures(summary.figures(outcomes))


def _score_quick_swipes(recognizer: Recognizer) -> EventScore:
    # Imported here so that the other commands start without torch.
    from gestlet_training.rendering.scenes import film
    from gestlet_training.rendering.scripts import repeated_script

    directions = list(_OPPOSITES)
    score = EventScore()
    for scene in range(_SWIPE_SCENES):
        lap, direction = divmod(scene, len(directions))
        is_clean = lap % 2 == 0  # each direction is filmed clean and noisy in turn
        rng = np.random.default_rng([_SWIPE_SEED, scene])
        script = repeated_script(rng, directions[direction], count=3, duration_s=0.3)
        times_s = np.arange(0, script.duration_s, 1 / 30)
        frames = film(rng, script, times_s, 320, 240, clean=is_clean).frames

        recognizer.reset()
        results = map(recognizer.push, frames, times_s)
        events = [(result.event.label, result.event.time_s) for result in results if result.event]
        score.add(events, script.spans, script.duration_s)
    return score


def _far_figures(folder: Path) -> dict[str, Any]:
    """Each clip repeats one movement, whose direction is not labelled. It is detected if any such event fires."""
    detected = []
    other_events = 0
    with Recognizer.load("starter") as recognizer:
        for item in list_dataset(folder):
            (outcome,) = Evaluator.of(recognizer).evaluate([Item(path=item.path)])
            fits = [label in _FAR_LABELS[str(item.label)] for label, _ in outcome.events]
            other_events += fits.count(False)
            if item.label != NONE:
                detected.append(any(fits))
    return {"clips": len(detected), "detection_rate": float(np.mean(detected)), "other_events": other_events}


@app.command()
def starter(
    data: Annotated[Path, typer.Argument(help="Clips; those of its five classes are used.")],
    idle: IdleOption = None,
    far: Annotated[Path | None, typer.Option(help="Clips of circle, sideways, vertical and none, from afar.")] = None,
) -> None:
    """The starter on real clips, and on rendered swipes of 0.3 s, three in two seconds."""
    with Recognizer.load("starter", pixel_format="gray") as recognizer:
        items = [item for item in list_dataset(data) if item.label in recognizer.labels]
        swipes = _score_quick_swipes(recognizer)
    print_figures(_test_figures("starter", items, idle))
    print_figures(swipes.figures())
    if far:
        print_figures(_far_figures(far))


def _gesture_clips(recognizer: Recognizer, items: Sequence[Item]) -> list[Clip]:
    """Each trimmed clip, and each gesture cut out of a recording."""
    reader = Evaluator.of(recognizer).reader
    clips = []
    for item in items:
        whole = reader.read(item, trimmed=False)
        spans = [span for span in item.spans if span.label != NONE]
        if not spans:
            clips.append(whole)
        for span in spans:
            first, last = whole.nearest(np.array([span.start_s, span.end_s]))
            part = slice(first, last + 1)
            clips.append(Clip(whole.times_s[part] - whole.times_s[first], whole.data[part]))
    return clips


def _events(bundle: Path, backend: Backend, items: Sequence[Item]) -> set[tuple[int, str, float]]:
    """The item's number, the label and the time of every event."""
    with Recognizer.load(bundle, backend=backend) as recognizer:
        outcomes = Evaluator.of(recognizer).evaluate(items)
    return {(number, label, time_s) for number, outcome in enumerate(outcomes) for label, time_s in outcome.events}


@app.command()
def formats(bundle: Path, data: Path) -> None:
    """Compare each format with the float model on `data`, and ONNX's events with ExecuTorch's."""
    from gestlet_export.formats import load_format
    from gestlet_training.checkpoint import Checkpoint
    from gestlet_training.fit.playing import player

    checkpoint = Checkpoint.load(beside(bundle, "checkpoint"))
    description = checkpoint.description
    items = list_dataset(data)
    recognizer = Recognizer.load(bundle)
    clips = _gesture_clips(recognizer, items)

    def predictions(play: Play) -> list[str]:
        return [classify_clip(clip, play, description).label for clip in clips]

    figures: dict[str, Any] = {"clips": len(clips)}
    float_predictions = np.array(predictions(player(checkpoint.network, description)))
    for name in recognizer.bundle.manifest.formats:
        engine = load_format(name).runner(recognizer.bundle.model_file(name))[0]
        agrees = float_predictions == predictions(Stepper(engine, description).play)
        figures[name] = float(np.mean(agrees))

    onnx_events = _events(bundle, "onnx", items)
    executorch_events = _events(bundle, "executorch", items)
    most_events = max(len(onnx_events), len(executorch_events))
    figures["events"] = len(onnx_events)
    figures["same_events"] = len(onnx_events & executorch_events) / most_events
    print_figures(figures)


def _save_many_classes(path: Path) -> None:
    """In each class, every joint swings about its place at a rate of its own."""
    rng = np.random.default_rng(0)
    skeleton_shape = (len(BODY), 3)
    labels = np.repeat(np.arange(_MANY_CLASSES), _MANY_CLIPS_PER_CLASS)
    progress = np.linspace(0, 1, _MANY_FRAMES)[:, None, None]
    rates = rng.uniform(2, 12, (_MANY_CLASSES, 1, *skeleton_shape))
    swings = 0.5 * np.sin(progress * rates)
    places = rng.normal(0, 1, skeleton_shape)
    noise = rng.normal(0, 0.02, (len(labels), _MANY_FRAMES, *skeleton_shape))
    points = (places + swings[labels] + noise).astype(np.float32)
    np.savez(path, points=points, mask=np.ones(points.shape[:2], bool), labels=labels)


@app.command()
def many_classes(model: str = "pose-stream", epochs: int = 20) -> None:
    """Train and run 500 classes on 128 frames of 25 made-up joints, for time and memory."""
    with tempfile.TemporaryDirectory() as folder:
        data = Path(folder, "all.npz")
        bundle = Path(folder, "x.gestlet")
        _save_many_classes(data)
        trained = train_by_command(data, bundle, "--model", model, "--epochs", str(epochs))
        print_figures(trained | _test_figures(bundle, list_dataset(data)[::_MANY_TESTED_EVERY]))


if __name__ == "__main__":
    app()
