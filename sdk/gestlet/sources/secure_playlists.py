"""Fetches the parts of an HLS stream over HTTPS.

FFmpeg forgets `ca_file` after the first request, and on Debian finds no certificates by itself. So Python fetches.
"""

import errno
import http.client
import io
import urllib.error
import urllib.request
from collections.abc import Mapping
from urllib.parse import unquote, urlsplit, urlunsplit

import av

FFMPEG_OPTIONS = {"http_persistent": "0", "http_multiple": "0"}
"""FFmpeg must not try to reuse connections that are not its own."""


class PlaylistFetcher:
    """PyAV's `io_open`. A password in `address` goes to that host alone."""

    def __init__(self, address: str, timeout_s: float) -> None:
        self._timeout_s = timeout_s
        parts = urlsplit(address)
        passwords = urllib.request.HTTPPasswordMgrWithDefaultRealm()
        if parts.username:
            origin = _without_password(f"https://{parts.netloc}/")
            passwords.add_password(None, origin, unquote(parts.username), unquote(parts.password or ""))
        self._opener = urllib.request.build_opener(
            urllib.request.HTTPBasicAuthHandler(passwords),
            urllib.request.HTTPDigestAuthHandler(passwords),
            urllib.request.HTTPCookieProcessor(),
        )

    def __call__(self, address: str, flags: int, options: Mapping[str, str]) -> io.BytesIO:
        if not address.startswith("https://"):
            raise av.FFmpegError(errno.EPERM, "its playlist names a part that is not on HTTPS")
        request = urllib.request.Request(_without_password(address))
        if "end_offset" in options:
            request.add_header("Range", f"bytes={options['offset']}-{int(options['end_offset']) - 1}")
        try:
            with self._opener.open(request, timeout=self._timeout_s) as response:
                return io.BytesIO(response.read())
        except urllib.error.URLError as error:
            reason = str(error.reason)
        except (OSError, ValueError, http.client.HTTPException) as error:
            reason = type(error).__name__  # its own words may hold the address
        raise av.FFmpegError(errno.EIO, reason)


def _without_password(address: str) -> str:
    parts = urlsplit(address)
    return urlunsplit(parts._replace(netloc=parts.netloc.rpartition("@")[2]))
