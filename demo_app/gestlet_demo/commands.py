"""The verbs `demo` and `record`."""

import itertools
import re
import sys
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from gestlet import frames
from gestlet.cli import output
from gestlet.cli.watching import watch
from gestlet.data.events_csv import clean_label
from gestlet.data.spans import NONE
from gestlet.errors import GestletError, InputError, MissingExtraError, require
from gestlet.outputs.window import has_screen
from gestlet.recognizer import Recognizer
from gestlet.sources import parse_source

SAMPLE = Path(__file__).with_name("sample.mp4")

SourceOption = Annotated[str, Option(help="A camera index, picamera, a URL, or a file that stands in for a camera.")]


def demo(source: SourceOption = "0") -> None:
    """Try the starter model on the webcam, or without one, on a rendered clip."""
    camera = parse_source(source)
    faces_user = isinstance(camera, int) or camera == "picamera"
    problem = _camera_problem(camera) if has_screen() else "There is no screen."
    if not problem:
        # The starter names directions as a mirror shows them, so a camera that faces the user is flipped.
        with Recognizer.load("starter", mirrored=faces_user) as recognizer:
            watch(
                recognizer,
                camera,
                show=True,
                caption="Swipe a hand left, right, up or down, or draw a circle. Q quits.",
            )
    else:
        clip = SAMPLE if faces_user else camera
        output.note(
            f"{problem} Playing {'a rendered clip' if clip == SAMPLE else 'the source without a window'} instead."
        )
        names = (Path(f"gestlet-demo{f'-{n}' if n > 1 else ''}.mp4") for n in itertools.count(1))
        with Recognizer.load("starter") as recognizer:
            try:
                watch(recognizer, clip, save=next(name for name in names if not name.exists()))
            except MissingExtraError as error:
                watch(recognizer, clip)
                output.note(f"No annotated video was saved. {error}")
    output.note(f"Next, teach it a gesture of your own: {output.command('record', 'my-gestures')}")


def _camera_problem(camera: int | str) -> str | None:
    try:
        require("cv2", "camera")  # before the source can bring in PyAV; see Window
        with closing(frames(camera)) as source:
            next(source)
    except GestletError as error:
        if isinstance(camera, str):  # the user named it, so a mistake in it is theirs to hear of
            raise
        return str(error)
    return None


def record(
    folder: Annotated[Path, Argument(metavar="DIR", help="Where the clips go, as DIR/<gesture>/<person>_<n>.mp4.")],
    gesture: Annotated[
        list[str] | None, Option(help="A gesture to record; may be repeated. Asked if left out.")
    ] = None,
    person: Annotated[str | None, Option(help="Who performs, so that training can hold people out.")] = None,
    takes: Annotated[int, Option(min=1, help="Clips of each gesture.")] = 10,
    seconds: Annotated[float, Option(min=0.3, max=30, help="The length of each take.")] = 2.5,
    countdown: Annotated[float, Option(min=0, max=30, help="Seconds before each take.")] = 2,
    none_seconds: Annotated[float, Option(min=0, max=600, help="Of ordinary movement, at the end.")] = 40,
    source: SourceOption = "0",
) -> None:
    """Record training clips, with a countdown and a chance to redo each take."""
    person = _name(person or _ask("--person", "Your name or initials"), "The person's tag").replace("_", "-")
    names = gesture or _ask("--gesture", "The gestures to record, with commas between them").split(",")
    labels = [_name(name, "A gesture's name") for name in names if name.strip()]
    from gestlet.data.recording_session import Plan
    from gestlet_demo.recorder import run_recorder

    gestures = tuple(dict.fromkeys(label for label in labels if label != NONE))
    plan = Plan(
        folder=folder,
        person=person,
        gestures=gestures,
        takes=takes,
        take_s=seconds,
        countdown_s=countdown,
        none_s=none_seconds,
    )
    output.note("In the window: SPACE starts and keeps a take, R redoes it, N skips to the next gesture, Q quits.")
    saved = run_recorder(plan, parse_source(source))
    output.note(
        f"Saved {len(saved)} clip(s) in {folder}. Next: "
        f"{output.command('train', folder, '-o', f'{folder.resolve().name}.gestlet')}"
    )


def _ask(option: str, question: str) -> str:
    if not sys.stdin.isatty():
        raise InputError(f"There is no terminal to ask in. Give {option}.")
    return str(typer.prompt(question, err=True))


def _name(text: str, what: str) -> str:
    """Names become file names, on any system."""
    name = clean_label(text)
    if (
        not name
        or len(name) > 60
        or name.startswith(".")
        or name.endswith(".")
        or re.search(r'[\\/:*?"<>|\x00-\x1f]', name)
    ):
        raise InputError(
            f'{what} becomes a file name, so it needs 1 to 60 characters, none of \\/:*?"<>| and no '
            f"dot at an end; got {text!r}."
        )
    return name
