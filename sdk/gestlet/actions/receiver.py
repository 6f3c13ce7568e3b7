"""What the four kinds of action have in common while they run."""

from abc import ABC, abstractmethod

from gestlet.actions.message import Message


class DeliveryError(Exception):
    """A message did not arrive. The text is shown to the user, so it never holds a password."""


class Receiver(ABC):
    """Making one checks what the action needs from this machine, and raises a GestletError if that is missing."""

    @abstractmethod
    def deliver(self, message: Message) -> None:
        """May block, since it never runs on the camera's thread."""

    def open(self) -> None:  # noqa: B027, few receivers need it
        """Called once every action has passed its checks."""

    def close(self) -> None:  # noqa: B027
        """Called after the last message."""
