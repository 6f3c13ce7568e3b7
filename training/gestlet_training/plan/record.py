"""The record of all that was decided before training starts."""

from collections.abc import Mapping
from dataclasses import dataclass

from gestlet.data.spans import NONE
from gestlet.manifest import Description
from gestlet_training.data.data_set import DataSet
from gestlet_training.data.splits import Split
from gestlet_training.earlier import Earlier
from gestlet_training.fit.triggers import usual_trigger
from gestlet_training.models.blueprint import Blueprint
from gestlet_training.models.table import MODELS
from gestlet_training.plan.distinctions import Distinctions
from gestlet_training.plan.pace import gesture_durations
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
    distinctions: Distinctions
    known_shapes: Mapping[str, Mapping[str, float]]
    """The gestures that the pre-trained video model recognises, each with the chance of every shape."""
    earlier: Earlier | None
    split: Split
    schedule: Schedule
    decisions: tuple[Decision, ...] = ()

    @property
    def model(self) -> str:
        return self.data.model

    @property
    def earlier_knows_held_out(self) -> bool:
        """Whether the model that training starts from may have learnt these gestures from the held-out people."""
        earlier = self.earlier
        if not earlier or earlier.clips is None:
            return False
        held_out = self.split.held_out
        if {span.label for take in held_out for span in take.spans}.isdisjoint(earlier.description.gestures):
            return False
        if earlier.people is None or not self.split.by_people:
            return True
        return any(take.item.group in earlier.people for take in held_out)

    @property
    def description(self) -> Description:
        """Its state size is known only with the network, and its threshold only after the fit."""
        blueprint = self.blueprint
        held = [self.labels.index(label) for label in self.held_poses]
        return Description(
            model=self.model,
            labels=self.labels,
            has_none_clips=any(take.label == NONE for take in self.data.takes),
            input=blueprint.spec,
            timing=blueprint.timing,
            trigger=usual_trigger(blueprint.timing, gesture_durations(self.data.takes).short_s, held),
            state_size=1,
            clip_fit=MODELS[self.model].clip_fit(blueprint.design),
            keeps_speed=bool(self.distinctions.by_speed),
        )
