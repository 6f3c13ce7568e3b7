"""The names of keys, which are the same on every system."""

import string

from gestlet.actions.spelling import suggestion
from gestlet.errors import InputError

# Each of our names is also pynput's. Beside it stands what X11 and Wayland call the key.
MODIFIERS = {"ctrl": "Control_L", "shift": "Shift_L", "alt": "Alt_L", "cmd": "Super_L"}
NAMED_KEYS = {
    "space": "space",
    "enter": "Return",
    "tab": "Tab",
    "esc": "Escape",
    "backspace": "BackSpace",
    "delete": "Delete",
    "left": "Left",
    "right": "Right",
    "up": "Up",
    "down": "Down",
    "home": "Home",
    "end": "End",
    "page_up": "Prior",
    "page_down": "Next",
    "media_play_pause": "XF86AudioPlay",
    "media_next": "XF86AudioNext",
    "media_previous": "XF86AudioPrev",
    "media_volume_up": "XF86AudioRaiseVolume",
    "media_volume_down": "XF86AudioLowerVolume",
    "media_volume_mute": "XF86AudioMute",
} | {f"f{number}": f"F{number}" for number in range(1, 13)}

_CHARACTERS = frozenset(string.ascii_lowercase + string.digits)


def parse_keys(text: str) -> tuple[list[str], str]:
    """The modifiers and the key of a text such as `ctrl+shift+t`."""
    *modifiers, key = (part.strip().lower() for part in text.split("+"))
    for modifier in modifiers:
        if modifier not in MODIFIERS:
            raise InputError(f"press in [key] has {modifier!r} before a +. {suggestion(modifier, MODIFIERS)}")
    if key not in NAMED_KEYS and key not in _CHARACTERS:
        raise InputError(
            f"press in [key] names {key!r}, which is no key. {suggestion(key, NAMED_KEYS)} A letter or digit works too."
        )
    return modifiers, key
