"""A clip's gait, contact and phase tracks, on which the mouse seeks, selects and corrects."""

from itertools import pairwise

import numpy as np

from mocap.base.arrays import Floats
from mocap.base.series import spans
from mocap.clip import Gait
from viewer.render.camera import Point
from viewer.session.label_editor import GAIT, LabelEditor
from viewer.session.session import Session

from .draw_list import ACCENT, GREY, INSET, PANEL, SERIES, WHITE, Box, Colour, DrawList, contains
from .help import HINTS_HEIGHT
from .rewind import clock_label

# fmt: off
GAIT_COLOURS: dict[str, Colour] = {
    "stand": (0.42, 0.47, 0.56, 1), "walk": (0.13, 0.55, 0.38, 1), "run": (0.8, 0.42, 0.1, 1),
    "crouch": (0.5, 0.36, 0.8, 1), "jump": (0.15, 0.5, 0.8, 1), "other": (0.45, 0.1, 0.14, 1),
    "pace": (0.1, 0.55, 0.6, 1), "trot": (0.6, 0.55, 0.1, 1), "canter": (0.8, 0.42, 0.1, 1),
    "gallop": (0.78, 0.25, 0.5, 1),
}
# fmt: on
_SMALL = 0.85  # ems
_TICKS = (0.1, 0.25, 0.5, 1, 2, 5, 10, 30, 60, 300, 1800)  # seconds
_SELECT_THRESHOLD = 0.3  # ems that a drag must go to select a range
_ZOOM_PER_NOTCH = 0.4  # doublings


class Timeline:
    def __init__(self, draw_list: DrawList, session: Session, editor: LabelEditor) -> None:
        self._draw_list = draw_list
        self._session = session
        self._editor = editor
        em = draw_list.em
        legs = [leg.name.replace("_", " ") for leg in editor.clip.skeleton.roles.legs]
        self._names = ["gait", *legs, "phase"]
        heights = np.array([1.7, *[1.1] * len(legs), 1.6]) * em
        bottom = draw_list.height - HINTS_HEIGHT * em
        self.box: Box = 0.8 * em, bottom - heights.sum() - 3.8 * em, draw_list.width - 0.8 * em, bottom
        left = self.box[0] + 1.4 * em + max(draw_list.measure(name, _SMALL) for name in self._names)
        self._left = left
        self._right = self.box[2] - 0.8 * em
        edges = self.box[1] + 2.3 * em + np.r_[0, heights.cumsum()]
        self.tracks: list[Box] = [(left, top, self._right, under - 0.25 * em) for top, under in pairwise(edges)]
        self._anchor: tuple[int, float] | None = None  # the frame and the x at which a drag began

    def x(self, frames: Floats | float) -> Floats:
        """The left edge of each frame, kept within the tracks."""
        first = self._editor.first
        return np.asarray(np.interp(frames, (first, first + self._editor.span), (self._left, self._right)))

    def buttons(self) -> dict[str, Box]:
        """One for each label that the selection can be given, from the right of the heading."""
        em = self._draw_list.em
        right = self._right
        found = {}
        for choice in self._editor.choices()[::-1] if self._editor.selection else []:
            left = right - self._draw_list.measure(choice, _SMALL) - 1.1 * em
            found[choice] = (left, self.box[1] + 0.45 * em, right, self.box[1] + 1.9 * em)
            right = left - 0.3 * em
        return found

    def press(self, at: Point) -> None:
        editor = self._editor
        for choice, box in self.buttons().items():
            if contains(box, at):
                self._session.notify(editor.correct(choice))
        if at[1] >= self.tracks[0][1]:
            row = sum(at[1] >= track[1] for track in self.tracks[1:])
            editor.selection = None
            editor.track = row - 1 if row < len(self.tracks) - 1 else GAIT
            self._anchor = self._seek(at[0]), at[0]

    def drag(self, at: Point) -> None:
        if self._anchor:
            start, x = self._anchor
            frame = self._seek(at[0])
            if self._editor.selection or abs(at[0] - x) > _SELECT_THRESHOLD * self._draw_list.em:
                self._editor.selection = min(start, frame), max(start, frame)

    def scroll(self, at: Point, up: float) -> None:
        self._editor.zoom(_ZOOM_PER_NOTCH * up, self._frame_at(at[0]))

    def draw(self) -> None:
        draw_list = self._draw_list
        editor = self._editor
        em = self._draw_list.em
        labels = editor.clip.labels
        top = self.tracks[0][1]
        bottom = self.tracks[-1][3]
        draw_list.box(self.box, PANEL, 0.5)
        self._heading()
        for name, track in zip(self._names, self.tracks, strict=True):
            draw_list.text(name, self.box[0] + 0.8 * em, (track[1] + track[3]) / 2, GREY, _SMALL)
            draw_list.box(track, INSET)
        self._gaits()
        for leg, (down, track) in enumerate(zip(labels.contacts.T, self.tracks[1:], strict=False)):
            lefts, rights = self.x(np.reshape(spans(down), (-1, 2))).T
            draw_list.boxes(lefts[rights > lefts], rights[rights > lefts], track[1], track[3], SERIES[leg])
        self._phase()
        self._ruler(bottom)
        if editor.selection:
            left, right = self.x(np.add(editor.selection, (0, 1)))
            _, upper, _, lower = self.tracks[editor.track + 1]
            draw_list.box((left, top, right, bottom), (1, 1, 1, 0.14))
            corners = np.array([(left, upper), (right, upper), (right, lower), (left, lower)])
            draw_list.strokes(corners, np.roll(corners, 1, axis=0), WHITE, 0.14)
        if self._left < (cursor := float(self.x(editor.playback.frame + 0.5))) < self._right:
            draw_list.stroke((cursor, top - 0.2 * em), (cursor, bottom + 0.2 * em), ACCENT, 0.16)

    def _frame_at(self, x: float) -> float:
        frame = self._editor.first + (x - self._left) / (self._right - self._left) * self._editor.span
        return min(max(frame, 0), len(self._editor.clip) - 1)

    def _seek(self, x: float) -> int:
        frame = int(self._frame_at(x))
        self._session.scrub(frame - round(self._editor.playback.frame))
        return frame

    def _heading(self) -> None:
        draw_list = self._draw_list
        editor = self._editor
        middle = self.box[1] + 1.17 * self._draw_list.em
        if editor.selection:
            heading = "frames {} to {}".format(*editor.selection)
        else:
            heading = f"frame {round(editor.playback.frame)} of {len(editor.clip)}"
            draw_list.text(clock_label(self._session), self._right, middle, ACCENT, anchor=1)
        draw_list.text(heading, self.box[0] + 0.8 * draw_list.em, middle, WHITE)
        for choice, box in self.buttons().items():
            draw_list.box(
                box, GAIT_COLOURS.get("other" if choice == "exclude" else choice, GAIT_COLOURS["stand"]), 0.35
            )
            draw_list.text(choice, (box[0] + box[2]) / 2, middle, WHITE, _SMALL, anchor=0.5)

    def _gaits(self) -> None:
        draw_list = self._draw_list
        gait = self._editor.clip.labels.gait
        _, top, _, bottom = self.tracks[0]
        starts = np.r_[0, np.flatnonzero(np.diff(gait)) + 1, len(gait)]
        for start, (left, right) in zip(starts, pairwise(self.x(starts)), strict=False):
            name = Gait(gait[start]).name.lower()
            draw_list.box((left, top, right, bottom), GAIT_COLOURS[name])
            name = "other: excluded" if name == "other" and right - left > 7.5 * draw_list.em else name
            if right - left > draw_list.measure(name, _SMALL) + 0.4 * draw_list.em:
                draw_list.text(name, (left + right) / 2, (top + bottom) / 2, WHITE, _SMALL, anchor=0.5)

    def _phase(self) -> None:
        editor = self._editor
        _, top, _, bottom = self.tracks[-1]
        first = int(editor.first)
        stride = int(editor.span / (self._right - self._left)) + 1
        frames = np.arange(first, min(first + int(editor.span) + 1, len(editor.clip)), stride)
        phase = editor.clip.labels.phase[frames]
        points = np.c_[self.x(frames + 0.5), bottom - phase * (bottom - top)]
        joined = np.abs(np.diff(phase)) < 0.5
        self._draw_list.strokes(points[:-1][joined], points[1:][joined], GREY, 0.1)

    def _ruler(self, top: float) -> None:
        draw_list = self._draw_list
        editor = self._editor
        fps = self._editor.clip.fps
        least = 5 * draw_list.em / (self._right - self._left) * editor.span / fps
        tick = next((tick for tick in _TICKS if tick >= least), _TICKS[-1])
        first = editor.first / fps / tick
        last = (editor.first + editor.span) / fps / tick
        for seconds in np.arange(np.ceil(first), last) * tick:
            if (x := float(self.x(seconds * fps))) < self._right - 2.5 * draw_list.em:
                draw_list.box((x, top, x + 1, top + 1.2 * draw_list.em), GREY)
                draw_list.text(f"{seconds:g} s", x + 0.3 * draw_list.em, top + 0.85 * draw_list.em, GREY, _SMALL)
