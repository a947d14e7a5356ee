"""What happens in the viewer as time passes, apart from how it is drawn."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from locomotion.controller import Controller
from mocap.base.arrays import Floats
from mocap.base.errors import FootworkError, at
from viewer.input.bindings import DEFAULT, Bindings
from viewer.input.controls import Controls
from viewer.render.camera import Camera

from .clock import Clock
from .label_editor import LabelEditor, UndoStack
from .playlist import Entry, Opener
from .replanner import Replanner
from .viewport import Viewport

_MOST_SIDE_BY_SIDE = 4
_SHOVE = 240  # newtons, towards the right of the picture
_THROW = 8  # m/s of a ball, from over the camera's left shoulder
_LONGEST_FRAME = 0.25  # seconds; after a longer stall the simulation drops time rather than racing to catch up
_NOTICE_SECONDS = 3  # and then the time to read it
_FAILURE_SECONDS = 6
_READING_SPEED = 20  # characters a second


@dataclass
class Notice:
    text: str
    failure: bool
    seconds: float  # for which it is still to be shown


class Session:
    """Steps one entry of a playlist, or several side by side, at their own fixed rate, whatever the frame rate."""

    def __init__(self, playlist: Sequence[Entry], bindings: Bindings = DEFAULT, opener: Opener | None = None) -> None:
        self.playlist = list(playlist)
        self.index = 0  # of the entry in the first viewport
        self.viewports: list[Viewport] = []
        self.controls = Controls(bindings)
        self.clock = Clock()
        self.steps_back = 0  # by which what is shown trails the present
        self.show_overlays = True
        self.show_help = False
        self.show_ghost = self.playlist[0].performs
        self.side_by_side = False
        self.notice: Notice | None = None
        self.drawn_path: list[Floats] = []  # while the mouse is drawing it
        self.replanner: Replanner | None = None  # while a navigator is shown
        self.editor: LabelEditor | None = None  # while a labelled clip is
        self._editors: dict[Entry, LabelEditor] = {}
        self._undo_stack = UndoStack()
        self._opener = opener
        first = self.playlist[0].controller
        self._spawn = first.position[:1].copy(), first.heading[:1].copy()
        self._start(*self._spawn)

    @property
    def entry(self) -> Entry:
        return self.viewports[0].entry

    @property
    def controller(self) -> Controller:
        return self.viewports[0].controller

    @property
    def camera(self) -> Camera:
        return self.viewports[0].camera

    @property
    def planning(self) -> bool:
        return bool(self.replanner and self.replanner.plan)

    def advance(self, seconds: float) -> None:
        """One frame's update."""
        seconds = min(seconds, _LONGEST_FRAME)
        if self.notice:
            self.notice.seconds -= seconds
            self.notice = self.notice if self.notice.seconds > 0 else None
        if self.replanner:
            with self.reporting():
                if self.replanner.finish():
                    self._start(*self._spawn)
        for action in self.controls.take_presses():
            with self.reporting():
                self._act(action)
        self.look(*self.controls.look() * seconds)
        if self.steps_back and not self.clock.paused and self.controls.move().any():
            self.steps_back = 0
        direction = self.controls.held("step_on") - self.controls.held("step_back")
        if steps := self.clock.steps_to_scrub(direction, seconds, self.controller.dt):
            self.scrub(steps)
        if not self.planning:
            self._move_time(self.clock.steps_to_play(seconds, self.controller.dt))
        for viewport in self.viewports:
            viewport.camera.follow(viewport.focus(self.steps_back, self.clock.alpha), seconds)
            if viewport.player.error:
                self.notify(viewport.player.error, failure=True)
                viewport.player.error = ""

    def look(self, right: float, up: float, closer: float) -> None:
        """Orbit every camera by so many radians, and zoom it by so many doublings."""
        for viewport in self.viewports:
            viewport.camera.orbit(right, up)
            viewport.camera.zoom(closer)

    def scrub(self, steps: int) -> None:
        """Pause, and go back or forward: through a clip, or through what was just played."""
        self.clock.pause(True)
        if playback := self.entry.seekable:
            playback.seek(round(playback.frame) + steps)
            self.viewports[0].history.snapshots.clear()
            self._move_time(1)
        else:
            self._move_time(min(steps, self.steps_back) if self.planning else steps)

    def walk_through(self, places: Floats) -> None:
        """Have every steerable character on screen walk through these places, (n, 2), starting now."""
        if self.entry.steerable:
            self.steps_back = 0
            for viewport in self.viewports:
                viewport.player.walk_through(places)

    def open(self, paths: Sequence[Path]) -> None:
        """Add what these files hold to the playlist, and show the first of it."""
        first = len(self.playlist)
        for path in paths:
            with self.reporting():
                if self._opener is None or self.planning:
                    raise FootworkError(at(path, "cannot be opened just now"))
                self.playlist += self._opener(path)
        if len(self.playlist) > first:
            self._switch(first)

    def notify(self, text: str, failure: bool = False) -> None:
        seconds = (_FAILURE_SECONDS if failure else _NOTICE_SECONDS) + len(text) / _READING_SPEED
        self.notice = Notice(text, failure, seconds)

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Show an error that bad input causes as a notice, and carry on."""
        try:
            yield
        except FootworkError as error:
            self.notify(str(error), failure=True)
        except OSError as error:
            self.notify(at(error.filename, str(error.strerror)) if error.filename else str(error), failure=True)

    def _act(self, action: str) -> None:
        match action:
            case "next" | "previous" if len(self.playlist) > 1 and not self.planning:
                self._switch((self.index + (1 if action == "next" else -1)) % len(self.playlist))
            case "side_by_side":
                self._toggle_side_by_side()
            case "reset" if self.replanner:
                self.replanner.restart(*self._spawn)
            case "reset":
                self._start(*self._spawn)
            case "jump":
                for viewport in self.viewports:
                    viewport.player.jump()
            case "style":
                for viewport in self.viewports:
                    viewport.player.next_style()
                self.notify(
                    f"Style: {self.viewports[0].player.style or 'the default'}"
                    if self.controller.styles
                    else "This one has no styles"
                )
            case "action" | "next_action" | "previous_action" if not self.entry.actions:
                self.notify("This one has no actions; they are the takes of a --rig")
            case "action":
                for viewport in self.viewports:
                    viewport.player.act()
            case "next_action" | "previous_action":
                for viewport in self.viewports:
                    viewport.player.choose_action(1 if action == "next_action" else -1)
                self.notify(f"Action: {self.viewports[0].player.action}")
            case "shove":
                for viewport in self.viewports:
                    if pushable := viewport.entry.pushable:
                        pushable.shove(_SHOVE * self.camera.on_ground(np.array([1.0, 0.0])))
                        viewport.recorder.pushed = True
            case "throw":
                for viewport in self.viewports:
                    if hittable := viewport.entry.hittable:
                        hittable.throw_ball(_THROW * self.camera.on_ground(np.array([0.6, 0.8])))
                        viewport.recorder.pushed = True
            case "help":
                self.show_help = not self.show_help
            case "overlays":
                self.show_overlays = not self.show_overlays
            case "ghost" if not any(viewport.entry.debuggable for viewport in self.viewports):
                self.notify("This one has no pose before IK to show")
            case "ghost":
                self.show_ghost = not self.show_ghost
            case "pause":
                self.clock.pause(not self.clock.paused)
            case "slow":
                self.clock.slow()
            case "step_back" | "step_on":
                self.scrub(1 if action == "step_on" else -1)
            case "save_bvh" | "save_glb":
                suffix = action.replace("save_", ".")
                self.notify(". ".join(viewport.recorder.save(suffix) for viewport in self.viewports))
            case "exclude" if self.editor:
                self.notify(self.editor.correct("exclude"))
            case "undo" | "redo" if self.editor:
                self.notify(self._undo_stack.undo() if action == "undo" else self._undo_stack.redo())
                self.editor.refresh()

    def _move_time(self, steps: int) -> None:
        """Through the history as far as that goes, and past the present by stepping the controllers."""
        ahead = steps - self.steps_back
        self.steps_back = min(max(-ahead, 0), self.viewports[0].history.most_steps_back)
        for _ in range(ahead):
            for viewport in self.viewports:
                viewport.step()
        if self.editor and steps:
            self.editor.bring_into_view(self.editor.playback.frame)

    def _toggle_side_by_side(self) -> None:
        if len(self.viewports) > 1:
            self.side_by_side = False
            del self.viewports[1:]
            self.viewports[0].aim(side_by_side=False, previous=self.viewports[0])
        elif len(self._comparable()) > 1:
            self.side_by_side = True
            self._switch(self.index)
        else:
            raise FootworkError("side by side needs two controllers that can be steered")

    def _comparable(self) -> list[Entry]:
        """The current entry, and the next few that can be given the same input."""
        first, *others = self.playlist[self.index :] + self.playlist[: self.index]
        return [first, *(entry for entry in others if first.steerable and entry.steerable)][:_MOST_SIDE_BY_SIDE]

    def _switch(self, index: int) -> None:
        old = self.viewports[0]
        self.index = index
        keep_camera = old.entry.steerable == self.playlist[index].steerable
        self._start(old.controller.position.copy(), old.controller.heading.copy(), old if keep_camera else None)

    def _start(self, places: Floats, headings: Floats, previous: Viewport | None = None) -> None:
        """Show the current entry with its first characters at these places, through the `previous` camera, if given."""
        entry = self.playlist[self.index]
        self.steps_back = 0
        self.replanner = Replanner(entry.guided) if entry.guided else None
        self.editor = None
        if entry.seekable and entry.seekable.clip.known_labels:
            self.editor = self._editors.setdefault(entry, LabelEditor(entry.seekable, self._undo_stack))
            with self.reporting():
                self.editor.refresh()
        shown = self._comparable() if self.side_by_side else [entry]
        self.viewports = [Viewport(each, self.controls, places, headings) for each in shown]
        for viewport in self.viewports:
            viewport.aim(len(shown) > 1, previous)
