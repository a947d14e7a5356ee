"""Clips as skills, and a selector that plays them on command: the planner for imitation."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d

from character.command import Command, unpack
from character.controller import DT
from character.neural.capture import local_poses, root_of
from character.seams import faded
from character.trajectory import SLOWEST
from mocap import rotations as rot
from mocap.arrays import Bools, Floats, Ints
from mocap.clip import FPS, STEPPING, Clip, Gait

from .body import AT_EASE, Body
from .moments import Moments

FADE, ROOT_FADE = 0.15, 0.05  # per frame: of a switch's seam in the pose, and in the root's velocity
TURNING = 1.3  # the fastest, in radians a second at a walk of 1 m/s; it falls with the speed
PAUSE = FPS  # frames that a loop is kept for, at least
_ROOT = 3  # a frame of a skill is the root's velocity (2) and turn rate, and then coordinates seen from the root


@dataclass(frozen=True, eq=False)
class Skill:
    name: str
    frames: Floats
    loops: bool

    @property
    def speed(self) -> float:
        return float(np.linalg.norm(self.frames[:, :2].mean(axis=0)))


def skill_of(body: Body, clip: Clip) -> Skill:
    """A clip of steps gives its most regular stride, as a loop. Any other is played whole."""
    root = root_of(body.legs, clip)
    root[:, 3] = 0
    local = body.coordinates(local_poses(clip.poses, root))
    local[:, 3:7] = rot.same_side(local[:, 3:7], rot.IDENTITY)
    moves = np.diff(root[: len(clip) + 1, :3], axis=0) * FPS
    frames = np.c_[rot.turn(moves[:, :2], -root[: len(clip), 2]), moves[:, 2], local]
    frames, gait = gaussian_filter1d(frames, 0.8, axis=0, mode="nearest"), clip.labels.gait
    cycles = np.unwrap(clip.labels.phase, period=1)
    stops = np.searchsorted(np.maximum.accumulate(cycles), cycles + 1)
    strides = [(a, b) for a, b in enumerate(stops.tolist()) if b < len(clip) and np.isin(gait[a:b], STEPPING).all()]
    if not strides or not np.isin(gait, (Gait.STAND, *STEPPING)).all():
        return Skill(clip.name, frames, False)
    start, stop = min(strides, key=lambda ends: np.square(frames[ends[1]] - frames[ends[0]]).sum())
    loop = frames[start:stop] - np.linspace(0, 1, stop - start, endpoint=False)[:, None] * (
        frames[stop] - frames[start]
    )
    loop[:, 2] -= loop[:, 2].mean()
    return Skill(clip.name, loop, True)


def with_stand(body: Body, skills: list[Skill]) -> list[Skill]:
    """A skill that is played whole needs a stand to start from: the body upright, on knees a little bent."""
    if all(skill.loops for skill in skills):
        return skills
    frame = np.zeros_like(skills[0].frames[:1])
    frame[0, _ROOT + 3 : _ROOT + 7], frame[0, _ROOT + 7 :] = rot.IDENTITY, AT_EASE
    frame[0, _ROOT + 1] = -Moments(body).points(frame[:, _ROOT:])[0, :4, 1].min()
    return [Skill("stand", frame, True), *skills]


class Selector:
    """Plays the loop whose speed is nearest to the command's, and turns it the commanded way. A jump plays the next
    of the other skills. A switch enters a loop at its most alike frame, and the seam dies away. See `Planner`.
    """

    lag = 0.6

    def __init__(self, skills: list[Skill], count: int) -> None:
        self._skills, self._count = skills, count
        self._frames = np.concatenate([skill.frames for skill in skills])
        self._starts = np.cumsum([0, *(len(skill.frames) for skill in skills)])
        self._loops = np.array([skill.loops for skill in skills])
        self._speeds = np.array([skill.speed if skill.loops else np.inf for skill in skills])
        self._fades = np.where(np.arange(self._frames.shape[1]) < 2, ROOT_FADE, FADE)
        self.reset(np.zeros(count))

    def reset(self, heading: Floats) -> None:
        self._skill = np.full(self._count, self._speeds.argmin())
        self._frame, self._shown, self._waited = self._starts[self._skill], *np.zeros((2, self._count), int)
        self._asked: Bools = np.zeros(self._count, bool)
        self._root, self._turning = np.c_[np.zeros((self._count, 2)), heading], np.zeros(self._count)
        self._gap, self._rate = np.zeros((2, self._count, self._frames.shape[1]))

    def _wanted(self, speed: Floats, gait: Ints, over: Bools) -> Ints:
        """Loops give way to each other one at a time, by speed, and other skills are begun from the slowest."""
        ladder, others = self._speeds.argsort()[: self._loops.sum()], np.flatnonzero(~self._loops)
        looping, rung = self._loops[self._skill], (self._skill[:, None] == ladder).argmax(axis=1)
        alone = len(ladder) == 1 and self._speeds.min() == 0
        self._asked = (self._asked | (gait == Gait.JUMP) | alone) & looping & (len(others) > 0)
        nearest = np.abs(self._speeds[ladder] - speed[:, None]).argmin(axis=1) * (looping & ~self._asked)
        wanted, ready = ladder[rung + np.sign(nearest - rung)], np.where(looping, self._waited >= PAUSE, over)
        show = ready & self._asked & (rung == 0)
        wanted[show] = others[self._shown[show] % max(len(others), 1)]
        self._shown += show
        wanted = np.where(ready, wanted, self._skill)
        self._waited = (self._waited + 1) * (wanted == self._skill)
        return wanted

    def step(self, command: Command) -> tuple[Floats, Floats]:
        velocity, facing, gait = unpack(command, self._count)
        speed, over = np.hypot(*velocity.T), self._frame + 1 == self._starts[self._skill + 1]
        wanted = self._wanted(speed, gait, over)
        for who in np.flatnonzero(wanted != self._skill):
            skill, now = self._skills[wanted[who]], self._frames[self._frame[who]]
            entry = np.square(skill.frames - now)[:, _ROOT:].sum(axis=1).argmin() if skill.loops else 0
            self._gap[who] += now - skill.frames[entry]
            self._skill[who], self._frame[who] = wanted[who], self._starts[wanted[who]] + entry
        self._frame += 1
        self._frame = np.where(self._frame == self._starts[self._skill + 1], self._starts[self._skill], self._frame)
        self._gap[:], self._rate[:] = faded(self._gap, self._rate, self._fades)
        frames, own = self._frames[self._frame] + self._gap, self._speeds[self._skill]

        course = np.where(
            speed >= SLOWEST, np.arctan2(*velocity.T), np.where(np.isnan(facing), self._root[:, 2], facing)
        )
        fastest = np.where(self._loops[self._skill] & (own > SLOWEST), TURNING / np.sqrt(np.maximum(own, 1)), 0)
        self._turning += 0.1 * (np.clip(2 * rot.wrap(course - self._root[:, 2]), -fastest, fastest) - self._turning)
        self._root += DT * np.c_[rot.turn(frames[:, :2], self._root[:, 2]), frames[:, 2] + self._turning]
        coordinates, heading = frames[:, _ROOT:], self._root[:, 2].copy()
        coordinates[:, :3] = rot.turn(coordinates[:, :3], heading) + np.insert(self._root[:, :2], 1, 0, axis=1)
        coordinates[:, 3:7] = rot.multiply(rot.about_y(heading), rot.unit(coordinates[:, 3:7]))
        return coordinates, heading
