"""What an overrides file can say of a clip, and the checks on each value."""

import difflib
import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mocap.clip import Gait

UNITS = {"m": 1, "cm": 0.01, "mm": 0.001, "in": 0.0254, "cmu": 0.056444, "dm": 0.1, "ft": 0.3048}
AXES = ("X", "Y", "Z", "-X", "-Y", "-Z")
FEET = ("contact_left", "contact_right", "contact_left_front", "contact_right_front")  # in the order of `Roles.legs`
GAITS = {gait.name.lower(): gait for gait in Gait}


@dataclass(frozen=True)
class Range:
    """New labels from `start` to `stop`, in seconds by the source file's own clock. The gait OTHER excludes it."""

    start: float
    stop: float
    gait: Gait | None = None
    contacts: tuple[tuple[int, bool], ...] = ()  # (leg, whether it is down)


@dataclass(frozen=True)
class Body:
    """The settings that all of an actor's clips share. None leaves a thing to be guessed."""

    unit: float | None = None  # metres
    up: str | None = None
    legs: int | None = None
    head: str | None = None
    left_leg: tuple[str, ...] | None = None  # the names of the hip, knee and ankle
    right_leg: tuple[str, ...] | None = None
    left_arm: tuple[str, ...] | None = None  # of the shoulder, elbow and wrist
    right_arm: tuple[str, ...] | None = None


GUESSED = Body()


@dataclass(frozen=True)
class FitSettings:
    """How motion is fitted to a rig. None leaves a thing to be measured on its mesh."""

    stance_width: float | None = None  # metres between the feet
    sole_height: float | None = None  # metres from the ball of the foot down to the ground
    arm_spread: float | None = None  # degrees
    finger_curl: float | None = None  # degrees at each joint
    belly_clearance: float | None = None  # metres
    move_controls: bool | None = None
    springs: bool | tuple[str, ...] | None = None  # whether any joints swing, or the top ones of those that do
    no_springs: tuple[str, ...] | None = None  # of those that do not


@dataclass(frozen=True)
class Settings:
    body: Body = GUESSED
    fit: FitSettings = field(default_factory=FitSettings)
    skip: bool = False
    reference: bool = False
    fps: float | None = None
    trim: tuple[float, float] | None = None
    takes: tuple[tuple[str, tuple[float, float]], ...] = ()  # the name and times of each that its timeline is cut into
    repair: bool = True
    in_place: bool | None = None
    flat: bool = False
    labels: Path | None = None
    ranges: tuple[Range, ...] = ()
    gait: Gait | None = None  # of all of it
    style: str = ""
    loop: bool | None = None
    speed: float | None = None  # of a loop, m/s
    whole_body: bool | None = None  # of an action

    def trimmed(self, frames: int, fps: float) -> slice:
        """Those that `trim` keeps, of a clip whose file states that rate."""
        start, stop = (round(min(time * fps, frames)) for time in self.trim or (0, math.inf))
        return slice(start, min(stop + 1, frames))


def _number(value: Any, low: float, high: float, what: str) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not low <= value <= high:
        raise ValueError(f"needs {what}, not {value!r:.40}")
    return float(value)


def _seconds(value: Any) -> float:
    return _number(value, 0, math.inf, "a time in seconds")


def _choice(value: Any, choices: Collection[Any], otherwise: str = "") -> Any:
    for choice in choices:
        if str(choice).lower() == str(value).strip().lower():
            return choice
    raise ValueError(f"cannot be {value!r:.40}; choose from {', '.join(map(str, choices))}{otherwise}")


def _unit(value: Any) -> float:
    if isinstance(value, str):
        return UNITS[_choice(value, UNITS, ", or give its size in metres")]
    return _number(value, 1e-9, 1e6, "its size in metres")


def _switch(value: Any) -> bool:
    if value not in (True, False):
        raise ValueError(f"needs true or false, not {value!r:.40}")
    return bool(value)


def _name(value: Any) -> str:
    if not isinstance(value, str) or not value or "\0" in value:
        raise ValueError(f"needs a name in quotes, not {value!r:.40}")
    return value


def _style(value: Any) -> str:
    """An empty one takes back a tag that was given further up."""
    return "" if value == "" else _name(value).strip()


def _limb(value: Any) -> tuple[str, ...]:
    if not isinstance(value, list) or len(value) != 3:
        raise ValueError('needs the names of three joints, from the top: ["Thigh_L", "Shin_L", "Foot_L"]')
    return tuple(map(_name, value))


def _joints(value: Any) -> tuple[str, ...]:
    if not isinstance(value, list):
        raise ValueError('needs a list of joints\' names: ["Tail1", "Cape"]')
    return tuple(map(_name, value))


def _interval(value: Any) -> tuple[float, float]:
    if not isinstance(value, list) or len(value) != 2:
        raise ValueError("needs two times in seconds: [0.5, 12]")
    start, stop = map(_seconds, value)
    if stop < start or start == math.inf:
        raise ValueError(f"ends at {stop:g} s, before its start at {start:g} s")
    return start, stop


def _takes(value: Any) -> tuple[tuple[str, tuple[float, float]], ...]:
    if not isinstance(value, dict) or not all(name.strip() and "|" not in name for name in value):
        raise ValueError("needs a name and two times in seconds for each: {Idle = [0, 2], Walk = [2.5, 3.5]}")
    return tuple(checked(value, dict.fromkeys(value, _interval)).items())


def _ranges(value: Any) -> tuple[Range, ...]:
    if not isinstance(value, list) or not all(isinstance(entry, dict) for entry in value):
        raise ValueError('needs a list of tables: [{from = 1.5, to = 3, gait = "run"}]')
    ranges = []
    for number, entry in enumerate(value, 1):
        try:
            given = checked(entry, _RANGE)
            if not given.keys() > {"from", "to"}:
                raise ValueError("it needs from, to, and a gait or a contact")
            feet = tuple((leg, given[foot]) for leg, foot in enumerate(FEET) if foot in given)
            ranges.append(Range(*_interval([given["from"], given["to"]]), given.get("gait"), feet))
        except ValueError as error:
            raise ValueError(f"entry {number}: {error}") from None
    return tuple(ranges)


Checks = Mapping[str, Callable[[Any], Any]]
_RANGE: Checks = {
    "from": _seconds,
    "to": _seconds,
    "gait": lambda value: GAITS[_choice(value, GAITS)],
    **dict.fromkeys(FEET, _switch),
}
CHECKS: Checks = {
    "unit": _unit,
    "up": lambda value: _choice(str(value).removeprefix("+"), AXES),
    "legs": lambda value: _choice(value, (2, 4)),
    "head": _name,
    **dict.fromkeys(("left_leg", "right_leg", "left_arm", "right_arm"), _limb),
    **dict.fromkeys(
        ("skip", "reference", "repair", "in_place", "flat", "loop", "move_controls", "whole_body"), _switch
    ),
    **dict.fromkeys(("stance_width", "sole_height", "belly_clearance"), lambda value: _number(value, 0, 10, "metres")),
    **dict.fromkeys(("arm_spread", "finger_curl"), lambda value: _number(value, -90, 90, "degrees, from -90 to 90")),
    "springs": lambda value: value if isinstance(value, bool) else _joints(value),
    "no_springs": _joints,
    "fps": lambda value: _number(value, 8, 10_000, "frames a second, from 8 to 10000"),
    "gait": _RANGE["gait"],
    "speed": lambda value: _number(value, 0.01, 100, "metres a second"),
    "style": _style,
    "trim": _interval,
    "takes": _takes,
    "labels": _name,
    "ranges": _ranges,
}


def checked(table: Mapping[str, Any], checks: Checks = CHECKS) -> dict[str, Any]:
    """A table's values as `Settings` holds them. A ValueError names the first that is wrong."""
    values = {}
    for key, value in table.items():
        if key not in checks:
            meant = difflib.get_close_matches(key.lower(), checks, 1)
            hint = f"did you mean {meant[0]}?" if meant else f"choose from {', '.join(checks)}"
            raise ValueError(f"unknown setting {key!r:.40}; {hint}")
        try:
            values[key] = checks[key](value)
        except ValueError as error:
            raise ValueError(f"{key} {error}") from None
    return values
