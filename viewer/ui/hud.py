"""The layout of all that is written over a session's viewports."""

from typing import Protocol

from viewer.render.camera import Point
from viewer.render.renderer import columns
from viewer.session.session import Session

from .debug_panel import draw_panel
from .draw_list import PANEL, Box, DrawList
from .help import HINTS_HEIGHT, draw_help, draw_hints, draw_notice, hints_of
from .rewind import RewindBar, clock_label
from .timeline import Timeline


class Bar(Protocol):
    """A widget along the bottom, above the hints, that takes the mouse while that is in its box."""

    box: Box

    def draw(self) -> None: ...

    def press(self, at: Point) -> None: ...

    def drag(self, at: Point) -> None: ...

    def scroll(self, at: Point, up: float) -> None: ...


def bar_of(session: Session, draw_list: DrawList) -> Bar | None:
    if session.show_help or draw_list.too_small:
        return None
    if session.editor:
        return Timeline(draw_list, session, session.editor)
    return RewindBar(draw_list, session) if session.steps_back or clock_label(session) else None


def draw_hud(draw_list: DrawList, session: Session) -> None:
    viewports = session.viewports
    charted = session.show_overlays and not (session.editor or session.show_help)
    numbered = len(session.playlist) > 1 and len(viewports) == 1
    counter = f"{session.index + 1} / {len(session.playlist)}" if numbered else ""
    for viewport, (left, width) in zip(viewports, columns(draw_list.width, len(viewports)), strict=True):
        draw_panel(draw_list, left, width, viewport, counter, session.steps_back if charted else None)
        if left:
            draw_list.box((left - 1, 0, left + 1, draw_list.height), PANEL)
    if session.show_help:
        draw_help(draw_list, session)
    else:
        draw_hints(draw_list, hints_of(session))
    if bar := bar_of(session, draw_list):
        bar.draw()
    bottom = bar.box[1] - 0.4 * draw_list.em if bar else draw_list.height - HINTS_HEIGHT * draw_list.em
    if session.planning:
        draw_notice(draw_list, "Planning...", False, bottom)
    elif session.notice:
        draw_notice(draw_list, session.notice.text, session.notice.failure, bottom)
