"""Measures the published figures: `python -m figures.accuracy --help`. Each prints JSON."""

import itertools
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer

from figures.runs import linked, show, train_by_command
from gestlet import Recognizer
from gestlet.bundle import beside
from gestlet.clips import Clip, classify_clip
from gestlet.data.dataset import list_dataset
from gestlet.data.items import Item
from gestlet.data.spans import NONE
from gestlet.evaluation import summary
from gestlet.evaluation.evaluator import Evaluator
from gestlet.evaluation.scoring import EventScore
from gestlet.skeletons import BODY
from gestlet.sources.playback import play_source

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)

IdleOption = Annotated[list[Path] | None, typer.Option(help="A folder of videos in which nothing must fire.")]
_OPPOSITES = {"left": "right", "right": "left", "up": "down", "down": "up"}


def _idle_events(recognizer: Recognizer, folders: Sequence[Path]) -> int:
    count = 0
    for path in (path for folder in folders for path in sorted(folder.iterdir())):
        recognizer.reset()
        count += sum(bool(result.event) for _, result in play_source(recognizer, path))
    return count


def _tested(bundle: str | Path, items: list[Item], idle: Sequence[Path] | None) -> dict[str, Any]:
    with Recognizer.load(bundle) as recognizer:
        figures: dict[str, Any] = summary.figures(Evaluator(recognizer.pipeline).evaluate(items))
        strokes = [(item.label, recognizer.read(item.path)) for item in items if item.label in _OPPOSITES]
        backwards = [(label, Clip(clip.duration_s - clip.times_s[::-1], clip.data[::-1])) for label, clip in strokes]
        if right := [recognizer.classify(clip).label == _OPPOSITES[str(label)] for label, clip in backwards]:
            figures["backwards"] = float(np.mean(right))
        return figures | ({"idle_events": _idle_events(recognizer, idle)} if idle else {})


@app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def split(
    context: typer.Context,
    data: Annotated[Path, typer.Argument(help="A folder with train/ and test/.")],
    bundle: Annotated[Path, typer.Argument(help="Where the bundle is left.")],
    seed: int = 0,
    clips: Annotated[int | None, typer.Option(help="Train on only this many clips of each class.")] = None,
    idle: IdleOption = None,
) -> None:
    """Train on train/, and measure on test/. Further options go to `gestlet train`."""
    with tempfile.TemporaryDirectory() as folder:
        training = data / "train"
        if clips:
            items, classes = list_dataset(training), defaultdict(list)
            for index in np.random.default_rng(seed).permutation(len(items)):
                classes[items[index].label].append(items[index])
            training = linked((item for group in classes.values() for item in group[:clips]), Path(folder))
        trained = train_by_command(training, bundle, "--seed", str(seed), *context.args)
    show(_tested(bundle, list_dataset(data / "test"), idle) | trained)


@app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def people(context: typer.Context, data: Path) -> None:
    """Hold each person out in turn. Further options go to `gestlet train`."""
    items, outcomes = list_dataset(data), []
    for person in sorted({str(item.group) for item in items}):
        with tempfile.TemporaryDirectory() as folder:
            bundle = Path(folder, "x.gestlet")
            train_by_command(
                linked((item for item in items if item.group != person), Path(folder, "data")), bundle, *context.args
            )
            outcomes += Evaluator(Recognizer.load(bundle).pipeline).evaluate(
                [item for item in items if item.group == person]
            )
    show(summary.figures(outcomes))


@app.command()
def starter(
    data: Annotated[Path, typer.Argument(help="Clips; those of its five classes are used.")], idle: IdleOption = None
) -> None:
    """The starter on real clips, and on rendered swipes of 0.3 s, three in two seconds."""
    from gestlet_training.rendering.scenes import film
    from gestlet_training.rendering.scripts import repeated_script

    score = EventScore()
    with Recognizer.load("starter", pixel_format="gray") as recognizer:
        items = [item for item in list_dataset(data) if item.label in recognizer.labels]
        for seed, name in zip(range(60), itertools.cycle(_OPPOSITES), strict=False):
            rng = np.random.default_rng([99, seed])
            script = repeated_script(rng, name, count=3, duration_s=0.3)
            times_s = np.arange(0, script.duration_s, 1 / 30)
            recognizer.reset()
            results = map(recognizer.push, film(rng, script, times_s, 320, 240, clean=seed % 8 < 4).frames, times_s)
            score.add([(r.event.label, r.event.time_s) for r in results if r.event], script.spans, script.duration_s)
    show(_tested("starter", items, idle))
    show(score.figures())


@app.command()
def formats(bundle: Path, data: Path) -> None:
    """Each format of a bundle against its float model on `data`, and the events of ONNX against ExecuTorch's."""
    from gestlet.stepper import Stepper
    from gestlet_export.formats import load_format
    from gestlet_training.checkpoint import Checkpoint
    from gestlet_training.fit.playing import player

    saved, items = Checkpoint.load(beside(bundle, "checkpoint")), list_dataset(data)
    description, recognizer, clips = saved.description, Recognizer.load(bundle), []
    for item in items:
        clip = Evaluator(recognizer.pipeline).reader.read(item, trimmed=False)
        cuts = [clip.nearest(np.array([span.start_s, span.end_s])) for span in item.spans if span.label != NONE]
        clips += [Clip(clip.times_s[a : b + 1] - clip.times_s[a], clip.data[a : b + 1]) for a, b in cuts] or [clip]
    plays = {"float": player(saved.network, description)}
    for name in recognizer.bundle.manifest.formats:
        plays[name] = Stepper(load_format(name).runner(recognizer.bundle.model_file(name))[0], description).play
    labels = {
        name: np.array([classify_clip(clip, play, description).label for clip in clips]) for name, play in plays.items()
    }
    onnx, executorch = (
        {
            (at, *event)
            for at, outcome in enumerate(Evaluator(Recognizer.load(bundle, backend=name).pipeline).evaluate(items))
            for event in outcome.events
        }
        for name in ("onnx", "executorch")
    )
    same = {name: float(np.mean(named == labels["float"])) for name, named in labels.items() if name != "float"}
    show(
        {
            "clips": len(clips),
            **same,
            "events": len(onnx),
            "same_events": len(onnx & executorch) / max(len(onnx), len(executorch)),
        }
    )


@app.command()
def many_classes(model: str = "pose-stream", epochs: int = 20) -> None:
    """Train and run 500 classes on 128 frames of 25 joints, on made-up data, for time and memory."""
    rng, labels = np.random.default_rng(0), np.repeat(np.arange(500), 4)
    waves = np.sin(np.linspace(0, 1, 128)[:, None, None] * rng.uniform(2, 12, (500, 1, len(BODY), 3)))
    points = (
        rng.normal(0, 1, (len(BODY), 3)) + 0.5 * waves[labels] + rng.normal(0, 0.02, (len(labels), 128, len(BODY), 3))
    )
    with tempfile.TemporaryDirectory() as folder:
        data, bundle = Path(folder, "all.npz"), Path(folder, "x.gestlet")
        np.savez(data, points=points.astype(np.float32), mask=np.ones(points.shape[:2], bool), labels=labels)
        trained = train_by_command(data, bundle, "--model", model, "--epochs", str(epochs))
        show(trained | _tested(bundle, list_dataset(data)[::20], None))


if __name__ == "__main__":
    app()
