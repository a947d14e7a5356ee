"""Telling the user what to press, on whichever device was used last, and what has just happened."""

from viewer.input.controls import Controls
from viewer.session.session import Session

from .draw_list import ACCENT, GREY, PANEL, WHITE, DrawList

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
_NAVIGATOR = (("*Move the goal", "Click"), ("*Move an obstacle", "Click it, then the ground"))
_VIEW = (("Orbit", "look"), ("Zoom", "closer further"), ("Overlays", "overlays"))
_TIME = (("*Pause", "pause"), ("Step, or hold to scrub", "step_back step_on"), ("Slow down", "slow"))
_LIVE = (("Pose before IK", "ghost"), ("Save as BVH", "save_bvh"), ("Save as GLB", "save_glb"))
# fmt: on


def _rows(session: Session) -> list[tuple[str, str, bool]]:
    """What each does, what to press, and whether it is a hint."""
    steerable = session.entry.steerable
    several = len(session.playlist) > 1
    rows = [*(_STEERING if steerable else _NAVIGATOR if session.replanner else _CLIP if session.editor else ())]
    rows += [("*Style", "style")] * bool(session.controller.styles)
    rows += [("*Action", "action"), ("*Choose it", "previous_action next_action")] * bool(session.entry.actions)
    rows += [("Look at the camera", "watch")] * steerable
    rows += [("*Shove", "shove")] * bool(session.entry.pushable)
    rows += [("*Throw a ball", "throw")] * bool(session.entry.hittable)
    rows += [("*Next", "next"), ("Previous", "previous")] * several
    rows += [("*Side by side", "side_by_side")] * (several and steerable)
    rows += [
        *_VIEW,
        *_TIME,
        *(_LIVE if steerable or session.replanner else ()),
        ("Start again", "reset"),
        ("*Help", "help"),
    ]
    labelled = [(what.lstrip("*"), label_of(session.controls, how), what[0] == "*") for what, how in rows]
    return [row for row in labelled if row[1]]


def label_of(controls: Controls, how: str) -> str:
    bindings = controls.bindings
    on_pad = controls.on_pad
    if how == "move":
        how = "Left stick" if on_pad else "forward left back right"
    elif how == "look":
        return "Right stick" if on_pad else "Drag"
    if how[0].isupper():
        return how
    labels = [label for action in how.split() if (label := bindings.label(action, on_pad))]
    return (" or " if len(labels) == 2 else " ").join(labels)


def hints_of(session: Session) -> list[tuple[str, str]]:
    return [(how, what) for what, how, hint in _rows(session) if hint]


def draw_hints(draw_list: DrawList, hints: list[tuple[str, str]]) -> None:
    """One line along the bottom. In a narrow frame it keeps the first few, and the last."""
    em = draw_list.em
    size = 0.92
    widths = [draw_list.measure(how, size) + draw_list.measure(what, size) + 1.9 * em for how, what in hints]
    while len(hints) > 1 and sum(widths) > draw_list.width - 1.6 * em:
        del hints[-2], widths[-2]
    left = (draw_list.width - sum(widths)) / 2
    middle = draw_list.height - 1.6 * em
    draw_list.box((left, middle - em, left + sum(widths), middle + em), PANEL, 0.5)
    for (how, what), width in zip(hints, widths, strict=True):
        draw_list.text(how, left + 0.75 * em, middle, ACCENT, size)
        draw_list.text(what, left + width - 0.75 * em, middle, WHITE, size, anchor=1)
        left += width


def draw_help(draw_list: DrawList, session: Session) -> None:
    """Every control, in two columns in the middle of the frame."""
    em = draw_list.em
    rows = [*_rows(session), ("Open a file", "Drop it here", False), ("Quit", "Esc", False)]
    half = (len(rows) + 1) // 2
    parts = rows[:half], rows[half:]
    widths = [
        max(draw_list.measure(what) + draw_list.measure(how) for what, how, _ in part) + 3.5 * em for part in parts
    ]
    left = (draw_list.width - sum(widths)) / 2
    top = (draw_list.height - (1.5 * half + 1.5) * em) / 2
    draw_list.box((left, top, draw_list.width - left, draw_list.height - top), (*PANEL[:3], 0.9), 0.5)
    for part, width in zip(parts, widths, strict=True):
        for index, (what, how, _) in enumerate(part):
            draw_list.text(what, left + 1.2 * em, top + 1.5 * (index + 1) * em, GREY)
            draw_list.text(how, left + width - 1.2 * em, top + 1.5 * (index + 1) * em, ACCENT, anchor=1)
        left += width


def draw_notice(draw_list: DrawList, text: str, failure: bool, bottom: float) -> None:
    em = draw_list.em
    lines = draw_list.wrapped(text, min(draw_list.width - 4 * em, 44 * em))[:8]
    half = max(map(draw_list.measure, lines)) / 2 + em
    top = bottom - (1.4 * len(lines) + 0.8) * em
    colour = (0.55, 0.08, 0.12, 0.94) if failure else (0.05, 0.3, 0.22, 0.92)
    draw_list.box((draw_list.width / 2 - half, top, draw_list.width / 2 + half, bottom), colour, 0.5)
    for index, words in enumerate(lines):
        draw_list.text(words, draw_list.width / 2, top + (1.1 + 1.4 * index) * em, WHITE, anchor=0.5)
