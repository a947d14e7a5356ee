"""Acclaim skeleton files, and finding the one that belongs to a motion."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from mocap.base.arrays import Floats
from mocap.base.errors import FootworkError, at, shown
from mocap.base.numerals import numbers, without_comments
from mocap.base.text import read_text

from .kinematics import euler_turns
from .limits import check_tree

FREEDOMS = ("tx", "ty", "tz", "rx", "ry", "rz", "l")
Entry = tuple[int, list[str]]  # a line's number and its words


@dataclass
class Bone:
    name: str
    span: Floats  # from its start to its end, at rest, in world axes; for the root, its position
    frame: Floats  # the quaternion of the axes that its freedoms act along
    freedoms: list[str] = field(default_factory=list)
    parent: int = -1


def find_asf(amc: Path, motion_text: str) -> Path:
    """The skeleton beside a motion: of its name, of its subject (`16_01.amc`: `16.asf`), that it names, or the only."""
    beside = {
        file.stem.lower(): file
        for file in sorted(amc.parent.iterdir())
        if file.suffix.lower() == ".asf" and not file.name.startswith(".")
    }
    stem = amc.stem.lower()
    wanted = [stem, *(stem[: cut.start()] for cut in reversed(list(re.finditer(r"[-_. ]", stem))))]
    if named := re.search(r"^#!OML:ASF (?:.*[\\/])?(.+)\.asf", motion_text[:2000], re.IGNORECASE | re.MULTILINE):
        wanted.append(named[1].lower())
    for name in wanted:
        if name in beside:
            return beside[name]
    if len(beside) == 1:
        return next(iter(beside.values()))
    cause = f"none of the {len(beside)} skeletons beside it is named for it" if beside else "its skeleton is missing"
    raise FootworkError(at(amc, f"{cause}; put {amc.stem.split('_')[0]}.asf in the same folder"))


def read_asf(path: Path) -> tuple[list[Bone], bool]:
    """The bones in depth-first order, the root first, and whether the file's angles are radians."""
    sections: dict[str, list[Entry]] = defaultdict(list)
    section, last = "", 1
    for line, content in enumerate(without_comments(read_text(path, 16 << 20)).split("\n"), 1):
        if words := content.split():
            last = line
            if words[0].startswith(":"):
                section = words[0][1:].lower()
            else:
                sections[section].append((line, words))
    for needed in ("root", "bonedata", "hierarchy"):
        if not sections[needed]:
            raise FootworkError(at(path, f"no :{needed} section", last))
    line, unit = _fields(sections["units"]).get("angle", (1, ["deg"]))
    if not "".join(unit).lower().startswith(("deg", "rad")):
        raise FootworkError(at(path, f"the angle unit must be deg or rad, not {shown(' '.join(unit))}", line))
    radians = unit[0].lower().startswith("rad")
    bones = {"root": _root(path, _fields(sections["root"]), radians)}
    for line, entries in _blocks(path, sections["bonedata"]):
        bone = _bone(path, line, _fields(entries), radians)
        if bone.name.lower() in bones:
            raise FootworkError(at(path, f"a second bone named {bone.name}", line))
        bones[bone.name.lower()] = bone
        check_tree(path, len(bones), 1, line)
    return _depth_first(path, bones, sections["hierarchy"]), radians


def _fields(entries: list[Entry]) -> dict[str, Entry]:
    return {words[0].lower(): (line, words[1:]) for line, words in entries}


def _blocks(path: Path, entries: list[Entry]) -> list[tuple[int, list[Entry]]]:
    blocks: list[tuple[int, list[Entry]]] = []
    inside = False
    for line, words in entries:
        key = words[0].lower()
        if inside == (key == "begin"):
            cause = "begin inside a bone: an end is missing above" if inside else f"expected begin, not {shown(key)}"
            raise FootworkError(at(path, cause, line))
        if key == "begin":
            blocks.append((line, []))
        blocks[-1][1].append((line, words))
        inside = key != "end"
    if inside:
        raise FootworkError(at(path, "this bone has no end", blocks[-1][0]))
    return blocks


def _root(path: Path, fields: dict[str, Entry], radians: bool) -> Bone:
    position_line, position = fields.get("position", (1, ["0"] * 3))
    angle_line, angles = fields.get("orientation", (1, ["0"] * 3))
    turn = numbers(path, angle_line, "orientation", " ".join(angles), 3)
    order_line, order = fields.get("axis", (1, ["xyz"]))
    return Bone(
        "root",
        np.array(numbers(path, position_line, "position", " ".join(position), 3)),
        _frame(path, order_line, turn, "".join(order), radians),
        _freedoms(path, *fields.get("order", (1, list(FREEDOMS[:6])))),
    )


def _bone(path: Path, line: int, fields: dict[str, Entry], radians: bool) -> Bone:
    for needed in ("name", "direction", "length"):
        if needed not in fields or not fields[needed][1]:
            raise FootworkError(at(path, f"this bone has no {needed}", line))
    direction, length = (
        np.array(numbers(path, fields[key][0], key, " ".join(fields[key][1]), count))
        for key, count in (("direction", 3), ("length", 1))
    )
    axis_line, axis = fields.get("axis", (line, ["0"] * 3))
    order = axis.pop() if axis and axis[-1].isalpha() else "xyz"
    return Bone(
        fields["name"][1][0],
        direction / (np.linalg.norm(direction) or 1) * length,
        _frame(path, axis_line, numbers(path, axis_line, "axis", " ".join(axis), 3), order, radians),
        _freedoms(path, *fields.get("dof", (line, []))),
    )


def _frame(path: Path, line: int, angles: list[float], order: str, radians: bool) -> Floats:
    """`angles` are about X, Y and Z; `order` is the order in which they act."""
    if sorted(order.lower()) != ["x", "y", "z"]:
        raise FootworkError(at(path, f"the axis order must be XYZ, ZYX or the like, not {shown(order)}", line))
    axes = ["xyz".index(letter) for letter in reversed(order.lower())]
    return euler_turns(axes, (np.degrees(angles) if radians else np.array(angles))[axes, None])[:, 0]


def _freedoms(path: Path, line: int, words: list[str]) -> list[str]:
    for word in words:
        if word.lower() not in FREEDOMS:
            raise FootworkError(at(path, f"unknown freedom {shown(word)}; choose from {', '.join(FREEDOMS)}", line))
    return [word.lower() for word in words]


def _depth_first(path: Path, bones: dict[str, Bone], entries: list[Entry]) -> list[Bone]:
    children: dict[str, list[str]] = defaultdict(list)
    lines = {"root": entries[0][0]}
    for line, words in entries:
        parent, *named = (word.lower() for word in words)
        if parent in ("begin", "end") and not named:
            continue
        for name in (parent, *named):
            if name not in bones:
                raise FootworkError(at(path, f"the hierarchy names {shown(name)}, which is not a bone", line))
        for name in named:
            if name in lines:
                raise FootworkError(at(path, f"{name} cannot hang from {parent}: it has its place already", line))
            lines[name] = line
        children[parent] += named
    ordered: dict[str, Bone] = {}
    waiting = [("root", -1, 1)]
    while waiting:
        name, above, depth = waiting.pop()
        check_tree(path, 1, depth, lines[name])
        waiting += [(child, len(ordered), depth + 1) for child in reversed(children[name])]
        ordered[name] = bones[name]
        ordered[name].parent = above
    for name in bones:
        if name not in ordered:
            raise FootworkError(at(path, f"the hierarchy does not join {name} to the root", entries[-1][0]))
    return list(ordered.values())
