"""Simulated bodies that track reference motion: what a policy observes, and how its actions become PD targets.

Training and the runtime both go through this. A reference gives velocities and a heading but no place, so a body that
was shoved carries on from where it lands. One that may `catch_up` makes for the reference's place as it walks.
"""

import numpy as np

from locomotion.world.ground import World
from mocap.base import rotations as rot
from mocap.base.arrays import Bools, Floats, Ints
from mocap.clip import FPS
from physanim.engine.engine import PROCESSOR, Engine
from physanim.engine.simulation import velocities_between
from physanim.humanoid.body import ANGLES, CHEST, Body, mirrored_angles
from physanim.humanoid.geometry import simulation_of
from physanim.humanoid.state import (
    HEAD_HEIGHT,
    HEIGHT,
    POINT_HEIGHTS,
    POSE,
    RATES,
    TILT,
    TURN,
    VELOCITY,
    WIDTH,
    StateEncoder,
    difference,
    mirrored,
)
from physanim.rl.task import laid_out

from .adaptation import TerrainAdapter
from .observations import TRAVEL, body_features, catching_up
from .parameters import TERRAIN_OBSERVATIONS, TrackingParameters
from .planes import GroundPlanes

LYING = 0.2  # leg lengths: a head, hand or pelvis that is lower rests on the ground
UPRIGHT = 1.0  # radians of the reference's tilt, past which a body's yaw says nothing of its heading


class Tracker:
    """`states` are the bodies' own, now, and `points` are as `StateEncoder.points` gives them.

    A policy observes the `observed_frames` of the reference, counted from now. The furthest is the `horizon`. What is
    tracked is the reference plus a `correction` (count, WIDTH), which fits it to the ground and fades into it.
    """

    STATE = (
        *("simulation", "heading", "offsets", "states", "correction", "points", "ground_heights", "drift"),
        *("_planes", "_adapter", "_gaps", "_before", "_following", "_mirror"),
    )

    def __init__(
        self,
        body: Body,
        parameters: TrackingParameters,
        frame_skip: int,
        world: World,
        count: int,
        engine: Engine = PROCESSOR,
        ball: bool = False,
    ) -> None:
        self.body = body
        self.parameters = parameters
        self.encoder = StateEncoder(body)
        self.simulation = simulation_of(body, world, count, engine, ball)
        self.observed_frames = np.array([0, frame_skip, *parameters.look_ahead])
        self.horizon = int(self.observed_frames.max())
        self.heading = engine.zeros(count)
        self.offsets = engine.zeros(count, ANGLES)
        self.states = engine.zeros(count, WIDTH, dtype=np.float32)
        self.correction = np.zeros_like(self.states)
        self.points = engine.zeros(count, 9, 3, dtype=np.float32)
        self.ground_heights = engine.zeros(count, 8, dtype=np.float32)  # that a state's points are measured from
        self.drift = engine.zeros(count, 2)  # of the centre of mass from the reference's, along the ground
        self._ground = engine.ground(world)
        self._flat = world.heights is None
        self._adapts = not self._flat or any(name in TERRAIN_OBSERVATIONS for name in parameters.observations)
        self._step_seconds = frame_skip / FPS
        self._planes = GroundPlanes(world, parameters.ground_spans, count, engine)
        self._adapter = TerrainAdapter(body, parameters.adaptation, self.observed_frames, world, count, engine)
        self._gaps = engine.zeros(count, ANGLES, dtype=np.float32)  # that are left of a change of reference
        self._before = engine.zeros(count, 7 + ANGLES)  # the coordinates a frame ago
        self._following = np.zeros_like(self.states)
        self._mirror = engine.zeros(count, dtype=bool)

    def start(self, who: Ints, states: Floats, position: Floats, heading: Floats) -> None:
        """Put bodies in these states, velocities included, with their lower foot as high as it is on the flat."""
        before, now = self.encoder.decode(states, position, heading)
        points = self.encoder.points(now)
        self.correction[who] = 0
        self.correction[who, POSE] = bends = self._adapter.start(who, states, points)
        before[:, 7:] += bends
        now[:, 7:] += bends
        soles = self.encoder.points(now)[:, :4]
        rise = np.maximum(points[:, :4, 1].min(axis=1), 0) - (soles[..., 1] - self._ground.height(soles)).min(axis=1)
        lifts = self._ground.height(points[:, 4:]) - np.maximum(points[:, 4:, 1] - LYING * self.body.length, 0)
        rise = np.maximum(rise, lifts.max(axis=1))
        before[:, 1] += rise
        now[:, 1] += rise
        self.simulation.set_state(who, now, velocities_between(before, now, 1 / FPS))
        self.heading[who] = heading
        self.offsets[who] = 0
        self._gaps[who] = 0
        self.drift[who] = 0
        self._measure(who, before, now)

    def switch(self, who: Ints, states: Floats, heading: Floats) -> None:
        """Leave bodies as they are, and fade into a new reference, which is now at `states`."""
        now = self.simulation.coordinates[who]
        self.heading[who] = heading
        self.offsets[who] = 0
        self.drift[who] = 0
        self.correction[who] = 0
        self.correction[who, POSE] = self._gaps[who] = now[:, 7:] - states[:, POSE]
        self._measure(who, self._before[who], now)

    def _measure(self, who: Ints | slice, before: Floats, now: Floats) -> None:
        """Their states, and the ground under them."""
        states, points = self.encoder.encode(before, now, self.heading[who])
        if not self._flat:
            self._planes.lay(who, points)
            ground = self._ground.height(points[:, [0, 1, 2, 3, 8, 8, 8, 8]])
            self.ground_heights[who] = ground
            states[:, POINT_HEIGHTS] -= ground
            self.correction[who, POINT_HEIGHTS] = self._adapter.floors(who) - ground
        self.states[who] = states
        self.points[who] = points
        self._before[who] = before

    def errors(self, wanted: Floats) -> Floats:
        """(count, WIDTH), from a reference's states now."""
        return difference(self.states, wanted + self.correction)

    def features(self, reference: Floats, mirror: Bools) -> dict[str, Floats]:
        """All that a policy may observe, by name. See `observe`."""
        self._mirror = mirror
        self._following = reference[:, 1]
        own = np.stack([self.states, self.errors(reference[:, 0])], axis=1)
        both = mirrored(np.concatenate([own, reference], axis=1), mirror)
        offsets = mirrored_angles(self.offsets, mirror)
        features = body_features(both[:, 0], both[:, 1], offsets, both[:, 2:], self.parameters.actions)
        slopes = self._planes.slopes_seen(self.heading, mirror)
        up = rot.to_matrix(rot.from_vector(both[:, 0, TILT]))[:, 1]
        features |= {"up": up, "slope": slopes[:, 2], "foot slopes": slopes[:, :2]}
        return features | (self._adapter.look(reference, self.points, self.heading, mirror) if self._adapts else {})

    def observe(self, reference: Floats, mirror: Bools) -> Floats:
        """(count, observations) from the `reference` (count, observed frames, WIDTH).

        Where `mirror` is set, a body observes and acts as its mirror image, so a policy learns only one foot's step.
        """
        return laid_out(self.features(reference, mirror), self.parameters.observations)

    def act(self, actions: Floats) -> None:
        """Actions (count, actions) are offsets from the angles of the reference that was last observed."""
        parameters = self.parameters
        wanted = np.zeros_like(self.offsets)
        wanted[:, : parameters.actions] = parameters.action_scale * actions
        self.offsets += parameters.action_filter * (mirrored_angles(wanted, self._mirror) - self.offsets)
        self._gaps *= parameters.fade
        angles = self._gaps + (self._adapter.aim(self._following) if self._adapts else 0)
        self.correction[:, VELOCITY.start + 1] = self._adapter.climb
        self.correction[:, RATES] = (angles - self.correction[:, POSE]) / self._step_seconds

    def relax(self, who: Bools, reference: Floats) -> Floats:
        """The `reference` (count, frames, WIDTH) for an `advance` in which these bodies go limp."""
        self.offsets[who] = 0
        self.correction[who] = 0
        limp = self.states.copy()
        limp[:, RATES] = 0
        return np.where(who[:, None, None], limp[:, None], reference)

    def push(self, forces: Floats) -> None:
        """Newtons (count, 3) on each chest, until the next call."""
        self.simulation.set_wrenches([CHEST], np.concatenate([forces, 0 * forces], axis=1)[:, None])

    def advance(self, reference: Floats) -> Floats:
        """A frame for each of the coming states (count, frames, WIDTH). Gives the coordinates after each."""
        body = self.body.parameters
        frames = reference.shape[1]
        correction = self.correction[:, None]
        times = np.arange(1, frames + 1, dtype=np.float32)[:, None] / FPS
        angles = reference[..., POSE] + correction[..., POSE] + correction[..., RATES] * times
        rates = reference[..., RATES] + correction[..., RATES]
        # Leading the targets by damping over stiffness makes a PD controller track the reference's rates too.
        leads = body.damping - body.time_step * np.arange(body.substeps)[::-1, None]
        targets = angles[:, :, None] + rates[:, :, None] * leads + self.offsets[:, None, None]
        before = self.simulation.coordinates
        self.simulation.set_ground_planes(self._planes.places, self._planes.slopes)
        track = self.simulation.advance(targets.reshape(len(reference), -1, ANGLES))
        self.correction[:, POSE] += self.correction[:, RATES] * (frames / FPS)
        self._adapter.advance(frames / FPS)
        yaw = self.states[:, TILT][:, 1] * (rot.length(reference[:, 0, TILT])[:, 0] < UPRIGHT)
        max_yaw = self.parameters.max_yaw
        heading, centre = self.heading.copy(), self.points[:, -1, ::2].copy()
        self.heading += reference[..., TURN].sum(axis=(1, 2)) / FPS + yaw - np.clip(yaw, -max_yaw, max_yaw)
        self._measure(slice(None), track[:, -1 - body.substeps] if frames > 1 else before, track[:, -1])
        if self.parameters.catch_up:
            self._catch_up(reference, heading, self.points[:, -1, ::2] - centre)
        return track[:, body.substeps - 1 :: body.substeps]

    def _catch_up(self, reference: Floats, heading: Floats, moved: Floats) -> None:
        """After an advance from that `heading`, in which the centres of mass `moved` by (count, 2)."""
        for frame in range(reference.shape[1]):
            heading = heading + reference[:, frame, TURN.start] / FPS
            moved = moved - rot.turn(reference[:, frame, TRAVEL], heading) / FPS
        self.drift *= self.parameters.drift_kept ** (reference.shape[1] / FPS)
        self.drift += moved
        drift = rot.turn(self.drift, -self.heading)
        self.correction[:, TRAVEL] = catching_up(drift, reference[:, -1, TRAVEL], self.parameters.catch_up)

    def fallen(self, errors: Floats) -> Bools:
        """Whose pelvis or head is far below where the reference has it, or whose pelvis is turned far from it."""
        pelvis, head = self.parameters.fall_drops
        rises = errors[:, [HEIGHT, HEAD_HEIGHT]] / self.body.length
        turned = rot.length(errors[:, TILT])[:, 0] - np.abs(self._gaps).max(axis=1)
        return ~((rises[:, 0] > -pelvis) & (rises[:, 1] > -head) & (turned < self.parameters.fall_tilt))


def feature_sizes(body: Body, parameters: TrackingParameters, frame_skip: int) -> dict[str, int]:
    """How many numbers each of a policy's observations has, in their order."""
    tracker = Tracker(body, parameters, frame_skip, World(), 1)
    features = tracker.features(np.zeros((1, len(tracker.observed_frames), WIDTH), np.float32), np.zeros(1, bool))
    return {name: features[name].size for name in parameters.observations}
