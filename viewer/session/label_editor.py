"""Correcting a clip's labels. Each correction is saved at once, in the overrides file that `preprocess` reads."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from locomotion.playback import Seekable
from mocap.base.errors import FootworkError
from mocap.clip import Clip, Gait, Labels
from mocap.dataset.overrides import Overrides
from mocap.dataset.settings import Range, Settings
from mocap.labels.corrections import Corrections

GAIT = -1  # the track that is not a leg's
_FEWEST_SHOWN = 30  # frames


class _Edit(NamedTuple):
    what: str
    before: Overrides
    after: Overrides


class UndoStack:
    """The corrections made in this window, to any clip. A save that fails leaves the stack as it was."""

    def __init__(self) -> None:
        self._done: list[_Edit] = []
        self._undone: list[_Edit] = []

    def apply(self, edit: _Edit) -> str:
        edit.after.save(over=edit.before)
        self._done.append(edit)
        self._undone.clear()
        return f"Saved {edit.what} in {edit.after.path.name}"

    def undo(self) -> str:
        return f"Undid {_revert_last(self._done, self._undone)}" if self._done else "Nothing to undo"

    def redo(self) -> str:
        return f"Redid {_revert_last(self._undone, self._done)}" if self._undone else "Nothing to redo"


def _revert_last(stack: list[_Edit], opposite: list[_Edit]) -> str:
    """Revert the last edit, and put that reversal on the opposite stack, where reverting it does the edit again."""
    what, before, after = stack[-1]
    before.save(over=after)
    stack.pop()
    opposite.append(_Edit(what, after, before))
    return what


class LabelEditor:
    """One labelled clip on the timeline: the part of it that is in view, and the range that is selected."""

    def __init__(self, playback: Seekable, undo_stack: UndoStack) -> None:
        self.playback = playback
        self._stored = playback.clip
        self._undo_stack = undo_stack
        self.selection: tuple[int, int] | None = None  # the first and last frames
        self.track = GAIT  # or a leg's number
        self.first = 0.0  # the first frame in view
        self.span = float(len(self._stored))  # how many are in view

    @property
    def clip(self) -> Clip:
        return self.playback.clip

    def refresh(self) -> None:
        """Show the stored labels as the overrides file now corrects them."""
        if (origin := self._stored.origin) is None:
            return
        ranges = Overrides.load(origin.overrides).settings(origin.file, origin.take).ranges
        corrections = Corrections(self._stored, Settings(ranges=ranges))
        stored = self._stored.labels
        contacts = corrections.contacts(stored.contacts)
        phase = stored.phase if np.array_equal(contacts, stored.contacts) else corrections.phase(contacts)
        self.playback.clip = replace(self._stored, known_labels=Labels(contacts, phase, corrections.gait(stored.gait)))

    def choices(self) -> list[str]:
        """The labels that the selection can be given."""
        four_legs = len(self.clip.skeleton.roles.legs) > 2
        quick = ["pace", "trot", "canter", "gallop"] if four_legs else ["run"]
        return [*(["stand", "walk", *quick, "crouch", "jump"] if self.track == GAIT else ["down", "up"]), "exclude"]

    def correct(self, choice: str) -> str:
        """Save the selection as one of the `choices`, and give the message to show."""
        if self.selection is None:
            raise FootworkError("drag along a track first, to select a range")
        if (origin := self.clip.origin) is None:
            raise FootworkError(f"{self.clip.name}: its data set does not say where it came from; preprocess it again")
        start, stop = map(origin.seconds, self.selection)
        if choice in ("down", "up"):
            added = Range(start, stop, contacts=((self.track, choice == "down"),))
            choice = f"{self.clip.skeleton.roles.legs[self.track].name.replace('_', ' ')} foot {choice}"
        else:
            added = Range(start, stop, Gait.OTHER if choice == "exclude" else Gait[choice.upper()])
        before = Overrides.load(origin.overrides)
        first, last = self.selection
        what = f'"{choice}" for frames {first} to {last} of {self.clip.name}'
        message = self._undo_stack.apply(_Edit(what, before, before.with_range(origin.file, added, origin.take)))
        self.selection = None
        self.refresh()
        return message

    def zoom(self, doublings: float, about: float) -> None:
        """The frame `about` stays where it is."""
        span = min(max(self.span * 0.5**doublings, _FEWEST_SHOWN), len(self.clip))
        self.first = about - (about - self.first) * span / self.span
        self.span = span
        self.bring_into_view(about)

    def bring_into_view(self, frame: float) -> None:
        self.first = min(max(self.first, frame + 1 - self.span), frame)
        self.first = min(max(self.first, 0), len(self.clip) - self.span)
