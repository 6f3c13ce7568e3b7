"""Writes the bundle: all of it, or nothing."""

import hashlib
import json
import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

import torch

from gestlet.bundle import MANIFEST, Bundle, checks, sha256
from gestlet.bundle.replacing import BUNDLE, check_target, replacing
from gestlet.engines import BACKENDS
from gestlet.errors import BundleError, InputError, MissingExtraError
from gestlet.inputs import Tracking
from gestlet.manifest import Description, Format, Manifest
from gestlet.outputs.progress import Progress
from gestlet.teaching.examples import FIGURE_INPUTS, TAUGHT, MadeFor, read_examples
from gestlet.tracking.graphs import INDEX, folder_in_bundle
from gestlet.tracking.model_files import BODY_MODEL, BUNDLE_FOLDER, NOTICE, fetch_models, licence_notice
from gestlet.tracking.tracker import parts_of
from gestlet.version import __version__
from gestlet_export.choose import Candidate, Chooser
from gestlet_export.formats import load_format, unwritable_formats
from gestlet_export.job import Job
from gestlet_export.quiet import quiet
from gestlet_export.request import check_request
from gestlet_export.tracker.folders import add_graphs

_EARLIER_TAUGHT = "taught-earlier.json"


@dataclass(frozen=True, slots=True, kw_only=True)
class ExportedFormat:
    """One format in the bundle, as measured at export."""

    format: str
    precision: str
    size_bytes: int
    accuracy: float
    agreement: float
    same_events: int
    """How many of the `float_events` on the stream the file gives too."""
    float_events: int
    step_ms: float | None
    verified: str
    reason: str


def export_bundle(
    job: Job,
    target: Path,
    formats: Sequence[str] = ("onnx",),
    precision: str = "auto",
    progress: Progress | None = None,
) -> list[ExportedFormat]:
    """Add `formats` to the bundle `target`, or replace them. Its other formats stay if they have the same weights.

    If this machine lacks the tools for some format, the rest are written, and then MissingExtraError says why.
    """
    progress = progress or Progress()
    check_request(formats, precision)
    check_target(target, BUNDLE)
    for name in formats:
        reason = job.unsupported.get(name.partition("-")[0])
        if reason:
            others = ",".join(other for other in BACKENDS if other not in job.unsupported)
            raise InputError(f"{job.description.model} cannot be exported to {name}: {reason}. Use --to {others}.")
    unwritable = unwritable_formats(formats)
    why_not = " ".join(f"{name} cannot be written here. {cause}" for name, cause in unwritable.items())
    formats = [name for name in dict.fromkeys(formats) if name not in unwritable]
    if not formats:
        raise MissingExtraError(why_not)
    with tempfile.TemporaryDirectory() as scratch:
        chooser = None
        chosen = []
        for name in progress.track(formats, "Exporting", len(formats)):
            with quiet():
                chooser = chooser or Chooser(job, Path(scratch))
                chosen.append(chooser.choose(name, precision))
        if not chosen[0].float_events:
            progress.note("The float model fires no event on the stream that export checks on, so none was compared.")
        with replacing(target, BUNDLE) as folder:
            _assemble(job, chosen, target, folder, progress)
    if unwritable:
        raise MissingExtraError(f"Wrote {', '.join(formats)} to {target}, but {why_not}")
    bundle = Bundle.open(target)
    return [_exported(one, bundle) for one in chosen]


def _exported(candidate: Candidate, bundle: Bundle) -> ExportedFormat:
    return ExportedFormat(
        format=candidate.format,
        precision=candidate.precision,
        size_bytes=bundle.size_bytes(candidate.path.name),
        accuracy=candidate.accuracy,
        agreement=candidate.agreement,
        same_events=candidate.same_events,
        float_events=candidate.float_events,
        step_ms=candidate.step_ms,
        verified=candidate.verified,
        reason=candidate.reason,
    )


def upgrade_bundle(target: Path) -> list[str]:
    """Give a bundle that has only .task files its tracker as graphs. Returns the formats that got them."""
    bundle = Bundle.open(target)
    manifest = bundle.manifest
    tracking = manifest.description.input.tracking
    lacking = [name for name in manifest.formats if tracking and not _graph_folders(bundle, name)]
    if not tracking or not lacking:
        return []
    body_task = bundle.checked(f"{BUNDLE_FOLDER}/{BODY_MODEL}") if tracking.body else None
    with replacing(target, BUNDLE) as folder:
        for name in manifest.files:
            _copy(bundle.checked(name), folder / name)
        for name in lacking:
            add_graphs(folder, tracking, body_task, name)
        (folder / BUNDLE_FOLDER / NOTICE.name).write_bytes(licence_notice().encode())
        (folder / MANIFEST).write_text(replace(manifest, files=_hashes(folder)).dumps(), encoding="utf-8")
    return lacking


def write_blank_body_bundle(folder: Path) -> None:
    """Fill `folder` with a bundle that knows no gesture, and has the body tracker for ONNX Runtime."""
    blank = Bundle.open("blank-body").manifest
    tracking = Tracking(body=True, hands=0)
    add_graphs(folder, tracking, fetch_models(tracking)[BODY_MODEL], "onnx")
    (folder / BUNDLE_FOLDER / NOTICE.name).write_bytes(licence_notice().encode())
    description = replace(blank.description, input=replace(FIGURE_INPUTS["body"], tracking=tracking))
    manifest = replace(blank, description=description, files=_hashes(folder))
    (folder / MANIFEST).write_text(manifest.dumps(), encoding="utf-8")


def _graph_folders(bundle: Bundle, format_name: str) -> list[str]:
    """The folders of the tracker's graphs that a bundle has in one format."""
    parts = parts_of(bundle.manifest.description.input.tracking)
    folders = [folder_in_bundle(part, format_name) for part in parts]
    return [folder for folder in folders if f"{folder}/{INDEX}" in bundle.manifest.files]


def _hashes(folder: Path) -> dict[str, str]:
    return {path.relative_to(folder).as_posix(): sha256(path) for path in sorted(folder.rglob("*")) if path.is_file()}


def _assemble(job: Job, chosen: list[Candidate], old: Path, folder: Path, progress: Progress) -> None:
    description = job.description
    weights_id = _weights_id(job)
    formats, expected = _kept_formats(old, folder, weights_id, {one.format for one in chosen}, progress)
    given = checks.synthetic_input(description)
    for one in chosen:
        _copy(one.path, folder / one.path.name)
        add_graphs(folder, description.input.tracking, job.body_task, one.format)
        expected[one.format] = checks.answer(one.engine, description, given)
        formats[one.format] = Format(
            path=one.path.name,
            precision=one.precision,
            made_with=load_format(one.format).made_with(),
            verified=one.verified,
            accuracy=round(one.accuracy, 4),
            agreement=round(one.agreement, 4),
        )
    values = given.ravel().tolist() if given.dtype.kind == "u" else given.astype(float).round(2).ravel().tolist()
    vectors = json.dumps({"shape": given.shape, "input": values, "expected": expected}, separators=(",", ":"))
    for name, content in {**job.attachments, checks.CHECKS: vectors}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.read_bytes() if isinstance(content, Path) else content.encode())
    _keep_taught(old, folder, description, progress)
    files = _hashes(folder)
    files.pop(_EARLIER_TAUGHT, None)  # it is the user's now
    tools = {"gestlet": __version__, "torch": str(torch.__version__)}
    manifest = Manifest(description=description, weights_id=weights_id, formats=formats, files=files, tools=tools)
    (folder / MANIFEST).write_text(manifest.dumps(), encoding="utf-8")


def _keep_taught(old: Path, folder: Path, description: Description, progress: Progress) -> None:
    """What the old bundle was taught is never lost, though a model of other gestures cannot use it."""
    try:
        path = Bundle.open(old).checked(TAUGHT)
        fits = read_examples(path)[0] == MadeFor.of(description)
    except BundleError:
        return
    _copy(path, folder / (TAUGHT if fits else _EARLIER_TAUGHT))
    if not fits:
        progress.note(f"What {old} was taught goes with its earlier gestures. It is kept there as {_EARLIER_TAUGHT}.")


def _kept_formats(
    old: Path, folder: Path, weights_id: str, replaced: set[str], progress: Progress
) -> tuple[dict[str, Format], dict[str, Any]]:
    """Copy the old bundle's other formats, and return their entries and check vectors."""
    if not (old / MANIFEST).is_file():
        return {}, {}
    try:
        bundle = Bundle.open(old)
        kept = {name: entry for name, entry in bundle.manifest.formats.items() if name not in replaced}
        if not kept:
            return {}, {}
        if bundle.manifest.weights_id != weights_id:
            progress.note(
                f"Removed {', '.join(kept)} from {old}: it held the earlier model. Add it with `gestlet export`."
            )
            return {}, {}
        paths = [bundle.model_file(name) for name in kept]
        paths += [bundle.checked(graphs) for name in kept for graphs in _graph_folders(bundle, name)]
        expected = checks.read_checks(bundle)["expected"]
    except BundleError:
        progress.note(f"{old} was damaged, so it now holds only the formats just exported.")
        return {}, {}
    for name in bundle.manifest.files:
        # By the manifest's list, so that a user's file inside a package is not taken for one of Gestlet's.
        if any((old / name).is_relative_to(path) for path in paths):
            _copy(old / name, folder / name)
    return kept, {name: expected[name] for name in kept}


def _copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    if source.is_dir():
        shutil.copytree(source, target)
    else:
        shutil.copyfile(source, target)


def _weights_id(job: Job) -> str:
    # Trigger settings at their defaults are left out, so that a checkpoint which predates them keeps its id.
    described = job.description.to_json()
    for field in fields(job.description.trigger):
        if described["trigger"][field.name] == field.default:
            del described["trigger"][field.name]
    digest = hashlib.sha256(json.dumps(described).encode())
    for tensor in job.module.state_dict().values():
        digest.update(tensor.numpy().tobytes())
    return digest.hexdigest()[:16]
