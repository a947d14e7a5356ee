"""The results as rows of text, and as JSON."""

import json
import math
from collections.abc import Sequence

from .results import CROWD, Result

LABELS = {
    "success_percent": "successes, %",
    "clips": "clips",
    "joint_error_cm": "joint error, cm",
    "depth_error_cm": "worst depth error, cm",
    "start_s": "start, s",
    "turn_s": "turn, s",
    "stop_s": "stop, s",
    "path_error_cm": "path error, cm",
    "worst_path_error_cm": "worst path error, cm",
    "speed_error_percent": "speed error, %",
    "facing_error_deg": "facing error, degrees",
    "speed_m_s": "speed, m/s",
    "lengths_s": "body lengths a second",
    "cadence_hz": "footfalls a second",
    "liveliness_cm_s": "liveliness, cm/s",
    "swing_deg": "swing of the limbs, degrees",
    "style_miss_deg": "from the style's clips, degrees",
    "imbalance_deg": "imbalance, degrees",
    "bank_share": "share of a bank that the trunk takes",
    "skate_cm_s": "skate, cm/s",
    "sink_cm": "sink, cm",
    "jitter_mm": "jitter, mm",
    "pop_mm": "pop, mm",
    "step_ms": "step, ms",
    "crowd_step_ms": f"step, each of {CROWD}, ms",
    "size_mb": "file, MB",
}


def title(result: Result) -> str:
    """A name with whatever cannot be printed in it replaced."""
    name = "".join(letter if letter.isprintable() else "?" for letter in result.name)
    return f"{name} (mocap)" if result.kind == "mocap" else name


def sections(results: Sequence[Result]) -> dict[str, list[list[str]]]:
    """For each course its rows: a label, then a cell for each result. The controllers settle which there are."""
    keys: dict[str, set[str]] = {}
    for figures in (result.figures for result in results if result.kind == "controller"):
        keys |= {course: keys.get(course, set()) | set(found) for course, found in figures.items()}
    return {
        course: [
            [label, *(_cell(result.figures.get(course, {}).get(key)) for result in results)]
            for key, label in LABELS.items()
            if key in keys[course]
        ]
        for course in sorted(keys, key=lambda course: course == "cost")
    }


def _cell(value: float | None) -> str:
    if value is None:
        return ""
    return "failed" if math.isnan(value) else f"{value:.{3 if 0.0005 < value < 0.1 else 2 if value < 10 else 1}f}"


def as_text(results: Sequence[Result]) -> str:
    rows = [["", *map(title, results)]]
    for course, section in sections(results).items():
        rows += [[course, *[""] * len(results)], *([f"  {label}", *cells] for label, *cells in section)]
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
