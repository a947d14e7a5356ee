"""The one table of what Footwork stores, and of the module that knows each kind of file.

Every module has `describe(path) -> dict`, for `footwork inspect`. It may also have:

    load(path, world, count, raw, **load_options) -> Controller
    train(data: DataSet, out, minutes, seed, **train_options)
    export(path, out)                   for the suffixes in `exports`
    trials(path, data) -> (figures, whether it can also run the standard courses)
    GATE                                a network's, under whose name its model files are stored

A module is imported when it is first needed, so no method pays for another's dependencies.
"""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from types import ModuleType
from typing import Any

from locomotion.controller import Controller
from locomotion.neural.gate import Gate
from locomotion.neural.model_file import gate_name
from locomotion.world.ground import World
from mocap.base import store
from mocap.base.errors import FootworkError, at
from mocap.formats import READABLE

from .shadowing import import_ours

MODELS = Path(__file__).parent / "models"


@dataclass(frozen=True)
class Method:
    name: str
    kind: str  # of its files, as `kind_of` gives it
    module_name: str
    command: str | None = None  # the one that trains it from a data set
    train_options: tuple[str, ...] = ()
    load_options: tuple[str, ...] = ()
    exports: tuple[str, ...] = ()
    kinematic: bool = False  # its controller repeats itself exactly after a reset, and so can be baked into clips
    minutes: float | None = 5.0  # what its `train` gets if none are given. With None, it goes by the data

    @property
    def module(self) -> ModuleType:
        return import_ours(self.module_name)


_NETWORK = ("experts", "hidden", "response", "device")
_NEURAL: dict[str, Any] = {"exports": (".onnx",), "kinematic": True, "minutes": None}
_TASKS = ("clip", "track", "hold_out", "swim", "planner", "without", "init", "get_up")
_ROWS = (
    Method("pfnn", "model", "pfnn.method", "train", _NETWORK, ("precomputed", "device"), **_NEURAL),
    Method("mann", "model", "mann.method", "train", _NETWORK, ("device",), **_NEURAL),
    Method("matching", "matching database", "motionmatching.method", "train", ("response",), kinematic=True),
    Method("graph", "graph", "motiongraph.method", "graph", ("graphml",), kinematic=True),
    Method(
        "physics", "policy", "footwork.controllers.policies", "train", ("hidden", "samples", *_TASKS, "device", "ray")
    ),
    Method("creature", "creature", "physanim.creatures.method", exports=(".json", ".toml")),
    Method("habitat", "habitat", "physanim.creatures.habitat.world"),
    Method("data set", "data set", "mocap.dataset.summary"),
    Method("clip", "clip", "footwork.clips.method", exports=(".toml",)),
)
METHODS = {method.name: method for method in _ROWS}


def gates() -> dict[str, Gate]:
    return {method.name: method.module.GATE for method in METHODS.values() if method.kind == "model"}


def controller_file(controller: str | PathLike[str]) -> Path:
    """The file that a bundled name or a path stands for."""
    if not (path := _named(controller, bundled := _by_stem(MODELS))).exists():
        raise FootworkError(at(path, f"no such file; the bundled controllers are {', '.join(bundled)}"))
    return path


def body_file(source: str) -> Path:
    """The same, but a shipped species comes before a bundled controller of its name."""
    shipped = _by_stem(import_ours("physanim.creatures.body.species").SHIPPED)
    if not (path := _named(source, _by_stem(MODELS) | shipped)).exists():
        raise FootworkError(at(source, f"no such file; the shipped species are {', '.join(shipped)}"))
    return path


def _by_stem(folder: Path) -> dict[str, Path]:
    return {path.stem: path for path in sorted(folder.iterdir())}


def _named(source: str | PathLike[str], known: dict[str, Path]) -> Path:
    return known.get(source, Path(source)) if isinstance(source, str) else Path(source)


def kind_of(path: Path) -> str:
    """What a file is meant as. "creature" covers a species and a file of runs."""
    if path.is_file():
        with path.open("rb") as stream:
            start = stream.read(len(store.SEAL))
        if start != store.SEAL and path.suffix.lower() in {*READABLE, ".asf"}:
            return "clip"
        if start == b"SQLite format 3\0" or (start != store.SEAL and path.suffix.lower() in (".toml", ".json", ".db")):
            return "creature"
    return store.kind_of(path)


def method_of(path: Path) -> Method:
    kind = kind_of(path)
    name = gate_name(path) if kind == "model" else None
    for method in METHODS.values():
        if method.kind == kind and name in (None, method.name):
            return method
    unknown = f"a network of the unknown kind {name!r}" if name else f"a {kind}"
    raise FootworkError(at(path, f"is {unknown}, not a clip, a data set or a controller"))


def load_in(
    world: World, controller: str | PathLike[str], count: int = 1, raw: bool = False, **options: Any
) -> Controller:
    """A controller on its own skeleton. An option that is None or False counts as not given."""
    path = controller_file(controller)
    method = method_of(path)
    if not hasattr(method.module, "load"):
        cause = f"is a {method.kind}, not a controller; `footwork train` or `footwork graph` makes one"
        raise FootworkError(at(path, cause))
    given = {name: value for name, value in options.items() if value not in (None, False)}
    for name in sorted(given.keys() - set(method.load_options)):
        others = " and ".join(other.name for other in METHODS.values() if name in other.load_options)
        raise FootworkError(at(path, f"{name} is for {others}, not for {method.name}"))
    loaded: Controller = method.module.load(path, world, count, raw, **given)
    return loaded
