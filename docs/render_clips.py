"""Renders the tutorial's videos, for a reader who has no camera: `python docs/render_clips.py`.

It writes `my-gestures/` to train on, and `try-me.mp4`, in which a new hand makes each gesture once.
The renderer is internal to Gestlet's training, so do not build an app on it.
"""

from pathlib import Path

import numpy as np
from numpy.random import Generator

from gestlet.outputs.video_file import video_writer
from gestlet_training.rendering.scenes import film
from gestlet_training.rendering.scripts import Script, idle_script, plain_script

# Each label, and the renderer's name for its path.
GESTURES = {"wave": "wave", "circle": "clockwise", "zigzag": "zed"}
PEOPLE = ("anna", "ben", "cleo")
TAKES = 4
FPS = 30
WIDTH, HEIGHT = 320, 240


def save(path: Path, script: Script, rng: Generator) -> None:
    """Film `script` in a random room. A file that exists is left alone, since it may be a real recording."""
    times_s = np.arange(0, script.duration_s, 1 / FPS)
    grey_frames = film(rng, script, times_s, WIDTH, HEIGHT, clean=True).frames
    if path.exists():
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    with video_writer(path, quality=0) as write:  # lossless, so that every reader trains on the same pixels
        for grey, time_s in zip(grey_frames, times_s, strict=True):
            write(np.dstack([grey, grey, grey]), time_s)


def main() -> None:
    rng = np.random.default_rng(0)
    for person in PEOPLE:
        for take in range(1, TAKES + 1):
            name = f"{person}_{take}.mp4"
            for label, shape in GESTURES.items():
                script = plain_script(rng, [shape], duration_s=rng.uniform(1, 1.5), rest_s=0.4)
                save(Path("my-gestures", label, name), script, rng)
            save(Path("my-gestures", "none", name), idle_script(rng), rng)
    all_gestures = plain_script(rng, list(GESTURES.values()), duration_s=1.2, rest_s=1)
    save(Path("try-me.mp4"), all_gestures, rng)
    print("Wrote my-gestures and try-me.mp4.")


if __name__ == "__main__":
    main()
