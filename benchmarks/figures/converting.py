"""The CPU time of `gestlet convert` on generated data of each form, at a usual size and at ten times that."""

import json
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import av
import numpy as np

from gestlet import converting
from gestlet.errors import require
from gestlet.outputs.progress import Progress

_RANDOM = np.random.default_rng(0)


def frames(folder: Path, count: int) -> None:
    """Clips of 36 frames, as in Jester."""
    encoder = av.CodecContext.create("mjpeg", "w")
    encoder.width, encoder.height, encoder.pix_fmt = 176, 100, "yuvj420p"
    picture = av.VideoFrame.from_ndarray(_RANDOM.integers(0, 255, (10, 18, 3), np.uint8), "rgb24")
    jpeg = bytes(encoder.encode(picture.reformat(176, 100, "yuvj420p"))[0])
    for clip in range(count // 36):
        (folder / str(clip)).mkdir()
        for frame in range(36):
            (folder / str(clip) / f"{frame:05}.jpg").write_bytes(jpeg)
    (folder / "train.csv").write_text("".join(f"{clip};wave\n" for clip in range(count // 36)))


def npy_frames(folder: Path, count: int) -> None:
    (folder / "wave/1").mkdir(parents=True)
    for frame in range(count):
        np.save(folder / f"wave/1/{frame}.npy", _RANDOM.random(1662))


def landmark_csv(folder: Path, count: int) -> None:
    (folder / "wave").mkdir()
    header = ",".join(f"{axis}{point}" for point in range(33) for axis in "xyzv")
    np.savetxt(folder / "wave/1.csv", _RANDOM.random((count, 132)), "%.16f", ",", header=header, comments="")


def parquet(folder: Path, count: int) -> None:
    sizes = {"face": 468, "left_hand": 21, "pose": 33, "right_hand": 21}
    columns = {
        "frame": np.arange(count).repeat(543),
        "type": [part for part, size in sizes.items() for _ in range(size)] * count,
        "landmark_index": [index for size in sizes.values() for index in range(size)] * count,
        **{axis: _RANDOM.random(543 * count) for axis in "xyz"},
    }
    (folder / "wave").mkdir()
    table = require("pyarrow", "parquet").table(columns)
    require("pyarrow.parquet", "parquet").write_table(table, folder / "wave/1.parquet")


def ntu(folder: Path, count: int) -> None:
    frame = "1\n1 0 1 1 1 1 0 0 0 2\n25\n" + ("0.2181153 " * 11 + "2\n") * 25
    (folder / "S001C001P001R001A001.skeleton").write_text(f"{count}\n{frame * count}")


def label_studio(folder: Path, count: int) -> None:
    """Videos with 20 spans each."""
    values = [{"ranges": [{"start": 9 * span + 1, "end": 9 * span + 5}], "timelinelabels": ["a"]} for span in range(20)]
    annotations = [{"result": [{"from_name": "labels", "value": value} for value in values]}]
    tasks = []
    for video in range(count // 20):
        (folder / f"{video}.mp4").touch()
        tasks.append({"data": {"video": f"/data/upload/1/0a1b2c3d-{video}.mp4"}, "annotations": annotations})
    (folder / "export.json").write_text(json.dumps(tasks))


def elan(folder: Path, count: int) -> None:
    slots = "".join(f'<TIME_SLOT TIME_SLOT_ID="t{slot}" TIME_VALUE="{500 * slot}"/>' for slot in range(count + 1))
    spans = "".join(
        f'<ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="a{span}" TIME_SLOT_REF1="t{span}" '
        f'TIME_SLOT_REF2="t{span + 1}"><ANNOTATION_VALUE>a</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION>'
        for span in range(count)
    )
    (folder / "a.mp4").touch()
    (folder / "a.eaf").write_text(
        f"<ANNOTATION_DOCUMENT><HEADER/><TIME_ORDER>{slots}</TIME_ORDER><TIER>{spans}</TIER></ANNOTATION_DOCUMENT>"
    )


def cpu_seconds(make: Callable[[Path, int], None], count: int) -> float:
    with tempfile.TemporaryDirectory() as work:
        source = Path(work, "source")
        source.mkdir()
        make(source, count)
        start_s = time.process_time()
        converting.convert(source, Path(work, "data"), converting.Options(fps=30, size=(640, 480)), Progress())
        return time.process_time() - start_s


def main() -> None:
    usual = {frames: 360, npy_frames: 300, landmark_csv: 1000, parquet: 100, ntu: 300, label_studio: 2000, elan: 2000}
    for make, count in usual.items():
        cpu_seconds(make, 40)  # imports what the form needs
        times = (f"{size:,} in {cpu_seconds(make, size):.2f} s" for size in (count, 10 * count))
        print(make.__name__, *times, sep="; ", flush=True)


if __name__ == "__main__":
    main()
