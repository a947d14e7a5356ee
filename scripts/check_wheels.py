"""Check that every dependency has a wheel on each system and Python version that docs/guides/installing.md names.

    python scripts/check_wheels.py

It needs `packaging`, which pytest brings, and a recent pip, as older ones download each wheel whole. It installs
nothing.
"""

import configparser
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from packaging.requirements import Requirement

PYTHONS = ("3.11", "3.12", "3.13", "3.14")
EXTRAS = ("train", "physics", "cluster", "onnx")
# pip judges a dependency's markers by the system that it runs on, so on Linux it would look for CUDA wheels for macOS.
WITHOUT_DEPENDENCIES = {"torch"}


class System(NamedTuple):
    sys_platform: str
    tags: list[str]
    extras: tuple[str, ...] = EXTRAS


def manylinux(machine: str) -> list[str]:
    """For glibc 2.28. pip does not work out the older tags that it also accepts."""
    return [f"manylinux2014_{machine}", *(f"manylinux_2_{minor}_{machine}" for minor in range(17, 29))]


SYSTEMS = {
    "Linux, x86-64": System("linux", manylinux("x86_64")),
    "Linux, ARM64": System("linux", manylinux("aarch64")),
    "macOS, Apple silicon": System("darwin", ["macosx_14_0_arm64"]),
    "macOS, Intel": System("darwin", ["macosx_14_0_x86_64"], ("physics", "onnx")),
    "Windows, x86-64": System("win32", ["win_amd64"]),
}


def requirements(system: System, python: str) -> list[Requirement]:
    setup = configparser.ConfigParser()
    setup.read(Path(__file__).parents[1] / "setup.cfg")
    lists = [setup["options"]["install_requires"], *(setup["options.extras_require"][name] for name in system.extras)]
    listed = [Requirement(line) for lines in lists for line in lines.strip().splitlines()]
    markers = {"sys_platform": system.sys_platform, "python_version": python}
    return [each for each in listed if each.marker is None or each.marker.evaluate(markers)]


def problem(system: System, python: str) -> str | None:
    """pip's last words, if it finds no set of wheels. `pip download` resolves alike, but would fetch gigabytes."""
    pip = [sys.executable, "-m", "pip", "install", "--dry-run", "--ignore-installed", "--only-binary=:all:"]
    pip.append("--use-feature=fast-deps")  # reads only each wheel's metadata
    target = ["--target=unused", f"--python-version={python}", *(f"--platform={tag}" for tag in system.tags)]
    wanted = requirements(system, python)
    for alone in (False, True):
        names = [f"{each.name}{each.specifier}" for each in wanted if (each.name in WITHOUT_DEPENDENCIES) == alone]
        if names:
            done = subprocess.run([*pip, *target, *["--no-deps"] * alone, *names], capture_output=True, text=True)
            if done.returncode:
                return done.stderr.strip().splitlines()[-1]
    return None


if __name__ == "__main__":
    failed = False
    for name, system in SYSTEMS.items():
        for python in PYTHONS:
            found = problem(system, python)
            print(f"{name}, Python {python}: {found or 'ok'}", flush=True)
            failed |= found is not None
    sys.exit(failed)
