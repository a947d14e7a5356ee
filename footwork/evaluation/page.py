"""The results as one page, which needs no other file and runs no script."""

from collections.abc import Iterable, Iterator, Sequence
from html import escape
from pathlib import Path

import numpy as np

from mocap.base.files import atomic
from mocap.base.series import speed
from mocap.clip import FPS

from . import plots
from .results import Result
from .table import sections, title

_STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; color: #1c2128; background: #fff; max-width: 1080px; margin: 2em auto;
  padding: 0 1em; overflow-wrap: break-word; }
h2 { border-bottom: 1px solid #ddd; margin-top: 1.6em; }
.grid { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(440px, 100%), 1fr)); gap: 12px 32px;
  align-items: start; }
.wide { grid-column: 1 / -1; font-size: 13px; }
figure { margin: 0; overflow-x: auto; }
canvas { width: 100%; touch-action: pan-y; } select { font: inherit; max-width: 100%; margin-bottom: 8px; }
figcaption { font-size: 13px; } svg { width: 100%; font-size: 11px; fill: #555; }
table { border-collapse: collapse; width: 100%; font-size: 13px; font-variant-numeric: tabular-nums; }
caption { text-align: left; font-weight: bold; font-size: 15px; }
td, th { padding: 2px 6px; text-align: right; border-bottom: 1px solid #eee; }
th:first-child { text-align: left; font-weight: normal; padding-left: 0; white-space: nowrap; }
td { white-space: nowrap; } .key { margin-right: 1.5em; border-left: 14px solid; padding-left: 6px; }
"""


def write_page(results: Sequence[Result], path: Path) -> None:
    controllers = [result for result in results if result.takes]
    keys = "".join(key(title(result), plots.colour(index)) for index, result in enumerate(controllers))
    parts = (
        ("Figures", "Read skate beside liveliness: a frozen pose does not skate.", _tables(results)),
        ("Paths and speeds", f"{keys} Grey is what was asked.", _ways(controllers) if controllers else ()),
        ("Footfalls", "A bar is a foot on the ground, from a stand to a stand.", _footfalls(controllers)),
        ("Expert weights", "A line is an expert, from a stand to a stand.", _experts(controllers)),
    )
    write_sections("Footwork evaluation", parts, path)


def key(text: str, colour: str) -> str:
    return f'<span class="key" style="border-color: {colour}">{escape(text)}</span>'


def write_sections(name: str, parts: Iterable[tuple[str, str, Iterable[str]]], path: Path) -> None:
    """Each part is a heading, a note and items, all as HTML. One with no items is left out."""
    body = "".join(
        f'<h2>{heading}</h2><p>{note}</p><div class="grid">{content}</div>\n'
        for heading, note, items in parts
        if (content := "\n".join(items))
    )
    head = f'<meta charset="utf-8"/><meta name="viewport" content="width=device-width"/><title>{name}</title>'
    page = f"<head>{head}<style>{_STYLE}</style></head><body><h1>{name}</h1>\n{body}</body>"
    with atomic(path) as scratch:
        scratch.write_text(f'<!DOCTYPE html>\n<html lang="en">{page}</html>\n', "utf-8", "backslashreplace")


def table(caption: str, heads: Iterable[str], rows: Iterable[Sequence[object]]) -> str:
    """All is given as plain text. A row's first cell is its heading."""
    top = "".join(f"<th>{escape(head).replace('/', '/<wbr/>')}</th>" for head in heads)
    cells = ([escape(str(cell)) for cell in row] for row in rows)
    lines = "".join(f"<tr><th>{label}</th><td>{'</td><td>'.join(rest)}</td></tr>" for label, *rest in cells)
    return f"<figure><table><caption>{escape(caption)}</caption><tr>{top}</tr>{lines}</table></figure>"


def _tables(results: Sequence[Result]) -> Iterator[str]:
    for course, rows in sections(results).items():
        yield table(course, ["", *map(title, results)], rows)


def _ways(results: Sequence[Result]) -> Iterator[str]:
    speeds = []
    for name in ("path", "turns", "strafe", "hills"):
        courses = [result.takes[name][0].course for result in results]
        tracks = [result.takes[name][1].path() for result in results]
        if paths := [course.path for course in courses if course.path is not None]:
            yield plots.tracks(f"{name}, from above", tracks, paths)
            continue
        asked = [
            np.concatenate([np.tile(each.velocity, (round(each.seconds * FPS), 1)) for each in course.stretches])
            for course in courses
        ]
        yield plots.tracks(f"{name}, from above", tracks, [np.cumsum(each, axis=0)[::6] / FPS for each in asked])
        guides = [np.linalg.norm(each, axis=1) for each in asked]
        speeds.append(plots.curves(f"{name}, speed", [speed(track, FPS) for track in tracks], "m/s", guides))
    yield from speeds


def _footfalls(results: Sequence[Result]) -> Iterator[str]:
    for index, result in enumerate(results):
        for name in ("walk", "run"):
            down = result.takes[name][1].footfalls()
            yield plots.footfalls(f"{title(result)}: {name}", down, result.legs, plots.colour(index))


def _experts(results: Sequence[Result]) -> Iterator[str]:
    for result in results:
        for name in ("walk", "run"):
            if (weights := result.takes[name][0].signals.get("experts")) is not None:
                yield plots.curves(f"{title(result)}: {name}", list(weights.T))
