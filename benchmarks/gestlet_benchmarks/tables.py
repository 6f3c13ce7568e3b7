"""Benchmark results as rows of text, one column per result and format."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from gestlet.cli.output import size_text
from gestlet.errors import InputError

Column = dict[str, str]
"""Each cell's text, by the name of its row."""


def side_by_side(results: Mapping[str, Mapping[str, Any]]) -> tuple[list[str], list[list[str]]]:
    """Return a header and rows."""
    header = [""]
    columns = []
    for title, result in results.items():
        for backend in result["formats"]:
            header.append(title)
            columns.append(_column(result, backend))
    row_names = dict.fromkeys(name for column in columns for name in column)
    rows = []
    for name in row_names:
        cells = [str(column.get(name, "")) for column in columns]
        rows.append([name, *cells])
    return header, rows


def read_results(paths: Sequence[str]) -> dict[str, Any]:
    results = {}
    for path in paths:
        try:
            results[path] = json.loads(Path(path).read_bytes())
            side_by_side({path: results[path]})  # a result is whatever can be shown as one
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise InputError(
                f"{path} is not a benchmark result ({error!r}). Make one with `gestlet benchmark --json`.",
            ) from error
    return results


def _column(result: Mapping[str, Any], backend: str) -> Column:
    measured = result["formats"][backend]
    column = {
        "board": result["board"],
        "system": result["os"],
        "model": f"{result['model']}, {backend} {measured['precision']}",
        "input": result["input"],
        **_stage_cells(measured["stages"]),
        **_cost_cells(measured),
    }
    is_first_format = backend == next(iter(result["formats"]))
    if is_first_format and result.get("sustained"):  # no other format is run at a camera's pace
        column |= _sustained_cells(result["sustained"])
    return column


def _stage_cells(stages: Mapping[str, Mapping[str, float]]) -> Column:
    form = "{median_ms:.3f} / {p95_ms:.3f} / {p99_ms:.3f} ms"
    return {f"{stage}: median / p95 / p99": form.format(**times) for stage, times in stages.items()}


def _cost_cells(measured: Mapping[str, Any]) -> Column:
    cpu = f"{measured['cpu_ms_per_s']:.2f} ms ({measured['cpu_share']:.2%} of a core)"
    memory_mb = measured["memory_mb"]
    return {
        "CPU per second of video": cpu,
        "peak memory": "unknown" if memory_mb is None else f"{memory_mb:.0f} MB",
        "start to first result": f"{measured['startup_s']:.2f} s",
        "model file": size_text(measured["size_bytes"]),
        "check vectors": {True: "passed", False: "FAILED", None: "none"}[measured["checks_passed"]],
    }


def _sustained_cells(sustained: Mapping[str, Any]) -> Column:
    cells = {
        "at a camera's pace": (
            f"{sustained['cpu_share']:.2%} of a core, "
            f"{sustained['late_frames']} late frames in {sustained['seconds']:g} s"
        ),
        "temperature": "unknown",
        "throttling": "unknown",
    }
    start_c = sustained.get("temperature_start_c")
    max_c = sustained.get("temperature_max_c")
    if max_c is not None:
        cells["temperature"] = f"{start_c:.0f} °C, then up to {max_c:.0f} °C"
    if sustained.get("throttling") is not None:
        cells["throttling"] = ", ".join(sustained["throttling"]) or "none"
    return cells
