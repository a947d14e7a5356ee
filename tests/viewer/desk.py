"""A real window under Xvfb, worked with real key presses and mouse moves."""

import subprocess
import time

import numpy as np
import pyglet
import pytest
from pyglet import gl

from viewer.cast import Member
from viewer.stage import columns
from viewer.window import Viewer

FOCAL = 0.5 / np.tan(np.radians(20))  # in heights of the picture


def cast_of(*controllers):
    return [Member(f"puppet {number}", controller) for number, controller in enumerate(controllers, 1)]


def near(picture, colour, within=40):
    """(rows, columns) of True where a picture has a colour that is given from 0 to 1."""
    return np.abs(picture - 255 * np.array(colour[:3])).max(axis=-1) < within


class Desk:
    """It moves the viewer's time on by hand, so that a busy machine changes nothing."""

    def __init__(self, play, size):
        self.viewer, self.play, self.puppet = Viewer(play, size), play, getattr(play, "controller", None)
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
            self.play.advance(1 / 60)

    def where(self, point, view=0):
        """The (x, y) in the window of a point in the world, by a pinhole camera worked out here."""
        camera, (width, height) = self.play.actors[view].camera, self.window.get_framebuffer_size()
        (left, width), eye = columns(width, len(self.play.actors))[view], camera.eye(self.play.controller.world)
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
        picture, sheet = self.pixels(), self.viewer.sheet
        for text, size, left, middle, colour in sheet.words:
            patch = picture[middle - size // 2 : middle + size // 2 + 1, left : left + len(text) * size]
            assert len(text) < 3 or near(patch, colour, 90).any(), text
        return [text for text, *_ in sheet.words]

    def place_of(self, words):
        self.pixels()
        return next((left + 4, middle) for text, _, left, middle, _ in self.viewer.sheet.words[::-1] if text == words)

    @property
    def wanted(self):
        return pytest.approx(tuple(self.puppet.wanted[0]), abs=0.01)
