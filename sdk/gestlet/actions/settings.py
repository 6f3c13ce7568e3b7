"""The tables of an actions file, one class for each kind."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

When = Literal["fired", "released", "both"]
Words = Annotated[tuple[str, ...], Meta(min_length=1)]


class Action(Struct, frozen=True, kw_only=True):
    gestures: Words | None = None
    """None stands for all."""
    when: When = "fired"
    max_age_s: Annotated[float, Meta(gt=0, le=60)] = 5.0

    def __repr__(self) -> str:
        return f"{type(self).__name__}(gestures={self.gestures})"  # the other fields may hold passwords


class Command(Action, frozen=True, kw_only=True):
    run: Words


class Key(Action, frozen=True, kw_only=True):
    press: str


class Webhook(Action, frozen=True, kw_only=True):
    url: str
    headers: dict[str, str] = {}
    ca_file: str | None = None


class Mqtt(Action, frozen=True, kw_only=True):
    host: str
    port: Annotated[int, Meta(ge=1, le=65535)] | None = None
    tls: bool = False
    ca_file: str | None = None
    username: str | None = None
    password: str | None = None
    password_file: str | None = None
    name: str | None = None
    discovery: bool = True
    discovery_prefix: str = "homeassistant"
    when: When = "both"  # a release has an event type of its own, so it cannot be taken for the gesture


KINDS: dict[str, type[Action]] = {"command": Command, "key": Key, "webhook": Webhook, "mqtt": Mqtt}

Actions = dict[str, list[Action]]
"""Under each name at the top of the file: a kind, or in the short form a gesture."""
