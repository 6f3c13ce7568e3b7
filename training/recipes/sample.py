"""Renders the clip that `gestlet demo` plays without a camera: `python -m recipes.sample OUT.mp4`."""

from pathlib import Path

import numpy as np
import typer

from gestlet.outputs.atomic import staged
from gestlet.outputs.video_file import video_writer
from gestlet_training.rendering.scenes import film
from gestlet_training.rendering.scripts import plain_script

_GESTURES = ("left", "right", "up", "down", "clockwise")  # one for each of the starter's labels
_FRAME_RATE = 30
_WIDTH, _HEIGHT = 480, 360
_QUALITY = 27  # a higher number makes the file, which is in the wheel, smaller and coarser


def main(output: Path, seed: int = 4) -> None:
    rng = np.random.default_rng(seed)
    script = plain_script(rng, _GESTURES, duration_s=0.9, rest_s=0.7)
    times_s = np.arange(0, script.duration_s, 1 / _FRAME_RATE)
    frames = film(rng, script, times_s, _WIDTH, _HEIGHT, clean=True).frames
    with staged(output) as path, video_writer(path, quality=_QUALITY) as write:
        for grey, time_s in zip(frames, times_s, strict=True):
            write(grey[..., None].repeat(3, 2), time_s)


if __name__ == "__main__":
    typer.run(main)
