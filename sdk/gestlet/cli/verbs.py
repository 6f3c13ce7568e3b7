"""The verbs `classify` and `run`."""

from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from gestlet.cli import output
from gestlet.cli.options import (
    BackendOption,
    BundleArgument,
    FpsOption,
    JsonOption,
    LayoutOption,
    MirroredOption,
    RegionOption,
    RotationOption,
    SensitivityOption,
    TrackerOption,
    parse_region,
)
from gestlet.cli.watching import watch
from gestlet.data.hints import FileHints
from gestlet.errors import InputError
from gestlet.recognizer import Recognizer
from gestlet.sources import parse_source
from gestlet.trigger import AS_TRAINED


def classify(
    bundle: BundleArgument,
    files: Annotated[list[str], Argument(help="Trimmed clips: video or keypoint files.")],
    backend: BackendOption = "onnx",
    rotation: RotationOption = 0,
    mirrored: MirroredOption = False,
    region: RegionOption = None,
    tracker: TrackerOption = "gestlet",
    layout: LayoutOption = None,
    fps: FpsOption = None,
    as_json: JsonOption = False,
) -> None:
    """Name the gesture in each trimmed clip."""
    failed = False
    recognizer = Recognizer.load(
        bundle, backend=backend, rotation=rotation, mirrored=mirrored, region=parse_region(region), tracker=tracker
    )
    with recognizer:
        for file in files:
            try:
                answer = recognizer.classify(file, fps=fps, layout=layout)
            except InputError as error:  # the other files still deserve their answers
                output.note(f"Error: {error}")
                failed = True
                continue
            if as_json:
                output.emit({"file": file, "label": answer.label, "score": round(answer.score, 4)})
            else:
                output.line(f"{file}: {answer.label} ({answer.score:.2f})")
    if failed:
        raise Exit(output.MISTAKE)


def run(
    bundle: BundleArgument,
    source: Annotated[str, Argument(help="A video or keypoint file, a camera index, picamera, or a URL.")],
    backend: BackendOption = "onnx",
    sensitivity: SensitivityOption = AS_TRAINED,
    label: Annotated[list[str] | None, Option(help="Let only this gesture fire; may be repeated.")] = None,
    releases: Annotated[bool, Option("--releases", help="Also print a line when a held pose ends.")] = False,
    actions: Annotated[
        Path | None, Option(metavar="FILE.toml", help="Send events to commands, keys, webhooks or MQTT.")
    ] = None,
    rotation: RotationOption = 0,
    mirrored: MirroredOption = False,
    region: RegionOption = None,
    show: Annotated[bool, Option("--show", help="Draw scores and events in a window; q closes it.")] = False,
    save: Annotated[Path | None, Option(help="Write the same picture to a new .mp4 file.")] = None,
    save_false: Annotated[Path | None, Option(metavar="DATA", help="Save each event as a clip in DATA/none.")] = None,
    tracker: TrackerOption = "gestlet",
    layout: LayoutOption = None,
    fps: FpsOption = None,
    as_json: JsonOption = False,
) -> None:
    """Print each gesture in a file, camera or stream as it fires."""
    recognizer = Recognizer.load(
        bundle,
        backend=backend,
        sensitivity=sensitivity,
        labels=label or None,
        rotation=rotation,
        mirrored=mirrored,
        region=parse_region(region),
        tracker=tracker,
    )
    with recognizer, ExitStack() as stack:
        send = None
        if actions:
            from gestlet.actions.dispatcher import Dispatcher  # its network libraries would slow every command's start
            from gestlet.actions.settings_file import read_actions

            dispatcher = Dispatcher(
                read_actions(actions), recognizer.labels, recognizer.held_poses, only=label, keep_stdout=as_json
            )
            send = stack.enter_context(dispatcher).send
        watch(
            recognizer,
            parse_source(source),
            as_json=as_json,
            releases=releases,
            hints=FileHints(fps=fps, layout=layout),
            show=show,
            save=save,
            save_false=save_false,
            send=send,
        )
