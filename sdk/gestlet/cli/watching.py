"""Runs a recognizer on a source, and sends what happens to the terminal, a window and files."""

from contextlib import ExitStack, closing, suppress
from pathlib import Path

from gestlet.atomic import staged
from gestlet.cli import output
from gestlet.data.keypoint_files import BareArrays, is_keypoint_file
from gestlet.errors import InputError
from gestlet.playback import play_source
from gestlet.recognizer import Recognizer
from gestlet.results import Event


def show_event(event: Event, as_json: bool) -> None:
    if as_json:
        times = {name: round(getattr(event, name), 4) for name in ("score", "time_s", "start_s", "end_s")}
        output.emit({"label": event.label} | times)
    else:
        output.line(f"{event.time_s:8.2f} s  {event.label} ({event.score:.2f})")


def watch(
    recognizer: Recognizer,
    source: int | str | Path,
    *,
    as_json: bool = False,
    bare: BareArrays | None = None,
    show: bool = False,
    save: Path | None = None,
    save_false: Path | None = None,
    hint: str = "",
) -> None:
    """Ctrl-C ends the run like the source's end does, with every file finished."""
    if not (show or save or save_false):
        for _, result in play_source(recognizer, source, bare=bare):
            if result.event:
                show_event(result.event, as_json)
        return
    if is_keypoint_file(Path(str(source))):
        raise InputError("--show, --save and --save-false need pictures, and a keypoint file has none. Leave them out.")
    if save and (save.exists() or save.suffix.lower() != ".mp4"):
        raise InputError(
            f"--save needs the name of a new .mp4 file, and {save} {'exists' if save.exists() else 'is not one'}."
        )
    from gestlet.display import false_events, overlay, video_file, window
    from gestlet.tracking.colour import upright_rgb

    failure = None
    with ExitStack() as stack:
        screen = stack.enter_context(closing(window.Window("Gestlet"))) if show else None
        write = save and stack.enter_context(video_file.video_writer(stack.enter_context(staged(save, replace=False))))
        saver = save_false and stack.enter_context(
            closing(false_events.FalseEventSaver(save_false, recognizer.description.timing))
        )
        drawing = overlay.Overlay(recognizer.description, hint)
        played = stack.enter_context(closing(play_source(recognizer, source, for_display=True, real_time=show)))
        seen = False
        try:
            with suppress(KeyboardInterrupt):
                for frame, result in played:
                    assert frame
                    seen, rgb = True, upright_rgb(frame.pixels, recognizer.layout)
                    if result.event:
                        show_event(result.event, as_json)
                    if saver:
                        saver.add(rgb, frame.time_s, result.event)
                    picture = drawing.draw(rgb, result, frame.time_s) if screen or write else rgb
                    if write:
                        write(picture, frame.time_s)
                    if screen and screen.show(picture) == window.QUIT:
                        break
        except InputError as error:  # a camera that is unplugged must not take the video so far with it
            if not seen:
                raise
            failure = error
    if save:
        output.note(f"Wrote {save}.")
    if saver:
        output.note(
            f"Saved {len(saver.saved)} clip(s) in {save_false}/none. Delete any that show a "
            "real gesture, then train again."
        )
    if failure:
        raise failure
