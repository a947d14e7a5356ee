"""Simulated characters as controllers. See `character.controller`."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from character.command import Command, unpack
from character.controller import DT, Workings
from character.obstacles import deflected
from character.world import World
from mocap import rotations as rot
from mocap.arrays import Floats
from mocap.clip import FPS
from mocap.pose import Pose

from .moments import POSE, RATES, TURN, VELOCITY, foot_heights, lifted_foot
from .plans import Planner
from .selector import Selector
from .steering import Steering
from .store import Athlete
from .stumbles import Stumbles
from .swimmers import SURFACE, Swimmers
from .tracker import AHEAD, DECIDING, Tracker
from .tracking import PUSH_FRAMES

LYING = 2 * FPS  # frames after a fall, before the body is put back on its feet


class _Simulated:
    dt = DT

    def __init__(self, athlete: Athlete, world: World, count: int) -> None:
        self.skeleton, self.world, self.count = athlete.body.skeleton, world, count
        self._body, self._policy = athlete.body, athlete.policy

    def _begin(self, position: ArrayLike, heading: ArrayLike) -> tuple[Floats, Floats]:
        self._frame, self._shoves, self._shoved_until = 0, np.zeros((self.count, 3)), np.zeros(self.count, int)
        return np.broadcast_to(position, (self.count, 2)).astype(float), np.broadcast_to(heading, self.count) + 0.0

    def shove(self, forces: ArrayLike) -> None:
        given = np.broadcast_to(forces, (self.count, 2))
        who = given.any(axis=1)
        self._shoves[who, ::2], self._shoved_until[who] = given[who], self._frame + PUSH_FRAMES

    def _forces(self) -> Floats:
        return self._shoves * (self._frame < self._shoved_until)[:, None]


class Walker(_Simulated):
    """The planner runs 0.3 s ahead of the bodies, so that the policy sees its next footstep."""

    def __init__(self, athlete: Athlete, world: World, count: int) -> None:
        super().__init__(athlete, world, count)
        body, model = athlete.body, athlete.planner
        self._planner: Planner = Steering(body, model, count) if model else Selector(athlete.skills, count)
        self._tracker, self.lag = Tracker(body, world, count), self._planner.lag + AHEAD[-1] * DT
        self._stumbles = Stumbles(self._tracker.describer, model, count) if model else None
        self.reset()

    @property
    def position(self) -> Floats:
        return self._tracker.simulation.coordinates[:, :3:2]

    @property
    def heading(self) -> Floats:
        return self._tracker.heading

    def reset(self, position: ArrayLike = (0.0, 0.0), heading: ArrayLike = 0.0) -> None:
        position, heading = self._begin(position, heading)
        self._planner.reset(heading)
        self._planned, self._lying = self._planner.step(Command()), np.zeros(self.count, int)
        self._plan = np.zeros((self.count, AHEAD[-1] + 1, self._tracker.moments.shape[1]), np.float32)
        self._flipped = np.zeros(self._plan.shape[:2], bool)
        for _ in range(self._plan.shape[1]):
            self._plan_on(Command())
        self._now = self._plan, self._flipped  # with any stumbles in it
        if self._stumbles:
            self._stumbles.reset()
        self._tracker.start(np.arange(self.count), self._plan[:, 0], position, heading)

    def _plan_on(self, command: Command) -> None:
        (before, heading_before), self._planned = self._planned, self._planner.step(command)
        moments = self._tracker.describer.of_plan(before, self._planned[0], heading_before, self._planned[1])
        lifted = lifted_foot(moments)
        self._plan = np.concatenate([self._plan[:, 1:], moments[:, None]], axis=1)
        self._flipped = np.c_[self._flipped[:, 1:], np.where(lifted == 0, self._flipped[:, -1], lifted > 0)]

    def _wish(self, command: Command) -> Command:
        """Obstacles turn it aside, and a body that is stumbling or down goes nowhere."""
        velocity = unpack(command, self.count)[0]
        if len(self.world.obstacles):
            velocity = deflected(self.world.obstacles, self.position, velocity, self.lag)
        busy = (self._lying > 0) | (self._stumbles.under_way if self._stumbles else False)
        return replace(command, velocity=velocity * ~busy[:, None])

    def step(self, command: Command) -> Pose:
        tracker = self._tracker
        if self._frame % DECIDING == 0:
            tracker.act(self._policy.act(tracker.observe(self._now[0][:, AHEAD], self._now[1][:, 0])))
        self._plan_on(self._wish(command))
        self._now = self._plan, self._flipped
        if self._stumbles:
            self._stumbles.cancel(self._lying > 0)
            self._stumbles.advance(tracker.moments, self._plan)
            self._now = self._stumbles.cut_in(*self._now)
        aims, down = self._now[0][:, :1].copy(), self._lying > 0
        aims[down, 0, POSE], aims[down, 0, RATES], tracker.offsets[down] = tracker.moments[down, POSE], 0, 0  # limp
        tracker.push(self._forces())
        tracker.advance(aims)
        self._frame += 1
        self._lying += down | tracker.fallen(self._plan[:, 0])
        if len(who := np.flatnonzero(self._lying > LYING)):
            self._lying[who] = 0
            tracker.start(who, self._plan[who, 0], self.position[who], tracker.heading[who])
        # A plan gives way to a body that is turned far from it, and afterwards leads it back.
        planned = self._planned[1] - self._plan[:, 1:, TURN].sum(axis=(1, 2)) * DT
        tracker.heading += np.clip(rot.wrap(planned - tracker.heading), -DT, DT)
        return self.pose()

    def pose(self) -> Pose:
        return self._body.pose(self._tracker.simulation.coordinates)

    def planned(self) -> Pose:
        """(count, joints): what the bodies are imitating now, put where they are."""
        coordinates = self._tracker.describer.enacted(self._now[0][:, 0], self.position, self.heading)[1]
        coordinates[:, 1] += self.world.height(self.position)
        return self._body.pose(coordinates)

    def workings(self) -> Workings:
        return Workings(self.planned()[0])

    def overlays(self) -> dict[str, Floats]:
        moves = np.cumsum(rot.turn(self._plan[..., VELOCITY], self.heading[:, None]), axis=1)[:, ::6, ::2] * DT
        places = self.position[:, None] + moves
        return {"trajectory": np.insert(places, 1, self.world.height(places), axis=-1)}

    def signals(self) -> dict[str, Floats]:
        heights = foot_heights(self._tracker.moments)
        return {"contacts": (heights < 0.005) * 1.0, "fallen": (self._lying > 0)[:, None] * 1.0}


class Swimmer(_Simulated):
    """It has a pool of its own, with no terrain, and takes no notice of a command's facing or gait."""

    lag = 1.5

    def __init__(self, athlete: Athlete, count: int) -> None:
        super().__init__(athlete, World(water=SURFACE), count)
        self._swimmers = Swimmers(athlete.body, count)
        self.reset()

    @property
    def position(self) -> Floats:
        return self._swimmers.centre[:, ::2]

    @property
    def heading(self) -> Floats:
        return self._swimmers.heading

    def reset(self, position: ArrayLike = (0.0, 0.0), heading: ArrayLike = 0.0) -> None:
        self._swimmers.start(np.arange(self.count), *self._begin(position, heading), np.arange(self.count) * 0.37)

    def step(self, command: Command) -> Pose:
        swimmers = self._swimmers
        if self._frame % DECIDING == 0:
            swimmers.act(self._policy.act(swimmers.observe(unpack(command, self.count)[0])))
        swimmers.forces[:] = self._forces()
        swimmers.advance()
        self._frame += 1
        return self._body.pose(swimmers.simulation.coordinates)

    def overlays(self) -> dict[str, Floats]:
        centre = self._swimmers.centre
        return {"trajectory": np.stack([centre, centre + self._swimmers.course], axis=1)}

    def signals(self) -> dict[str, Floats]:
        return {"phase": self._swimmers.phase[:, None], "depth": SURFACE - self._swimmers.centre[:, 1:2]}
