"""Renders the clip that `gestlet demo` plays without a camera: `python -m recipes.sample OUT.mp4`."""

from pathlib import Path

import numpy as np
import typer

from gestlet.outputs.atomic import staged
from gestlet.outputs.video_file import video_writer
from gestlet_training.rendering.scenes import film
from gestlet_training.rendering.scripts import plain_script


def main(output: Path, seed: int = 4) -> None:
    rng = np.random.default_rng(seed)
    script = plain_script(rng, ["left", "right", "up", "down", "clockwise"], duration_s=0.9, rest_s=0.7)
    times_s = np.arange(0, script.duration_s, 1 / 30)
    with staged(output) as path, video_writer(path, quality=27) as write:
        for frame, time_s in zip(film(rng, script, times_s, 480, 360, clean=True).frames, times_s, strict=True):
            write(frame[..., None].repeat(3, 2), time_s)


if __name__ == "__main__":
    typer.run(main)
