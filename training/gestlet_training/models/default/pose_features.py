"""Features of any skeleton that do not depend on the person's size, nor unless asked on their place in the picture.

In shapes, N is steps, J is joints and D is axes. A *part* is a body or a hand.
"""

import itertools
import math
from typing import Generic, NamedTuple, TypeVar

import torch
from torch import Tensor, nn

from gestlet.skeletons import Skeleton
from gestlet_training.models.default.normaliser import Normaliser, OwnAxes, both_present, lengths

_MAX_ENDS = 10  # the pairs of ends grow with the square of this
_SHORT_BONE = 0.05  # a bone about this short fades out, instead of pointing wherever noise does

# Speeds and distances go through tanh. A higher gain shows small ones better, and saturates sooner.
_JOINT_SPEED_GAIN = 0.4
_PART_SPEED_GAIN = 0.25
_DISTANCE_GAIN = 0.25
_MAX_PLACE = 3.0  # in spreads

_Field = TypeVar("_Field")


class _Code(NamedTuple, Generic[_Field]):
    """The fields of a code, in their order: as tensors [N, size], or as their sizes."""

    shape: _Field
    """The direction of each bone, and the distances between the skeleton's ends."""
    local: _Field
    """Each joint's place within its part."""
    joint_present: _Field
    centres: _Field
    sizes: _Field
    part_present: _Field


def _end_pairs(skeleton: Skeleton) -> Tensor:
    """Return [P, J], whose rows each subtract two ends of the skeleton, such as two fingertips."""
    parents = skeleton.parents
    ends = [joint for joint, parent in enumerate(parents) if parent < 0 or joint not in parents]
    ends = ends[:: math.ceil(len(ends) / _MAX_ENDS)]
    if len(ends) < 2:
        return torch.zeros(1, len(skeleton))  # one feature that is always zero, rather than none
    identity = torch.eye(len(skeleton))
    return torch.stack([identity[first] - identity[second] for first, second in itertools.combinations(ends, 2)])


class PoseEncoder(nn.Module):
    """One skeleton to its shape, followed by what `PoseMotion` compares between steps."""

    pairs: Tensor

    def __init__(self, skeleton: Skeleton, axes: int) -> None:
        super().__init__()
        joints = len(skeleton)
        self.normaliser = Normaliser(skeleton)
        self.register_buffer("pairs", _end_pairs(skeleton), persistent=False)
        self.own_axes = OwnAxes(joints) if axes == 3 else None
        points = joints + 3 if self.own_axes else joints
        parts = len(self.normaliser.parts)
        self.sizes = _Code(
            shape=joints * axes + len(self.pairs),
            local=points * axes,
            joint_present=points,
            centres=parts * axes,
            sizes=parts,
            part_present=parts,
        )

    def forward(self, step: Tensor) -> Tensor:
        """Steps [N, 1, J, D + 1] to codes [N, sum(sizes)]."""
        joints = step[:, 0]
        present = joints[..., -1:]
        local, bones, centres, sizes = self.normaliser(joints)
        directions = bones / (lengths(bones) + _SHORT_BONE)
        distances = lengths(self.pairs @ local) * both_present(self.pairs, present)
        part_present = (self.normaliser.parts @ present).clamp_max(1.0)
        if self.own_axes:
            rotation = self.own_axes(local)
            # The axes join the points, so that the head still sees how the whole is turned.
            local = torch.cat([local @ rotation.transpose(1, 2), rotation], 1)
            present = torch.cat([present, part_present[:, :1].expand(-1, 3, -1)], 1)
        fields = (directions, distances, local, present, centres, sizes, part_present)
        return torch.cat([field.flatten(1) for field in fields], 1)


class Place(nn.Module):
    """Embeds where the parts are, measured against how far the data's places lie apart."""

    middle: Tensor
    spread: Tensor

    def __init__(self, values: int, width: int) -> None:
        super().__init__()
        self.register_buffer("middle", torch.zeros(3))
        self.register_buffer("spread", torch.ones(1))
        self.project = nn.Linear(values, width)

    @torch.no_grad()
    def measure(self, points: Tensor) -> None:
        """Learn from all points [N, D] that are present."""
        self.middle[: points.shape[1]] = points.mean(0)
        self.spread.fill_(points.std(0).max().clamp_min(1e-6))

    def forward(self, centres: Tensor, present: Tensor) -> Tensor:
        """Centres [N, parts, D], and whether each is present, [N, parts]."""
        places = (centres - self.middle[: centres.shape[2]]) / self.spread * present[..., None]
        embedded: Tensor = self.project(places.flatten(1).clamp(-_MAX_PLACE, _MAX_PLACE))
        return embedded


class PoseMotion(nn.Module):
    """Embeds a code together with what changed since the one before.

    That is how the joints move within their part, and how each part moves and nears the camera.
    With `places`, it also reads where each part is, in the data's own units.
    """

    def __init__(self, encoder: PoseEncoder, axes: int, width: int, step_s: float, *, places: bool) -> None:
        super().__init__()
        self.sizes = sizes = encoder.sizes
        self.axes = axes
        self.steps_per_s = 1 / step_s
        self._several_parts = sizes.part_present > 1
        features = sizes.shape + 2 * sizes.local + sizes.joint_present + sizes.centres + sizes.sizes
        if self._several_parts:
            features += sizes.centres
        self.norm = nn.BatchNorm1d(features, eps=1e-2)  # a large eps: some features never vary in training
        self.project = nn.Linear(features, width)
        self.place = Place(sizes.centres, width) if places else None

    def forward(self, code: Tensor, previous: Tensor) -> Tensor:
        """The codes of a step and of the one before it, each [N, C], to features [N, width]."""
        now = _Code(*code.split(list(self.sizes), 1))
        before = _Code(*previous.split(list(self.sizes), 1))
        features = [now.shape, now.local, now.joint_present, *self._speeds(now, before)]
        if self._several_parts:
            features.append(self._layout(now))
        normed = self.norm(torch.cat([feature.flatten(1) for feature in features], 1))
        embedded: Tensor = self.project(normed)
        if self.place:
            embedded = embedded + self.place(self._points(now.centres), now.part_present)
        return embedded

    def _points(self, flat: Tensor) -> Tensor:
        return flat.reshape(len(flat), -1, self.axes)

    def _speeds(self, now: _Code[Tensor], before: _Code[Tensor]) -> list[Tensor]:
        """Return how fast each joint moves, each part moves, and each part grows.

        Whatever is missing in either step stands still.
        """
        joint_gain = _JOINT_SPEED_GAIN * self.steps_per_s
        part_gain = _PART_SPEED_GAIN * self.steps_per_s
        part_in_both = now.part_present * before.part_present

        joint_moves = self._points(now.local - before.local)
        joint_in_both = now.joint_present * before.joint_present
        joint_speeds = joint_moves * (joint_in_both * joint_gain)[..., None]
        part_moves = self._points(now.centres - before.centres)
        part_speeds = part_moves * (part_in_both * part_gain / now.sizes)[..., None]
        growth = (now.sizes - before.sizes) * part_in_both * part_gain / now.sizes
        return [joint_speeds.tanh(), part_speeds.tanh(), growth.tanh()]

    def _layout(self, now: _Code[Tensor]) -> Tensor:
        """Return where each part lies from the first one, measured in that one's size."""
        centres = self._points(now.centres)
        offsets = centres - centres[:, :1]
        with_first = now.part_present * now.part_present[:, :1]
        offsets = offsets * (with_first / now.sizes[:, :1])[..., None]
        return (offsets * _DISTANCE_GAIN).tanh()
