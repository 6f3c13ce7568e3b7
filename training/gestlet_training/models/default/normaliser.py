"""Takes a person's place, size and direction out of a skeleton.

In shapes, N is poses, J is joints, D is axes and K is parts. A *part* is a connected piece of the
skeleton: a body or a hand. Selections and sums over joints are written as products with constant
matrices, which every format can run.
"""

import torch
from torch import Tensor, nn

from gestlet.skeletons import Skeleton

_SHOULDERS = ("left_shoulder", "right_shoulder")
_FALLBACK_ANCHOR = 1e-3  # the weight of all other joints: they decide only if the anchors are missing
_PART_LENGTH = 8  # the bones of a part add up to this many local units, so local points are near 1
_MAX_LOCAL = 8.0  # no joint is further from its centre than all bones together, unless it is wrong
_MAX_MEASURED_POINTS = 20_000  # measuring compares all pairs of joints, which takes memory
_SHORT_AXIS = 0.02  # an axis about this short fades out, instead of pointing wherever noise does


def bone_matrix(skeleton: Skeleton) -> Tensor:
    """Return [J, J]. Times the joints, it gives each joint minus its parent, and zero for a root."""
    identity = torch.eye(len(skeleton))
    parents = [joint if parent < 0 else parent for joint, parent in enumerate(skeleton.parents)]
    return identity - identity[parents]


def lengths(vectors: Tensor) -> Tensor:
    """Vectors [..., D] to their lengths [..., 1], which are never quite zero."""
    # Clamped, since ONNX's optimiser takes the addition of a tiny constant for that of zero.
    return (vectors * vectors).sum(-1, keepdim=True).clamp_min(1e-14).sqrt()


def both_present(differences: Tensor, present: Tensor) -> Tensor:
    """For a matrix [P, J] whose rows each subtract two joints, return 1 where both are present."""
    return (differences.abs() @ present - 1).clamp_min(0.0)


def _part_matrix(skeleton: Skeleton) -> Tensor:
    """Return [K, J], with 1 where a joint belongs to a part."""
    identity = torch.eye(len(skeleton))
    return torch.stack([identity[joints].sum(0) for joints in skeleton.parts()])


def _anchor_matrix(skeleton: Skeleton, parts: Tensor) -> Tensor:
    """Return [K, J]: each joint's weight in the centre of its part.

    Hips are often out of view, so a body is centred on its shoulders, and anything else on its root.
    """
    is_shoulder = torch.tensor([name in _SHOULDERS for name in skeleton.joints])
    is_root = torch.tensor(skeleton.parents) < 0
    has_shoulders = (parts * is_shoulder).any(1, keepdim=True)
    is_anchor = torch.where(has_shoulders, is_shoulder, is_root)
    anchors: Tensor = parts * (is_anchor + _FALLBACK_ANCHOR)
    return anchors


class Normaliser(nn.Module):
    """Centres and scales each part of a skeleton in each pose, from the joints that are present.

    Size is measured against the usual length of the visible bones, so it stays the same when the
    legs leave the view.
    """

    bones: Tensor
    parts: Tensor
    anchors: Tensor
    usual: Tensor
    """[J, 1]: the usual length of each joint's bone, in local units."""
    unit: Tensor
    """The size of a part that shows no bone, in the data's units."""

    def __init__(self, skeleton: Skeleton) -> None:
        super().__init__()
        parts = _part_matrix(skeleton)
        self.register_buffer("bones", bone_matrix(skeleton), persistent=False)
        self.register_buffer("parts", parts, persistent=False)
        self.register_buffer("anchors", _anchor_matrix(skeleton, parts), persistent=False)
        self.register_buffer("usual", torch.ones(len(skeleton), 1))
        self.register_buffer("unit", torch.ones(1))

    @torch.no_grad()
    def measure(self, poses: Tensor, radius: float) -> None:
        """Learn the usual bone lengths from poses [N, J, D + 1], whose typical radius is given."""
        self.unit.fill_(radius)
        points, present = poses[..., :-1], poses[..., -1:]
        visible = both_present(self.bones, present)
        mean_lengths = (lengths(self.bones @ points) * visible).sum(0) / visible.sum(0).clamp_min(1.0)
        part_lengths = self.parts.T @ (self.parts @ mean_lengths)  # [J, 1]: of each joint's part
        self.usual.copy_(mean_lengths / (part_lengths / _PART_LENGTH).clamp_min(1e-6 * radius))

    def forward(self, joints: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """Normalise poses [N, J, D + 1], whose last column is 1 for a joint that is present.

        Returns the local points [N, J, D], their bones [N, J, D], and each part's centre [N, K, D]
        and size [N, K, 1].
        """
        present = joints[..., -1:]
        points = joints[..., :-1] * present
        visible = both_present(self.bones, present)
        centres = (self.anchors @ points) / (self.anchors @ present).clamp_min(1e-6)
        bones = (self.bones @ points) * visible
        sizes = self._sizes(bones, visible)

        part_of_joint = self.parts.T
        joint_sizes = part_of_joint @ sizes
        local = (points - part_of_joint @ centres) * present / joint_sizes
        local = local.clamp(-_MAX_LOCAL, _MAX_LOCAL)
        local_bones = (bones / joint_sizes).clamp(-_MAX_LOCAL, _MAX_LOCAL)
        return local, local_bones, centres, sizes

    def _sizes(self, bones: Tensor, visible: Tensor) -> Tensor:
        """Return the least-squares factor from usual to seen bone lengths, [N, K, 1].

        With no visible bone, the tiny terms leave `unit`.
        """
        weights = visible * self.usual
        seen = self.parts @ (lengths(bones) * weights) + 1e-6 * self.unit
        usual = self.parts @ (weights * self.usual) + 1e-6
        return (seen / usual).clamp_min(1e-7)


class OwnAxes(nn.Module):
    """Finds the axes of a 3D skeleton itself, so that its shape reads the same from any camera."""

    weights: Tensor
    """[2, J]: the sums of joints that give the first two axes."""
    cycle: Tensor
    """[3, 3]: turns x, y, z into y, z, x."""

    def __init__(self, joints: int) -> None:
        super().__init__()
        self.register_buffer("weights", torch.zeros(2, joints))
        self.register_buffer("cycle", torch.eye(3).roll(1, 0), persistent=False)

    @torch.no_grad()
    def measure(self, poses: Tensor) -> None:
        """Learn from local points [N, J, 3] which joints are rigid, and how those spread most."""
        stride = max(len(poses) * poses.shape[1] // _MAX_MEASURED_POINTS, 1)
        poses = poses[::stride]
        # A joint is rigid if its distance to most other joints hardly varies.
        variance = torch.cdist(poses, poses).var(0, correction=0).median(1).values
        rigidity = 1 / (variance + 1e-4) ** 2
        rigidity = rigidity / rigidity.sum()
        centred = poses - (rigidity @ poses)[:, None]
        # The mean of the joints' dot products gives their layout, however each pose is turned.
        weighted = centred * rigidity.sqrt()[:, None]
        dot_products = torch.einsum("nid,njd->ij", weighted, weighted)
        two_largest = torch.linalg.eigh(dot_products).eigenvectors.flip(1).T[:2]
        self.weights[: len(two_largest)] = two_largest * rigidity.sqrt()
        axis_lengths = (self.weights @ poses).norm(dim=2).mean(0)
        self.weights /= axis_lengths[:, None].clamp_min(1e-6)

    def forward(self, local: Tensor) -> Tensor:
        """Local points [N, J, 3] to a matrix [N, 3, 3] whose rows are the axes, by Gram-Schmidt."""
        first, second = (self.weights @ local).split(1, 1)
        first = first / (lengths(first) + _SHORT_AXIS)
        second = second - first * (first * second).sum(2, keepdim=True)
        second = second / (lengths(second) + _SHORT_AXIS)
        cross_product = (first * (second @ self.cycle) - second * (first @ self.cycle)) @ self.cycle
        return torch.cat([first, second, cross_product], 1)
