"""Talks to MediaPipe in an environment of its own, cut off from the network, since it reports to Google."""

import json
import os
import subprocess
import tempfile
from pathlib import Path
from typing import Any, Self

import numpy as np

from gestlet.arrays import Array
from gestlet.errors import GestletError
from gestlet.tracking.model_files import BODY_MODEL, HAND_MODEL, fetch_model

MEDIAPIPE_PYTHON = Path(".venv-mediapipe/bin/python")
"""Where `make test` puts MediaPipe's environment."""


class MediaPipePeer:
    """Linux only: `unshare` takes the network away."""

    def __init__(self, python: Path) -> None:
        offline = ["unshare", "-n"] if os.geteuid() == 0 else ["unshare", "-rn"]
        command = [*offline, str(python), "-P", str(Path(__file__).with_name("mediapipe_worker.py"))]
        self._folder = tempfile.TemporaryDirectory()
        self._log = Path(self._folder.name, "log")
        with self._log.open("w") as log:
            self._process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log, text=True
            )

    def track(
        self, pictures: list[Array], hands: int, *, every: int = 1, times_s: list[float] | None = None
    ) -> dict[str, Any]:
        """Follow that many `hands`, or with none a body. Returns `version`, and `cpu_s` and `points` for each frame."""
        assert self._process.stdin and self._process.stdout
        frames = Path(self._folder.name, "frames.npy")
        np.save(frames, np.stack(pictures))
        task = str(fetch_model(HAND_MODEL if hands else BODY_MODEL))
        print(
            json.dumps({"frames": str(frames), "task": task, "hands": hands, "every": every, "times_s": times_s}),
            file=self._process.stdin,
            flush=True,
        )
        if not (line := self._process.stdout.readline()):
            raise GestletError(f"MediaPipe did not run; it needs libEGL and libGLESv2. {self._log.read_text()[-400:]}")
        answer: dict[str, Any] = json.loads(line)
        return answer

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._process.communicate()
        self._folder.cleanup()
