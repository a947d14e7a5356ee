"""Telling the user what to press, on whichever device was used last, and what has just happened."""

from character.controller import Weighty

from .controls import Controls
from .play import Play
from .sheet import ACCENT, CARD, GREY, WHITE, Sheet

HINTS_HEIGHT = 3.0  # ems at the bottom of the frame

# A row is what it does, and then its actions, or what to do with the mouse. Those marked * are also hints.
# fmt: off
_STEERING = (
    ("*Move", "move"), ("*Run", "run"), ("Strafe", "strafe"), ("Crouch", "crouch"), ("Jump", "jump"),
    ("*Walk there", "Click"), ("Draw a path", "Right-drag"),
)
_CLIP = (
    ("*Seek", "Click a track"), ("*Select", "Drag along it"), ("Zoom the tracks", "Wheel on them"),
    ("*Exclude", "exclude"), ("*Undo", "undo"), ("Redo", "redo"),
)
_SCENE = (("*Move the goal", "Click"), ("*Move an obstacle", "Click it, then the ground"))
_VIEW = (("Orbit", "look"), ("Zoom", "closer further"), ("Overlays", "overlays"))
_TIME = (("*Pause", "pause"), ("Step, or hold to wind", "step_back step_on"), ("Slow down", "slow"))
_LIVE = (("Pose before IK", "ghost"), ("Save as BVH", "save_bvh"), ("Save as GLB", "save_glb"))
# fmt: on


def _rows(play: Play) -> list[tuple[str, str, bool]]:
    """What each does, what to press, and whether it is a hint."""
    steerable, several = play.steerable, len(play.cast) > 1
    rows = [*(_STEERING if steerable else _SCENE if play.guiding else _CLIP if play.labelling else ())]
    rows += [("*Shove", "shove")] * isinstance(play.controller, Weighty)
    rows += [("*Next", "next"), ("Previous", "previous")] * several
    rows += [("*Side by side", "side_by_side")] * (several and steerable)
    rows += [*_VIEW, *_TIME, *(_LIVE if steerable or play.guiding else ()), ("Start again", "reset"), ("*Help", "help")]
    labelled = [(what.lstrip("*"), label_of(play.controls, how), what[0] == "*") for what, how in rows]
    return [row for row in labelled if row[1]]


def label_of(controls: Controls, how: str) -> str:
    bindings, on_pad = controls.bindings, controls.on_pad
    if how == "move":
        how = "Left stick" if on_pad else "forward left back right"
    elif how == "look":
        return "Right stick" if on_pad else "Drag"
    if how[0].isupper():
        return how
    labels = [label for action in how.split() if (label := bindings.label(action, on_pad))]
    return (" or " if len(labels) == 2 else " ").join(labels)


def hints_of(play: Play) -> list[tuple[str, str]]:
    return [(how, what) for what, how, hint in _rows(play) if hint]


def draw_hints(sheet: Sheet, hints: list[tuple[str, str]]) -> None:
    """One line along the bottom. In a narrow frame it keeps the first few, and the last."""
    em, size = sheet.em, 0.92
    widths = [sheet.measure(how, size) + sheet.measure(what, size) + 1.9 * em for how, what in hints]
    while len(hints) > 1 and sum(widths) > sheet.width - 1.6 * em:
        del hints[-2], widths[-2]
    left, middle = (sheet.width - sum(widths)) / 2, sheet.height - 1.6 * em
    sheet.box((left, middle - em, left + sum(widths), middle + em), CARD, 0.5)
    for (how, what), width in zip(hints, widths, strict=True):
        sheet.text(how, left + 0.75 * em, middle, ACCENT, size)
        sheet.text(what, left + width - 0.75 * em, middle, WHITE, size, anchor=1)
        left += width


def draw_help(sheet: Sheet, play: Play) -> None:
    """Every control, in two columns in the middle of the frame."""
    em, rows = sheet.em, [*_rows(play), ("Open a file", "Drop it here", False), ("Quit", "Esc", False)]
    half = (len(rows) + 1) // 2
    parts = rows[:half], rows[half:]
    widths = [max(sheet.measure(what) + sheet.measure(how) for what, how, _ in part) + 3.5 * em for part in parts]
    left, top = (sheet.width - sum(widths)) / 2, (sheet.height - (1.5 * half + 1.5) * em) / 2
    sheet.box((left, top, sheet.width - left, sheet.height - top), (*CARD[:3], 0.9), 0.5)
    for part, width in zip(parts, widths, strict=True):
        for index, (what, how, _) in enumerate(part):
            sheet.text(what, left + 1.2 * em, top + 1.5 * (index + 1) * em, GREY)
            sheet.text(how, left + width - 1.2 * em, top + 1.5 * (index + 1) * em, ACCENT, anchor=1)
        left += width


def draw_notice(sheet: Sheet, text: str, failure: bool, bottom: float) -> None:
    em = sheet.em
    lines = sheet.wrapped(text, min(sheet.width - 4 * em, 44 * em))[:8]
    half, top = max(map(sheet.measure, lines)) / 2 + em, bottom - (1.4 * len(lines) + 0.8) * em
    colour = (0.55, 0.08, 0.12, 0.94) if failure else (0.05, 0.3, 0.22, 0.92)
    sheet.box((sheet.width / 2 - half, top, sheet.width / 2 + half, bottom), colour, 0.5)
    for index, words in enumerate(lines):
        sheet.text(words, sheet.width / 2, top + (1.1 + 1.4 * index) * em, WHITE, anchor=0.5)
