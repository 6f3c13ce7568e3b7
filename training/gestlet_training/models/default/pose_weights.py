"""The default keypoint model's first weights, which were pre-trained on generated hands and bodies.

All skeletons share the head, which reads time. The usual ones also have an embedding of their own.
"""

from pathlib import Path

from safetensors.torch import load_file
from torch import Tensor

from gestlet.inputs import KeypointInput
from gestlet.skeletons import BODY, HAND, HANDS

POSE_WEIGHTS = Path(__file__).parents[2] / "weights" / "generated-keypoints.safetensors"

FAMILIES = {
    "hand-2d": KeypointInput(skeleton=HAND, axes=2),
    "hands-2d": KeypointInput(skeleton=HANDS, axes=2),
    "body-2d": KeypointInput(skeleton=BODY, axes=2),
    "body-3d": KeypointInput(skeleton=BODY, axes=3),
}
SHARED = "head."
OWN = ("embed.", "encoder.own_axes.")
"""How the names of weights begin. In the file, those of a family have its name and a slash before that."""


def pretrained_pose_weights(spec: KeypointInput) -> dict[str, Tensor]:
    fitting = [name for name, usual in FAMILIES.items() if (usual.skeleton, usual.axes) == (spec.skeleton, spec.axes)]
    weights = {}
    for stored, weight in load_file(POSE_WEIGHTS).items():
        family, _, name = stored.rpartition("/")
        if not family or family in fitting:
            weights[name] = weight
    return weights
