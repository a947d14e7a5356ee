"""The two tables that drive a character with no window: timed commands, and a path."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path
from unicodedata import normalize

import numpy as np

from locomotion.command import GAITS, Command, Style, action_numbers, look_points, style_shares
from mocap.base.arrays import Floats
from mocap.base.errors import FootworkError, at, shown
from mocap.base.table import Column, Row, read_table

MAX_SECONDS = 3600.0
MAX_SPEED = 20.0  # m/s
MAX_METRES = 5000.0  # of a path's length, and of its points from the origin

_SPEED, METRES = ("m/s", "mps", "m_s"), ("m", "metres", "meters")
SECONDS, DEGREES = ("s", "sec", "seconds"), ("degrees", "deg", "°")
_COMMAND_COLUMNS = (
    Column("time", SECONDS),
    Column("vx", _SPEED),
    Column("vz", _SPEED),
    Column("facing", DEGREES, required=False),
    Column("gait", required=False),
    Column("style", required=False),
    Column("action", required=False),
    *(Column(f"look_{axis}", METRES, required=False) for axis in "xyz"),
)


def read_commands(
    path: Path, styles: Sequence[str] = (), actions: Callable[[], Sequence[str]] = tuple
) -> list[tuple[float, Command]]:
    """Each command with the second at which it starts. The first is at zero; the last one's time ends the run.

    `styles` and `actions` are those that it may name. The latter are asked for only if it does.
    """
    rows = read_table(path, _COMMAND_COLUMNS)
    script: list[tuple[float, Command]] = []
    for row in rows:
        time = row.number("time")
        if time < (script[-1][0] if script else 0):
            raise row.error(f"time goes back, from {script[-1][0] if script else 0:g} to {time:g}")
        if time > MAX_SECONDS:
            raise row.error(f"time {time:g} is past the limit of {MAX_SECONDS:g}; times are in seconds")
        only_ends = row is rows[-1] and not row.cells["vx"] and not row.cells["vz"]
        script.append((time, Command() if only_ends else _command(row, styles, actions)))
    if len(script) < 2 or script[-1][0] == script[0][0]:
        cause = "needs two rows at different times: a row holds until the next, and the last row's time ends the run"
        raise FootworkError(at(path, cause, rows[-1].line if rows else 1))
    return script if script[0][0] == 0 else [(0.0, Command()), *script]


def _command(row: Row, styles: Sequence[str], actions: Callable[[], Sequence[str]]) -> Command:
    velocity = (row.number("vx"), row.number("vz"))
    if (speed := math.hypot(*velocity)) > MAX_SPEED:
        raise row.error(f"a speed of {speed:g} is past the limit of {MAX_SPEED:g}; vx and vz are in metres a second")
    gait = row.cells["gait"].lower()
    if gait and gait not in GAITS:
        raise row.error(f"unknown gait {shown(row.cells['gait'])}; choose from {', '.join(GAITS)}")
    facing = math.radians(math.fmod(row.number("facing"), 360)) if row.cells["facing"] else None
    looks = [f"look_{axis}" for axis in "xyz"]
    point = [row.number(name) for name in looks] if any(row.cells[name] for name in looks) else None
    try:
        style, action = parse_style(row.cells["style"], styles), row.cells["action"]
        command = Command(velocity, facing, gait or None, style, _named(action, actions()) if action else None, point)
        action_numbers(command, actions() if action else (), 1)
        look_points(command, 1)
        return command
    except FootworkError as error:
        raise row.error(str(error)) from None


def _named(name: str, names: Sequence[str]) -> str:
    """The one that it is in any letter case and Unicode form, or else itself."""
    known = {normalize("NFC", each.casefold()): each for each in names}
    return name if name in names else known.get(normalize("NFC", name.casefold()), name)


def parse_style(text: str, styles: Sequence[str]) -> Style:
    """A name in any letter case and Unicode form, or a blend such as `old=0.3 + angry=0.7`."""
    style: Style = _named(text, styles) or None
    if style not in styles and "=" in text:
        try:
            parts = (part.rpartition("=") for part in text.split("+"))
            style = {_named(name.strip(), styles): float(share.replace(",", ".")) for name, _, share in parts}
        except ValueError:
            raise FootworkError(f"a blend of styles is written as old=0.3 + angry=0.7, not {shown(text)}") from None
    style_shares(Command(style=style), ("", *styles), 1)
    return style


def read_path(path: Path) -> Floats:
    """(points, 2) as (x, z) in metres: at least two, and none the same as the one before."""
    rows = read_table(path, (Column("x", METRES), Column("z", METRES)))
    points: list[tuple[float, float]] = []
    length = 0.0
    for row in rows:
        point = (row.number("x"), row.number("z"))
        step = math.dist(point, points[-1]) if points else 0
        length += step
        if max(length, math.hypot(*point)) > MAX_METRES:
            raise row.error(f"the path is over {MAX_METRES:g} m long or that far from the origin; x and z are metres")
        if step > 1e-6 or not points:
            points.append(point)
    if len(points) < 2:
        raise FootworkError(at(path, "a path needs two different points", rows[-1].line if rows else 1))
    return np.array(points)
