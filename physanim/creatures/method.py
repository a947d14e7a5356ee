"""Evolved creatures, as `footwork.methods` lists them. A file is a species, a creature or a file of runs."""

from pathlib import Path
from typing import Any

from locomotion.metrics.scores import Figures
from locomotion.world.ground import World
from mocap.base.errors import FootworkError, at, naming
from mocap.clip import DataSet
from mocap.pose import Pose
from mocap.skeleton import Skeleton

from . import trials as creature_trials
from .body.anatomy import Anatomy
from .body.species import write_species
from .controller import CreatureController
from .creature import Creature, read_creature
from .evolution.runs import open_runs
from .files import anatomy_in, creature_in, describes_body, save_creature, shortfall
from .foraging.practice import practised
from .loops import looped


def load(path: Path, world: World, count: int, raw: bool) -> CreatureController:
    if world.heights is not None or len(world.obstacles):
        raise FootworkError(at(path, "walks on flat ground only; leave out the terrain"))
    return CreatureController(creature_in(path), count)


def trials(path: Path, data: DataSet | None) -> tuple[dict[str, Figures], bool]:
    return creature_trials.trials(practised(creature_in(path))), False


def export(path: Path, out: Path, genome: int | None = None) -> None:
    """The creature as .json, or its species as .toml."""
    if out.suffix.lower() == ".json":
        save_creature(practised(creature_in(path, genome)), out)
    elif describes_body(path) and not genome:
        write_species(anatomy_in(path).species, out)
    else:
        write_species(creature_in(path, genome).anatomy.species, out)


def loop(path: Path, genome: int | None, strides: int | None) -> tuple[Skeleton, Pose]:
    """Its gait, as poses (frames, joints) that loop."""
    creature = creature_in(path, genome)
    with naming(path):
        return creature.anatomy.skeleton, looped(creature, strides)


def describe(path: Path) -> dict[str, Any]:
    if describes_body(path):
        return {"kind": "species"} | _body_facts(anatomy_in(path))
    if path.suffix.lower() == ".json":
        creature = read_creature(path)
        learned = ["motions"] * (creature.motions is not None) + ["decisions"] * (creature.q_network is not None)
        facts = {"kind": "creature"} | _body_facts(creature.anatomy) | {"tempo": creature.tempo, "learned": learned}
        return facts | _undertrained(creature)
    found: dict[str, Any] = {"kind": "runs"}
    with open_runs(path) as runs:
        for run in runs.runs():
            facts = {"species": run.anatomy.species.name, "family": run.family, "seed": run.settings["seed"]}
            facts["generations"] = len(runs.history(run))
            for best in runs.best(run, 1):
                facts |= {"best_genome": best.id, "fitness": best.fitness, "speed": best.speed}
                facts |= _undertrained(Creature(run.anatomy, best.genes))
            found[f"run {run.id}"] = facts
    return found


def _undertrained(creature: Creature) -> dict[str, str]:
    return {"undertrained": cause} if (cause := shortfall(creature)) else {}


def _body_facts(anatomy: Anatomy) -> dict[str, Any]:
    sizes = {"length_m": round(anatomy.length, 3), "mass_kg": round(float(anatomy.masses.sum()), 2)}
    return {"name": anatomy.species.name, **sizes, "legs": len(anatomy.limbs.legs), "muscles": anatomy.muscles.names}
