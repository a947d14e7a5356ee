"""Plots as inline SVG. All text is escaped here.

Lines stretch with the page. Text is placed by percentages, and so keeps its size at any width.
"""

from collections.abc import Iterable, Mapping, Sequence
from html import escape
from typing import NamedTuple

import numpy as np

from mocap.base.arrays import Bools, Floats, Ints
from mocap.base.series import spans
from mocap.clip import FPS

COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#6a3d9a", "#7f6000", "#222222")
DASHES = ("none", "8 8", "2 5", "12 4 2 4", "4 10", "16 9")
WIDTH, PHONE_WIDTH, LETTER_WIDTH = 440, 270, 7  # pixels: of a frame on a laptop and on a phone, and of its text
BAR = 12  # pixels


class Pen(NamedTuple):
    """How a line is drawn, and its name in a legend."""

    name: str
    colour: str
    width: float = 1.5
    dashes: str = "none"


Line = tuple[Pen, Floats]  # with (n, 2) points

_RULE = Pen("", "#e6e6e6", 1)
PHASE = Pen("phase: it rises through each stride, from one landing of the right foot to the next", "#555", 1)
CONTACT = Pen("that foot is on the ground", "#555", BAR)


def colour(index: int) -> str:
    return COLOURS[index % len(COLOURS)]


def dashes(index: int) -> str:
    return DASHES[index % len(DASHES)]


def _polyline(pen: Pen, points: str) -> str:
    stroke = f'stroke="{pen.colour}" stroke-width="{pen.width:g}"'
    stroke += f' stroke-dasharray="{pen.dashes}"' * (pen.dashes != "none")
    return f'<polyline points="{points}" {stroke}/>'


def legend(pens: Iterable[Pen]) -> str:
    samples = {pen: _polyline(pen, "0,6 32,6") for pen in pens}
    return "".join(f'<span class="key"><svg>{line}</svg>{escape(pen.name)}</span>' for pen, line in samples.items())


class _Axes:
    """A frame from `low` to `high`, each (x, y), that is `height` pixels tall."""

    def __init__(self, low: Sequence[float], high: Sequence[float], height: int, unit: str) -> None:
        self._low, self._high, self._height = np.array(low, float), np.array(high, float), height
        self._lines: list[str] = []
        self._marks: list[str] = []
        for x in _ticks(low[0], high[0], 6.5):
            self.line(np.array([[x, low[1]], [x, high[1]]]), _RULE)
            self.text(x, low[1], f"{x:zg} {unit}", shift=(0, 16))

    def _shares(self, points: Floats) -> Floats:
        """Of the frame, from its top left corner."""
        return (points - self._low) / (self._high - self._low) * [1, -1] + [0, 1]

    def text(self, x: float, y: float, text: str, anchor: str = "middle", shift: tuple[int, int] = (0, 4)) -> None:
        across, down = self._shares(np.array([x, y]))
        place = f'x="{across:.2%}" y="{down:.2%}" dx="{shift[0]}" dy="{shift[1]}"'
        self._marks.append(f'<text {place} text-anchor="{anchor}">{escape(text.strip())}</text>')

    def label(self, y: float, text: str) -> None:
        self.text(self._low[0], y, text, "end", (-6, 4))

    def rule(self, unit: str) -> None:
        for y in _ticks(min(self._low[1], self._high[1]), max(self._low[1], self._high[1]), self._height / 28):
            self.line(np.array([[self._low[0], y], [self._high[0], y]]), _RULE)
            self.label(y, f"{y:zg} {unit}")

    def line(self, points: Floats, pen: Pen) -> None:
        pixels = self._shares(points) * [WIDTH, self._height]
        self._lines.append(_polyline(pen, " ".join(f"{x:.1f},{y:.1f}" for x, y in pixels)))

    def dot(self, point: Floats, fill: str) -> None:
        across, down = self._shares(point)
        self._marks.append(f'<circle cx="{across:.2%}" cy="{down:.2%}" r="3.5" fill="{fill}"/>')

    def figure(self, caption: str, pens: Iterable[Pen] = (), to_scale: bool = False) -> str:
        """`pens` make its legend. One that is `to_scale` keeps its shape, and any other its height."""
        size = f"aspect-ratio: {WIDTH} / {self._height}" if to_scale else f"height: {self._height}px"
        lines = f'<svg viewBox="0 0 {WIDTH} {self._height}" preserveAspectRatio="none">{"".join(self._lines)}</svg>'
        attributes = f'class="plot" style="{size}" role="img" aria-label="{escape(caption)}"'
        plot = f"<svg {attributes}>{lines}{''.join(self._marks)}</svg>"
        return f"<figure><figcaption>{escape(caption)}</figcaption>{plot}{legend(pens)}</figure>"


def _ticks(low: float, high: float, most: float) -> Floats:
    """Round numbers between the two."""
    steps = 10 ** np.floor(np.log10((high - low) / most)) * np.array([1, 2, 5, 10])
    step = steps[(steps >= (high - low) / most).argmax()]
    return np.arange(np.ceil(low / step), np.floor(high / step) + 1) * step


def _from_above(points: Floats, height: int) -> _Axes:
    """Room for points on the ground (n, 2), with +Z down the page."""
    pixels = np.array([WIDTH, height])
    middle, size = (points.max(axis=0) + points.min(axis=0)) / 2, np.ptp(points, axis=0) + 1
    reach = pixels * [1, -1] * (size / pixels).max() / 2
    axes = _Axes((middle - reach).tolist(), (middle + reach).tolist(), height, "m")
    axes.rule("m")
    return axes


def tracks(caption: str, lines: Sequence[Line]) -> str:
    """Ways over the ground, seen from above."""
    axes = _from_above(np.concatenate([points for _, points in lines]), 280)
    for pen, points in lines:
        axes.line(points, pen)
    return axes.figure(caption, (pen for pen, _ in lines), to_scale=True)


def curves(caption: str, lines: Sequence[Line], units: tuple[str, str], from_zero: bool = True) -> str:
    """The height fits the lines' own values, and takes in zero if they are `from_zero`. One point is a dot."""
    x, y = np.concatenate([points for _, points in lines]).T
    low, high = (min(y.min(), 0), max(y.max(), 0)) if from_zero else (y.min(), y.max())
    margin = max(0.05 * (high - low), 0.005)
    axes = _Axes([0, low - margin * (low != 0)], [max(x.max(), 7), high + margin], 170, units[0])
    axes.rule(units[1])
    for pen, points in lines:
        if len(points) == 1:
            axes.dot(points[0], pen.colour)
        else:
            axes.line(points, pen)
    return axes.figure(caption, (pen for pen, _ in lines))


def _bars(axes: _Axes, times: Floats, down: Bools, legs: Sequence[str], pen: Pen) -> None:
    for row, leg in enumerate(legs):
        axes.label(row, leg.replace("_", " "))
        for start, stop in spans(down[:, row]):
            axes.line(np.array([[times[start], row], [times[stop], row]]), pen)


def footfalls(caption: str, down: Bools, legs: Sequence[str], stroke: str) -> str:
    """A bar for each time that each foot is down, from (frames, legs)."""
    axes = _Axes([0, len(legs) - 0.5], [len(down) / FPS, -0.5], 18 * len(legs), "s")
    _bars(axes, np.arange(len(down) + 1) / FPS, down, legs, CONTACT._replace(colour=stroke))
    return axes.figure(caption)


def _stretches(gait: Ints, pens: Mapping[int, Pen]) -> list[tuple[int, int, Pen]]:
    return sorted((start, stop, pen) for each, pen in pens.items() for start, stop in spans(gait == each))


def route(places: Floats, gait: Ints, pens: Mapping[int, Pen]) -> str:
    """One way over the ground (frames, 2), in the colour of each frame's gait."""
    axes = _from_above(places, 130)
    for start, stop, pen in _stretches(gait, pens):
        axes.line(places[np.r_[start:stop:6, min(stop, len(places) - 1)]], pen._replace(width=3))
    axes.dot(places[0], "#000")
    return axes.figure("The path from above, starting at the dot", to_scale=True)


def timeline(
    times: Floats, gait: Ints, pens: Mapping[int, Pen], phase: Floats, down: Bools, legs: Sequence[str]
) -> str:
    """The gait, phase and contacts of the frames between `times`. The caption gives the gaits in words."""
    axes = _Axes([times[0], len(legs) - 0.5], [times[-1], -4.8], 18 * len(legs) + 77, "s")
    stretches = _stretches(gait, pens)
    axes.label(-3.5, "gait")
    for start, stop, pen in stretches:
        axes.line(np.array([[times[start], -3.5], [times[stop], -3.5]]), pen)
        if (stop - start) / len(gait) * PHONE_WIDTH > LETTER_WIDTH * len(pen.name):
            axes.text((times[start] + times[stop]) / 2, -4.35, pen.name)
    axes.label(-1.75, "phase")
    bends = np.flatnonzero(np.r_[True, np.abs(np.diff(phase, 2)) > 1e-4, True])
    axes.line(np.c_[times[bends], -0.75 - 2 * phase[bends]], PHASE)
    _bars(axes, times, down, legs, CONTACT)
    return axes.figure(", ".join(f"{pen.name} to {times[stop]:.1f} s" for _, stop, pen in stretches))
