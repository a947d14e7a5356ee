"""A motion graph's distances between all pairs of frames, against a numpy loop over pairs; and its memory."""

import tracemalloc
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from mocap.base.arrays import Floats
from mocap.clip import FPS
from motiongraph.frames.distance import MARGIN, WINDOW, Clouds, squared_distances
from motiongraph.transitions import Candidates, find_transitions

from . import Row, seconds

FRAMES = 10_000
JOINTS = 10  # as in a person's cloud
SAMPLE = 60  # the loop is timed on this many frames against as many
MEGABYTE = 1e6


def measure(clips: Path | None) -> Iterator[Row]:
    """The work is the same whatever the motion, so it is always generated."""
    points, weights, frames = _generated(FRAMES), np.linspace(0.5, 2, JOINTS), np.arange(FRAMES) + MARGIN

    def all_pairs() -> None:
        clouds = Clouds.around(points, weights, frames)
        for _ in squared_distances(clouds, clouds):
            pass

    sample, shares = frames[:: FRAMES // SAMPLE], np.tile(weights / weights.sum() / len(WINDOW), len(WINDOW))

    def pair_by_pair() -> list[list[float]]:
        return [[_one_pair(points[i + WINDOW], points[j + WINDOW], shares) for j in sample] for i in sample]

    clouds = Clouds.around(points, weights, sample)
    np.testing.assert_allclose(next(squared_distances(clouds, clouds))[1], pair_by_pair(), atol=1e-5)
    loop = seconds(pair_by_pair, 3) * (FRAMES / len(sample)) ** 2
    yield Row(f"all pairs of {FRAMES:,} frames", "s", seconds(all_pairs, 3), "a loop, from a sample", loop, 2000)
    for count in (FRAMES // 2, FRAMES, 2 * FRAMES):
        what = f"peak memory in finding the transitions of {count:,} frames"
        yield Row(what, "MB", _peak_bytes(count) / MEGABYTE, "the whole matrix", 4 * count**2 / MEGABYTE)


def _one_pair(a: Floats, b: Floats, shares: Floats) -> float:
    """As Kovar, Gleicher and Pighin give it: find the turn and the slide, move the cloud, and sum the squares."""
    a, b = a.reshape(-1, 3), b.reshape(-1, 3)
    (x, _, z), (u, _, w) = a.T, b.T
    (mean_x, _, mean_z), (mean_u, _, mean_w) = shares @ a, shares @ b
    angle = np.arctan2(
        shares @ (x * w - u * z) - (mean_x * mean_w - mean_u * mean_z),
        shares @ (x * u + z * w) - (mean_x * mean_u + mean_z * mean_w),
    )
    cos, sin = np.cos(angle), np.sin(angle)
    slide = np.array([mean_x - mean_u * cos - mean_w * sin, 0, mean_z + mean_u * sin - mean_w * cos])
    moved = b @ np.array([[cos, 0, -sin], [0, 1, 0], [sin, 0, cos]]) + slide
    return float(shares @ np.square(a - moved).sum(axis=1))


def _peak_bytes(count: int) -> int:
    points, frames, nothing = _generated(count), np.arange(count) + MARGIN, np.zeros(count)
    tracemalloc.start()
    try:
        candidates = Candidates(
            frames=frames,
            clouds=Clouds.around(points, np.ones(JOINTS), frames),
            contacts=np.ones((count, 2), bool),
            stance=np.zeros((count, 2, 2)),
            froude=nothing,
            settling=nothing > 0,
            upcoming_kinds=np.zeros(count, int),
            frame_costs=nothing,
            setting_off=nothing > 0,
        )
        find_transitions(candidates, np.arange(count))
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def _generated(count: int) -> Floats:
    """Joints that swing about once a second on a body that wanders."""
    random, time = np.random.default_rng(0), np.arange(count + 2 * MARGIN)[:, None, None] / FPS
    swings = 0.2 * np.sin(6 * time + np.sin(time) + random.uniform(0, 6, (JOINTS, 3)))
    return (random.uniform(0, 1, (JOINTS, 3)) + swings + 3 * np.sin(time * [0.3, 0, 0.4])).astype(np.float32)
