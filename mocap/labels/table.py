"""A clip's labels as a table, with a row for each frame of the file that it came from."""

import csv
import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from mocap.base.arrays import Floats, Ints
from mocap.base.errors import FootworkError, at, shown
from mocap.base.files import atomic
from mocap.base.table import Column, Row, read_table
from mocap.clip import FPS, Clip, Gait, Labels
from mocap.dataset.settings import FEET, GAITS

from .phase import wrapped

MAX_BYTES = 256 << 20
_WHOLE = re.compile(r"\+?(\d{1,9})(?:[.,](?!000$)0*)?")  # 1.000 could be a thousand
_DOWN = {"1": 1, "true": 1, "yes": 1, "0": 0, "false": 0, "no": 0}


def _at_source_frames(count: int, prepared: Clip) -> Labels:
    """Frames that were dropped are OTHER, with no foot down and the phase of the nearest that was kept."""
    labels, origin = prepared.labels, prepared.origin
    assert origin
    moments = (np.arange(count) / origin.fps - origin.start) * FPS / origin.pace
    kept, moments = (moments > -0.01) & (moments < len(prepared) - 0.02), np.clip(moments, 0, len(prepared) - 1)
    nearest = np.floor(moments + 0.5).astype(int)
    phase = np.interp(moments, np.arange(len(prepared)), np.unwrap(labels.phase.astype(float), period=1))
    gait = np.where(kept, labels.gait[nearest], Gait.OTHER)
    return Labels(labels.contacts[nearest] & kept[:, None], wrapped(phase.round(4)), gait)


def write_labels(source: Clip, prepared: Clip, path: Path) -> None:
    """`source` is the clip as it was read. Times are by its own clock, so that they line up with it in any player."""
    labels = _at_source_frames(len(source), prepared)
    with atomic(path) as scratch, scratch.open("w", newline="", encoding="utf-8") as file:
        table = csv.writer(file, lineterminator="\n")
        table.writerow(["frame", "time", "phase", "gait", *FEET[: labels.contacts.shape[1]]])
        for frame, (phase, gait, feet) in enumerate(zip(labels.phase, labels.gait, labels.contacts, strict=True)):
            time = f"{frame / source.fps:.6f}"
            table.writerow([frame, time, f"{phase:.4f}", Gait(gait).name.lower(), *map(int, feet)])


def _values(row: Row, feet: tuple[str, ...]) -> list[float]:
    gait = row.cells["gait"].lower()
    if gait and gait not in GAITS:
        raise row.error(f"unknown gait {shown(row.cells['gait'])}; choose from {', '.join(GAITS)}")
    values = [row.number("phase") if row.cells["phase"] else np.nan, GAITS.get(gait, np.nan)]
    if values[0] < 0 or values[0] > 1:
        raise row.error(f"phase is in cycles, from 0 to 1, not {values[0]:g}")
    for foot in feet:
        text = row.cells[foot].lower()
        values.append(np.nan if not text else _DOWN[text] if text in _DOWN else row.number(foot))
        if text and values[-1] not in (0, 1):
            raise row.error(f"{foot} needs 0 or 1, not {shown(text)}")
    return values


def read_labels(path: Path, legs: int) -> tuple[Ints, Floats]:
    """The frames listed, in order, and for each its phase, gait and contacts. What the table leaves empty is NaN."""
    columns = [Column("frame"), *(Column(name, required=False) for name in ("phase", "gait", *FEET))]
    found: dict[int, list[float]] = {}
    for row in read_table(path, columns, exact=True, max_bytes=MAX_BYTES):
        if not (whole := _WHOLE.fullmatch(re.sub(r"[\s']", "", row.cells["frame"]))):
            raise row.error(f"frame needs a whole number, such as 1200, not {shown(row.cells['frame'])}")
        if (frame := int(whole[1])) in found:
            raise row.error(f"frame {frame} is listed twice")
        if extra := [foot for foot in FEET[legs:] if row.cells[foot]]:
            raise row.error(f"sets {extra[0]}, but the body has {legs} legs")
        found[frame] = _values(replace(row, decimal_marks=".,"), FEET[:legs])  # no value here reaches a thousand
    if not found:
        raise FootworkError(at(path, "has no rows under its header", 1))
    return np.array(sorted(found)), np.array([found[frame] for frame in sorted(found)], float)
