"""The parts into which the takes are divided. `plan.holding_out` decides which take goes where."""

from dataclasses import dataclass

from gestlet_training.data.takes import Take


@dataclass(frozen=True, slots=True, kw_only=True)
class Split:
    fitted: list[Take]
    """Trained on from the start."""
    held_out: list[Take]
    """Left out of the first part of training, to choose the thresholds and estimate the accuracy."""
    reserved: list[Take]
    """Those of `held_out` that stay out for good, so that export has unseen clips to verify on."""
    how: str
    """What was held out, in words."""

    @property
    def finally_fitted(self) -> list[Take]:
        """Trained on in the last part of training."""
        return self.fitted + [take for take in self.held_out if take not in self.reserved]
