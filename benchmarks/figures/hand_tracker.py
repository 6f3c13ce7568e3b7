"""The hand tracker's published figures, as JSON: `python -m figures.hand_tracker --help`.

Gestlet is used through its public API, with default settings. DATA is the folder of the benchmark recordings.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from figures.peers.agreement import compare_tracker
from figures.peers.instructions import count_instructions
from figures.peers.mediapipe_peer import MEDIAPIPE_PYTHON, MediaPipePeer
from gestlet import HandTracker, Recognizer
from gestlet.arrays import Array
from gestlet.engines import BACKENDS
from gestlet.evaluation.footage import RATE, recorded
from gestlet.evaluation.padding import filmed_again
from gestlet.tracking.graphs import SHIPPED_HANDS

OneHand = Annotated[Path, typer.Argument(help="A bundle that tracks one hand.")]
TwoHands = Annotated[Path, typer.Argument(help="A bundle that tracks two.")]

# For each scene: its clips, every how many of them one is taken, and the hands that Gestlet and MediaPipe look for.
_SCENES = {
    "one hand": ("air-draw/test/*/*.mp4", 3, 1, 1),
    "two hands": ("one-signer/*/*.mp4", 8, 2, 2),
    "people who talk": ("talkers/*.mp4", 4, 2, 1),
    "empty room": ("idle/one-by-one-person-detection.mp4", 1, 2, 1),
}
_EMPTY_S = 20

# The frames come one at a time, as from a camera: from a file of raw pixels, or through the video decoder.
_MEMORY_PROGRAM = """
import sys, gestlet, numpy
from gestlet_benchmarks.cold_start import peak_memory_mb
bundle, raw_frames, clip = sys.argv[1:]
recognizer = gestlet.Recognizer.load(bundle)
with open(raw_frames, "rb") as file:
    for index, data in enumerate(iter(lambda: file.read(480 * 640 * 3), b"")):
        recognizer.push(numpy.frombuffer(data, "u1").reshape(480, 640, 3), index / 30)
print(peak_memory_mb())
recognizer.reset()
assert any([recognizer.push_frame(frame).hands for frame in gestlet.frames(clip)])
print(peak_memory_mb())
"""

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)


def _footage(data: Path, scene: str) -> Iterator[list[Array]]:
    """Up to ten seconds of each clip, as 640×480 at 30 fps. The empty room is one frame, with fresh noise each time."""
    pattern, every, _, _ = _SCENES[scene]
    rng = np.random.default_rng(0)
    for path in sorted(data.glob(pattern))[::every]:
        if scene == "empty room":
            room = recorded(path, 0)[0]
            yield [filmed_again(room, rng, shake_pixels=0) for _ in range(_EMPTY_S * RATE)]
        else:
            yield recorded(path)


def _cpu_s(stream: Recognizer | HandTracker, pictures: list[Array]) -> float:
    stream.reset()
    began_s = time.process_time()
    for index, picture in enumerate(pictures):
        stream.push(picture, index / RATE)
    return time.process_time() - began_s


@app.command()
def cost(data: Path, one_hand: OneHand, two_hands: TwoHands) -> None:
    """CPU milliseconds per second of video, on one core, in turns. Each clip is a new stream, with its first search."""
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})  # MediaPipe's process inherits it
    bundles = {1: one_hand, 2: two_hands}
    with MediaPipePeer(MEDIAPIPE_PYTHON) as peer:
        for scene, (_, _, our_hands, their_hands) in _SCENES.items():
            streams: dict[str, Recognizer | HandTracker] = {
                "recognizer": Recognizer.load(bundles[our_hands]),
                "hand tracker": HandTracker(hands=our_hands),
            }
            for stream in streams.values():
                stream.push(np.zeros((480, 640, 3), np.uint8), 0)  # loads the models
            spent_s: dict[str, float] = defaultdict(float)
            seconds = 0.0
            for pictures in _footage(data, scene):
                seconds += len(pictures) / RATE
                spent_s["mediapipe"] += sum(peer.track(pictures, their_hands)["cpu_s"])
                for name, stream in streams.items():
                    spent_s[name] += _cpu_s(stream, pictures)
            times_ms = {name: round(cpu_s * 1e3 / seconds, 1) for name, cpu_s in spent_s.items()}
            ratios = {f"{name}, times less": round(spent_s["mediapipe"] / spent_s[name], 1) for name in streams}
            typer.echo(json.dumps({"scene": scene, "seconds": round(seconds)} | times_ms | ratios))


@app.command()
def points(data: Path) -> None:
    """Distance from MediaPipe's points, and the share of its hands that are found."""
    sets = {
        "photos": ("photos/*/*.jpg", 2),
        "poses": ("poses/test/*/*.mp4", 2),
        "air-draw": ("air-draw/test/*/*_1.mp4", 1),
        "emergency": ("emergency/test/*/*.mp4", 2),
        "one-signer": ("one-signer/*/*0.mp4", 2),
        "far": ("far/*/*.mp4", 2),
    }
    with MediaPipePeer(MEDIAPIPE_PYTHON) as peer:
        for name, (pattern, hands) in sets.items():
            figures = compare_tracker(peer, sorted(data.glob(pattern)), hands)
            typer.echo(json.dumps({"set": name} | {key: round(value, 4) for key, value in figures.items()}))


@app.command()
def size(data: Path, two_hands: TwoHands) -> None:
    """Megabytes of the tracker's files in each format, and of a process that plays a clip through a bundle."""
    files = {name: [path for path in (SHIPPED_HANDS / name).rglob("*") if path.is_file()] for name in BACKENDS}
    figures = {name: round(sum(path.stat().st_size for path in paths) / 1e6, 2) for name, paths in files.items()}
    clip = min(data.glob(_SCENES["two hands"][0]))
    with tempfile.NamedTemporaryFile() as raw_frames:
        np.stack(recorded(clip)).tofile(raw_frames.name)
        printed = subprocess.check_output([sys.executable, "-c", _MEMORY_PROGRAM, two_hands, raw_frames.name, clip])
    pushing, decoding = map(float, printed.split())
    typer.echo(json.dumps(figures | {"memory": pushing, "memory with the video decoder": decoding}))


@app.command()
def arm(data: Path, one_hand: OneHand, two_hands: TwoHands, tools: Path = Path("~/.cache/gestlet-devices")) -> None:
    """Millions of Arm instructions per second of each scene's first clip, counted under QEMU."""
    bundles = {1: str(one_hand), 2: str(two_hands)}
    for scene, (_, _, hands, _) in _SCENES.items():
        pictures = next(_footage(data, scene))[: 4 * RATE]
        for cpu in ("cortex-a72", "cortex-a76"):
            counts = count_instructions(tools.expanduser(), cpu, [bundles[hands]], pictures)
            typer.echo(json.dumps({"scene": scene, "cpu": cpu} | counts))


if __name__ == "__main__":
    app()
