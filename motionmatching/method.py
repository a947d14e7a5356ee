"""Motion matching, as `footwork.methods` lists it."""

from pathlib import Path
from typing import Any

from locomotion.features.stored import abilities
from locomotion.world.ground import World
from mocap.clip import DataSet

from . import database as databases
from .controller import MatchingController


def load(path: Path, world: World, count: int, raw: bool) -> MatchingController:
    return MatchingController(databases.read_database(path), world, count, raw)


def describe(path: Path) -> dict[str, Any]:
    database = databases.read_database(path)
    return {"frames": len(database.room)} | abilities(database.encoder)


def train(data: DataSet, out: Path, minutes: float, seed: int, response: float | None = None) -> None:
    """The work is fixed, so `minutes` goes unused."""
    databases.write_database(databases.build_database(data, seed, databases.TAKES, response), out)
