"""New genomes: at random, or by crossover and mutation. All are (count, genes)."""

import numpy as np

from mocap.arrays import Floats

from .anatomy import Anatomy
from .genome import AMPLITUDE, CENTRE, FREQUENCY, OFFSET, SYNC, bounds
from .stepping import stepping

BOLDNESS = (0.4, 2.2)  # each child's small changes are scaled by a factor between these
VIGOUR = 0.06  # the deviation of a change to all of a child's amplitudes at once, as a share of them
SMALL, LARGE = 0.035, 0.25  # a mutation's deviation, as a share of its gene's range
SMALL_SHARE, LARGE_COUNT = 0.4, 0.6  # of a child's genes, on average


def bounded(anatomy: Anatomy, genes: Floats) -> Floats:
    """A wave of twice the frequency may have a quarter of the amplitude, which keeps a limb from buzzing."""
    genes, (least, most) = genes.copy(), bounds(anatomy)
    genes[..., OFFSET] %= 1
    genes[..., FREQUENCY], genes[..., SYNC] = np.rint(genes[..., FREQUENCY]), np.rint(genes[..., SYNC])
    genes[..., AMPLITUDE] = np.minimum(genes[..., AMPLITUDE], most[AMPLITUDE] / genes[..., FREQUENCY] ** 2)
    return np.clip(genes.round(4), least, most)


def random_genomes(anatomy: Anatomy, rng: np.random.Generator, count: int) -> Floats:
    """Near the rest pose, from gentle to wild, and mostly with alternating sides. Half are made to step."""
    least, most = bounds(anatomy)
    genes = rng.uniform(least, most, (count, len(least)))
    genes[:, AMPLITUDE] *= rng.uniform(0.2, 1, (count, 1))
    genes[:, CENTRE] *= 0.25
    genes[:, FREQUENCY] = 1 + (genes[:, FREQUENCY] > 1.85)
    genes[:, SYNC] = rng.random((count, 1)) < 0.15
    genes[1::2] = stepping(anatomy, genes[1::2], rng)
    return bounded(anatomy, genes)


def children(anatomy: Anatomy, mothers: Floats, fathers: Floats, rng: np.random.Generator) -> Floats:
    """Each gene is from either parent. Then many change a little, and a few by much, which flips a switch."""
    (least, most), shape = bounds(anatomy), mothers.shape
    genes = np.where(rng.random(shape) < 0.5, mothers, fathers)
    small, large = rng.random(shape) < SMALL_SHARE, rng.random(shape) < LARGE_COUNT / shape[1]
    boldness = np.exp(rng.uniform(np.log(BOLDNESS[0]), np.log(BOLDNESS[1]), (len(genes), 1)))
    changed = genes + rng.normal(size=shape) * (most - least) * np.where(large, LARGE, SMALL * small * boldness)
    changed[:, AMPLITUDE] *= np.exp(rng.normal(0, VIGOUR * boldness))
    for switch in (FREQUENCY, SYNC):
        changed[:, switch] = np.where(large, least + most - genes, genes)[:, switch]
    return bounded(anatomy, changed)
