"""A clip's gait, contact and phase tracks, on which the mouse seeks, selects and corrects."""

from itertools import pairwise

import numpy as np

from mocap.arrays import Floats
from mocap.clip import Gait
from mocap.series import spans

from .help import HINTS_HEIGHT
from .labelling import GAIT, Labelling
from .play import Play
from .rewind import state_of
from .sheet import ACCENT, CARD, GREY, SERIES, WELL, WHITE, Box, Colour, Point, Sheet, holds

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


class Timeline:
    def __init__(self, sheet: Sheet, play: Play, labelling: Labelling) -> None:
        self._sheet, self._play, self._labelling, em = sheet, play, labelling, sheet.em
        legs = [leg.name.replace("_", " ") for leg in labelling.clip.skeleton.roles.legs]
        self._names, heights = ["gait", *legs, "phase"], np.array([1.7, *[1.1] * len(legs), 1.6]) * em
        bottom = sheet.height - HINTS_HEIGHT * em
        self.box = 0.8 * em, bottom - heights.sum() - 3.8 * em, sheet.width - 0.8 * em, bottom
        left = self.box[0] + 1.4 * em + max(sheet.measure(name, _SMALL) for name in self._names)
        self._left, self._right = left, self.box[2] - 0.8 * em
        edges = self.box[1] + 2.3 * em + np.r_[0, heights.cumsum()]
        self.tracks: list[Box] = [(left, top, self._right, under - 0.25 * em) for top, under in pairwise(edges)]
        self._anchor: tuple[int, float] | None = None  # the frame and the x at which a drag began

    def x(self, frames: Floats | float) -> Floats:
        """The left edge of each frame, kept within the tracks."""
        first = self._labelling.first
        return np.asarray(np.interp(frames, (first, first + self._labelling.span), (self._left, self._right)))

    def buttons(self) -> dict[str, Box]:
        """One for each thing that the selection can be made, from the right of the heading."""
        em, right, found = self._sheet.em, self._right, {}
        for choice in self._labelling.choices()[::-1] if self._labelling.selection else []:
            left = right - self._sheet.measure(choice, _SMALL) - 1.1 * em
            found[choice], right = (left, self.box[1] + 0.45 * em, right, self.box[1] + 1.9 * em), left - 0.3 * em
        return found

    def press(self, at: Point) -> None:
        labelling = self._labelling
        for choice, box in self.buttons().items():
            if holds(box, at):
                self._play.say(labelling.correct(choice))
        if at[1] >= self.tracks[0][1]:
            row = sum(at[1] >= track[1] for track in self.tracks[1:])
            labelling.selection, labelling.track = None, row - 1 if row < len(self.tracks) - 1 else GAIT
            self._anchor = self._seek(at[0]), at[0]

    def drag(self, at: Point) -> None:
        if self._anchor:
            (start, x), frame = self._anchor, self._seek(at[0])
            if self._labelling.selection or abs(at[0] - x) > 0.3 * self._sheet.em:
                self._labelling.selection = min(start, frame), max(start, frame)

    def scroll(self, at: Point, up: float) -> None:
        self._labelling.zoom(0.4 * up, self._frame_at(at[0]))

    def draw(self) -> None:
        sheet, labelling, em = self._sheet, self._labelling, self._sheet.em
        labels, top, bottom = labelling.clip.labels, self.tracks[0][1], self.tracks[-1][3]
        sheet.box(self.box, CARD, 0.5)
        self._heading()
        for name, track in zip(self._names, self.tracks, strict=True):
            sheet.text(name, self.box[0] + 0.8 * em, (track[1] + track[3]) / 2, GREY, _SMALL)
            sheet.box(track, WELL)
        self._gaits()
        for leg, (down, track) in enumerate(zip(labels.contacts.T, self.tracks[1:], strict=False)):
            lefts, rights = self.x(np.reshape(spans(down), (-1, 2))).T
            sheet.boxes(lefts[rights > lefts], rights[rights > lefts], track[1], track[3], SERIES[leg])
        self._phase()
        self._ruler(bottom)
        if labelling.selection:
            left, right = self.x(np.add(labelling.selection, (0, 1)))
            _, upper, _, lower = self.tracks[labelling.track + 1]
            sheet.box((left, top, right, bottom), (1, 1, 1, 0.14))
            corners = np.array([(left, upper), (right, upper), (right, lower), (left, lower)])
            sheet.strokes(corners, np.roll(corners, 1, axis=0), WHITE, 0.14)
        if self._left < (cursor := float(self.x(labelling.playback.frame + 0.5))) < self._right:
            sheet.stroke((cursor, top - 0.2 * em), (cursor, bottom + 0.2 * em), ACCENT, 0.16)

    def _frame_at(self, x: float) -> float:
        frame = self._labelling.first + (x - self._left) / (self._right - self._left) * self._labelling.span
        return min(max(frame, 0), len(self._labelling.clip) - 1)

    def _seek(self, x: float) -> int:
        frame = int(self._frame_at(x))
        self._play.wind(frame - round(self._labelling.playback.frame))
        return frame

    def _heading(self) -> None:
        sheet, labelling, middle = self._sheet, self._labelling, self.box[1] + 1.17 * self._sheet.em
        if labelling.selection:
            heading = "frames {} to {}".format(*labelling.selection)
        else:
            heading = f"frame {round(labelling.playback.frame)} of {len(labelling.clip)}"
            sheet.text(state_of(self._play), self._right, middle, ACCENT, anchor=1)
        sheet.text(heading, self.box[0] + 0.8 * sheet.em, middle, WHITE)
        for choice, box in self.buttons().items():
            sheet.box(box, GAIT_COLOURS.get("other" if choice == "exclude" else choice, GAIT_COLOURS["stand"]), 0.35)
            sheet.text(choice, (box[0] + box[2]) / 2, middle, WHITE, _SMALL, anchor=0.5)

    def _gaits(self) -> None:
        sheet, gait, (_, top, _, bottom) = self._sheet, self._labelling.clip.labels.gait, self.tracks[0]
        starts = np.r_[0, np.flatnonzero(np.diff(gait)) + 1, len(gait)]
        for start, (left, right) in zip(starts, pairwise(self.x(starts)), strict=False):
            name = Gait(gait[start]).name.lower()
            sheet.box((left, top, right, bottom), GAIT_COLOURS[name])
            name = "other: excluded" if name == "other" and right - left > 7.5 * sheet.em else name
            if right - left > sheet.measure(name, _SMALL) + 0.4 * sheet.em:
                sheet.text(name, (left + right) / 2, (top + bottom) / 2, WHITE, _SMALL, anchor=0.5)

    def _phase(self) -> None:
        labelling, (_, top, _, bottom) = self._labelling, self.tracks[-1]
        first, stride = int(labelling.first), int(labelling.span / (self._right - self._left)) + 1
        frames = np.arange(first, min(first + int(labelling.span) + 1, len(labelling.clip)), stride)
        phase = labelling.clip.labels.phase[frames]
        points, joined = np.c_[self.x(frames + 0.5), bottom - phase * (bottom - top)], np.abs(np.diff(phase)) < 0.5
        self._sheet.strokes(points[:-1][joined], points[1:][joined], GREY, 0.1)

    def _ruler(self, top: float) -> None:
        sheet, labelling, fps = self._sheet, self._labelling, self._labelling.clip.fps
        least = 5 * sheet.em / (self._right - self._left) * labelling.span / fps
        tick = next((tick for tick in _TICKS if tick >= least), _TICKS[-1])
        first, last = labelling.first / fps / tick, (labelling.first + labelling.span) / fps / tick
        for seconds in np.arange(np.ceil(first), last) * tick:
            if (x := float(self.x(seconds * fps))) < self._right - 2.5 * sheet.em:
                sheet.box((x, top, x + 1, top + 1.2 * sheet.em), GREY)
                sheet.text(f"{seconds:g} s", x + 0.3 * sheet.em, top + 0.85 * sheet.em, GREY, _SMALL)
