"""Named joints, the standard skeletons, and the maps between them."""

from dataclasses import dataclass

import numpy as np

from gestlet.arrays import Array

MAX_JOINTS = 1024  # nearly twice MediaPipe Holistic's face, body and hands together


@dataclass(frozen=True, slots=True)
class Skeleton:
    """Joints in order, and each one's parent; -1 marks a root. Two hands are two roots."""

    joints: tuple[str, ...]
    parents: tuple[int, ...]

    def __post_init__(self) -> None:
        count = len(self.joints)
        if not 1 <= count <= MAX_JOINTS or len(self.parents) != count:
            raise ValueError(f"need 1 to {MAX_JOINTS} joints with one parent each, got {count} and {len(self.parents)}")
        if len(set(self.joints)) < count:
            raise ValueError("two joints have the same name")
        if not all(-1 <= parent < count for parent in self.parents):
            raise ValueError(f"each parent must be a joint's index or -1, got {list(self.parents)}")
        self.roots()

    def __len__(self) -> int:
        return len(self.joints)

    def __add__(self, other: "Skeleton") -> "Skeleton":
        moved = tuple(parent if parent < 0 else parent + len(self) for parent in other.parents)
        return Skeleton(self.joints + other.joints, self.parents + moved)

    def roots(self) -> list[int]:
        """The root that each joint hangs from."""
        roots = list(range(len(self)))
        for _ in self.joints:
            if all(self.parents[root] < 0 for root in roots):
                return roots
            roots = [root if self.parents[root] < 0 else self.parents[root] for root in roots]
        raise ValueError("the parents form a loop; a root has the parent -1")

    def parts(self) -> list[list[int]]:
        """The joints of each connected piece, such as a body or a hand. Loose points are one part."""
        if all(parent < 0 for parent in self.parents):
            return [list(range(len(self)))]
        roots = self.roots()
        return [[joint for joint, own in enumerate(roots) if own == root] for root in sorted(set(roots))]

    def mirror_order(self) -> list[int]:
        """Each joint's twin on the other side, or itself."""
        indices = {name: index for index, name in enumerate(self.joints)}
        return [indices.get(_other_side(name), index) for index, name in enumerate(self.joints)]


def _other_side(name: str) -> str:
    return "right".join(part.replace("right", "left") for part in name.split("left"))


def _sided(*parts: str) -> tuple[str, ...]:
    """All parts on the left, then all on the right."""
    return tuple(f"{side}_{part}" for side in ("left", "right") for part in parts)


def _by_pairs(*parts: str) -> tuple[str, ...]:
    """Each part on the left and then on the right."""
    return tuple(f"{side}_{part}" for part in parts for side in ("left", "right"))


_LIMBS = _sided("shoulder", "elbow", "wrist", "hand") + _sided("hip", "knee", "ankle", "foot")

BODY = Skeleton(
    ("spine_base", "spine_mid", "neck", "head", *_LIMBS, "spine_shoulder", *_sided("hand_tip", "thumb")),
    (-1, 0, 20, 2, 20, 4, 5, 6, 20, 8, 9, 10, 0, 12, 13, 14, 0, 16, 17, 18, 1, 7, 7, 11, 11),
)
KINECT_20 = Skeleton(
    ("spine_base", "spine_mid", "spine_shoulder", "head", *_LIMBS),
    (-1, 0, 1, 2, 2, 4, 5, 6, 2, 8, 9, 10, 0, 12, 13, 14, 0, 16, 17, 18),
)
MEDIAPIPE_33 = Skeleton(
    (
        "nose",
        *_sided("eye_inner", "eye", "eye_outer"),
        *_by_pairs("ear"),
        "mouth_left",
        "mouth_right",
        *_by_pairs("shoulder", "elbow", "wrist", "pinky", "index", "thumb"),
        *_by_pairs("hip", "knee", "ankle", "heel", "foot_index"),
    ),
    (-1, 0, 1, 2, 0, 4, 5, 3, 6, 0, 0, 0, 0, 11, 12, 13, 14, 15, 16, 15, 16, 15, 16, 11, 12, *range(23, 31)),
)
_OPENPOSE_ARM, _OPENPOSE_LEG = ("shoulder", "elbow", "wrist"), ("hip", "knee", "ankle")
OPENPOSE_25 = Skeleton(
    (
        "nose",
        "neck",
        *(f"{side}_{part}" for side in ("right", "left") for part in _OPENPOSE_ARM),
        "mid_hip",
        *(f"{side}_{part}" for side in ("right", "left") for part in _OPENPOSE_LEG),
        *("right_eye", "left_eye", "right_ear", "left_ear"),
        *_sided("big_toe", "small_toe", "heel"),
    ),
    (1, -1, 1, 2, 3, 1, 5, 6, 1, 8, 9, 10, 8, 12, 13, 0, 0, 15, 16, 14, 19, 14, 11, 22, 11),
)
HAND = Skeleton(
    (
        "wrist",
        *(f"thumb_{joint}" for joint in ("cmc", "mcp", "ip", "tip")),
        *(
            f"{finger}_{joint}"
            for finger in ("index", "middle", "ring", "pinky")
            for joint in ("mcp", "pip", "dip", "tip")
        ),
    ),
    (-1, 0, 1, 2, 3, 0, 5, 6, 7, 0, 9, 10, 11, 0, 13, 14, 15, 0, 17, 18, 19),
)
LEFT_HAND, RIGHT_HAND = (
    Skeleton(tuple(f"{side}_hand_{joint}" for joint in HAND.joints), HAND.parents) for side in ("left", "right")
)
HANDS = LEFT_HAND + RIGHT_HAND

NAMED = {
    "kinect25": BODY,
    "body25": BODY,
    "kinect20": KINECT_20,
    "openpose25": OPENPOSE_25,
    "mediapipe33": MEDIAPIPE_33,
    "hand": HAND,
    "hands": HANDS,
}


BODY_SOURCES: dict[tuple[str, ...], list[list[int]]] = {
    KINECT_20.joints: [
        [0],  # spine_base
        [1],  # spine_mid
        [2, 3],  # neck
        *([index] for index in range(3, 20)),  # the head and the limbs
        [2],  # spine_shoulder
        *([7], [7], [11], [11]),  # hand tips and thumbs, for which the hands stand in
    ],
    OPENPOSE_25.joints: [
        [8],  # spine_base
        [1, 8],  # spine_mid
        [0, 1],  # neck
        [0],  # head
        *([5], [6], [7], [7]),  # the left arm, whose wrist stands in for the hand
        *([2], [3], [4], [4]),  # the right arm
        *([12], [13], [14], [19]),  # the left leg
        *([9], [10], [11], [22]),  # the right leg
        [1],  # spine_shoulder
        *([7], [7], [4], [4]),  # hand tips and thumbs
    ],
    MEDIAPIPE_33.joints: [
        [23, 24],  # spine_base
        [11, 12, 23, 24],  # spine_mid
        [7, 8, 11, 12],  # neck
        [7, 8],  # head
        *([11], [13], [15], [15, 17, 19]),  # the left arm
        *([12], [14], [16], [16, 18, 20]),  # the right arm
        *([23], [25], [27], [31]),  # the left leg
        *([24], [26], [28], [32]),  # the right leg
        [11, 12],  # spine_shoulder
        *([19], [21], [20], [22]),  # hand tips and thumbs
    ],
}
"""For each layout that maps onto BODY, the points whose mean is each of the 25 joints."""

# Every mean has 1 to 4 terms, so repeating them to 12 keeps it and makes the table square.
_TO_BODY = {joints: np.array([group * (12 // len(group)) for group in table]) for joints, table in BODY_SOURCES.items()}
_FRAMES_AT_ONCE = 1024  # the table makes a frame ten times as large, which a long recording cannot afford at once


def to_body(points: Array, source: Skeleton) -> Array:
    """Map points [..., J, D] of `source` onto the 25 joints. A joint is missing if any of its points is."""
    frames = points.reshape(-1, *points.shape[-2:])
    body = np.empty((len(frames), len(BODY), points.shape[-1]), np.float32)
    for first in range(0, len(frames), _FRAMES_AT_ONCE):
        part = slice(first, first + _FRAMES_AT_ONCE)
        body[part] = frames[part, _TO_BODY[source.joints]].mean(-2, dtype=np.float64)
    return body.reshape(*points.shape[:-2], *body.shape[1:])
