"""The three things that a body can be taught, as tasks: to imitate clips, to be steered, and to swim."""

from functools import partial
from itertools import islice

import numpy as np

from character.command import Command
from character.drivers import random_stick
from character.neural.model import Model
from character.terrain import load_terrain
from character.world import World
from mocap.clip import FPS, Clip, DataSet, Gait
from mocap.errors import FootworkError

from .body import MASS, Body
from .moments import Moments
from .plans import captured, joined, recorded
from .selector import Selector
from .skills import Skill, skill_of, with_stand
from .steering import TOP_SPEED, Steering
from .swimming import Swimming
from .tracking import Conditions, Tracking
from .workers import MakeTask

TAKE = 25 * FPS  # frames
SKILL_TAKES, STEERING_TAKES = 24, 240
SLOWER = 2  # times that the player of skills is than the usual one, as their switches take longer
SPEEDS = (0.3, 0.9, 1.2, 1.4, 1.8, 3.0, TOP_SPEED)  # that a player asks for
NUDGE, PUSH = 70.0, 330.0  # newtons, the strongest in imitation and in steering, for a body of MASS
UNSEEN = 5  # one walking clip in so many is kept out of training
LEVEL = 0.05  # metres


def skills_named(body: Body, data: DataSet, names: list[str]) -> list[Skill]:
    clips = {clip.name: clip for clip in data.clips if not clip.mirrored}
    for name in names:
        if name not in clips:
            raise FootworkError(f"has no clip named {name}; `footwork inspect` lists the {len(clips)} that it has")
        if len(clips[name]) < FPS:
            raise FootworkError(f"its clip {name} lasts under a second, which is too short to imitate")
    return with_stand(body, [skill_of(body, clips[name]) for name in dict.fromkeys(names)])


def imitation(body: Body, skills: list[Skill], seed: int, random_starts: bool, early_termination: bool) -> MakeTask:
    """The selector's own switches and turns are among the plans."""
    speeds, rng = sorted(skill.speed for skill in skills if skill.loops), np.random.default_rng(seed)
    frames = max(TAKE, 2 * max(len(skill.frames) for skill in skills))
    stick = random_stick(rng, SKILL_TAKES, [max(speed, 0.2) for speed in speeds * 2], ["jump"], strafing=0)
    held = (Command(each.velocity, None, each.gait) for each in islice(stick, frames // SLOWER) for _ in range(SLOWER))
    plans = joined(recorded(Moments(body), map(Selector(skills, SKILL_TAKES).step, held)))
    conditions = Conditions(World(), 0, NUDGE * body.mass / MASS, random_starts, early_termination)
    return partial(Tracking, body, plans, conditions)


def walks(body: Body, data: DataSet) -> list[Clip]:
    """The clips that only stand and walk, for two seconds or more, on level ground."""
    found = [
        c for c in data.clips[::2] if len(c) > 2 * FPS and set(c.labels.gait.tolist()) - {Gait.STAND} == {Gait.WALK}
    ]
    return [clip for clip in found if np.abs(body.legs.soles(clip.poses)[..., 1].min(axis=(1, 2))).max() < LEVEL]


def steering(body: Body, clips: list[Clip], planner: Model, seed: int, takes: int) -> MakeTask:
    stick = random_stick(np.random.default_rng(seed), takes, SPEEDS, strafing=0.15)
    describer = Moments(body)
    plans = recorded(describer, map(Steering(body, planner, takes).step, islice(stick, TAKE)))
    conditions = Conditions(load_terrain("hills"), 0.3, PUSH * body.mass / MASS)
    return partial(Tracking, body, joined(plans + [captured(describer, clip) for clip in clips]), conditions)


def swimming(body: Body) -> MakeTask:
    return partial(Swimming, body)
