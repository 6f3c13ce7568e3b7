"""Features of any skeleton that do not depend on the person's size or place in the picture."""

import itertools

import torch
from torch import Tensor, nn

from gestlet.skeletons import Skeleton

_MAX_ENDS = 10
_RUN = 80  # steps in a row, about two streams, that keep or lose their pose together


def bone_matrix(skeleton: Skeleton) -> Tensor:
    """[J, J]: times the joints, it gives each joint minus its parent, and zero for a root."""
    identity = torch.eye(len(skeleton))
    return identity - identity[[joint if parent < 0 else parent for joint, parent in enumerate(skeleton.parents)]]


def _length(vectors: Tensor) -> Tensor:
    # Clamped, since ONNX's optimiser takes the addition of a tiny constant for that of zero, and drops it.
    return (vectors * vectors).sum(-1, keepdim=True).clamp_min(1e-14).sqrt()


class Normaliser(nn.Module):
    """Centres and scales each part of a skeleton (a body, a hand) in each frame, from the joints that are present.

    Size is measured against the usual length of the visible bones, so it stays the same when the legs leave the view.
    """

    bones: Tensor
    parts: Tensor
    anchors: Tensor
    usual: Tensor
    unit: Tensor

    def __init__(self, skeleton: Skeleton) -> None:
        super().__init__()
        roots = torch.tensor(skeleton.roots())
        if all(parent < 0 for parent in skeleton.parents):  # loose points are one part
            roots = torch.zeros_like(roots)
        parts = (roots.unique()[:, None] == roots).float()
        shoulders = torch.tensor([name in ("left_shoulder", "right_shoulder") for name in skeleton.joints])
        # Hips are often out of view, so a body is centred on its shoulders, and anything else on its root.
        anchored = torch.where((parts * shoulders).any(1, keepdim=True), shoulders, torch.tensor(skeleton.parents) < 0)
        self.register_buffer("bones", bone_matrix(skeleton), persistent=False)
        self.register_buffer("parts", parts, persistent=False)
        self.register_buffer("anchors", parts * (anchored + 1e-3), persistent=False)
        self.register_buffer("usual", torch.ones(len(skeleton), 1))
        self.register_buffer("unit", torch.ones(1))

    @torch.no_grad()
    def measure(self, poses: Tensor, radius: float) -> None:
        """Learn the usual bone lengths from poses [N, J, D + 1], whose typical radius is given."""
        self.unit.fill_(radius)
        points, present = poses[..., :-1], poses[..., -1:]
        whole = self._whole_bones(present)
        lengths = (_length(self.bones @ points) * whole).sum(0) / whole.sum(0).clamp_min(1.0)
        self.usual.copy_(lengths / (self.parts.T @ (self.parts @ lengths) / 8).clamp_min(1e-6 * radius))

    def _whole_bones(self, present: Tensor) -> Tensor:
        return (self.bones.abs() @ present - 1).clamp_min(0.0)

    def forward(self, joints: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """[N, J, D + 1] to local points [N, J, D], their bones, and each part's centre [N, K, D] and size [N, K, 1]."""
        present = joints[..., -1:]
        points, whole = joints[..., :-1] * present, self._whole_bones(present)
        centres = (self.anchors @ points) / (self.anchors @ present).clamp_min(1e-6)
        bones, weights = (self.bones @ points) * whole, whole * self.usual
        sizes = (self.parts @ (_length(bones) * weights) + 1e-6 * self.unit) / (
            self.parts @ (weights * self.usual) + 1e-6
        )
        sizes, spread = sizes.clamp_min(1e-7), self.parts.T
        size = spread @ sizes
        local = ((points - spread @ centres) * present / size).clamp(-8.0, 8.0)
        return local, (bones / size).clamp(-8.0, 8.0), centres, sizes


class OwnAxes(nn.Module):
    """Finds the axes of a 3D skeleton itself, so that its shape reads the same from any camera position."""

    weights: Tensor
    cycle: Tensor

    def __init__(self, joints: int) -> None:
        super().__init__()
        self.register_buffer("weights", torch.zeros(2, joints))
        self.register_buffer("cycle", torch.eye(3).roll(1, 0), persistent=False)

    @torch.no_grad()
    def measure(self, poses: Tensor) -> None:
        """Learn from local points [N, J, 3] which joints are rigid, and the two ways in which those spread most."""
        poses = poses[:: max(len(poses) * poses.shape[1] // 20_000, 1)]
        rigid = 1 / (torch.cdist(poses, poses).var(0, correction=0).median(1).values + 1e-4) ** 2
        rigid = rigid / rigid.sum()
        centred = poses - (rigid @ poses)[:, None]
        # The mean of the joints' dot products gives their layout, however each pose is turned.
        scaled = centred * rigid.sqrt()[:, None]
        layout = torch.linalg.eigh(torch.einsum("nid,njd->ij", scaled, scaled)).eigenvectors.flip(1).T[:2]
        self.weights[: len(layout)] = layout * rigid.sqrt()
        self.weights /= (self.weights @ poses).norm(dim=2).mean(0)[:, None].clamp_min(1e-6)

    def forward(self, local: Tensor) -> Tensor:
        """Local points [N, J, 3] to a matrix [N, 3, 3] whose rows are the axes."""
        first, second = (self.weights @ local).split(1, 1)
        first = first / (_length(first) + 0.02)
        second = second - first * (first * second).sum(2, keepdim=True)
        second = second / (_length(second) + 0.02)
        third = (first * (second @ self.cycle) - second * (first @ self.cycle)) @ self.cycle  # their cross product
        return torch.cat([first, second, third], 1)


class PoseEncoder(nn.Module):
    """One skeleton to its shape, followed by what `PoseMotion` compares between steps."""

    pairs: Tensor

    def __init__(self, skeleton: Skeleton, axes: int) -> None:
        super().__init__()
        self.normaliser = Normaliser(skeleton)
        joints, parts = len(skeleton), len(self.normaliser.parts)
        ends = [j for j, parent in enumerate(skeleton.parents) if parent < 0 or j not in skeleton.parents]
        ends = ends[:: -(-len(ends) // _MAX_ENDS)]
        identity = torch.eye(joints)
        pairs = [identity[a] - identity[b] for a, b in itertools.combinations(ends, 2)] or [identity[0] * 0]
        self.register_buffer("pairs", torch.stack(pairs), persistent=False)
        self.own_axes = OwnAxes(joints) if axes == 3 else None
        self.sizes = [
            joints * axes + len(pairs),
            (joints + 3 * (axes == 3)) * axes,
            joints + 3 * (axes == 3),
            parts * axes,
            parts,
            parts,
        ]

    def forward(self, step: Tensor) -> Tensor:
        joints = step[:, 0]
        present = joints[..., -1:]
        local, bones, centres, sizes = self.normaliser(joints)
        directions = bones / (_length(bones) + 0.05)
        distances = _length(self.pairs @ local) * (self.pairs.abs() @ present - 1).clamp_min(0.0)
        seen = (self.normaliser.parts @ present).clamp_max(1.0)
        if self.own_axes:
            turn = self.own_axes(local)
            # The axes join the points, so that the head still sees how the whole is turned, and turning.
            local, present = (
                torch.cat([local @ turn.transpose(1, 2), turn], 1),
                torch.cat([present, seen[:, :1].expand(-1, 3, -1)], 1),
            )
        return torch.cat([part.flatten(1) for part in (directions, distances, local, present, centres, sizes, seen)], 1)


class PoseMotion(nn.Module):
    """Adds how the joints moved within their part, the path of each part, and how the parts lie to each other."""

    def __init__(self, encoder: PoseEncoder, axes: int, width: int, step_s: float) -> None:
        super().__init__()
        self.sizes, self.axes, self.rate = encoder.sizes, axes, 1 / step_s
        shape, local, joints, centres, parts, _ = self.sizes
        features = shape + 2 * local + joints + centres * (1 + (parts > 1)) + parts
        self.norm = nn.BatchNorm1d(features, eps=1e-2)  # a large eps, since some features never vary in training
        self.project = nn.Linear(features, width)
        self._pose_features, self._pose_kept = shape + 2 * local + joints, 1.0

    def favour_path(self) -> None:
        """Start with the path's few features louder than the pose's many, and train half the time without the pose."""
        self._pose_kept = 0.5
        self.norm.weight.data[: self._pose_features], self.norm.weight.data[self._pose_features :] = 0.5, 5

    def forward(self, code: Tensor, previous: Tensor) -> Tensor:
        shape, local, present, centres, sizes, seen = code.split(self.sizes, 1)
        _, old_local, old_present, old_centres, old_sizes, old_seen = previous.split(self.sizes, 1)

        def points(flat: Tensor) -> Tensor:
            return flat.reshape(len(flat), -1, self.axes)

        both = seen * old_seen
        moves = points(local - old_local) * (present * old_present * (0.4 * self.rate))[..., None]
        path = points(centres - old_centres) * (both * (0.25 * self.rate) / sizes)[..., None]
        approach = (sizes - old_sizes) * both * (0.25 * self.rate) / sizes
        features = [shape, local, present, moves.tanh(), path.tanh(), approach.tanh()]
        if seen.shape[1] > 1:
            apart = (points(centres) - points(centres)[:, :1]) * (seen * seen[:, :1] / sizes[:, :1])[..., None]
            features.append((apart * 0.25).tanh())
        normed = self.norm(torch.cat([part.flatten(1) for part in features], 1))
        if self.training and self._pose_kept < 1:
            kept = (torch.rand(len(code) // _RUN + 1, 1) < self._pose_kept).repeat_interleave(_RUN, 0)[: len(code)]
            pose, rest = normed.tensor_split([self._pose_features], 1)
            normed = torch.cat([pose * kept / self._pose_kept, rest], 1)
        embedded: Tensor = self.project(normed)
        return embedded
