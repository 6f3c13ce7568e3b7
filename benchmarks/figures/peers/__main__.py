"""Prints, as JSON, how Gestlet compares with its peers."""

import json
import os
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from figures.peers.agreement import compare_tracker
from figures.peers.instructions import count_instructions
from figures.peers.mediapipe_peer import MEDIAPIPE_PYTHON, MediaPipePeer
from gestlet import Recognizer
from gestlet.arrays import Array
from gestlet.evaluation import footage

PythonOption = Annotated[Path, typer.Option(help="The Python of MediaPipe's environment.")]

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


def _one_core() -> None:
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})  # MediaPipe's process inherits it


def _pushed_ms(recognizer: Recognizer, pictures: list[Array]) -> float:
    recognizer.reset()
    began_s = time.process_time()
    for index, picture in enumerate(pictures):
        recognizer.push(picture, index / footage.RATE)
    return (time.process_time() - began_s) * 1e3 * footage.RATE / len(pictures)


@app.command()
def cost(
    bundles: list[str],
    video: Annotated[list[Path], typer.Option(help="Footage with a moving hand; may be repeated.")],
    still: Annotated[bool, typer.Option(help="Hold each video's first frame, with noise: an empty room.")] = False,
    rounds: int = 3,
    mediapipe: PythonOption = MEDIAPIPE_PYTHON,
) -> None:
    """CPU milliseconds per second of 640×480, 30 fps RGB video. All take turns, on frames decoded beforehand."""
    from figures.peers import mobilenet
    from gestlet.evaluation.padding import filmed_again

    _one_core()
    clips = [footage.recorded(path) for path in video]
    if still:
        rng = np.random.default_rng(0)
        clips = [[filmed_again(clip[0], rng, shake_pixels=0) for _ in range(5 * footage.RATE)] for clip in clips]
    recognizers = {name: Recognizer.load(name) for name in bundles}
    for recognizer in recognizers.values():
        _pushed_ms(recognizer, clips[0][:10])
    spent = defaultdict(list)
    with MediaPipePeer(mediapipe) as peer, tempfile.TemporaryDirectory() as folder:
        networks = mobilenet.timers(Path(folder))
        for clip in clips * rounds:
            for name, every in (("mediapipe hand", 1), ("mediapipe hand, every second frame", 2)):
                spent[name].append(sum(peer.track(clip, 1, every=every)["cpu_s"]) * 1e3 * footage.RATE / len(clip))
            for name, recognizer in recognizers.items():
                spent[name].append(_pushed_ms(recognizer, clip))
            for name, measure in networks.items():
                spent[f"mobilenetv2 {name}"].append(measure())
    means = {
        name: round(float(np.average(values, weights=[len(clip) for clip in clips] * rounds)), 2)
        for name, values in spent.items()
    }
    typer.echo(json.dumps(means, indent=1))


@app.command()
def tracker(
    clips: list[Path],
    hands: Annotated[int, typer.Option(help="0 follows a body.")] = 0,
    mediapipe: PythonOption = MEDIAPIPE_PYTHON,
) -> None:
    """Distance from MediaPipe's points, and the share of its hands or bodies that are found."""
    with MediaPipePeer(mediapipe) as peer:
        typer.echo(json.dumps({key: round(value, 4) for key, value in compare_tracker(peer, clips, hands).items()}))


@app.command()
def arm(
    bundles: list[str],
    video: Annotated[Path, typer.Option(help="Footage with a moving hand.")],
    tools: Annotated[Path, typer.Option(help="The folder that `make test-devices` filled.")] = Path(
        "~/.cache/gestlet-devices"
    ),
) -> None:
    """Millions of Arm instructions per second of video, counted under QEMU, beside MediaPipe's hand landmark net."""
    pictures = footage.recorded(video, 1.5)
    cpus = ("cortex-a72", "cortex-a76")
    counts = {cpu: count_instructions(tools.expanduser(), cpu, bundles, pictures) for cpu in cpus}
    typer.echo(json.dumps(counts, indent=1))


app()
