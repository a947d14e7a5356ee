"""The species or the creature that a file holds."""

from collections.abc import Iterable
from pathlib import Path

from mocap.base import store
from mocap.base.errors import FootworkError, at, naming, warn
from mocap.base.files import check_writable
from mocap.formats import READABLE

from .body.anatomy import Anatomy
from .body.parameters import CreatureParameters
from .body.species import read_species
from .creature import Creature, read_creature
from .evolution.runs import open_runs


def describes_body(path: Path) -> bool:
    """A species or a rig, which has no genome yet."""
    return path.suffix.lower() in {".toml", *READABLE}


def anatomy_in(path: Path) -> Anatomy:
    """With the default parameters, as nothing has yet been evolved for others."""
    if path.suffix.lower() == ".toml":
        species = read_species(path)
        with naming(path):
            return Anatomy(species, CreatureParameters())
    from mocap.rig.reading import read_rig

    from .body.rigs import species_of

    rig = read_rig(path)
    warn(rig.model.notes)
    with naming(path):
        return Anatomy(species_of(rig.body, path.stem), CreatureParameters())


def creature_in(path: Path, genome: int | None = None) -> Creature:
    if describes_body(path):
        raise FootworkError(at(path, "is a body with no gait yet; `footwork evolve` finds one"))
    if path.is_dir() or store.is_hdf5(path):
        raise FootworkError(
            at(path, "is not a creature or a file of runs; the bundled ones are named as evolved-dog is")
        )
    if path.suffix.lower() != ".json":
        with open_runs(path) as runs:
            return runs.creature(genome)
    if genome is not None:
        raise FootworkError(at(path, "holds one creature; --genome is for a file of runs"))
    return read_creature(path)


def check_creature_output(path: Path, inputs: Iterable[Path] = ()) -> None:
    check_writable(path, inputs)
    if path.suffix.lower() != ".json":
        raise FootworkError(at(path, "must end in .json"))
