"""Small tables as people and spreadsheets save them: any usual separator, decimal mark, title and column order."""

import csv
import difflib
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from .errors import FootworkError, at, shown, warn
from .numerals import is_number
from .text import read_text

_SEPARATORS = ("\t", ";", ",", "|", " ")
_TITLE = re.compile(r"[#\s]*([a-z]+(?:[ _][xyz]\b)?)[\s_(\[/]*(.*?)[\s)\]]*")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}(?:([., '])\d{3})(?:\1\d{3})*(?:(?!\1)([.,])\d+)?")
_COMMENT = re.compile(r"\s*(?:```|//|#(?![A-Z/0]+[!?]|N/A|#+[\t;,|]))")  # but not a spreadsheet's #VALUE! or #####
_HEADER_WITHIN = 50  # lines
_MISSPELT = {False: 0.6, True: 0.7}  # how alike an unknown title must be to a missing one, by whether a table is exact


@dataclass(frozen=True)
class Column:
    name: str
    units: tuple[str, ...] = ()  # the spellings of its unit that a title may add, the usual one first
    required: bool = True


@dataclass(frozen=True)
class Row:
    path: Path
    line: int
    cells: Mapping[str, str]  # by column; empty where the file has nothing
    decimal_marks: str  # those that the file is seen to use

    def error(self, cause: str) -> FootworkError:
        return FootworkError(at(self.path, cause, self.line))

    def number(self, column: str) -> float:
        text = self.cells[column]
        grouped = _GROUPED.fullmatch(text)
        if grouped and (grouped[2] or grouped[1] in " '" or text.count(grouped[1]) > 1):
            text = text.replace(grouped[1], "")
        elif grouped and grouped[1] not in self.decimal_marks:
            whole = text.replace(grouped[1], "")
            raise self.error(f"{column} {text} is ambiguous: write {whole}, or {text}0 if it is a decimal")
        text = text.replace(",", ".")
        if not (is_number(text) and math.isfinite(float(text))):
            raise self.error(f"{column} needs a finite number, not {shown(self.cells[column])}")
        return float(text)


def read_table(path: Path, columns: Sequence[Column], exact: bool = False, max_bytes: int = 64 << 20) -> list[Row]:
    """The rows under the header. Without a header, the columns are taken in the order given.

    `exact` is for a table that may hold any columns of the user's own, such as `frame_time` beside `frame`. It needs a
    header with two or more of ours, and each title must be a whole name.
    """
    lines = read_text(path, max_bytes).replace("\u2212", "-").split("\n")
    start, separator, names = _header(path, lines, columns, exact)
    found: list[tuple[int, dict[str, str]]] = []
    reader = csv.reader(_spaced(lines[start:], separator), delimiter=separator, skipinitialspace=True)
    try:
        for record in reader:
            cells, line = [" ".join(cell.split()) for cell in record], start + reader.line_num
            if not any(cells) or _names(cells, columns, exact)[: len(names)] == names:
                continue
            if any(cells[len(names) :]):
                hint = "; with decimal commas, separate the columns by semicolons" if separator == "," else ""
                raise FootworkError(at(path, f"{len(cells)} values, but {len(names)} columns{hint}", line))
            named = dict(zip(names, cells, strict=False))
            if not found and _gives_units(named, columns):
                continue
            found.append((line, {column.name: _bare(named.get(column.name, ""), column) for column in columns}))
    except csv.Error as error:
        raise FootworkError(at(path, f"cannot be read as a table: {error}", start + reader.line_num)) from None
    marks = _decimal_marks([cell for _, cells in found for cell in cells.values()], separator)
    return [Row(path, line, cells, marks) for line, cells in found]


def _spaced(lines: Sequence[str], separator: str) -> list[str]:
    """The lines as `csv` wants them, with comments blanked."""
    kept = ("" if _COMMENT.match(line) else line for line in lines)
    return [(" ".join(line.split()) if separator == " " else line) + "\n" for line in kept]


def _cells(line: str, separator: str) -> list[str]:
    record = next(csv.reader(_spaced([line[:10_000].lstrip("#")], separator), delimiter=separator), [])
    return [cell.strip().strip("\"'") for cell in record]


def _names(titles: Sequence[str], columns: Sequence[Column], exact: bool) -> list[str]:
    """Which column each title names: `VX (m/s)` names vx. Empty for one that is not ours."""
    known = {column.name for column in columns}
    if exact:
        names = ["_".join(title.lower().split("(")[0].replace("-", " ").split()) for title in titles]
    else:
        names = [re.sub("[ _]", "", found[1]) if (found := _TITLE.fullmatch(title.lower())) else "" for title in titles]
        names = [next((own for own in known if own.replace("_", "") == name), "") for name in names]
    return [name if name in known else "" for name in names]


def _header(path: Path, lines: Sequence[str], columns: Sequence[Column], exact: bool) -> tuple[int, str, list[str]]:
    """How many lines come before the data, the separator, and the name of each column of the file."""
    required = [column.name for column in columns if column.required]
    expected = ",".join(column.name for column in columns)
    nearest: tuple[int, list[str]] = (0, required)
    for index, line in enumerate(lines[:_HEADER_WITHIN]):
        for separator in _SEPARATORS:
            cells = _cells(line, separator)
            names = _names(cells, columns, exact)
            lacking = [name for name in required if name not in names]
            if not lacking and len(cells) > 1 and (separator != " " or all(names)):
                _check_titles(path, index + 1, cells, names, columns, _MISSPELT[exact])
                if sum(map(bool, names)) > 1:
                    unread = [shown(title) for title, name in zip(cells, names, strict=True) if title and not name]
                    if unread and not exact:
                        warn([at(path, f"{', '.join(unread)} is not read; the columns are {expected}", index + 1)])
                    return index + 1, separator, names
            if lacking and len(lacking) < len(nearest[1]) and len(cells) > 1 and separator != " ":
                nearest = (index + 1, lacking)
            numeric = len(cells) >= len(required) and all(
                is_number(cell.replace(",", ".")) for cell in cells[: len(required)]
            )
            if numeric and not exact and not _COMMENT.match(line):
                if nearest[0]:
                    cause = f"no column is named {' or '.join(nearest[1])}; the columns are {expected}"
                    raise FootworkError(at(path, cause, nearest[0]))
                if any(text.strip(" \t,;") for text in _spaced(lines[:index], ",") if text != "\n"):
                    break
                return index, separator, [column.name for column in columns]
    raise FootworkError(at(path, f"no header row: expected the columns {expected}", nearest[0] or 1))


def _check_titles(
    path: Path, line: int, titles: Sequence[str], names: list[str], columns: Sequence[Column], alike: float
) -> None:
    """Refuse a column given twice, in another unit, or misspelt. Columns of any other name are left."""
    absent = [column.name for column in columns if column.name not in names]
    units = {column.name: column.units for column in columns}
    for title, name in zip(titles, names, strict=True):
        found = _TITLE.fullmatch(title.lower())
        if name and names.count(name) > 1:
            raise FootworkError(at(path, f"two columns are named {name}", line))
        if name and found and found[2] and units[name] and found[2] not in units[name]:
            raise FootworkError(at(path, f"the column {shown(title)} must be in {units[name][0]}", line))
        # Many long words share only an ending, as `direction` does with `action`.
        near = [each for each in absent if len(each) < 6 or title.lower().startswith(each[0])]
        if not name and (meant := difflib.get_close_matches(title.lower(), near, 1, alike)):
            raise FootworkError(at(path, f"unknown column {shown(title)}; did you mean {meant[0]}?", line))


def _gives_units(cells: Mapping[str, str], columns: Sequence[Column]) -> bool:
    """Whether a row only repeats the columns' units, as `s,m/s,m/s` does."""
    return all(cells.get(column.name, "").lower().strip("()[]") in ("", "-", *column.units) for column in columns)


def _bare(cell: str, column: Column) -> str:
    """A cell without the column's own unit after it, or a spreadsheet's quote before it."""
    cell = cell.strip("'")
    for unit in column.units:
        if cell.lower().endswith(unit) and cell[: -len(unit)].rstrip()[-1:].isdigit():
            return cell[: -len(unit)].rstrip()
    return cell


def _decimal_marks(cells: Sequence[str], separator: str) -> str:
    """Which of `.` and `,` to trust as decimal in a number like 1,234, going by the numbers that leave no doubt."""
    seen = ""
    for cell in cells:
        grouped = _GROUPED.fullmatch(cell)
        if grouped:
            seen += grouped[2] or ""
        elif is_number(cell.replace(",", ".")):
            seen += "".join(mark for mark in ".," if mark in cell)
    return "".join(set(seen)) or (".," if separator == ";" else ".")
