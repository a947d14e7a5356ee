"""The HTML that the reports share. A page needs no other file."""

from collections.abc import Iterable, Sequence
from html import escape
from pathlib import Path
from typing import NamedTuple

from mocap.base.files import atomic

MOST_COLUMNS = 6  # that fit a phone, with prose as two. A table with more is shown there as a list of rows

Section = tuple[str, str, Iterable[str]]  # a heading, a note and items, all as HTML

_STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; color: #1c2128; background: #fff; max-width: 1080px; margin: 2em auto;
  padding: 0 1em; overflow-wrap: anywhere; }
h2 { border-bottom: 1px solid #ddd; margin-top: 1.6em; }
h3 { margin: 0.8em 0 0; font-size: 15px; }
ul { margin: 0; padding-left: 1.4em; }
.grid { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(440px, 100%), 1fr)); gap: 16px 32px;
  align-items: start; }
.wide, .many { grid-column: 1 / -1; }
figure { margin: 0; font-size: 13px; }
canvas { width: 100%; touch-action: pan-y; }
select { font: inherit; font-size: 13px; width: 100%; padding: 4px 0; }
code { display: block; margin: 4px 0 12px; padding: 8px; background: #f0f2f4; font-size: 13px; user-select: all; }
.plot { display: block; width: calc(100% - 88px); margin: 10px 20px 26px 68px; font-size: 12px; fill: #444; }
svg { overflow: visible; }
polyline { fill: none; stroke-linejoin: round; vector-effect: non-scaling-stroke; }
.key { display: inline-block; margin-right: 1.2em; font-size: 13px; }
.key svg { width: 32px; height: 12px; margin-right: 5px; vertical-align: -1px; }
.table { overflow-x: auto; }
table { border-collapse: collapse; width: 100%; font-size: 13px; font-variant-numeric: tabular-nums; }
td, th { padding: 2px 5px; text-align: right; vertical-align: top; border-bottom: 1px solid #eee; }
td { white-space: nowrap; }
th { overflow-wrap: break-word; }
th:first-child { text-align: left; padding-left: 0; }
tbody th { font-weight: normal; }
.name { overflow-wrap: anywhere; min-width: 3.7em; }
.text { text-align: left; white-space: normal; }
.better { font-weight: bold; background: #dff3e4; white-space: normal; overflow-wrap: normal; }
.better::before { content: "✓ "; }
@media (max-width: 760px) {
  td, th { padding: 2px 3px; }
  .many thead { display: none; }
  .many tr { display: flex; flex-wrap: wrap; gap: 0 14px; padding: 4px 0; border-bottom: 1px solid #eee; }
  .many th { width: 100%; font-weight: bold; }
  .many th, .many td { border: 0; padding: 0; white-space: normal; text-align: left; }
  .many td::before { content: attr(data-head) ": "; color: #666; }
  .many .better::before { content: attr(data-head) ": ✓ "; }
  .many td:empty { display: none; }
}
"""


class Cell(NamedTuple):
    text: str
    kind: str = ""  # "name" may break anywhere, "text" is prose, and "better" is ticked
    fill: str = ""


def write_sections(title: str, source: str, sections: Iterable[Section], path: Path) -> None:
    """`source` is HTML that says what the page was made from. A section with no items is left out."""
    body = "".join(
        f'<h2>{heading}</h2><p>{note}</p><div class="grid">{content}</div>\n'
        for heading, note, items in sections
        if (content := "\n".join(items))
    )
    head = f'<meta charset="utf-8"/><meta name="viewport" content="width=device-width"/><title>{title}</title>'
    page = f'<head>{head}<style>{_STYLE}</style></head><body><h1>{title}</h1><div id="source">{source}</div>\n{body}'
    with atomic(path) as scratch:
        scratch.write_text(f'<!DOCTYPE html>\n<html lang="en">{page}</body></html>\n', "utf-8", "backslashreplace")


def wide(html: str) -> str:
    """An item that takes a whole row."""
    return f'<div class="wide">{html}</div>'


def bullets(lines: Iterable[str]) -> str:
    return "<ul>" + "".join(f"<li>{escape(line)}</li>" for line in lines) + "</ul>"


def table(heads: Sequence[str | Cell], rows: Iterable[Sequence[object]], title: str = "", note: str = "") -> str:
    """All is given as plain text. A row's first cell is its heading."""
    columns, lines = [_as_cell(head) for head in heads], []
    for row in rows:
        first, *rest = map(_as_cell, row)
        cells = (_html("td", cell, head.text) for cell, head in zip(rest, columns[1:], strict=True))
        lines.append(f"<tr>{_html('th', first)}{''.join(cells)}</tr>")
    top = "".join(_html("th", head) for head in columns)
    caption = f"<figcaption><h3>{escape(title)}</h3>{escape(note)}</figcaption>" * bool(title)
    prose = sum(head.kind == "text" for head in columns)
    kind = "table many" if len(columns) + prose > MOST_COLUMNS else "table"
    content = f"<table><thead><tr>{top}</tr></thead><tbody>{''.join(lines)}</tbody></table>"
    return f'<figure class="{kind}">{caption}{content}</figure>'


def _as_cell(value: object) -> Cell:
    return value if isinstance(value, Cell) else Cell(str(value))


def _html(tag: str, cell: Cell, head: str = "") -> str:
    given = {"class": cell.kind, "data-head": head, "style": cell.fill and f"background: {cell.fill}"}
    attributes = "".join(f' {name}="{escape(value)}"' for name, value in given.items() if value)
    return f"<{tag}{attributes}>{escape(cell.text)}</{tag}>"
