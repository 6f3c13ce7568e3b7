"""A video bundle on real clips in harder rooms: `python -m figures.rooms BUNDLE DATA`.

The disturbances are written apart from training's, and each clip gets its own place, size and rate.
"""

import cmath
from collections.abc import Callable, Iterator
from pathlib import Path

import cv2
import numpy as np
import typer
from numpy.random import Generator

from figures.runs import print_figures
from gestlet import Recognizer
from gestlet.arrays import Array
from gestlet.data.dataset import list_dataset
from gestlet.data.items import Item
from gestlet.data.spans import Span
from gestlet.evaluation.padding import TAIL_S, padded_frames
from gestlet.evaluation.scoring import EventScore

Stream = list[tuple[Array, float]]
"""RGB frames, each with its time."""

_WIDTH = 320


def _fan(rng: Generator, stream: Stream) -> Iterator[tuple[Array, float]]:
    """Three or four dark blades in a corner, at 1 to 6 turns a second."""
    height, width = stream[0][0].shape[:2]
    radius = height * rng.uniform(0.1, 0.2)
    centre = complex(rng.choice([radius, width - radius]), rng.choice([radius, height - radius]))
    blades = int(rng.integers(3, 5))
    turns_per_s = rng.uniform(1, 6)
    for frame, time_s in stream:
        frame = frame.copy()
        for blade in range(blades):
            angle = 2 * np.pi * (turns_per_s * time_s + blade / blades)
            corners = [centre, *(centre + radius * cmath.exp(1j * (angle + edge)) for edge in (-0.3, 0.3))]
            cv2.fillConvexPoly(frame, np.array([(z.real, z.imag) for z in corners], np.int32), (50, 40, 40))
        yield frame, time_s


def _light_bands(rng: Generator, stream: Stream) -> Iterator[tuple[Array, float]]:
    """Two to six bands, which change the light by 10 to 20% and roll at 1 to 10 Hz."""
    rows = np.linspace(0, rng.uniform(2, 6), len(stream[0][0]))[:, None, None]
    depth, hertz = rng.uniform(0.1, 0.2), rng.uniform(1, 10)
    for frame, time_s in stream:
        gains = 1 + depth * np.sin(2 * np.pi * (rows + hertz * time_s))
        yield (frame * gains.astype(np.float32)).clip(0, 255).astype(np.uint8), time_s


def _half_size(rng: Generator, stream: Stream) -> Iterator[tuple[Array, float]]:
    """Anywhere in a still, blurred copy of the first frame."""
    room = cv2.blur(stream[0][0][::-1], (15, 15))
    top, left = (int(rng.integers(side // 2)) for side in room.shape[:2])
    for frame, time_s in stream:
        small = cv2.resize(frame, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        picture = room.copy()
        picture[top : top + small.shape[0], left : left + small.shape[1]] = small
        yield picture, time_s


def _shaking(rng: Generator, stream: Stream) -> Iterator[tuple[Array, float]]:
    """By up to 10 pixels in 320, at 0.5 to 5 Hz on each axis."""
    hertz, phases = rng.uniform(0.5, 5, 2), rng.uniform(0, 2 * np.pi, 2)
    for frame, time_s in stream:
        matrix = np.c_[np.eye(2), 10 * np.sin(2 * np.pi * hertz * time_s + phases)]
        yield cv2.warpAffine(frame, matrix, frame.shape[1::-1], borderMode=cv2.BORDER_REFLECT), time_s


def _five_fps(rng: Generator, stream: Stream) -> Iterator[tuple[Array, float]]:
    due_s = stream[0][1] + rng.uniform(0, 0.2)
    for frame, time_s in stream:
        if time_s >= due_s:
            due_s += 0.2
            yield frame, time_s


ROOMS: dict[str, Callable[[Generator, Stream], Iterator[tuple[Array, float]]]] = {
    "plain": lambda rng, stream: iter(stream),
    "fan": _fan,
    "light bands": _light_bands,
    "half size": _half_size,
    "shaking": _shaking,
    "5 fps": _five_fps,
}


def small_stream(item: Item) -> Stream:
    """A trimmed clip as `evaluate` pads it, 320 pixels wide."""
    stream = []
    for frame in padded_frames(item.frames()):
        scale = _WIDTH / frame.pixels.shape[1]
        stream.append((cv2.resize(frame.pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA), frame.time_s))
    return stream


def main(bundle: str, data: Path, seed: int = 0) -> None:
    scores = {name: EventScore() for name in ROOMS}
    rng = np.random.default_rng(seed)
    with Recognizer.load(bundle) as recognizer:
        for item in list_dataset(data):
            if item.label not in recognizer.labels:
                continue
            stream = small_stream(item)
            spans = [Span(str(item.label), 0, stream[-1][1] - TAIL_S)]
            for name, disturbed in ROOMS.items():
                recognizer.reset()
                results = [recognizer.push(frame, time_s) for frame, time_s in disturbed(rng, stream)]
                events = [(result.event.label, result.event.time_s) for result in results if result.event]
                scores[name].add(events, spans, stream[-1][1] - stream[0][1])
    for name, score in scores.items():
        print_figures({"room": name} | score.figures())


if __name__ == "__main__":
    typer.run(main)
