"""Clips as skills: a loop of steps, or a one-shot that is played whole."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import binary_dilation, gaussian_filter1d

from locomotion.analysis.frames import FrameTable
from mocap.base import rotations as rot
from mocap.base.arrays import Floats
from mocap.clip import FPS, STEPPING, Clip, Gait
from mocap.pose import Pose
from physanim.humanoid.body import Body
from physanim.humanoid.state import StateEncoder

from .fitting import CENTRING, with_continuous_arms
from .flights import with_possible_flights

ROOT = 3  # a frame of a skill is the root's velocity (2) and turn rate, and then coordinates in root space
SMOOTHING = 0.8  # frames: the deviation of the blur that takes out a capture's jitter
UPRIGHT, TILT_MARGIN = 0.7, 10  # the cosine of the pelvis's tilt, and frames to either side
CENTRINGS = (CENTRING, 0.2, 0.3, 0.45)  # pulls on the arms towards hanging, that are tried in turn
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


def _frames(root: Floats, coordinates: Floats) -> Floats:
    """From coordinates in the world, and the root (frames + 1, 3) as x, z and heading."""
    local = coordinates.copy()
    local[:, :3:2] -= root[:-1, :2]
    local[:, :3] = rot.turn(local[:, :3], -root[:-1, 2])
    local[:, 3:7] = rot.continuous(rot.multiply(rot.about_y(-root[:-1, 2]), local[:, 3:7]))
    moves = np.diff(root, axis=0) * FPS
    frames = np.c_[rot.turn(moves[:, :2], -root[:-1, 2]), moves[:, 2], local]
    frames = gaussian_filter1d(frames, SMOOTHING, axis=0, mode="nearest")
    frames[:, ROOT + 3 : ROOT + 7] = rot.same_side(frames[:, ROOT + 3 : ROOT + 7], rot.IDENTITY)
    return frames


def _hips_within_reach(body: Body, poses: Pose) -> Pose:
    """In a tuck tighter than the hips' limit, the pelvis tilts back, so that the feet stay where the clip has them."""
    pelvis = poses.rotations[:, 0]
    thighs = rot.unit(np.diff(poses.positions[:, body.legs.joints[:, :2]], axis=2)[:, :, 0])
    _, up, ahead = rot.rotate(rot.inverse(pelvis)[:, None], thighs).T
    flexion = np.pi / 2 + np.arctan2(up, ahead)
    forwards = np.clip(4 * np.hypot(up, ahead) - 2, 0, 1)  # a thigh that points sideways has no flexion to speak of
    excess = np.maximum(forwards * (flexion + np.radians(body.parameters.thigh.ranges[0][0])), 0).max(axis=0)
    rotations = poses.rotations.copy()
    rotations[:, 0] = rot.multiply(pelvis, rot.from_vector(np.outer(excess, [-1, 0, 0])))
    return Pose(poses.positions, rotations)


def _unwound(body: Body, poses: Pose) -> Floats:
    """An arm that goes up in front and comes down at the side would end wound half round, against its limits."""
    last = body.coordinates(poses[-1:])[0, 7:]
    for centring in CENTRINGS:
        (coordinates,) = with_continuous_arms(body, [poses], centring=centring)
        if np.abs(coordinates[-1, 7:] - last).max() < np.pi / 2:
            break
    return coordinates


def _one_shot(body: Body, clip: Clip, heading: Floats) -> Skill:
    """A body that is far from upright faces no way, so the heading runs evenly through such frames."""
    coordinates, times = with_possible_flights(body, _unwound(body, _hips_within_reach(body, clip.poses)))
    tilted = binary_dilation(rot.to_matrix(coordinates[:, 3:7])[:, 1, 1] < UPRIGHT, iterations=TILT_MARGIN)
    known = np.r_[0, np.flatnonzero(~tilted[1:]) + 1]
    heading = np.interp(np.arange(len(times)), known, np.unwrap(heading[times[known].round().astype(int)]))
    root = np.c_[StateEncoder(body).points(coordinates)[:, -1, ::2], heading]
    return Skill(clip.name, _frames(np.r_[root, 2 * root[-1:] - root[-2:-1]], coordinates), False)


def skill_of(body: Body, clip: Clip) -> Skill:
    """A clip of steps gives its most regular stride, as a loop. Any other is played whole."""
    root = FrameTable.of(clip).root_ahead(np.array(0), np.arange(len(clip) + 1))[:, :3]
    gait = clip.labels.gait
    cycles = np.unwrap(clip.labels.phase, period=1)
    stops = np.searchsorted(np.maximum.accumulate(cycles), cycles + 1)
    strides = [(a, b) for a, b in enumerate(stops.tolist()) if b < len(clip) and np.isin(gait[a:b], STEPPING).all()]
    if not strides or not np.isin(gait, (Gait.STAND, *STEPPING)).all():
        return _one_shot(body, clip, root[:, 2])
    frames = _frames(root, body.coordinates(clip.poses))
    start, stop = min(strides, key=lambda ends: np.square(frames[ends[1]] - frames[ends[0]]).sum())
    shares = np.linspace(0, 1, stop - start, endpoint=False)[:, None]
    loop = frames[start:stop] - shares * (frames[stop] - frames[start])
    loop[:, 2] -= loop[:, 2].mean()
    return Skill(clip.name, loop, True)


def standing(body: Body) -> Floats:
    """The coordinates of the body upright, on knees a little bent."""
    coordinates = np.r_[0, 0, 0, rot.IDENTITY, STANDING_ANGLES]
    coordinates[1] = -StateEncoder(body).points(coordinates[None])[0, :4, 1].min()
    return coordinates


def with_stand(body: Body, skills: list[Skill]) -> list[Skill]:
    """A skill that is played whole needs a stand to start from."""
    if all(skill.loops for skill in skills):
        return skills
    return [Skill("stand", np.r_[np.zeros(ROOT), standing(body)][None], True), *skills]
