"""A data set's clips end to end, so that one number names any frame."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from scipy.ndimage import gaussian_filter1d

from mocap.base import rotations as rot
from mocap.base.arrays import Floats, Ints
from mocap.base.series import smooth, spans
from mocap.base.snapshots import Immutable
from mocap.clip import FPS, GRAVITY, Clip, DataSet
from mocap.pose import Pose
from mocap.rig.kinematics.legs import Legs
from mocap.root_motion import centre, root_motion, seen_from
from mocap.skeleton import Roles

LEVEL = 0.06  # leg lengths from the floor, beyond which a planted foot stands on something else
GROUND_SMOOTHING, SUPPORT_SMOOTHING = 0.2 * FPS, 1.2  # frames


def on_level_ground(clip: Clip) -> bool:
    legs = Legs(clip.skeleton)
    lifts = legs.soles(clip.poses)[..., 1].min(axis=-1)
    stances = [
        np.median(heights[start:stop])
        for heights, down in zip(lifts.T, clip.labels.contacts.T, strict=True)
        for start, stop in spans(down)
    ]
    return bool(np.abs(stances).max(initial=0) <= LEVEL * legs.length)


def landmark_joints(roles: Roles) -> list[int]:
    """The few joints by which poses are compared: the hips, the middle and end of each limb, and the head."""
    limbs = [joint for limb in roles.legs + roles.arms for joint in (limb.lower, limb.end)]
    return [roles.hips, *limbs, *roles.neck[-1:]]


def in_root_space(poses: Pose, root: Floats) -> Pose:
    """Poses (frames, joints) as seen from a root (frames, 4): x, z, heading and the height of the ground."""
    local = seen_from(poses, root[:, :2], root[:, 2])
    local.positions[..., 1] -= root[:, 3:]
    return local


def _root_of(clip: Clip) -> Floats:
    """(frames, 3): x, z and heading."""
    if not clip.loop:
        return np.column_stack(root_motion(clip.skeleton.roles, clip.poses))
    line = np.outer(np.arange(len(clip)) / FPS, clip.loop.velocity)
    line += (centre(clip.skeleton.roles, clip.poses)[:, ::2] - line).mean(axis=0)
    return np.c_[line, np.zeros(len(clip))].astype(np.float32)


class FrameTable(Immutable):
    """Every array has a row for each frame. Places and rotations are in each clip's own world."""

    def __init__(self, data: DataSet) -> None:
        clips = data.clips
        self.data = data
        self.skeleton = data.skeleton
        self.starts = np.cumsum([0, *map(len, clips)])
        self.clip = np.repeat(np.arange(len(clips)), np.diff(self.starts))
        self.gait = np.concatenate([clip.labels.gait for clip in clips])
        self.phase = np.concatenate([clip.labels.phase for clip in clips])
        self.contacts = np.concatenate([clip.labels.contacts for clip in clips])
        self.mirrored = np.array([clip.mirrored for clip in clips])[self.clip]
        self.sided = np.array([clip.sided for clip in clips])[self.clip]
        self.keyed = np.array([clip.loop is not None for clip in clips])[self.clip]
        roots = list(map(_root_of, clips))
        self.root_motion = np.concatenate(roots)  # x, z and heading
        travel = np.concatenate([np.gradient(root[:, :2], axis=0) for root in roots])
        self.velocity = rot.turn(travel * FPS, -self.root_motion[:, 2])  # as the body faces
        self.froude = np.hypot(*self.velocity.T) / np.sqrt(GRAVITY * self.skeleton.leg_length)

    @classmethod
    def of(cls, clip: Clip) -> "FrameTable":
        return cls(DataSet(clip.skeleton, [clip]))

    def __len__(self) -> int:
        return len(self.clip)

    def twins(self, frames: Ints) -> Ints:
        """The same frames in the mirror images. Those that are `sided` have none."""
        return frames + np.diff(self.starts)[self.clip[frames]] * np.where(self.mirrored[frames], -1, 1)

    def by_clip(self, work: Callable[[Floats], Floats], series: Floats) -> Floats:
        """Filter a series (frames, ...) without reaching from one clip into the next."""
        return np.concatenate([work(part) for part in np.split(series, self.starts[1:-1])])

    @cached_property
    def ground(self) -> Floats:
        """(frames,): the smoothed height of what the feet stand on."""
        legs, parts = Legs(self.skeleton), []
        for clip in self.data.clips:
            contacts = clip.labels.contacts
            lifts = legs.soles(clip.poses)[..., 1].min(axis=-1)
            down = np.flatnonzero(contacts.any(axis=1))
            under = (lifts * contacts).sum(axis=1)[down] / contacts.sum(axis=1)[down]
            heights = np.interp(np.arange(len(clip)), down, under) if len(down) else np.zeros(len(clip))
            parts.append(smooth(heights, GROUND_SMOOTHING))
        return np.concatenate(parts)

    @cached_property
    def _roots(self) -> Floats:
        return np.c_[self.root_motion, self.ground]

    def root_ahead(self, frames: Ints, ahead: Ints | int) -> Floats:
        """(..., 4): x, z, heading and ground, so many frames later. Past its clip's end a root carries straight on."""
        last = self.starts[self.clip[frames] + 1] - 1
        inside = np.minimum(frames + ahead, last)
        beyond = (frames + ahead - inside)[..., None]
        return self._roots[inside] + beyond * (self._roots[last] - self._roots[last - 1])

    def root_space_poses(self) -> list[Pose]:
        """For each clip."""
        roots = np.split(self._roots, self.starts[1:-1])
        return [in_root_space(clip.poses, root) for clip, root in zip(self.data.clips, roots, strict=True)]

    def points(self, joints: list[int]) -> Floats:
        """(frames, joints, 3): some joints in root space, in leg lengths."""
        points = np.concatenate([clip.poses.positions[:, joints] for clip in self.data.clips])
        points -= self._roots[:, None, [0, 3, 1]]
        return rot.turn(points, -self._roots[:, 2:3]) / np.float32(self.skeleton.leg_length)

    @cached_property
    def landmarks(self) -> Floats:
        """(frames, landmarks, 3): the `points` of the `landmark_joints`."""
        return self.points(landmark_joints(self.skeleton.roles))

    @cached_property
    def jerk(self) -> Floats:
        """(frames,): the largest third difference of a landmark. A glitch of the capture shows in it."""

        def largest(points: Floats) -> Floats:
            return np.pad(np.linalg.norm(np.diff(points, 3, axis=0), axis=-1).max(axis=1), (1, 2), "edge")

        return self.by_clip(largest, self.landmarks)

    @cached_property
    def _support(self) -> Floats:
        return gaussian_filter1d(self.contacts.astype(np.float32), SUPPORT_SMOOTHING, axis=0)

    @cached_property
    def _hips(self) -> Floats:
        return np.concatenate([clip.poses.positions[:, 0] for clip in self.data.clips])

    @cached_property
    def _rotations(self) -> Floats:
        return np.concatenate([clip.poses.rotations for clip in self.data.clips])

    def root(self, times: Floats) -> Floats:
        """(n, 3): x, z and heading at (n,) frames, whole or not."""
        return _between(self.root_motion, times)

    def support(self, times: Floats) -> Floats:
        """(n, legs): contacts that rise and fall over a few frames."""
        return _between(self._support, times)

    def body(self, times: Floats, root: Floats) -> tuple[Floats, Floats]:
        """The hips' place (n, 3) and the joints' rotations (n, joints, 4), seen from `root` (n, 3)."""
        frames, hips = times.astype(int), _between(self._hips, times)
        hips[:, ::2] -= root[:, :2]
        share = (times - frames).astype(np.float32)[:, None, None]
        rotations = rot.blend(self._rotations[frames], self._rotations[frames + 1], share)
        return rot.turn(hips, -root[:, 2]), rot.multiply(rot.about_y(-root[:, 2:]), rotations)


def _between(rows: Floats, times: Floats) -> Floats:
    frames = times.astype(int)
    return rows[frames] + (rows[frames + 1] - rows[frames]) * (times - frames).astype(np.float32)[:, None]
