"""Gets Google's .task files: from the folder in GESTLET_MODELS, or downloaded once and checked."""

import os
from importlib import metadata
from pathlib import Path

from gestlet.data.cache import cache_folder
from gestlet.errors import GestletError, require
from gestlet.inputs import Tracking

HAND_MODEL, BODY_MODEL = "hand_landmarker.task", "pose_landmarker_lite.task"
BUNDLE_FOLDER = "tracker"

ORIGIN = "https://storage.googleapis.com/mediapipe-models/"
PUBLISHED = {
    HAND_MODEL: (
        "hand_landmarker/hand_landmarker/float16/1/",
        "fbc2a30080c3c557093b5ddfc334698132eb341044ccee322ccf8bcf3607cde1",
    ),
    BODY_MODEL: (
        "pose_landmarker/pose_landmarker_lite/float16/1/",
        "59929e1d1ee95287735ddd833b19cf4ac46d29bc7afddbbf6753c459690d574a",
    ),
}
"""Each file's folder under ORIGIN, and its SHA-256."""


def needed_models(tracking: Tracking) -> list[str]:
    return [BODY_MODEL] * tracking.body + [HAND_MODEL] * bool(tracking.hands)


def fetch_model(name: str) -> Path:
    folder, digest = PUBLISHED[name]
    address = f"{ORIGIN}{folder}{name}"
    if chosen := os.environ.get("GESTLET_MODELS"):
        if not (path := Path(chosen) / name).is_file():
            raise GestletError(f"GESTLET_MODELS names {chosen}, which has no {name}. Save {address} there.")
        return path
    pooch, cache = require("pooch", "keypoints"), cache_folder("models")
    pooch.get_logger().setLevel("ERROR")
    try:
        return Path(pooch.retrieve(address, f"sha256:{digest}", fname=name, path=cache))
    except (OSError, ValueError) as error:
        reason = "its SHA-256 is not the published one" if isinstance(error, ValueError) else type(error).__name__
        raise GestletError(
            f"{address} could not be downloaded ({reason}). Save that file in {cache}, "
            "or in any folder that you name in GESTLET_MODELS."
        ) from error


def licence_notice() -> str:
    """What must travel with the models. Their licence is the same text as Gestlet's own."""
    return (
        "The .task files in this folder are MediaPipe models, copyright Google LLC and the MediaPipe Authors,\n"
        "distributed under the Apache License, Version 2.0, which follows.\n"
        f"{metadata.distribution('gestlet').read_text('licenses/LICENSE')}"
    )
