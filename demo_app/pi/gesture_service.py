"""Acts on gestures: python gesture_service.py BUNDLE ACTIONS.toml [SOURCE] [--mirrored].

This is `gestlet run --actions`, except that only the gestures in the file fire.
"""

import sys
from pathlib import Path
from typing import Annotated

import typer

import gestlet
from gestlet.actions.settings_file import read_actions
from gestlet.cli import output
from gestlet.cli.secrets import addresses_hidden
from gestlet.cli.verbs import run


def named_gestures(actions_file: Path) -> list[str] | None:
    """None if some action wants every gesture."""
    lists = [action.gestures for group in read_actions(actions_file).values() for action in group]
    return None if None in lists else [label for gestures in lists for label in gestures]


def serve(
    bundle: str,
    actions_file: Path,
    source: Annotated[str, typer.Argument(help="picamera, a camera index, a URL or a file.")] = "picamera",
    mirrored: Annotated[bool, typer.Option("--mirrored", help="Flip the picture before the model reads it.")] = False,
) -> None:
    run(bundle, source, actions=actions_file, label=named_gestures(actions_file), mirrored=mirrored)


if __name__ == "__main__":
    with addresses_hidden(sys.argv[1:]), output.notices_shown():
        try:
            typer.run(serve)
        except gestlet.GestletError as error:
            output.note(f"Error: {error}")
            sys.exit(output.MISTAKE)
