"""Network addresses, and how to name one without giving away its password."""

import re
from pathlib import Path

from gestlet.errors import InputError

# One slash will do, since pathlib turns `//` into `/`. The scheme has two letters or more, unlike a Windows drive.
_ADDRESS = re.compile(r"(?P<scheme>[a-zA-Z][a-zA-Z0-9+]+):[/\\]+(?P<authority>[^/\\?#]*)(?P<rest>.*)", re.DOTALL)
_HOST_AND_PORT = re.compile(r"([\w.-]+|\[[0-9a-fA-F:]+\])(:\d+)?")


def is_address(text: str) -> bool:
    return _ADDRESS.fullmatch(text) is not None


def public_name(text: str) -> str:
    """Cut an address down to its scheme, host and port. Any other text comes back as it is.

    Cameras take passwords before the host, in the path and in the query, so none of those is shown.
    """
    address = _ADDRESS.fullmatch(text)
    if not address:
        return text
    host = address["authority"].rpartition("@")[2]
    # With an @ further on, what looks like the host may be the start of a password that holds a slash.
    if "@" in address["rest"] or not _HOST_AND_PORT.fullmatch(host):
        host = "..."
    return f"{address['scheme']}://{host}"


def refuse_address(path: Path) -> None:
    """For places that take only files, and whose other messages would repeat the whole address."""
    if is_address(str(path)):
        raise InputError(f"{public_name(str(path))} is an address, and a file is needed here. Download it first.")
