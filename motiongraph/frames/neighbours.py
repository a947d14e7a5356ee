"""Approximate nearest neighbours of moments, by an inverted file index.

The moments are split into small cells of like ones. A query is compared with the cells' centres, and then only with
the moments of the most promising cells.
"""

from collections.abc import Iterator

import numpy as np
from scipy.spatial import cKDTree

from mocap.base.arrays import Floats, Ints

from .distance import Clouds, squared_distances

AXES = 12  # principal components, along which moments are split
CELL = 64  # moments, at most
BATCH = 32  # queries, at most, that search the same cells
SEARCHED = 8_000  # moments for each batch, at most
SAME_KIND_PENALTY = 12  # times the amount by which a cell scores worse than the best of its kind


class CellIndex:
    """Finds, for each kind of moment, those with the least score: their squared distance plus their own penalty.

    The clouds must all face one way, so that they can be averaged.
    """

    def __init__(self, clouds: Clouds, moments: Ints, kinds: Ints, penalties: Floats) -> None:
        """`kinds` and `penalties` have a row for each of the `clouds`, of which only `moments` can be found."""
        points = _flat(clouds[moments])
        points -= points.mean(axis=0)
        self._clouds, self._axes = clouds, np.linalg.eigh(points.T @ points)[1][:, -AXES:]
        points = np.column_stack([points @ self._axes, np.sqrt(penalties[moments])])
        self._cells: list[Ints] = []
        for kind in np.unique(kinds[moments]):
            rows = np.flatnonzero(kinds[moments] == kind)
            self._cells += [moments[rows[leaf]] for leaf in _leaves(points[rows], CELL)]
        self._sizes = np.array([len(cell) for cell in self._cells])
        self._penalties = np.array([penalties[cell].min() for cell in self._cells], np.float32)
        self._centres = Clouds(
            np.array([clouds.ground[cell].mean(axis=0) for cell in self._cells]),
            np.array([clouds.heights[cell].mean(axis=0) for cell in self._cells]),
        )
        self._radii = np.array([np.sqrt(_flat(clouds[cell]).var(axis=0).sum()) for cell in self._cells])
        cell_kinds = [kinds[cell[0]] for cell in self._cells]
        _, self._first_of_kind, self._kinds = np.unique(cell_kinds, return_index=True, return_inverse=True)

    def search(self, queries: Ints, reach: float) -> Iterator[tuple[Ints, Ints]]:
        """Batches of like `queries`, each with the moments to compare it with. Cells beyond `reach` come last."""
        for leaf in _leaves(_flat(self._clouds[queries]) @ self._axes, BATCH):
            order = np.argsort(self._priorities(queries[leaf], reach), kind="stable")
            searched = order[np.cumsum(self._sizes[order]) <= SEARCHED]
            yield queries[leaf], np.concatenate([self._cells[cell] for cell in searched])

    def _priorities(self, batch: Ints, reach: float) -> Floats:
        """(cells,): the lowest is searched first. Each kind's best cell comes early, so that rare kinds are found."""
        _, squares = next(squared_distances(self._clouds[batch], self._centres))
        scores = squares + self._penalties + (squares > (reach + self._radii) ** 2)
        best = np.minimum.reduceat(scores, self._first_of_kind, axis=1)[:, self._kinds]
        return (best + SAME_KIND_PENALTY * (scores - best)).min(axis=0)


def _flat(clouds: Clouds) -> Floats:
    return np.hstack([clouds.ground, clouds.heights])


def _leaves(points: Floats, size: int) -> Iterator[Ints]:
    """The rows in each leaf of a k-d tree. The tree cannot split equal points, so those are split by their order."""
    nodes = [cKDTree(points, leafsize=size).tree]
    while nodes:
        node = nodes.pop()
        if node.lesser is None:
            yield from np.array_split(node.indices, -(-node.children // size))
        else:
            nodes += [node.greater, node.lesser]
