"""The panel at the top of each view: its title, and the controller's inner values over the last few seconds."""

from collections.abc import Callable
from itertools import groupby
from zlib import crc32

import numpy as np

from mocap.base.arrays import Floats
from viewer.session.history import CHARTED_SECONDS, Snapshot
from viewer.session.viewport import Viewport

from .debug_draw import PREDICTED, WANTED
from .draw_list import ACCENT, GREY, INSET, PANEL, SERIES, WHITE, Box, DrawList

_WIDTH = 15  # ems
_SMALL = 0.85  # ems, of text
_SPEED_STEPS = 8  # over which the speed that is shown is averaged
_DIAL = np.exp(np.linspace(0, 2j * np.pi, 33)).view(float).reshape(-1, 2)
_CLIPS_LISTED = 3

Chart = Callable[[DrawList, Box, list[Snapshot], Floats], None]  # the last is the x of each snapshot's two edges


def draw_panel(
    draw_list: DrawList, left: float, pane_width: float, viewport: Viewport, counter: str, steps_back: int | None
) -> None:
    """With `steps_back` None it has only the title. `counter` says which of the playlist this is."""
    em = draw_list.em
    steps = round(CHARTED_SECONDS / viewport.controller.dt)
    middle = left + pane_width / 2
    left += 0.8 * em
    top = 0.8 * em
    spare = (1.7 + bool(counter)) * em + draw_list.measure(counter, _SMALL)
    title = draw_list.fitted(viewport.entry.title, min(pane_width - 1.6 * em, 26 * em) - spare, 1.25)
    width = draw_list.measure(title, 1.25) + spare
    rows = []
    if steps_back is not None:
        snapshots = viewport.history.until(steps_back, steps)
        width = max(width, min(_WIDTH * em, pane_width - 1.6 * em))
        rows = _rows(snapshots[-1])
    inner = left + 0.8 * em
    right = left + width - 0.8 * em
    ends = 2.8 + np.cumsum([row_height + 1.3 * bool(name) + 0.4 for name, row_height, _ in rows])
    over_character = left + width > middle - 2 * em  # who must stay in sight
    rows = rows[: np.searchsorted(ends * em, draw_list.height * (0.31 if over_character else 0.75))]
    height = ends[len(rows) - 1] if rows else 2.4
    draw_list.box((left, top, left + width, top + height * em), PANEL, 0.5)
    draw_list.text(title, inner, top + 1.2 * em, ACCENT, 1.25)
    draw_list.text(counter, right, top + 1.25 * em, GREY, _SMALL, anchor=1)
    top += 2.3 * em
    for name, row_height, chart in rows:
        if name:
            draw_list.text(name, inner, top + 0.55 * em, GREY, _SMALL)
            top += 1.3 * em
        edges = right - (right - inner) / steps * np.arange(len(snapshots), -1, -1)
        chart(draw_list, (inner, top, right, top + row_height * em), snapshots, edges)
        top += (row_height + 0.4) * em


def _rows(now: Snapshot) -> list[tuple[str, float, Chart]]:
    """The name, the height in ems and the drawing of each chart that this controller has something for."""
    first_height = 2.9 if "phase" in now.signals else 2.4 if now.command else 1.2
    rows: list[tuple[str, float, Chart]] = [("", first_height, _speeds)]
    if "contacts" in now.signals:
        rows.append(("contacts", 0.55 * len(now.signals["contacts"]), _contacts))
    if "experts" in now.signals:
        rows.append(("experts", 3, _experts))
    if now.debug_info and now.debug_info.clip:
        rows.append((f"clips, after {now.debug_info.transitions} transitions", 1.1 + 1.2 * _CLIPS_LISTED, _clips))
    return rows


def _speeds(draw_list: DrawList, box: Box, snapshots: list[Snapshot], edges: Floats) -> None:
    """The wanted and the true speed, in the colours of their lines on the ground, and the phase as a dial."""
    left, top, right, bottom = box
    now = snapshots[-1]
    em = draw_list.em
    middle = (top + bottom) / 2
    lines = [("moving", np.mean([each.speed for each in snapshots[-_SPEED_STEPS:]]), PREDICTED)]
    if now.command:
        lines.insert(0, ("wanted", np.linalg.norm(now.command.velocity), WANTED))
    for row, (name, speed, colour) in enumerate(lines):
        y = middle + (row - (len(lines) - 1) / 2) * 1.2 * em
        draw_list.stroke((left + 0.15 * em, y), (left + 0.7 * em, y), colour, 0.3)
        draw_list.text(name, left + 1.2 * em, y, GREY, _SMALL)
        draw_list.text(f"{speed:.1f} m/s", left + 4.6 * em, y, WHITE, _SMALL)
    if "phase" in now.signals:
        radius = (bottom - top) / 2
        angle = 2 * np.pi * float(now.signals["phase"][0])
        centre = right - radius, middle
        rim = np.array(centre) + radius * _DIAL
        hand = centre[0] + radius * np.sin(angle), middle - radius * np.cos(angle)
        draw_list.strokes(rim[:-1], rim[1:], (0.42, 0.47, 0.54, 1), 0.12)
        for side, colour in ((1, SERIES[0]), (-1, SERIES[1])):  # where the left foot lands, and the right
            draw_list.stroke((centre[0], middle + side * radius), (centre[0], middle + side * radius), colour, 0.55)
        draw_list.stroke(centre, hand, WHITE, 0.16)


def _contacts(draw_list: DrawList, box: Box, snapshots: list[Snapshot], edges: Floats) -> None:
    left, top, right, bottom = box
    contacts = np.array([snapshot.signals["contacts"] for snapshot in snapshots])
    pitch = (bottom - top) / contacts.shape[1]
    edges = edges.round()
    for leg, down in enumerate(contacts.T):
        upper = top + leg * pitch
        colours = np.tile(SERIES[leg], (len(down), 1))
        colours[:, 3] = np.clip(down, 0, 1) * (np.diff(edges) > 0)
        draw_list.box((left, upper, right, upper + 0.75 * pitch), INSET)
        draw_list.boxes(edges[:-1], edges[1:], upper, upper + 0.75 * pitch, colours)


def _experts(draw_list: DrawList, box: Box, snapshots: list[Snapshot], edges: Floats) -> None:
    """A spline's weights go a little below zero, so the chart does too."""
    weights = np.clip([snapshot.signals["experts"] for snapshot in snapshots], -0.1, 1.05)
    points = np.stack(np.broadcast_arrays(edges[1:, None], np.interp(weights, (-0.15, 1.1), box[3::-2])), axis=-1)
    draw_list.box(box, INSET, 0.2)
    draw_list.strokes(points[:-1], points[1:], np.resize(np.roll(SERIES, -2, axis=0), (weights.shape[1], 4)), 0.11)


def _clips(draw_list: DrawList, box: Box, snapshots: list[Snapshot], edges: Floats) -> None:
    """A band in each clip's colour, cut at every transition, and under it the last few by name."""
    left, top, right, _ = box
    em = draw_list.em
    runs = []
    start = 0
    draw_list.box((left, top, right, top + 0.8 * em), INSET)
    every = (snapshot.debug_info for snapshot in snapshots if snapshot.debug_info)
    for (clip, _), group in groupby(every, lambda info: (info.clip, info.transitions)):
        played = list(group)
        colour = SERIES[crc32(clip.encode(errors="replace")) % len(SERIES)]
        stop = start + len(played)
        draw_list.box((edges[start] + 1, top, edges[stop], top + 0.8 * em), colour)
        start = stop
        runs.append((clip, f"{played[0].frame:.0f}-{played[-1].frame:.0f}", colour))
    for row, (clip, frames, colour) in enumerate(runs[: -_CLIPS_LISTED - 1 : -1]):
        y = top + (1.7 + 1.2 * row) * em
        text_colour = GREY if row else WHITE
        draw_list.stroke((left + 0.3 * em, y), (left + 0.3 * em, y), colour, 0.55)
        draw_list.text(draw_list.fitted(clip, right - left - 4.8 * em, _SMALL), left + em, y, text_colour, _SMALL)
        draw_list.text(frames, right, y, text_colour, _SMALL, anchor=1)
