"""Loading a controller."""

from os import PathLike
from pathlib import Path

from character.controller import Controller
from character.terrain import load_terrain
from mocap import store
from mocap.errors import FootworkError, at

MODELS = Path(__file__).parent / "models"


def controller_file(controller: str | PathLike[str]) -> Path:
    """The file that a bundled name or a path stands for."""
    bundled = {path.stem: path for path in sorted(MODELS.glob("*.h5"))}
    path = bundled.get(controller, Path(controller)) if isinstance(controller, str) else Path(controller)
    if not path.exists():
        raise FootworkError(at(path, f"no such file; the bundled controllers are {', '.join(bundled)}"))
    return path


def load(
    controller: str | PathLike[str],
    count: int = 1,
    *,
    terrain: str | PathLike[str] | None = None,
    raw: bool = False,
    precomputed: bool = False,
) -> Controller:
    """`count` characters, standing at the origin and facing +Z.

    controller: a model or graph file, or a bundled name: "pfnn", "mann" or "dog".
    terrain: a preset's name, a .npy of heights or a grey image. None is flat.
    raw: leave out foot locking and IK.
    precomputed: give a PFNN a table of weights by phase in place of the exact spline.
    """
    if count < 1:
        raise FootworkError(f"a controller needs a count of at least 1, not {count}")
    path, world = controller_file(controller), load_terrain(terrain)
    kind = store.kind_of(path)
    if kind == "model":
        from character.neural.model import read_model
        from character.neural.runtime import NeuralController

        from .gates import GATES

        return NeuralController(read_model(path, GATES), world, count, raw, precomputed)
    if kind == "graph":
        from motiongraph.controller import GraphController
        from motiongraph.graph import read_graph

        if precomputed:
            raise FootworkError(at(path, "is a graph; only a PFNN has weights to precompute"))
        return GraphController(read_graph(path), world, count, raw)
    raise FootworkError(at(path, f"is a {kind}, not a controller; `footwork train` or `footwork graph` makes one"))
