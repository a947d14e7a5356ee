"""A navigation style is a weight for each feature: the reward for one unit of it, in seconds saved."""

import json
import math
from contextlib import suppress
from pathlib import Path

import numpy as np

from locomotion.neural.training.effort import warn_once
from mocap.base.arrays import Floats
from mocap.base.documents import check_version, document, fields, number
from mocap.base.errors import FootworkError, at, warn
from mocap.base.files import atomic, keep_backup

from .features import FEATURES

VERSION = 2
UNCONVERGED = "is undertrained: its learning did not converge; give more demonstrations, or ones that agree"
SHIPPED = Path(__file__).with_name("styles")
# Only a jump can be a gain. If time spent anywhere were one, a character would stay there and never arrive.
MIN_WEIGHTS = np.array([-10.0, -40, -40, -40, -30, -10])
MAX_WEIGHTS = np.array([0.0, 0, 0, 0, 0, 40])


def read_style(path: Path) -> Floats:
    """(features,). A feature that the file leaves out has no weight."""
    weights, converged = _read(path)
    if not converged:
        warn_once(at(path, UNCONVERGED))
    return weights


def _read(path: Path) -> tuple[Floats, bool]:
    with document(path) as content:
        check_version(content, VERSION)
        given = fields(content, "the style", ("format_version", "weights"), ("converged",))
        weights = fields(given["weights"], "'weights'", (), FEATURES)
        limits = zip(FEATURES, MIN_WEIGHTS, MAX_WEIGHTS, strict=True)
        found = [number(weights.get(name, 0.0), f"the weight of {name}", *ends) for name, *ends in limits]
        return np.array(found), given.get("converged") is not False


def write_style(weights: Floats, path: Path, converged: bool = True) -> None:
    """One that has not `converged` says so, and a finished style that it replaces gets a backup."""
    named = {name: round(weight, 3) + 0.0 for name, weight in zip(FEATURES, weights.tolist(), strict=True)}
    content = {"format_version": VERSION, "weights": named, "converged": converged}
    with suppress(FootworkError):  # there is no such file, or it is no style
        if not converged and _read(path)[1]:
            keep_backup(path, "was better trained")
    with atomic(path) as scratch:
        scratch.write_text(json.dumps(content, indent=2) + "\n", "utf-8")
    if not converged:
        warn([at(path, UNCONVERGED)])


def _file(name: str) -> Path:
    shipped = {path.stem: path for path in sorted(SHIPPED.glob("*.json"))}
    if name not in shipped and not (name and Path(name).exists()):
        raise FootworkError(at(name or "''", f"no such style or file; the shipped styles are {', '.join(shipped)}"))
    return shipped.get(name, Path(name))


def _share(part: str) -> tuple[Path, float]:
    name, colon, text = part.strip().rpartition(":")
    if not colon or Path(part.strip()).exists():
        return _file(part.strip()), 1.0
    try:
        if 0 <= (share := float(text)) < math.inf:
            return _file(name.strip()), share
    except ValueError:
        pass
    raise FootworkError(f"the share in {part.strip()!r} must be a number from 0 up, as in normal:0.3,watchful:0.7")


def style_files(blend: str) -> list[tuple[Path, float]]:
    """The files and their shares in a name, a file, or several of those: `normal:0.3,mine.json:0.7`."""
    return [_share(part) for part in ([blend] if Path(blend).is_file() else blend.split(","))]


def load_style(blend: str) -> Floats:
    """(features,): the mean of the styles' weights, by their shares."""
    files, shares = zip(*style_files(blend), strict=True)
    if not max(shares):
        raise FootworkError(f"the shares in {blend!r} are all zero")
    return np.average([read_style(file) for file in files], axis=0, weights=np.divide(shares, max(shares)))
