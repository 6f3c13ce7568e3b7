"""Keeps the passwords in a command's arguments out of all that it writes to standard error."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr
from pathlib import Path
from typing import Any, TextIO, cast

from gestlet.sources.addresses import is_address, public_name


@contextmanager
def addresses_hidden(arguments: list[str]) -> Iterator[None]:
    """An address may be typed where a bundle or a folder belongs, and the complaint would then repeat it."""
    values = [argument.partition("=")[2] if argument.startswith("-") else argument for argument in arguments]
    public_names = {}
    for address in filter(is_address, values):
        for spelling in (address, str(Path(address)), repr(address)[1:-1]):
            public_names[spelling] = public_name(address)
    with redirect_stderr(cast(TextIO, _Replacing(sys.stderr, public_names)) if public_names else sys.stderr):
        yield


class _Replacing:
    """A text stream that replaces some strings on their way."""

    def __init__(self, stream: TextIO, replacements: dict[str, str]) -> None:
        self._stream = stream
        self._replacements = replacements

    def write(self, text: str) -> int:
        for secret in sorted(self._replacements, key=len, reverse=True):  # one address may start with another
            text = text.replace(secret, self._replacements[secret])
        return self._stream.write(text)

    def __getattr__(self, name: str) -> Any:
        if name == "buffer":  # it would be a way round `write`
            raise AttributeError(name)
        return getattr(self._stream, name)
