"""Characters that walk a motion graph."""

import numpy as np
from numpy.typing import ArrayLike

from locomotion.batch import FootLock
from locomotion.command import Command, unpack
from locomotion.controller import DT, DebugInfo, Unstyled
from locomotion.step.feet.shins import SHIN_GAP
from locomotion.world.ground import World
from locomotion.world.obstacles import deflected, kept_out
from mocap.base import rotations as rot
from mocap.base.arrays import Floats, Ints
from mocap.pose import Pose
from mocap.rig.kinematics.legs import Legs, pivot_slide
from mocap.root_motion import placed

from .banking import Banking
from .goals import nearest_goals
from .graph import Graph
from .inertializer import TransitionInertializer
from .search import DEPTH, Plan, Search, stride_share

PACE_EASE, STEERING_EASE, HEADING_EASE = 0.1, 0.25, 0.1  # per frame
STOPPING_LAG = 0.55  # seconds; a stop has to wait for the right foot, and so takes longer than a turn


class GraphController(Unstyled):
    """Each character plays an edge to its end, and there searches for the next. See `locomotion.controller`."""

    STATE = (
        *("_position", "_heading", "_due", "_time", "_plan", "_pace", "_steering"),
        *("_unseen_turn", "_inertializer", "_banking", "_soles", "_transitions", "_lock"),
    )
    dt = DT
    lag = 0.3

    def __init__(self, graph: Graph, world: World, count: int = 1, raw: bool = False) -> None:
        self.skeleton, self.world, self.count = graph.table.skeleton, world, count
        self._graph, self._search, self._legs = graph, Search(graph.table, graph.edges), Legs(self.skeleton)
        self._lock = None if raw else FootLock(self._legs, world, count, SHIN_GAP)
        self.reset()

    @property
    def position(self) -> Floats:
        return self._position

    @property
    def heading(self) -> Floats:
        return rot.wrap(self._heading - self._unseen_turn)

    def reset(self, position: ArrayLike = (0.0, 0.0), heading: ArrayLike = 0.0) -> None:
        count = self.count
        self._position = np.broadcast_to(position, (count, 2)).astype(float)
        self._heading = np.broadcast_to(heading, count).astype(float)
        self._due = np.full(count, self._search.frames[self._graph.values[0].argmin()])  # the frame of the next node
        self._time = self._due.astype(float)
        self._plan = Plan(np.zeros((count, DEPTH), int), np.zeros((count, DEPTH)), np.ones((count, DEPTH)))
        self._pace, self._steering, self._unseen_turn = np.ones(count), np.zeros(count), np.zeros(count)
        self._inertializer = TransitionInertializer(self._graph.table, count)
        self._banking = Banking(self.skeleton, count)
        self._soles: Floats | None = None
        self._transitions = np.zeros(count, int)
        if self._lock:
            self._lock.batch.clear()

    def step(self, command: Command) -> Pose:
        self.refuse_styles(command)
        velocity, facing, gait = unpack(command, self.count)
        if len(who := np.flatnonzero(self._time >= self._due)):
            self._choose(who, velocity[who], facing[who], gait[who])
        pose, support = self._play(), self._graph.table.support(self._time)
        self._hold_planted_feet(pose, support)
        if len(self.world.obstacles):
            self._position = kept_out(self.world.obstacles, self._position)
        pose = placed(pose, self._position, self._heading)
        pose.positions[..., 1] += self.world.smoothed.height(self._position)[:, None]
        self._raw = Pose(pose.positions[0].copy(), pose.rotations[0].copy())
        return self._lock.apply(pose, support**2) if self._lock else pose

    def move(self, moves: Floats) -> None:
        self._position = self._position + moves
        if self._soles is not None:
            self._soles[..., ::2] += moves[:, None, None]
        if self._lock:
            self._lock.batch["character.lock.x"] += moves[:, 0]
            self._lock.batch["character.lock.z"] += moves[:, 1]

    def overlays(self) -> dict[str, Floats]:
        root, edges, plan = self._graph.table.root_motion, self._graph.edges[self._plan.edges], self._plan
        starts, ends, joins = root[edges["entry"]], root[edges["target"]], edges["turn"].copy()
        starts[:, 0], ends[:, 0], joins[:, 0] = self._graph.table.root(self._time), root[self._due], 0
        turns = ends[..., 2] - starts[..., 2] + plan.steering
        headings = self._heading[:, None] + np.cumsum(joins + turns, axis=1) - turns + plan.steering / 2
        moves = (
            rot.turn(ends[..., :2] - starts[..., :2], headings - starts[..., 2]) * stride_share(plan.pace)[..., None]
        )
        places = self._position[:, None] + np.cumsum(np.insert(moves, 0, 0, axis=1), axis=1)
        return {"trajectory": np.insert(places, 1, self.world.height(places), axis=-1)}

    def signals(self) -> dict[str, Floats]:
        return {"contacts": self._graph.table.support(self._time)}

    def workings(self) -> DebugInfo:
        table, time = self._graph.table, float(self._time[0])
        index = table.clip[int(time)]
        name = table.data.clips[index].name + ", mirrored" * table.data.clips[index].mirrored
        return DebugInfo(self._raw, name, time - float(table.starts[index]), int(self._transitions[0]))

    def _choose(self, who: Ints, velocity: Floats, facing: Floats, gait: Ints) -> None:
        """Set the characters `who`, which have come to nodes, on their next edges."""
        graph = self._graph
        if len(self.world.obstacles):
            velocity = deflected(self.world.obstacles, self._position[who], velocity, STOPPING_LAG)
        goals, queries, heading = nearest_goals(graph.goals, velocity, facing, gait)
        nodes = np.searchsorted(self._search.frames, self._due[who])
        plan = self._search.plan(nodes, queries, rot.wrap(heading - self._heading[who]), graph.values, goals)
        self._banking.expect(who, self._unshown_changes(plan, self._heading[who], self._plan.pace[who, :1]))
        self._plan.edges[who], self._plan.steering[who], self._plan.pace[who] = plan.edges, plan.steering, plan.pace
        edges = graph.edges[plan.edges[:, 0]]
        self._due[who] = edges["target"]
        if (jumps := edges["entry"] != edges["source"]).any():
            who, edges = who[jumps], edges[jumps]
            times = self._time[who] + edges["entry"] - edges["source"]
            self._inertializer.join(who, self._time[who], times, edges["turn"])
            self._time[who] = times
            self._transitions[who] += 1
            self._heading[who] += edges["turn"]
            self._unseen_turn[who] += edges["turn"]

    def _play(self) -> Pose:
        """Move one frame along the edges, and give the poses as seen from the roots."""
        table, edges = self._graph.table, self._graph.edges[self._plan.edges[:, 0]]
        self._pace += PACE_EASE * (self._plan.pace[:, 0] - self._pace)
        self._steering += STEERING_EASE * (
            self._plan.steering[:, 0] / (edges["target"] - edges["entry"]) - self._steering
        )
        self._unseen_turn *= 1 - HEADING_EASE
        stride, before = stride_share(self._pace), table.root(self._time)
        self._time += self._pace / stride
        root = table.root(self._time)
        moved = root - before
        self._position = self._position + rot.turn(moved[:, :2], self._heading - before[:, 2]) * stride[:, None]
        self._heading += moved[:, 2]
        steered = self._steering * self._pace / stride
        self._heading += steered
        pose = self.skeleton.pose(*self._inertializer.advance(self._time, root))
        pose = self._shortened(pose, stride) if stride.min() < 0.999 else pose
        return self._banking.apply(pose, self._heading, steered)

    def _unshown_changes(self, plan: Plan, heading: Floats, pace: Floats) -> Floats:
        """(n, DEPTH, 2): how the velocity in the world changes over each edge, less what its clip leans for.

        The plans begin at `heading` (n,) and `pace` (n, 1).
        """
        table, edges = self._graph.table, self._graph.edges[plan.edges]
        turns = table.root_motion[edges["target"], 2] - table.root_motion[edges["entry"], 2] + plan.steering
        headings = heading[:, None] + np.cumsum(edges["turn"] + turns, axis=1)
        first = rot.turn(table.velocity[edges["source"][:, :1]], heading[:, None]) * pace[..., None]
        last = rot.turn(table.velocity[edges["target"]], headings)
        shown = rot.turn(table.velocity[edges["target"]], headings - plan.steering / 2)
        shown -= rot.turn(table.velocity[edges["entry"]], headings - turns + plan.steering / 2)
        share = (
            stride_share(plan.pace) ** 2 / plan.pace
        )  # the lean shortens with the strides, and lasts as long as they do
        return np.diff(last * plan.pace[..., None], axis=1, prepend=first) - shown * share[..., None]

    def _shortened(self, pose: Pose, stride: Floats) -> Pose:
        """Draw the ankles in under the hips. The body rises by the tautest leg's slack, or it would crouch."""
        legs = self._legs
        spans = pose.positions[:, legs.ankles] - pose.positions[:, legs.hips]
        shifts = spans * (stride - 1).astype(np.float32)[:, None, None]
        shifts[..., 1] = 0
        slack = (rot.length(spans) - rot.length(spans + shifts))[..., 0] + 1e-4
        return legs.reach(pose, shifts, rot.IDENTITY, (slack**-4).sum(axis=1) ** -0.25)  # a smooth minimum

    def _hold_planted_feet(self, pose: Pose, support: Floats) -> None:
        """Move the roots so that what they stand on stays put: blends and steering pivot about the planted foot."""
        soles = rot.turn(self._legs.soles(pose), self._heading[:, None, None]).astype(float)
        soles[..., ::2] += self._position[:, None, None]
        if self._soles is not None:
            firm = np.maximum(2.5 * support - 1.5, 0)[..., None]
            slides = pivot_slide(self._soles, soles, self._legs.length)[..., ::2]
            slide = (slides * firm).sum(axis=1) / np.maximum(firm.sum(axis=1), 1)
            self._position = self._position - slide
            soles[..., ::2] -= slide[:, None, None]
        self._soles = soles
