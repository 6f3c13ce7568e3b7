"""The report's charts and strips of frames, as inline SVG and PNG."""

import base64
from collections.abc import Sequence
from html import escape

import av
import numpy as np

from gestlet.arrays import Array
from gestlet.clips import Clip
from gestlet.evaluation.evaluator import Outcome
from gestlet.evaluation.scoring import match_events
from gestlet.evaluation.thresholds import THRESHOLDS, event_score, with_threshold
from gestlet.inputs import Input, KeypointInput
from gestlet.manifest import Description

_CELL = 110


def png(picture: Array) -> str:
    kind = "gray" if picture.ndim == 2 else "rgb24"
    encoder = av.VideoCodecContext.create("png", "w")
    assert isinstance(encoder, av.VideoCodecContext)
    encoder.width, encoder.height, encoder.pix_fmt = picture.shape[1], picture.shape[0], kind
    packets = encoder.encode(av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), kind)) + encoder.encode(None)
    return f'<img alt="frames" src="data:image/png;base64,{base64.b64encode(bytes(packets[0])).decode()}">'


def strip(clip: Clip, spec: Input, times_s: Array) -> str:
    """The clip at those times, as the model gets it."""
    data = clip.data[clip.nearest(times_s)]
    if not isinstance(spec, KeypointInput):
        return png(np.hstack(list(np.pad(data, [(0, 0), (0, 0), (0, 2), (0, 0)][: data.ndim], constant_values=255))))
    points = data[..., :2].astype(float)
    if np.isnan(points).all():
        return "<p>No keypoints.</p>"
    if not spec.tracking and spec.axes == 3:  # depth cameras have y up; pictures have it down
        points[..., 1] *= -1
    low, high = np.nanmin(points, (0, 1)), np.nanmax(points, (0, 1))
    points = (points - (low + high) / 2) / max((high - low).max(), 1e-9) * (_CELL - 14) + _CELL / 2
    shapes = []
    for index, pose in enumerate(points):
        bones = [
            (pose[joint], pose[joint if parent < 0 else parent]) for joint, parent in enumerate(spec.skeleton.parents)
        ]
        path = "".join(f"M{a[0]:.1f} {a[1]:.1f}L{b[0]:.1f} {b[1]:.1f}" for a, b in bones if np.isfinite([a, b]).all())
        shapes.append(
            f'<g transform="translate({index * _CELL})"><rect class="cell" width="{_CELL - 2}" '
            f'height="{_CELL}"/><path class="bone" d="{path}"/></g>'
        )
    return f'<svg viewBox="0 0 {len(points) * _CELL} {_CELL}">{"".join(shapes)}</svg>'


def threshold_curve(outcomes: Sequence[Outcome], description: Description) -> str:
    """Detection against false events per gesture, for each threshold."""
    streams, chosen = [outcome.stream for outcome in outcomes], description.trigger
    points = {}
    for fire_at in sorted({*THRESHOLDS, chosen.fire_at}):
        score = event_score(streams, description.labels, with_threshold(chosen, fire_at))
        points[fire_at] = score.false_events / score.gestures, len(score.delays_s) / score.gestures
    widest = max(0.1, np.ceil(max(false for false, _ in points.values()) * 10.5) / 10)
    places = {fire_at: (60 + 460 * false / widest, 250 - 230 * found) for fire_at, (false, found) in points.items()}
    parts = []
    for share in (0, 0.25, 0.5, 0.75, 1):
        y, x = 250 - 230 * share, 60 + 460 * share
        parts.append(
            f'<path class="grid" d="M60 {y}H520M{x} 20V250"/><text x="52" y="{y + 4}" '
            f'text-anchor="end">{share:.0%}</text>'
        )
        parts.append(f'<text x="{x}" y="268" text-anchor="middle">{share * widest:.3g}</text>')
    parts.append(f'<polyline class="bone" points="{" ".join(f"{x:.1f},{y:.1f}" for x, y in places.values())}"/>')
    parts += [
        f'<circle class="dot" cx="{x:.1f}" cy="{y:.1f}" r="3"><title>{at}</title></circle>'
        for at, (x, y) in places.items()
    ]
    x, y = places[chosen.fire_at]
    parts.append(f'<circle class="right" cx="{x:.1f}" cy="{y:.1f}" r="6"/>')
    parts.append(
        f'<text x="{min(x + 10, 410):.1f}" y="{min(y + 22, 240):.1f}">chosen threshold {chosen.fire_at:g}</text>'
    )
    parts.append('<text x="290" y="290" text-anchor="middle">false events per gesture</text>')
    parts.append('<text transform="translate(12 135) rotate(-90)" text-anchor="middle">gestures detected</text>')
    return f'<svg class="chart" viewBox="0 0 540 298">{"".join(parts)}</svg>'


def timeline(outcome: Outcome) -> str:
    """True gestures as bars, the best gesture's score as a line, and events as dots."""
    stream = outcome.stream
    start_s, end_s = float(stream.times_s[0]), float(stream.times_s[-1])

    def x(time_s: float) -> float:
        return round(10 + 880 * (time_s - start_s) / max(end_s - start_s, 1e-3), 1)

    matches = match_events(outcome.events, stream.spans)
    parts = ['<rect class="cell" y="16" width="900" height="40"/>']
    for span in stream.spans:
        kind, left = "found" if span in matches else "missed", x(span.start_s)
        parts.append(
            f'<rect class="{kind}" x="{left}" y="16" width="{max(x(span.end_s) - left, 1):.1f}" '
            f'height="40"><title>{escape(span.label)}</title></rect>'
        )
        if len(stream.spans) <= 12:
            parts.append(f'<text x="{left}" y="12">{escape(span.label)}</text>')
    bins = np.arange(0, len(stream.scores), -(-len(stream.scores) // 900))
    peaks = zip(
        stream.times_s[bins].tolist(), np.maximum.reduceat(stream.scores[:, 1:].max(1), bins).tolist(), strict=True
    )
    parts.append(
        f'<polyline class="bone thin" points="{" ".join(f"{x(t)},{56 - 40 * peak:.0f}" for t, peak in peaks)}"/>'
    )
    for (label, time_s), match in zip(outcome.events, matches, strict=True):
        parts.append(
            f'<circle class="{"right" if match else "wrong"}" cx="{x(time_s)}" cy="63" '
            f'r="4"><title>{escape(label)} at {time_s:.1f} s</title></circle>'
        )
    parts.append(f'<text y="80">{start_s:.0f} s</text><text x="900" y="80" text-anchor="end">{end_s:.0f} s</text>')
    return f'<svg viewBox="0 0 900 84">{"".join(parts)}</svg>'
