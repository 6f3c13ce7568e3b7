"""The public runtime: frames or keypoints in, one event per gesture out."""

import numbers
import os
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, Self

from gestlet.arrays import Array
from gestlet.bundle import Bundle
from gestlet.bundle.checks import check_fit
from gestlet.clips import Clip, classify_clip
from gestlet.data.hints import FileHints
from gestlet.data.items import Item
from gestlet.data.reading import ClipReader
from gestlet.data.spans import NONE
from gestlet.engines import Backend, open_engine
from gestlet.errors import GestletError, InputError
from gestlet.manifest import Description
from gestlet.pipeline import Pipeline
from gestlet.pixels import FrameFormat, PixelFormat, Region
from gestlet.results import Classification, Event, Result
from gestlet.sources import Frame
from gestlet.stepper import Stepper
from gestlet.teaching.combined import CombinedPipeline
from gestlet.teaching.saving import open_with_examples, save
from gestlet.teaching.teacher import TaughtGesture, Teacher
from gestlet.tracking import LazyTracker, TrackerName
from gestlet.tracking.hand_tracker import HandTracker
from gestlet.trigger import AS_TRAINED


class Recognizer:
    """Serves one stream. Calls are synchronous; make them from one thread at a time."""

    def __init__(self, bundle: Bundle, live: CombinedPipeline, teacher: Teacher) -> None:
        """Use `Recognizer.load`."""
        self.bundle = bundle
        self._last_description = live.description
        self.frame_format = live.frame_format
        self._parts: tuple[CombinedPipeline, Teacher] | None = (live, teacher)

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
        taught: str | os.PathLike[str] | None = None,
    ) -> Self:
        """Open a bundle's folder, a file of taught gestures, or a built-in bundle such as `starter-hands`.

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
            taught: a .json file that `save` wrote, in place of the gestures that the bundle has been taught.
        """
        frame_format = FrameFormat(
            pixel_format=pixel_format,
            rotation=rotation,
            mirrored=mirrored,
            full_range=full_range,
            width=width,
            region=region,
        )
        location = bundle if isinstance(bundle, str) else Path(bundle)
        opened, examples = open_with_examples(location, None if taught is None else Path(taught))
        description = opened.manifest.description
        allowed = _allowed(labels, [*description.gestures, *dict.fromkeys(example.label for example in examples)])
        engine = open_engine(opened, backend)
        check_fit(opened, engine)
        pipeline = Pipeline(
            description,
            engine,
            LazyTracker.of_bundle(opened, tracker, backend),
            frame_format=frame_format,
            sensitivity=sensitivity,
            labels=None if allowed is None else allowed.intersection(description.labels),
        )
        if hands and description.input.tracking and description.input.tracking.hands:
            raise InputError(f"{opened.path} tracks hands already, and its results hold them. Leave out `hands`.")
        hand_tracker = HandTracker(hands=hands, backend=backend, **asdict(frame_format)) if hands else None
        live = CombinedPipeline(pipeline, hand_tracker)
        teacher = Teacher(live, backend, sensitivity, allowed)
        teacher.restore(examples)
        return cls(opened, live, teacher)

    @property
    def description(self) -> Description:
        return self.live.description if self._parts else self._last_description

    @property
    def labels(self) -> tuple[str, ...]:
        """The gestures that it knows: the trained ones, and then the taught ones."""
        return self.description.gestures

    @property
    def held_poses(self) -> tuple[str, ...]:
        """Those of `labels` that are held, and so are followed by `result.held` and `result.released`."""
        return self.description.held_poses

    @property
    def taught(self) -> Mapping[str, TaughtGesture]:
        """The gestures that were taught, by their labels."""
        return self.teacher.gestures()

    @property
    def live(self) -> CombinedPipeline:
        return self._open_parts()[0]

    @property
    def teacher(self) -> Teacher:
        return self._open_parts()[1]

    @property
    def pipeline(self) -> Pipeline:
        """That of the trained model alone."""
        return self.live.trained

    def push(self, pixels: Array, time_s: float) -> Result:
        """Take the next frame: uint8, by default RGB [H, W, 3]. The caller may reuse the buffer afterwards."""
        return self.live.push(pixels, time_s)

    def push_frame(self, frame: Frame) -> Result:
        """Like `push(frame.pixels, frame.time_s)`, but frames that the clock skips are never converted."""
        return self.live.push_frame(frame)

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
        return self.live.push_keypoints(points, time_s, joints, image_size)

    def teach(
        self,
        label: str,
        example: str | os.PathLike[str] | float = 3.0,
        *,
        held: bool | None = None,
        fps: float | None = None,
        layout: str | None = None,
    ) -> TaughtGesture:
        """Add one example of a gesture, which can fire from then on. Raises BadExampleError for one that is refused.

        Args:
            example: a clip, a photo or a keypoint file; or a number, for the last so many seconds that were pushed.
            held: whether it is a held pose. By default, the example tells.
            fps: with `layout`, for files that do not state their frame rate or their joints.
        """
        if isinstance(example, str | os.PathLike):
            item = Item(path=Path(example), hints=FileHints(fps=fps, layout=layout))
            return self.teacher.teach_file(label, item, held)
        if isinstance(example, numbers.Real):
            return self.teacher.teach_recent(label, float(example), held)
        raise InputError(f"An example is a file's path or a number of seconds, got a {type(example).__name__}.")

    def forget(self, label: str) -> None:
        """Remove all taught examples of a gesture."""
        self.teacher.forget(label)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a copy of the bundle with what was taught. A path that ends in .json gets only the examples."""
        save(self.bundle, self.teacher.examples, Path(path))

    def classify(
        self, path: str | os.PathLike[str] | Clip, *, fps: float | None = None, layout: str | None = None
    ) -> Classification:
        """Name the gesture in a trimmed video or keypoint file. The live stream is left as it is.

        `fps` and `layout` are for files that do not state their frame rate or their joints, as `--fps` and `--layout`.
        """
        item = None if isinstance(path, Clip) else Item(path=Path(path), hints=FileHints(fps=fps, layout=layout))
        clip = path if isinstance(path, Clip) else self.read(path, fps=fps, layout=layout)
        trained = self.pipeline.description
        play = Stepper(self.pipeline.engine, trained).play
        return self.teacher.classify(clip, item, classify_clip(clip, play, trained) if trained.gestures else None)

    def read(self, path: str | os.PathLike[str], *, fps: float | None = None, layout: str | None = None) -> Clip:
        """Return a trimmed clip as the model gets it: squares or keypoints, turned and mirrored as by `push`."""
        reader = ClipReader(self.description.input, self.pipeline.tracker, self.frame_format)
        return reader.read(Item(path=Path(path), hints=FileHints(fps=fps, layout=layout)))

    def release(self) -> Event | None:
        """End any hold now, as when the stream is over, and return what `result.released` would have held."""
        return self.live.release()

    def reset(self) -> None:
        """Forget the stream so far, and any hold with it."""
        self.live.reset()

    def close(self) -> None:
        """Free the model. Later calls raise."""
        self._last_description = self.description
        self._parts = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _open_parts(self) -> tuple[CombinedPipeline, Teacher]:
        if self._parts is None:
            raise GestletError("This recognizer is closed. Call Recognizer.load for a new one.")
        return self._parts


def _allowed(labels: Collection[str] | None, known: Sequence[str]) -> frozenset[str] | None:
    if labels is None:
        return None
    names = [labels] if isinstance(labels, str) else labels
    allowed = frozenset(unicodedata.normalize("NFC", label) for label in names)
    unknown = sorted(allowed.difference(known, [NONE]))
    if unknown:
        raise InputError(f"The model has no gesture {unknown[0]!r}; it has {', '.join(known)}.")
    return allowed
