"""Simulated bodies in water: what a policy sees, and how its actions reach the servos. Only drag moves them along."""

import numpy as np

from character.controller import DT
from mocap import rotations as rot
from mocap.arrays import Floats, Ints

from .body import ANGLES, CHEST, MIRROR, MIRROR_SIGNS, PARTS, Body, mirrored_angles
from .flesh import DAMPING, capsules, links_of
from .mechanism import TIME_STEP
from .simulation import Simulation
from .stroke import PERIOD, stroke
from .tracker import SUBSTEPS
from .water import Water

SURFACE, DEPTH = 2.0, 0.5  # metres: of the water over the floor, and that the centre of mass keeps under the surface
TOP_SPEED = 0.8  # m/s
REACH, EASE = 0.35, 0.3  # radians for an action of one, and the share of a change of action that is taken at once
PRONE = rot.from_vector(np.array([np.pi / 2, 0, 0]))


class Swimmers:
    """`centre` is each body's centre of mass, `velocity` its own, and `course` that averaged over about a stroke."""

    def __init__(self, body: Body, count: int, threads: int = 1) -> None:
        flesh = capsules(body)
        self.body, self._water = body, Water(flesh, SURFACE)
        self.simulation = Simulation(links_of(body, grounded=False), count, threads)
        ends = np.array([place for each in flesh for place in (each.start, each.end)])
        self._table = body.linkage.point_table([each.part for each in flesh for _ in range(2)], ends)
        self._shares = np.repeat([each.mass / body.mass / 2 for each in flesh], 2)
        self._period = PERIOD * np.sqrt(body.length / 0.85)
        self._ends, self._rates = np.zeros((2, count, len(ends), 3))
        self.wanted, self.course, self.forces = np.zeros((count, 2)), *np.zeros((2, count, 3))
        self.phase, self._vigour = np.zeros((2, count))
        self.offsets, self.targets = np.zeros((2, count, ANGLES))
        self._flipped, self._turning = np.zeros(count, bool), np.zeros((count, 1))

    @property
    def centre(self) -> Floats:
        return self._shares @ self._ends

    @property
    def velocity(self) -> Floats:
        return self._shares @ self._rates

    @property
    def axes(self) -> Floats:
        """(count, 3, 3), whose columns point to the pelvis's left, its head and its front."""
        return rot.to_matrix(self.simulation.coordinates[:, 3:7])

    @property
    def heading(self) -> Floats:
        left = self.axes[..., 0]
        return np.arctan2(-left[:, 2], left[:, 0])

    def _ends_of(self, coordinates: Floats) -> Floats:
        return self.body.linkage.points(coordinates, self._table)

    def start(self, who: Ints, position: Floats, heading: Floats, phase: Floats) -> None:
        """Floating face down, at rest."""
        self.phase[who], self._vigour[who], self.offsets[who], self.course[who], self._rates[who] = phase, 0, 0, 0, 0
        pelvis, self.targets[who] = rot.multiply(rot.about_y(heading), PRONE), stroke(phase, 0 * phase)
        coordinates = np.c_[np.insert(position, 1, SURFACE - DEPTH, axis=1), pelvis, self.targets[who]]
        self.simulation.put(who, coordinates, np.zeros((len(who), 6 + ANGLES)))
        self._ends[who] = self._ends_of(coordinates)

    def observe(self, wanted: Floats) -> Floats:
        """For wanted velocities (count, 2). A body that is to turn right sees and acts in a mirror."""
        self.wanted = wanted / np.maximum(rot.length(wanted) / TOP_SPEED, 1)
        heading, velocities, angles = self.heading, self.simulation.velocities, self.simulation.coordinates[:, 7:]
        vectors = rot.turn(
            np.stack([np.insert(self.wanted, 1, 0, axis=1), self.course, self.velocity], 1), -heading[:, None]
        )
        self._flipped = vectors[:, 0, 0] < 0
        sides = np.where(self._flipped[:, None], [-1, 1, 1], 1)
        speed, bearing = rot.length(self.wanted), np.abs(np.arctan2(vectors[:, 0, :1], vectors[:, 0, 2:] + 0.02))
        self._turning = np.tanh(2.5 * bearing)
        clock = 2 * np.pi * self.phase[:, None] * [1, 2, 3]
        parts = [(vectors * sides[:, None]).reshape(len(sides), -1), speed, bearing, self._turning]
        parts += [self.axes[:, 1] * sides, velocities[:, 3:6] * sides * sides[:, :1], self.centre[:, 1:2]]
        parts += [np.sin(clock), np.cos(clock), self._vigour[:, None], mirrored_angles(self.offsets, self._flipped)]
        return np.concatenate([*parts, mirrored_angles(angles - self.targets, self._flipped)], axis=1, dtype=np.float32)

    def act(self, actions: Floats) -> None:
        """Actions (count, ANGLES) are offsets from the stroke. The two sides may differ only as much as it turns."""
        even = (actions + actions[:, MIRROR] * MIRROR_SIGNS) / 2
        actions = 1.4 * (even + (actions - even) * (0.2 + 0.8 * self._turning))
        self.offsets += EASE * (mirrored_angles(REACH * actions, self._flipped) - self.offsets)

    def advance(self) -> None:
        """One frame."""
        self._vigour += 0.04 * (np.clip(rot.length(self.wanted)[:, 0] / 0.5, 0.15, 1) - self._vigour)
        self.phase = (self.phase + DT / self._period) % 1
        self.targets[:] = stroke(self.phase + DAMPING / self._period, self._vigour) + self.offsets
        wrenches = self._water.wrenches(self._ends, self._rates, DT)
        wrenches[:, CHEST, :3] += self.forces
        self.simulation.load(list(range(len(PARTS))), wrenches)
        track = self.simulation.advance(np.repeat(self.targets[:, None], SUBSTEPS, axis=1))
        before, self._ends[:] = np.split(self._ends_of(np.r_[track[:, -2], track[:, -1]]), 2)
        self._rates = (self._ends - before) / TIME_STEP
        self.course += (self.velocity - self.course) * DT / (0.5 * self._period)
