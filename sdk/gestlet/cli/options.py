"""Arguments and options that several verbs share."""

from typing import Annotated

from typer import Argument, Option

from gestlet.engines import Backend
from gestlet.errors import InputError
from gestlet.pixels import Region
from gestlet.skeletons import NAMED
from gestlet.tracking import TrackerName

BundleArgument = Annotated[str, Argument(help="A .gestlet folder, or starter or starter-hands.")]
JsonOption = Annotated[bool, Option("--json", help="Print JSON on standard output.")]
BackendOption = Annotated[Backend, Option(help="The runtime; the bundle must hold its format.")]
SensitivityOption = Annotated[float, Option(help="From 0 (fewer false events) to 1 (fewer misses).")]
TrackerOption = Annotated[TrackerName, Option(help="mediapipe uses Google's package, which reports to Google.")]
LayoutOption = Annotated[str | None, Option(help=f"The joints of bare .npy files: {', '.join(NAMED)}.")]
FpsOption = Annotated[float | None, Option(help="The frame rate of bare .npy files, and of raw .h264 or .mjpeg.")]
RotationOption = Annotated[int, Option(help="Degrees clockwise that turn the picture upright.")]
MirroredOption = Annotated[bool, Option("--mirrored", help="Flip the picture before the model reads it.")]
RegionOption = Annotated[
    str | None, Option(metavar="LEFT,TOP,RIGHT,BOTTOM", help="Only this part counts, in shares of the upright picture.")
]


def parse_region(text: str | None) -> Region | None:
    if text is None:
        return None
    try:
        left, top, right, bottom = map(float, text.split(","))
    except ValueError as error:
        raise InputError(
            f"--region takes four numbers, left,top,right,bottom, got {text!r}. The right half is 0.5,0,1,1."
        ) from error
    return left, top, right, bottom
