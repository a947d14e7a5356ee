"""How much CPU time the viewer's frames take."""

import time

import numpy as np
from pyglet import gl

from . import gpu
from .context import offscreen
from .play import Play
from .screen import Screen
from .sheet import Sheet
from .window import SIZE


def frame_times(play: Play, frames: int) -> tuple[float, float]:
    """The median CPU seconds of a frame, while the player walks in a circle: the viewer's, and the controller's.

    Every OpenGL call is made, but under a condition that is false, so the driver drops the work that a GPU would do.
    A driver that draws in software would otherwise be timed in place of the viewer.
    """
    with offscreen():
        screen, never, times = Screen(), gpu.new(gl.glGenQueries), []
        screen.draw(play, Sheet(SIZE))
        gl.glBeginQuery(gl.GL_SAMPLES_PASSED, never)
        gl.glEndQuery(gl.GL_SAMPLES_PASSED)
        gl.glFinish()
        gl.glBeginConditionalRender(never, gl.GL_QUERY_WAIT)
        for key in ("W", "RIGHT"):
            play.controls.key(key, True)
        for _ in range(frames):
            began, simulating = time.thread_time(), play.actors[0].simulating
            play.advance(play.controller.dt)
            screen.draw(play, Sheet(SIZE))
            simulating = play.actors[0].simulating - simulating
            times.append((time.thread_time() - began - simulating, simulating))
        gl.glEndConditionalRender()
    own, controller = np.median(times, axis=0)
    return float(own), float(controller)
