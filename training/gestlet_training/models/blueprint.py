"""All that decides a network's shape."""

from dataclasses import dataclass

from gestlet.clock import Timing
from gestlet.inputs import Input, KeypointInput
from gestlet_training.models.design import Design


@dataclass(frozen=True, slots=True, kw_only=True)
class Blueprint:
    spec: Input
    timing: Timing
    classes: int
    """The gestures and `none`."""
    design: Design
    stride: int = 1
    """Ticks between the frames of a window. Ticks that lie closer let a model answer more often."""
    imagenet: bool = False
    """Whether to start from ImageNet's weights."""

    @property
    def keypoints(self) -> KeypointInput:
        """`spec`, for the models that read nothing else."""
        assert isinstance(self.spec, KeypointInput)
        return self.spec
