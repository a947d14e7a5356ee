"""How much CPU time the viewer's frames take."""

import time

import numpy as np
from pyglet import gl

from .modes.session_mode import SessionMode
from .render import gpu
from .render.context import offscreen
from .screen import SIZE, Screen
from .session.session import Session
from .ui.draw_list import DrawList


def frame_times(session: Session, frames: int) -> tuple[float, float]:
    """The median CPU seconds of a frame, while the player walks in a circle: the viewer's, and the controller's.

    Every OpenGL call is made, but under a condition that is false, so the driver drops the work that a GPU would do.
    A driver that draws in software would otherwise be timed in place of the viewer.
    """
    mode = SessionMode(session)
    viewport = session.viewports[0]
    with offscreen():
        screen = Screen()
        never = gpu.new(gl.glGenQueries)
        times = []
        screen.draw(mode, DrawList(SIZE))
        gl.glBeginQuery(gl.GL_SAMPLES_PASSED, never)
        gl.glEndQuery(gl.GL_SAMPLES_PASSED)
        gl.glFinish()
        gl.glBeginConditionalRender(never, gl.GL_QUERY_WAIT)
        for key in ("W", "RIGHT"):
            session.controls.key(key, True)
        for _ in range(frames):
            began = time.thread_time()
            before = viewport.controller_seconds
            mode.advance(session.controller.dt)
            screen.draw(mode, DrawList(SIZE))
            stepping = viewport.controller_seconds - before
            times.append((time.thread_time() - began - stepping, stepping))
        gl.glEndConditionalRender()
    own, controller = np.median(times, axis=0)
    return float(own), float(controller)
