"""What a user can choose about training."""

import difflib
import math
import types
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from gestlet.errors import InputError
from gestlet_training.models.design import PRESETS, Design
from gestlet_training.models.table import MODELS

InputName = Literal["video", "body", "hands", "body+hands"]
Origin = Literal["imagenet", "scratch"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Settings:
    """Whatever is None follows from the data and the model."""

    input: InputName | None = None
    model: str | None = None
    preset: str | None = None
    epochs: int | None = None
    """How often each gesture is seen, on average."""
    seed: int = 0
    start_from: Origin | Path | None = None
    """The first weights; a path is a checkpoint."""
    freeze: bool = False
    """Train only a new linear classifier."""
    teacher: Path | None = None
    """A bundle to distil."""
    rate: float | None = None
    batch: int | None = None
    """Streams or windows in one update, over all processes."""
    accumulation: int | None = None
    """The passes into which each process splits its share of an update."""
    mixed_precision: bool = True
    device: Literal["auto", "cpu"] = "auto"
    precision: Literal["auto", "float", "int8"] = "auto"
    """Of the bundle's ONNX file."""
    design: Mapping[str, Any] = field(default_factory=dict)
    """The fields of `Design` that differ from the model's own."""

    def __post_init__(self) -> None:
        for name, value in (
            {name: getattr(self, name) for name in KEYS if name not in _DESIGN} | {**self.design}
        ).items():
            check_key(name)
            if not _fits(value, KEYS[name]):
                raise InputError(f"{name} cannot be {value!r}. Give {_wanted(KEYS[name])}.")
        for name, known in (("model", MODELS), ("preset", PRESETS)):
            if (value := getattr(self, name)) is not None and value not in known:
                raise InputError(f"The {name} {value!r} is unknown. Use one of: {', '.join(known)}.")
        limits = {
            "epochs": (1, 10**6),
            "seed": (0, 2**32 - 1),
            "rate": (1e-7, 1),
            "batch": (2, 4096),
            "accumulation": (1, 2048),
        }
        for name, (low, high) in limits.items():
            if (value := getattr(self, name)) is not None and not low <= value <= high:
                raise InputError(f"{name} must be at least {low} and at most {high}, got {value}.")

    def model_for(self, *, keypoints: bool) -> str:
        models = [name for name, model in MODELS.items() if (model.reads == "keypoints") == keypoints]
        if self.model and self.model not in models:
            remedy = "Leave out --model" if keypoints else "Add --input body or --input hands"
            raise InputError(
                f"{self.model} cannot read {'keypoints' if keypoints else 'video'}. {remedy}, or use "
                f"one of: {', '.join(models)}."
            )
        return self.model or ("hyperframe" if self.preset and not keypoints else models[0])

    def origin_for(self, model: str) -> str | Path:
        has_backbone = "backbone" in MODELS[model].choices
        usual = "rendered" if MODELS[model].reads == "hyperframes" else "imagenet" if has_backbone else "scratch"
        origin = self.start_from or usual
        if origin == "imagenet" and usual == "scratch":
            raise InputError(f"{model} has no ImageNet weights. Leave out --start-from, or give a checkpoint.")
        if origin == "scratch" and self.freeze:
            raise InputError("--freeze needs trained features. Add --start-from with a checkpoint, or leave it out.")
        return origin

    def design_for(self, model: str) -> Design:
        chosen, entry = PRESETS.get(self.preset or "", {}) | {**self.design}, MODELS[model]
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


_DESIGN = get_type_hints(Design)
KEYS = {name: kind for name, kind in get_type_hints(Settings).items() if name != "design"} | _DESIGN


def from_values(values: Mapping[str, Any]) -> Settings:
    """Settings from one flat table, as a TOML file has them."""
    for name in values:
        check_key(name)
    design = {name: value for name, value in values.items() if name in _DESIGN}
    return Settings(**{name: values[name] for name in values.keys() - design.keys()}, design=design)


def check_key(name: str) -> None:
    if name not in KEYS:
        close = difflib.get_close_matches(name.lower(), KEYS, 1)
        remedy = f"Did you mean {close[0]}?" if close else f"Use any of: {', '.join(KEYS)}."
        raise InputError(f"The setting {name!r} is unknown. {remedy}")


def _fits(value: object, kind: Any) -> bool:
    origin, parts = get_origin(kind), get_args(kind)
    if origin is Literal:
        return any(type(value) is type(part) and value == part for part in parts)
    if origin in (Union, types.UnionType):
        return any(_fits(value, part) for part in parts)
    if origin is tuple:
        return isinstance(value, tuple) and all(_fits(item, parts[0]) for item in value)
    if kind is float:
        return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < math.inf
    return isinstance(value, kind) and isinstance(value, bool) == (kind is bool)


def _wanted(kind: Any) -> str:
    origin, parts = get_origin(kind), get_args(kind)
    if origin is Literal:
        return f"one of: {', '.join(map(str, parts))}"
    if origin is tuple:
        return f"a list, each {_wanted(parts[0])}"
    names = {int: "a whole number", float: "a number", bool: "true or false", str: "text in quotes", Path: "a path"}
    return ", or ".join(_wanted(part) for part in parts if part is not types.NoneType) if parts else names[kind]
