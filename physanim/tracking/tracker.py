"""Simulated bodies that track reference motion: what a policy observes, and how its actions become PD targets.

Training and the runtime both go through this. A reference gives velocities and a heading but no place, so a body that
was shoved carries on from where it lands.
"""

import numpy as np

from locomotion.world.ground import World
from mocap.base import rotations as rot
from mocap.base.arrays import Bools, Floats, Ints
from mocap.clip import FPS
from physanim.engine.simulation import velocities_between
from physanim.humanoid.body import ANGLES, CHEST, Body, mirrored_angles
from physanim.humanoid.geometry import GROUNDS, simulation_of
from physanim.humanoid.state import (
    HEAD_HEIGHT,
    HEIGHT,
    POINTS,
    POSE,
    RATES,
    SOLES,
    TILT,
    TURN,
    VELOCITY,
    WIDTH,
    StateEncoder,
    mirrored,
)
from physanim.rl.task import laid_out

from .parameters import TrackingParameters

_STENCIL = np.array([[0, 0], [1, 0], [-1, 0], [0, 1], [0, -1]])  # where the ground is sampled for a height and slope


class Tracker:
    """`states` are the bodies' own, now. `terrain_scale` (count,) scales the world's heights for each.

    A policy observes the `observed_frames` of the reference, counted from now. The furthest is the `horizon`.
    """

    def __init__(
        self, body: Body, parameters: TrackingParameters, frame_skip: int, world: World, count: int, threads: int = 1
    ) -> None:
        self.body = body
        self.parameters = parameters
        self.encoder = StateEncoder(body)
        self.simulation = simulation_of(body, count, threads)
        self.observed_frames = np.array([0, frame_skip, *parameters.look_ahead])
        self.horizon = int(self.observed_frames.max())
        self.heading = np.zeros(count)
        self.terrain_scale = np.ones(count)
        self.offsets = np.zeros((count, ANGLES))
        self.states = np.zeros((count, WIDTH), np.float32)
        self._world = world
        self._stencils = _STENCIL * np.array(parameters.ground_spans)[:, None, None]
        self._ground_places = np.zeros((count, GROUNDS, 3))
        self._slopes = np.zeros((count, GROUNDS, 2))
        self._mirror = np.zeros(count, bool)

    def _ground(self, who: Ints | slice, places: Floats) -> Floats:
        return (self._world.height(places).T * self.terrain_scale[who]).T

    def start(self, who: Ints, states: Floats, position: Floats, heading: Floats) -> None:
        """Put bodies in these states, velocities included, with their lower foot as high as it is on the flat."""
        before, now = self.encoder.decode(states, position, heading)
        soles = self.encoder.points(now)[:, :4]
        rise = np.maximum(soles[..., 1].min(axis=1), 0) - (soles[..., 1] - self._ground(who, soles)).min(axis=1)
        before[:, 1] += rise
        now[:, 1] += rise
        self.simulation.set_state(who, now, velocities_between(before, now, 1 / FPS))
        self.heading[who] = heading
        self.offsets[who] = 0
        self._measure(who, before, now)

    def _measure(self, who: Ints | slice, before: Floats, now: Floats) -> None:
        """Their states, and the ground under them."""
        states, points = self.encoder.encode(before, now, self.heading[who])
        if self._world.heights is not None:
            places = np.concatenate([(points[:, 0:4:2] + points[:, 1:4:2]) / 2, points[:, -1:]], axis=1)
            heights = self._ground(who, places[:, :, None, ::2] + self._stencils)
            places[..., 1] = heights[..., 0]
            self._ground_places[who] = places
            self._slopes[who] = (heights[..., 1::2] - heights[..., 2::2]) / (2 * self._stencils[:, 1, :1])
            states[:, POINTS][:, 1::3] -= np.c_[self._ground(who, points[:, :4]), places[:, [2] * 4, 1]]
        self.states[who] = states

    def observe(self, reference: Floats, mirror: Bools) -> Floats:
        """(count, observations) from the `reference` (count, observed frames, WIDTH).

        Where `mirror` is set, a body observes and acts as its mirror image, so a policy learns only one foot's step.
        """
        self._mirror = mirror
        both = mirrored(np.concatenate([self.states[:, None], reference], axis=1), mirror)
        own, wanted, following, future = both[:, 0], both[:, 1], both[:, 2], both[:, 3:]
        errors = own - wanted
        slope = rot.turn(self._slopes[:, -1], -self.heading)
        slope[mirror, 0] *= -1
        actuated = slice(self.parameters.actions)
        features = {
            "root error": errors[:, : TURN.start],
            "pose error": errors[:, POSE][:, actuated],
            "rate error": errors[:, RATES][:, actuated],
            "sole error": errors[:, SOLES],
            "height error": errors[:, HEIGHT],
            "sole heights": own[:, SOLES][:, 1::3],
            "slope": slope,
            "reference tilt": wanted[:, TILT],
            "reference velocity": wanted[:, VELOCITY.start : TURN.stop],
            "reference soles": wanted[:, SOLES],
            "reference height": wanted[:, HEIGHT],
            "future velocities": future[..., VELOCITY.start : TURN.stop],
            "future soles": future[..., SOLES],
            "next rates": following[:, RATES][:, actuated],
            "offsets": mirrored_angles(self.offsets, mirror)[:, actuated],
        }
        return laid_out(features, self.parameters.observations)

    def act(self, actions: Floats) -> None:
        """Actions (count, actions) are offsets from the reference's angles."""
        parameters = self.parameters
        wanted = np.zeros_like(self.offsets)
        wanted[:, : parameters.actions] = parameters.action_scale * actions
        self.offsets += parameters.action_filter * (mirrored_angles(wanted, self._mirror) - self.offsets)

    def push(self, forces: Floats) -> None:
        """Newtons (count, 3) on each chest, until the next call."""
        self.simulation.set_wrenches([CHEST], np.c_[forces, 0 * forces][:, None])

    def advance(self, reference: Floats) -> None:
        """A frame for each of the coming states (count, frames, WIDTH)."""
        body = self.body.parameters
        # Leading the targets by damping over stiffness makes a PD controller track the reference's rates too.
        leads = body.damping - body.time_step * np.arange(body.substeps)[::-1, None]
        targets = reference[:, :, None, POSE] + reference[:, :, None, RATES] * leads + self.offsets[:, None, None]
        before = self.simulation.coordinates
        self.simulation.set_ground_planes(self._ground_places, self._slopes)
        track = self.simulation.advance(targets.reshape(len(reference), -1, ANGLES))
        yaw = self.states[:, TILT][:, 1]
        max_yaw = self.parameters.max_yaw
        self.heading += reference[..., TURN].sum(axis=(1, 2)) / FPS + yaw - np.clip(yaw, -max_yaw, max_yaw)
        self._measure(slice(None), track[:, -1 - body.substeps] if reference.shape[1] > 1 else before, track[:, -1])

    def fallen(self, wanted: Floats) -> Bools:
        """Whose pelvis or head is far below where `wanted` (count, WIDTH) has it."""
        drops = (wanted - self.states)[:, [HEIGHT, HEAD_HEIGHT]] / self.body.length
        return np.asarray(~(drops < self.parameters.fall_drops).all(axis=1))
