"""A data set's frames end to end, seen from the root, as training draws on them."""

import numpy as np

from mocap import rotations as rot
from mocap.arrays import Floats
from mocap.clip import FPS, Clip, Gait
from mocap.legs import Legs
from mocap.pose import Pose
from mocap.series import smooth
from mocap.track import root_track, seen_from

from .features import Encoder

STRAIGHT_LEG = 0.994  # of its bones' length: a knee bent by 13 degrees
RUN_ON = FPS  # frames added after each clip, over which its root carries straight on


def root_of(legs: Legs, clip: Clip) -> Floats:
    """(frames + RUN_ON, 4): x, z, heading, and the smoothed height of the ground that the feet stand on."""
    position, heading = root_track(clip.skeleton.roles, clip.poses)
    contacts, lifts = clip.labels.contacts, legs.soles(clip.poses)[..., 1].min(axis=-1)
    down = np.flatnonzero(contacts.any(axis=1))
    under = (lifts * contacts).sum(axis=1)[down] / contacts.sum(axis=1)[down]
    ground = np.interp(np.arange(len(clip)), down, under) if len(down) else np.zeros(len(clip))
    root = np.c_[position, heading, smooth(ground, 0.2 * FPS)]
    return np.r_[root, root[-1] + (root[-1] - root[-2]) * np.arange(1, RUN_ON + 1)[:, None]]


def local_poses(poses: Pose, root: Floats) -> Pose:
    local = seen_from(poses, root[: len(poses), :2], root[: len(poses), 2])
    local.positions[..., 1] -= root[: len(poses), 3:]
    return local


def _slouch(legs: Legs, clip: Clip) -> Floats:
    """(frames,): how far to raise the hips of a person whose knees never straighten, as some skeleton fits have it."""
    contacts, upright = clip.labels.contacts, np.isin(clip.labels.gait, (Gait.STAND, Gait.WALK))
    bearing = contacts & ((contacts.sum(axis=1) == 1) | (clip.labels.gait == Gait.STAND))[:, None] & upright[:, None]
    if not (bearing.any() and len(legs.each) == 2):
        return np.zeros(len(clip))
    spans = np.linalg.norm(clip.poses.positions[:, legs.hips] - clip.poses.positions[:, legs.ankles], axis=-1)
    short = STRAIGHT_LEG * legs.length - np.median(spans[bearing])
    return np.clip(short, 0, 0.035 * legs.length) * smooth(upright.astype(float), 0.1 * FPS)


class Capture:
    """Arrays over all frames. Each clip's last frame is held for RUN_ON more, so a look ahead stays in its clip."""

    def __init__(self, encoder: Encoder, clips: list[Clip]) -> None:
        roles, self.encoder = encoder.skeleton.roles, encoder
        roots = [root_of(encoder.legs, clip) for clip in clips]
        self.root = np.concatenate(roots)
        self.clips = list(zip(clips, np.cumsum([0, *map(len, roots[:-1])]).tolist(), strict=True))

        def joined(parts: list[np.ndarray]) -> np.ndarray:
            return np.concatenate([part[np.minimum(np.arange(len(part) + RUN_ON), len(part) - 1)] for part in parts])

        poses = [local_poses(clip.poses, root) for clip, root in zip(clips, roots, strict=True)]
        self.signs = rot.mean(np.concatenate([pose.rotations[::8, encoder.joints] for pose in poses]))
        self.shapes = joined([encoder.shapes(pose, self.signs) for pose in poses])
        self.shapes[:, 1] += joined([_slouch(encoder.legs, clip) for clip in clips])
        self.contacts = joined([clip.labels.contacts for clip in clips])
        self.gait = joined([clip.labels.gait for clip in clips])
        limbs = [joint for limb in roles.legs + roles.arms for joint in (limb.lower, limb.end)]
        self.landmark_joints = [roles.hips, *limbs, *roles.neck[-1:]]
        points = [pose.positions[:, self.landmark_joints] / np.float32(encoder.legs.length) for pose in poses]
        self.landmarks = joined(points)  # (frames, points, 3), in leg lengths
        jolts = [np.pad(np.linalg.norm(np.diff(p, 3, axis=0), axis=-1).max(axis=1), (1, 2), "edge") for p in points]
        self.jolts = joined(jolts)

    def landmarks_of(self, shapes: Floats) -> Floats:
        """The landmarks of any (..., shape)."""
        flat = shapes.reshape(-1, shapes.shape[-1])
        origin = np.zeros((len(flat), 2))
        points = self.encoder.pose(flat, origin, *origin.T).positions[:, self.landmark_joints]
        return points.reshape(*shapes.shape[:-1], *points.shape[1:]) / self.encoder.legs.length
