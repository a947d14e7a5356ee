"""Plots as inline SVG. All text is escaped here."""

from collections.abc import Sequence
from html import escape

import numpy as np

from mocap.base.arrays import Bools, Floats
from mocap.base.series import spans
from mocap.clip import FPS

COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#6a3d9a", "#7f6000", "#222222")
WIDTH, LEFT, TOP, RIGHT, BOTTOM = 520, 70, 8, 12, 24  # pixels


def colour(index: int) -> str:
    return COLOURS[index % len(COLOURS)]


class _Axes:
    """A frame from `low` to `high`, each (x, y), that is `height` pixels tall."""

    def __init__(self, low: Sequence[float], high: Sequence[float], height: float, unit: str) -> None:
        self._low, self._high, self._height = np.array(low, float), np.array(high, float), height
        self._parts: list[str] = []
        for x in _ticks(low[0], high[0], 9) if unit else ():
            self.line(np.array([[x, low[1]], [x, high[1]]]), "#e6e6e6", 1)
            self.mark(x, f"{x:zg} {unit}")

    def _pixels(self, points: Floats) -> Floats:
        share = (points - self._low) / (self._high - self._low)
        return share * [WIDTH - LEFT - RIGHT, -self._height] + [LEFT, TOP + self._height]

    def _text(self, x: float, y: float, text: str, anchor: str) -> None:
        self._parts.append(f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{escape(text)}</text>')

    def label(self, y: float, text: str) -> None:
        self._text(LEFT - 6, self._pixels(np.array([0, y]))[1] + 4, text, "end")

    def rule(self, unit: str) -> None:
        for y in _ticks(min(self._low[1], self._high[1]), max(self._low[1], self._high[1]), self._height / 28):
            self.line(np.array([[self._low[0], y], [self._high[0], y]]), "#e6e6e6", 1)
            self.label(y, f"{y:zg} {unit}")

    def line(self, points: Floats, stroke: str, width: float = 1.5) -> None:
        pairs = " ".join(f"{x:.1f},{y:.1f}" for x, y in self._pixels(points))
        self._parts.append(f'<polyline points="{pairs}" fill="none" stroke="{stroke}" stroke-width="{width}"/>')

    def dot(self, point: Floats) -> None:
        x, y = self._pixels(point)
        self._parts.append(f'<circle cx="{x:.1f}" cy="{y:.1f}" r="3" fill="#000"/>')

    def cell(self, x: float, y: float, text: str, fill: str) -> None:
        """A unit square with text in its middle."""
        (left, top), (right, bottom) = self._pixels(np.array([[x, y + 1], [x + 1, y]]))
        size = f'width="{right - left - 2:.1f}" height="{bottom - top - 2:.1f}"'
        self._parts.append(f'<rect x="{left + 1:.1f}" y="{top + 1:.1f}" {size} fill="{fill}"/>')
        self._text((left + right) / 2, (top + bottom) / 2 + 4, text, "middle")

    def mark(self, x: float, text: str) -> None:
        self._text(self._pixels(np.array([x, 0]))[0], TOP + self._height + 16, text, "middle")

    def figure(self, caption: str, shown: bool = True) -> str:
        box = f'viewBox="0 0 {WIDTH} {TOP + self._height + BOTTOM:.0f}"'
        svg = f'<svg {box} role="img" aria-label="{escape(caption)}">{"".join(self._parts)}</svg>'
        return f"<figure><figcaption>{escape(caption) * shown}</figcaption>{svg}</figure>"


def _ticks(low: float, high: float, most: float) -> Floats:
    """Round numbers between the two."""
    steps = 10 ** np.floor(np.log10((high - low) / most)) * np.array([1, 2, 5, 10])
    step = steps[(steps >= (high - low) / most).argmax()]
    return np.arange(np.ceil(low / step), np.floor(high / step) + 1) * step


def _from_above(points: Floats, height: int) -> _Axes:
    """Room for points on the ground (n, 2), with +Z down the page."""
    pixels = np.array([WIDTH - LEFT - RIGHT, height])
    middle, size = (points.max(axis=0) + points.min(axis=0)) / 2, np.ptp(points, axis=0) + 1
    reach = pixels * [1, -1] * (size / pixels).max() / 2
    axes = _Axes((middle - reach).tolist(), (middle + reach).tolist(), height, "m")
    axes.rule("m")
    return axes


def tracks(caption: str, lines: Sequence[Floats], guides: Sequence[Floats]) -> str:
    """Ways over the ground (n, 2), seen from above, on top of grey `guides`."""
    axes = _from_above(np.concatenate([*lines, *guides]), 280)
    for guide in guides:
        axes.line(guide, "#d0d0d0", 8)
    for index, line in enumerate(lines):
        axes.line(line[::3], colour(index), 1.5 + 3 * (1 - (index + 1) / len(lines)))  # so that none hides another
    return axes.figure(caption)


def curves(caption: str, lines: Sequence[Floats], unit: str = "", guides: Sequence[Floats] = ()) -> str:
    """Values by frame, on top of grey `guides`."""
    values = np.concatenate([*lines, *guides])
    low, high = min(values.min(), 0), max(values.max(), 1e-3)
    axes = _Axes([0, low], [len(lines[0]) / FPS, high + 0.05 * (high - low)], 150, "s")
    axes.rule(unit)
    strokes = [("#d0d0d0", 4.0)] * len(guides) + [(colour(index), 1.2) for index in range(len(lines))]
    for line, (stroke, width) in zip([*guides, *lines], strokes, strict=True):
        axes.line(np.c_[np.arange(len(line)) / FPS, line][::2], stroke, width)
    return axes.figure(caption)


def generations(caption: str, lines: Sequence[Floats], faint: Sequence[Floats] = ()) -> str:
    """Values from the first generation on. Each `faint` line goes with one of the `lines`."""
    values, longest = np.concatenate([*lines, *faint]), max(map(len, lines))
    low, high = min(values.min(), 0), max(values.max(), 1e-3)
    axes = _Axes([0, low], [1.02 * max(longest, 9), high + 0.05 * (high - low)], 200, " ")
    axes.rule("")
    for group, opacity, width in ((faint, "50", 1), (lines, "", 2)):
        for index, line in enumerate(group):
            axes.line(np.c_[np.arange(len(line)) + 1, line][[0, *range(len(line))]], colour(index) + opacity, width)
    return axes.figure(f"{caption}, by generation")


def _bars(axes: _Axes, times: Floats, down: Bools, legs: Sequence[str], stroke: str) -> None:
    for row, leg in enumerate(legs):
        axes.label(row, leg.replace("_", " "))
        for start, stop in spans(down[:, row]):
            axes.line(np.array([[times[start], row], [times[stop], row]]), stroke, 12)


def footfalls(caption: str, down: Bools, legs: Sequence[str], stroke: str) -> str:
    """A bar for each time that each foot is down, from (frames, legs)."""
    axes = _Axes([0, len(legs) - 0.5], [len(down) / FPS, -0.5], 18 * len(legs), "s")
    _bars(axes, np.arange(len(down) + 1) / FPS, down, legs, stroke)
    return axes.figure(caption)


def _stretches(colours: np.ndarray) -> list[tuple[int, int, str]]:
    return [(start, stop, each) for each in np.unique(colours) for start, stop in spans(colours == each)]


def route(places: Floats, colours: np.ndarray) -> str:
    """One way over the ground (frames, 2), in each frame's colour, from a black dot."""
    axes = _from_above(places, 120)
    for start, stop, stroke in _stretches(colours):
        axes.line(places[np.r_[start:stop:6, min(stop, len(places) - 1)]], stroke, 3)
    axes.dot(places[0])
    return axes.figure("The path from above", shown=False)


def timeline(times: Floats, colours: np.ndarray, phase: Floats, down: Bools, legs: Sequence[str]) -> str:
    """The gait by its colours, the phase and the contacts, for the frames between `times`."""
    axes = _Axes([times[0], len(legs) - 0.5], [times[-1], -4], 18 * len(legs) + 63, "s")
    axes.label(-3.5, "gait")
    for start, stop, stroke in _stretches(colours):
        axes.line(np.array([[times[start], -3.5], [times[stop], -3.5]]), stroke, 12)
    axes.label(-1.75, "phase")
    bends = np.flatnonzero(np.r_[True, np.abs(np.diff(phase, 2)) > 1e-4, True])
    axes.line(np.c_[times[bends], -0.75 - 2 * phase[bends]], "#555", 1)
    _bars(axes, times, down, legs, "#555")
    return axes.figure("Gait, phase and contacts", shown=False)


def grid(caption: str, values: Floats, across: Floats, up: Floats, units: tuple[str, str], enough: float) -> str:
    """Values (columns, rows) between the edges `across` and `up`: orange under `enough`, and ever bluer above it."""
    axes = _Axes([0, 0], values.shape, 200, "")
    for (column, row), value in np.ndenumerate(values):
        blue = f"hsl(205, 70%, {88 - 8 * min(np.log10(max(float(value) / enough, 1.0)), 2.5):.0f}%)"
        axes.cell(column, row, f"{value:.1f}" if value else "", "#fbe3cf" if value < enough else blue)
    for place, edges, unit in zip((axes.mark, axes.label), (across, up), units, strict=True):
        for index, edge in enumerate(edges[:-1]):
            place(index, f"{edge:g} {unit}")
    return axes.figure(caption)
