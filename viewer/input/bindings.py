"""Which keys and buttons do what, and the file in which a user changes that."""

import difflib
import sys
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyglet

from mocap.base.documents import MAX_BYTES, check_version, parse_toml
from mocap.base.errors import FootworkError, naming
from mocap.base.text import read_text

NAME = "controls.toml"
VERSION = 1
Table = Mapping[str, tuple[str, ...]]  # each action's keys or buttons, as pyglet names them

# fmt: off
_KEYS = {
    "forward": "W", "back": "S", "left": "A", "right": "D",
    "run": "LSHIFT RSHIFT", "strafe": "LCTRL RCTRL", "crouch": "C", "jump": "SPACE", "shove": "F",
    "throw": "E", "style": "M", "look_up": "UP", "look_down": "DOWN", "look_left": "LEFT", "look_right": "RIGHT",
    "action": "Q", "next_action": "K", "previous_action": "J", "watch": "L",
    "closer": "PLUS EQUAL", "further": "MINUS",
    "next": "TAB BRACKETRIGHT", "previous": "BRACKETLEFT", "side_by_side": "V", "reset": "R",
    "overlays": "T", "ghost": "G", "pause": "P", "slow": "O", "step_back": "COMMA", "step_on": "PERIOD",
    "save_bvh": "B", "save_glb": "N", "exclude": "X DELETE", "undo": "Z", "redo": "Y", "help": "H",
}
# macOS takes Ctrl with the arrows for Mission Control, and with Space for the input source.
_MAC_KEYS = _KEYS | {"strafe": "LOPTION ROPTION LCTRL RCTRL"}
_PAD = {
    "run": "righttrigger", "strafe": "lefttrigger", "crouch": "b", "jump": "a", "shove": "guide",
    "closer": "rightshoulder", "further": "leftshoulder", "next": "y", "side_by_side": "x", "reset": "back",
    "overlays": "dpdown", "pause": "start", "slow": "dpup", "step_back": "dpleft", "step_on": "dpright",
    "save_bvh": "rightstick", "help": "leftstick",
}
_BUTTON_LABELS = {
    "a": "A", "b": "B", "x": "X", "y": "Y", "back": "Back", "start": "Start", "guide": "Guide",
    "leftshoulder": "LB", "rightshoulder": "RB", "lefttrigger": "LT", "righttrigger": "RT",
    "leftstick": "L3", "rightstick": "R3",
    "dpup": "D-pad up", "dpdown": "D-pad down", "dpleft": "D-pad left", "dpright": "D-pad right",
}
_KEY_LABELS = {
    "LSHIFT": "Shift", "RSHIFT": "Shift", "LCTRL": "Ctrl", "RCTRL": "Ctrl", "LALT": "Alt", "RALT": "Alt",
    "LOPTION": "Option", "ROPTION": "Option",
    "PLUS": "+", "EQUAL": "=", "MINUS": "-", "BRACKETLEFT": "[", "BRACKETRIGHT": "]", "COMMA": ",", "PERIOD": ".",
    "SEMICOLON": ";", "APOSTROPHE": "'", "SLASH": "/", "BACKSLASH": "\\", "GRAVE": "`",
}
# fmt: on
_SETTINGS = ("format_version", "dead_zone", "keys", "pad")
_WIDEST_DEAD_ZONE = 0.9


@dataclass(frozen=True)
class Bindings:
    keys: Table
    pad: Table
    dead_zone: float  # of a stick's travel

    def label(self, action: str, on_pad: bool) -> str:
        """What to press, as people call it: the key, if the pad has no button for it. Empty if nothing does it."""
        if on_pad and self.pad[action]:
            return _BUTTON_LABELS[self.pad[action][0]]
        return "Key " * on_pad + _key_label(self.keys[action][0]) if self.keys[action] else ""


DEFAULT = Bindings(
    {action: tuple(keys.split()) for action, keys in (_MAC_KEYS if sys.platform == "darwin" else _KEYS).items()},
    {action: tuple(_PAD.get(action, "").split()) for action in _KEYS},
    dead_zone=0.2,
)


def find_bindings(chosen: Path | None) -> Bindings:
    """From the file that the user chose, or else from the one in their settings folder, if there is one."""
    own = Path(pyglet.resource.get_settings_path("footwork"), NAME)
    return read_bindings(chosen or own) if chosen or own.exists() else DEFAULT


def read_bindings(path: Path) -> Bindings:
    content = parse_toml(path, read_text(path, MAX_BYTES))
    with naming(path):
        return _checked(content)


def _checked(content: dict[str, Any]) -> Bindings:
    check_version(content, VERSION)
    dead_zone = content.get("dead_zone", DEFAULT.dead_zone)
    for name in content:
        _known(name, _SETTINGS, "unknown setting")
    if type(dead_zone) not in (int, float) or not 0 <= dead_zone <= _WIDEST_DEAD_ZONE:
        raise FootworkError(f"dead_zone needs a number from 0 to {_WIDEST_DEAD_ZONE}, not {dead_zone!r:.40}")
    keys = _rebound("keys", content.get("keys", {}), DEFAULT.keys, _key_spellings())
    return Bindings(keys, _rebound("pad", content.get("pad", {}), DEFAULT.pad, _button_spellings()), dead_zone)


def _rebound(section: str, given: Any, defaults: Table, spellings: Table) -> Table:
    """An action that the file names gets just those controls, and takes them from the actions that it does not."""
    if not isinstance(given, dict):
        raise FootworkError(f"{section} needs to be a heading, [{section}], with a line for each action under it")
    owners: dict[str, str] = {}
    named = set()
    for name, value in given.items():
        if name in _SETTINGS[:2]:
            raise FootworkError(f"{name} belongs at the top of the file, above [{section}]")
        named.add(action := _known(name, defaults, f"in [{section}], unknown action"))
        for word in value if isinstance(value, list) else [value]:
            if not isinstance(word, str):
                raise FootworkError(
                    f"in [{section}], {name} needs a name in quotes or a list of them, not {word!r:.40}"
                )
            for control in spellings[_known(word, spellings, f"in [{section}], {name} cannot be")]:
                if owners.setdefault(control, action) != action:
                    raise FootworkError(f"in [{section}], {word!r} is given to both {owners[control]} and {action}")
    kept = {control: action for action in defaults if action not in named for control in defaults[action]}
    owners |= {control: action for control, action in kept.items() if control not in owners}
    return {action: tuple(control for control, owner in owners.items() if owner == action) for action in defaults}


def _known(word: str, choices: Collection[str], problem: str) -> str:
    """Settings are spelt exactly; actions, keys and buttons in any case, and with spaces or hyphens."""
    plain = word.strip().lower()
    spelt = word if choices is _SETTINGS else plain.replace(" ", "_").replace("-", "_") if len(plain) > 1 else plain
    if spelt in choices:
        return spelt
    meant = difflib.get_close_matches(plain, choices, 1)
    listed = f"choose from {', '.join(choices)}" if len(choices) < 50 else 'keys are named like "W", "Space" or "F5"'
    raise FootworkError(f"{problem} {word!r:.40}; {f'did you mean {meant[0]}?' if meant else listed}")


def _key_label(name: str) -> str:
    return _KEY_LABELS.get(name, name.replace("_", " ").strip().capitalize())


def _key_spellings() -> Table:
    """Escape always quits, and so is not among them."""
    key = pyglet.window.key
    symbols = {name: value for name, value in vars(key).items() if type(value) is int and name.isupper()}
    symbols |= {str(digit): ord(str(digit)) for digit in range(10)}
    usable = {name: value for name, value in symbols.items() if not name.startswith(("MOD_", "MOTION_", "ESCAPE"))}
    spellings: dict[str, tuple[str, ...]] = {
        name.lower(): (key.symbol_string(value),) for name, value in usable.items()
    }
    for label in _KEY_LABELS.values():
        spellings[label.lower()] = tuple(name for name in _KEY_LABELS if _KEY_LABELS[name] == label)
    return spellings


def _button_spellings() -> Table:
    return {label.lower().replace(" ", "_").replace("-", "_"): (name,) for name, label in _BUTTON_LABELS.items()}
