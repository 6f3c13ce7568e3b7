"""The verb `track`."""

from contextlib import closing
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from typer import Argument, Option

from gestlet.arrays import Array
from gestlet.cli import output
from gestlet.cli.options import FpsOption, JsonOption, MirroredOption, RegionOption, RotationOption, parse_region
from gestlet.cli.stopping import StopSignals
from gestlet.clock import Clock
from gestlet.data.keypoint_files import check_keypoints_target, write_keypoints
from gestlet.errors import InputError, require
from gestlet.inputs import TRACKING_INTERVAL_S, Tracking
from gestlet.pixels import FrameFormat
from gestlet.sources import frames, parse_source
from gestlet.tracking import shipped_hand_tracker
from gestlet.tracking.model_files import fetch_models
from gestlet.tracking.tracker import Tracker


def track(
    source: Annotated[str, Argument(help="A video file, a camera index, picamera, or a URL.")],
    target: Annotated[Path, Option("--output", "-o", help="The .npz file to write.")],
    parts: Annotated[Literal["hands", "body", "body+hands"], Option("--input", help="What to follow.")] = "hands",
    hands: Annotated[int, Option(min=1, max=2, help="How many, with --input hands.")] = 2,
    region: RegionOption = None,
    rotation: RotationOption = 0,
    mirrored: MirroredOption = False,
    fps: FpsOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write the keypoints of a video, in pixels. Ctrl-C ends a camera's recording, and keeps it."""
    if hands == 1 and parts != "hands":
        raise InputError(f"--hands 1 goes with --input hands, not {parts}. Leave it out.")
    tracking = Tracking(body=parts != "hands", hands=0 if parts == "body" else hands)
    turned_by = FrameFormat(rotation=rotation, mirrored=mirrored, region=parse_region(region))
    check_keypoints_target(target)
    tracker = _tracker(tracking)

    clock = Clock(TRACKING_INTERVAL_S)
    tracked: list[tuple[float, Array]] = []
    try:
        with StopSignals() as signals, closing(frames(parse_source(source), fps=fps)) as video, signals.interruptible():
            for frame in video:
                filled, starts_stream = clock.advance(frame.time_s)
                if starts_stream:
                    tracker.reset()
                if filled:
                    frame_format = frame.frame_format.followed_by(turned_by)
                    tracked.append((frame.time_s, tracker.track(frame.stored, frame.time_s, frame_format)))
                if signals.received:
                    break
    finally:  # a camera that is lost must not take its recording along
        if tracked:
            _save(target, tracked, tracking, as_json)


def _tracker(tracking: Tracking) -> Tracker:
    if not tracking.body:
        return shipped_hand_tracker(tracking.hands)
    # The body's graphs are converted from MediaPipe's, which takes the export tools.
    tracker: Tracker = require("gestlet_export.tracker.folders", "train").load_tracker(tracking, fetch_models(tracking))
    return tracker


def _save(target: Path, tracked: list[tuple[float, Array]], tracking: Tracking, as_json: bool) -> None:
    times_s = np.array([time_s for time_s, _ in tracked])
    points = np.stack([skeleton for _, skeleton in tracked])
    write_keypoints(target, times_s, points, tracking.skeleton)
    found = int(np.isfinite(points).any((1, 2)).sum())
    if as_json:
        counts = {"joints": points.shape[1], "frames": len(points), "frames_with_points": found}
        output.emit({"file": str(target), "input": tracking.name} | counts)
    else:
        output.line(f"Wrote {target}: {points.shape[1]} joints, with points in {found} of {len(points)} frames.")
