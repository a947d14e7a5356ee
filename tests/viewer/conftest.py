import os
import shutil
import subprocess

import numpy as np
import pytest

from tests.viewer.desk import Desk
from viewer.play import Play


@pytest.fixture(scope="session")
def xvfb():
    """The name of a display of our own."""
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("needs Xvfb and xdotool")
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "640x480x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        yield f":{int(server.stdout.readline())}"
        server.terminate()


@pytest.fixture(autouse=True)
def settings(tmp_path, monkeypatch):
    """Where the viewer looks for the user's controls, which are not the real user's."""
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "settings"))
    return tmp_path / "settings" / "footwork"


@pytest.fixture
def open_desk(xvfb, monkeypatch):
    """Opens a window on a Play of these arguments."""

    def opened(*arguments, size=(480, 360)):
        desks.append(Desk(Play(*arguments), size))
        return desks[-1]

    desks = []
    monkeypatch.setenv("DISPLAY", xvfb)
    yield opened
    for desk in desks:
        desk.viewer.close()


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
