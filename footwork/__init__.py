"""Footwork's public API. What is not named here is internal, and may change in any release."""

from character.command import Command
from character.controller import Controller
from mocap.errors import FootworkError
from mocap.pose import Pose

from .api import load

__all__ = ["Command", "Controller", "FootworkError", "Pose", "load"]
