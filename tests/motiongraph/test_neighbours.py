"""The searches for transitions and for links, against brute force."""

import numpy as np
import pytest

from motiongraph import transitions
from motiongraph.build import _candidates, _nodes
from motiongraph.frames import neighbours
from motiongraph.frames.distance import WINDOW, Clouds, cloud_joints
from motiongraph.frames.neighbours import CellIndex
from motiongraph.frames.traits import frame_costs
from motiongraph.steps.links import THRESHOLD, find_links
from motiongraph.steps.steps import Steps, find_steps
from motiongraph.transitions import best_transitions, find_transitions


@pytest.fixture(scope="module")
def problem(graph):
    """The candidates, the sources, and the transitions that comparing them all gives."""
    table = graph.table
    candidates, nodes = _candidates(table, np.cumsum(frame_costs(table), dtype=float)), _nodes(table)
    sources = np.searchsorted(candidates.frames, nodes[~table.mirrored[nodes]])
    return candidates, sources, best_transitions(candidates, sources, np.arange(len(candidates.frames)))


def share_found(wanted, found):
    return np.isin(wanted[0] * 10**6 + wanted[1], found[0] * 10**6 + found[1]).mean()


def test_with_room_for_every_cell_it_finds_what_brute_force_does(problem, monkeypatch):
    candidates, sources, exact = problem
    monkeypatch.setattr(neighbours, "SEARCHED", len(candidates.frames))
    found = find_transitions(candidates, sources)
    assert min(share_found(exact, found), share_found(found, exact)) > 0.995  # rounding can settle a tie either way


def test_a_small_part_of_the_pairs_gives_most_transitions_and_reaches_the_rare_kinds(problem, monkeypatch):
    candidates, sources, exact = problem
    pairs = []

    def counted(candidates, sources, targets):
        pairs.append(len(sources) * len(targets))
        return best_transitions(candidates, sources, targets)

    monkeypatch.setattr(transitions, "best_transitions", counted)
    monkeypatch.setattr(neighbours, "SEARCHED", len(candidates.frames) // 10)
    found = find_transitions(candidates, sources)
    assert sum(pairs) < 0.2 * len(sources) * len(candidates.frames)
    assert share_found(exact, found) > 0.8
    exact_kinds, kinds = ((left, candidates.upcoming_kinds[joined]) for left, joined, _ in (exact, found))
    assert share_found(exact_kinds, kinds) > 0.9


def test_equal_moments_are_searched_within_the_limits(monkeypatch):
    monkeypatch.setattr(neighbours, "SEARCHED", 200)
    clouds, moments = Clouds(np.ones((1000, 20), "f4"), np.ones((1000, 10), "f4")), np.arange(1000)
    batches = list(CellIndex(clouds, moments, moments * 0, np.zeros(1000)).search(moments, 0.1))
    assert sorted(np.concatenate([batch for batch, _ in batches])) == moments.tolist()
    assert all(len(batch) <= neighbours.BATCH and 100 < len(near) <= 200 for batch, near in batches)


def test_links_are_all_the_pairs_of_steps_under_the_threshold(graph):
    table, (joints, weights) = graph.table, cloud_joints(graph.table.skeleton.roles)
    steps = Steps(table, find_steps(table).rows[::7])
    starts, stops = steps.rows["start"], steps.rows["stop"]
    ends, beginnings = (
        np.array([steps.poses(at + WINDOW, pivot).positions[:, joints] for at, pivot in zip(*side, strict=True)])
        for side in ((stops, steps.last), (starts, steps.first))
    )
    squares = np.square(ends[:, None] - beginnings).sum(axis=-1).mean(axis=2)
    distances = np.sqrt(np.average(squares, axis=-1, weights=weights)) / table.skeleton.leg_length
    distances /= np.clip(0.4 + 1.2 * np.minimum.outer(table.froude[stops], table.froude[starts]), 1, 1.6)
    fit = (distances < THRESHOLD) & (table.contacts[stops][:, None] == table.contacts[starts]).all(axis=-1)
    links = find_links(steps)
    assert len(links) > 100
    assert links[["source", "target"]].tolist() == list(map(tuple, np.argwhere(fit).tolist()))
    np.testing.assert_allclose(links["distance"], distances[fit], atol=1e-5)
