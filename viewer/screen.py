"""One whole frame of a play: its views, and all that is written over them."""

from mocap import rotations as rot
from mocap.pose import Pose

from .actor import Actor
from .help import HINTS_HEIGHT, draw_help, draw_hints, draw_notice, hints_of
from .instruments import draw_card
from .marks import marks
from .painter import Painter
from .play import Play
from .rewind import RewindBar, state_of
from .sheet import CARD, Sheet
from .stage import Bodies, Stage, View, columns
from .timeline import Timeline
from .watching import Watching

Bar = Timeline | RewindBar


def bar_of(play: Play, sheet: Sheet) -> Bar | None:
    """What lies along the bottom, above the hints."""
    if play.show_help or sheet.cramped:
        return None
    if play.labelling:
        return Timeline(sheet, play, play.labelling)
    return RewindBar(sheet, play) if play.behind or state_of(play) else None


class Screen:
    """Needs a current context."""

    def __init__(self) -> None:
        self._stage, self._painter = Stage(), Painter()
        self.canvas = self._stage.canvas

    def draw(self, shown: Play | Watching, sheet: Sheet) -> None:
        """On the canvas, at the size of a sheet that is still blank."""
        views = [view_of(shown, actor) for actor in shown.actors] if isinstance(shown, Play) else [shown.view()]
        self._stage.draw(sheet.size, views)
        if not sheet.cramped and isinstance(shown, Play):
            _letter(shown, sheet)
        elif not sheet.cramped and isinstance(shown, Watching):
            shown.letter(sheet)
        self._painter.draw(sheet)


def view_of(play: Play, actor: Actor) -> View:
    before, now, share = actor.history.at(play.behind + 1), actor.history.at(play.behind), play.clock.share
    ghost = None
    if play.show_ghost and before.workings and now.workings:
        ghost = _between(before.workings.raw, now.workings.raw, share)
    values = play.guiding.values if play.guiding and play.show_overlays else None
    body = Bodies(actor.controller.skeleton, _between(before.pose, now.pose, share), actor.member.rig)
    return View(actor.camera, now.world, [body], marks(play, actor), ghost, values)


def _between(before: Pose, after: Pose, share: float) -> Pose:
    """So that motion is even when frames and steps do not line up."""
    positions = before.positions + (after.positions - before.positions) * share
    return Pose(positions, rot.blend(before.rotations, after.rotations, share))


def _letter(play: Play, sheet: Sheet) -> None:
    charted = play.show_overlays and not (play.labelling or play.show_help)
    for actor, (left, width) in zip(play.actors, columns(sheet.width, len(play.actors)), strict=True):
        count = f"{play.index + 1} / {len(play.cast)}" if len(play.cast) > 1 and len(play.actors) == 1 else ""
        draw_card(sheet, left, width, actor, count, play.behind if charted else None)
        if left:
            sheet.box((left - 1, 0, left + 1, sheet.height), CARD)
    if play.show_help:
        draw_help(sheet, play)
    else:
        draw_hints(sheet, hints_of(play))
    if bar := bar_of(play, sheet):
        bar.draw()
    bottom = bar.box[1] - 0.4 * sheet.em if bar else sheet.height - HINTS_HEIGHT * sheet.em
    if play.planning:
        draw_notice(sheet, "Planning...", False, bottom)
    elif play.notice:
        draw_notice(sheet, play.notice.text, play.notice.failure, bottom)
