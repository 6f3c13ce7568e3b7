"""Keeps the converters' chatter from the user."""

import contextlib
import logging
import warnings
from collections.abc import Iterator

from gestlet.outputs.muting import muted


@contextlib.contextmanager
def quiet() -> Iterator[None]:
    """Their warnings are about their own internals; what matters to a user is found by verification."""
    before = logging.root.manager.disable
    logging.disable(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"), muted():
            yield
    finally:
        logging.disable(before)
