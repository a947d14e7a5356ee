"""Loading a controller."""

from os import PathLike
from pathlib import Path

from character.controller import Controller
from character.neural.model import read_model
from character.neural.runtime import NeuralController
from character.neural.table import PhaseTable
from character.terrain import load_terrain
from character.world import World
from mocap import store
from mocap.errors import FootworkError, at

from .gates import GATES

MODELS = Path(__file__).parent / "models"


def controller_file(controller: str | PathLike[str]) -> Path:
    """The file that a bundled name or a path stands for."""
    bundled = {path.stem: path for path in sorted(MODELS.iterdir())}
    path = bundled.get(controller, Path(controller)) if isinstance(controller, str) else Path(controller)
    if not path.exists():
        raise FootworkError(at(path, f"no such file; the bundled controllers are {', '.join(bundled)}"))
    return path


def holds_creature(path: Path) -> bool:
    """Whether it is meant as a species, a creature or a file of runs."""
    if not path.is_file():
        return False
    with path.open("rb") as stream:
        return path.suffix.lower() in (".toml", ".json", ".db") or stream.read(16) == b"SQLite format 3\0"


def load(
    controller: str | PathLike[str],
    count: int = 1,
    *,
    terrain: str | PathLike[str] | None = None,
    raw: bool = False,
    precomputed: bool = False,
    device: str | None = None,
) -> Controller:
    """`count` characters, standing at the origin and facing +Z.

    controller: a file from `footwork train`, `footwork graph` or `footwork evolve`, a creature's .json, or a bundled
        name: "pfnn", "mann", "dog", "physics", "swimmer", or "evolved-" and a shipped species.
    terrain: a preset's name, a .npy of heights or a grey image. None is flat.
    raw: leave out foot locking and IK.
    precomputed: give a PFNN a table of weights by phase in place of the exact spline.
    device: run the network through torch on "cuda", "mps" or "cpu". None is numpy, and needs no torch.
    """
    return load_in(load_terrain(terrain), controller, count, raw, precomputed, device)


def load_in(
    world: World,
    controller: str | PathLike[str],
    count: int = 1,
    raw: bool = False,
    precomputed: bool = False,
    device: str | None = None,
) -> Controller:
    if count < 1:
        raise FootworkError(f"a controller needs a count of at least 1, not {count}")
    path = controller_file(controller)
    kind = "creature" if holds_creature(path) else store.kind_of(path)
    if kind == "model":
        return _network(path, world, count, raw, precomputed, device)
    if kind not in ("graph", "matching database", "policy", "creature"):
        raise FootworkError(at(path, f"is a {kind}, not a controller; `footwork train` or `footwork graph` makes one"))
    if precomputed or device:
        raise FootworkError(at(path, f"is a {kind}, and has no network to precompute or to put on a device"))
    if kind == "policy":
        return _simulated(path, world, count)
    if kind == "creature":
        return _evolved(path, world, count)
    if kind != "graph":
        from motiongraph.matching.controller import MatchingController
        from motiongraph.matching.database import read_database

        return MatchingController(read_database(path), world, count, raw)
    from motiongraph.controller import GraphController
    from motiongraph.graph import read_graph

    return GraphController(read_graph(path), world, count, raw)


def _simulated(path: Path, world: World, count: int) -> Controller:
    from physics.controller import Swimmer, Walker
    from physics.store import read_athlete

    athlete = read_athlete(path, GATES)
    if athlete.swims and (world.heights is not None or len(world.obstacles)):
        raise FootworkError(at(path, "swims in a pool of its own; leave out the terrain"))
    return Swimmer(athlete, count) if athlete.swims else Walker(athlete, world, count)


def _evolved(path: Path, world: World, count: int) -> Controller:
    from creatures.controller import Beast

    from .bestiary import creature_in

    if world.heights is not None or len(world.obstacles):
        raise FootworkError(at(path, "walks on flat ground only; leave out the terrain"))
    return Beast(creature_in(path), count)


def _network(path: Path, world: World, count: int, raw: bool, precomputed: bool, device: str | None) -> Controller:
    model = read_model(path, GATES)
    if device is None:
        return NeuralController(model, world, count, raw, PhaseTable(model) if precomputed else model)
    if precomputed:
        raise FootworkError("precomputed weights are for numpy; leave out the device or the precomputing")
    from character.neural.device import OnDevice

    return NeuralController(model, world, count, raw, OnDevice(model, device))
