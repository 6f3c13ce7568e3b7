"""Benchmark results as rows of text, one column per result and format."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from gestlet.cli.output import size_text
from gestlet.errors import InputError


def _column(result: Mapping[str, Any], name: str) -> dict[str, str]:
    measured, sustained = result["formats"][name], result.get("sustained")
    memory_mb = measured["memory_mb"]
    column = {
        "board": result["board"],
        "system": result["os"],
        "model": f"{result['model']}, {name} {measured['precision']}",
        "input": result["input"],
        **{
            f"{stage}: median / p95 / p99": "{median_ms:.3f} / {p95_ms:.3f} / {p99_ms:.3f} ms".format(**times)
            for stage, times in measured["stages"].items()
        },
        "CPU per second of video": f"{measured['cpu_ms_per_s']:.2f} ms ({measured['cpu_share']:.2%} of a core)",
        "peak memory": "unknown" if memory_mb is None else f"{memory_mb:.0f} MB",
        "start to first result": f"{measured['startup_s']:.2f} s",
        "model file": size_text(measured["size_bytes"]),
        "check vectors": "passed" if measured["checks_passed"] else "FAILED",
    }
    if sustained and name == next(iter(result["formats"])):
        start_c, max_c, throttling = (
            sustained.get(key) for key in ("temperature_start_c", "temperature_max_c", "throttling")
        )
        column["at a camera's pace"] = (
            f"{sustained['cpu_share']:.2%} of a core, {sustained['late_frames']} late frames "
            f"in {sustained['seconds']:g} s"
        )
        column["temperature"] = "unknown" if max_c is None else f"{start_c:.0f} °C, then up to {max_c:.0f} °C"
        column["throttling"] = "unknown" if throttling is None else ", ".join(throttling) or "none"
    return column


def side_by_side(results: Mapping[str, Mapping[str, Any]]) -> tuple[list[str], list[list[str]]]:
    """Return a header and rows."""
    columns = [(title, _column(result, name)) for title, result in results.items() for name in result["formats"]]
    keys = dict.fromkeys(key for _, column in columns for key in column)
    return ["", *(title for title, _ in columns)], [
        [key, *(str(column.get(key, "")) for _, column in columns)] for key in keys
    ]


def read_results(paths: Sequence[str]) -> dict[str, Any]:
    results = {}
    for path in paths:
        try:
            results[path] = json.loads(Path(path).read_bytes())
            side_by_side({path: results[path]})
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise InputError(
                f"{path} is not a benchmark result ({error!r}). Make one with `gestlet benchmark --json`."
            ) from error
    return results
