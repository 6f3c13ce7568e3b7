"""What a user can choose about training."""

from dataclasses import dataclass, field

from gestlet.data.keypoint_files import BareArrays
from gestlet.errors import InputError

VIDEO_MODELS = ("hyperframe-sequence",)
KEYPOINT_MODELS = ("pose-stream", "pose-base", "pose-enhanced")
INPUTS = ("video", "body", "hands", "body+hands")
SWITCHES = ("motion", "bones", "spatial-attention", "attention-pooling")


@dataclass(frozen=True, slots=True, kw_only=True)
class Settings:
    """Whatever is None follows from the data."""

    input: str | None = None
    model: str | None = None
    epochs: int | None = None
    """How often each gesture is seen, on average."""
    seed: int = 0
    switches: tuple[str, ...] = field(default=SWITCHES)
    """Which of its additions `pose-enhanced` has."""
    bare: BareArrays | None = None

    def __post_init__(self) -> None:
        choices = {"input": INPUTS, "model": VIDEO_MODELS + KEYPOINT_MODELS, "switch": SWITCHES}
        for name, value in (("input", self.input), ("model", self.model), *(("switch", s) for s in self.switches)):
            if value is not None and value not in choices[name]:
                raise InputError(f"The {name} {value!r} is unknown. Use one of: {', '.join(choices[name])}.")
        if self.epochs is not None and self.epochs < 1:
            raise InputError(f"epochs must be at least 1, got {self.epochs}.")
        if not 0 <= self.seed < 2**32:
            raise InputError(f"seed must be between 0 and {2**32 - 1}, got {self.seed}.")

    def model_for(self, *, keypoints: bool) -> str:
        models = KEYPOINT_MODELS if keypoints else VIDEO_MODELS
        if self.model and self.model not in models:
            remedy = "Leave out --model" if keypoints else "Add --input body or --input hands"
            raise InputError(
                f"{self.model} cannot read {'keypoints' if keypoints else 'video'}. {remedy}, or use "
                f"one of: {', '.join(models)}."
            )
        return self.model or models[0]
