"""A species: the limbs, joints and mirror pairs of a body, and its TOML file."""

import math
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomlkit

from mocap.base.documents import MAX_BYTES, check_version, fields, items, number, parse_toml
from mocap.base.errors import FootworkError, naming, shown
from mocap.base.files import atomic
from mocap.base.kernels.records import Vec
from mocap.base.text import read_text
from physanim.engine.links import Range

VERSION = 1
SHIPPED = Path(__file__).parent / "shipped"
JOINTS = ("pitch", "roll", "yaw")  # in the order of a link's axes
MOST_LIMBS, MOST_MUSCLES = 48, 40  # with both of each pair counted
FURTHEST, THINNEST, THICKEST, SHORTEST = 20.0, 0.002, 3.0, 0.005  # metres
# The terms of the fitness, and their usual weights. All but the first count against a gait.
WEIGHTS = {
    "speed": 2.0,
    "falling": 4.0,
    "tilting": 0.4,
    "wobbling": 0.25,
    "staggering": 3.0,
    "veering": 1.0,
    "hopping": 1.0,
    "limping": 0.5,
    "dragging": 0.4,
    "sliding": 1.5,
    "sinking": 0.3,
    "effort": 0.1,
}
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")
_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,39}")


@dataclass(frozen=True)
class Limb:
    """A capsule from its joint at `start` to `end`, in metres, at rest. Of a pair it is the left one."""

    name: str
    parent: str | None
    start: Vec
    end: Vec
    radius: float
    joints: dict[str, Range]  # degrees, by the names in JOINTS; each has a muscle
    paired: bool
    foot: bool  # it may touch the ground
    strength: float


@dataclass(frozen=True)
class Species:
    name: str
    limbs: tuple[Limb, ...]  # the trunk first, and parents before their children
    weights: dict[str, float]  # those that differ from WEIGHTS
    tempo: Range | None = None  # the fewest and the most strides a second


def read_species(path: Path) -> Species:
    content = parse_toml(path, read_text(path, MAX_BYTES))
    with naming(path):
        return species_from({"name": path.stem[:40]} | content)


def write_species(species: Species, path: Path) -> None:
    with atomic(path) as scratch:
        scratch.write_text(tomlkit.dumps(table_of(species)), "utf-8")


def table_of(species: Species) -> dict[str, Any]:
    """What `species_from` takes."""
    limbs = {}
    for limb in species.limbs:
        table = {"parent": limb.parent, "from": [*limb.start], "to": [*limb.end], "radius": limb.radius}
        table |= {joint: [*span] for joint, span in limb.joints.items()}
        table |= {"mirror": limb.paired, "foot": limb.foot, "strength": limb.strength != 1 and limb.strength}
        limbs[limb.name] = {key: value for key, value in table.items() if value}
    whole = {"format_version": VERSION, "name": species.name, "tempo": list(species.tempo or ()), "limbs": limbs}
    return {key: value for key, value in (whole | {"fitness": species.weights}).items() if value}


def species_from(content: Any) -> Species:
    check_version(content, VERSION)
    given = fields(content, "the species", ("name", "limbs"), ("format_version", "tempo", "fitness"))
    if not isinstance(name := given["name"], str) or not 0 < len(name) <= 40 or _UNPRINTABLE.search(name):
        raise FootworkError("name must be text on one line, of 1 to 40 characters")
    if not isinstance(given["limbs"], dict) or not given["limbs"]:
        raise FootworkError("limbs must hold a table for each limb, such as [limbs.trunk]")
    limbs = _limbs(given["limbs"])
    for what, count, most in (
        ("limbs", sum(1 + limb.paired for limb in limbs.values()), MOST_LIMBS),
        ("muscles", sum((1 + limb.paired) * len(limb.joints) for limb in limbs.values()), MOST_MUSCLES),
    ):
        if count > most:
            raise FootworkError(f"has {count} {what}, counting both of each pair, and the limit is {most}")
    if not any(limb.joints for limb in limbs.values()):
        raise FootworkError("no limb has a joint, so nothing can move; give one a pitch, roll or yaw")
    if not any(limb.foot for limb in limbs.values()):
        raise FootworkError("no limb may touch the ground; give those that it stands on foot = true")
    weights = weights_from(given.get("fitness", {}), "fitness")
    tempo = _tempo(given["tempo"]) if "tempo" in given else None
    return Species(name, tuple(limbs.values()), weights, tempo)


def _tempo(value: Any) -> Range:
    each = [number(end, "each of tempo", 0.1, 10) for end in items(value, "tempo", "[least, most] strides a second", 2)]
    return min(each), max(each)


def weights_from(table: Any, what: str) -> dict[str, float]:
    return {
        term: number(value, f"{what}.{term}", 0, 100) for term, value in fields(table, what, (), [*WEIGHTS]).items()
    }


def _limbs(tables: dict[str, Any]) -> dict[str, Limb]:
    """In the order given, but for putting parents before their children: tools that rewrite JSON may sort its keys."""
    if len(tables) > MOST_LIMBS:
        raise FootworkError(f"has {len(tables)} limbs, and the limit is {MOST_LIMBS}")
    limbs, waiting = dict[str, Limb](), dict(tables)
    while waiting:
        parents = {key: table.get("parent") if isinstance(table, dict) else None for key, table in waiting.items()}
        key = next((key for key, parent in parents.items() if parent in (None, *limbs)), None)
        if key is None:
            key = next((key for key, parent in parents.items() if parent not in [*tables]), next(iter(waiting)))
            raise FootworkError(
                f"the parent of the limb {shown(key)} must be a limb that leads to the trunk, which has no parent"
            )
        limbs[key] = _limb(key, waiting.pop(key), limbs)
    return limbs


def _limb(name: str, table: Any, earlier: dict[str, Limb]) -> Limb:
    if not _NAME.fullmatch(name):
        raise FootworkError(f"the limb {shown(name)} needs a name of up to 40 letters, digits and underscores")
    key, more = f"limbs.{name}", ("mirror", *JOINTS, "strength") if earlier else ()
    needed = ("parent", "to", "radius") if earlier else ("from", "to", "radius")
    given = fields(table, key if earlier else f"the trunk, {key},", needed, ("from", "foot", *more)[not earlier :])
    if (parent := earlier.get(given.get("parent", ""))) is None and earlier:
        raise FootworkError(f"{key}.parent must name a limb")
    start = parent.end if parent and "from" not in given else _point(given["from"], f"{key}.from")
    end, inherited = _point(given["to"], f"{key}.to"), bool(parent and parent.paired)
    if math.dist(start, end) < SHORTEST:
        raise FootworkError(f"{key}.to is where the limb starts; it must be at least {SHORTEST:g} m from there")
    paired, foot = _switch(given, key, "mirror", inherited), _switch(given, key, "foot", False)
    if inherited and not paired:
        raise FootworkError(f"{key}.mirror cannot be false, as its parent is one of a pair")
    if paired and not inherited and start[0] + end[0] <= 0:
        raise FootworkError(f"{key}.mirror needs the left one of the pair, which lies at an x above zero")
    joints = {joint: _span(given[joint], f"{key}.{joint}") for joint in JOINTS if joint in given}
    radius = number(given["radius"], f"{key}.radius", THINNEST, THICKEST)
    strength = number(given.get("strength", 1), f"{key}.strength", 0.01, 5)
    return Limb(name, parent.name if parent else None, start, end, radius, joints, paired, foot, strength)


def _point(value: Any, key: str) -> Vec:
    x, y, z = (number(each, f"each of {key}", -FURTHEST, FURTHEST) for each in items(value, key, "[x, y, z]", 3))
    return x, y, z


def _span(value: Any, key: str) -> Range:
    least, most = (number(each, f"each of {key}", -170, 170) for each in items(value, key, "[least, most] degrees", 2))
    if not least <= 0 <= most or most - least < 1:
        raise FootworkError(f"{key} must rise by a degree or more and take in 0, which is the rest pose")
    return least, most


def _switch(given: dict[str, Any], key: str, name: str, default: bool) -> bool:
    if not isinstance(value := given.get(name, default), bool):
        raise FootworkError(f"{key}.{name} must be true or false")
    return value
