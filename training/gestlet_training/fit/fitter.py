"""The fits of one training: a short trial for each fold, and then the model that ships."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

from accelerate.utils import broadcast_object_list

from gestlet.outputs.progress import Progress
from gestlet_training.data.cache_limit import trim_cache
from gestlet_training.data.takes import Take
from gestlet_training.fit.batches import Batches
from gestlet_training.fit.first_weights import initial_network
from gestlet_training.fit.loop import Run, accelerator_for, fit
from gestlet_training.fit.resuming import ResumeFile
from gestlet_training.models.network import Network
from gestlet_training.plan.record import Plan
from gestlet_training.settings import Settings

Value = TypeVar("Value")


class Fitter:
    """Of several processes, each must make the same calls in the same order."""

    def __init__(self, settings: Settings, progress: Progress | None) -> None:
        self.settings = settings
        self.accelerator = accelerator_for(settings)
        self.is_main = bool(self.accelerator.is_main_process)
        self.progress = progress if progress and self.is_main else Progress()
        self._resume_files: list[ResumeFile] = []

    def trials(self, plan: Plan) -> list[Network]:
        """For each fold, a network that has not seen it."""
        settings = self.settings
        if plan.earlier_knows_held_out:
            settings = replace(
                settings, start_from=None if plan.blueprint.design.remembers else "imagenet", freeze=False
            )
        networks = []
        for number, fold in enumerate(plan.split.folds, 1):
            takes = plan.split.without(fold)
            if plan.earlier_knows_held_out:  # its examples may show those people too
                own_labels = {span.label for take in takes if not take.is_kept for span in take.spans}
                takes = [take for take in takes if not (take.is_kept and take.label in own_labels)]
            run = Run(number, f"Trial {number} of {len(plan.split.folds)}", plan.schedule.trial_updates)
            networks.append(self._fit(plan, takes, run, settings, None))
        return networks

    def final(self, plan: Plan, trials: Sequence[Network]) -> Network:
        """It goes on from the first trial, unless that had to start from other weights."""
        first = trials[0] if trials and not plan.earlier_knows_held_out else None
        updates = plan.schedule.final_updates if first else plan.schedule.updates
        network = self._fit(plan, plan.split.fitted, Run(0, "Training", updates), self.settings, first)
        self.accelerator.end_training()
        return network

    def from_main(self, value: Value) -> Value:
        """The first process's `value`, in every process."""
        received: Value = broadcast_object_list([value])[0]
        return received

    def forget_progress(self) -> None:
        for resume_file in self._resume_files:
            resume_file.delete()

    def _fit(self, plan: Plan, takes: Sequence[Take], run: Run, settings: Settings, first: Network | None) -> Network:
        batches = Batches(takes, plan, settings, run.number)
        network = initial_network(plan, settings, batches.sampler)
        if first:
            network.load_state_dict(first.state_dict())
        resume_file = ResumeFile(takes, (settings, plan.data.spec, run), network)
        self._resume_files.append(resume_file)
        trim_cache()  # now too, since a training that is interrupted never reaches the end
        return fit(
            network,
            plan,
            batches,
            run,
            settings,
            accelerator=self.accelerator,
            resume_file=resume_file,
            progress=self.progress,
        )
