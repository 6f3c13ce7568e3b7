"""What a user can choose about training."""

import difflib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any, Literal, get_args, get_type_hints

from pydantic import Field

from gestlet.errors import InputError
from gestlet_training.augment.settings import DEFAULT_AUGMENTATION, Augmentation
from gestlet_training.models.design import PRESETS, Design
from gestlet_training.models.table import (
    DEFAULT_KEYPOINT_MODEL,
    DEFAULT_VIDEO_MODEL,
    KEYPOINT_MODELS,
    MODELS,
    PRESET_MODEL,
    VIDEO_MODELS,
)
from gestlet_training.setting_checks import checked

InputName = Literal["video", "body", "hands", "body+hands"]
INPUT_NAMES = get_args(InputName)
Origin = Literal["imagenet", "scratch", "starter"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Settings:
    """Whatever is None follows from the data and the model. The limits are wide: they catch typos."""

    input: InputName | None = None
    model: str | None = None
    preset: str | None = None
    held: tuple[str, ...] = ()
    """Gestures that are held poses, whatever their clips suggest."""
    moving: tuple[str, ...] = ()
    """Gestures that are not."""
    false_per_hour: Annotated[float, Field(ge=0, le=10**6)] = 12
    """The most false events that the thresholds may allow, on `none` footage and on generated movement."""
    epochs: Annotated[int, Field(ge=1, le=10**6)] | None = None
    """How often each gesture is seen, on average."""
    seed: Annotated[int, Field(ge=0, le=2**32 - 1)] = 0
    start_from: Origin | Path | None = None
    """The first weights; a path is a checkpoint."""
    keep: bool | None = None
    """Whether that model's gestures are kept where the data lacks them. None: unless the data is a new task."""
    freeze: bool = False
    """Train only a new linear classifier."""
    teacher: Literal["starter"] | Path | None = None
    """A bundle to distil."""
    rate: Annotated[float, Field(ge=1e-7, le=1)] | None = None
    """The highest learning rate."""
    batch: Annotated[int, Field(ge=2, le=4096)] | None = None
    """Streams or windows in one update, over all processes. They are drawn in pairs."""
    accumulation: Annotated[int, Field(ge=1, le=2048)] | None = None
    """The passes into which each process splits its share of an update."""
    mixed_precision: bool = True
    device: Literal["auto", "cpu"] = "auto"
    precision: Literal["auto", "float", "int8"] = "auto"
    """Of the bundle's ONNX file."""
    design: Mapping[str, Any] = field(default_factory=dict)
    """The fields of `Design` that differ from the model's own."""
    augmentation: Augmentation = DEFAULT_AUGMENTATION

    def __post_init__(self) -> None:
        for name in _GENERAL_KEYS:
            _checked_value(name, getattr(self, name))
        for name, value in self.design.items():
            _checked_value(name, value)
        both = sorted(set(self.held) & set(self.moving))
        if both:
            raise InputError(f"{both[0]!r} is named both as held and as moving. Leave out one of them.")
        for name, known in (("model", MODELS), ("preset", PRESETS)):
            value = getattr(self, name)
            if value is not None and value not in known:
                raise InputError(f"The {name} {value!r} is unknown. Use one of: {', '.join(known)}.")

    @property
    def leaves_input_open(self) -> bool:
        """Whether nothing is set that belongs to one input or model."""
        return not (
            self.input or self.model or self.preset or self.design or self.start_from or self.freeze or self.teacher
        )

    def model_for(self, *, keypoints: bool) -> str:
        """The name of the model to train on keypoints, or on video."""
        if keypoints:
            self._check_model(KEYPOINT_MODELS, "cannot read keypoints. Leave out --model")
            return self.model or DEFAULT_KEYPOINT_MODEL
        self._check_model(VIDEO_MODELS, "cannot read video. Add --input body or --input hands")
        if self.model:
            return self.model
        return PRESET_MODEL if self.preset else DEFAULT_VIDEO_MODEL

    def _check_model(self, suitable: list[str], problem: str) -> None:
        if self.model and self.model not in suitable:
            raise InputError(f"{self.model} {problem}, or use one of: {', '.join(suitable)}.")

    def origin_for(self, model: str) -> str | Path:
        """Where the first weights come from: as in `Model.first_weights`, the starter, or a checkpoint's path."""
        usual = MODELS[model].first_weights
        origin = self.start_from or usual
        if origin == "imagenet" and usual in ("scratch", "generated"):
            raise InputError(f"{model} has no ImageNet weights. Leave out --start-from, or give a checkpoint.")
        if origin == "scratch" and self.freeze:
            raise InputError("--freeze needs trained features. Add --start-from with a checkpoint, or leave it out.")
        return origin

    def design_for(self, model: str) -> Design:
        """The model's own design, changed by the preset and then by single settings."""
        entry = MODELS[model]
        chosen = dict(self.design)
        if self.preset:
            chosen = PRESETS[self.preset] | chosen
        for name in chosen:
            if name not in entry.choices:
                others = ", ".join(other for other in MODELS if name in MODELS[other].choices)
                raise InputError(f"{model} has no setting {name}. Leave it out, or use one of: {others}.")
        design = replace(entry.defaults, **chosen)
        if 0 < design.frames < entry.fewest_frames:
            raise InputError(f"{model} needs at least {entry.fewest_frames} frames, got {design.frames}.")
        if "padding" in chosen and not design.interval_s:
            raise InputError("padding needs interval_s or a preset. Without them, a window is stretched to fit a clip.")
        return design


# Users give all settings in one flat table. These map each key to its type.
_GENERAL_KEYS = get_type_hints(Settings, include_extras=True)
del _GENERAL_KEYS["design"], _GENERAL_KEYS["augmentation"]
_DESIGN_KEYS = get_type_hints(Design)
_AUGMENTATION_KEYS = get_type_hints(Augmentation)
KEYS = _GENERAL_KEYS | _DESIGN_KEYS | _AUGMENTATION_KEYS


def from_values(values: Mapping[str, Any]) -> Settings:
    """Settings from one flat table, as a TOML file has them."""
    values = {name: _checked_value(name, value) for name, value in values.items()}

    def among(keys: Mapping[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in values.items() if name in keys}

    return Settings(
        **among(_GENERAL_KEYS),
        design=among(_DESIGN_KEYS),
        augmentation=Augmentation(**among(_AUGMENTATION_KEYS)),
    )


def _checked_value(name: str, value: Any) -> Any:
    if name in KEYS:
        return checked(name, value, KEYS[name])
    close = difflib.get_close_matches(name.lower(), KEYS, n=1)
    remedy = f"Did you mean {close[0]}?" if close else f"Use any of: {', '.join(KEYS)}."
    raise InputError(f"The setting {name!r} is unknown. {remedy}")
