"""The species or the creature that a file holds."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from locomotion.neural.training.effort import warn_once
from mocap.base import store
from mocap.base.errors import FootworkError, at, naming, warn
from mocap.base.files import check_writable, keep_backup
from mocap.clip import FPS
from mocap.formats import READABLE

from .body.anatomy import Anatomy
from .body.batch import BodyBatch
from .body.measures import fallen
from .body.parameters import CreatureParameters
from .body.species import read_species
from .creature import Creature, read_creature, write_creature
from .evolution.genome import motions_of
from .evolution.runs import open_runs

TRIAL_SECONDS = 5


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
    """With a warning if it is undertrained."""
    creature = _creature_in(path, genome)
    if cause := shortfall(creature):
        warn_once(at(path, f"is undertrained: {cause}"))
    return creature


def shortfall(creature: Creature) -> str | None:
    """Why it is undertrained, if it is. Its gait is tried, as a crossed or edited one was never scored."""
    batch = BodyBatch(creature.anatomy)
    batch.reset(creature.genes[:1])
    track = batch.play(motions_of(creature.anatomy, creature.genes[None]), TRIAL_SECONDS * FPS)[0][0]
    if (lying := fallen(creature.anatomy, track)).any():
        return f"it falls after {lying.argmax() / FPS:.1f} s; evolve it for longer"
    return creature.q_network.effort.shortfall if creature.q_network else None


def save_creature(creature: Creature, path: Path) -> None:
    """Says if it is undertrained. A creature at `path` that is not, or that has foraged far longer, gets a backup."""
    cause = shortfall(creature)
    with suppress(FootworkError):  # there is no such file, or it is no creature, and is kept anyway
        old = read_creature(path)
        if (cause and not shortfall(old)) or _experience(old) > 2 * _experience(creature):
            keep_backup(path, "was better trained")
    write_creature(creature, path)
    if cause:
        warn([at(path, f"is undertrained: {cause}")])


def _experience(creature: Creature) -> int:
    return creature.q_network.experience if creature.q_network else 0


def _creature_in(path: Path, genome: int | None) -> Creature:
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
