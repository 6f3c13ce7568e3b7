"""`python -m recipes.hand_tracker train|export SETS MODELS`

SETS holds clones of the three photo sets that NOTICE.txt names. MODELS is the folder that `make models` fills.
"""

import shutil
from pathlib import Path
from typing import Annotated

import numpy as np
import torch
import typer
from safetensors.torch import load_file, save_file
from torch import nn

from gestlet.engines import BACKENDS
from gestlet.tracking.graphs import SHIPPED_HANDS
from gestlet_export.quiet import quiet
from gestlet_export.tracker.hand_graphs import HandLandmarks, PalmDetector
from gestlet_export.tracker.tflite_net import TfliteNet
from gestlet_export.tracker.writing import GraphJob, write_tracker
from recipes.hand_tracker import fitting, student
from recipes.hand_tracker.examples import Examples
from recipes.hand_tracker.filters import TintIfGrey, softening
from recipes.hand_tracker.labelling import Picture, Teacher, labelled_photos, labelled_renderings

WEIGHTS = Path(__file__).with_name("landmarks.safetensors")

_DETECTOR_SIZE = 128  # 192 is MediaPipe's; the host makes up for it by searching in parts of the picture
_CALIBRATION_CROPS, _VERIFICATION_CROPS = 128, 48
_LARGE_LAYER = 30_000  # such layers hold most of the detector's weights; with the rest in int8 too, it errs by 8%
_EXPORT_EVERY = 10  # exporting needs only a few hundred crops, so it labels a tenth of the pictures
_REPORT_EVERY = 500

app = typer.Typer(add_completion=False)
Sets = Annotated[Path, typer.Argument(help="The folder with the three photo sets.")]
Models = Annotated[Path, typer.Argument(help="The folder with MediaPipe's .tflite files.")]


def _lite(models: Path) -> TfliteNet:
    return TfliteNet((models / "hand_landmark_lite.tflite").read_bytes(), outputs=(0, 1, 2))  # without world landmarks


def _labelled(teacher: Teacher, sets: Path, every: int = 1) -> list[Picture]:
    return [*labelled_renderings(teacher, np.random.default_rng(0), every), *labelled_photos(teacher, sets, every)]


@app.command()
def train(sets: Sets, models: Models, stem_steps: int = 4000, steps: int = 3600) -> None:
    """Write landmarks.safetensors."""
    torch.manual_seed(0)
    teacher = Teacher(models)
    examples = Examples(_labelled(teacher, sets), teacher, student.SIZE, np.random.default_rng(0))
    lite = _lite(models).to(memory_format=torch.channels_last)
    net = student.Student(lite).to(memory_format=torch.channels_last)
    for fit, count in ((fitting.fit_stem, stem_steps), (fitting.fit_whole, steps)):
        losses: list[float] = []
        for loss in fit(net, lite, examples, count):
            if not np.isfinite(loss):
                raise FloatingPointError(f"{fit.__name__} diverged at step {len(losses)}. Nothing was saved.")
            losses.append(loss)
            if len(losses) % _REPORT_EVERY == 0:
                print(f"{fit.__name__}: step {len(losses)}, loss {np.mean(losses[-_REPORT_EVERY:]):.4f}", flush=True)
    save_file({name: weights.half().contiguous() for name, weights in net.state_dict().items()}, WEIGHTS)


@app.command()
def export(sets: Sets, models: Models, target: Path = SHIPPED_HANDS) -> None:
    """Write the graphs in every format, from landmarks.safetensors."""
    teacher = Teacher(models)
    examples = Examples(_labelled(teacher, sets, _EXPORT_EVERY), teacher, student.SIZE, np.random.default_rng(1))
    net = student.Student(_lite(models))
    net.load_state_dict(load_file(WEIGHTS))
    landmarks = GraphJob(
        module=HandLandmarks(nn.Sequential(TintIfGrey(), net)),
        calibration=[examples.draw().pixels for _ in range(_CALIBRATION_CROPS)],
        samples=[examples.draw().pixels for _ in range(_VERIFICATION_CROPS)],
        int8_in=BACKENDS,
    )
    palms = TfliteNet((models / "palm_detection_lite.tflite").read_bytes())
    # int8 does not make the detector quicker, as its PReLUs stay float. Only ExecuTorch cannot store it as fp16.
    detector = GraphJob(
        module=PalmDetector(nn.Sequential(TintIfGrey(), softening(), palms), _DETECTOR_SIZE),
        calibration=[examples.scene(_DETECTOR_SIZE) for _ in range(_CALIBRATION_CROPS)],
        samples=[examples.scene(_DETECTOR_SIZE) for _ in range(_VERIFICATION_CROPS)],
        int8_in=["executorch"],
        min_int8_weights=_LARGE_LAYER,
    )
    for backend in BACKENDS:
        shutil.rmtree(target / backend, ignore_errors=True)
        with quiet():
            index = write_tracker(detector, landmarks, backend, target / backend)
        print(index, flush=True)


if __name__ == "__main__":
    app()
