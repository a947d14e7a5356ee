"""Playing skills on command: the planner for imitation."""

from itertools import pairwise

import numpy as np
from scipy.interpolate import CubicSpline

from character.command import Command, unpack
from character.controller import DT
from character.seams import faded
from character.trajectory import SLOWEST
from mocap import rotations as rot
from mocap.arrays import Bools, Floats
from mocap.clip import FPS, Gait

from .skills import ROOT, Skill

FADE = 0.1  # per frame, of the seams before and after a move
TURNING = 1.3  # the fastest, in radians a second at a walk of 1 m/s; it falls with the speed
ACCELERATION, QUICKEST = 1.0, 1.0  # m/s^2 from one loop to the next, and the seconds that it takes at least
PAUSE = FPS  # frames that the slowest loop is kept for before a move
_PHASES = np.linspace(0, 1, 64, endpoint=False)


class Ladder:
    """Loops in order of speed, in step with each other. Between two rungs their poses, strides and cadences blend,
    so that a planted foot stays nearly still.
    """

    def __init__(self, loops: list[Skill]) -> None:
        loops = sorted(loops, key=lambda skill: skill.speed)
        self.speeds, self._cycles = np.array([skill.speed for skill in loops]), list[CubicSpline]()
        for skill in loops:
            frames = np.r_[skill.frames, skill.frames[:1]]
            frames[:, :ROOT] *= len(skill.frames)
            self._cycles.append(CubicSpline(np.linspace(0, 1, len(frames)), frames, bc_type="periodic"))
        self._shifts = np.cumsum([0, *(_shift(*pair) for pair in pairwise(self._cycles))])
        self._cadences = np.array([1 / len(skill.frames) for skill in loops])
        if len(loops) > 1 and self.speeds[0] == 0:
            self._cadences[0] = self._cadences[1]

    def cadence(self, rung: Floats) -> Floats:
        """Cycles a frame."""
        return np.interp(rung, np.arange(len(self.speeds)), self._cadences)

    def frames(self, rung: Floats, phase: Floats) -> Floats:
        weights = np.maximum(1 - np.abs(rung - np.arange(len(self.speeds))[:, None]), 0)
        each = [cycle(phase + shift) for cycle, shift in zip(self._cycles, self._shifts, strict=True)]
        frames = np.einsum("ln,lnk->nk", weights, each)
        frames[:, :ROOT] *= self.cadence(rung)[:, None]
        return frames


def _shift(slower: CubicSpline, faster: CubicSpline) -> float:
    """The phase of the faster that goes with the slower's zero. Above a stand, that is its most alike pose."""
    known = slower(_PHASES)[:, ROOT:]
    known = known if np.ptp(known, axis=0).any() else known[:1]
    return min(_PHASES, key=lambda shift: np.square(faster(_PHASES[: len(known)] + shift)[:, ROOT:] - known).sum())


class Selector:
    """Climbs to the loop whose speed is nearest to the command's, and turns it the commanded way. A jump goes down to
    the slowest, and plays the next of the other skills. See `Planner`.
    """

    lag = 0.6

    def __init__(self, skills: list[Skill], count: int) -> None:
        self._ladder, self._count = Ladder([skill for skill in skills if skill.loops]), count
        self._moves = [skill.frames for skill in skills if not skill.loops]
        self._climbs = DT / np.maximum(np.diff(self._ladder.speeds, append=0) / ACCELERATION, QUICKEST)
        self.reset(np.zeros(count))

    def reset(self, heading: Floats) -> None:
        self._rung, self._phase, self._turning = np.zeros((3, self._count))
        self._shown, self._left, self._waited = np.zeros((3, self._count), int)  # moves, and frames of one and before
        self._asked: Bools = np.zeros(self._count, bool)
        self._root = np.c_[np.zeros((self._count, 2)), heading]
        self._gap, self._rate = np.zeros((2, *self._ladder.frames(self._rung, self._phase).shape))

    def _loop(self, speed: Floats) -> Floats:
        speeds = self._ladder.speeds
        nearest = np.abs(speeds - speed[:, None]).argmin(axis=1) * (~self._asked & (self._left == 0))
        most = self._climbs[self._rung.astype(int) - ((self._rung % 1 == 0) & (nearest < self._rung))]
        near = np.abs(nearest - self._rung) <= most
        self._rung = np.where(near, nearest, self._rung + np.sign(nearest - self._rung) * most)
        self._phase = (self._phase + self._ladder.cadence(self._rung)) % 1 * (self._rung + speeds[0] > 0)
        return self._ladder.frames(self._rung, self._phase)

    def _move(self, frames: Floats) -> None:
        """Put the frames of any moves in place of the loops'."""
        self._waited = (self._waited + 1) * ((self._rung == 0) & (self._left == 0))
        for who in np.flatnonzero(self._asked & (self._waited > PAUSE)):
            move = self._moves[self._shown[who] % len(self._moves)]
            self._gap[who] += frames[who] - move[0]
            self._left[who], self._asked[who] = len(move), False
        for who in np.flatnonzero(self._left):
            move = self._moves[self._shown[who] % len(self._moves)]
            self._left[who] -= 1
            if self._left[who]:
                frames[who] = move[-self._left[who]]
            else:
                self._gap[who] += move[-1] - frames[who]
                self._shown[who] += 1

    def step(self, command: Command) -> tuple[Floats, Floats]:
        velocity, facing, gait = unpack(command, self._count)
        speed, alone = np.hypot(*velocity.T), not self._ladder.speeds.any()
        self._asked = (self._asked | (gait == Gait.JUMP) | alone) & (self._left == 0) & bool(self._moves)
        frames = self._loop(speed)
        self._move(frames)
        self._gap[:], self._rate[:] = faded(self._gap, self._rate, FADE)
        frames += self._gap

        course = np.where(
            speed >= SLOWEST, np.arctan2(*velocity.T), np.where(np.isnan(facing), self._root[:, 2], facing)
        )
        own = np.interp(self._rung, np.arange(len(self._ladder.speeds)), self._ladder.speeds)
        fastest = TURNING * np.minimum(own, 1) / np.maximum(own, 1) * (self._left == 0)
        self._turning += 0.1 * (np.clip(2 * rot.wrap(course - self._root[:, 2]), -fastest, fastest) - self._turning)
        self._root += DT * np.c_[rot.turn(frames[:, :2], self._root[:, 2]), frames[:, 2] + self._turning]
        coordinates, heading = frames[:, ROOT:], self._root[:, 2].copy()
        coordinates[:, :3] = rot.turn(coordinates[:, :3], heading) + np.insert(self._root[:, :2], 1, 0, axis=1)
        coordinates[:, 3:7] = rot.multiply(rot.about_y(heading), rot.unit(coordinates[:, 3:7]))
        return coordinates, heading
