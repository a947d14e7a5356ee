"""New genomes: at random, or by crossover and mutation. All are (count, genes)."""

import numpy as np

from mocap.base.arrays import Floats
from physanim.creatures.body.anatomy import Anatomy

from .genome import AMPLITUDE, CENTRE, FREQUENCY, OFFSET, SYNC, bounds
from .initial_gait import stepping

SMALL, LARGE = 0.035, 0.25  # a mutation's deviation, as a share of its gene's range
SMALL_SHARE, LARGE_COUNT = 0.4, 0.6  # of a child's genes, on average
MUTATION_SCALES = (0.4, 2.2)  # each child's small mutations are scaled by a factor between these
AMPLITUDE_MUTATION = 0.06  # the deviation of a change to all of a child's amplitudes at once, as a share of them
# Of random genomes: the shares of their bounds that amplitudes and centres span, and the chances of the two switches.
RANDOM_AMPLITUDES, RANDOM_CENTRES = (0.2, 1), 0.25
DOUBLE_FREQUENCY_CHANCE, SYNC_CHANCE = 0.15, 0.15


def bounded(anatomy: Anatomy, genes: Floats) -> Floats:
    """A wave of twice the frequency may have a quarter of the amplitude, which keeps a limb from buzzing."""
    genes = genes.copy()
    least, most = bounds(anatomy)
    genes[..., OFFSET] %= 1
    genes[..., FREQUENCY], genes[..., SYNC] = np.rint(genes[..., FREQUENCY]), np.rint(genes[..., SYNC])
    genes[..., AMPLITUDE] = np.minimum(genes[..., AMPLITUDE], most[AMPLITUDE] / genes[..., FREQUENCY] ** 2)
    return np.clip(genes.round(4), least, most)


def random_genomes(anatomy: Anatomy, rng: np.random.Generator, count: int) -> Floats:
    """Near the rest pose, from gentle to wild, and mostly with alternating sides. Half are made to step."""
    least, most = bounds(anatomy)
    genes = rng.uniform(least, most, (count, len(least)))
    genes[:, AMPLITUDE] *= rng.uniform(*RANDOM_AMPLITUDES, (count, 1))
    genes[:, CENTRE] *= RANDOM_CENTRES
    genes[:, FREQUENCY] = 1 + (genes[:, FREQUENCY] > 2 - DOUBLE_FREQUENCY_CHANCE)
    genes[:, SYNC] = rng.random((count, 1)) < SYNC_CHANCE
    genes[1::2] = stepping(anatomy, genes[1::2], rng)
    return bounded(anatomy, genes)


def children(anatomy: Anatomy, mothers: Floats, fathers: Floats, rng: np.random.Generator) -> Floats:
    """Uniform crossover. Then many genes mutate a little, and a few by much, which flips a switch."""
    least, most = bounds(anatomy)
    shape = mothers.shape
    genes = np.where(rng.random(shape) < 0.5, mothers, fathers)
    small = rng.random(shape) < SMALL_SHARE
    large = rng.random(shape) < LARGE_COUNT / shape[1]
    scale = np.exp(rng.uniform(np.log(MUTATION_SCALES[0]), np.log(MUTATION_SCALES[1]), (len(genes), 1)))
    changed = genes + rng.normal(size=shape) * (most - least) * np.where(large, LARGE, SMALL * small * scale)
    changed[:, AMPLITUDE] *= np.exp(rng.normal(0, AMPLITUDE_MUTATION * scale))
    for switch in (FREQUENCY, SYNC):
        changed[:, switch] = np.where(large, least + most - genes, genes)[:, switch]
    return bounded(anatomy, changed)
