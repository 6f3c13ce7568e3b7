"""Gathers the verbs, and turns a user's mistake into one message and exit code 2."""

import errno
import io
import sys
from collections.abc import Callable
from typing import Annotated

import typer

from gestlet.cli import output, verbs
from gestlet.cli.convert import convert
from gestlet.cli.evaluate import evaluate
from gestlet.cli.inspect import inspect
from gestlet.cli.secrets import addresses_hidden
from gestlet.cli.teach import teach
from gestlet.cli.track import track
from gestlet.errors import GestletError
from gestlet.version import __version__

_DISK_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_OWN_VERBS: dict[str, Callable[..., None]] = {
    "classify": verbs.classify,
    "run": verbs.run,
    "inspect": inspect,
    "evaluate": evaluate,
    "track": track,
    "teach": teach,
    "convert": convert,
}


def _show_version(asked: bool) -> None:
    if asked:
        output.line(f"gestlet {__version__}")
        raise typer.Exit


def _root(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Gesture, sign and action recognition for small devices."""


def build_app(verb: str) -> typer.Typer:
    """Only `verb` is imported, if it is one; other packages add theirs by entry point."""
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.callback()(_root)
    if verb not in _OWN_VERBS:
        from importlib import metadata

        points = metadata.entry_points(group="gestlet.commands")
        for point in points.select(name=verb) or points:
            app.command(point.name)(point.load())
    for name, command in _OWN_VERBS.items():
        app.command(name)(command)
    return app


def main(arguments: list[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    if isinstance(sys.stdout, io.TextIOWrapper):  # a label must not crash a console that lacks its letters
        sys.stdout.reconfigure(errors="backslashreplace")
    with addresses_hidden(arguments), output.notices_shown():
        _run(arguments)


def _run(arguments: list[str]) -> None:
    verb = arguments[0] if arguments else ""
    try:
        build_app(verb)(arguments, prog_name="gestlet")
    except GestletError as error:
        output.note(f"Error: {error}")
        sys.exit(output.MISTAKE)
    except OSError as error:
        remedy = "Free some space" if error.errno in _DISK_FULL else "Check the path and its permissions"
        output.note(f"Error: {error}. {remedy}, and run the command again.")
        sys.exit(output.MISTAKE)
    except MemoryError:
        output.note("Error: There is not enough memory. Close other programs, or use smaller files or settings.")
        sys.exit(output.MISTAKE)
