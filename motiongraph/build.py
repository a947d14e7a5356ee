"""From a data set to a motion graph."""

import networkx as nx
import numpy as np

from mocap import rotations as rot
from mocap.arrays import Floats, Ints
from mocap.clip import FPS, DataSet, Gait
from mocap.errors import FootworkError
from mocap.series import spans, widened

from .distance import MARGIN, Clouds, alignment, cloud_joints
from .goals import find_goals
from .graph import EDGE, Graph, network_of
from .reel import Reel, locomotion
from .search import Search
from .steps.graph import build_steps
from .traits import flaws, prospects
from .transitions import Moments, blend_cost, find_transitions

SPACING = 8  # frames between nodes
SHORTEST_EDGE = 5  # frames
SETTING_OFF = round(0.1 * FPS)  # frames before a stand ends
CHUNK = 10_000  # transitions aligned at once


def _nodes(reel: Reel) -> Ints:
    """Counted back from each clip's end, so that a short clip can be played to its last usable frame."""
    clips = zip(reel.starts[:-1], reel.starts[1:], strict=True)
    return np.concatenate([np.arange(stop - 1 - MARGIN, start + MARGIN - 1, -SPACING)[::-1] for start, stop in clips])


def _moments(reel: Reel, flawed: Floats) -> Moments:
    """`flawed` is the running total of the frames' flaws."""
    everything = np.arange(len(reel))
    left = reel.starts[reel.clip + 1] - 1 - MARGIN - everything
    frames = np.flatnonzero((everything - reel.starts[reel.clip] >= MARGIN) & (left >= 0))
    joints, weights = cloud_joints(reel.skeleton.roles)
    points = np.concatenate([clip.poses.positions[:, joints] for clip in reel.data.clips]) / reel.skeleton.leg_length
    shown = np.minimum(left[frames], 2 * SPACING)
    ahead = (flawed[frames + shown] - flawed[frames]) / np.maximum(shown, 1) * 2 * SPACING
    ahead[shown < SHORTEST_EDGE] = np.inf
    ankles = points[:, [joints.index(leg.end) for leg in reel.skeleton.roles.legs], ::2]
    stance = rot.turn(ankles - ankles.mean(axis=1, keepdims=True), -reel.track[:, 2:])
    return Moments(
        frames=frames,
        clouds=Clouds.around(points, weights, frames),
        contacts=reel.contacts[frames],
        stance=stance[frames],
        froude=reel.froude[frames],
        settling=widened(np.all(reel.contacts, axis=1), MARGIN)[frames + MARGIN],
        prospects=prospects(reel)[frames],
        flaws=ahead,
        setting_off=np.isin(frames, [stop - SETTING_OFF for _, stop in spans(reel.gait == Gait.STAND)]),
    )


def _transitions(reel: Reel, moments: Moments, nodes: Ints) -> np.ndarray:
    """Edges that still lack their targets. Only those from clips as captured are searched for; the rest mirror them."""
    sources = np.searchsorted(moments.frames, nodes[reel.clip[nodes] % 2 == 0])
    left, joined, distances = find_transitions(moments, sources)
    edges = np.zeros(len(left), EDGE)
    edges["source"], edges["entry"] = moments.frames[left], moments.frames[joined]
    edges["distance"], edges["cost"] = distances, blend_cost(moments, left, joined, distances)
    for start in range(0, len(edges), CHUNK):
        part = slice(start, start + CHUNK)
        edges["turn"][part] = alignment(moments.clouds[left[part]], moments.clouds[joined[part]])
    edges["turn"] = rot.wrap(edges["turn"] + reel.track[edges["entry"], 2] - reel.track[edges["source"], 2])
    twins = edges.copy()
    twins["source"], twins["entry"] = reel.twins(edges["source"]), reel.twins(edges["entry"])
    twins["turn"] *= -1
    return np.concatenate([edges, twins])


def _edges(reel: Reel, flawed: Floats) -> np.ndarray:
    nodes = _nodes(reel)
    onward = nodes[:-1][reel.clip[nodes[:-1]] == reel.clip[nodes[1:]]]
    plays = np.zeros(len(onward), EDGE)
    plays["source"] = plays["entry"] = onward
    edges = np.concatenate([plays, _transitions(reel, _moments(reel, flawed), nodes)])
    edges["target"] = nodes[np.searchsorted(nodes, edges["entry"] + SHORTEST_EDGE)]
    edges["cost"] += flawed[edges["target"]] - flawed[edges["entry"]]
    return edges[np.argsort(edges["source"], kind="stable")]


def _core(reel: Reel, edges: np.ndarray) -> np.ndarray:
    """The edges of the largest strongly connected part, preferring one that both stands and travels."""

    def worth(part: set[int]) -> tuple[bool, int]:
        standing = reel.gait[list(part)] == Gait.STAND
        return bool(standing.any() and not standing.all()), len(part)

    core = list(max(nx.strongly_connected_components(network_of(edges)), key=worth))
    if len(core) < 2:
        raise FootworkError("no clips are alike enough to join into a loop; add longer clips, or more of them")
    return edges[np.isin(edges["source"], core) & np.isin(edges["target"], core)]


def build_graph(data: DataSet) -> Graph:
    usable = locomotion(data)
    if not usable.clips:
        raise FootworkError("no clip stands, walks or runs on level ground for half a second")
    reel = Reel(usable)
    flawed = np.cumsum(flaws(reel), dtype=float)
    edges = _core(reel, _edges(reel, flawed))
    goals, values = find_goals(Search(reel, edges), data.skeleton.leg_length)
    return Graph(reel, edges, goals, values, build_steps(data, reel, flawed))
