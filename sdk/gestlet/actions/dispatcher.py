"""Hands each event to the actions that want it."""

import time
import unicodedata
from collections.abc import Collection, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Self

from gestlet.actions.command import CommandReceiver
from gestlet.actions.keys import KeyReceiver
from gestlet.actions.message import Message
from gestlet.actions.outbox import Outbox
from gestlet.actions.receiver import Receiver
from gestlet.actions.settings import Action, Actions, Command, Key, Mqtt, Webhook
from gestlet.actions.spelling import suggestion
from gestlet.actions.webhook import WebhookReceiver
from gestlet.errors import InputError, require
from gestlet.results import Event

Occasion = tuple[str, bool]
"""A gesture, and whether it is its release."""


@dataclass(frozen=True, slots=True, kw_only=True)
class _Route:
    occasions: list[Occasion]
    receiver: Receiver
    outbox_name: str
    max_age_s: float


class Dispatcher:
    """Making one checks every action, so that a mistake does not wait for its gesture. Use it in a `with` block."""

    def __init__(
        self,
        actions: Actions,
        labels: Sequence[str],
        held_poses: Collection[str],
        *,
        only: Collection[str] | None = None,
        keep_stdout: bool = False,
    ) -> None:
        """`only` names the gestures that may fire. With `keep_stdout`, commands print to standard error."""
        firing = [unicodedata.normalize("NFC", label) for label in only or labels]
        self._routes = []
        for group in actions.values():
            for number, action in enumerate(group, start=1):
                _check_gestures(action, labels, firing)
                occasions = _occasions(action, firing, held_poses)
                receiver = _receiver(action, occasions, keep_stdout)
                name = _outbox_name(action, number)
                self._routes.append(
                    _Route(occasions=occasions, receiver=receiver, outbox_name=name, max_age_s=action.max_age_s)
                )
        self._outboxes: dict[str, Outbox] = {}
        self._last_expiry_s = 0.0
        self._open_receivers = ExitStack()

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            for route in self._routes:
                stack.callback(route.receiver.close)
                route.receiver.open()
            self._open_receivers = stack.pop_all()
        self._outboxes = {name: Outbox(name) for name in {route.outbox_name for route in self._routes}}
        return self

    def __exit__(self, *_: object) -> None:
        with self._open_receivers:
            for outbox in self._outboxes.values():
                outbox.close(max(0.0, self._last_expiry_s - time.monotonic()))

    def send(self, event: Event, released: bool = False) -> None:
        """Returns at once, whatever the receivers do."""
        for route in self._routes:
            if (event.label, released) in route.occasions:
                expires_s = time.monotonic() + route.max_age_s
                self._last_expiry_s = max(self._last_expiry_s, expires_s)
                message = Message(label=event.label, score=event.score, released=released, expires_s=expires_s)
                self._outboxes[route.outbox_name].put(route.receiver, message)


def _check_gestures(action: Action, labels: Sequence[str], firing: Collection[str]) -> None:
    for label in action.gestures or ():
        if label not in labels:
            raise InputError(f"The model has no gesture {label!r}, which an action names. {suggestion(label, labels)}")
        if label not in firing:
            raise InputError(f"An action waits for {label!r}, which --label leaves out. Add it, or remove the action.")


def _occasions(action: Action, firing: Sequence[str], held_poses: Collection[str]) -> list[Occasion]:
    gestures = action.gestures or firing
    fired = [(label, False) for label in gestures]
    released = [(label, True) for label in gestures if label in held_poses]
    if action.when == "released":
        never = [label for label in gestures if label not in held_poses]
        if not released or (action.gestures and never):
            raise InputError(
                f"An action waits for the release of {never[0]!r}, but only a held pose has one. Remove its `when`."
            )
    return {"fired": fired, "released": released, "both": fired + released}[action.when]


def _receiver(action: Action, occasions: Sequence[Occasion], keep_stdout: bool) -> Receiver:
    if isinstance(action, Command):
        return CommandReceiver(action, keep_stdout=keep_stdout)
    if isinstance(action, Key):
        return KeyReceiver(action)
    if isinstance(action, Webhook):
        return WebhookReceiver(action)
    assert isinstance(action, Mqtt)
    require("paho.mqtt.client", "mqtt")
    from gestlet.actions.mqtt import MqttReceiver

    return MqttReceiver(action, occasions)


def _outbox_name(action: Action, number: int) -> str:
    """All commands share an outbox, and so do all keys, so that "off" cannot overtake "on"."""
    if isinstance(action, Command | Key):
        return type(action).__name__
    return f"{'MQTT' if isinstance(action, Mqtt) else 'Webhook'} {number}"
