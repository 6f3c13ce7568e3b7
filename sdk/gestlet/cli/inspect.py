"""The verb `inspect`."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from gestlet.bundle import Bundle
from gestlet.bundle.checks import TOLERANCE, check_formats
from gestlet.cli import output
from gestlet.cli.options import BundleArgument, JsonOption
from gestlet.errors import BundleError
from gestlet.manifest import Manifest
from gestlet.teaching.saving import open_with_examples


def inspect(bundle: BundleArgument, as_json: JsonOption = False) -> None:
    """Describe a bundle, and check its hashes and check vectors."""
    opened = Bundle.open(bundle)
    manifest = opened.manifest
    for name in manifest.files:
        opened.checked(name)
    checks = check_formats(opened)
    formats = {
        name: asdict(entry) | {"size_bytes": opened.size_bytes(entry.path), "check_vectors": checks[name]}
        for name, entry in manifest.formats.items()
    }
    taught = Counter(example.label for example in open_with_examples(bundle, None)[1])
    if as_json:
        facts = {"taught": taught, "formats": formats, "hashes": "passed", "tools": manifest.tools}
        output.emit(manifest.description.to_json() | facts)
    else:
        _show(manifest, formats, taught)
    failed = [name for name, check in checks.items() if check.startswith("failed")]
    if failed:
        raise BundleError(
            f"On this machine, {' and '.join(failed)} answers more than {TOLERANCE} away from its check vectors. "
            "Use another backend, or export with --precision float."
        )


def _show(manifest: Manifest, formats: Mapping[str, Mapping[str, Any]], taught: Mapping[str, int]) -> None:
    description = manifest.description
    interval_ms = description.timing.interval_s * 1e3
    step_ms = description.timing.step_s * 1e3
    trigger = description.trigger
    output.line(f"model     {description.model}, on {description.input.name}")
    if taught:
        output.line(f"taught    {', '.join(f'{label} ({count})' for label, count in taught.items())}")
    if not formats:
        return
    output.line(f"gestures  {', '.join(description.gestures)}")
    if description.held_poses:
        output.line(f"held      {', '.join(description.held_poses)}")
    output.line(f"timing    a frame every {interval_ms:.0f} ms, a step every {step_ms:.0f} ms")
    output.line(
        f"trigger   fires after {trigger.steps} step(s) at {trigger.fire_at:g}; rearms below {trigger.rearm_below:g}"
    )
    output.line(f"hashes    all {len(manifest.files)} files match\n")
    rows = [
        [name, facts["precision"], output.size_text(facts["size_bytes"]), facts["verified"], facts["check_vectors"]]
        for name, facts in formats.items()
    ]
    output.table(["format", "precision", "size", "at export", "check vectors here"], rows)
