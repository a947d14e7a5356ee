"""Two bodies crossed into a new one, by grafting branches as Sims (1994) did."""

from dataclasses import replace
from itertools import count

import numpy as np

from mocap.base.errors import FootworkError
from mocap.base.kernels.records import Vec
from mocap.clip import FPS
from physanim.creatures.body.anatomy import Anatomy
from physanim.creatures.body.batch import BodyBatch
from physanim.creatures.body.measures import fallen
from physanim.creatures.body.muscles import TERMS
from physanim.creatures.body.species import THINNEST, Limb, species_from, table_of
from physanim.creatures.creature import Creature

from .breeding import bounded
from .genome import FIELDS

TRIES = 30
SWAP_CHANCE = 0.5  # for each branch
STUB, GRAFTED_LEG = 1.5, 5  # the trunk's radii: the longest leg that is a stub, and a leg that takes a stub's place


class _Parent:
    """Its trunk is every unpaired limb that is a foot or carries one. A branch is a limb on that, and all below."""

    def __init__(self, creature: Creature) -> None:
        self.creature = creature
        self.limbs = creature.anatomy.species.limbs
        carrying = {self.limbs[0].name}
        for limb in reversed(self.limbs):
            carrying |= {limb.name, limb.parent or limb.name} if limb.foot or limb.name in carrying else set()
        self.trunk = [limb for limb in self.limbs if limb.name in carrying and not limb.paired]
        self.branches: list[list[Limb]] = []
        for limb in (limb for limb in self.limbs if limb not in self.trunk):
            if not (own := [each for each in self.branches if limb.parent in {part.name for part in each}]):
                self.branches += (own := [[]])
            own[0].append(limb)
        self.ends = np.array([[limb.start, limb.end] for limb in self.trunk])
        self.girth = float(np.mean([limb.radius for limb in self.trunk]))
        self.stubby = max(map(_drop, self.branches), default=0) < STUB * self.girth

    def along(self, branch: list[Limb]) -> float:
        """Where it joins: 0 at the back of the trunk, and 1 at the front."""
        return float((branch[0].start[2] - self.ends[..., 2].min()) / max(np.ptp(self.ends[..., 2]), 1e-3))


def _drop(branch: list[Limb]) -> float:
    """From a leg's top to its sole; zero for a branch with no foot."""
    soles = [min(limb.start[1], limb.end[1]) - limb.radius for limb in branch if limb.foot]
    return branch[0].start[1] - min(soles) if soles else 0.0


def _grafted(graft: list[Limb], stock: Limb, scale: float, taken: set[str]) -> dict[str, Limb]:
    """By their old names: scaled, in the place of the branch that `stock` begins, and with names not yet `taken`."""

    def moved(point: Vec) -> Vec:
        x, y, z = (stock.start + scale * np.subtract(point, graft[0].start)).round(4).tolist()
        return x, y, z

    made: dict[str, Limb] = {}
    for limb in graft:
        name = next(each for n in count(1) if (each := f"{limb.name[:36]}_{n}" if n > 1 else limb.name) not in taken)
        parent = made[limb.parent].name if limb.parent in made else stock.parent
        place = {
            "start": moved(limb.start),
            "end": moved(limb.end),
            "radius": max(round(limb.radius * scale, 4), THINNEST),
        }
        made[limb.name] = replace(limb, name=name, parent=parent, **place)  # type: ignore[arg-type]
        taken.add(name)
    return made


def _offspring(mother: _Parent, father: _Parent, name: str, rng: np.random.Generator) -> Creature:
    """A leg is sized to reach the floor as the old one did. Stubs all give way to legs, and never replace any."""
    limbs = list(mother.trunk)
    swaps = []
    for branch in mother.branches:
        leg = _drop(branch) > 0
        alike = [each for each in father.branches if (_drop(each) > 0, each[0].paired) == (leg, branch[0].paired)]
        if alike and rng.random() < (SWAP_CHANCE if not leg or mother.stubby == father.stubby else mother.stubby):
            swaps.append((branch, min(alike, key=lambda each: abs(father.along(each) - mother.along(branch)))))
        else:
            limbs += branch
    if not swaps:
        raise FootworkError("they have no like branches to swap: legs for legs, or other limbs for other limbs")
    origins = {limb.name: (mother, limb.name) for limb in limbs}
    taken = {limb.name for limb in limbs}
    for branch, graft in swaps:
        drop = GRAFTED_LEG * mother.girth if mother.stubby > father.stubby else _drop(branch)
        scale = drop / _drop(graft) if _drop(graft) > 0 else mother.girth / father.girth
        for old, limb in _grafted(graft, branch[0], scale, taken).items():
            limbs.append(limb)
            origins[limb.name] = father, old
    species = replace(mother.creature.anatomy.species, name=name, limbs=tuple(limbs))
    anatomy = Anatomy(species_from(table_of(species)), mother.creature.anatomy.parameters)
    genes = [mother.creature.tempo]
    for limb_name, joint in (wave.split(".") for wave in anatomy.muscles.waves):
        parent, old = origins[limb_name]
        waves = parent.creature.genes[1:].reshape(-1, len(FIELDS))
        genes += waves[parent.creature.anatomy.muscles.waves.index(f"{old}.{joint}")].tolist()
    return Creature(anatomy, bounded(anatomy, np.array(genes)))


def _check_stands(anatomy: Anatomy) -> None:
    batch = BodyBatch(anatomy)
    batch.reset(np.ones(1))
    if fallen(anatomy, batch.play(np.zeros((1, len(anatomy.muscles), TERMS)), 2 * FPS)[0]).any():
        raise FootworkError("it falls over where it stands")


def crossed(mother: Creature, father: Creature, seed: int) -> Creature:
    """The mother's trunk and parameters, with some of the father's branches. Each limb keeps its parent's waves.

    If no such child can stand, the two change places.
    """
    rng = np.random.default_rng(seed)
    name = f"{mother.name[:19]}-{father.name[:20]}"
    parents = _Parent(mother), _Parent(father)
    for trunk, other in [parents] * TRIES + [parents[::-1]] * TRIES:
        try:
            _check_stands((child := _offspring(trunk, other, name, rng)).anatomy)
            return child
        except FootworkError as error:
            cause = error
    raise FootworkError(f"{mother.name} and {father.name} give no body that can be made; of the last try: {cause}")
