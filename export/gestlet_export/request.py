"""Checks that can refuse an export before any work is done."""

import os
from collections.abc import Sequence
from pathlib import Path

from gestlet.engines import BACKENDS, coreml
from gestlet.errors import InputError, require

DELEGATED = "executorch-coreml"
"""Another way to write the executorch format."""
PRECISIONS = ("auto", "float", "int8", "fp32", "fp16")


def check_request(formats: Sequence[str], precision: str) -> None:
    if not formats or any(name not in (*BACKENDS, DELEGATED) for name in formats):
        raise InputError(f"Cannot export to {','.join(formats)!r}. Name any of {','.join(BACKENDS)}.")
    if DELEGATED in formats and ("executorch" in formats or not coreml.is_available()):
        raise InputError(
            f"{DELEGATED} takes the place of executorch, and only macOS can verify it. Export "
            "it there, or use executorch."
        )
    if precision not in PRECISIONS:
        raise InputError(f"The precision {precision!r} is unknown. Use one of: {', '.join(PRECISIONS)}.")
    if precision == "fp16" and set(formats) != {"coreml"}:
        raise InputError("Only Core ML has fp16. Use --precision float: fp16 for Core ML, and fp32 for the others.")


def check_target(target: Path, marker: str) -> None:
    """Refuse to replace anything but an empty folder, or one of ours, which has the file `marker`."""
    require("gestlet_export.leftovers", "train").sweep(target.resolve().parent)
    ours = (target / marker).is_file() and (
        target.suffix in (".gestlet", ".checkpoint") or b'"format_version"' in (target / marker).read_bytes()
    )
    if target.exists() and not ours and (target.is_file() or any(target.iterdir())):
        raise InputError(f"{target} exists and was not written by Gestlet, so it is left alone. Choose another name.")
    parent = next(folder for folder in target.resolve().parents if folder.exists())
    if not parent.is_dir() or not os.access(parent, os.W_OK):
        raise InputError(f"{target} cannot be written: {parent} is not a writable folder. Choose another place.")
