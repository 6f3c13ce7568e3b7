"""The errors that a user can cause and mend."""

import importlib
import re
from types import ModuleType
from typing import Literal

Refusal = Literal["unseen", "too-like", "ordinary"]

# How Linux's loader says that a system library is not installed.
_MISSING_LIBRARY = re.compile(r"(?P<name>lib[\w.+-]+): cannot open shared object file")

# The system libraries that OpenCV and MediaPipe load, and that servers and containers often lack.
_DEBIAN_PACKAGES = {
    "libGL.so.1": "libgl1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libgthread-2.0.so.0": "libglib2.0-0",
    "libxcb.so.1": "libxcb1",
    "libEGL.so.1": "libegl1",
    "libGLESv2.so.2": "libgles2",
}


class GestletError(Exception):
    """A mistake in input or set-up. The message names the cause and the remedy."""


class InputError(GestletError, ValueError):
    """A frame, timestamp, clip, label file or option cannot be used."""


class BadExampleError(InputError):
    """An example was not taught. An app can show `reason` in its own words."""

    def __init__(self, message: str, *, reason: Refusal = "unseen", like: str | None = None) -> None:
        super().__init__(message)
        self.reason = reason
        self.like = like
        """The known gesture that it is too like."""


class BundleError(GestletError):
    """A bundle or checkpoint is missing, damaged or not for this runtime."""


class MissingExtraError(GestletError, ImportError):
    """An optional dependency or runtime is not on this machine."""


def require(module: str, extra: str) -> ModuleType:
    """Import `module`, or say what is missing: the extra that brings it, or a system library."""
    try:
        return importlib.import_module(module)
    except MissingExtraError:
        raise  # `module` required another in its turn, and the message is complete
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f'This needs Gestlet\'s [{extra}] extra ({error}). In a Gestlet checkout, run: pip install ".[{extra}]"'
        ) from error
    except (ImportError, OSError) as error:  # a library loaded through ctypes fails with OSError
        raise MissingExtraError(_why_not_loaded(error, extra)) from error


def _why_not_loaded(error: Exception, extra: str) -> str:
    """The message for a package that is installed and yet cannot be imported."""
    missing = _MISSING_LIBRARY.search(str(error))
    if not missing:
        return (
            f"A package of Gestlet's [{extra}] extra is installed, but cannot be loaded ({error}). "
            "Install Gestlet again in a new virtual environment."
        )
    library = missing["name"]
    cause = f"This needs the system library {library}, which is not installed."
    if library not in _DEBIAN_PACKAGES:
        return f"{cause} Install it with your system's package manager."
    return f"{cause} On Debian, Ubuntu or Raspberry Pi OS, run: sudo apt install {_DEBIAN_PACKAGES[library]}"
