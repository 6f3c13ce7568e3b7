"""Publishes events to an MQTT broker, and connects again whenever it is lost."""

import logging
import socket
import ssl
import struct
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.reasoncodes import ReasonCode

from gestlet.actions.message import Message
from gestlet.actions.network import is_host, verifying_context, why_unreachable
from gestlet.actions.receiver import DeliveryError, Receiver
from gestlet.actions.settings import Mqtt
from gestlet.actions.text_files import read_text
from gestlet.actions.topics import OFFLINE, ONLINE, Topics, event_payload
from gestlet.errors import InputError

ANSWER_WAIT_S = 3.0
"""How long a run waits for the broker as it starts and ends."""

_PORT, _TLS_PORT = 1883, 8883
_KEEPALIVE_S = 10
_LONGEST_RETRY_S = 5
_LOGIN_REFUSED = ("Bad user name or password", "Not authorized")
_NO_LINGER = struct.pack("HH" if sys.platform == "win32" else "ii", 1, 0)

_log = logging.getLogger(__name__)


class MqttReceiver(Receiver):
    def __init__(self, settings: Mqtt, occasions: Sequence[tuple[str, bool]]) -> None:
        _check(settings)
        self._host = settings.host
        self._port = settings.port or (_TLS_PORT if settings.tls else _PORT)
        self._name = f"The MQTT broker {self._host}:{self._port}"
        self._topics = Topics(settings)
        self._discovery = self._topics.discovery_payload(occasions) if settings.discovery else None
        self._connected = threading.Event()
        self._tried = threading.Event()
        self._mistake: str | None = None
        self._is_running = False
        self._in_trouble = False
        self._last_complaint = ""

        # With a fixed id, a new connection replaces a dead one, whose will could otherwise say "offline" afterwards.
        self._client = Client(CallbackAPIVersion.VERSION2, client_id=self._topics.device_id)
        self._client.will_set(self._topics.availability, OFFLINE, qos=1, retain=True)
        self._client.reconnect_delay_set(max_delay=_LONGEST_RETRY_S)
        if settings.username is not None:
            self._client.username_pw_set(settings.username, _password(settings))
        if settings.tls:
            self._client.tls_set_context(verifying_context(settings.ca_file))
        self._client.on_socket_open = _forget_unsent_data_on_close
        self._client.on_connect = self._on_connect
        self._client.on_connect_fail = self._on_connect_fail
        self._client.on_disconnect = self._on_disconnect

    def open(self) -> None:
        """A wrong password or certificate is a mistake. An absent broker is not: it may still be starting."""
        self._client.connect_async(self._host, self._port, _KEEPALIVE_S)
        self._client.loop_start()
        if not self._tried.wait(ANSWER_WAIT_S):
            self._complain(why_unreachable(TimeoutError()))
        self._is_running = True
        if self._mistake:
            raise InputError(f"{self._name} {self._mistake}")

    def deliver(self, message: Message) -> None:
        # At QoS 0, since paho would keep any other message through an outage, and send it however late.
        is_connected = self._connected.wait(message.seconds_left())
        if not is_connected or self._client.publish(self._topics.event, event_payload(message), qos=0).rc:
            raise DeliveryError("the broker is not connected, so events are dropped.")

    def close(self) -> None:
        self._client.on_connect = self._client.on_connect_fail = self._client.on_disconnect = None
        if self._connected.is_set():
            with suppress(RuntimeError):  # the connection has just been lost, and the will says the same
                farewell = self._client.publish(self._topics.availability, OFFLINE, qos=1, retain=True)
                farewell.wait_for_publish(ANSWER_WAIT_S)
        self._client.disconnect()  # this ends paho's thread; `loop_stop` would wait for a connection that hangs

    def _on_connect(self, client: Client, _data: object, _flags: object, reason: ReasonCode, _more: object) -> None:
        if str(reason) in _LOGIN_REFUSED:
            self._report_mistake("refused the login. Check username and password in [mqtt].")
        elif reason.is_failure:
            self._complain(f"refused the connection ({reason}).")
        else:
            # Sent on each connection, since a broker that restarts may forget what it retained.
            if self._discovery:
                client.publish(self._topics.discovery, self._discovery, retain=True)
            client.publish(self._topics.availability, ONLINE, retain=True)
            if self._in_trouble:
                _log.warning("%s is connected.", self._name)
            self._in_trouble, self._last_complaint, self._mistake = False, "", None
            self._connected.set()
        self._tried.set()

    def _on_connect_fail(self, *_: object) -> None:
        error = sys.exception()  # paho does not pass the error, but calls this while it handles it
        if isinstance(error, ssl.SSLCertVerificationError):
            self._report_mistake(why_unreachable(error))
        else:
            self._complain(why_unreachable(error))
        self._tried.set()

    def _on_disconnect(self, *_: object) -> None:
        if self._connected.is_set():
            self._connected.clear()
            self._complain("was lost. If that keeps happening, give each device its own name in [mqtt].")
        elif not self._in_trouble:
            self._complain("hung up. Check its port, and whether it uses TLS.")
        self._tried.set()

    def _report_mistake(self, text: str) -> None:
        self._mistake = text
        self._in_trouble = True
        if self._is_running:  # until then, `open` raises it
            self._complain(text)

    def _complain(self, text: str) -> None:
        self._in_trouble = True
        if text != self._last_complaint:
            _log.warning("%s %s Gestlet keeps trying.", self._name, text)
        self._last_complaint = text


def _forget_unsent_data_on_close(_client: Client, _data: object, connection: Any) -> None:
    """Otherwise the system delivers old events when the network comes back, even after paho has given up."""
    with suppress(OSError):
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, _NO_LINGER)


def _check(settings: Mqtt) -> None:
    if not is_host(settings.host):
        raise InputError(
            'host in [mqtt] must be only a name or an IP address, such as "homeassistant.local". '
            "The rest goes in port, tls, username and password."
        )
    if settings.ca_file and not settings.tls:
        raise InputError("[mqtt] has a ca_file, but would not encrypt. Add: tls = true")
    if settings.password is not None and settings.password_file:
        raise InputError("[mqtt] has both password and password_file. Remove one.")
    if settings.username is None and (settings.password is not None or settings.password_file):
        raise InputError("[mqtt] has a password, but no username. Add one.")


def _password(settings: Mqtt) -> str | None:
    if settings.password_file:
        return read_text(Path(settings.password_file)).rstrip("\r\n")
    return settings.password
