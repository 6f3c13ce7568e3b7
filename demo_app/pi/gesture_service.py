"""Runs a program for each gesture: python gesture_service.py BUNDLE ACTIONS.toml [SOURCE] [--mirrored]."""

import shutil
import subprocess
import sys
import tomllib
from pathlib import Path
from typing import Annotated

import typer

import gestlet
from gestlet.sources import parse_source
from gestlet.sources.playback import play_source


def read_actions(path: Path) -> dict[str, list[str]]:
    """Check every action now, so that a mistake does not wait for the first gesture."""
    try:
        actions = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise gestlet.InputError(
            f'{path} cannot be read ({error}). Write lines such as: up = ["echo", "up"]'
        ) from error
    if not actions:
        raise gestlet.InputError(f'{path} holds no action. Write lines such as: up = ["echo", "up"]')
    for gesture, command in actions.items():
        if not isinstance(command, list) or not command or not all(isinstance(word, str) for word in command):
            raise gestlet.InputError(f'{path}: {gesture} must be a list of words in quotes, such as ["echo", "17"].')
        if not shutil.which(command[0]):
            raise gestlet.InputError(f"{path}: {gesture} runs {command[0]!r}, which is no program here. Correct it.")
    return actions


def serve(
    bundle: str,
    actions_file: Path,
    source: Annotated[str, typer.Argument(help="picamera, a camera index, a URL or a file.")] = "picamera",
    mirrored: Annotated[bool, typer.Option("--mirrored", help="Flip the picture before the model reads it.")] = False,
) -> None:
    actions = read_actions(actions_file)
    with gestlet.Recognizer.load(bundle, labels=list(actions), mirrored=mirrored) as recognizer:
        for _, result in play_source(recognizer, parse_source(source)):
            if result.event:
                print(f"{result.event.label} ({result.event.score:.2f})", flush=True)
                start(actions[result.event.label])


def start(command: list[str]) -> None:
    try:
        subprocess.Popen(command)  # not waited for, so that no frame is missed
    except OSError as error:  # the other gestures still work
        print(f"{command[0]} did not start: {error}", file=sys.stderr, flush=True)


if __name__ == "__main__":
    try:
        typer.run(serve)
    except gestlet.GestletError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
