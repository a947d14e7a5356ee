"""The system packages that some tests need, by their names on Debian and Ubuntu."""

import ctypes.util
import shutil
from functools import cache
from pathlib import Path

import pytest

SKIPPED = "needs the system packages "
OPENGL = ("libgl1", "libegl1", "libgl1-mesa-dri")
PROGRAMS = {
    "xvfb": "Xvfb",
    "xdotool": "xdotool",
    "ffmpeg": "ffmpeg",
    "iproute2": "ip",
    "chromium": "chromium",
    "chromium-driver": "chromedriver",
    "gcc": "cc",
    "nodejs": "node",
    "npm": "npm",
    "mono-mcs": "mcs",
}
LIBRARIES = {"libgl1": "GL", "libegl1": "EGL"}


@cache
def installed(package):
    if package == "libgl1-mesa-dri":
        return any(file for depth in ("", "*/") for file in Path("/usr").glob(f"lib*/{depth}dri/*swrast_dri.so"))
    return bool(
        ctypes.util.find_library(LIBRARIES[package]) if package in LIBRARIES else shutil.which(PROGRAMS[package])
    )


def require(*packages):
    """Skips the test, or the whole module, if any is missing."""
    if missing := [package for package in packages if not installed(package)]:
        pytest.skip(SKIPPED + " ".join(missing), allow_module_level=True)
