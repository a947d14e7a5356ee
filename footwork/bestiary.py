"""Finding the species or the creature that a name or a file stands for."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from creatures.anatomy import Anatomy
from creatures.creature import Creature, read_creature
from creatures.runs import open_runs
from creatures.species import SHIPPED, read_species
from mocap.errors import FootworkError, at, naming
from mocap.files import check_writable
from mocap.formats import READABLE

from .api import controller_file, holds_creature
from .commands.convert import warn


def body_file(source: str) -> Path:
    """A shipped species, by its name, comes before a bundled controller of that name."""
    shipped = {path.stem: path for path in sorted(SHIPPED.glob("*.toml"))}
    try:
        return shipped.get(source) or controller_file(source)
    except FootworkError:
        raise FootworkError(at(source, f"no such file; the shipped species are {', '.join(shipped)}")) from None


def describes_body(path: Path) -> bool:
    """A species or a rig, which has no genome yet."""
    return path.suffix.lower() in {".toml", *READABLE}


def anatomy_in(path: Path) -> Anatomy:
    if path.suffix.lower() == ".toml":
        species = read_species(path)
        with naming(path):
            return Anatomy(species)
    from creatures.rigs import species_of
    from mocap.rig import read_rig

    rig = read_rig(path)
    warn(rig.model.notes)
    with naming(path):
        return Anatomy(species_of(rig.body, path.stem))


def creature_in(path: Path, genome: int | None = None) -> Creature:
    if describes_body(path):
        raise FootworkError(at(path, "is a body with no gait yet; `footwork evolve` finds one"))
    if not holds_creature(path):
        raise FootworkError(
            at(path, "is not a creature or a file of runs; the bundled ones are named as evolved-dog is")
        )
    if path.suffix.lower() != ".json":
        with open_runs(path) as runs:
            return runs.creature(genome)
    if genome is not None:
        raise FootworkError(at(path, "holds one creature; --genome is for a file of runs"))
    return read_creature(path)


def named_creature(source: str) -> Creature:
    return creature_in(controller_file(source))


def check_creature_output(path: Path, inputs: Iterable[Path] = ()) -> None:
    check_writable(path, inputs)
    if path.suffix.lower() != ".json":
        raise FootworkError(at(path, "must end in .json"))


def facts_in(path: Path) -> dict[str, Any]:
    """Of a species, a creature or a file of runs."""
    if describes_body(path):
        return {"kind": "species"} | _body_facts(anatomy_in(path))
    if path.suffix.lower() == ".json":
        creature = read_creature(path)
        learned = [name for name in ("motions", "decisions") if getattr(creature, name) is not None]
        return {"kind": "creature"} | _body_facts(creature.anatomy) | {"tempo": creature.tempo, "learned": learned}
    found: dict[str, Any] = {"kind": "runs"}
    with open_runs(path) as runs:
        for run in runs.runs():
            facts = {"species": run.anatomy.species.name, "family": run.family, "seed": run.settings["seed"]}
            facts["generations"] = len(runs.history(run))
            for best in runs.best(run, 1):
                facts |= {"best_genome": best.id, "fitness": best.fitness, "speed": best.speed}
            found[f"run {run.id}"] = facts
    return found


def _body_facts(anatomy: Anatomy) -> dict[str, Any]:
    sizes = {"length_m": round(anatomy.length, 3), "mass_kg": round(float(anatomy.masses.sum()), 2)}
    return {"name": anatomy.species.name, **sizes, "legs": len(anatomy.legs), "muscles": anatomy.muscles}
