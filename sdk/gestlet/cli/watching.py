"""Runs a recognizer on a source, and sends what happens to the terminal, a window, files and actions."""

from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path

from typer import Exit

from gestlet.cli import output
from gestlet.cli.stopping import StopSignals
from gestlet.data.hints import NO_HINTS, FileHints
from gestlet.errors import InputError
from gestlet.recognizer import Recognizer
from gestlet.results import Event
from gestlet.sources.playback import holds_keypoints, play_source

_KILLED_BY_SIGNAL = 128  # a shell adds the signal's number to this


def show_event(event: Event, as_json: bool) -> None:
    if as_json:
        output.emit(_fields(event))
    else:
        output.line(f"{event.time_s:8.2f} s  {event.label} ({event.score:.2f})")


def show_release(release: Event, as_json: bool) -> None:
    if as_json:
        output.emit(_fields(release) | {"released": True})
    else:
        output.line(f"{release.time_s:8.2f} s  {release.label} released, after {release.end_s - release.start_s:.1f} s")


def _fields(event: Event) -> dict[str, object]:
    numbers = {name: round(getattr(event, name), 4) for name in ("score", "time_s", "start_s", "end_s")}
    return {"label": event.label} | numbers


def watch(
    recognizer: Recognizer,
    source: int | str | Path,
    *,
    as_json: bool = False,
    releases: bool = False,
    hints: FileHints = NO_HINTS,
    show: bool = False,
    save: Path | None = None,
    save_false: Path | None = None,
    caption: Callable[[str, float], str] | None = None,
    send: Callable[[Event, bool], None] | None = None,
) -> None:
    """However the run ends, by a signal, a closed pipe or a lost camera, its files are finished.

    `send` is given each event and each release, and whether it is a release.
    """
    needs_pictures = bool(show or save or save_false)
    if needs_pictures:
        _check_outputs(source, save)
    frame = None
    failure = None
    with StopSignals() as signals, ExitStack() as stack:
        pictures = None
        if needs_pictures:
            from gestlet.outputs.pictures import PictureOutputs  # needs OpenCV

            pictures = PictureOutputs(stack, recognizer, show=show, save=save, save_false=save_false, caption=caption)
        played = play_source(recognizer, source, hints=hints, for_display=needs_pictures, real_time=show)
        stack.enter_context(closing(played))
        try:
            with signals.interruptible():
                for frame, result in played:
                    if send and result.released:
                        send(result.released, True)
                    if send and result.event:
                        send(result.event, False)
                    goes_on = pictures.add(frame, result) if pictures and frame else True
                    if releases and result.released:
                        show_release(result.released, as_json)
                    if result.event:
                        show_event(result.event, as_json)
                    if not goes_on or signals.received:
                        break
        except Exception as error:  # raised again below, once the video so far is safe
            failure = error
    last_release = recognizer.release()
    if send and last_release:
        send(last_release, True)
    if releases and last_release and not isinstance(failure, BrokenPipeError):
        show_release(last_release, as_json)
    if pictures and pictures.has_video:
        output.note(f"Wrote {save}.")
    if pictures and pictures.false_events and frame:
        output.note(
            f"Saved {len(pictures.false_events.saved)} clip(s) in {save_false}/none. Delete any that show a "
            "real gesture, then train again."
        )
    if failure:
        raise failure
    if signals.received and not (frame and frame.live):  # a camera has no other end, but a file was left unfinished
        raise Exit(_KILLED_BY_SIGNAL + signals.received)


def _check_outputs(source: int | str | Path, save: Path | None) -> None:
    if holds_keypoints(source):
        raise InputError("--show, --save and --save-false need pictures, and a keypoint file has none. Leave them out.")
    if save and save.exists():
        raise InputError(f"--save needs the name of a new .mp4 file, and {save} exists.")
    if save and save.suffix.lower() != ".mp4":
        raise InputError(f"--save needs the name of a new .mp4 file, and {save} is not one.")
