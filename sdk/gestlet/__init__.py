"""Gesture, sign and action recognition on small devices."""

import os

# ONNX Runtime reports to Microsoft from the moment it is imported, and only this stops it.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

from gestlet.errors import BundleError, GestletError, InputError, MissingExtraError
from gestlet.recognizer import Recognizer
from gestlet.results import Classification, Event, Hand, Result
from gestlet.sources import Frame, frames
from gestlet.tracking.hand_tracker import HandTracker
from gestlet.version import __version__

__all__ = [
    "BundleError",
    "Classification",
    "Event",
    "Frame",
    "GestletError",
    "Hand",
    "HandTracker",
    "InputError",
    "MissingExtraError",
    "Recognizer",
    "Result",
    "__version__",
    "frames",
]
