"""Takes a job through the passes, and picks each format's precision on the evidence."""

import functools
from dataclasses import dataclass, replace
from pathlib import Path

from torch.fx import GraphModule

from gestlet.engines import Engine
from gestlet.errors import GestletError
from gestlet_export import verify
from gestlet_export.capture import capture, recorded_calls, torch_engine
from gestlet_export.fold import fold
from gestlet_export.formats import load_format
from gestlet_export.job import Job
from gestlet_export.quantise import Calls, fine_tune, quantise
from gestlet_export.signature import model_signature

_FASTER = 1.15  # a smaller gain from int8 is within the noise of timing
_MAX_TUNED_MS = 4  # unasked, a slower model is not fine-tuned: that would take many minutes


class ExportError(GestletError):
    """A model file failed its check, and the bundle was left as it was."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Candidate:
    """One written and measured model file."""

    format: str
    precision: str
    path: Path
    engine: Engine
    verified: str
    accuracy: float
    agreement: float
    same_events: int
    float_events: int
    step_ms: float | None
    """None where the file could only be evaluated, not run."""
    fault: str | None
    reason: str = "asked for"
    """Why this precision was kept."""


class Chooser:
    """Each graph is made once, whatever the number of formats."""

    def __init__(self, job: Job, scratch: Path) -> None:
        self._job = job
        self._scratch = scratch
        self._signature = model_signature(job.description)
        self.reference = verify.answers(torch_engine(job.module.eval()), job)
        self._float = fold(capture(job.module, self._signature))

    @functools.cached_property
    def _calls(self) -> Calls:
        return recorded_calls(self._job.module, self._job.description, self._job.calibration)

    @functools.cached_property
    def _int8(self) -> GraphModule:
        return quantise(self._float, self._calls)

    @functools.cached_property
    def _tuned_int8(self) -> GraphModule:
        return fine_tune(self._float, self._calls)

    def choose(self, name: str, precision: str) -> Candidate:
        """`precision` is auto, float, or one by name."""
        usual = load_format(name).FLOAT
        if precision == "int8":
            return _passed(self._recovered(name, self._write(name, "int8", self._int8)))
        plain = self._write(name, usual if precision in ("auto", "float") else precision, self._float)
        if precision != "auto":
            return _passed(plain)
        if plain.fault and usual != "fp32":
            return _passed(replace(self._write(name, "fp32", self._float), reason=f"{usual} failed: {plain.fault}"))
        if _passed(plain).step_ms is None:
            return replace(plain, reason="int8 cannot be timed without this format's runtime")
        small = self._write(name, "int8", self._int8)
        plain_ms, small_ms = verify.step_times_ms([plain.engine, small.engine], self._job)
        plain = replace(plain, step_ms=plain_ms)
        speed = f"{plain_ms / small_ms:.1f}× as fast"
        if plain_ms < _FASTER * small_ms:
            return replace(plain, reason=f"int8 is only {speed}")
        if plain_ms < _MAX_TUNED_MS:
            small = self._recovered(name, small)
        if small.fault:
            return replace(plain, reason=f"int8 failed: {small.fault}")
        return replace(small, step_ms=small_ms, reason=f"int8 is {speed} as {usual}, and as accurate")

    def _recovered(self, name: str, small: Candidate) -> Candidate:
        if not small.fault:
            return small
        tuned = self._write(name, "int8", self._tuned_int8, "tuned")
        return replace(tuned, verified=f"{tuned.verified}, after quantisation-aware fine-tuning")

    def _write(self, name: str, precision: str, graph: GraphModule, tag: str = "") -> Candidate:
        target = load_format(name)
        path = self._scratch / f"{precision}{tag}" / target.FILE
        path.parent.mkdir(exist_ok=True)
        try:
            target.lower(graph, self._signature, precision, path)
            engine, how, timed = target.runner(path)
            got = verify.answers(engine, self._job)
        except (GestletError, OSError):
            raise
        except Exception as error:  # the converters share no narrower base class
            raise ExportError(
                f"{name} cannot hold this model ({str(error).strip().splitlines()[0][:200]}). Nothing was written. "
                "Leave out that format, or train with another backbone."
            ) from error
        return Candidate(
            format=name.partition("-")[0],
            precision=precision,
            path=path,
            engine=engine,
            verified=how,
            accuracy=got.accuracy,
            agreement=verify.agreement(got, self.reference),
            same_events=verify.same_events(got, self.reference),
            float_events=len(self.reference.events),
            step_ms=verify.step_times_ms([engine], self._job)[0] if timed else None,
            fault=verify.loss(got, self.reference, self._job.description),
        )


def _passed(candidate: Candidate) -> Candidate:
    if candidate.fault:
        raise ExportError(
            f"{candidate.format} in {candidate.precision} failed its check: {candidate.fault}. Nothing was written. "
            "Leave out --precision to keep the best one that passes, or leave out that format."
        )
    return candidate
