"""Setting up the tasks: imitating clips, being steered, tracking any clip, getting up, and swimming."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice

import numpy as np

from locomotion.analysis.frames import on_level_ground
from locomotion.command import Command
from locomotion.drivers.stick import random_stick
from locomotion.neural.model import Model
from locomotion.world.ground import World
from mocap.base import rotations as rot
from mocap.base.arrays import Floats
from mocap.base.errors import FootworkError
from mocap.clip import FPS, Clip, DataSet, Gait

from .controllers.tracking import TrackingController
from .humanoid.body import Body
from .performing.training_set import training_motion
from .rl.task import MakeTask
from .swimming.task import SwimmingTask
from .tracking.planners.getting_up import GetUpTakes
from .tracking.planners.recovery import RecoveryTakes
from .tracking.planners.reference import ReferenceMotion, ReferenceRecorder, joined
from .tracking.planners.selector import SkillSelector
from .tracking.planners.skills import Skill, skill_of, with_stand
from .tracking.planners.steering import SteeringPlanner
from .tracking.task import Conditions, Falls, TrackingTask, Zone
from .tracking.training_ground import FLAT, HILLS, ROUGH, STAIRS, training_ground
from .trained_policy import PolicyParameters, TrainedPolicy

TAKE = 25 * FPS  # frames of a planner's motion under a random stick
SKILL_TAKES, STEERING_TAKES, ENVIRONMENT_TAKES = 24, 240, 48
ONE_SHOT_TAKES = 9  # of the skills' takes, that play nothing else, as those are the hardest
ONE_LOOP_TAKES = 9  # and that each move in one loop alone, as a restless stick seldom waits for a fast one
SKILL_HOLD = 2  # times longer that the stick is held for skills, as their switches take longer
SLOWEST_STICK = 0.2  # m/s, which asks for a stand
SPEEDS = (0.3, 0.9, 1.2, 1.4, 1.8, 3.0)  # m/s that the stick asks for in steering, with the top speed
STRAFING_SHARE = 0.25  # of those commands
FLAT_SHARE, HILLS_SHARE, ROUGH_SHARE, STAIRS_SHARE = 0.2, 0.07, 0.11, 0.2  # of steering's takes
TURNING_SHARE, STANDING_SHARE = 0.34, 0.08  # the rest, on the flat, where sharp turns and shoves are hardest
TURNING_SPEEDS = (0.3, 0.37, 0.42, 0.5, 0.85, 0.92, 1)  # as shares of the top speed: half walk, and half run
ROUGH_SPEEDS = (0.4, 0.85, 1, 1, 1.1)  # as shares of the most on rough ground
STAIRS_SPEEDS = (0.55, 0.65, 0.7, 0.85, 1)  # likewise
CALM_SHARE = 0.7  # of the takes on rough ground, that hold their course; on the flat and on hills, that do not
IMITATION_PUSH, STEERING_PUSH = 70.0, 360.0  # newtons, the strongest, for a body of size 1
UNEVEN_PUSH = 0.25  # the share of that which is given off the flat, and in those turns
FELLING_PUSHES = (500, 1300)  # newtons
FELLING_EVERY = 4 * FPS  # frames
FALLS_EACH = 3
GET_UP_ZONES = *[FLAT] * 2, *[HILLS] * 5, ROUGH  # which share its episodes evenly; a roll is hardest on a slope
UNSEEN = 5  # one walking clip in so many is kept out of training


def clips_named(data: DataSet, names: Sequence[str]) -> list[Clip]:
    clips = {clip.name: clip for clip in data.originals}
    for name in names:
        if name not in clips:
            raise FootworkError(f"has no clip named {name}; `footwork inspect` lists the {len(clips)} that it has")
        if len(clips[name]) < FPS:
            raise FootworkError(f"its clip {name} lasts under a second, which is too short to imitate")
    return [clips[name] for name in dict.fromkeys(names)]


def skills_named(body: Body, data: DataSet, names: Sequence[str]) -> list[Skill]:
    return with_stand(body, [skill_of(body, clip) for clip in clips_named(data, names)])


def skill_commands(skills: list[Skill], seed: int) -> Iterator[Command]:
    """For the SKILL_TAKES, at each frame."""
    speeds = sorted(max(skill.speed, SLOWEST_STICK) for skill in skills if skill.loops)
    frames = max(TAKE, 2 * max(len(skill.frames) for skill in skills))
    stick = random_stick(np.random.default_rng(seed), SKILL_TAKES, speeds * 2, ["jump"], strafing=0)
    eager = (np.arange(SKILL_TAKES) < ONE_SHOT_TAKES) & any(not skill.loops for skill in skills)
    steady = np.arange(SKILL_TAKES) >= SKILL_TAKES - ONE_LOOP_TAKES
    own_speeds = np.resize([speed for speed in speeds if speed > SLOWEST_STICK][::-1], SKILL_TAKES)[::-1, None]
    for each in islice(stick, frames // SKILL_HOLD):
        velocity = np.where(steady[:, None], own_speeds * rot.unit(np.asarray(each.velocity)), each.velocity)
        gait = np.where(eager, "jump", np.where(steady, "", np.array(each.gait)))
        yield from [Command(velocity, None, gait.tolist())] * SKILL_HOLD


def imitation(
    body: Body,
    parameters: PolicyParameters,
    skills: list[Skill],
    seed: int,
    random_starts: bool,
    early_termination: bool,
) -> MakeTask:
    """The selector's own switches and turns are in the reference motion."""
    selector = SkillSelector(skills, parameters.selector, SKILL_TAKES)
    recorder = ReferenceRecorder(body, parameters.tracking.mirror_lift)
    takes = recorder.from_planner(map(selector.step, skill_commands(skills, seed)))
    zones = [Zone(joined(takes), IMITATION_PUSH * body.size**3)]
    return _tracking(body, parameters, Conditions(World(), zones, None, None, random_starts, early_termination))


def walks(data: DataSet) -> list[Clip]:
    """The clips that only stand and walk, for two seconds or more, on level ground."""
    only_walks = [clip for clip in data.originals if set(clip.labels.gait.tolist()) - {Gait.STAND} == {Gait.WALK}]
    return [clip for clip in only_walks if len(clip) > 2 * FPS and on_level_ground(clip)]


def steering(
    body: Body, parameters: PolicyParameters, clips: list[Clip], model: Model, seed: int, count: int
) -> MakeTask:
    """The reference motion is `count` takes of the network's, and the `clips`."""
    rng = np.random.default_rng(seed)
    limits = parameters.steering
    recorder = ReferenceRecorder(body, parameters.tracking.mirror_lift)

    def takes(share: float, speeds: Sequence[float], calm_share: float) -> list[ReferenceMotion]:
        characters = math.ceil(share * count)
        calm = rng.random(characters) < calm_share
        stick = random_stick(rng, characters, speeds, strafing=STRAFING_SHARE, calm=calm)
        planner = SteeringPlanner(body, model, limits, characters)
        return recorder.from_planner(map(planner.step, islice(stick, TAKE)))

    speeds = *SPEEDS, limits.top_speed
    flat = takes(FLAT_SHARE, speeds, 1 - CALM_SHARE) + [recorder.from_clip(clip) for clip in clips]
    turning = takes(TURNING_SHARE, [share * limits.top_speed for share in TURNING_SPEEDS], 0)
    careful = min(limits.rough_speed, limits.top_speed)
    rough = takes(ROUGH_SHARE, [share * careful for share in ROUGH_SPEEDS], CALM_SHARE)
    stairs = takes(STAIRS_SHARE, [share * careful for share in STAIRS_SPEEDS], 1)
    push = STEERING_PUSH * body.size**3
    zones = [
        Zone(joined(flat), push, *FLAT),
        Zone(joined(turning), UNEVEN_PUSH * push, *FLAT),
        Zone(joined(takes(STANDING_SHARE, [0], 1)), push, *FLAT),
        Zone(joined(takes(HILLS_SHARE, speeds, 1 - CALM_SHARE)), UNEVEN_PUSH * push, *HILLS),
        Zone(joined(rough), UNEVEN_PUSH * push, *ROUGH),
        Zone(joined(stairs), UNEVEN_PUSH * push, *STAIRS),
    ]
    recovery = RecoveryTakes(body, model, parameters.recovery, parameters.tracking)
    return _tracking(body, parameters, Conditions(training_ground(rng), zones, recovery))


def getting_up(trained: TrainedPolicy, rise: Floats, seed: int, count: int) -> MakeTask:
    """Episodes start from the falls of `count` bodies that the `trained` policy steers, and along the reference."""
    rng = np.random.default_rng(seed)
    body = trained.body
    parameters = trained.parameters
    controller = TrackingController(replace(trained, get_up=None), World(), count)
    fallen: list[Floats] = []
    for frame, command in enumerate(random_stick(rng, count, SPEEDS)):
        if len(fallen) >= FALLS_EACH * count:
            break
        if frame % FELLING_EVERY == FPS:
            sizes = rng.uniform(*FELLING_PUSHES, (count, 1)) * body.size**3
            controller.shove(sizes * rot.turn(np.array([0.0, 1.0]), rng.uniform(-np.pi, np.pi, count)))
        controller.step(command)
        fallen += list(controller.states[controller.frames_down == parameters.get_up.limp_frames])
    takes = GetUpTakes(body, rise, parameters.get_up)
    push = IMITATION_PUSH * body.size**3
    zones = [Zone(takes.reference, push, *place) for place in GET_UP_ZONES]
    return _tracking(body, parameters, Conditions(training_ground(rng), zones, None, Falls(np.array(fallen), takes)))


def general_tracking(body: Body, parameters: PolicyParameters, clips: list[Clip]) -> MakeTask:
    reference, emphasis = training_motion(body, parameters, clips)
    return _tracking(body, parameters, Conditions(World(), [Zone(reference, 0)], emphasis=emphasis))


def task_of(trained: TrainedPolicy) -> MakeTask:
    """Like the one that it was trained on, less a data set's walks."""
    body, parameters = trained.body, trained.parameters
    if trained.general:
        raise FootworkError("holds no clips, so it has no task of its own")
    if trained.planner:
        return steering(body, parameters, [], trained.planner, 0, ENVIRONMENT_TAKES)
    return swimming(body, parameters) if trained.swims else imitation(body, parameters, trained.skills, 0, True, True)


def _tracking(body: Body, parameters: PolicyParameters, conditions: Conditions) -> MakeTask:
    return partial(TrackingTask, body, parameters.tracking, parameters.frame_skip, conditions)


def swimming(body: Body, parameters: PolicyParameters) -> MakeTask:
    return partial(SwimmingTask, body, parameters.swimming, parameters.frame_skip)
