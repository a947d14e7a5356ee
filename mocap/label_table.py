"""A clip's labels as a table, with a row for each frame of the file that it came from."""

import csv
import difflib
import re
from pathlib import Path

import numpy as np

from .arrays import Floats, Ints
from .clip import FPS, Clip, Gait, Labels
from .errors import FootworkError, at
from .files import atomic
from .formats.table import Row
from .formats.text import read_text, shown
from .phase import wrapped
from .settings import FEET, GAITS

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


def _header(path: Path, lines: list[str], columns: list[str]) -> tuple[int, str, list[str]]:
    """How many lines come before the data, the separator, and the titles."""
    for number, line in enumerate(lines[:50], 1):
        for separator in ",;\t|":
            cells = next(csv.reader([line[:10_000].lstrip("#")], delimiter=separator, skipinitialspace=True), [])
            titles = ["_".join(cell.lower().split("(")[0].replace("-", " ").split()).strip("'") for cell in cells]
            if "frame" not in titles or len(titles) < 2:
                continue
            for title in titles:
                absent = [column for column in columns if column not in titles]
                if title in columns and titles.count(title) > 1:
                    raise FootworkError(at(path, f"two columns are named {title}", number))
                if title not in columns and (title in FEET or difflib.get_close_matches(title, absent, 1, 0.7)):
                    raise FootworkError(at(path, f"unknown column {shown(title)}; use {','.join(columns)}", number))
            if set(titles) & set(columns[1:]):
                return number, separator, titles
    raise FootworkError(at(path, f"no header row: expected frame, and any of {','.join(columns[1:])}", 1))


def _values(row: Row, feet: list[str]) -> list[float]:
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
    columns, lines = ["frame", "phase", "gait", *FEET[:legs]], read_text(path, 256 << 20).split("\n")
    start, separator, titles = _header(path, lines, columns)
    found: dict[int, list[float]] = {}
    reader = csv.reader(lines[start:], delimiter=separator, skipinitialspace=True)
    try:
        for record in reader:
            cells = [cell.strip().strip("'") for cell in record]
            named = dict.fromkeys(columns, "") | dict(zip(titles, cells, strict=False))
            row = Row(path, start + reader.line_num, named, ".,")
            if not any(cells) or cells[0].startswith(("# ", "//")) or named["frame"].lower() == "frame":
                continue
            if any(cells[len(titles) :]):
                raise row.error(f"{len(cells)} values, but {len(titles)} columns")
            if not (whole := _WHOLE.fullmatch(re.sub(r"[\s']", "", named["frame"]))):
                raise row.error(f"frame needs a whole number, such as 1200, not {shown(named['frame'])}")
            if (frame := int(whole[1])) in found:
                raise row.error(f"frame {frame} is listed twice")
            found[frame] = _values(row, columns[3:])
    except csv.Error as error:
        raise FootworkError(at(path, f"cannot be read as a table: {error}", start + reader.line_num)) from None
    if not found:
        raise FootworkError(at(path, "has no rows under its header", start))
    return np.array(sorted(found)), np.array([found[frame] for frame in sorted(found)], float)
