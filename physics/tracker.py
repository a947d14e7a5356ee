"""Simulated bodies that follow planned moments: what a policy sees, and how its actions reach the servos.

Training and the runtime both go through this. A plan gives velocities and a heading but no place, so a body that was
shoved carries on from where it lands.
"""

import numpy as np

from character.world import World
from mocap import rotations as rot
from mocap.arrays import Bools, Floats, Ints
from mocap.clip import FPS

from .body import ANGLES, ARMS, CHEST, PART_OF, Body, mirrored_angles
from .flesh import DAMPING, GROUNDS, links_of
from .mechanism import TIME_STEP
from .moments import HEIGHT, POINTS, POSE, RATES, SOLES, TILT, TURN, VELOCITY, WIDTH, Moments, mirrored
from .simulation import Simulation, velocities_between

DECIDING = 2  # frames that an action holds
AHEAD = np.array([0, DECIDING, 9, 18])  # the frames of the plan that a policy sees
ACTIONS = int(np.count_nonzero(ARMS[0] > PART_OF))  # the arms follow the plan by their servos alone
REACH, EASE = 0.25, 0.6  # radians for an action of one, and the share of a change of action that is taken at once
SUBSTEPS = round(1 / FPS / TIME_STEP)
MOST_YAW = 1.0  # radians that the plan's heading may lead the body's by
_FEEL = np.array([[0, 0], [1, 0], [-1, 0], [0, 1], [0, -1]]) * np.array([0.08, 0.08, 0.3])[:, None, None]


class Tracker:
    """`moments` are the bodies' own, now. `relief` (count,) scales the world's heights for each."""

    def __init__(self, body: Body, world: World, count: int, threads: int = 1) -> None:
        self.describer, self._world = Moments(body), world
        self.simulation = Simulation(links_of(body), count, threads)
        self.heading, self.relief, self.offsets = np.zeros(count), np.ones(count), np.zeros((count, ANGLES))
        self.moments, self._slopes = np.zeros((count, WIDTH), np.float32), np.zeros((count, GROUNDS, 2))
        self._grounds, self._flipped = np.zeros((count, GROUNDS, 3)), np.zeros(count, bool)

    def _ground(self, who: Ints | slice, places: Floats) -> Floats:
        return (self._world.height(places).T * self.relief[who]).T

    def start(self, who: Ints, moments: Floats, position: Floats, heading: Floats) -> None:
        """Put bodies in these moments, moving as they do, with their lower foot as high as it is on the flat."""
        before, now = self.describer.enacted(moments, position, heading)
        soles = self.describer.points(now)[:, :4]
        rise = np.maximum(soles[..., 1].min(axis=1), 0) - (soles[..., 1] - self._ground(who, soles)).min(axis=1)
        before[:, 1], now[:, 1] = before[:, 1] + rise, now[:, 1] + rise
        self.simulation.put(who, now, velocities_between(before, now, 1 / FPS))
        self.heading[who], self.offsets[who] = heading, 0
        self._feel(who, before, now)

    def _feel(self, who: Ints | slice, before: Floats, now: Floats) -> None:
        moments, points = self.describer.between(before, now, self.heading[who])
        if self._world.heights is not None:
            places = np.concatenate([(points[:, 0:4:2] + points[:, 1:4:2]) / 2, points[:, -1:]], axis=1)
            heights = self._ground(who, places[:, :, None, ::2] + _FEEL)
            places[..., 1] = heights[..., 0]
            slopes = (heights[..., 1::2] - heights[..., 2::2]) / (2 * _FEEL[:, 1, :1])
            self._grounds[who], self._slopes[who] = places, slopes
            moments[:, POINTS][:, 1::3] -= np.c_[self._ground(who, points[:, :4]), places[:, [2] * 4, 1]]
        self.moments[who] = moments

    def observe(self, plan: Floats, flipped: Bools) -> Floats:
        """(count, observations) from the `plan` (count, len(AHEAD), WIDTH).

        Bodies that are `flipped` see and act in a mirror, so that a policy has only one foot's step to learn.
        """
        self._flipped, count = flipped, len(flipped)
        both = mirrored(np.concatenate([self.moments[:, None], plan], axis=1), flipped)
        own, wanted, coming = both[:, 0], both[:, 1], both[:, 3:]
        misses, slope = own - wanted, rot.turn(self._slopes[:, -1], -self.heading)
        slope[flipped, 0] *= -1
        parts: list[Floats] = [misses[:, : TURN.start], misses[:, POSE][:, :ACTIONS], misses[:, RATES][:, :ACTIONS]]
        parts += [misses[:, SOLES], misses[:, HEIGHT, None], own[:, SOLES][:, 1::3], slope]
        parts += [wanted[:, TILT], wanted[:, VELOCITY.start : TURN.stop], wanted[:, SOLES], wanted[:, HEIGHT, None]]
        parts += [coming[..., VELOCITY.start : TURN.stop].reshape(count, -1), coming[..., SOLES].reshape(count, -1)]
        parts += [both[:, 2, RATES][:, :ACTIONS], mirrored_angles(self.offsets, self._flipped)[:, :ACTIONS]]
        return np.concatenate(parts, axis=1, dtype=np.float32)

    def act(self, actions: Floats) -> None:
        """Actions (count, ACTIONS) are offsets from the planned angles."""
        wanted = np.zeros_like(self.offsets)
        wanted[:, :ACTIONS] = REACH * actions
        self.offsets += EASE * (mirrored_angles(wanted, self._flipped) - self.offsets)

    def push(self, forces: Floats) -> None:
        """Newtons (count, 3) on each chest, until the next call."""
        self.simulation.load([CHEST], np.c_[forces, 0 * forces][:, None])

    def advance(self, plan: Floats) -> None:
        """A frame for each of the coming moments (count, frames, WIDTH)."""
        # Leading the angles by the servos' own lag makes them damp only the departure from the planned rates.
        leads = DAMPING - TIME_STEP * np.arange(SUBSTEPS)[::-1, None]
        targets = plan[:, :, None, POSE] + plan[:, :, None, RATES] * leads + self.offsets[:, None, None]
        before = self.simulation.coordinates
        self.simulation.lay_grounds(self._grounds, self._slopes)
        track = self.simulation.advance(targets.reshape(len(plan), -1, ANGLES))
        yaw = self.moments[:, TILT][:, 1]
        self.heading += plan[..., TURN].sum(axis=(1, 2)) / FPS + yaw - np.clip(yaw, -MOST_YAW, MOST_YAW)
        self._feel(slice(None), track[:, -1 - SUBSTEPS] if plan.shape[1] > 1 else before, track[:, -1])

    def fallen(self, wanted: Floats) -> Bools:
        """Whose pelvis or head is far below where `wanted` (count, WIDTH) has it."""
        drops = (wanted - self.moments)[:, [HEIGHT, HEIGHT - 3]] / self.describer.body.length
        return np.asarray(~(drops < [0.3, 0.5]).all(axis=1))
