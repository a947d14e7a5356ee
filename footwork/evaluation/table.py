"""The results as rows of text, and as JSON."""

import json
import math
from collections.abc import Sequence

from .figures import FIGURES
from .results import Result


def title(result: Result) -> str:
    """A name with whatever cannot be printed in it replaced."""
    name = "".join(letter if letter.isprintable() else "?" for letter in result.name)
    return f"{name} (mocap)" if result.kind == "mocap" else name


def sections(results: Sequence[Result]) -> dict[str, list[str]]:
    """For each course, the keys of its figures. The controllers settle which there are."""
    keys: dict[str, set[str]] = {}
    for figures in (result.figures for result in results if result.kind == "controller"):
        keys |= {course: keys.get(course, set()) | set(found) for course, found in figures.items()}
    courses = sorted(keys, key=lambda course: course == "cost")
    return {course: [key for key in FIGURES if key in keys[course]] for course in courses}


def cell(value: float | None) -> str:
    if value is None:
        return ""
    return "failed" if math.isnan(value) else f"{value:.{3 if 0.0005 < value < 0.1 else 2 if value < 10 else 1}f}"


def as_text(results: Sequence[Result]) -> str:
    rows = [["", *map(title, results)]]
    for course, keys in sections(results).items():
        rows.append([course, *[""] * len(results)])
        rows += [[f"  {FIGURES[key].label}", *(cell(each.figure(course, key)) for each in results)] for key in keys]
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return "\n".join("  ".join([label.ljust(first), *map(str.rjust, cells, widths)]).rstrip() for label, *cells in rows)


def as_json(results: Sequence[Result]) -> str:
    """A list with an entry for each result. A figure that the character failed to earn is null."""
    entries = []
    for result in results:
        figures = {
            course: {key: None if math.isnan(value) else round(float(value), 4) for key, value in found.items()}
            for course, found in result.figures.items()
        }
        entries.append({"name": result.name, "kind": result.kind, "figures": figures})
    return json.dumps(entries, indent=2)
