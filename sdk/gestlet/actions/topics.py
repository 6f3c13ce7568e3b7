"""The MQTT topics and payloads, in the form of Home Assistant's event entity."""

import json
import re
import socket
from collections.abc import Iterable

from gestlet.actions.message import Message
from gestlet.actions.settings import Mqtt
from gestlet.errors import InputError
from gestlet.version import __version__

ONLINE, OFFLINE = "online", "offline"

_NOT_IN_AN_ID = re.compile(r"[^a-zA-Z0-9_-]")
_TOPIC = re.compile(r"[\w.-]+(/[\w.-]+)*")


class Topics:
    def __init__(self, settings: Mqtt) -> None:
        self._name = settings.name or _NOT_IN_AN_ID.sub("_", socket.gethostname().partition(".")[0])
        if _NOT_IN_AN_ID.search(self._name):
            raise InputError('name in [mqtt] may hold only a to z, A to Z, digits, _ and -, as in "living_room".')
        if not _TOPIC.fullmatch(settings.discovery_prefix):
            raise InputError('discovery_prefix in [mqtt] must be a plain topic, such as "homeassistant".')
        self.device_id = f"gestlet_{self._name}"
        self.event = f"gestlet/{self._name}/event"
        self.availability = f"gestlet/{self._name}/availability"
        self.discovery = f"{settings.discovery_prefix}/event/{self.device_id}/config"

    def discovery_payload(self, occasions: Iterable[tuple[str, bool]]) -> str:
        entity = {
            "name": "Gesture",
            "unique_id": self.device_id,
            "state_topic": self.event,
            "event_types": list(dict.fromkeys(_event_type(*occasion) for occasion in occasions)),
            "availability_topic": self.availability,
            "device": {"identifiers": [self.device_id], "name": f"Gestlet {self._name}", "sw_version": __version__},
        }
        return json.dumps(entity)


def event_payload(message: Message) -> str:
    return json.dumps({"event_type": _event_type(message.label, message.released)} | message.fields())


def _event_type(label: str, released: bool) -> str:
    return f"{label}_released" if released else label
