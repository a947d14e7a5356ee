from collections import deque

import networkx as nx
import numpy as np
import pytest

from footwork.cli import main
from locomotion.analysis.frames import FrameTable
from mocap.clip import FPS, Gait
from mocap.dataset.file import read_set, write_set
from mocap.dataset.pipeline import preprocess
from motiongraph.frames.usable import locomotion
from motiongraph.graph import read_graph
from motiongraph.steps.graph import describe_steps
from motiongraph.steps.steps import find_steps
from tests.folders import FIXTURES
from tests.walker import STAND, write_walker

STROLL = [(1.5, 0, 0), (4, 1.25, 0), (2, 0, 0)]


def test_steps_join_in_the_middle_of_each_true_stance(tmp_path):
    truth = write_walker(tmp_path / "walk.bvh", STROLL)
    steps = find_steps(FrameTable(locomotion(preprocess([tmp_path / "walk.bvh"])[0])))
    walking = steps.rows[::2][steps.rows["gait"][::2] == Gait.WALK]
    landings = [(time, foot) for time, foot in truth.landings if time < 6]  # a last one only shifts the foot
    assert len(walking) == len(landings) + 1
    assert (walking["start"][1:] == walking["stop"][:-1]).all()
    for mark, (landing, foot) in zip(walking["stop"], landings, strict=False):
        assert truth.contacts[mark].tolist() == [foot != 0, foot != 1]
        assert 0.1 < landing - mark / FPS < 0.35


def test_every_step_leads_to_every_other_on_the_foot_that_it_ends_on(graph):
    steps, links, contacts = graph.steps.steps.rows, graph.steps.links, graph.table.contacts
    assert (contacts[steps["stop"][links["source"]]] == contacts[steps["start"][links["target"]]]).all()
    for ends in (links[["source", "target"]].tolist(), links[["target", "source"]].tolist()):
        reached = {0}
        while more := {b for a, b in ends if a in reached} - reached:
            reached |= more
        assert len(reached) == len(steps)
    assert (graph.table.twins(steps["start"][::2]) == steps["start"][1::2]).all()
    assert {Gait.STAND, Gait.WALK, Gait.RUN} <= set(steps["gait"].tolist())


def test_the_time_between_gaits_is_that_of_the_quickest_walk(graph):
    steps, links = graph.steps.steps, graph.steps.links[["source", "target"]].tolist()
    found = describe_steps(graph.steps)["seconds_between_gaits"]

    def quickest(origin, gait):
        starts, queue = {}, deque((then, 0.0) for step, then in links if step == origin)
        while queue:
            step, time = queue.popleft()
            if time < starts.get(step, np.inf):
                starts[step] = time
                queue += [(then, time + steps.seconds[step]) for source, then in links if source == step]
        return min(time for step, time in starts.items() if steps.rows["gait"][step] == gait)

    for origin, end in ((Gait.STAND, Gait.RUN), (Gait.RUN, Gait.STAND)):
        times = [quickest(step, end) for step in np.flatnonzero(steps.rows["gait"] == origin)]
        assert found[origin.name.lower()][end.name.lower()] == pytest.approx(np.mean(times), abs=0.006)
        assert np.mean(times) > 0.3


def test_the_command_shows_the_graph_says_what_it_pruned_and_writes_graphml(tmp_path, capsys):
    write_walker(tmp_path / "stroll.bvh", STROLL)
    write_walker(tmp_path / "sprint.bvh", [(4, 3.2, 0)])
    write_walker(tmp_path / "stairs.bvh", STROLL, ground=lambda z: 0.2 * (z > 2.5))
    write_walker(tmp_path / "wait.bvh", STAND)
    data, graph, graphml = (tmp_path / name for name in ("set.h5", "graph.h5", "steps.graphml"))
    write_set(preprocess([tmp_path])[0], data)
    assert main(["graph", str(data), "-o", str(graph), "--graphml", str(graphml)]) == 0
    printed, steps = capsys.readouterr().out, read_graph(graph).steps
    assert "does not join up with the rest: sprint" in printed and "on uneven ground: stairs" in printed
    network = nx.read_graphml(graphml, node_type=int)
    assert sorted(network.edges) == sorted(steps.links[["source", "target"]].tolist())
    used, pruned = (
        {clip for _, clip in network.nodes("clip")},
        [name for names in steps.pruned.values() for name in names],
    )
    assert sorted([*used, *pruned]) == sorted(clip.name for clip in read_set(data).originals)
    assert max(speed for _, speed in network.nodes("speed")) == pytest.approx(1.25, abs=0.1)
    assert main(["graph", str(data), "-o", str(graph), "--graphml", str(graph)]) == 1


def test_four_legs_have_no_steps():
    data = read_set(FIXTURES / "data-set-1.h5")
    table = FrameTable(locomotion(data))
    assert len(find_steps(table))
    table.contacts = np.tile(table.contacts, 2)
    assert not len(find_steps(table))
