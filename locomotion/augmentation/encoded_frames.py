"""The frame table, with each frame also as a root-space pose vector, which can be blended and added to."""

import numpy as np

from locomotion.analysis.frames import FrameTable, landmark_joints
from locomotion.balance import BANK, lean_for
from locomotion.features.root_space import PoseCodec
from mocap.base import rotations as rot
from mocap.base.arrays import Floats
from mocap.base.series import smooth
from mocap.clip import FPS, STEPPING, Clip, DataSet, Gait
from mocap.rig.kinematics.legs import Legs

# Of a leg's bones' length: under a walker, where planting then takes back what is too much; and as a runner pushes off.
STRAIGHT_LEG, PUSHING_LEG = 1.003, 0.98
MOST_RAISED = 0.035  # leg lengths
WALKING_TALL = 0.014  # and more in a walk, as the average of many steps has bent knees
# A person's trunk and arms swing this much further, as averaging many steps takes about as much away.
SWING_GAIN, STYLED_SWING_GAIN, SWING_BLUR = 0.1, 0.14, 0.3 * FPS
ROLL_GAIN = 0.35  # and a walker's pelvis rolls this much further still, as no two actors time that alike


def _slouch(legs: Legs, clip: Clip) -> Floats:
    """(frames,): how far to raise the hips of a person whose knees never straighten, as some skeleton fits have it."""
    contacts, gait = clip.labels.contacts, clip.labels.gait
    upright = np.isin(gait, (Gait.STAND, Gait.WALK))
    bearing = contacts & ((contacts.sum(axis=1) == 1) | (gait == Gait.STAND))[:, None] & upright[:, None]
    raised = np.zeros(len(clip))
    if clip.sided or len(legs.each) != 2:
        return raised
    spans = np.linalg.norm(clip.poses.positions[:, legs.hips] - clip.poses.positions[:, legs.ankles], axis=-1)
    running = gait == Gait.RUN
    for frames, feet, rank, wanted in (
        (upright, bearing, 50, STRAIGHT_LEG),
        (running, contacts & running[:, None], 90, PUSHING_LEG),
    ):
        if feet.any():
            short = wanted * legs.length - np.percentile(spans[feet], rank)
            raised += np.clip(short, 0, MOST_RAISED * legs.length) * frames
    return smooth(raised + WALKING_TALL * legs.length * (gait == Gait.WALK), 0.1 * FPS)


class EncodedFrames(FrameTable):
    def __init__(self, data: DataSet) -> None:
        super().__init__(data)
        self.styles = data.styles
        numbers = {style: number for number, style in enumerate(self.styles)}
        self.style = np.array([numbers.get(clip.style, 0) for clip in data.clips])[self.clip]
        self.legs = Legs(data.skeleton)
        self.codec = PoseCodec(data.skeleton)
        self.leg_columns = self.codec.columns([joint for leg in data.skeleton.roles.legs for joint in leg.chain])
        local = self.root_space_poses()
        self.signs = rot.mean(np.concatenate([poses.rotations[::8, self.codec.joints] for poses in local]))
        self.poses = np.concatenate([self.codec.encode(poses, self.signs) for poses in local])
        self.poses[:, 1] += np.concatenate([_slouch(self.legs, clip) for clip in data.clips])
        swings, roll = self._swings(), self.codec.columns([data.skeleton.roles.hips])[0, 2]
        self.poses += np.where(self.sided, STYLED_SWING_GAIN, SWING_GAIN)[:, None] * swings
        self.poses[:, roll] += ROLL_GAIN * (self.gait == Gait.WALK) * swings[:, roll]
        acceleration = self.by_clip(
            lambda path: np.gradient(np.gradient(path, axis=0), axis=0), self.root_motion[:, :2]
        )
        self.lean = rot.turn(lean_for(acceleration * FPS**2), -self.root_motion[:, 2])  # that each frame comes with
        self.lean *= self._banking(np.concatenate([poses.positions for poses in local]))

    def _swings(self) -> Floats:
        """(frames, pose): how the captured people's trunks and arms move within their strides."""
        swings = self.poses - self.by_clip(lambda poses: smooth(poses, SWING_BLUR), self.poses)
        swings[:, self.leg_columns] = swings[:, :3] = 0
        stepping = np.isin(self.gait, STEPPING) & ~self.keyed & (len(self.legs.each) == 2)
        return swings * stepping[:, None]

    def _banking(self, places: Floats) -> float:
        """The share of the due bank that the clips have. Video and keyed motion may go round a bend bolt upright."""
        roles = self.skeleton.roles
        trunk = places[:, [arm.upper for arm in roles.arms] or [roles.hips]].mean(axis=1) - places[:, roles.hips]
        tilt, due = np.arctan2(trunk[:, 0], trunk[:, 1]), BANK * self.lean[:, 0] * np.isin(self.gait, STEPPING)
        return float(np.clip(tilt @ due / (due @ due + 1e-9), 0, 1)) if len(roles.legs) == 2 else 1.0

    def landmarks_of(self, poses: Floats) -> Floats:
        """The landmarks of any pose vectors."""
        return self.codec.points(poses, landmark_joints(self.skeleton.roles))

    def placed_clips(self) -> list[tuple[Clip, int]]:
        """Each clip, and its first frame here."""
        return list(zip(self.data.clips, self.starts.tolist(), strict=False))
