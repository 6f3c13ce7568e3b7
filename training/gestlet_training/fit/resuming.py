"""The file from which an interrupted training goes on."""

import contextlib
import hashlib
import io
import time
from collections.abc import Sequence
from typing import Any

import torch
from accelerate import Accelerator
from accelerate.utils import broadcast_object_list

from gestlet.data.cache import cache_folder
from gestlet.outputs.atomic import staged
from gestlet.version import __version__
from gestlet_training.data.cache_limit import mark_used
from gestlet_training.data.takes import Take
from gestlet_training.models.network import Network

_SAVE_EVERY_S = 10  # about the most work that an interruption loses
_SLOW_SAVE_S = 1 / 3  # where a save takes longer, saves are spaced out in proportion


class ResumeFile:
    """Named by all that decides the result, so that no other training ever picks it up."""

    def __init__(self, takes: Sequence[Take], settings: object, initial_network: Network) -> None:
        """`settings` is whatever else decides it, and counts by its `repr`."""
        data = [(take.digest, take.item.group, take.spans, take.soft_labels) for take in takes]
        key = hashlib.sha256(repr((__version__, settings, data)).encode())
        for weight in initial_network.parameters():
            key.update(weight.detach().to(torch.float16).numpy().tobytes())
        self._path = cache_folder("training") / f"{key.hexdigest()[:32]}.pt"
        self._due_s = time.monotonic() + _SAVE_EVERY_S
        mark_used(self._path)

    @property
    def is_due(self) -> bool:
        return time.monotonic() > self._due_s

    def save(self, state: dict[str, Any]) -> None:
        began_s = time.monotonic()
        buffer = io.BytesIO()
        torch.save(state, buffer)  # straight to a file, torch would hide a full disk's error
        with staged(self._path, private=True) as fresh:
            fresh.write_bytes(buffer.getbuffer())
        ended_s = time.monotonic()
        self._due_s = ended_s + _SAVE_EVERY_S * max(1, (ended_s - began_s) / _SLOW_SAVE_S)

    def load(self, accelerator: Accelerator) -> dict[str, Any] | None:
        """What was last saved, if anything. The first process sends it to those on other machines."""
        state = None
        if accelerator.is_main_process:
            with contextlib.suppress(FileNotFoundError):
                state = torch.load(self._path, "cpu", weights_only=True)
        received: dict[str, Any] | None = broadcast_object_list([state])[0]
        return received

    def delete(self) -> None:
        self._path.unlink(missing_ok=True)
