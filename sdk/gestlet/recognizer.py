"""The public runtime: frames or keypoints in, one event per gesture out."""

import os
from collections.abc import Collection, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, Self

from gestlet.arrays import Array
from gestlet.bundle import Bundle
from gestlet.bundle.checks import check_fit
from gestlet.clips import Clip, classify_clip
from gestlet.data.hints import FileHints
from gestlet.data.items import Item
from gestlet.data.reading import ClipReader
from gestlet.engines import Backend, open_engine
from gestlet.errors import GestletError, InputError
from gestlet.pipeline import Pipeline
from gestlet.pixels import FrameFormat, PixelFormat, Region
from gestlet.results import Classification, Event, Result
from gestlet.sources import Frame
from gestlet.stepper import Stepper
from gestlet.tracking import LazyTracker, TrackerName
from gestlet.tracking.hand_tracker import HandTracker
from gestlet.trigger import AS_TRAINED


class Recognizer:
    """Serves one stream. Calls are synchronous; make them from one thread at a time."""

    def __init__(self, bundle: Bundle, pipeline: Pipeline, hand_tracker: HandTracker | None = None) -> None:
        """Use `Recognizer.load`."""
        self.bundle = bundle
        self.description = pipeline.description
        self.frame_format = pipeline.frame_format
        self._pipeline: Pipeline | None = pipeline
        self._hand_tracker = hand_tracker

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
        region: Region | None = None,
        sensitivity: float = AS_TRAINED,
        labels: Collection[str] | None = None,
        tracker: TrackerName = "gestlet",
        hands: int = 0,
    ) -> Self:
        """Open a bundle's folder, or the word `starter`.

        Args:
            backend: the runtime; the bundle must hold its format.
            pixel_format: of the frames given to `push`.
            rotation: degrees clockwise that turn a frame upright.
            mirrored: flip each upright frame, because it is a mirror image of what the model was trained on.
            full_range: whether YUV luma runs from 0 to 255, as from phone cameras, and not from 16 to 235.
            width: the picture's width, if rows are padded beyond it.
            region: left, top, right and bottom, as shares of the upright picture. Nothing outside it counts.
            sensitivity: from 0 (fewer false events) to 1 (fewer misses); 0.5 is as trained.
            labels: the gestures that may fire; by default, all.
            tracker: `mediapipe` finds keypoints with Google's package, which reports usage to Google.
            hands: also follow 1 or 2 hands for `result.hands`, beside a model that does not read hands.
        """
        frame_format = FrameFormat(
            pixel_format=pixel_format,
            rotation=rotation,
            mirrored=mirrored,
            full_range=full_range,
            width=width,
            region=region,
        )
        opened = Bundle.open(bundle)
        engine = open_engine(opened, backend)
        check_fit(opened, engine)
        pipeline = Pipeline(
            opened.manifest.description,
            engine,
            LazyTracker.of_bundle(opened, tracker, backend),
            frame_format=frame_format,
            sensitivity=sensitivity,
            labels=labels,
        )
        if not hands:
            return cls(opened, pipeline)
        tracking = pipeline.description.input.tracking
        if tracking and tracking.hands:
            raise InputError(f"{opened.path} tracks hands already, and its results hold them. Leave out `hands`.")
        return cls(opened, pipeline, HandTracker(hands=hands, backend=backend, **asdict(frame_format)))

    @property
    def labels(self) -> tuple[str, ...]:
        """The gestures that the model knows."""
        return self.description.gestures

    @property
    def held_poses(self) -> tuple[str, ...]:
        """Those of `labels` that are held, and so are followed by `result.held` and `result.released`."""
        return self.description.held_poses

    @property
    def pipeline(self) -> Pipeline:
        if self._pipeline is None:
            raise GestletError("This recognizer is closed. Call Recognizer.load for a new one.")
        return self._pipeline

    def push(self, pixels: Array, time_s: float) -> Result:
        """Take the next frame: uint8, by default RGB [H, W, 3]. The caller may reuse the buffer afterwards."""
        result = self.pipeline.push(pixels, time_s)
        if self._hand_tracker:
            return replace(result, hands=self._hand_tracker.push(pixels, time_s))
        return result

    def push_frame(self, frame: Frame) -> Result:
        """Like `push(frame.pixels, frame.time_s)`, but frames that the clock skips are never converted."""
        result = self.pipeline.push_frame(frame)
        if self._hand_tracker:
            return replace(result, hands=self._hand_tracker.push_frame(frame))
        return result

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
        return self.pipeline.push_keypoints(points, time_s, joints, image_size)

    def classify(
        self, path: str | os.PathLike[str] | Clip, *, fps: float | None = None, layout: str | None = None
    ) -> Classification:
        """Name the gesture in a trimmed video or keypoint file. The live stream is left as it is.

        `fps` and `layout` are for files that do not state their frame rate or their joints, as `--fps` and `--layout`.
        """
        stepper = Stepper(self.pipeline.engine, self.description)
        clip = path if isinstance(path, Clip) else self.read(path, fps=fps, layout=layout)
        return classify_clip(clip, stepper.play, self.description)

    def read(self, path: str | os.PathLike[str], *, fps: float | None = None, layout: str | None = None) -> Clip:
        """Return a trimmed clip as the model gets it: squares or keypoints, turned and mirrored as by `push`."""
        reader = ClipReader(self.description.input, self.pipeline.tracker, self.frame_format)
        return reader.read(Item(path=Path(path), hints=FileHints(fps=fps, layout=layout)))

    def release(self) -> Event | None:
        """End any hold now, as when the stream is over, and return what `result.released` would have held."""
        return self.pipeline.release()

    def reset(self) -> None:
        """Forget the stream so far, and any hold with it."""
        self.pipeline.reset()
        if self._hand_tracker:
            self._hand_tracker.reset()

    def close(self) -> None:
        """Free the model. Later calls raise."""
        self._pipeline = None
        self._hand_tracker = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
