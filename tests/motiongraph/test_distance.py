import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.spatial.transform import Rotation

from motiongraph.frames.distance import COLUMNS, MARGIN, ROWS, WINDOW, Clouds, alignment, squared_distances

WEIGHTS = np.array([2, 1, 1, 0.4])


def matrix(a, b):
    return np.vstack([block.copy() for _, block in squared_distances(a, b)])


def test_the_closed_form_finds_what_an_optimiser_does_in_every_tile():
    random = np.random.default_rng(0)
    points = random.normal(0, 0.4, (COLUMNS + 50, 4, 3)).astype("f4") + np.float32([20, 1, -30])
    frames = np.arange(MARGIN, len(points) - MARGIN)
    clouds = Clouds.around(points, WEIGHTS, frames)
    found = matrix(clouds[: ROWS + 9], clouds)
    for i, j in [(0, 40), (ROWS - 1, COLUMNS - 1), (ROWS, COLUMNS), (ROWS + 8, len(frames) - 1)]:
        a, b = (points[frames[k] + WINDOW].reshape(-1, 3) - [20, 0, -30] for k in (i, j))

        def misfit(move, a=a, b=b):
            moved = Rotation.from_rotvec([0, move[0], 0]).apply(b) + np.array([move[1], 0, move[2]])
            return np.average(np.square(a - moved).sum(axis=1), weights=np.tile(WEIGHTS, len(WINDOW)))

        best = min((minimize(misfit, [angle, 0, 0]) for angle in (-2, 0, 2)), key=lambda result: result.fun)
        assert found[i, j] == pytest.approx(best.fun, abs=1e-4)
        assert np.cos(alignment(clouds[[i]], clouds[[j]])[0] - best.x[0]) > 0.9999


def test_turning_and_sliding_are_free_but_rising_is_not():
    take = np.random.default_rng(1).normal(0, 0.4, (2 * MARGIN + 1, 4, 3))
    turned = Rotation.from_rotvec([0, 2.5, 0]).apply(take.reshape(-1, 3)).reshape(take.shape) + np.array([4, 0, -7])
    points = np.concatenate([take, turned, take + np.array([0, 0.3, 0])]).astype("f4")
    clouds = Clouds.around(points, WEIGHTS, MARGIN + len(take) * np.arange(3))
    assert matrix(clouds, clouds)[0] == pytest.approx([0, 0, 0.3**2], abs=1e-5)
    assert alignment(clouds[[0]], clouds[[1]])[0] == pytest.approx(-2.5, abs=1e-4)
