"""Which joints make up the shape and the place of one side, for hands and for a body."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gestlet.arrays import Array
from gestlet.skeletons import BODY, HAND
from gestlet_export.matcher.columns import BONES, SPANS

Pair = tuple[int, int, float]
"""Two joints, and a weight."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Figure:
    """Joints are numbered as for the first side."""

    twins: Sequence[int]
    """For each joint, the one that stands in its place on the second side."""
    bones: Sequence[Pair]
    """Their directions count."""
    spans: Sequence[Pair]
    """Their lengths count."""
    rulers: Sequence[Pair]
    """Each length, times its weight, is about a palm. The mean of those in view is the unit."""
    centre: Sequence[int]
    zoom: float
    """How many palms of movement towards the camera it means to grow by the factor e."""
    are_apart: bool
    """Whether the sides are things of their own, so that it means something when both are in view."""

    def differences(self) -> Array:
        """[2 * pairs, joints]. From points, it gives the vectors of the bones, the spans and the rulers."""
        pairs = self.pairs()
        matrix = np.zeros((len(pairs), len(self.twins)), np.float32)
        for row, (start, end, _) in enumerate(pairs):
            matrix[row, start] -= 1
            matrix[row, end] += 1
        return np.concatenate([matrix, matrix[:, self.twins]])

    def averages(self) -> Array:
        """[2, joints]. From points, it gives the sum of those that make the centre."""
        row = np.isin(np.arange(len(self.twins)), self.centre).astype(np.float32)
        return np.stack([row, row[list(self.twins)]])

    def pairs(self) -> list[Pair]:
        unused = [(0, 0, 0.0)]
        bones = [*self.bones, *unused * (BONES - len(self.bones))]
        spans = [*self.spans, *unused * (SPANS - len(self.spans))]
        return [*bones, *spans, *self.rulers]


_TIPS = (4, 8, 12, 16, 20)
_TIPS_TO_KNUCKLES = [(4, 5), (4, 13), (8, 5), (12, 9), (16, 13), (20, 17)]
_BETWEEN_TIPS = [(tip, other) for tip in _TIPS for other in (0, 4, 8, 12) if other < tip] + [(16, 20)]

HANDS_FIGURE = Figure(
    twins=[*range(len(HAND), 2 * len(HAND)), *range(len(HAND))],
    bones=[(HAND.parents[joint], joint, 0.47 if joint in _TIPS else 0.35) for joint in range(1, len(HAND))],
    spans=[(start, end, 0.27) for start, end in _BETWEEN_TIPS + _TIPS_TO_KNUCKLES],
    rulers=[(0, 5, 1), (0, 9, 1), (0, 13, 1), (0, 17, 1), (5, 17, 1)],
    centre=range(len(HAND)),
    zoom=1.7,
    are_apart=True,
)


def _of_body(*pairs: tuple[str, str, float]) -> list[Pair]:
    return [(BODY.joints.index(start), BODY.joints.index(end), weight) for start, end, weight in pairs]


# A body's "palm" is about 20 cm. The legs count little, since they are often out of view.
BODY_FIGURE = Figure(
    twins=BODY.mirror_order(),
    bones=_of_body(
        ("left_shoulder", "left_elbow", 1.5),
        ("left_elbow", "left_wrist", 1.2),
        ("spine_shoulder", "left_wrist", 1.0),
        ("head", "left_wrist", 0.8),
        ("right_wrist", "left_wrist", 0.5),
        ("spine_base", "spine_shoulder", 1.0),
        ("left_hip", "left_knee", 1.0),
        ("left_knee", "left_ankle", 0.8),
    ),
    spans=_of_body(
        ("head", "left_wrist", 0.4),
        ("left_shoulder", "left_wrist", 0.4),
        ("right_wrist", "left_wrist", 0.3),
        ("left_hip", "left_ankle", 0.5),
        ("right_ankle", "left_ankle", 0.3),
    ),
    rulers=_of_body(
        ("right_shoulder", "left_shoulder", 0.55),
        ("spine_base", "spine_shoulder", 0.4),
        ("spine_shoulder", "head", 0.9),
    ),
    centre=[BODY.joints.index("left_wrist")],
    zoom=0,
    are_apart=False,
)
