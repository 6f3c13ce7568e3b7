"""Whole copies of the stored bundles and checkpoints."""

import shutil
from pathlib import Path

from gestlet.tracking.model_files import BUNDLE_FOLDER, HAND_MODEL, fetch_model

STORED = Path(__file__).parent


def stored_copy(name, folder):
    """Google's model is not committed. `make models` builds it, byte for byte as the stored hashes need it."""
    copy = shutil.copytree(STORED / name, folder / name)
    if name == "hands.gestlet":
        shutil.copyfile(fetch_model(HAND_MODEL), copy / BUNDLE_FOLDER / HAND_MODEL)
    if name == "hands.checkpoint":
        shutil.copyfile(fetch_model(HAND_MODEL), copy / HAND_MODEL)
    return copy
