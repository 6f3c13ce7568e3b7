"""The verb `upgrade`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from gestlet.cli import output
from gestlet.cli.options import JsonOption
from gestlet.errors import require


def upgrade(bundle: Annotated[Path, Argument(help="A .gestlet folder.")], as_json: JsonOption = False) -> None:
    """Add the tracker's graphs to a bundle that has only MediaPipe's .task files."""
    formats = require("gestlet_export.bundling", "train").upgrade_bundle(bundle)  # imports torch, which --help need not
    if as_json:
        output.emit({"bundle": str(bundle), "upgraded": formats})
    elif formats:
        output.line(f"{bundle} now has its tracker for {', '.join(formats)}, and runs on the base install.")
    else:
        output.line(f"{bundle} needs no upgrade.")
