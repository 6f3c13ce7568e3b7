"""The parts into which the takes are divided. `plan.holding_out` decides which take goes where."""

from dataclasses import dataclass

from gestlet.data.items import Item
from gestlet_training.data.takes import Take


@dataclass(frozen=True, slots=True)
class Fold:
    """What one trial is not trained on, and is then tested on."""

    takes: list[Take]
    items: list[Item]
    """Their files. Where inputs are compared, these include the files in which a tracker found nobody."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Split:
    fitted: list[Take]
    """What the model that ships is trained on."""
    reserved: list[Take]
    """The few others of a large data set, so that export has unseen clips to verify on."""
    folds: list[Fold]
    by_people: bool
    """Whether each fold holds whole people or scenes."""
    how: str
    """What was held out, in words."""

    @property
    def held_out(self) -> list[Take]:
        return [take for fold in self.folds for take in fold.takes]

    def without(self, fold: Fold) -> list[Take]:
        left_out = set(fold.takes)
        return [take for take in self.fitted if take not in left_out]
