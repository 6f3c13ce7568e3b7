"""The trackers' graphs as a host sees them: each takes the pixels of a crop, and answers in the picture's pixels.

A folder holds one tracker in one format: a detector, a landmark graph, and an index. A bundle keeps such folders as
tracker/hands/FORMAT and tracker/body/FORMAT.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

import msgspec

from gestlet.arrays import Array
from gestlet.engines import Engine, load_engine
from gestlet.errors import BundleError
from gestlet.tracking.crops import Crop, Picture
from gestlet.tracking.model_files import BUNDLE_FOLDER

Part = Literal["body", "hands"]

SHIPPED_HANDS = Path(__file__).with_name("hand_graphs")
"""Has a folder for each format."""
INDEX = "graphs.json"
DETECTOR_OUTPUTS = ("scores", "crops")
LANDMARK_OUTPUTS = ("points", "scores", "next_crop")

_MAX_SIZE = 1024  # far above any tracker's; a wrong index must not ask for gigabytes of pixels


def folder_in_bundle(part: Part, backend: str) -> str:
    return f"{BUNDLE_FOLDER}/{part}/{backend}"


@dataclass(frozen=True, slots=True, kw_only=True)
class GraphFile:
    """One exported graph, and the evidence for it."""

    path: str
    size: int
    """The side of the square of pixels that it takes."""
    precision: str
    made_with: str
    verified: str
    error: float
    """The mean distance of its answers from the float module's, in crop widths."""

    def __post_init__(self) -> None:
        if Path(self.path).name != self.path or not 1 <= self.size <= _MAX_SIZE:
            raise ValueError(f"{self.path!r} must lie beside the index, and its size be at most {_MAX_SIZE}")


@dataclass(frozen=True, slots=True, kw_only=True)
class GraphIndex:
    detector: GraphFile
    landmarks: GraphFile


@dataclass(frozen=True, slots=True)
class CropGraph:
    engine: Engine
    size: int

    def run(self, picture: Picture, crop: Crop) -> Mapping[str, Array]:
        return self.engine(picture.rgb(crop, self.size)[None], crop.to_array())


@dataclass(frozen=True, slots=True, kw_only=True)
class Reading:
    """What a landmark graph says about one crop."""

    points: Array
    scores: Array
    """The probability that a hand or body is there. Then that it is a right hand, or that each joint is visible."""
    next_crop: Crop

    @property
    def presence(self) -> float:
        return float(self.scores[0])


@dataclass(frozen=True, slots=True)
class Graphs:
    """The detector and the landmark graph, of hands or of bodies."""

    detector: CropGraph
    landmarks: CropGraph

    @classmethod
    def load(cls, folder: Path, backend: str) -> Self:
        try:
            index = msgspec.json.decode((folder / INDEX).read_bytes(), type=GraphIndex)
        except (OSError, msgspec.DecodeError) as error:
            raise BundleError(
                f"The tracker in {folder} is damaged ({error}). Copy the bundle again, or run `gestlet export`."
            ) from error

        def graph(file: GraphFile, outputs: tuple[str, ...]) -> CropGraph:
            return CropGraph(load_engine(backend, folder / file.path, file.made_with, outputs), file.size)

        return cls(graph(index.detector, DETECTOR_OUTPUTS), graph(index.landmarks, LANDMARK_OUTPUTS))

    def detect(self, picture: Picture, window: Crop, min_score: float) -> list[tuple[float, Crop]]:
        """The score of whatever is found in `window`, and the crop in which to read it; best first."""
        outputs = self.detector.run(picture, window)
        found = zip(outputs["scores"].tolist(), outputs["crops"], strict=True)
        return [(score, Crop.from_array(crop).rounded()) for score, crop in found if score >= min_score]

    def read(self, picture: Picture, crop: Crop) -> Reading:
        outputs = self.landmarks.run(picture, crop)
        next_crop = Crop.from_array(outputs["next_crop"][0])
        return Reading(points=outputs["points"], scores=outputs["scores"], next_crop=next_crop)
