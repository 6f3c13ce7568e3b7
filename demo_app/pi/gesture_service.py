"""Runs a program for each gesture: python gesture_service.py BUNDLE ACTIONS.toml [SOURCE]."""

import subprocess
import sys
import tomllib
from pathlib import Path

import gestlet


def serve(bundle: str, actions_file: str, source: str = "picamera") -> None:
    actions = tomllib.loads(Path(actions_file).read_text(encoding="utf-8-sig"))
    with gestlet.Recognizer.load(bundle, labels=list(actions)) as recognizer:
        small = recognizer.description.input.name == "video"  # such a model reads only a little luma
        for frame in gestlet.frames(source, size=(320, 240) if small else (640, 480), gray=small):
            if event := recognizer.push_frame(frame).event:
                print(f"{event.label} ({event.score:.2f})", flush=True)
                subprocess.Popen(actions[event.label])  # not waited for, so that no frame is missed


if __name__ == "__main__":
    serve(*sys.argv[1:])
