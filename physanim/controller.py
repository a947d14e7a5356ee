"""Simulated characters as controllers. See `locomotion.controller`."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from locomotion.command import Command, unpack
from locomotion.controller import DT, DebugInfo, Unstyled
from locomotion.world.ground import World
from locomotion.world.obstacles import deflected
from mocap.base import rotations as rot
from mocap.base.arrays import Floats
from mocap.base.errors import FootworkError
from mocap.pose import Pose

from .engine.simulation import staggered_phases
from .humanoid.state import POSE, RATES, TURN, VELOCITY, WIDTH, foot_heights, lifted_foot
from .swimming.swimmers import Swimmers
from .tracking.recovery import RecoverySteps
from .tracking.reference import Planner
from .tracking.selector import SkillSelector
from .tracking.steering import SteeringPlanner
from .tracking.task import PUSH_FRAMES
from .tracking.tracker import Tracker
from .trained_policy import TrainedPolicy

CONTACT_HEIGHT = 0.005  # metres, under which a foot is shown as planted


class _Simulated(Unstyled):
    dt = DT

    def __init__(self, trained: TrainedPolicy, world: World, count: int) -> None:
        self.skeleton = trained.body.skeleton
        self.world = world
        self.count = count
        self._body = trained.body
        self._policy = trained.policy
        self._frame_skip = trained.parameters.frame_skip

    def _begin(self, position: ArrayLike, heading: ArrayLike) -> tuple[Floats, Floats]:
        self._frame = 0
        self._shoves = np.zeros((self.count, 3))
        self._shoved_until = np.zeros(self.count, int)
        return np.broadcast_to(position, (self.count, 2)).astype(float), np.broadcast_to(heading, self.count) + 0.0

    def shove(self, forces: ArrayLike) -> None:
        given = np.broadcast_to(forces, (self.count, 2))
        who = given.any(axis=1)
        self._shoves[who, ::2] = given[who]
        self._shoved_until[who] = self._frame + PUSH_FRAMES

    def _forces(self) -> Floats:
        return self._shoves * (self._frame < self._shoved_until)[:, None]


class TrackingController(_Simulated):
    """The planner runs ahead of the bodies, by 0.3 s as a rule, so that the policy sees its next footstep."""

    def __init__(self, trained: TrainedPolicy, world: World, count: int) -> None:
        super().__init__(trained, world, count)
        parameters = trained.parameters
        self._tracker = Tracker(trained.body, parameters.tracking, parameters.frame_skip, world, count)
        self._recovery = None
        if trained.planner:
            self._planner: Planner = SteeringPlanner(trained.body, trained.planner, parameters.steering, count)
            self._recovery = RecoverySteps(self._tracker, trained.planner, parameters.recovery)
        else:
            self._planner = SkillSelector(trained.skills, parameters.selector, count)
        self.lag = self._planner.lag + self._tracker.horizon * DT
        self.reset()

    @property
    def position(self) -> Floats:
        return self._tracker.simulation.coordinates[:, :3:2]

    @property
    def heading(self) -> Floats:
        return self._tracker.heading.copy()

    def reset(self, position: ArrayLike = (0.0, 0.0), heading: ArrayLike = 0.0) -> None:
        position, heading = self._begin(position, heading)
        frames = self._tracker.horizon + 1
        self._frames_down = np.zeros(self.count, int)
        self._planner.reset(heading)
        self._newest = self._planner.step(Command())
        self._planned = np.zeros((self.count, frames, WIDTH), np.float32)  # from now to the horizon
        self._planned_mirror = np.zeros((self.count, frames), bool)
        for _ in range(frames):
            self._plan(Command())
        self._reference, self._mirror = self._planned, self._planned_mirror  # with any recovery steps in them
        if self._recovery:
            self._recovery.reset()
        self._tracker.start(np.arange(self.count), self._planned[:, 0], position, heading)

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
        velocity = unpack(command, self.count)[0]
        if len(self.world.obstacles):
            velocity = deflected(self.world.obstacles, self.position, velocity, self.lag)
        busy = (self._frames_down > 0) | (self._recovery.under_way if self._recovery else False)
        return replace(command, velocity=velocity * ~busy[:, None])

    def step(self, command: Command) -> Pose:
        tracker = self._tracker
        down = self._frames_down > 0
        if self._frame % self._frame_skip == 0:
            observations = tracker.observe(self._reference[:, tracker.observed_frames], self._mirror[:, 0])
            tracker.act(self._policy.act(observations))
        self._plan(self._feasible(command))
        self._reference, self._mirror = self._planned, self._planned_mirror
        if self._recovery:
            self._recovery.cancel(down)
            self._reference, self._mirror = self._recovery.advance(self._planned, self._planned_mirror)

        targets = self._reference[:, :1].copy()
        targets[down, 0, POSE] = tracker.states[down, POSE]  # a fallen body goes limp
        targets[down, 0, RATES] = 0
        tracker.offsets[down] = 0
        tracker.push(self._forces())
        tracker.advance(targets)
        self._frame += 1

        self._frames_down += down | tracker.fallen(self._planned[:, 0])
        if len(who := np.flatnonzero(self._frames_down > tracker.parameters.frames_down)):
            self._frames_down[who] = 0
            tracker.start(who, self._planned[who, 0], self.position[who], tracker.heading[who])
        # The reference's heading gives way to a body that is turned far from it, and afterwards leads it back.
        planned_heading = self._newest[1] - self._planned[:, 1:, TURN].sum(axis=(1, 2)) * DT
        most = tracker.parameters.heading_return * DT
        tracker.heading += np.clip(rot.wrap(planned_heading - tracker.heading), -most, most)
        return self.pose()

    def pose(self) -> Pose:
        return self._body.pose(self._tracker.simulation.coordinates)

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
        return {"trajectory": np.insert(places, 1, self.world.height(places), axis=-1)}

    def signals(self) -> dict[str, Floats]:
        heights = foot_heights(self._tracker.states)
        return {"contacts": (heights < CONTACT_HEIGHT) * 1.0, "fallen": (self._frames_down > 0)[:, None] * 1.0}


class SwimmingController(_Simulated):
    """It has a pool of its own, with no terrain, and takes no notice of a command's facing or gait."""

    lag = 1.5

    def __init__(self, trained: TrainedPolicy, count: int) -> None:
        super().__init__(trained, World(water=trained.parameters.swimming.surface), count)
        self._swimmers = Swimmers(trained.body, trained.parameters.swimming, count)
        self.reset()

    @property
    def position(self) -> Floats:
        return self._swimmers.centre[:, ::2]

    @property
    def heading(self) -> Floats:
        return self._swimmers.heading

    def reset(self, position: ArrayLike = (0.0, 0.0), heading: ArrayLike = 0.0) -> None:
        self._swimmers.start(np.arange(self.count), *self._begin(position, heading), staggered_phases(self.count))

    def step(self, command: Command) -> Pose:
        swimmers = self._swimmers
        if self._frame % self._frame_skip == 0:
            swimmers.act(self._policy.act(swimmers.observe(unpack(command, self.count)[0])))
        swimmers.forces[:] = self._forces()
        swimmers.advance()
        self._frame += 1
        return self._body.pose(swimmers.simulation.coordinates)

    def overlays(self) -> dict[str, Floats]:
        centre = self._swimmers.centre
        return {"trajectory": np.stack([centre, centre + self._swimmers.course], axis=1)}

    def signals(self) -> dict[str, Floats]:
        swimmers = self._swimmers
        return {"phase": swimmers.phase[:, None], "depth": swimmers.parameters.surface - swimmers.centre[:, 1:2]}


def controller_for(trained: TrainedPolicy, world: World, count: int) -> TrackingController | SwimmingController:
    if not trained.swims:
        return TrackingController(trained, world, count)
    if world.heights is not None or len(world.obstacles):
        raise FootworkError("swims in a pool of its own; leave out the terrain")
    return SwimmingController(trained, count)
