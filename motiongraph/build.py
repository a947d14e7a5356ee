"""From a data set to a motion graph."""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from locomotion.analysis.frames import FrameTable
from mocap.base import rotations as rot
from mocap.base.arrays import Floats, Ints
from mocap.base.errors import FootworkError
from mocap.base.series import spans, widened
from mocap.clip import FPS, DataSet, Gait

from .frames.distance import MARGIN, Clouds, alignment, cloud_joints
from .frames.traits import frame_costs, upcoming_kinds
from .frames.usable import locomotion
from .goals import find_goals
from .graph import EDGE, Graph
from .search import Search
from .steps.graph import build_steps
from .transitions import Candidates, blend_cost, find_transitions

SPACING = 8  # frames between nodes
SHORTEST_EDGE = 5  # frames
SETTING_OFF = round(0.1 * FPS)  # frames before a stand ends
CHUNK = 10_000  # transitions aligned at once


def _nodes(table: FrameTable) -> Ints:
    """Counted back from each clip's end, so that a short clip can be played to its last usable frame."""
    clips = zip(table.starts[:-1], table.starts[1:], strict=True)
    return np.concatenate([np.arange(stop - 1 - MARGIN, start + MARGIN - 1, -SPACING)[::-1] for start, stop in clips])


def _candidates(table: FrameTable, running_cost: Floats) -> Candidates:
    """`running_cost` is the running total of the frames' costs."""
    everything = np.arange(len(table))
    left = table.starts[table.clip + 1] - 1 - MARGIN - everything
    frames = np.flatnonzero((everything - table.starts[table.clip] >= MARGIN) & (left >= 0))
    joints, weights = cloud_joints(table.skeleton.roles)
    points = np.concatenate([clip.poses.positions[:, joints] for clip in table.data.clips]) / table.skeleton.leg_length
    shown = np.minimum(left[frames], 2 * SPACING)
    ahead = (running_cost[frames + shown] - running_cost[frames]) / np.maximum(shown, 1) * 2 * SPACING
    ahead[shown < SHORTEST_EDGE] = np.inf
    ankles = points[:, [joints.index(leg.end) for leg in table.skeleton.roles.legs], ::2]
    stance = rot.turn(ankles - ankles.mean(axis=1, keepdims=True), -table.root_motion[:, 2:])
    return Candidates(
        frames=frames,
        clouds=Clouds.around(points, weights, frames).turned(-table.root_motion[frames, 2]),
        contacts=table.contacts[frames],
        stance=stance[frames],
        froude=table.froude[frames],
        settling=widened(np.all(table.contacts, axis=1), MARGIN)[frames + MARGIN],
        upcoming_kinds=upcoming_kinds(table)[frames],
        frame_costs=ahead,
        setting_off=np.isin(frames, [stop - SETTING_OFF for _, stop in spans(table.gait == Gait.STAND)]),
    )


def _transitions(table: FrameTable, candidates: Candidates, nodes: Ints) -> np.ndarray:
    """Edges that still lack their targets. Only those from clips as captured are searched for; the rest mirror them."""
    sources = np.searchsorted(candidates.frames, nodes[~table.mirrored[nodes]])
    left, joined, distances = find_transitions(candidates, sources)
    edges = np.zeros(len(left), EDGE)
    edges["source"], edges["entry"] = candidates.frames[left], candidates.frames[joined]
    edges["distance"], edges["cost"] = distances, blend_cost(candidates, left, joined, distances)
    for start in range(0, len(edges), CHUNK):
        part = slice(start, start + CHUNK)
        edges["turn"][part] = alignment(candidates.clouds[left[part]], candidates.clouds[joined[part]])
    twins = edges[~table.sided[edges["source"]] & ~table.sided[edges["entry"]]]
    twins["source"], twins["entry"] = table.twins(twins["source"]), table.twins(twins["entry"])
    twins["turn"] *= -1
    return np.concatenate([edges, twins])


def _edges(table: FrameTable, running_cost: Floats) -> np.ndarray:
    nodes = _nodes(table)
    onward = nodes[:-1][table.clip[nodes[:-1]] == table.clip[nodes[1:]]]
    plays = np.zeros(len(onward), EDGE)
    plays["source"] = plays["entry"] = onward
    edges = np.concatenate([plays, _transitions(table, _candidates(table, running_cost), nodes)])
    edges["target"] = nodes[np.searchsorted(nodes, edges["entry"] + SHORTEST_EDGE)]
    edges["cost"] += running_cost[edges["target"]] - running_cost[edges["entry"]]
    return edges[np.argsort(edges["source"], kind="stable")]


def _core(table: FrameTable, edges: np.ndarray) -> np.ndarray:
    """The edges of the largest strongly connected part, preferring one that both stands and travels."""
    links = csr_array((np.ones(len(edges)), (edges["source"], edges["target"])), shape=(len(table), len(table)))
    parts = connected_components(links, connection="strong")[1]
    sizes = np.bincount(parts)
    standing = np.bincount(parts, table.gait == Gait.STAND)
    core = np.lexsort((sizes, (standing > 0) & (standing < sizes)))[-1]
    if sizes[core] < 2:
        raise FootworkError("no clips are alike enough to join into a loop; add longer clips, or more of them")
    return edges[(parts[edges["source"]] == core) & (parts[edges["target"]] == core)]


def build_graph(data: DataSet) -> Graph:
    usable = locomotion(data)
    if not usable.clips:
        raise FootworkError("no clip stands, walks or runs on level ground for half a second")
    table = FrameTable(usable)
    running_cost = np.cumsum(frame_costs(table), dtype=float)
    edges = _core(table, _edges(table, running_cost))
    goals, values = find_goals(Search(table, edges), data.skeleton.leg_length)
    return Graph(table, edges, goals, values, build_steps(data, table, running_cost))
