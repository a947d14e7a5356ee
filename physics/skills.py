"""Clips as skills: a loop of steps, or a move that is played whole."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d

from character.neural.capture import local_poses, root_of
from mocap import rotations as rot
from mocap.arrays import Floats
from mocap.clip import FPS, STEPPING, Clip, Gait

from .body import AT_EASE, Body
from .moments import Moments

ROOT = 3  # a frame of a skill is the root's velocity (2) and turn rate, and then coordinates seen from the root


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
    frame[0, ROOT + 3 : ROOT + 7], frame[0, ROOT + 7 :] = rot.IDENTITY, AT_EASE
    frame[0, ROOT + 1] = -Moments(body).points(frame[:, ROOT:])[0, :4, 1].min()
    return [Skill("stand", frame, True), *skills]
