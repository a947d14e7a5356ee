"""Playing skills on command: the planner for imitation."""

from itertools import pairwise

import numpy as np
from scipy.interpolate import CubicSpline

from locomotion.balance import lean_for
from locomotion.command import Command, unpack
from locomotion.controller import DT
from locomotion.inertialization import decayed
from locomotion.trajectory import SLOWEST
from mocap.base import rotations as rot
from mocap.base.arrays import Bools, Floats
from mocap.clip import Gait
from physanim.tracking.parameters import SelectorParameters

from .skills import ROOT, Skill

_PHASES = np.linspace(0, 1, 64, endpoint=False)


class BlendSpace:
    """Loops in order of speed, in step with each other. A `blend` of 1.5 is half way from the second to the third.

    Poses, strides and cadences all blend, so that a planted foot stays nearly still.
    """

    def __init__(self, loops: list[Skill]) -> None:
        loops = sorted(loops, key=lambda skill: skill.speed)
        self.speeds = np.array([skill.speed for skill in loops])
        self._cycles: list[CubicSpline] = []
        for skill in loops:
            frames = np.r_[skill.frames, skill.frames[:1]]
            frames[:, :ROOT] *= len(skill.frames)
            self._cycles.append(CubicSpline(np.linspace(0, 1, len(frames)), frames, bc_type="periodic"))
        self._shifts = np.cumsum([0, *(_shift(*pair) for pair in pairwise(self._cycles))])
        self._cadences = np.array([1 / len(skill.frames) for skill in loops])
        if len(loops) > 1 and self.speeds[0] == 0:
            self._cadences[0] = self._cadences[1]

    def speed(self, blend: Floats) -> Floats:
        return np.interp(blend, np.arange(len(self.speeds)), self.speeds)

    def cadence(self, blend: Floats) -> Floats:
        """Cycles a frame."""
        return np.interp(blend, np.arange(len(self.speeds)), self._cadences)

    def frames(self, blend: Floats, phase: Floats) -> Floats:
        weights = np.maximum(1 - np.abs(blend - np.arange(len(self.speeds))[:, None]), 0)
        each = [cycle(phase + shift) for cycle, shift in zip(self._cycles, self._shifts, strict=True)]
        frames = np.einsum("ln,lnk->nk", weights, each)
        frames[:, :ROOT] *= self.cadence(blend)[:, None]
        return frames


def _shift(slower: CubicSpline, faster: CubicSpline) -> float:
    """The phase of the faster that goes with the slower's zero. Above a stand, that is its most alike pose."""
    known = slower(_PHASES)[:, ROOT:]
    known = known if np.ptp(known, axis=0).any() else known[:1]
    return min(_PHASES, key=lambda shift: np.square(faster(_PHASES[: len(known)] + shift)[:, ROOT:] - known).sum())


class SkillSelector:
    """Blends through the loops to the one whose speed is nearest to the command's, and turns it the commanded way.

    A jump slows to the slowest, and plays the next one-shot: a skill that does not loop. See `Planner`.
    """

    STATE = (
        *("_blend", "_phase", "_turn_rate", "_asked", "_waited"),
        *("_remaining", "_played", "_root", "_offset", "_offset_rate"),
    )
    lag = 0.6

    def __init__(self, skills: list[Skill], parameters: SelectorParameters, count: int) -> None:
        self._parameters = parameters
        self._count = count
        self._loops = BlendSpace([skill for skill in skills if skill.loops])
        self._one_shots = [skill.frames for skill in skills if not skill.loops]
        seconds = np.diff(self._loops.speeds, append=0) / parameters.acceleration
        self._blend_rates = DT / np.maximum(seconds, parameters.shortest_blend)
        self.reset(np.zeros(count))

    def reset(self, heading: Floats) -> None:
        count = self._count
        self._blend = np.zeros(count)
        self._phase = np.zeros(count)
        self._turn_rate = np.zeros(count)
        self._asked: Bools = np.zeros(count, bool)  # for a one-shot
        self._waited = np.zeros(count, int)  # frames in the slowest loop
        self._remaining = np.zeros(count, int)  # frames of the one-shot
        self._played = np.zeros(count, int)  # one-shots so far
        self._root = np.c_[np.zeros((count, 2)), heading]
        self._offset = np.zeros_like(self._loops.frames(self._blend, self._phase))  # the inertialization's
        self._offset_rate = np.zeros_like(self._offset)

    def _advance_loops(self, speed: Floats) -> Floats:
        speeds = self._loops.speeds
        blend = self._blend
        nearest = np.abs(speeds - speed[:, None]).argmin(axis=1) * (~self._asked & (self._remaining == 0))
        most = self._blend_rates[blend.astype(int) - ((blend % 1 == 0) & (nearest < blend))]
        self._blend = np.where(np.abs(nearest - blend) <= most, nearest, blend + np.sign(nearest - blend) * most)
        self._phase = (self._phase + self._loops.cadence(self._blend)) % 1 * (self._blend + speeds[0] > 0)
        return self._loops.frames(self._blend, self._phase)

    def _advance_one_shots(self, frames: Floats) -> None:
        """Put their frames in place of the loops'."""
        self._waited = (self._waited + 1) * ((self._blend == 0) & (self._remaining == 0))
        for who in np.flatnonzero(self._asked & (self._waited > self._parameters.pause_frames)):
            skill = self._one_shots[self._played[who] % len(self._one_shots)]
            self._offset[who] += frames[who] - skill[0]
            self._remaining[who] = len(skill)
            self._asked[who] = False
        for who in np.flatnonzero(self._remaining):
            skill = self._one_shots[self._played[who] % len(self._one_shots)]
            self._remaining[who] -= 1
            if self._remaining[who]:
                frames[who] = skill[-self._remaining[who]]
            else:
                self._offset[who] += skill[-1] - frames[who]
                self._played[who] += 1

    def _turn_towards(self, course: Floats) -> None:
        parameters = self._parameters
        speed = self._loops.speed(self._blend)
        fastest = parameters.turn_rate * np.minimum(speed, 1) / np.maximum(speed, 1) * (self._remaining == 0)
        wanted = np.clip(parameters.turn_gain * rot.wrap(course - self._root[:, 2]), -fastest, fastest)
        self._turn_rate += parameters.turn_filter * (wanted - self._turn_rate)

    def _bank(self) -> Floats:
        """(count, 4): the roll that balances the turn. Held upright, a runner falls outwards."""
        sideways = lean_for(np.outer(self._loops.speed(self._blend) * self._turn_rate, (1, 0)))[:, 0]
        return rot.from_vector(np.outer(self._parameters.bank * sideways, (0, 0, -1)))

    def step(self, command: Command) -> tuple[Floats, Floats]:
        velocity, facing, gait = unpack(command, self._count)
        speed = np.hypot(*velocity.T)
        only_stands = not self._loops.speeds.any()
        self._asked = (self._asked | (gait == Gait.JUMP) | only_stands) & (self._remaining == 0) & bool(self._one_shots)
        frames = self._advance_loops(speed)
        self._advance_one_shots(frames)
        self._offset[:], self._offset_rate[:] = decayed(
            self._offset, self._offset_rate, self._parameters.inertialization
        )
        frames += self._offset

        facing = np.where(np.isnan(facing), self._root[:, 2], facing)
        self._turn_towards(np.where(speed >= SLOWEST, np.arctan2(*velocity.T), facing))
        self._root += DT * np.c_[rot.turn(frames[:, :2], self._root[:, 2]), frames[:, 2] + self._turn_rate]
        heading = self._root[:, 2].copy()
        coordinates = frames[:, ROOT:]
        coordinates[:, :3] = rot.turn(coordinates[:, :3], heading) + np.insert(self._root[:, :2], 1, 0, axis=1)
        coordinates[:, 3:7] = rot.multiply(
            rot.multiply(rot.about_y(heading), self._bank()), rot.unit(coordinates[:, 3:7])
        )
        return coordinates, heading
