"""Presses a key in whichever window has the focus."""

import os
import platform
import shutil
import subprocess
from collections.abc import Callable

from gestlet.actions.key_names import MODIFIERS, NAMED_KEYS, parse_keys
from gestlet.actions.message import Message
from gestlet.actions.receiver import DeliveryError, Receiver
from gestlet.actions.settings import Key
from gestlet.errors import InputError, MissingExtraError, require

_TIMEOUT_S = 30


class KeyReceiver(Receiver):
    def __init__(self, settings: Key) -> None:
        modifiers, key = parse_keys(settings.press)
        if platform.system() in ("Darwin", "Windows"):
            self._press = _by_pynput(modifiers, key)
        else:
            self._press = _by_program(_linux_command(modifiers, key))

    def deliver(self, message: Message) -> None:
        self._press()


def _by_pynput(modifiers: list[str], key: str) -> Callable[[], None]:
    keyboard = require("pynput.keyboard", "keys")
    controller = keyboard.Controller()

    def press() -> None:
        with controller.pressed(*(keyboard.Key[name] for name in modifiers)):
            controller.tap(keyboard.Key[key] if key in NAMED_KEYS else key)

    return press


def _linux_command(modifiers: list[str], key: str) -> list[str]:
    symbol = NAMED_KEYS.get(key, key)
    if os.environ.get("WAYLAND_DISPLAY"):
        held = [word for name in modifiers for word in ("-M", "logo" if name == "cmd" else name)]
        return ["wtype", *held, "-k", symbol]  # it lets go of the modifiers as it ends
    if os.environ.get("DISPLAY"):
        return ["xdotool", "key", "+".join([*(MODIFIERS[name] for name in modifiers), symbol])]
    raise InputError("[key] needs a desktop, and neither DISPLAY nor WAYLAND_DISPLAY is set. Run it on the desktop.")


def _by_program(words: list[str]) -> Callable[[], None]:
    program = words[0]
    if not shutil.which(program):
        raise MissingExtraError(
            f"[key] needs the program {program}. On Debian, Ubuntu or Raspberry Pi OS, run: sudo apt install {program}"
        )

    def press() -> None:
        try:
            subprocess.run(words, stdin=subprocess.DEVNULL, capture_output=True, timeout=_TIMEOUT_S, check=True)
        except subprocess.CalledProcessError as error:
            said = " ".join(error.stderr.decode(errors="replace").split())
            raise DeliveryError(f"{program} pressed no key: {said}") from error
        except subprocess.TimeoutExpired as error:
            raise DeliveryError(f"{program} got no answer from the desktop.") from error

    return press
