"""A body that tracks a planner's motion, as a controller."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from locomotion.command import Command, unpack
from locomotion.controller import DT, DebugInfo
from locomotion.world.ground import World
from locomotion.world.obstacles import deflected
from mocap.base import rotations as rot
from mocap.base.arrays import Floats
from mocap.pose import Pose
from physanim.humanoid.body import Body
from physanim.humanoid.state import TILT, TURN, VELOCITY, WIDTH, foot_heights, lifted_foot
from physanim.tracking.planners.getting_up import GetUpTakes
from physanim.tracking.planners.recovery import RecoverySteps, RecoveryTakes
from physanim.tracking.planners.reference import Planner
from physanim.tracking.planners.selector import SkillSelector
from physanim.tracking.planners.steering import SteeringPlanner, slowed_on_rough_ground
from physanim.tracking.tracker import Tracker
from physanim.trained_policy import TrainedPolicy

from .balls import Balls
from .placing import nearest_clear
from .simulated import Simulated

CONTACT_HEIGHT = 0.005  # metres, under which a foot is shown as planted
CLEARANCE = 0.5  # leg lengths around a body that is put on its feet, which take in its arms and toes


class TrackingController(Simulated):
    """The planner runs ahead of the bodies, by 0.25 s as a rule, so that the policy sees its next footstep.

    `frames_down` (count,) counts up while each is fallen. One that can get up lies limp for a moment, and then tracks
    another reference by another policy, while the planner stands and waits.
    """

    STATE = (
        *("_tracker", "_balls", "_recovery", "_planner", "_shoves", "_shoved_until", "frames_down"),
        *("_rising", "_turned", "_newest", "_planned", "_planned_mirror", "_reference", "_mirror"),
    )

    def __init__(self, trained: TrainedPolicy, world: World, count: int) -> None:
        super().__init__(trained, world, count)
        parameters = trained.parameters
        substeps = parameters.body.substeps * (parameters.steering.refinement if trained.planner else 1)
        body = Body(self.skeleton, replace(parameters.body, substeps=substeps))
        self._tracker = Tracker(body, parameters.tracking, parameters.frame_skip, world, count, ball=True)
        self._balls = Balls(self._tracker)
        self._limits = parameters.steering
        self._recovery = None
        self._get_up = None
        if trained.get_up:
            self._get_up = GetUpTakes(trained.body, trained.get_up.rise, parameters.get_up), trained.get_up.policy
        self._limp_frames = parameters.get_up.limp_frames
        self._retry_frames = parameters.get_up.retry_frames
        if trained.planner:
            limits = replace(self._limits, side_acceleration=self._limits.cornering * self._limits.side_acceleration)
            self._planner: Planner = SteeringPlanner(trained.body, trained.planner, limits, count)
            takes = RecoveryTakes(trained.body, trained.planner, parameters.recovery, parameters.tracking)
            self._recovery = RecoverySteps(self._tracker, takes)
        else:
            self._planner = SkillSelector(trained.skills, parameters.selector, count)
        self.lag = self._planner.lag + self._tracker.horizon * DT
        self.reset()

    @property
    def position(self) -> Floats:
        return self.coordinates[:, :3:2]

    @property
    def heading(self) -> Floats:
        return self._tracker.heading.copy()

    @property
    def coordinates(self) -> Floats:
        return self._tracker.simulation.coordinates

    @property
    def states(self) -> Floats:
        return self._tracker.states

    def reset(self, position: ArrayLike = (0.0, 0.0), heading: ArrayLike = 0.0) -> None:
        position, heading = self._begin(position, heading)
        frames = self._tracker.horizon + 1
        self.frames_down = np.zeros(self.count, int)
        self._rising = np.full(self.count, -1)  # the frame of the reference for getting up, if it is
        self._turned = np.zeros(self.count)  # the world from the planner, as a body gets up facing anywhere
        self._balls.reset()
        self._planner.reset(heading)
        self._newest = self._planner.step(Command())
        self._planned = np.zeros((self.count, frames, WIDTH), np.float32)  # from now to the horizon
        self._planned_mirror = np.zeros((self.count, frames), bool)
        for _ in range(frames):
            self._plan(Command())
        self._reference, self._mirror = self._planned, self._planned_mirror  # with any recovery steps in them
        if self._recovery:
            self._recovery.reset()
        self._tracker.start(np.arange(self.count), self._planned[:, 0], self._clear(position), heading)

    def _clear(self, places: Floats) -> Floats:
        return nearest_clear(self.world.obstacles, places, CLEARANCE * self._body.length)

    def throw_ball(self, velocities: ArrayLike) -> None:
        self._balls.throw(np.broadcast_to(velocities, (self.count, 2)).astype(float))

    def _plan(self, command: Command) -> None:
        """One more frame, at the horizon."""
        before, heading_before = self._newest
        now, heading = self._newest = self._planner.step(command)
        states = self._tracker.encoder.encode_reference(before, now, heading_before, heading)
        lifted = lifted_foot(states, self._tracker.parameters.mirror_lift)
        mirror = np.where(lifted == 0, self._planned_mirror[:, -1], lifted > 0)
        self._planned = np.concatenate([self._planned[:, 1:], states[:, None]], axis=1)
        self._planned_mirror = np.c_[self._planned_mirror[:, 1:], mirror]

    def _feasible(self, command: Command) -> Command:
        """Obstacles turn it aside, and a body that is recovering or down goes nowhere."""
        self.refuse_styles(command)
        velocity, facing, _ = unpack(command, self.count)
        if len(self.world.obstacles):
            velocity = deflected(self.world.obstacles, self.position, velocity, self.lag)
        if self.world.heights is not None and self._recovery:
            velocity = slowed_on_rough_ground(self.world, self.position, velocity, self._limits)
        busy = (self.frames_down > 0) | (self._recovery.under_way if self._recovery else False)
        facing = np.where(self._rising >= 0, np.nan, facing - self._turned)
        return replace(command, velocity=rot.turn(velocity * ~busy[:, None], -self._turned), facing=facing)

    def step(self, command: Command) -> Pose:
        tracker = self._tracker
        down = self.frames_down > 0
        if self._frame % self._frame_skip == 0:
            self._act()
        self._plan(self._feasible(command))
        self._reference, self._mirror = self._planned.copy(), self._planned_mirror.copy()
        if self._recovery:
            self._reference, self._mirror = self._recovery.advance(self._planned, self._planned_mirror, ~down)
        rising = self._rising >= 0
        self._rising += rising
        self._splice_rises()
        tracker.push(self._forces())
        self._balls.advance()
        tracker.advance(tracker.relax(down & ~rising, self._reference[:, :1]))
        self._frame += 1

        wanted = np.where(rising[:, None], self._reference[:, 0], self._planned[:, 0])
        fallen = tracker.fallen(tracker.errors(wanted))
        self.frames_down += down | fallen
        self.frames_down[rising & fallen] = max(self._limp_frames - self._retry_frames, 1)
        self._rising[fallen] = -1
        if self._get_up:
            self._begin_and_end_rises(self._get_up[0])
        elif len(who := np.flatnonzero(self.frames_down > tracker.parameters.frames_down)):
            self.frames_down[who] = 0
            tracker.start(who, self._planned[who, 0], self._clear(self.position[who]), tracker.heading[who])
        # The reference's heading gives way to a body that is turned far from it, and afterwards leads it back.
        most = tracker.parameters.heading_return * DT * (self._rising < 0)
        tracker.heading += np.clip(rot.wrap(self._planned_heading() - tracker.heading), -most, most)
        return self.pose()

    def _planned_heading(self) -> Floats:
        return self._newest[1] + self._turned - self._planned[:, 1:, TURN].sum(axis=(1, 2)) * DT

    def _act(self) -> None:
        tracker = self._tracker
        observations = tracker.observe(self._reference[:, tracker.observed_frames], self._mirror[:, 0])
        actions = self._policy.act(observations)
        if self._get_up and (rising := self._rising >= 0).any():
            actions[rising] = self._get_up[1].act(observations[rising])
        tracker.act(actions)

    def _splice_rises(self) -> None:
        if self._get_up and len(who := np.flatnonzero(self._rising >= 0)):
            reference = self._get_up[0].reference
            rows = self._rising[who, None] + np.arange(self._reference.shape[1])
            self._reference[who] = reference.states[rows]
            self._mirror[who] = reference.mirror[rows]

    def _begin_and_end_rises(self, takes: GetUpTakes) -> None:
        tracker = self._tracker
        if len(who := np.flatnonzero((self._rising < 0) & (self.frames_down >= self._limp_frames))):
            self._rising[who], heading = takes.entry(self.coordinates[who])
            self._splice_rises()
            tracker.switch(who, self._reference[who, 0], heading)
        if len(who := np.flatnonzero((self._rising >= 0) & takes.done(self._rising))):
            self._rising[who] = -1
            self.frames_down[who] = 0
            heading = tracker.heading[who] + tracker.states[who, TILT][:, 1]
            self._turned[who] += heading - self._planned_heading()[who]
            self._reference[who], self._mirror[who] = self._planned[who], self._planned_mirror[who]
            tracker.switch(who, self._planned[who, 0], heading)

    def pose(self) -> Pose:
        return self._body.pose(self.coordinates, self.world)

    def reference_pose(self) -> Pose:
        """(count, joints): what the bodies are tracking now, put where they are."""
        coordinates = self._tracker.encoder.decode(self._reference[:, 0], self.position, self.heading)[1]
        coordinates[:, 1] += self.world.height(self.position)
        return self._body.pose(coordinates)

    def workings(self) -> DebugInfo:
        return DebugInfo(self.reference_pose()[0])

    def overlays(self) -> dict[str, Floats]:
        moves = np.cumsum(rot.turn(self._planned[..., VELOCITY], self.heading[:, None]), axis=1)[:, ::6, ::2] * DT
        places = self.position[:, None] + moves
        return {"trajectory": np.insert(places, 1, self.world.height(places), axis=-1)} | self._balls.overlays()

    def signals(self) -> dict[str, Floats]:
        heights = foot_heights(self._tracker.states)
        return {"contacts": (heights < CONTACT_HEIGHT) * 1.0, "fallen": (self.frames_down > 0)[:, None] * 1.0}
