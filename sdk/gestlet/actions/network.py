"""What webhooks and MQTT share: hosts, certificates, and why a connection failed."""

import re
import ssl

from gestlet.errors import InputError

# A name or an IPv4 address, whose parts the resolver limits to 63 characters; or an IPv6 address.
_HOST = re.compile(r"([\w-]{1,63}\.)*[\w-]{1,63}\.?|([0-9a-f]*:){2,}[0-9a-f.]*(%\w+)?", re.ASCII | re.IGNORECASE)


def is_host(text: str) -> bool:
    return _HOST.fullmatch(text) is not None


def verifying_context(ca_file: str | None) -> ssl.SSLContext:
    """It checks the certificate and the host's name, against `ca_file` or else the system's authorities."""
    try:
        return ssl.create_default_context(cafile=ca_file)
    except OSError as error:
        raise InputError(f"ca_file {ca_file} cannot be used ({error}). Name a certificate in PEM form.") from error


def why_unreachable(error: object) -> str:
    """Only the system's own words are passed on. Other errors may quote the request or the answer."""
    if isinstance(error, ssl.SSLCertVerificationError):
        return (
            f"has a certificate that is not trusted ({error.verify_message}). "
            "Use the host name in the certificate, and name its issuer's certificate in ca_file."
        )
    if isinstance(error, TimeoutError):
        return "does not answer in time. Check that it is running."
    cause = error.strerror if isinstance(error, OSError) and error.strerror else type(error).__name__
    return f"cannot be reached ({cause}). Check its address, its port and whether it uses TLS."
