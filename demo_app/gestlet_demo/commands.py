"""The verbs `demo` and `record`."""

import re
import sys
from contextlib import closing
from pathlib import Path
from typing import Annotated, Literal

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
from gestlet_demo.live_teaching import LiveTeaching, unused_path

SAMPLE = Path(__file__).with_name("sample.mp4")

# Even at four bytes a character, a name with its number fits the 255 bytes that a file's may have.
_MAX_NAME_CHARACTERS = 60
_FORBIDDEN_ON_WINDOWS = re.compile(r'[\\/:*?"<>|\x00-\x1f]')

SourceOption = Annotated[
    str,
    Option(help="A camera index, picamera, a URL, or a file that stands in for a camera."),
]


def demo(
    source: SourceOption = "0",
    bundle: Annotated[Literal["starter-hands", "starter"], Option(help="The model in the window.")] = "starter-hands",
) -> None:
    """Try a starter model on the webcam, and teach it a gesture. Without a webcam, play a rendered clip."""
    camera = parse_source(source)
    faces_user = isinstance(camera, int) or camera == "picamera"
    problem = _camera_problem(camera) if has_screen() else "There is no screen."
    if not problem:
        # The starters name directions as a mirror shows them.
        with Recognizer.load(bundle, mirrored=faces_user) as recognizer:
            caption = _swipe_caption if bundle == "starter" else LiveTeaching(recognizer).caption
            watch(recognizer, camera, show=True, caption=caption)
    elif faces_user:
        output.note(f"{problem} Playing a rendered clip instead.")
        _play_without_window(SAMPLE)
    else:
        output.note(f"{problem} Playing the source without a window instead.")
        _play_without_window(camera)
    output.note(f"Next, record gestures of your own: {output.command('record', 'my-gestures')}")


def _swipe_caption(key: str, time_s: float) -> str:
    return "Swipe a hand left, right, up or down, or draw a circle. Q quits."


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


def _play_without_window(source: int | str | Path) -> None:
    """Print the events, and save an annotated video if OpenCV is there to draw it."""
    with Recognizer.load("starter") as recognizer:
        try:
            watch(recognizer, source, save=unused_path("gestlet-demo", ".mp4"))
        except MissingExtraError as error:
            watch(recognizer, source)
            output.note(f"No annotated video was saved. {error}")


def record(
    folder: Annotated[
        Path,
        Argument(metavar="DIR", help="Where the clips go, as DIR/<gesture>/<person>_<n>.mp4."),
    ],
    gesture: Annotated[
        list[str] | None,
        Option(help="A gesture to record; may be repeated. Asked if left out."),
    ] = None,
    held: Annotated[
        list[str] | None,
        Option(help="A held pose to record, such as a thumbs-up; may be repeated."),
    ] = None,
    person: Annotated[
        str | None,
        Option(help="Who performs, so that training can hold people out."),
    ] = None,
    takes: Annotated[int, Option(min=1, help="Clips of each gesture.")] = 10,
    seconds: Annotated[float, Option(min=0.3, max=30, help="The length of each take.")] = 2.5,
    countdown: Annotated[float, Option(min=0, max=30, help="Seconds before each take.")] = 2,
    none_seconds: Annotated[
        float,
        Option(min=0, max=600, help="Of ordinary movement, at the end."),
    ] = 40,
    source: SourceOption = "0",
) -> None:
    """Record training clips, with a countdown and a chance to redo each take."""
    person = _person_tag(person)
    held_poses = _gesture_labels(held) if held else ()
    gestures = _gesture_labels([*(gesture or ()), *held_poses])
    require("cv2", "camera")  # before the session brings in PyAV; see Window
    from gestlet.data.recording_session import Plan
    from gestlet_demo.recorder import run_recorder

    plan = Plan(
        folder=folder,
        person=person,
        gestures=gestures,
        held_poses=held_poses,
        takes=takes,
        take_s=seconds,
        countdown_s=countdown,
        none_s=none_seconds,
    )
    output.note(
        "In the window: SPACE starts and keeps a take, R redoes it, N skips to the next gesture, Q quits.",
    )
    saved = run_recorder(plan, parse_source(source))
    next_command = output.command("train", folder, "-o", f"{folder.resolve().name}.gestlet")
    output.note(f"Saved {len(saved)} clip(s) in {folder}. Next: {next_command}")


def _person_tag(given: str | None) -> str:
    name = given or _ask("--person", "Your name or initials")
    # In a clip's name, the first underscore ends the person's tag.
    return _file_name(name, "The person's tag").replace("_", "-")


def _gesture_labels(given: list[str] | None) -> tuple[str, ...]:
    """Each label once, and without `none`, which is always recorded last."""
    names = given or _ask("--gesture", "The gestures to record, with commas between them").split(",")
    labels = [_file_name(name, "A gesture's name") for name in names if name.strip()]
    return tuple(label for label in dict.fromkeys(labels) if label != NONE)


def _ask(option: str, question: str) -> str:
    if not sys.stdin.isatty():
        raise InputError(f"There is no terminal to ask in. Give {option}.")
    return str(typer.prompt(question, err=True))


def _file_name(text: str, what: str) -> str:
    """`text` as a name that a file may have on any system."""
    name = clean_label(text)
    has_usable_length = 1 <= len(name) <= _MAX_NAME_CHARACTERS
    has_dot_at_an_end = name.startswith(".") or name.endswith(".")
    if not has_usable_length or has_dot_at_an_end or _FORBIDDEN_ON_WINDOWS.search(name):
        raise InputError(
            f"{what} becomes a file name, so it needs 1 to {_MAX_NAME_CHARACTERS} characters, "
            f'none of \\/:*?"<>| and no dot at an end; got {text!r}.',
        )
    return name
