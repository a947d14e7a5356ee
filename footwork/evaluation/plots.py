"""Plots as inline SVG. All text is escaped here."""

from collections.abc import Sequence
from html import escape

import numpy as np

from mocap.arrays import Bools, Floats
from mocap.clip import FPS
from mocap.series import spans

COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#6a3d9a", "#7f6000")
WIDTH, LEFT, TOP, RIGHT, BOTTOM = 520, 70, 8, 12, 24  # pixels


def colour(index: int) -> str:
    return COLOURS[index % len(COLOURS)]


class _Axes:
    """A frame from `low` to `high`, each (x, y), that is `height` pixels tall."""

    def __init__(self, low: Sequence[float], high: Sequence[float], height: float, unit: str) -> None:
        self._low, self._high, self._height = np.array(low, float), np.array(high, float), height
        self._parts: list[str] = []
        for x in _ticks(low[0], high[0], 9):
            self.line(np.array([[x, low[1]], [x, high[1]]]), "#e6e6e6", 1)
            self._text(self._pixels(np.array([x, 0]))[0], TOP + height + 16, f"{x:zg} {unit}", "middle")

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

    def figure(self, caption: str) -> str:
        box = f'viewBox="0 0 {WIDTH} {TOP + self._height + BOTTOM:.0f}"'
        svg = f'<svg {box} role="img" aria-label="{escape(caption)}">{"".join(self._parts)}</svg>'
        return f"<figure><figcaption>{escape(caption)}</figcaption>{svg}</figure>"


def _ticks(low: float, high: float, most: float) -> Floats:
    """Round numbers between the two."""
    steps = 10 ** np.floor(np.log10((high - low) / most)) * np.array([1, 2, 5, 10])
    step = steps[(steps >= (high - low) / most).argmax()]
    return np.arange(np.ceil(low / step), np.floor(high / step) + 1) * step


def tracks(caption: str, lines: Sequence[Floats], guides: Sequence[Floats]) -> str:
    """Ways over the ground (n, 2), seen from above with +Z down the page, on top of grey `guides`."""
    points, pixels = np.concatenate([*lines, *guides]), np.array([WIDTH - LEFT - RIGHT, 280])
    middle, size = (points.max(axis=0) + points.min(axis=0)) / 2, np.ptp(points, axis=0) + 1
    reach = pixels * [1, -1] * (size / pixels).max() / 2
    axes = _Axes((middle - reach).tolist(), (middle + reach).tolist(), 280, "m")
    axes.rule("m")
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


def footfalls(caption: str, down: Bools, legs: Sequence[str], stroke: str) -> str:
    """A bar for each time that each foot is down, from (frames, legs)."""
    axes = _Axes([0, len(legs) - 0.5], [len(down) / FPS, -0.5], 18 * len(legs), "s")
    for row, leg in enumerate(legs):
        axes.label(row, leg.replace("_", " "))
        for start, stop in spans(down[:, row]):
            axes.line(np.array([[start / FPS, row], [stop / FPS, row]]), stroke, 12)
    return axes.figure(caption)
