"""Acclaim motion files. Each bone becomes a joint at the bone's start, with the bone's name."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from mocap.base import rotations as rot
from mocap.base.arrays import Floats
from mocap.base.errors import FootworkError, at, shown
from mocap.base.numerals import MAX_VALUE, is_number, numbers, plain_numbers, without_comments
from mocap.base.text import read_text
from mocap.clip import Clip
from mocap.skeleton import Skeleton

from .asf import Bone, find_asf, read_asf
from .kinematics import euler_turns, world_poses
from .limits import check_length

DEFAULT_FPS = 120.0


@dataclass
class _Track:
    """What the file says of one bone: the frames that name it, and all their values in a row."""

    width: int
    frames: list[int] = field(default_factory=list)
    values: list[float] = field(default_factory=list)


def read_amc(path: Path) -> Clip:
    text = read_text(path)
    asf = find_asf(path, text)
    bones, radians = read_asf(asf)
    notes: list[str] = []
    tracks = {bone.name.lower(): _Track(len(bone.freedoms)) for bone in bones}
    settings, starts = _scan(path, asf, text, tracks, notes)
    count = _whole_frames(path, tracks, starts, "fully-specified" in settings, notes)
    check_length(path, count, len(bones))
    radians = "radians" in settings or (radians and "degrees" not in settings)
    tables = _tables(path, tracks, count, starts, "fully-specified" in settings, notes)
    parents = np.array([bone.parent for bone in bones])
    spans = np.array([bone.span for bone in bones], np.float32)
    offsets = np.where(parents[:, None] > 0, spans[parents], np.float32(0))
    tips = np.where(np.isin(np.arange(len(bones)), parents)[:, None], np.float32(0), spans)
    offsets[0] = spans[0]
    shifts = np.repeat(offsets[:, :, None], count, axis=2)
    turns = np.empty((len(bones), 4, count), np.float32)
    for joint, (bone, table) in enumerate(zip(bones, tables, strict=True)):
        turns[joint] = _move(bone, table, radians, shifts[joint])
    if any("l" in bone.freedoms for bone in bones):
        notes.append(at(asf, "its bones' changes of length (dof l) were ignored"))
    skeleton = Skeleton(tuple(bone.name for bone in bones), parents, offsets, tips)
    fps = _rate(path, settings, notes)
    return Clip(path.stem, skeleton, world_poses(parents, shifts, turns), fps, notes=tuple(notes))


def _scan(
    path: Path, asf: Path, text: str, tracks: dict[str, _Track], notes: list[str]
) -> tuple[dict[str, tuple[int, str]], list[int]]:
    """Fill the tracks. Gives the `:KEYWORD` lines by keyword, and the line on which each frame starts."""
    settings: dict[str, tuple[int, str]] = {}
    starts: list[int] = []
    labels: list[int] = []
    lines = without_comments(text).rstrip().lower().split("\n")
    for line, content in enumerate(lines, 1):
        if not (words := content.split()):
            continue
        name, track = words[0], tracks.get(words[0])
        if track is not None and starts:
            values = _values(words[1:])
            if values is None or len(values) != track.width:
                if line == len(lines) and len(values or ()) < track.width:
                    break
                cause = f"{name} needs {track.width} numbers by {asf.name}, not {shown(' '.join(words[1:]))}"
                raise FootworkError(at(path, cause, line))
            if track.frames and track.frames[-1] == len(starts) - 1:
                raise FootworkError(at(path, f"{name} comes twice in one frame: a frame number is missing", line))
            track.frames.append(len(starts) - 1)
            track.values += values
        elif name.isdecimal() and len(words) == 1 and len(name) < 16:
            starts.append(line)
            labels.append(int(name))
        elif name.startswith(":"):
            settings[name[1:]] = (line, " ".join(words[1:]))
        elif track is not None:
            raise FootworkError(at(path, f"{name} comes before the first frame number", line))
        elif starts and not (line == len(lines) and len(words) == 1):
            raise FootworkError(at(path, f"{shown(name)} is not a bone of {asf.name}", line))
    if not starts and not settings:
        raise FootworkError(at(path, f"no numbered frames: this is not AMC (it starts {shown(text)})", 1))
    jumps = [frame for frame in range(1, len(labels)) if labels[frame] != labels[frame - 1] + 1]
    if jumps and (jumps[0] < len(labels) - 1 or starts[-1] < len(lines)):
        cause = f"the frame numbers jump from {labels[jumps[0] - 1]} to {labels[jumps[0]]}; read the frames in order"
        notes.append(at(path, cause, starts[jumps[0]]))
    return settings, starts


def _values(words: list[str]) -> list[float] | None:
    try:
        return list(map(float, words))
    except ValueError:
        words = plain_numbers(" ".join(words)).split()
        return list(map(float, words)) if all(map(is_number, words)) else None


def _whole_frames(path: Path, tracks: dict[str, _Track], starts: list[int], full: bool, notes: list[str]) -> int:
    """How many frames to keep: all but a last one that names fewer bones than it should."""
    named = np.bincount([frame for track in tracks.values() for frame in track.frames[-3:]] or [0], None, len(starts))
    count = len(starts)
    if count and (named[-1] == 0 or (count > 1 and named[-1] < named[-2] and (full or named[-2] == named.max()))):
        notes.append(at(path, "the file stops inside the last frame, which was dropped", starts[-1]))
        count -= 1
    if count == 0:
        notes.append(at(path, "has no frames"))
    return count


def _tables(
    path: Path, tracks: dict[str, _Track], count: int, starts: list[int], full: bool, notes: list[str]
) -> list[Floats]:
    """Each bone's values, (freedoms, frames). Unless the file is fully specified, a bone left out holds its last."""
    tables: list[Floats] = []
    absent, gaps = [], np.zeros(count, bool)
    for name, track in tracks.items():
        table = np.zeros((len(starts), track.width))
        if track.frames:
            given = np.reshape(track.values, (len(track.frames), track.width))
            table[:] = np.nan if full else given[np.searchsorted(track.frames[1:], range(len(starts)), "right")]
            table[track.frames] = given
            table[~(np.abs(table) <= MAX_VALUE)] = np.nan
            gaps |= np.isnan(table[:count]).any(axis=1)
        elif track.width and count:
            absent.append(name)
        tables.append(table[:count].T)
    if absent:
        notes.append(at(path, f"has no values for {shown(', '.join(absent))}; left at rest", starts[0]))
    if gaps.any():
        cause = f"values are missing in {gaps.sum()} of {count} frames; filled from the frames around"
        notes.append(at(path, cause, starts[gaps.argmax()]))
    return tables


def _move(bone: Bone, table: Floats, radians: bool, shift: Floats) -> Floats:
    """Add the bone's translations to `shift` (3, frames), and give its turns (4, frames). Freedoms act in order."""
    axes = rot.to_matrix(bone.frame)
    angles: list[int] = []
    for row, freedom in enumerate(bone.freedoms):
        if freedom.startswith("r"):
            angles.insert(0, row)
        elif freedom.startswith("t"):
            along = (axes if bone.parent >= 0 else np.eye(3))[:, "xyz".index(freedom[1])]
            shift += along[:, None] * table[row]
    degrees = np.degrees(table[angles]) if radians else table[angles]
    turns = euler_turns(["xyz".index(bone.freedoms[row][1]) for row in angles], degrees)
    turns[:3] = axes @ turns[:3]
    return turns


def _rate(path: Path, settings: dict[str, tuple[int, str]], notes: list[str]) -> float:
    if "samples-per-second" in settings:
        line, value = settings["samples-per-second"]
        if (fps := numbers(path, line, ":SAMPLES-PER-SECOND", value, 1)[0]) >= 0.1:
            return fps
    notes.append(at(path, f"gives no frame rate; assumed {DEFAULT_FPS:g} frames a second"))
    return DEFAULT_FPS
