"""Playing a session's controllers and clips."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from mocap.base import rotations as rot
from mocap.pose import Pose
from viewer.render.renderer import Characters, View
from viewer.session.session import Session
from viewer.session.viewport import Viewport
from viewer.ui.debug_draw import debug_lines
from viewer.ui.draw_list import DrawList
from viewer.ui.hud import draw_hud

from .mode import Pointer
from .session_pointer import SessionPointer

_SCREENSHOT_GOAL = np.array([0, 6])  # metres right and forward, as the camera sees it
_SCREENSHOT_STEPS = 110
_SCREENSHOT_ORBIT = 0.8  # radians


class SessionMode:
    """A `Mode` with a view for each of the session's viewports."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.controls = session.controls
        self.pointer: Pointer = SessionPointer(session)

    def advance(self, seconds: float) -> None:
        self.session.advance(seconds)

    def views(self) -> list[View]:
        return [self._view(viewport) for viewport in self.session.viewports]

    def draw_ui(self, draw_list: DrawList) -> None:
        draw_hud(draw_list, self.session)

    def show_error(self, text: str) -> None:
        self.session.notify(text, failure=True)

    def open(self, paths: Sequence[Path]) -> None:
        self.session.open(paths)

    def prepare_screenshot(self) -> None:
        """Take a few steps forward, and look from the side."""
        session = self.session
        session.walk_through(session.controller.position[:1] + session.camera.on_ground(_SCREENSHOT_GOAL))
        for _ in range(_SCREENSHOT_STEPS):
            session.advance(session.controller.dt)
        if session.entry.steerable:
            session.look(_SCREENSHOT_ORBIT, 0, 0)

    def _view(self, viewport: Viewport) -> View:
        session = self.session
        before = viewport.history.at(session.steps_back + 1)
        now = viewport.history.at(session.steps_back)
        pose = _interpolated(before.pose, now.pose, session.clock.alpha)
        ghost = None
        if session.show_ghost and before.debug_info and now.debug_info:
            ghost = _interpolated(before.debug_info.raw, now.debug_info.raw, session.clock.alpha)
        values = session.replanner.values if session.replanner and session.show_overlays else None
        characters = Characters(viewport.controller.skeleton, pose, viewport.entry.rig)
        return View(viewport.camera, now.world, [characters], debug_lines(session, viewport), ghost, values)


def _interpolated(before: Pose, after: Pose, alpha: float) -> Pose:
    """So that motion is even when frames and steps do not line up."""
    positions = before.positions + (after.positions - before.positions) * alpha
    return Pose(positions, rot.blend(before.rotations, after.rotations, alpha))
