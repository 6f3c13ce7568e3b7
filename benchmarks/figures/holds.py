"""The delays of held poses on real clips: `python -m figures.holds BUNDLE DATA`.

Trimmed clips do not say when a pose forms. So each is cut into a stream: the scene with nobody
to be made out, the clip forwards and backwards, and that scene again.
"""

import itertools
from pathlib import Path

import cv2
import numpy as np
import typer

from figures.runs import print_figures
from gestlet import Recognizer
from gestlet.data.dataset import list_dataset
from gestlet.data.spans import Span
from gestlet.evaluation.scoring import EventScore

_RATE = 30
_EMPTY_S = 1.2
_HELD_S = 2.0
_BLUR = (201, 201)


def main(bundle: str, data: Path) -> None:
    score = EventScore()
    rng = np.random.default_rng(0)
    with Recognizer.load(bundle) as recognizer:
        for item in list_dataset(data):
            if item.label not in recognizer.held_poses:
                continue
            frames = list(item.frames())
            frames = frames[len(frames) // 3 :]  # by then the pose has settled
            repeats = round(_RATE * (frames[1].time_s - frames[0].time_s))
            swinging = itertools.cycle(frame.pixels for frame in frames + frames[-2:0:-1] for _ in range(repeats))
            empty = cv2.blur(frames[0].pixels, _BLUR)
            before = int(_RATE * _EMPTY_S + rng.integers(_RATE // 2))  # so that it starts anywhere in a step
            pictures = [empty] * before + list(itertools.islice(swinging, int(_RATE * _HELD_S))) + [empty] * _RATE

            recognizer.reset()
            results = [recognizer.push(picture, index / _RATE) for index, picture in enumerate(pictures)]
            events = [(result.event.label, result.event.time_s) for result in results if result.event]
            releases = [(result.released.label, result.released.time_s) for result in results if result.released]
            hold = Span(str(item.label), before / _RATE, before / _RATE + _HELD_S, held=True)
            score.add(events, [hold], len(pictures) / _RATE, releases)
    print_figures(score.figures())


if __name__ == "__main__":
    typer.run(main)
