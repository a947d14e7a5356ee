"""Simulated bodies in water: what a policy observes, and how its actions become PD targets. Only drag propels them."""

import numpy as np

from locomotion.controller import DT
from mocap.base import rotations as rot
from mocap.base.arrays import Floats, Ints
from physanim.engine.engine import PROCESSOR, Engine
from physanim.humanoid.body import ANGLES, CHEST, MIRROR, MIRROR_SIGNS, Body, mirrored_angles
from physanim.humanoid.geometry import capsules, simulation_of
from physanim.rl.task import laid_out

from .parameters import SwimmingParameters
from .stroke import Stroke
from .water import Water

_ON_THE_LEVEL = np.array([[1.0, 0, 0], [0, 0, 1]])
PRONE = rot.from_vector(np.array([np.pi / 2, 0, 0]))


class Swimmers:
    """`centre` is each body's centre of mass, `velocity` its own, and `course` that averaged over about a stroke."""

    STATE = (
        *("simulation", "wanted", "course", "forces", "phase", "offsets"),
        *("targets", "_ends", "_rates", "_amplitude", "_mirror", "_turning"),
    )

    def __init__(self, body: Body, parameters: SwimmingParameters, count: int, engine: Engine = PROCESSOR) -> None:
        geometry = capsules(body)
        ends = np.array([place for each in geometry for place in (each.start, each.end)])
        self.body = body
        self.parameters = parameters
        self.simulation = simulation_of(body, None, count, engine)
        self.wanted = engine.zeros(count, 2)
        self.course = engine.zeros(count, 3)
        self.forces = engine.zeros(count, 3)
        self.phase = engine.zeros(count)
        self.offsets = engine.zeros(count, ANGLES)
        self.targets = engine.zeros(count, ANGLES)
        self._water = Water(geometry, parameters.surface, parameters.water)
        self._stroke = Stroke(parameters.stroke, engine)
        self._period = parameters.stroke.period * np.sqrt(body.size)
        self._table = body.linkage.point_table([each.part for each in geometry for _ in range(2)], ends)
        self._shares = np.repeat([each.mass / body.mass / 2 for each in geometry], 2)
        self._ends = engine.zeros(count, len(ends), 3)  # of the capsules
        self._rates = np.zeros_like(self._ends)
        self._amplitude = engine.zeros(count)
        self._mirror = engine.zeros(count, dtype=bool)
        self._turning = engine.zeros(count, 1)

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
        self.phase[who] = phase
        for values in (self._amplitude, self.offsets, self.course, self._rates):
            values[who] = 0
        self.targets[who] = self._stroke.angles(self.phase[who], self._amplitude[who])
        place = np.insert(position, 1, self.parameters.surface - self.parameters.depth, axis=1)
        coordinates = np.concatenate([place, rot.multiply(rot.about_y(heading), PRONE), self.targets[who]], axis=1)
        self.simulation.set_state(who, coordinates, np.zeros((len(who), 6 + ANGLES)))
        self._ends[who] = self._ends_of(coordinates)

    def observe(self, wanted: Floats) -> Floats:
        """For wanted velocities (count, 2). A body that is to turn right observes and acts as its mirror image."""
        parameters = self.parameters
        self.wanted = wanted / np.maximum(rot.length(wanted) / parameters.top_speed, 1)
        velocities = np.stack([self.wanted @ _ON_THE_LEVEL, self.course, self.velocity], 1)
        velocities = rot.turn(velocities, -self.heading[:, None])
        self._mirror = velocities[:, 0, 0] < 0
        sides = np.where(self._mirror[:, None], np.array([-1, 1, 1]), 1)
        bearing = np.abs(np.arctan2(velocities[:, 0, :1], velocities[:, 0, 2:] + parameters.bearing_bias))
        self._turning = np.tanh(parameters.turning_gain * bearing)
        clock = 2 * np.pi * self.phase[:, None] * [1, 2, 3]
        features = {
            "velocities": velocities * sides[:, None],
            "wanted speed": rot.length(self.wanted),
            "bearing": bearing,
            "turning": self._turning,
            "up": self.axes[:, 1] * sides,
            "spin": self.simulation.velocities[:, 3:6] * sides * sides[:, :1],
            "height": self.centre[:, 1],
            "clock": np.concatenate([np.sin(clock), np.cos(clock)], axis=1),
            "amplitude": self._amplitude,
            "offsets": mirrored_angles(self.offsets, self._mirror),
            "pose error": mirrored_angles(self.simulation.coordinates[:, 7:] - self.targets, self._mirror),
        }
        return laid_out(features, parameters.observations)

    def act(self, actions: Floats) -> None:
        """Actions (count, ANGLES) are offsets from the stroke. The two sides may differ only as much as it turns."""
        parameters = self.parameters
        symmetric = (actions + actions[:, MIRROR] * MIRROR_SIGNS) / 2
        asymmetry = parameters.straight_asymmetry + (1 - parameters.straight_asymmetry) * self._turning
        actions = parameters.action_gain * (symmetric + (actions - symmetric) * asymmetry)
        wanted = mirrored_angles(parameters.action_scale * actions, self._mirror)
        self.offsets += parameters.action_filter * (wanted - self.offsets)

    def advance(self) -> None:
        """One frame."""
        body = self.body.parameters
        stroke = self.parameters.stroke
        amplitude = np.clip(rot.length(self.wanted)[:, 0] / stroke.full_speed, stroke.least_amplitude, 1)
        self._amplitude += stroke.amplitude_filter * (amplitude - self._amplitude)
        self.phase = (self.phase + DT / self._period) % 1
        self.targets[:] = self._stroke.angles(self.phase + body.damping / self._period, self._amplitude) + self.offsets
        wrenches = self._water.wrenches(self._ends, self._rates, DT)
        wrenches[:, CHEST, :3] += self.forces
        self.simulation.set_wrenches(list(range(len(self.body.parts))), wrenches)
        track = self.simulation.advance(np.repeat(self.targets[:, None], body.substeps, axis=1))
        before, now = self._ends_of(np.concatenate([track[:, -2], track[:, -1]])).reshape(2, *self._ends.shape)
        self._ends[:] = now
        self._rates = (self._ends - before) / body.time_step
        self.course += (self.velocity - self.course) * DT / (self.parameters.course_strokes * self._period)
