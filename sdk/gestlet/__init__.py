"""Gesture, sign and action recognition on small devices."""

import os

# ONNX Runtime reports to Microsoft from the moment it is imported, and only this stops it.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

from gestlet.errors import BadExampleError, BundleError, GestletError, InputError, MissingExtraError
from gestlet.recognizer import Recognizer
from gestlet.results import Classification, Event, Hand, Result
from gestlet.sources import Frame, frames
from gestlet.teaching.teacher import TaughtGesture
from gestlet.tracking.hand_tracker import HandTracker
from gestlet.version import __version__
from gestlet.workflow import evaluate, export, train

__all__ = [
    "BadExampleError",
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
    "TaughtGesture",
    "__version__",
    "evaluate",
    "export",
    "frames",
    "train",
]
