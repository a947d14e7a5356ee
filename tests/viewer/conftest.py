import os
import shutil
import subprocess

import numpy as np
import pytest


@pytest.fixture(scope="session")
def xvfb():
    """The name of a display of our own."""
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("needs Xvfb and xdotool")
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "640x480x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        yield f":{int(server.stdout.readline())}"
        server.terminate()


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
