"""Features of any skeleton that do not depend on the person's size or place in the picture.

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

# For `favour_path`.
_POSE_KEPT_CHANCE = 0.5
_POSE_SCALE = 0.5
_PATH_SCALE = 5
_POSE_DROPOUT_STEPS = 80  # steps in a row, about two streams, that keep or lose their pose together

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


class PoseMotion(nn.Module):
    """Embeds a code together with what changed since the one before.

    The *pose* features are the shape, the joints, and how they move within their part. The *path*
    features are how each part moves and nears the camera, and how the parts lie to each other.
    """

    def __init__(self, encoder: PoseEncoder, axes: int, width: int, step_s: float) -> None:
        super().__init__()
        self.sizes = sizes = encoder.sizes
        self.axes = axes
        self.steps_per_s = 1 / step_s
        self._several_parts = sizes.part_present > 1
        self._pose_features = sizes.shape + 2 * sizes.local + sizes.joint_present
        self._pose_kept_chance = 1.0
        features = self._pose_features + sizes.centres + sizes.sizes
        if self._several_parts:
            features += sizes.centres
        self.norm = nn.BatchNorm1d(features, eps=1e-2)  # a large eps: some features never vary in training
        self.project = nn.Linear(features, width)

    def favour_path(self) -> None:
        """Start with the few path features scaled above the many of the pose, and often drop the pose."""
        self._pose_kept_chance = _POSE_KEPT_CHANCE
        self.norm.weight.data[: self._pose_features] = _POSE_SCALE
        self.norm.weight.data[self._pose_features :] = _PATH_SCALE

    def forward(self, code: Tensor, previous: Tensor) -> Tensor:
        """The codes of a step and of the one before it, each [N, C], to features [N, width]."""
        now = _Code(*code.split(list(self.sizes), 1))
        before = _Code(*previous.split(list(self.sizes), 1))
        features = [now.shape, now.local, now.joint_present, *self._speeds(now, before)]
        if self._several_parts:
            features.append(self._layout(now))
        normed = self.norm(torch.cat([feature.flatten(1) for feature in features], 1))
        if self.training and self._pose_kept_chance < 1:
            normed = self._with_pose_dropout(normed)
        embedded: Tensor = self.project(normed)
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

    def _with_pose_dropout(self, features: Tensor) -> Tensor:
        steps = len(features)
        kept = torch.rand(steps // _POSE_DROPOUT_STEPS + 1, 1) < self._pose_kept_chance
        kept = kept.repeat_interleave(_POSE_DROPOUT_STEPS, 0)[:steps]
        pose, path = features.tensor_split([self._pose_features], 1)
        return torch.cat([pose * kept / self._pose_kept_chance, path], 1)
