import json
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial.transform import Rotation

import footwork
from footwork.cli import main
from mocap.base.errors import FootworkError
from mocap.clip import DataSet, Gait
from mocap.dataset.file import write_set
from mocap.pose import Pose
from motiongraph.build import build_graph
from motiongraph.frames.distance import WINDOW, cloud_joints
from motiongraph.frames.usable import locomotion
from motiongraph.graph import describe_graph, read_graph, write_graph
from motiongraph.transitions import THRESHOLD


def only(data, *words):
    return DataSet(data.skeleton, [clip for clip in data.clips if any(word in clip.name for word in words)])


def test_every_node_can_be_reached_from_every_other(graph):
    nodes, ends = np.unique([graph.edges["source"], graph.edges["target"]], return_inverse=True)
    links = coo_array((np.ones(len(graph.edges)), tuple(ends.reshape(2, -1))), shape=(len(nodes),) * 2)
    assert connected_components(links, connection="strong")[0] == 1
    assert set(graph.network) == set(nodes.tolist())
    assert graph.network.number_of_edges() == len(graph.edges)


def test_edges_play_forward_within_a_clip_and_join_on_the_same_feet(graph):
    table, edges = graph.table, graph.edges
    assert (edges["target"] > edges["entry"]).all()
    assert (table.clip[edges["target"]] == table.clip[edges["entry"]]).all()
    assert (table.contacts[edges["source"]] == table.contacts[edges["entry"]]).all()


def test_transitions_are_local_minima_under_the_threshold(graph):
    table, (joints, weights) = graph.table, cloud_joints(graph.table.skeleton.roles)
    points = np.concatenate([clip.poses.positions[:, joints] for clip in table.data.clips]) / table.skeleton.leg_length
    weights = np.tile(weights, len(WINDOW))

    def distance(*frames):
        a, b = (points[frame + WINDOW].reshape(-1, 3).astype(float) for frame in frames)
        a, b = (cloud - np.average(cloud, axis=0, weights=weights) * [1, 0, 1] for cloud in (a, b))
        turn, _ = Rotation.align_vectors([[0, 1, 0], *a], [[0, 1, 0], *b], [np.inf, *weights])
        return np.sqrt(np.average(np.square(a - turn.apply(b)).sum(axis=1), weights=weights))

    edges = graph.edges[
        (graph.edges["entry"] != graph.edges["source"]) & (table.gait[graph.edges["entry"]] != Gait.STAND)
    ]
    for edge in edges[:: len(edges) // 100]:
        before, found, after = (distance(edge["source"], edge["entry"] + step) for step in (-1, 0, 1))
        assert found == pytest.approx(edge["distance"], abs=2e-3)
        assert found < min(before, after, THRESHOLD) + 1e-3


def test_antics_and_raised_ground_stay_out(actor):
    assert any((clip.labels.gait == Gait.OTHER).any() for clip in actor.clips)
    assert not any((clip.labels.gait == Gait.OTHER).any() for clip in locomotion(actor).clips)
    walk, lift = only(actor, "B3_Walk"), np.float32([0, 0.2, 0])
    raised = [replace(clip, poses=Pose(clip.poses.positions + lift, clip.poses.rotations)) for clip in walk.clips]
    assert locomotion(walk).clips
    assert not locomotion(DataSet(actor.skeleton, raised)).clips


def test_memory_grows_with_the_frames_and_not_their_square(actor):
    few, peaks = only(actor, "B1_", "B2_", "B3_"), []
    for copies in (1, 4):
        tracemalloc.start()
        build_graph(DataSet(actor.skeleton, few.clips * copies))
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 5 * peaks[0]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["B3_Walk"], "no standing"),
        (["A2_Sway"], "no walking or running"),
        (["B1_StandToWalk", "no such clip"], "no (standing|walking)"),
        (["no such clip"], "no clip stands"),
    ],
)
def test_too_little_data_says_what_is_missing(actor, words, cause):
    with pytest.raises(FootworkError, match=cause):
        build_graph(only(actor, *words))


def test_the_file_gives_the_same_graph(graph, tmp_path):
    write_graph(graph, tmp_path / "graph.h5")
    again = read_graph(tmp_path / "graph.h5")
    assert (again.edges == graph.edges).all()
    np.testing.assert_allclose(again.table.root_motion, graph.table.root_motion, atol=1e-4)
    facts = json.loads(json.dumps(describe_graph(again)))
    assert facts["nodes"] == len(graph.network)
    assert facts["speeds"]["forward"][0] < 1 < 3 < facts["speeds"]["forward"][1]


def test_the_command_makes_a_controller_from_a_start_and_a_stop(actor, tmp_path, capsys):
    write_set(only(actor, "B1_", "B2_"), tmp_path / "set.h5")
    assert main(["graph", str(tmp_path / "set.h5"), "-o", str(tmp_path / "graph.h5")]) == 0
    assert "transitions" in capsys.readouterr().out
    (tmp_path / "set.h5").unlink()
    walker = footwork.load(tmp_path / "graph.h5")
    for _ in range(300):
        pose = walker.step(footwork.Command((1, 0)))
    assert pose.positions[0, 0, 0] > 3.5


@pytest.mark.parametrize(("output", "cause"), [("graph.h5", "makes no graph: no standing"), ("set.h5", "itself")])
def test_the_command_fails_in_one_line_and_writes_nothing(actor, tmp_path, capsys, output, cause):
    write_set(only(actor, "B3_Walk"), tmp_path / "set.h5")
    assert main(["graph", str(tmp_path / "set.h5"), "-o", str(tmp_path / output)]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert [path.name for path in tmp_path.iterdir()] == ["set.h5"]
