import os
import subprocess

import numpy as np
import pytest

from tests.system import OPENGL, require


def pytest_collect_file():
    """The viewer cannot even be imported without OpenGL."""
    require(*OPENGL)


@pytest.fixture(scope="session")
def xvfb():
    """The name of a display of our own."""
    require("xvfb", "xdotool")
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "800x600x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        yield f":{int(server.stdout.readline())}"
        server.terminate()


@pytest.fixture(autouse=True)
def settings(tmp_path, monkeypatch):
    """Where the viewer looks for the user's controls, which are not the real user's."""
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "settings"))
    return tmp_path / "settings" / "footwork"


@pytest.fixture
def open_app(xvfb, monkeypatch):
    """Opens a window on a Session of these arguments."""

    from tests.viewer.harness import SessionHarness
    from viewer.session.session import Session

    def opened(*arguments, size=(480, 360)):
        apps.append(SessionHarness(Session(*arguments), size))
        return apps[-1]

    apps = []
    monkeypatch.setenv("DISPLAY", xvfb)
    yield opened
    for app in apps:
        app.viewer.close()


@pytest.fixture
def in_tmp_path(tmp_path, monkeypatch):
    """Takes are saved in the current folder."""
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def without_display():
    """An environment for child processes."""
    return {name: value for name, value in os.environ.items() if "DISPLAY" not in name}


@pytest.fixture
def orange():
    """Finds the player in a picture: (rows, columns) of True."""

    def find(picture):
        red, green, blue = np.moveaxis(np.asarray(picture, int)[..., :3], -1, 0)
        return (red > green + 40) & (red > 2 * blue)

    return find
