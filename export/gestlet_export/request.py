"""Checks that can refuse an export before any work is done."""

from collections.abc import Sequence

from gestlet.engines import BACKENDS, coreml
from gestlet.errors import InputError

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
