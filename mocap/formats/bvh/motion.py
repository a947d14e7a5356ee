"""The MOTION half of a BVH file: the frame rate and the table of values."""

import re
from pathlib import Path

import numpy as np

from mocap.base.arrays import Floats, Ints
from mocap.base.errors import FootworkError, at, shown
from mocap.base.numerals import MAX_VALUE, is_number, plain_numbers, without_comments
from mocap.formats.limits import MAX_FRAMES

DEFAULT_FPS = 30.0
_FIELD = re.compile(
    r"(?:\s|(?:#|//).*)*+(frames|frame[^\S\n]*_?time)[^\S\n]*[:=]?[^\S\n]*([^\s#]*)(?:[^\S\n]+s(?:ec\w*)?\b)?",
    re.IGNORECASE,
)


def read_motion(path: Path, text: str, start: int, width: int, notes: list[str]) -> tuple[Floats, float]:
    """The rows (frames, width) that follow `start`, with NaN where a value is missing, and the frames a second."""
    line = text.count("\n", 0, start) + 1
    fields: dict[bool, tuple[str, int]] = {}
    while found := _FIELD.match(text, start):
        line += found[0].count("\n")
        fields[found[1].lower() == "frames"], start = (found[2], line), found.end()
    if not fields:
        raise FootworkError(at(path, "MOTION is not followed by Frames and Frame Time", line))
    count_word, count_line = fields.get(True, (None, line))
    stated = None if count_word is None else _count(path, count_word, count_line)
    fps = _rate(path, *fields.get(False, ("", line)), notes)
    body = text[start:]
    if width == 0:
        raise FootworkError(at(path, "no joint has any CHANNELS", count_line))
    rows = _tidy_rows(body, width)
    if rows is None:
        rows = _untidy_rows(path, body, line, width, stated, notes)
    if len(rows) == 0:
        notes.append(at(path, "has a skeleton but no frames", count_line))
    elif stated != len(rows):
        said = "Frames is missing" if stated is None else f"Frames says {stated}"
        notes.append(at(path, f"{said}, but {len(rows)} whole rows follow; read {len(rows)}", count_line))
    return rows, fps


def _count(path: Path, word: str, line: int) -> int:
    if not is_number(word):
        raise FootworkError(at(path, f"Frames needs a whole number, not {shown(word)}", line))
    if not (0 <= float(word) <= MAX_FRAMES and float(word).is_integer()):
        raise FootworkError(at(path, f"implausible frame count {shown(word)}: the limit is {MAX_FRAMES:,}", line))
    return int(float(word))


def _rate(path: Path, word: str, line: int, notes: list[str]) -> float:
    top, _, bottom = plain_numbers(word).rstrip("s").partition("/")
    if word and not (is_number(top) and is_number(bottom or "1")):
        raise FootworkError(at(path, f"Frame Time needs a number of seconds, not {shown(word)}", line))
    seconds = float(top or 0) / (float(bottom or 1) or np.inf)
    if 1e-5 <= seconds < 10:
        return 1 / seconds
    if 10 <= seconds <= 1000 and seconds.is_integer():
        notes.append(at(path, f"Frame Time is {word}, too long for a frame; taken as {word} frames a second", line))
        return seconds
    notes.append(at(path, f"Frame Time is {word or 'missing'}; assumed {DEFAULT_FPS:g} frames a second", line))
    return DEFAULT_FPS


def _tidy_rows(body: str, width: int) -> Floats | None:
    """The usual file, a row of plain finite numbers to a line, read at the speed of C. None for any other."""
    if not body or body.isspace():
        return np.zeros((0, width))
    try:
        rows = np.loadtxt(body.split("\n"), comments=None, ndmin=2)
    except ValueError:
        return None
    return rows if rows.shape[1] == width and rows.min() >= -MAX_VALUE and rows.max() <= MAX_VALUE else None


def _untidy_rows(path: Path, body: str, first_line: int, width: int, stated: int | None, notes: list[str]) -> Floats:
    lines = plain_numbers(without_comments(body)).split("\n")
    values: list[Floats] = []
    places: list[int] = []
    total, cut = 0, False
    for place, line in enumerate(lines, first_line):
        words = line.split()
        if words and place == first_line + len(lines) - 1 and re.fullmatch(r"[-+.]*|[-+.\d]+[eE][-+]?", words[-1]):
            words, cut = words[:-1], True
        try:
            row = np.array(words, float)
        except ValueError:
            if stated is not None and total == stated * width and not is_number(words[0]):
                notes.append(at(path, f"ignored what follows the last row: {shown(line)}", place))
                break
            word = next(word for word in words if not is_number(word))
            raise FootworkError(at(path, f"{shown(word)} is not a number", place)) from None
        if words or cut:
            values.append(row)
            places.append(place)
            total += len(row)
    if not values:
        return np.zeros((0, width))
    starts = _row_starts(path, np.array([len(row) for row in values]), places, width, stated)
    if total % width or (cut and not len(values[-1])):
        notes.append(at(path, "the file stops inside the last row, which was dropped", starts[-1]))
    rows = np.concatenate(values)[: total - total % width].reshape(-1, width)
    missing = ~(np.abs(rows) <= MAX_VALUE)
    if missing.any():
        gaps = np.flatnonzero(missing.any(axis=1))
        if missing.all():
            raise FootworkError(at(path, "no row holds a finite number", starts[0]))
        cause = f"values are missing (nan) in {len(gaps)} of {len(rows)} frames; filled from the frames around"
        notes.append(at(path, cause, starts[gaps[0]]))
        rows[missing] = np.nan
    return rows


def _row_starts(path: Path, counts: Ints, places: list[int], width: int, stated: int | None) -> list[int]:
    """The line on which each row starts, given how many values each line holds. Only the last row may be short."""
    ends = np.cumsum(counts)
    if ends[-1] == (stated or 0) * width and width not in counts[:-1] and (len(counts) != stated or stated == 1):
        return [places[index] for index in np.searchsorted(ends, np.arange(0, ends[-1], width), "right")]
    wrapped = width not in counts and len(counts) != stated and width in ends
    starts, held = [], 0
    for count, place in zip(counts, places, strict=True):
        if held and (held + count > width or not wrapped):
            break
        if not held:
            starts.append(place)
        held += count
        if held > width:
            break
        held %= width
    else:
        if len(starts) > 1 or not held or stated != 1:
            return starts
    raise FootworkError(at(path, f"the row has {held} values, {width} expected", starts[-1]))
