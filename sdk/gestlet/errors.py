"""The errors that a user can cause and mend."""

import importlib
from types import ModuleType


class GestletError(Exception):
    """A mistake in input or set-up. The message names the cause and the remedy."""


class InputError(GestletError, ValueError):
    """A frame, timestamp, clip, label file or option cannot be used."""


class BundleError(GestletError):
    """A bundle or checkpoint is missing, damaged or not for this runtime."""


class MissingExtraError(GestletError, ImportError):
    """An optional dependency or runtime is not on this machine."""


def require(module: str, extra: str) -> ModuleType:
    """Import `module`, or say which extra brings it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise MissingExtraError(
            f'This needs Gestlet\'s [{extra}] extra ({error}). In a Gestlet checkout, run: pip install ".[{extra}]"'
        ) from error
