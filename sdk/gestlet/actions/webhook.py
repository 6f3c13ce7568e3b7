"""Posts an event as JSON."""

import base64
import json
import re
from http.client import HTTPException
from urllib.error import HTTPError, URLError
from urllib.parse import SplitResult, unquote_to_bytes, urlsplit
from urllib.request import HTTPRedirectHandler, HTTPSHandler, Request, build_opener

from gestlet.actions.message import Message
from gestlet.actions.network import is_host, verifying_context, why_unreachable
from gestlet.actions.receiver import DeliveryError, Receiver
from gestlet.actions.settings import Webhook
from gestlet.errors import InputError
from gestlet.sources.addresses import public_name
from gestlet.version import __version__

_NO_SPACES = re.compile(r"[!-~]+")
_HEADER_NAME = re.compile(r"[\w-]+", re.ASCII)
_HEADER_VALUE = re.compile(r"[ -~]*")


class _NoRedirects(HTTPRedirectHandler):
    """urllib would drop the event from a redirected request, and take its password along to another host."""

    def redirect_request(self, *_: object, **__: object) -> None:
        return None


class WebhookReceiver(Receiver):
    def __init__(self, settings: Webhook) -> None:
        parts = _split(settings.url)
        if settings.ca_file and parts.scheme != "https":
            raise InputError("[webhook] has a ca_file, but its url is not encrypted. Start the url with https://.")
        self._name = public_name(settings.url)
        self._url = parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()
        self._headers = _headers(settings, parts)
        secure = [HTTPSHandler(context=verifying_context(settings.ca_file))] if parts.scheme == "https" else []
        self._opener = build_opener(_NoRedirects(), *secure)

    def deliver(self, message: Message) -> None:
        request = Request(self._url, json.dumps(message.fields()).encode(), self._headers)
        try:
            self._opener.open(request, timeout=message.seconds_left()).close()
        except HTTPError as error:
            error.close()
            remedy = "Give the address that it redirects to" if error.code < 400 else "Check the url and the headers"
            raise DeliveryError(f"{self._name} answered with status {error.code}. {remedy}.") from None
        except (OSError, HTTPException) as error:
            cause = error.reason if isinstance(error, URLError) else error
            raise DeliveryError(f"{self._name} {why_unreachable(cause)}") from None


def _split(url: str) -> SplitResult:
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and is_host(parts.hostname or "") and parts.port != 0
    except ValueError:
        usable = False
    if not usable or not _NO_SPACES.fullmatch(url):
        raise InputError(
            "url in [webhook] must look like https://host:port/path. "
            "Percent-encode spaces, letters outside ASCII, and any /, ? or # in a password."
        )
    return parts


def _headers(settings: Webhook, parts: SplitResult) -> dict[str, str]:
    headers = {"Content-Type": "application/json", "User-Agent": f"gestlet/{__version__}"}
    if parts.username is not None:  # urllib would take it for a part of the host's name
        login = unquote_to_bytes(f"{parts.username}:{parts.password or ''}")
        headers["Authorization"] = f"Basic {base64.b64encode(login).decode()}"
    for name, value in settings.headers.items():
        if not (_HEADER_NAME.fullmatch(name) and _HEADER_VALUE.fullmatch(value)):
            raise InputError('headers in [webhook] must each be one line of ASCII, as in { X-Key = "abc" }.')
    return headers | settings.headers
