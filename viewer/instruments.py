"""The card at the top of each view: its title, and the controller's inner values over the last few seconds."""

from collections.abc import Callable
from itertools import groupby
from zlib import crc32

import numpy as np

from mocap.arrays import Floats

from .actor import Actor
from .history import CHARTED_SECONDS, Moment
from .marks import PREDICTED, WANTED
from .sheet import ACCENT, CARD, GREY, SERIES, WELL, WHITE, Box, Sheet

_WIDTH, _SMALL = 15, 0.85  # ems
_DIAL = np.exp(np.linspace(0, 2j * np.pi, 33)).view(float).reshape(-1, 2)
_CLIPS_LISTED = 3

Chart = Callable[[Sheet, Box, list[Moment], Floats], None]  # the last is the x of each moment's two edges


def draw_card(sheet: Sheet, left: float, room: float, actor: Actor, count: str, behind: int | None) -> None:
    """With `behind` None it has only the title. `count` says which of the cast this is."""
    em, steps = sheet.em, round(CHARTED_SECONDS / actor.controller.dt)
    left, middle, top = left + 0.8 * em, left + room / 2, 0.8 * em
    spare = (1.7 + bool(count)) * em + sheet.measure(count, _SMALL)
    title = sheet.fitted(actor.member.title, min(room - 1.6 * em, 26 * em) - spare, 1.25)
    width, rows = sheet.measure(title, 1.25) + spare, []
    if behind is not None:
        moments = actor.history.until(behind, steps)
        width, rows = max(width, min(_WIDTH * em, room - 1.6 * em)), _rows(moments[-1])
    inner, right = left + 0.8 * em, left + width - 0.8 * em
    ends = 2.8 + np.cumsum([tall + 1.3 * bool(name) + 0.4 for name, tall, _ in rows])
    overhead = left + width > middle - 2 * em  # of the character, who must stay in sight
    rows = rows[: np.searchsorted(ends * em, sheet.height * (0.31 if overhead else 0.75))]
    height = ends[len(rows) - 1] if rows else 2.4
    sheet.box((left, top, left + width, top + height * em), CARD, 0.5)
    sheet.text(title, inner, top + 1.2 * em, ACCENT, 1.25)
    sheet.text(count, right, top + 1.25 * em, GREY, _SMALL, anchor=1)
    top += 2.3 * em
    for name, tall, chart in rows:
        if name:
            sheet.text(name, inner, top + 0.55 * em, GREY, _SMALL)
            top += 1.3 * em
        edges = right - (right - inner) / steps * np.arange(len(moments), -1, -1)
        chart(sheet, (inner, top, right, top + tall * em), moments, edges)
        top += (tall + 0.4) * em


def _rows(now: Moment) -> list[tuple[str, float, Chart]]:
    """The name, the height in ems and the drawing of each chart that this controller has something for."""
    rows: list[tuple[str, float, Chart]] = [("", 2.9 if "phase" in now.signals else 2.4 if now.command else 1.2, _pace)]
    if "contacts" in now.signals:
        rows.append(("contacts", 0.55 * len(now.signals["contacts"]), _contacts))
    if "experts" in now.signals:
        rows.append(("experts", 3, _experts))
    if now.workings and now.workings.clip:
        rows.append((f"clips, after {now.workings.transitions} transitions", 1.1 + 1.2 * _CLIPS_LISTED, _clips))
    return rows


def _pace(sheet: Sheet, box: Box, moments: list[Moment], edges: Floats) -> None:
    """The wanted and the true speed, in the colours of their lines on the ground, and the phase as a dial."""
    (left, top, right, bottom), now, em = box, moments[-1], sheet.em
    middle, lines = (top + bottom) / 2, [("moving", np.mean([each.speed for each in moments[-8:]]), PREDICTED)]
    if now.command:
        lines.insert(0, ("wanted", np.linalg.norm(now.command.velocity), WANTED))
    for row, (name, speed, colour) in enumerate(lines):
        y = middle + (row - (len(lines) - 1) / 2) * 1.2 * em
        sheet.stroke((left + 0.15 * em, y), (left + 0.7 * em, y), colour, 0.3)
        sheet.text(name, left + 1.2 * em, y, GREY, _SMALL)
        sheet.text(f"{speed:.1f} m/s", left + 4.6 * em, y, WHITE, _SMALL)
    if "phase" in now.signals:
        radius, angle = (bottom - top) / 2, 2 * np.pi * float(now.signals["phase"][0])
        centre = right - radius, middle
        rim = np.array(centre) + radius * _DIAL
        hand = centre[0] + radius * np.sin(angle), middle - radius * np.cos(angle)
        sheet.strokes(rim[:-1], rim[1:], (0.42, 0.47, 0.54, 1), 0.12)
        for side, colour in ((1, SERIES[0]), (-1, SERIES[1])):  # where the left foot lands, and the right
            sheet.stroke((centre[0], middle + side * radius), (centre[0], middle + side * radius), colour, 0.55)
        sheet.stroke(centre, hand, WHITE, 0.16)


def _contacts(sheet: Sheet, box: Box, moments: list[Moment], edges: Floats) -> None:
    left, top, right, bottom = box
    contacts = np.array([moment.signals["contacts"] for moment in moments])
    pitch, edges = (bottom - top) / contacts.shape[1], edges.round()
    for leg, down in enumerate(contacts.T):
        upper, colours = top + leg * pitch, np.tile(SERIES[leg], (len(down), 1))
        colours[:, 3] = np.clip(down, 0, 1) * (np.diff(edges) > 0)
        sheet.box((left, upper, right, upper + 0.75 * pitch), WELL)
        sheet.boxes(edges[:-1], edges[1:], upper, upper + 0.75 * pitch, colours)


def _experts(sheet: Sheet, box: Box, moments: list[Moment], edges: Floats) -> None:
    """A spline's weights go a little below zero, so the chart does too."""
    weights = np.clip([moment.signals["experts"] for moment in moments], -0.1, 1.05)
    points = np.stack(np.broadcast_arrays(edges[1:, None], np.interp(weights, (-0.15, 1.1), box[3::-2])), axis=-1)
    sheet.box(box, WELL, 0.2)
    sheet.strokes(points[:-1], points[1:], np.resize(np.roll(SERIES, -2, axis=0), (weights.shape[1], 4)), 0.11)


def _clips(sheet: Sheet, box: Box, moments: list[Moment], edges: Floats) -> None:
    """A band in each clip's colour, cut at every transition, and under it the last few by name."""
    (left, top, right, _), em, pieces, start = box, sheet.em, [], 0
    sheet.box((left, top, right, top + 0.8 * em), WELL)
    every = (moment.workings for moment in moments if moment.workings)
    for (clip, _), group in groupby(every, lambda workings: (workings.clip, workings.transitions)):
        played, colour = list(group), SERIES[crc32(clip.encode(errors="replace")) % len(SERIES)]
        sheet.box((edges[start] + 1, top, edges[start := start + len(played)], top + 0.8 * em), colour)
        pieces.append((clip, f"{played[0].frame:.0f}-{played[-1].frame:.0f}", colour))
    for row, (clip, frames, colour) in enumerate(pieces[: -_CLIPS_LISTED - 1 : -1]):
        y, ink = top + (1.7 + 1.2 * row) * em, GREY if row else WHITE
        sheet.stroke((left + 0.3 * em, y), (left + 0.3 * em, y), colour, 0.55)
        sheet.text(sheet.fitted(clip, right - left - 4.8 * em, _SMALL), left + em, y, ink, _SMALL)
        sheet.text(frames, right, y, ink, _SMALL, anchor=1)
