"""The verb `convert`."""

import re
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from gestlet.cli import output
from gestlet.cli.options import JsonOption
from gestlet.errors import InputError


def convert(
    source: Annotated[Path, Argument(help="A file or a folder of frames, landmarks, skeletons or time spans.")],
    target: Annotated[Path, Option("--output", "-o", help="The data folder to write. It must be new or empty.")],
    fps: Annotated[float | None, Option(help="The frame rate, where the files count frames and not seconds.")] = None,
    size: Annotated[
        str | None, Option(metavar="WIDTHxHEIGHT", help="The picture in which MediaPipe found the landmarks.")
    ] = None,
    parts: Annotated[
        Literal["hands", "body", "body+hands"] | None,
        Option("--input", help="Which of MediaPipe's landmarks to keep; by default, all of these that there are."),
    ] = None,
    table: Annotated[Path | None, Option(help="A table of clips and their labels.")] = None,
    label: Annotated[str | None, Option(help="The label of all the clips.")] = None,
    none: Annotated[list[str] | None, Option(help="A label that must not fire. You can repeat it.")] = None,
    tier: Annotated[list[str] | None, Option(help="The ELAN tier with the gestures. You can repeat it.")] = None,
    media: Annotated[Path | None, Option(help="The folder with the videos that the time spans refer to.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Write a data folder from frames, landmarks, NTU skeletons, or Label Studio's or ELAN's time spans."""
    from gestlet import converting  # only this verb needs it

    options = converting.Options(
        fps=fps,
        size=_parse_size(size),
        parts=parts,
        table=table,
        label=label,
        none=tuple(none or ()),
        tiers=tuple(tier or ()),
        media=media,
    )
    form, written = converting.convert(source, target, options, output.ConsoleProgress())
    if as_json:
        counts = {"clips": written.clips, "recordings": written.recordings, "left_out": written.left_out}
        output.emit({"folder": str(target), "form": form.name.lower(), **counts, "labels": written.examples})
        return
    files = f"{written.clips} clip(s)"
    if written.recordings:
        files = f"{written.recordings} recording(s) with {written.examples.total()} event(s)"
    output.line(f"Wrote {target} from {form.title}: {files}, of {len(written.examples)} label(s).")


def _parse_size(text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    match = re.fullmatch(r"([1-9][0-9]{0,4}) ?[xX×] ?([1-9][0-9]{0,4})", text.strip())
    if not match:
        raise InputError(f"--size takes a width and a height, as in 640x480; got {text!r}.")
    return int(match[1]), int(match[2])
