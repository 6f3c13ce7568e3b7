"""Run as a script in a fresh process: prints the time from import to first result, and the peak memory."""

import json
import sys
import time
from pathlib import Path
from typing import Any


def peak_memory_mb() -> float | None:
    if sys.platform == "linux":  # getrusage would also count the parent's memory at the fork
        status = Path("/proc/self/status").read_text()
        return int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e6
    if sys.platform == "darwin":
        import resource

        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    return None


def main(bundle: str, backend: Any, *shape: str) -> None:
    began_s = time.perf_counter()
    import numpy as np

    import gestlet

    recognizer = gestlet.Recognizer.load(bundle, backend=backend)
    item = np.ones([int(side) for side in shape], np.uint8)
    push = recognizer.push if item.ndim == 3 else recognizer.push_keypoints
    blank, index = push(item, 0).scores, 1
    while push(item, index / 30).scores is blank:
        index += 1
    startup_s = time.perf_counter() - began_s
    for later in range(index + 1, 300):
        push(item, later / 30)
    memory_mb = peak_memory_mb()
    print(json.dumps({"startup_s": round(startup_s, 3), "memory_mb": memory_mb and round(memory_mb, 1)}))


if __name__ == "__main__":
    main(*sys.argv[1:])
