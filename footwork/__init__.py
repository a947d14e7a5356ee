"""Footwork's public API, as in docs/reference/api.md. What is not named here is internal, and may change.

Start at `api`. `methods` is the table of controllers, and `cli` the commands.
"""

# ruff: noqa: E402
from . import shadowing

shadowing.check_core()

from locomotion.command import Body, Command
from locomotion.game_loop import GameController as Controller
from mocap.base.errors import FootworkError
from mocap.clip import Clip
from mocap.pose import Pose

from .api import load, preprocess, read_clip, train, write_clip, write_motion
from .controllers.environments import environment

__all__ = [
    "Body",
    "Clip",
    "Command",
    "Controller",
    "FootworkError",
    "Pose",
    "environment",
    "load",
    "preprocess",
    "read_clip",
    "train",
    "write_clip",
    "write_motion",
]
