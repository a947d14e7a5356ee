"""The rewind bar, which shows and scrubs the place in the history."""

from viewer.render.camera import Point
from viewer.session.history import SECONDS
from viewer.session.session import Session

from .draw_list import ACCENT, GREY, INSET, PANEL, WHITE, Box, DrawList
from .help import HINTS_HEIGHT


def clock_label(session: Session) -> str:
    """Empty at full speed."""
    clock = session.clock
    if clock.paused:
        return "Paused"
    return f"1/{1 / clock.speed:.0f} speed" if clock.speed < 1 else ""


class RewindBar:
    def __init__(self, draw_list: DrawList, session: Session) -> None:
        self._draw_list = draw_list
        self._session = session
        em = draw_list.em
        half = min(draw_list.width / 2 - 0.8 * em, 24 * em)
        bottom = draw_list.height - HINTS_HEIGHT * em
        self.box: Box = draw_list.width / 2 - half, bottom - 2.2 * em, draw_list.width / 2 + half, bottom
        self._left = self.box[0] + 6.4 * em
        self._right = self.box[2] - 5.2 * em
        self._step = (self._right - self._left) * session.controller.dt / SECONDS  # pixels

    def draw(self) -> None:
        draw_list = self._draw_list
        session = self._session
        em = draw_list.em
        middle = (self.box[1] + self.box[3]) / 2
        remembered = session.viewports[0].history.most_steps_back
        knob = self._right - session.steps_back * self._step, middle
        draw_list.box(self.box, PANEL, 0.5)
        draw_list.text(clock_label(session) or "Replaying", self.box[0] + 0.8 * em, middle, WHITE)
        draw_list.stroke((self._left, middle), (self._right, middle), INSET, 0.35)
        draw_list.stroke((self._right - remembered * self._step, middle), (self._right, middle), GREY, 0.35)
        draw_list.stroke(knob, knob, ACCENT, 1)
        ago = f"-{session.steps_back * session.controller.dt:.2f} s" if session.steps_back else "now"
        draw_list.text(ago, self.box[2] - 0.8 * em, middle, WHITE, anchor=1)

    def press(self, at: Point) -> None:
        self.drag(at)

    def drag(self, at: Point) -> None:
        self._session.scrub(self._session.steps_back - max(round((self._right - at[0]) / self._step), 0))

    def scroll(self, at: Point, up: float) -> None:
        self._session.scrub(round(up))
