"""The step graph: how it is built, and what can be said of it."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np

from locomotion.analysis.frames import FrameTable
from mocap.base.arrays import Floats
from mocap.base.files import atomic
from mocap.base.series import without_short
from mocap.clip import DataSet, Gait
from motiongraph.frames.usable import SHORTEST

from .choice import choose, joined, shortlist
from .links import LINK, find_links, links_among
from .steps import Steps, find_steps

FRAME_COST_SECONDS = 0.2  # seconds that a unit of the frames' costs is worth


@dataclass(frozen=True, eq=False)
class StepGraph:
    """Every step leads to every other. There are none where the clips give no stand and stride that join up."""

    steps: Steps
    costs: Floats  # (steps,): how poor each looks, in seconds
    links: np.ndarray  # of LINK
    pruned: dict[str, list[str]]  # the clips that give no step, by the reason

    @cached_property
    def network(self) -> nx.DiGraph:
        table, steps, network = self.steps.table, self.steps, nx.DiGraph()
        for row, (start, stop, gait) in enumerate(steps.rows.tolist()):
            clip, (left, right) = table.data.clips[table.clip[start]], table.contacts[start]
            network.add_node(
                row,
                clip=clip.name.encode(errors="backslashreplace").decode(),
                mirrored=clip.mirrored,
                gait=Gait(gait).name.lower(),
                foot="both" if left and right else "left" if left else "right",
                seconds=round(float(steps.seconds[row]), 3),
                speed=round(float(np.hypot(*table.velocity[start:stop].mean(axis=0))), 3),
                turn_degrees=round(float(np.degrees(steps.turn[row])), 1),
            )
        for source, target, distance in self.links.tolist():
            network.add_edge(source, target, distance_cm=round(100 * distance * table.skeleton.leg_length, 1))
        return network


def build_steps(data: DataSet, table: FrameTable, running_cost: Floats) -> StepGraph:
    """`table` holds the usable stretches of `data`, and `running_cost` is the running total of its frames' costs."""
    stages: dict[str, Steps] = {}
    steps = find_steps(table)
    costs = FRAME_COST_SECONDS * (running_cost[steps.rows["stop"]] - running_cost[steps.rows["start"]])
    links = np.zeros(0, LINK)
    stages["no whole step" if table.contacts.shape[1] == 2 else "not on two legs"] = steps
    if len(steps):
        kept = shortlist(steps, costs)
        listed, costs = Steps(table, steps.rows[kept]), costs[kept]
        links = find_links(listed)
        core = joined(listed, links)
        stages["does not join up with the rest"] = Steps(table, np.delete(steps.rows, kept[~core]))
        chosen = choose(listed, costs, links, core)
        steps, costs, links = Steps(table, listed.rows[chosen]), costs[chosen], links_among(links, chosen)
        stages["others do the same better" if len(steps) else "no stride joins up with a stand"] = steps
    return StepGraph(steps, costs, links, _pruned(data, table, stages))


def _pruned(data: DataSet, table: FrameTable, stages: dict[str, Steps]) -> dict[str, list[str]]:
    """Each clip goes under the first stage that left nothing of it."""
    names, left = [clip.name for clip in table.data.clips], {clip.name for clip in data.clips}
    usable = {
        clip.name for clip in data.clips if without_short(np.pad(clip.labels.gait != Gait.OTHER, 1), SHORTEST).any()
    }
    survivors = {"no half second of locomotion": usable, "on uneven ground": set(names)}
    survivors |= {why: {names[clip] for clip in table.clip[steps.rows["start"]]} for why, steps in stages.items()}
    pruned = {}
    for why, kept in survivors.items():
        if left - kept:
            pruned[why], left = sorted(left - kept), left & kept
    return pruned


def describe_steps(graph: StepGraph) -> dict[str, Any]:
    """Plain values. A time between gaits runs from the end of a step of one to the start of the other's first step,
    by the quickest way, and is the mean over the steps that it may begin from.
    """
    network = graph.network
    gaits = {
        gait.name.lower(): rows for gait in Gait if (rows := np.flatnonzero(graph.steps.rows["gait"] == gait).tolist())
    }
    seconds: dict[str, dict[str, float]] = {gait: {} for gait in gaits}
    for end, rows in gaits.items():
        waits = nx.multi_source_dijkstra_path_length(
            network.reverse(copy=False), rows, weight=lambda _, step, __: network.nodes[step]["seconds"]
        )
        for origin in gaits.keys() - {end}:
            between = [waits[row] - network.nodes[row]["seconds"] for row in gaits[origin]]
            seconds[origin][end] = round(float(np.mean(between)), 2)
    return {
        "steps": {gait: len(rows) for gait, rows in gaits.items()},
        "links": len(graph.links),
        "strongly_connected_parts": nx.number_strongly_connected_components(network),
        "fewest_ways_on": min((ways for _, ways in network.out_degree), default=0),
        "seconds_between_gaits": seconds,
        "pruned": graph.pruned,
    }


def write_graphml(graph: StepGraph, path: Path) -> None:
    with atomic(path) as scratch, scratch.open("wb") as stream:
        nx.write_graphml(graph.network, stream)
