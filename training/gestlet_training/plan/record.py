"""The record of all that was decided before training starts."""

from dataclasses import dataclass

from gestlet_training.data.data_set import DataSet
from gestlet_training.data.splits import Split
from gestlet_training.models.blueprint import Blueprint
from gestlet_training.plan.schedule import Schedule


@dataclass(frozen=True, slots=True)
class Decision:
    """One guess in words, as the terminal, `--json` and the report give it."""

    topic: str
    sentence: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Plan:
    data: DataSet
    labels: tuple[str, ...]
    """`none` first, then the gestures."""
    held_poses: tuple[str, ...]
    blueprint: Blueprint
    favours_path: bool
    """Whether the network starts out weighing the body's path above its posture."""
    split: Split
    schedule: Schedule
    decisions: tuple[Decision, ...] = ()

    @property
    def model(self) -> str:
        return self.data.model
