"""A motion graph, and its file."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np

from locomotion.analysis.frames import FrameTable
from locomotion.command import BY_SPEED
from mocap.base import store
from mocap.base.arrays import Floats
from mocap.base.snapshots import Immutable
from mocap.clip import FPS, Gait
from mocap.dataset.file import read_clips, write_clips
from mocap.stored_skeleton import describe_body, read_skeleton

from .steps.graph import StepGraph, describe_steps
from .steps.steps import Steps

KIND, VERSION = "graph", 2

# An edge leaves the node at frame `source`, joins the table at frame `entry`, and plays on to the node at `target`.
# Where `entry` is not `source` it is a transition, and the body's heading changes by `turn` radians as it joins.
EDGE = np.dtype(
    [("source", "i4"), ("entry", "i4"), ("target", "i4"), ("turn", "f4"), ("distance", "f4"), ("cost", "f4")]
)
# Something that the graph can keep doing: m/s, radians from the way that the body faces, and a Gait or BY_SPEED.
GOAL = np.dtype([("speed", "f4"), ("bearing", "f4"), ("gait", "i4")])


@dataclass(frozen=True, eq=False)
class Graph(Immutable):
    table: FrameTable
    edges: np.ndarray  # of EDGE, by source
    goals: np.ndarray  # of GOAL; the first is to stand
    values: Floats  # (goals, nodes): the cost of pursuing each goal from each node
    steps: StepGraph

    @cached_property
    def network(self) -> nx.MultiDiGraph:
        """Nodes are frames of the table, and each edge's key is its row in `edges`."""
        network = nx.MultiDiGraph()
        for row, (source, target) in enumerate(self.edges[["source", "target"]].tolist()):
            network.add_edge(source, target, row)
        return network


def write_graph(graph: Graph, path: Path) -> None:
    with store.create(path, KIND, VERSION) as file:
        write_clips(file, graph.table.data)
        file["summary"] = json.dumps(describe_graph(graph))
        for name in ("edges", "goals", "values"):
            file.create_dataset(name, data=getattr(graph, name), fletcher32=True)
        group = file.create_group("steps")
        group["pruned"] = json.dumps(graph.steps.pruned)
        for name, rows in (
            ("rows", graph.steps.steps.rows),
            ("costs", graph.steps.costs),
            ("links", graph.steps.links),
        ):
            group.create_dataset(name, data=rows, fletcher32=True)


def read_graph(path: Path) -> Graph:
    with store.read(path, KIND, VERSION) as file:
        table = FrameTable(read_clips(file))
        rows, costs, links, pruned = (file["steps"][name][()] for name in ("rows", "costs", "links", "pruned"))
        steps = StepGraph(Steps(table, rows), costs, links, json.loads(pruned))
        return Graph(table, file["edges"][()], file["goals"][()], file["values"][()], steps)


def read_summary(path: Path) -> dict[str, Any]:
    """What `describe_graph` says of the file, and its body. Only a file that stores no summary is read whole."""
    with store.read(path, KIND, VERSION) as file:
        body = describe_body(read_skeleton(file))
        stored = json.loads(file["summary"][()]) if "summary" in file else None
    return (stored or describe_graph(read_graph(path))) | body


def describe_graph(graph: Graph) -> dict[str, Any]:
    """Plain values. Clips and minutes are counted before mirroring; speeds are the least and most that it can hold."""
    table, edges, goals = graph.table, graph.edges, graph.goals[1:]
    jumps = edges[edges["entry"] != edges["source"]]
    marks = np.bincount(edges["entry"], minlength=len(table)) - np.bincount(edges["target"], minlength=len(table))
    frames = np.bincount(table.gait[np.cumsum(marks) > 0])
    speeds: dict[str, list[float]] = {}
    for speed, bearing, gait in goals.tolist():
        way = ("forward", "diagonally forward", "sideways", "diagonally back", "back")[round(abs(bearing) * 4 / np.pi)]
        speeds.setdefault(way if gait == BY_SPEED else Gait(gait).name.lower(), []).append(round(speed, 1))
    return {
        "joints": len(table.skeleton),
        "clips": len(np.unique(table.clip[edges["source"]] // 2)),
        "minutes": {Gait(gait).name.lower(): round(int(n) / FPS / 120, 3) for gait, n in enumerate(frames) if n},
        "nodes": len(np.unique(edges["source"])),
        "transitions": len(jumps),
        "median_distance_cm": round(100 * table.skeleton.leg_length * float(np.median(jumps["distance"])), 1),
        "speeds": {name: [min(held), max(held)] for name, held in speeds.items()},
        "step_graph": describe_steps(graph.steps),
    }
