"""A real window under Xvfb, worked with real key presses and mouse moves."""

import shlex
import subprocess
import time
from pathlib import Path

import numpy as np
import pyglet
import pytest
from pyglet import gl

from footwork.cli import main
from viewer.modes.session_mode import SessionMode
from viewer.render.renderer import columns
from viewer.session.playlist import Entry
from viewer.window import Viewer

FOCAL = 0.5 / np.tan(np.radians(20))  # in heights of the picture


def playlist_of(*controllers):
    return [Entry(f"puppet {number}", controller) for number, controller in enumerate(controllers, 1)]


def positions(session, seconds):
    """Where the player is at each step, as time passes."""
    return np.array([session.advance(1 / 60) or session.controller.position[0] for _ in range(seconds * 60)])


def near(picture, colour, within=40):
    """(rows, columns) of True where a picture has a colour that is given from 0 to 1."""
    return np.abs(picture - 255 * np.array(colour[:3])).max(axis=-1) < within


def replay(commands):
    """Runs the command on the file's first line."""
    program, *arguments = shlex.split(Path(commands).read_text().splitlines()[0].removeprefix("# "))
    assert program == "footwork" and main(arguments) == 0
    return Path(arguments[-1])


class Harness:
    """A window on a mode. It advances the time itself, so that a busy machine changes nothing."""

    def __init__(self, mode, size):
        self.viewer = Viewer(mode, size)
        self.mode = mode
        self.window = self.viewer.window
        self.window.push_handlers(on_key_release=self._note_marker)
        self.send("windowfocus", "--sync", self.window._window, *self.to(size[0] / 2, size[1] / 2))

    def _note_marker(self, symbol, modifiers):
        self._marked |= symbol == pyglet.window.key.F9

    def send(self, *words):
        """Events arrive in order, so once a last, unbound key is in, so are the others. Then one step passes."""
        self._marked, deadline = False, time.monotonic() + 60
        subprocess.run(["xdotool", *map(str, words), "key", "F9"], check=True)
        while not self._marked:
            assert time.monotonic() < deadline, "the window got no events"
            self.window.dispatch_events()
            time.sleep(0.002)
        self.wait(1 / 60)

    def to(self, x, y):
        return "mousemove", "--window", self.window._window, round(x), round(y)

    def click(self, x, y):
        self.send(*self.to(x, y), "click", 1)

    def drag(self, button, first, *rest):
        moves = [word for place in rest for word in self.to(*place)]
        self.send(*self.to(*first), "mousedown", button, *moves, "mouseup", button)

    def drop(self, *paths):
        self.window.dispatch_event("on_file_drop", 10, 10, list(map(str, paths)))
        self.send()

    def wait(self, seconds):
        for _ in range(round(seconds * 60)):
            self.mode.advance(1 / 60)

    def where(self, point, view=0):
        """The (x, y) in the window of a point in the world, by a pinhole camera worked out here."""
        views = self.mode.views()
        camera = views[view].camera
        width, height = self.window.get_framebuffer_size()
        left, width = columns(width, len(views))[view]
        eye = camera.eye(views[view].world)
        ahead = (camera.target - eye) / np.linalg.norm(camera.target - eye)
        right = np.cross(ahead, (0, 1, 0)) / np.hypot(ahead[0], ahead[2])
        x, y, depth = np.array([right, np.cross(right, ahead), ahead]) @ (np.array(point) - eye)
        return round(left + width / 2 + height * FOCAL * x / depth), round(height / 2 - height * FOCAL * y / depth)

    def around(self, picture, point, reach=2):
        """The pixels about a point in the world."""
        x, y = self.where(point)
        return picture[y - reach : y + reach + 1, x - reach : x + reach + 1]

    def pixels(self):
        """What is in the window itself."""
        self.window.switch_to()
        self.viewer.on_draw()
        width, height = self.window.get_framebuffer_size()
        pixels = np.empty((height, width, 4), np.uint8)
        gl.glBindFramebuffer(gl.GL_READ_FRAMEBUFFER, 0)
        gl.glReadPixels(0, 0, width, height, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, pixels.ctypes.data)
        self.window.flip()
        assert gl.glGetError() == 0
        return pixels[::-1, :, :3].astype(int)

    def words(self):
        """All that is written in the window, having checked that each piece left its ink there."""
        picture, draw_list = self.pixels(), self.viewer.draw_list
        for text, size, left, middle, colour in draw_list.texts:
            patch = picture[middle - size // 2 : middle + size // 2 + 1, left : left + len(text) * size]
            assert len(text) < 3 or near(patch, colour, 90).any(), text
        return [text for text, *_ in draw_list.texts]

    def place_of(self, words):
        self.pixels()
        return next(
            (left + 4, middle) for text, _, left, middle, _ in self.viewer.draw_list.texts[::-1] if text == words
        )


class SessionHarness(Harness):
    def __init__(self, session, size):
        self.session = session
        self.controller = session.controller  # the first that is shown
        super().__init__(SessionMode(session), size)

    @property
    def wanted(self):
        return pytest.approx(tuple(self.controller.wanted[0]), abs=0.01)
