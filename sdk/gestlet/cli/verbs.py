"""The verbs `classify`, `run` and `inspect`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

from gestlet.bundle import Bundle
from gestlet.bundle.checks import TOLERANCE, check_formats
from gestlet.cli import output
from gestlet.cli.options import (
    BackendOption,
    BundleArgument,
    FpsOption,
    JsonOption,
    LayoutOption,
    SensitivityOption,
    TrackerOption,
)
from gestlet.cli.watching import watch
from gestlet.data.hints import FileHints
from gestlet.errors import BundleError, InputError
from gestlet.recognizer import Recognizer
from gestlet.sources import parse_source

RotationOption = Annotated[int, Option(help="Degrees clockwise that turn the picture upright.")]
MirroredOption = Annotated[bool, Option("--mirrored", help="Flip the picture before the model reads it.")]


def classify(
    bundle: BundleArgument,
    files: Annotated[list[str], Argument(help="Trimmed clips: video or keypoint files.")],
    backend: BackendOption = "onnx",
    rotation: RotationOption = 0,
    mirrored: MirroredOption = False,
    tracker: TrackerOption = "litert",
    layout: LayoutOption = None,
    fps: FpsOption = None,
    as_json: JsonOption = False,
) -> None:
    """Name the gesture in each trimmed clip."""
    failed = False
    with Recognizer.load(bundle, backend=backend, rotation=rotation, mirrored=mirrored, tracker=tracker) as recognizer:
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
    raise Exit(2 * failed)


def run(
    bundle: BundleArgument,
    source: Annotated[str, Argument(help="A video or keypoint file, a camera index, picamera, or a URL.")],
    backend: BackendOption = "onnx",
    sensitivity: SensitivityOption = 0.5,
    label: Annotated[list[str] | None, Option(help="Let only this gesture fire; may be repeated.")] = None,
    rotation: RotationOption = 0,
    mirrored: MirroredOption = False,
    show: Annotated[bool, Option("--show", help="Draw scores and events in a window; q closes it.")] = False,
    save: Annotated[Path | None, Option(help="Write the same picture to a new .mp4 file.")] = None,
    save_false: Annotated[Path | None, Option(metavar="DATA", help="Save each event as a clip in DATA/none.")] = None,
    tracker: TrackerOption = "litert",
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
        tracker=tracker,
    )
    with recognizer:
        watch(
            recognizer,
            parse_source(source),
            as_json=as_json,
            hints=FileHints(fps=fps, layout=layout),
            show=show,
            save=save,
            save_false=save_false,
        )


def inspect(bundle: BundleArgument, as_json: JsonOption = False) -> None:
    """Describe a bundle, and check its hashes and check vectors."""
    opened = Bundle.open(bundle)
    manifest, description = opened.manifest, opened.manifest.description
    for name in manifest.files:
        opened.checked(name)
    outcomes = check_formats(opened)
    formats: dict[str, dict[str, Any]] = {
        name: asdict(entry) | {"size_bytes": opened.size_bytes(entry.path), "check_vectors": outcomes[name]}
        for name, entry in manifest.formats.items()
    }
    if as_json:
        output.emit(description.to_json() | {"formats": formats, "hashes": "passed", "tools": manifest.tools})
    else:
        timing, trigger = description.timing, description.trigger
        output.line(f"model     {description.model}, on {description.input.name}")
        output.line(f"gestures  {', '.join(description.labels[1:])}")
        output.line(
            f"timing    a frame every {timing.interval_s * 1e3:.0f} ms, a step every {timing.step_s * 1e3:.0f} ms"
        )
        output.line(
            f"trigger   fires after {trigger.steps} step(s) at {trigger.fire_at:g}; rearms "
            f"below {trigger.rearm_below:g}"
        )
        output.line(f"hashes    all {len(manifest.files)} files match\n")
        output.table(
            ["format", "precision", "size", "at export", "check vectors here"],
            [
                [name, f["precision"], output.size_text(f["size_bytes"]), f["verified"], f["check_vectors"]]
                for name, f in formats.items()
            ],
        )
    if failed := [name for name, outcome in outcomes.items() if outcome.startswith("failed")]:
        raise BundleError(
            f"On this machine, {' and '.join(failed)} answers more than {TOLERANCE} away from its check vectors. "
            "Use another backend, or export with --precision float."
        )
