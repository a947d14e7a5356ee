"""Setting up the three tasks: imitating clips, being steered, and swimming."""

from functools import partial
from itertools import islice

import numpy as np

from locomotion.command import Command
from locomotion.drivers.stick import random_stick
from locomotion.frames import on_level_ground
from locomotion.neural.model import Model
from locomotion.world.ground import World
from locomotion.world.terrain import load_terrain
from mocap.base.errors import FootworkError
from mocap.clip import FPS, Clip, DataSet, Gait

from .humanoid.body import Body
from .rl.task import MakeTask
from .swimming.task import SwimmingTask
from .tracking.reference import ReferenceMotion, ReferenceRecorder, joined
from .tracking.selector import SkillSelector
from .tracking.skills import Skill, skill_of, with_stand
from .tracking.steering import SteeringPlanner
from .tracking.task import Conditions, TrackingTask
from .trained_policy import PolicyParameters

TAKE = 25 * FPS  # frames of a planner's motion under a random stick
SKILL_TAKES, STEERING_TAKES = 24, 240
SKILL_HOLD = 2  # times longer that the stick is held for skills, as their switches take longer
SLOWEST_STICK = 0.2  # m/s, which asks for a stand
SPEEDS = (0.3, 0.9, 1.2, 1.4, 1.8, 3.0)  # m/s that the stick asks for in steering, with the top speed
STRAFING_SHARE = 0.15  # of those commands
HILLS_SHARE = 0.3  # of steering's episodes
IMITATION_PUSH, STEERING_PUSH = 70.0, 330.0  # newtons, the strongest, for a body of size 1
UNSEEN = 5  # one walking clip in so many is kept out of training


def skills_named(body: Body, data: DataSet, names: list[str]) -> list[Skill]:
    clips = {clip.name: clip for clip in data.originals}
    for name in names:
        if name not in clips:
            raise FootworkError(f"has no clip named {name}; `footwork inspect` lists the {len(clips)} that it has")
        if len(clips[name]) < FPS:
            raise FootworkError(f"its clip {name} lasts under a second, which is too short to imitate")
    return with_stand(body, [skill_of(body, clips[name]) for name in dict.fromkeys(names)])


def imitation(
    body: Body,
    parameters: PolicyParameters,
    skills: list[Skill],
    seed: int,
    random_starts: bool,
    early_termination: bool,
) -> MakeTask:
    """The selector's own switches and turns are in the reference motion."""
    speeds = sorted(max(skill.speed, SLOWEST_STICK) for skill in skills if skill.loops)
    frames = max(TAKE, 2 * max(len(skill.frames) for skill in skills))
    stick = random_stick(np.random.default_rng(seed), SKILL_TAKES, speeds * 2, ["jump"], strafing=0)
    commands = (Command(each.velocity, None, each.gait) for each in islice(stick, frames // SKILL_HOLD))
    selector = SkillSelector(skills, parameters.selector, SKILL_TAKES)
    recorder = ReferenceRecorder(body, parameters.tracking.mirror_lift)
    takes = recorder.from_planner(selector.step(command) for command in commands for _ in range(SKILL_HOLD))
    conditions = Conditions(World(), 0, IMITATION_PUSH * body.size**3, random_starts, early_termination)
    return _tracking(body, parameters, takes, conditions)


def walks(data: DataSet) -> list[Clip]:
    """The clips that only stand and walk, for two seconds or more, on level ground."""
    only_walks = [clip for clip in data.originals if set(clip.labels.gait.tolist()) - {Gait.STAND} == {Gait.WALK}]
    return [clip for clip in only_walks if len(clip) > 2 * FPS and on_level_ground(clip)]


def steering(
    body: Body, parameters: PolicyParameters, clips: list[Clip], model: Model, seed: int, count: int
) -> MakeTask:
    """The reference motion is `count` takes of the network's, and the `clips`."""
    speeds = *SPEEDS, parameters.steering.top_speed
    stick = random_stick(np.random.default_rng(seed), count, speeds, strafing=STRAFING_SHARE)
    planner = SteeringPlanner(body, model, parameters.steering, count)
    recorder = ReferenceRecorder(body, parameters.tracking.mirror_lift)
    takes = recorder.from_planner(map(planner.step, islice(stick, TAKE))) + [recorder.from_clip(clip) for clip in clips]
    conditions = Conditions(load_terrain("hills"), HILLS_SHARE, STEERING_PUSH * body.size**3)
    return _tracking(body, parameters, takes, conditions)


def _tracking(
    body: Body, parameters: PolicyParameters, takes: list[ReferenceMotion], conditions: Conditions
) -> MakeTask:
    return partial(TrackingTask, body, parameters.tracking, parameters.frame_skip, joined(takes), conditions)


def swimming(body: Body, parameters: PolicyParameters) -> MakeTask:
    return partial(SwimmingTask, body, parameters.swimming, parameters.frame_skip)
