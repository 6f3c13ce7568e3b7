"""Times every interface on small and large made-up input: `python -m figures.interfaces --help`."""

import functools
import itertools
import json
import resource
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, get_args

import av
import cv2
import numpy as np
import typer

from figures.runs import print_figures, run_python, train_by_command
from gestlet import Recognizer, frames
from gestlet.arrays import Array
from gestlet.bundle import Bundle, beside
from gestlet.data.dataset import list_dataset
from gestlet.evaluation import footage
from gestlet.evaluation.cost import bundle_cost_ms
from gestlet.outputs.video_file import video_writer
from gestlet.pixels import PixelFormat

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)

_SIZES = {"240p": (320, 240), "480p": (640, 480), "1080p": (1920, 1080), "4K": (3840, 2160)}
_DECODE = """import av, sys
with av.open(sys.argv[1]) as file:
    file.streams.video[0].thread_type = "AUTO"
    for frame in file.decode(video=0): pass"""


def _cpu_s(work: Callable[[], object], rounds: int = 3) -> float:
    def once() -> float:
        began_s = time.process_time()
        work()
        return time.process_time() - began_s

    return min(once() for _ in range(rounds))


def _push_all(recognizer: Recognizer, pictures: list[Array], count: int) -> None:
    for index in range(count):
        recognizer.push(pictures[index % len(pictures)], index / 30)


def _noise(pixel_format: str, width: int, height: int) -> list[Array]:
    shapes = dict.fromkeys(("nv12", "nv21", "i420"), (height * 3 // 2, width)) | dict.fromkeys(
        ("gray", "luma"), (height, width)
    )
    shape = shapes.get(pixel_format, (height, width, len(pixel_format)))
    return list(np.random.default_rng(0).integers(0, 256, (5, *shape), np.uint8))


def _repeated(source: Path, target: Path, times: int = 1) -> Path:
    """The same packets `times` over, in a file whose bytes are its own."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with av.open(str(target), "w") as out, av.open(str(source)) as given:
        out.metadata["title"], video = str(target), given.streams.video[0]
        stream, packets = out.add_stream_from_template(video), [part for part in given.demux(video) if part.size]
        for turn, packet in itertools.product(range(times), packets):
            copy, shift = av.Packet(bytes(packet)), turn * (video.duration or 0)
            copy.pts, copy.dts, copy.time_base = (packet.pts or 0) + shift, (packet.dts or 0) + shift, packet.time_base
            copy.stream, copy.is_keyframe = stream, packet.is_keyframe
            out.mux(copy)
    return target


@app.command()
def live(keypoint_bundle: Path) -> None:
    """Start-up in seconds, `push` in ms per second of video, and the memory after a million frames."""
    commands = {"import": ("-c", "import gestlet"), "help": ("-m", "gestlet", "--help")}
    starts = {name: min(run_python(*command).cpu_s for _ in range(3)) for name, command in commands.items()}
    print_figures(starts | {"load": _cpu_s(lambda: Recognizer.load("starter"))})
    recognizer, pictures, peaks = Recognizer.load("starter", pixel_format="gray"), _noise("gray", 64, 48), {}
    for first, count in ((0, 10_000), (10_000, 990_000)):
        for index in range(first, first + count):  # from a 240 fps camera, so that this takes a minute
            recognizer.push(pictures[index % 5], index / 240)
        peaks[f"memory_mb_after_{first + count}"] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3
    print_figures(peaks)
    for pixel_format in get_args(PixelFormat):
        recognizer, costs = Recognizer.load("starter", pixel_format=pixel_format), {}
        for name, size in _SIZES.items():
            costs[name] = _cpu_s(functools.partial(_push_all, recognizer, _noise(pixel_format, *size), 300)) * 100
        print_figures({"push": pixel_format} | costs)
    bundle = Bundle.open(keypoint_bundle)
    print_figures({"push_keypoints": bundle_cost_ms(bundle.path, None, 100)})


@app.command()
def files(clip: Annotated[Path, typer.Argument(help="A real video, which is repeated to an hour.")]) -> None:
    """`classify` on 1 and 1,000 files; `run` on a minute, an hour, and 1080p, each beside decoding alone."""
    with tempfile.TemporaryDirectory() as folder:
        with video_writer(short := Path(folder, "short.mp4")) as write:
            for index, picture in enumerate(footage.moving_bar()[:30]):
                write(picture, index / 30)
        for count in (1, 1000):
            done = run_python("-m", "gestlet", "classify", "starter", *[short] * count)
            print_figures({"classify": count, "cpu_s": done.cpu_s})
        with video_writer(large := Path(folder, "1080p.mp4")) as write:
            for index, frame in enumerate(frames(clip)):
                write(cv2.resize(frame.pixels, _SIZES["1080p"]), index / 30)
        for source, seconds in ((clip, 60), (clip, 3600), (large, 180)):
            with av.open(str(source)) as file:
                times = max(round(seconds * av.time_base / (file.duration or 1)), 1)
            long = _repeated(source, Path(folder, f"{seconds}.mp4"), times)
            done, decoded = run_python("-m", "gestlet", "run", "starter", long), run_python("-c", _DECODE, long)
            print_figures(
                {"run": source.name, "seconds": seconds, "cpu_s": done.cpu_s, "wall_s": done.wall_s}
                | {"decoding_cpu_s": decoded.cpu_s, "decoding_wall_s": decoded.wall_s}
            )


@app.command()
def training(
    clips: Annotated[Path, typer.Argument(help="Video clips, which are copied to make up the number.")],
) -> None:
    """One epoch of `train` on 20, 500 and 5,000 clips with an empty cache, then `evaluate` and `export` on 20."""
    items = list_dataset(clips)
    for count in (20, 500, 5000):
        with tempfile.TemporaryDirectory() as folder:
            data, bundle = Path(folder, "data"), Path(folder, "x.gestlet")
            for index, item in zip(range(count), itertools.cycle(items)):
                _repeated(item.path, data / str(item.label) / f"{item.path.stem}-{index}.mp4")
            trained = train_by_command(data, bundle, "--epochs", "1", cache=str(Path(folder, "cache")))
            print_figures({"clips": count} | {key: trained[key] for key in ("training_cpu_s", "training_memory_mb")})
            if count == 20:
                report = run_python("-m", "gestlet", "evaluate", bundle, data, "--json")
                export = run_python("-m", "gestlet", "export", beside(bundle, "checkpoint"), "-o", bundle)
                print_figures(
                    {
                        "evaluated": json.loads(report.output)["clips"],
                        "cpu_s": report.cpu_s,
                        "export_cpu_s": export.cpu_s,
                    }
                )


if __name__ == "__main__":
    app()
