"""Run as a script in a fresh process: prints the time to the first result, and the peak memory."""

import json
import sys
import time
from pathlib import Path
from typing import Any

_FPS = 30
_FRAMES = 300  # by then the memory has stopped growing


def peak_memory_mb() -> float | None:
    if sys.platform == "linux":  # getrusage would also count the parent's memory at the fork
        status = Path("/proc/self/status").read_text()
        kibibytes = int(status.partition("VmHWM:")[2].split()[0])
        return round(kibibytes * 1024 / 1e6, 1)
    if sys.platform == "darwin":
        import resource

        return round(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6, 1)
    return None


def main(bundle: str, backend: Any, *shape: str) -> None:
    """`shape` is that of a frame [H, W, 3], or of a skeleton [J, D]."""
    began_s = time.perf_counter()
    # The imports are part of what is timed.
    import numpy as np

    import gestlet

    recognizer = gestlet.Recognizer.load(bundle, backend=backend)
    frame = np.ones([int(side) for side in shape], np.uint8)
    push = recognizer.push if frame.ndim == 3 else recognizer.push_keypoints

    # Until the model's first step, every result holds the same object as its scores.
    blank_scores = push(frame, 0).scores
    index = 1
    while push(frame, index / _FPS).scores is blank_scores:
        index += 1
    startup_s = time.perf_counter() - began_s

    for later in range(index + 1, _FRAMES):
        push(frame, later / _FPS)
    print(json.dumps({"startup_s": round(startup_s, 3), "memory_mb": peak_memory_mb()}))


if __name__ == "__main__":
    main(*sys.argv[1:])
