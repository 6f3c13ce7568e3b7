"""The public runtime: frames or keypoints in, one event per gesture out."""

import os
from collections.abc import Collection, Sequence
from pathlib import Path
from types import MappingProxyType
from typing import Any, Self

from gestlet.arrays import Array
from gestlet.bundle import Bundle
from gestlet.clips import Clip, classify_clip
from gestlet.clock import Clock
from gestlet.data.keypoint_files import BareArrays, is_keypoint_file
from gestlet.data.reading import read_clip
from gestlet.data.spans import NONE
from gestlet.engines import Backend, Engine, open_engine
from gestlet.errors import BundleError, GestletError, InputError
from gestlet.inputs import KeypointInput, VideoInput
from gestlet.keypoints import points as keypoints
from gestlet.pixels import Layout, PixelFormat
from gestlet.resize import square
from gestlet.results import Classification, Event, Result
from gestlet.sources import Frame
from gestlet.stepper import Step, Stepper
from gestlet.tracking import Tracker, TrackerName, open_tracker
from gestlet.trigger import Trigger


class Recognizer:
    """Serves one stream. Calls are synchronous; make them from one thread at a time."""

    def __init__(
        self,
        bundle: Bundle,
        engine: Engine,
        *,
        layout: Layout,
        sensitivity: float = 0.5,
        labels: Collection[str] | None = None,
        tracker: TrackerName = "litert",
    ) -> None:
        self.bundle = bundle
        self.description = description = bundle.manifest.description
        self._allowed = frozenset(self.labels if labels is None else [labels] if isinstance(labels, str) else labels)
        if unknown := sorted(self._allowed - {NONE, *self.labels}):
            raise InputError(f"{bundle.path} has no gesture {unknown[0]!r}; it has {', '.join(self.labels)}.")
        self.layout, self._tracker_name = layout, tracker
        self._tracker: Tracker | None = None
        self._clock = Clock(description.timing.interval_s)
        self._trigger = Trigger(description.trigger.at_sensitivity(sensitivity))
        self._open: tuple[Engine, Stepper] | None = engine, Stepper(engine, description)
        self._restart()

    @classmethod
    def load(
        cls,
        bundle: str | os.PathLike[str],
        *,
        backend: Backend = "onnx",
        pixel_format: PixelFormat = "rgb",
        rotation: int = 0,
        mirrored: bool = False,
        full_range: bool = False,
        width: int | None = None,
        sensitivity: float = 0.5,
        labels: Collection[str] | None = None,
        tracker: TrackerName = "litert",
    ) -> Self:
        """Open a bundle's folder, or the word `starter`.

        Args:
            backend: the runtime; the bundle must hold its format.
            pixel_format: of the frames given to `push`.
            rotation: degrees clockwise that turn a frame upright.
            mirrored: flip each upright frame, because it is a mirror image of what the model was trained on.
            full_range: whether YUV luma runs from 0 to 255, as from phone cameras, and not from 16 to 235.
            width: the picture's width, if rows are padded beyond it.
            sensitivity: from 0 (fewer false events) to 1 (fewer misses); 0.5 is as trained.
            labels: the gestures that may fire; by default, all.
            tracker: `mediapipe` finds keypoints with Google's package, which reports usage to Google.
        """
        layout = Layout(
            pixel_format=pixel_format, rotation=rotation, mirrored=mirrored, full_range=full_range, width=width
        )
        opened = Bundle.open(bundle)
        engine = open_engine(opened, backend)
        _check_fit(opened, engine)
        return cls(opened, engine, layout=layout, sensitivity=sensitivity, labels=labels, tracker=tracker)

    @property
    def labels(self) -> tuple[str, ...]:
        """The gestures that the model knows."""
        return self.description.labels[1:]

    def push(self, pixels: Array, time_s: float) -> Result:
        """Take the next frame: uint8, by default RGB [H, W, 3]. The caller may reuse the buffer afterwards."""
        self.layout.picture_size(pixels)
        filled = self._advance(time_s)
        return self._feed(self._see(pixels, self.layout, time_s), filled, time_s) if filled else self._quiet

    def push_frame(self, frame: Frame) -> Result:
        """Like `push(frame.pixels, frame.time_s)`, but frames that the clock skips are never converted."""
        filled = self._advance(frame.time_s)
        if not filled:
            return self._quiet
        pixels, layout = frame.cheapest(self.description.input)
        return self._feed(self._see(pixels, layout.followed_by(self.layout), frame.time_s), filled, frame.time_s)

    def push_keypoints(
        self,
        points: Any,
        time_s: float,
        *,
        joints: Sequence[str] | None = None,
        image_size: tuple[int, int] | None = None,
    ) -> Result:
        """Take the next skeleton from your own tracker.

        Args:
            points: [J, 2 or 3] on one scale for all axes, NaN where missing; `None` with nobody in view;
                or a MediaPipe Hand or Pose Landmarker result, or a tuple of both.
            joints: the points' names, to have their order checked.
            image_size: the picture's width and height, for MediaPipe results.
        """
        spec = self.description.input
        if not isinstance(spec, KeypointInput):
            raise InputError(f"{self.bundle.path} reads video, not keypoints. Give it frames, with push.")
        if keypoints.is_mediapipe_result(points):
            points = keypoints.from_mediapipe(points, image_size, spec.skeleton)
        points = keypoints.conform(points, joints, spec)
        if points.ndim != 2:
            raise InputError(f"push_keypoints takes one skeleton [J, D], got {list(points.shape)}.")
        filled = self._advance(time_s)
        if not filled:
            return self._quiet
        return self._feed(
            keypoints.with_presence(keypoints.upright(points, spec.skeleton, self.layout)), filled, time_s
        )

    def classify(self, path: str | os.PathLike[str] | Clip, *, bare: BareArrays | None = None) -> Classification:
        """Name the gesture in a trimmed video or keypoint file. The live stream is left as it is."""
        stepper = Stepper(self._require_open()[0], self.description)
        return classify_clip(
            path if isinstance(path, Clip) else self.read(path, bare=bare), stepper.play, self.description
        )

    def read(self, path: str | os.PathLike[str], *, bare: BareArrays | None = None) -> Clip:
        """Return a trimmed clip as the model gets it: small squares, or keypoints, turned and mirrored as by `push`."""
        spec = self.description.input
        tracked = isinstance(spec, KeypointInput) and not is_keypoint_file(Path(path))
        return read_clip(Path(path), spec, self._loaded_tracker().fork() if tracked else None, bare, self.layout)

    def reset(self) -> None:
        """Forget the stream so far."""
        self._clock.reset()
        self._restart()

    def close(self) -> None:
        """Free the model. Later calls raise."""
        self._open = self._tracker = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _require_open(self) -> tuple[Engine, Stepper]:
        if self._open is None:
            raise GestletError("This recognizer is closed. Call Recognizer.load for a new one.")
        return self._open

    def _restart(self) -> None:
        self._require_open()[1].reset()
        self._trigger.reset()
        if self._tracker:
            self._tracker.reset()
        self._points: Array | None = None
        self._began_s = 0.0
        scores = {label: float(label == NONE) for label in self.description.labels}
        self._quiet = Result(event=None, scores=MappingProxyType(scores))

    def _advance(self, time_s: float) -> int:
        self._require_open()
        filled, fresh = self._clock.advance(time_s)
        if fresh:
            self._restart()
            self._began_s = float(time_s)
        return filled

    def _loaded_tracker(self) -> Tracker:
        """Loaded on first use, so that an app with its own tracker needs no more than the base package."""
        if self._tracker is None:
            self._tracker = open_tracker(self.bundle, self._tracker_name)
        return self._tracker

    def _see(self, pixels: Array, layout: Layout, time_s: float) -> Array:
        spec = self.description.input
        if isinstance(spec, VideoInput):
            return square(pixels, layout, spec)
        self._points = self._loaded_tracker().track(pixels, time_s, layout)
        return keypoints.with_presence(self._points[:, : spec.axes])

    def _feed(self, data: Array, filled: int, time_s: float) -> Result:
        stepper, event = self._require_open()[1], None
        for _ in range(filled):
            if step := stepper.tick(data):
                event = self._fire(step, float(time_s)) or event
                scores = dict(zip(self.description.labels, step.scores.tolist(), strict=True))
                self._quiet = Result(event=None, scores=MappingProxyType(scores), points=self._points)
        return Result(event=event, scores=self._quiet.scores, points=self._points) if event else self._quiet

    def _fire(self, step: Step, time_s: float) -> Event | None:
        index = self._trigger.update(step.scores, time_s)
        if index is None or self.description.labels[index] not in self._allowed:
            return None
        start_s = max(time_s - max(float(step.ago_s[0]), 0), self._began_s)
        end_s = max(time_s - max(float(step.ago_s[1]), 0), start_s)
        label, score = self.description.labels[index], float(step.scores[index])
        return Event(label=label, score=score, time_s=time_s, start_s=start_s, end_s=end_s)


def _check_fit(bundle: Bundle, engine: Engine) -> None:
    """Run one blank step, which also warms the engine, to see that manifest and model belong together."""
    description = bundle.manifest.description
    try:
        steps = Stepper(engine, description).play(description.input.blank(description.timing.frames))
        if len(steps[0].scores) != len(description.labels):
            raise ValueError(f"{len(description.labels)} labels for {len(steps[0].scores)} scores")
    except GestletError:
        raise
    except Exception as error:  # the runtimes share no narrower base class
        raise BundleError(
            f"The manifest of {bundle.path} does not fit its model ({error}). Run `gestlet export` again."
        ) from error
