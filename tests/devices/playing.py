"""Plays one stream to a host and to Python, and compares what they say.

A host's driver takes a job: a JSON file that names the `bundle`, the `times_s`, and a `data` file with one frame or
one skeleton for each time. Frames come with their `width`, `height` and `row_stride`, and perhaps a `format` and a
`rotation`. `mirrored`, `region`, `hands` and `taught` are options to load with. Each of the `lessons` teaches its
`label` from the last `seconds` `after` that frame, or without seconds forgets it. `save` is where the taught goes.
"""

import json

import numpy as np

from gestlet import frames


def write_job(folder, bundle, stream, **job):
    items, times_s = zip(*stream, strict=True)
    np.stack(items).tofile(folder / "data")
    job = {"bundle": str(bundle), "data": str(folder / "data"), "times_s": times_s, **job}
    (folder / "job.json").write_text(json.dumps(job))
    return folder / "job.json"


def play(host, folder, bundle, stream, **job):
    return host("play", write_job(folder, bundle, stream, **job))


def rgb_stream(path):
    return [(frame.pixels.copy(), frame.time_s) for frame in frames(path)]


def rgb_layout(stream):
    height, width, _ = stream[0][0].shape
    return {"format": "rgb", "width": width, "height": height, "row_stride": 3 * width}


def assert_same_events(got, expected, labels, within_s):
    events = [result.event for result in expected if result.event]
    assert [event[0] for event in got["events"]] == [event.label for event in events] == labels
    times_s = [(event.time_s, event.start_s, event.end_s) for event in events]
    assert np.allclose([event[1:] for event in got["events"]], times_s, atol=within_s, rtol=0)


def assert_as_in_python(got, expected, labels):
    assert_same_events(got, expected, labels, within_s=1e-4)
    assert np.allclose(got["scores"], [list(result.scores.values()) for result in expected], atol=1e-5)
