"""Finding Godot on this machine, and running it with no window."""

import os
import re
import shutil
import subprocess
from functools import cache
from pathlib import Path

from mocap.base.errors import FootworkError

OLDEST = (4, 6)
IN_CHECKOUT = Path(__file__).parents[3] / ".ci/godot"


@cache
def find_godot() -> str | None:
    """The first that is new enough of $GODOT, `godot` on the path, and the one that a checkout installs."""
    for program in filter(None, map(shutil.which, (os.environ.get("GODOT", ""), "godot", str(IN_CHECKOUT)))):
        said = subprocess.run([program, "--version"], capture_output=True, text=True).stdout
        if (version := re.search(r"^(\d+)\.(\d+)", said, re.MULTILINE)) and tuple(map(int, version.groups())) >= OLDEST:
            return os.path.abspath(program)
    return None


def run_godot(program: str, folder: Path, *arguments: str | Path, seconds: float = 300) -> str:
    """Gives all that it prints."""
    command = [program, "--headless", *arguments]
    done = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=seconds)
    printed = done.stdout.decode(errors="replace")
    if done.returncode:
        raise FootworkError(f"Godot ended with status {done.returncode}: {printed[-2000:]}")
    return printed
