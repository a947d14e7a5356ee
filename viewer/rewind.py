"""The bar that shows where in the last half minute the picture is, and takes it elsewhere."""

from .help import HINTS_HEIGHT
from .history import SECONDS
from .play import Play
from .sheet import ACCENT, CARD, GREY, WELL, WHITE, Point, Sheet


def state_of(play: Play) -> str:
    """Of the clock, in a word or two. Empty at full speed."""
    return "Paused" if play.clock.paused else f"1/{1 / play.clock.speed:.0f} speed" if play.clock.speed < 1 else ""


class RewindBar:
    def __init__(self, sheet: Sheet, play: Play) -> None:
        self._sheet, self._play, em = sheet, play, sheet.em
        half, bottom = min(sheet.width / 2 - 0.8 * em, 24 * em), sheet.height - HINTS_HEIGHT * em
        self.box = sheet.width / 2 - half, bottom - 2.2 * em, sheet.width / 2 + half, bottom
        self._left, self._right = self.box[0] + 6.4 * em, self.box[2] - 5.2 * em
        self._step = (self._right - self._left) * play.controller.dt / SECONDS  # pixels

    def draw(self) -> None:
        sheet, play, em = self._sheet, self._play, self._sheet.em
        middle, remembered = (self.box[1] + self.box[3]) / 2, play.actors[0].history.reach
        knob = self._right - play.behind * self._step, middle
        sheet.box(self.box, CARD, 0.5)
        sheet.text(state_of(play) or "Replaying", self.box[0] + 0.8 * em, middle, WHITE)
        sheet.stroke((self._left, middle), (self._right, middle), WELL, 0.35)
        sheet.stroke((self._right - remembered * self._step, middle), (self._right, middle), GREY, 0.35)
        sheet.stroke(knob, knob, ACCENT, 1)
        ago = f"-{play.behind * play.controller.dt:.2f} s" if play.behind else "now"
        sheet.text(ago, self.box[2] - 0.8 * em, middle, WHITE, anchor=1)

    def press(self, at: Point) -> None:
        self.drag(at)

    def drag(self, at: Point) -> None:
        self._play.wind(self._play.behind - max(round((self._right - at[0]) / self._step), 0))

    def scroll(self, at: Point, up: float) -> None:
        self._play.wind(round(up))
