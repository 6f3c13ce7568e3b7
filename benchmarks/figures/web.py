"""The web package's CPU time against MediaPipe's, and its download, as JSON: `python -m figures.web --help`.

It needs Linux, `chromium`, the built sdk/web, and `npm ci` in demo_app/web. Chromium runs in a network namespace with
no way out, because MediaPipe reports usage to Google. The measuring is done by web_page/measure.mjs.
"""

import json
import os
import shutil
import statistics
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import av
import typer

from gestlet.arrays import Array
from gestlet.evaluation.footage import RATE, recorded

_SCRIPT = Path(__file__).with_name("web_page") / "measure.mjs"
_WITH_LOOPBACK = ["sh", "-c", 'ip link set lo up && exec "$@"', "sh"]


def write_camera_file(path: Path, pictures: Sequence[Array]) -> None:
    """Write RGB pictures as the uncompressed .y4m that Chromium can play in place of a camera."""
    height, width = pictures[0].shape[:2]
    with path.open("wb") as file:
        file.write(f"YUV4MPEG2 W{width} H{height} F{RATE}:1 Ip C420jpeg\n".encode())
        for picture in pictures:
            planes = av.VideoFrame.from_ndarray(picture, "rgb24").to_ndarray(format="yuv420p")
            file.write(b"FRAME\n" + planes.tobytes())


def main(
    mediapipe: Annotated[Path, typer.Argument(help="The folder of the npm package @mediapipe/tasks-vision.")],
    task: Annotated[Path, typer.Argument(help="MediaPipe's hand_landmarker.task.")],
    clips: Annotated[list[Path], typer.Argument(help="Footage of a moving hand. It is played as one video.")],
    rounds: Annotated[int, typer.Option(min=1, help="Timed passes of each contender, after one to warm up.")] = 3,
) -> None:
    chromium = shutil.which("chromium")
    if not chromium:
        raise SystemExit("chromium is not installed.")
    offline = ["unshare", "-n" if os.geteuid() == 0 else "-rn", *_WITH_LOOPBACK]
    with tempfile.TemporaryDirectory() as folder:
        camera = Path(folder, "camera.y4m")
        write_camera_file(camera, [picture for clip in clips for picture in recorded(clip)])
        arguments = [_SCRIPT, chromium, folder, camera, mediapipe.resolve(), task.resolve(), rounds]
        figures = json.loads(subprocess.check_output([*offline, "node", *map(str, arguments)]))
    for contender in figures["contenders"].values():
        contender["cpu_ms_per_s"] = statistics.median(timed["page_ms"] for timed in contender["passes"])
    typer.echo(json.dumps(figures))


if __name__ == "__main__":
    typer.run(main)
