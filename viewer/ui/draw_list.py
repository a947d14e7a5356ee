"""An immediate-mode list of 2D boxes, strokes and text, in pixels from the top left. `painter` renders it."""

import math
from functools import cache, lru_cache
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from PIL import ImageFont

from mocap.base.arrays import Floats
from viewer.render.camera import Point

Colour = tuple[float, float, float, float]
Box = tuple[float, float, float, float]  # left, top, right and bottom

WHITE: Colour = (1, 1, 1, 1)
GREY: Colour = (0.7, 0.75, 0.81, 1)
ACCENT: Colour = (1, 0.7, 0.4, 1)
PANEL: Colour = (0.07, 0.09, 0.13, 0.8)
INSET: Colour = (1, 1, 1, 0.09)
# fmt: off
SERIES: tuple[Colour, ...] = (
    (0.35, 0.65, 1, 1), (1, 0.45, 0.55, 1), (0.35, 0.85, 0.6, 1), (1, 0.82, 0.3, 1),
    (0.72, 0.55, 1, 1), (0.3, 0.85, 0.9, 1), (1, 0.6, 0.3, 1), (0.75, 0.85, 0.4, 1),
)
# fmt: on
BOX, STROKE, TEXT = range(3)
COLUMNS = 12  # of a shape: two corners or ends (4), colour (4), kind, radius, and a place in the painter's atlas (2)
_SMALLEST_EM = 8  # pixels
_LARGEST_EM = 44


@cache
def font(pixels: int) -> Any:
    return ImageFont.load_default(pixels)


@lru_cache(maxsize=4096)
def word_edges(text: str, pixels: int) -> tuple[int, ...]:
    """Where each word starts, and then where the last ends. The font's own spaces close up at small sizes."""
    gap = math.ceil(0.27 * pixels)
    *starts, end = accumulate((round(font(pixels).getlength(word)) + gap for word in text.split(" ")), initial=0)
    return *starts, end - gap


def _width(text: str, pixels: int) -> float:
    return word_edges(text, pixels)[-1]


def contains(box: Box, point: Point) -> bool:
    return box[0] <= point[0] < box[2] and box[1] <= point[1] < box[3]


class DrawList:
    """`em` is the font size, which goes with the frame's size and the screen's `density`.

    Shapes are painted in the order given, and all text over them.
    """

    def __init__(self, size: tuple[int, int], density: float = 1.0) -> None:
        self.size = size
        self.width, self.height = size
        usual = max(self.height / 50, 13 * density)
        most = min(self.height / 32, self.width / 46)
        self.em = round(min(max(min(usual, most), _SMALLEST_EM), _LARGEST_EM))
        self.too_small = self.width < 30 * self.em or self.height < 18 * self.em  # for any UI
        self.texts: list[tuple[str, int, int, int, Colour]] = []  # each with its size, left, middle and colour
        self._shapes: list[Any] = []

    @property
    def shapes(self) -> Floats:
        return np.vstack([np.zeros((0, COLUMNS)), *self._shapes], dtype=np.float32)

    def box(self, box: Box, colour: Colour, rounding: float = 0.0) -> None:
        """`rounding` is the corners' radius, in ems."""
        self._shapes.append((*map(round, box), *colour, BOX, rounding * self.em, 0, 0))

    def boxes(self, lefts: Floats, rights: Floats, top: float, bottom: float, colours: ArrayLike) -> None:
        table = np.zeros((len(lefts), COLUMNS), np.float32)
        table[:, 0] = lefts
        table[:, 2] = rights
        table[:, 1:4:2] = (round(top), round(bottom))
        table[:, 4:8] = colours
        self._shapes.append(table)

    def stroke(self, start: Point, end: Point, colour: Colour, width: float) -> None:
        """`width` is in ems, and the ends are round."""
        self._shapes.append((*start, *end, *colour, STROKE, max(width * self.em, 1) / 2, 0, 0))

    def strokes(self, starts: Floats, ends: Floats, colours: ArrayLike, width: float) -> None:
        """The same for (..., 2) ends."""
        table = np.zeros((*starts.shape[:-1], COLUMNS), np.float32)
        table[..., :2] = starts
        table[..., 2:4] = ends
        table[..., 4:8] = colours
        table[..., 8:10] = STROKE, max(width * self.em, 1) / 2
        self._shapes.append(table.reshape(-1, COLUMNS))

    def text(self, text: str, x: float, middle: float, colour: Colour, size: float = 1, anchor: float = 0) -> None:
        """`size` is in ems. `anchor` is the share of the text that lies to the left of `x`."""
        left = round(x - anchor * self.measure(text, size))
        self.texts.append((text, round(size * self.em), left, round(middle), colour))

    def measure(self, text: str, size: float = 1) -> float:
        return _width(text, round(size * self.em))

    def fitted(self, text: str, width: float, size: float = 1) -> str:
        """The text on one line, with as much of its start left out as it takes."""
        return _fitted(" ".join(text.split()), round(width), round(size * self.em))

    def wrapped(self, text: str, width: float) -> tuple[str, ...]:
        return _wrapped(text, round(width), self.em)


@lru_cache(maxsize=256)
def _fitted(text: str, width: int, pixels: int) -> str:
    if _width(text, pixels) <= width:
        return text
    text = text[-4 * width // pixels :]  # no letter is narrower than a quarter of its height
    while text and _width(f"...{text}", pixels) > width:
        text = text[1:]
    return f"...{text}"


@lru_cache(maxsize=16)
def _wrapped(text: str, width: int, pixels: int) -> tuple[str, ...]:
    lines = [""]
    for word in text.split():
        if lines[-1] and _width(f"{lines[-1]} {word}", pixels) > width:
            lines.append("")
        lines[-1] = _fitted(f"{lines[-1]} {word}".strip(), width, pixels)
    return tuple(lines)
