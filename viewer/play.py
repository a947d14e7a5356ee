"""What happens in the viewer as time passes, apart from how it is drawn."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from character.controller import Controller, Weighty
from character.guided import Guided
from character.playback import Playback
from mocap.arrays import Floats
from mocap.errors import FootworkError, at

from .actor import Actor
from .bindings import DEFAULT, Bindings
from .camera import Camera
from .cast import Member, Opener
from .clock import Clock
from .controls import Controls
from .guiding import Guiding
from .labelling import Edits, Labelling

_MOST_SIDE_BY_SIDE = 4
_SHOVE = 240  # newtons, towards the right of the picture
_LONGEST_FRAME = 0.25  # seconds; after a longer stall the simulation drops time rather than racing to catch up


@dataclass
class Notice:
    text: str
    failure: bool
    seconds: float  # for which it is still to be shown


class Play:
    """Steps one member of a cast, or several side by side, at their own fixed rate, whatever the frame rate."""

    def __init__(self, cast: Sequence[Member], bindings: Bindings = DEFAULT, opener: Opener | None = None) -> None:
        self.cast, self.index, self.controls, self._opener = list(cast), 0, Controls(bindings), opener
        self.show_overlays, self.show_help, self.show_ghost, self.side_by_side = True, False, False, False
        self.clock, self.behind = Clock(), 0  # steps by which what is shown trails the present
        self.actors: list[Actor] = []
        self.notice: Notice | None = None
        self.sketch: list[Floats] = []  # the path that is being drawn
        self._edits, self._labellings = Edits(), dict[Member, Labelling]()
        first = self.cast[0].controller
        self._home = first.position[:1].copy(), first.heading[:1].copy()
        self._start(*self._home)

    @property
    def controller(self) -> Controller:
        return self.actors[0].controller

    @property
    def camera(self) -> Camera:
        return self.actors[0].camera

    @property
    def steerable(self) -> bool:
        return self.actors[0].member.steerable

    @property
    def planning(self) -> bool:
        return bool(self.guiding and self.guiding.plan)

    def advance(self, seconds: float) -> None:
        seconds, held = min(seconds, _LONGEST_FRAME), self.controls.held
        if self.notice:
            self.notice.seconds -= seconds
            self.notice = self.notice if self.notice.seconds > 0 else None
        if self.guiding:
            with self.reporting():
                if self.guiding.finish():
                    self._start(*self._home)
        for action in self.controls.take_presses():
            with self.reporting():
                self._act(action)
        self.look(*self.controls.look() * seconds)
        if self.behind and not self.clock.paused and self.controls.move().any():
            self.behind = 0
        if steps := self.clock.wound(held("step_on") - held("step_back"), seconds, self.controller.dt):
            self.wind(steps)
        if not self.planning:
            self._go(self.clock.played(seconds, self.controller.dt))
        for actor in self.actors:
            actor.camera.follow(actor.focus(self.behind, self.clock.share), seconds)
            if actor.player.trouble:
                self.say(actor.player.trouble, failure=True)
                actor.player.trouble = ""

    def look(self, right: float, up: float, closer: float) -> None:
        for actor in self.actors:
            actor.camera.orbit(right, up)
            actor.camera.zoom(closer)

    def wind(self, steps: int) -> None:
        """Pause, and go back or on: through a clip, or through what was just played."""
        self.clock.pause(True)
        if isinstance(self.controller, Playback):
            self.controller.seek(round(self.controller.frame) + steps)
            self.actors[0].history.moments.clear()
            self._go(1)
        else:
            self._go(min(steps, self.behind) if self.planning else steps)

    def send(self, places: Floats) -> None:
        """Have every steerable character on screen walk through these places, (n, 2), starting now."""
        if self.steerable:
            self.behind = 0
            for actor in self.actors:
                actor.player.go(places)

    def open(self, paths: Sequence[Path]) -> None:
        """Add what these files hold to the cast, and show the first of it."""
        first = len(self.cast)
        for path in paths:
            with self.reporting():
                if self._opener is None or self.planning:
                    raise FootworkError(at(path, "cannot be opened just now"))
                self.cast += self._opener(path)
        if len(self.cast) > first:
            self._switch(first)

    def say(self, text: str, failure: bool = False) -> None:
        self.notice = Notice(text, failure, seconds=(6 if failure else 3) + len(text) / 20)

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Put bad input on the screen, and carry on."""
        try:
            yield
        except FootworkError as error:
            self.say(str(error), failure=True)
        except OSError as error:
            self.say(at(error.filename, str(error.strerror)) if error.filename else str(error), failure=True)

    def _act(self, action: str) -> None:
        match action:
            case "next" | "previous" if len(self.cast) > 1 and not self.planning:
                self._switch((self.index + (1 if action == "next" else -1)) % len(self.cast))
            case "side_by_side":
                self._compare()
            case "reset" if self.guiding:
                self.guiding.restart(*self._home)
            case "reset":
                self._start(*self._home)
            case "jump":
                for actor in self.actors:
                    actor.player.jump()
            case "shove":
                for controller in (actor.controller for actor in self.actors):
                    if isinstance(controller, Weighty):
                        controller.shove(_SHOVE * self.camera.on_ground(np.array([1.0, 0.0])))
            case "help":
                self.show_help = not self.show_help
            case "overlays":
                self.show_overlays = not self.show_overlays
            case "ghost" if not any(actor.history.at(0).workings for actor in self.actors):
                self.say("This one has no pose before IK to show")
            case "ghost":
                self.show_ghost = not self.show_ghost
            case "pause":
                self.clock.pause(not self.clock.paused)
            case "slow":
                self.clock.slow()
            case "step_back" | "step_on":
                self.wind(1 if action == "step_on" else -1)
            case "save_bvh" | "save_glb":
                self.say(". ".join(actor.take.save(f".{action[-3:]}") for actor in self.actors))
            case "exclude" if self.labelling:
                self.say(self.labelling.correct("exclude"))
            case "undo" | "redo" if self.labelling:
                self.say(self._edits.undo() if action == "undo" else self._edits.redo())
                self.labelling.refresh()

    def _go(self, steps: int) -> None:
        """Through the past first, and from the present by stepping."""
        ahead = steps - self.behind
        self.behind = min(max(-ahead, 0), self.actors[0].history.reach)
        for _ in range(ahead):
            for actor in self.actors:
                actor.step()
        if self.labelling and steps:
            self.labelling.bring_into_view(self.labelling.playback.frame)

    def _compare(self) -> None:
        if len(self.actors) > 1:
            self.side_by_side, self.actors = False, self.actors[:1]
            self.actors[0].aim(False, self.actors[0])
        elif len(self._company()) > 1:
            self.side_by_side = True
            self._switch(self.index)
        else:
            raise FootworkError("side by side needs two controllers that can be steered")

    def _company(self) -> list[Member]:
        """The present member, and the next few that can be given the same input."""
        first, *others = self.cast[self.index :] + self.cast[: self.index]
        return [first, *(member for member in others if first.steerable and member.steerable)][:_MOST_SIDE_BY_SIDE]

    def _switch(self, index: int) -> None:
        old, self.index = self.actors[0], index
        alike = old.member.steerable == self.cast[index].steerable
        self._start(old.controller.position.copy(), old.controller.heading.copy(), old if alike else None)

    def _start(self, places: Floats, headings: Floats, after: Actor | None = None) -> None:
        """Take up the present member with its first characters at these places, seen as `after` was, if given."""
        member = self.cast[self.index]
        controller, self.behind = member.controller, 0
        self.guiding = Guiding(controller) if isinstance(controller, Guided) else None
        self.labelling = None
        if isinstance(controller, Playback) and controller.clip.known_labels:
            self.labelling = self._labellings.setdefault(member, Labelling(controller, self._edits))
            with self.reporting():
                self.labelling.refresh()
        company = self._company() if self.side_by_side else [member]
        self.actors = [Actor(each, self.controls, places, headings) for each in company]
        for actor in self.actors:
            actor.aim(len(company) > 1, after)
