"""Prints each starter's CPU milliseconds per second of video, in Python and in hosts that hosts.sh has built.

    GESTLET_DEVICE_TOOLS=TOOLS GESTLET_HOST_BUILD=BUILD python tests/devices/cost.py kotlin swift

Both sides get the demo's sample as 640×480 NV12 frames, and play it many times. The least of three rounds counts.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import av
import numpy as np
from playing import write_job

from gestlet import Recognizer
from gestlet_demo.commands import SAMPLE

WIDTH, HEIGHT, PLAYS, ROUNDS = 640, 480, 12, 3


def in_python(bundle, stream):
    with Recognizer.load(bundle, pixel_format="nv12") as recognizer:
        for _ in range(2):
            recognizer.reset()
            began_s = time.thread_time()
            for pixels, time_s in stream:
                recognizer.push(pixels, time_s)
    return 1000 * (time.thread_time() - began_s) / (stream[-1][1] - stream[0][1])


def in_host(language, job):
    hosts = [Path(__file__).with_name("hosts.sh"), os.environ["GESTLET_DEVICE_TOOLS"], os.environ["GESTLET_HOST_BUILD"]]
    return json.loads(subprocess.check_output([*hosts, language, "cost", job]))["ms_per_s"]


with av.open(SAMPLE) as clip, tempfile.TemporaryDirectory() as folder:
    stream = [
        (frame.to_ndarray(width=WIDTH, height=HEIGHT, format="nv12"), frame.time) for frame in clip.decode(video=0)
    ]
    layout = {"format": "nv12", "width": WIDTH, "height": HEIGHT, "row_stride": WIDTH}
    for bundle in ("starter", "starter-hands"):
        job = write_job(Path(folder), bundle, stream, plays=PLAYS, **layout)
        rounds = [[in_python(bundle, stream), *(in_host(name, job) for name in sys.argv[1:])] for _ in range(ROUNDS)]
        print(bundle, dict(zip(["python", *sys.argv[1:]], np.min(rounds, 0).round(2).tolist(), strict=True)))
