"""Gets Google's .task files: from the folder in GESTLET_MODELS, or downloaded once and checked.

The body tracker is converted from one, and `tracker="mediapipe"` runs them. Gestlet's hand tracker needs none.
"""

import os
from importlib import metadata
from pathlib import Path

from gestlet.data.cache import cache_folder
from gestlet.errors import GestletError, require
from gestlet.inputs import Tracking

HAND_MODEL, BODY_MODEL = "hand_landmarker.task", "pose_landmarker_lite.task"
BUNDLE_FOLDER = "tracker"
NOTICE = Path(__file__).with_name("NOTICE.txt")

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
    """The files from which Gestlet's own tracker is made."""
    return [BODY_MODEL] if tracking.body else []


def fetch_models(tracking: Tracking) -> dict[str, Path]:
    return {name: fetch_model(name) for name in needed_models(tracking)}


def is_at_hand(name: str) -> bool:
    """Whether `fetch_model` would need no download."""
    return (Path(os.environ.get("GESTLET_MODELS") or cache_folder("models")) / name).is_file()


def fetch_model(name: str) -> Path:
    folder, digest = PUBLISHED[name]
    address = f"{ORIGIN}{folder}{name}"
    chosen = os.environ.get("GESTLET_MODELS")
    if chosen:
        path = Path(chosen) / name
        if not path.is_file():
            raise GestletError(f"GESTLET_MODELS names {chosen}, which has no {name}. Save {address} there.")
        return path
    pooch = require("pooch", "train")
    cache = cache_folder("models")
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
    return f"{NOTICE.read_text(encoding='utf-8')}\n{metadata.distribution('gestlet').read_text('licenses/LICENSE')}"
