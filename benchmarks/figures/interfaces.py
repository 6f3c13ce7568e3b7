"""Times every interface on small and large made-up input: `python -m figures.interfaces --help`."""

import itertools
import json
import resource
import tempfile
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Annotated, Any, get_args

import av
import cv2
import numpy as np
import typer

from figures.runs import MAXRSS_PER_MB, print_figures, run_gestlet, run_python, train_by_command
from gestlet import Recognizer, frames
from gestlet.arrays import Array
from gestlet.bundle import Bundle, beside
from gestlet.data.dataset import list_dataset
from gestlet.evaluation.cost import bundle_cost_ms
from gestlet.evaluation.footage import RATE, moving_bar
from gestlet.outputs.video_file import video_writer
from gestlet.pixels import PixelFormat

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)

_SIZES = {"240p": (320, 240), "480p": (640, 480), "1080p": (1920, 1080), "4K": (3840, 2160)}
_ROUNDS = 3  # the quickest counts, since other work on the machine only ever adds time
_NOISE_FRAMES = 5  # played over and over; many 4K frames would fill the memory
_PUSHED_VIDEO_S = 10
_PUSHED_KEYPOINTS_S = 100  # they are so cheap that a shorter time would be mostly noise
_FAST_CAMERA_FPS = 240  # most frames are then skipped, so a million take a minute
_MEMORY_AFTER_FRAMES = (10_000, 1_000_000)
_TRAINING_CLIPS = (20, 500, 5000)

_DECODE_ONLY = """
import av, sys
with av.open(sys.argv[1]) as file:
    file.streams.video[0].thread_type = "AUTO"
    for frame in file.decode(video=0):
        pass
"""


def _least_cpu_s(work: Callable[[], object]) -> float:
    times_s = []
    for _ in range(_ROUNDS):
        began_s = time.process_time()
        work()
        times_s.append(time.process_time() - began_s)
    return min(times_s)


def _least_process_cpu_s(*python_arguments: str) -> float:
    return min(run_python(*python_arguments).cpu_s for _ in range(_ROUNDS))


def _noise_frames(pixel_format: str, width: int, height: int) -> list[Array]:
    if pixel_format in ("nv12", "nv21", "i420"):
        shape = [height * 3 // 2, width]  # the chroma lies below the luma
    elif pixel_format in ("gray", "luma"):
        shape = [height, width]
    else:
        shape = [height, width, len(pixel_format)]  # a letter for each channel, as in bgra
    return list(np.random.default_rng(0).integers(0, 256, (_NOISE_FRAMES, *shape), np.uint8))


def _push_ms_per_s(recognizer: Recognizer, pictures: list[Array]) -> float:
    def push_all() -> None:
        for index in range(_PUSHED_VIDEO_S * RATE):
            recognizer.push(pictures[index % len(pictures)], index / RATE)

    return _least_cpu_s(push_all) * 1e3 / _PUSHED_VIDEO_S


def _memory_over_time() -> dict[str, float]:
    pictures = _noise_frames("gray", 64, 48)
    peaks_mb = {}
    with Recognizer.load("starter", pixel_format="gray") as recognizer:
        for count in range(1, max(_MEMORY_AFTER_FRAMES) + 1):
            recognizer.push(pictures[count % len(pictures)], count / _FAST_CAMERA_FPS)
            if count in _MEMORY_AFTER_FRAMES:
                usage = resource.getrusage(resource.RUSAGE_SELF)
                peaks_mb[f"memory_mb_after_{count}"] = usage.ru_maxrss / MAXRSS_PER_MB
    return peaks_mb


@app.command()
def live(keypoint_bundle: Path) -> None:
    """Start-up in seconds, `push` in ms per second of video, and memory after a million frames."""
    start_up_s = {
        "import": _least_process_cpu_s("-c", "import gestlet"),
        "help": _least_process_cpu_s("-m", "gestlet", "--help"),
        "load": _least_cpu_s(lambda: Recognizer.load("starter")),
    }
    print_figures(start_up_s)
    print_figures(_memory_over_time())
    for pixel_format in get_args(PixelFormat):
        costs: dict[str, Any] = {"push": pixel_format}
        with Recognizer.load("starter", pixel_format=pixel_format) as recognizer:
            for name, size in _SIZES.items():
                costs[name] = _push_ms_per_s(recognizer, _noise_frames(pixel_format, *size))
        print_figures(costs)
    bundle = Bundle.open(keypoint_bundle)
    print_figures({"push_keypoints": bundle_cost_ms(bundle.path, None, _PUSHED_KEYPOINTS_S)})


def _write_video(path: Path, pictures: Iterable[Array]) -> Path:
    with video_writer(path) as write:
        for index, picture in enumerate(pictures):
            write(picture, index / RATE)
    return path


def _write_repeated(source: Path, target: Path, repeats: int = 1) -> Path:
    """Copy the video's packets `repeats` times over, without encoding them again."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with av.open(str(target), "w") as writer, av.open(str(source)) as reader:
        writer.metadata["title"] = str(target)  # so that the cache tells the copies apart
        video = reader.streams.video[0]
        stream = writer.add_stream_from_template(video)
        packets = [packet for packet in reader.demux(video) if packet.size]
        for repeat, packet in itertools.product(range(repeats), packets):
            shift = repeat * (video.duration or 0)
            copy = av.Packet(bytes(packet))
            copy.pts = (packet.pts or 0) + shift
            copy.dts = (packet.dts or 0) + shift
            copy.time_base = packet.time_base
            copy.stream = stream
            copy.is_keyframe = packet.is_keyframe
            writer.mux(copy)
    return target


def _time_run(source: Path, seconds: int, folder: Path) -> dict[str, Any]:
    """`gestlet run` on `source` repeated to last `seconds`, beside decoding alone."""
    with av.open(str(source)) as file:
        source_s = (file.duration or 1) / av.time_base
    repeats = max(round(seconds / source_s), 1)
    video = _write_repeated(source, folder / f"{seconds}.mp4", repeats)
    running = run_gestlet("run", "starter", video)
    decoding = run_python("-c", _DECODE_ONLY, video)
    return {
        "run": source.name,
        "seconds": seconds,
        "cpu_s": running.cpu_s,
        "wall_s": running.wall_s,
        "decoding_cpu_s": decoding.cpu_s,
        "decoding_wall_s": decoding.wall_s,
    }


@app.command()
def files(
    clip: Annotated[Path, typer.Argument(help="A real video, which is repeated to an hour.")],
) -> None:
    """`classify` on 1 and 1,000 files; `run` on a minute, an hour, and 1080p."""
    with tempfile.TemporaryDirectory() as folder:
        one_second = _write_video(Path(folder, "short.mp4"), moving_bar()[:RATE])
        for count in (1, 1000):
            paths = [one_second] * count
            process = run_gestlet("classify", "starter", *paths)
            print_figures({"classify": count, "cpu_s": process.cpu_s})

        enlarged = (cv2.resize(frame.pixels, _SIZES["1080p"]) for frame in frames(clip))
        large_clip = _write_video(Path(folder, "1080p.mp4"), enlarged)
        for source, seconds in ((clip, 60), (clip, 3600), (large_clip, 180)):
            print_figures(_time_run(source, seconds, Path(folder)))


def _time_evaluate_and_export(bundle: Path, data: Path) -> dict[str, Any]:
    evaluating = run_gestlet("evaluate", bundle, data, "--json")
    exporting = run_gestlet("export", beside(bundle, "checkpoint"), "-o", bundle)
    return {
        "evaluated": json.loads(evaluating.output)["clips"],
        "cpu_s": evaluating.cpu_s,
        "export_cpu_s": exporting.cpu_s,
    }


@app.command()
def training(
    clips: Annotated[
        Path,
        typer.Argument(help="Video clips, which are copied to make up the number."),
    ],
) -> None:
    """One epoch of `train` on 20, 500 and 5,000 uncached clips; `evaluate` and `export` on 20."""
    items = list_dataset(clips)
    for count in _TRAINING_CLIPS:
        with tempfile.TemporaryDirectory() as folder:
            data = Path(folder, "data")
            bundle = Path(folder, "x.gestlet")
            for index in range(count):
                item = items[index % len(items)]
                _write_repeated(item.path, data / str(item.label) / f"{item.path.stem}-{index}.mp4")
            empty_cache = str(Path(folder, "cache"))
            trained = train_by_command(data, bundle, "--input", "video", "--epochs", "1", cache=empty_cache)
            spent = {key: trained[key] for key in ("training_cpu_s", "training_memory_mb")}
            print_figures({"clips": count} | spent)
            if count == min(_TRAINING_CLIPS):
                print_figures(_time_evaluate_and_export(bundle, data))


if __name__ == "__main__":
    app()
