"""Clips as skills: a loop of steps, or a one-shot that is played whole."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d

from locomotion.frames import FrameTable, in_root_space
from mocap.base import rotations as rot
from mocap.base.arrays import Floats
from mocap.clip import FPS, STEPPING, Clip, Gait
from physanim.humanoid.body import Body
from physanim.humanoid.state import StateEncoder

ROOT = 3  # a frame of a skill is the root's velocity (2) and turn rate, and then coordinates in root space
SMOOTHING = 0.8  # frames: the deviation of the blur that takes out a capture's jitter
STANDING_ANGLES = np.radians(
    np.r_[(3, 0, 0), (-9, 3, 5), (-9, -3, -5), 16, 16, (-7, -3, 0), (-7, 3, 0), (0, 9, 0), (0, -9, 0), -20, -20]
)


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
    root = FrameTable.of(clip).root_ahead(np.array(0), np.arange(len(clip) + 1))
    root[:, 3] = 0
    local = body.coordinates(in_root_space(clip.poses, root[:-1]))
    local[:, 3:7] = rot.same_side(local[:, 3:7], rot.IDENTITY)
    moves = np.diff(root[: len(clip) + 1, :3], axis=0) * FPS
    frames = np.c_[rot.turn(moves[:, :2], -root[: len(clip), 2]), moves[:, 2], local]
    frames = gaussian_filter1d(frames, SMOOTHING, axis=0, mode="nearest")
    gait = clip.labels.gait
    cycles = np.unwrap(clip.labels.phase, period=1)
    stops = np.searchsorted(np.maximum.accumulate(cycles), cycles + 1)
    strides = [(a, b) for a, b in enumerate(stops.tolist()) if b < len(clip) and np.isin(gait[a:b], STEPPING).all()]
    if not strides or not np.isin(gait, (Gait.STAND, *STEPPING)).all():
        return Skill(clip.name, frames, False)
    start, stop = min(strides, key=lambda ends: np.square(frames[ends[1]] - frames[ends[0]]).sum())
    shares = np.linspace(0, 1, stop - start, endpoint=False)[:, None]
    loop = frames[start:stop] - shares * (frames[stop] - frames[start])
    loop[:, 2] -= loop[:, 2].mean()
    return Skill(clip.name, loop, True)


def with_stand(body: Body, skills: list[Skill]) -> list[Skill]:
    """A skill that is played whole needs a stand to start from: the body upright, on knees a little bent."""
    if all(skill.loops for skill in skills):
        return skills
    frame = np.zeros_like(skills[0].frames[:1])
    frame[0, ROOT + 3 : ROOT + 7] = rot.IDENTITY
    frame[0, ROOT + 7 :] = STANDING_ANGLES
    frame[0, ROOT + 1] = -StateEncoder(body).points(frame[:, ROOT:])[0, :4, 1].min()
    return [Skill("stand", frame, True), *skills]
