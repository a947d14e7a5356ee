"""Correcting a clip's labels. Each correction is saved at once, in the overrides file that `preprocess` reads."""

from dataclasses import replace

import numpy as np

from character.playback import Playback
from mocap.clip import Clip, Gait, Labels
from mocap.corrections import Corrections
from mocap.errors import FootworkError
from mocap.overrides import Overrides
from mocap.settings import Range, Settings

GAIT = -1  # the track that is not a leg's
_FEWEST_SHOWN = 30  # frames


class Edits:
    """The corrections made in this window, to any clip, as each file's text before and after."""

    def __init__(self) -> None:
        self._done: list[tuple[str, Overrides, Overrides]] = []
        self._undone: list[tuple[str, Overrides, Overrides]] = []

    def make(self, what: str, before: Overrides, after: Overrides) -> str:
        after.save(over=before)
        self._done.append((what, before, after))
        self._undone.clear()
        return f"Saved {what} in {after.path.name}"

    def undo(self) -> str:
        if not self._done:
            return "Nothing to undo"
        what, before, after = self._done[-1]
        before.save(over=after)
        self._undone.append(self._done.pop())
        return f"Undid {what}"

    def redo(self) -> str:
        if not self._undone:
            return "Nothing to redo"
        what, before, after = self._undone[-1]
        after.save(over=before)
        self._done.append(self._undone.pop())
        return f"Redid {what}"


class Labelling:
    """One labelled clip on the timeline: the part of it that is in view, and the range that is selected."""

    def __init__(self, playback: Playback, edits: Edits) -> None:
        self.playback, self._stored, self._edits = playback, playback.clip, edits
        self.selection: tuple[int, int] | None = None  # the first and last frames
        self.track = GAIT  # or a leg's number
        self.first, self.span = 0.0, float(len(self._stored))  # in view, in frames

    @property
    def clip(self) -> Clip:
        return self.playback.clip

    def refresh(self) -> None:
        """Show the stored labels as the overrides file now corrects them."""
        if (origin := self._stored.origin) is None:
            return
        ranges = Overrides.load(origin.overrides).settings(origin.file).ranges
        corrections, stored = Corrections(self._stored, Settings(ranges=ranges)), self._stored.labels
        contacts = corrections.contacts(stored.contacts)
        phase = stored.phase if np.array_equal(contacts, stored.contacts) else corrections.phase(contacts)
        self.playback.clip = replace(self._stored, known_labels=Labels(contacts, phase, corrections.gait(stored.gait)))

    def choices(self) -> list[str]:
        """What the selection can be made."""
        four_legs = len(self.clip.skeleton.roles.legs) > 2
        quick = ["pace", "trot", "canter", "gallop"] if four_legs else ["run"]
        return [*(["stand", "walk", *quick, "crouch", "jump"] if self.track == GAIT else ["down", "up"]), "exclude"]

    def correct(self, choice: str) -> str:
        """Save the selection as one of the `choices`, and say so."""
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
        before, (first, last) = Overrides.load(origin.overrides), self.selection
        what = f'"{choice}" for frames {first} to {last} of {self.clip.name}'
        said = self._edits.make(what, before, before.with_range(origin.file, added))
        self.selection = None
        self.refresh()
        return said

    def zoom(self, doublings: float, about: float) -> None:
        """The frame `about` stays where it is."""
        span = min(max(self.span * 0.5**doublings, _FEWEST_SHOWN), len(self.clip))
        self.first, self.span = about - (about - self.first) * span / self.span, span
        self.bring_into_view(about)

    def bring_into_view(self, frame: float) -> None:
        self.first = min(max(self.first, frame + 1 - self.span), frame)
        self.first = min(max(self.first, 0), len(self.clip) - self.span)
