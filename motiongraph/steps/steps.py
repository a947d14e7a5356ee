"""The step graph's steps. Each runs from one mark to the next: the middle of a foot's stance, or a stand."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from locomotion.analysis.frames import FrameTable
from locomotion.analysis.steps import between_mid_stances, cut_steps
from mocap.base import rotations as rot
from mocap.base.arrays import Floats, Ints
from mocap.clip import FPS, GRAVITY
from mocap.pose import Pose
from mocap.rig.kinematics.legs import Legs
from mocap.root_motion import seen_from
from motiongraph.frames.distance import MARGIN

STEP = np.dtype([("start", "i4"), ("stop", "i4"), ("gait", "i4")])  # frames of the table, and a Gait


@dataclass(frozen=True, eq=False)
class Steps:
    """A step's frame has its origin under the planted foot, or between the feet, and +Z the way that the body faces."""

    table: FrameTable
    rows: np.ndarray  # of STEP

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def seconds(self) -> Floats:
        return (self.rows["stop"] - self.rows["start"]) / FPS

    @cached_property
    def first(self) -> Floats:
        """(steps, 3): the x, z and heading of each step's frame, in its clip's world."""
        return self._pivots(self.rows["start"])

    @cached_property
    def last(self) -> Floats:
        """The same for the frame that each hands on to the next step."""
        return self._pivots(self.rows["stop"])

    @cached_property
    def turn(self) -> Floats:
        return self.last[:, 2] - self.first[:, 2]

    @cached_property
    def velocity(self) -> Floats:
        """(steps, 2): the mean as the body faces, as Froude numbers."""
        total = np.cumsum(self.table.velocity, axis=0, dtype=float)
        frames = (self.rows["stop"] - self.rows["start"])[:, None]
        scale = np.sqrt(GRAVITY * self.table.skeleton.leg_length)
        return (total[self.rows["stop"]] - total[self.rows["start"]]) / frames / scale

    def poses(self, frames: Ints, pivot: Floats) -> Pose:
        """(n, joints): frames of one clip, seen from a row of `first` or `last`."""
        clip = self.table.clip[frames[0]]
        return seen_from(self.table.data.clips[clip].poses[frames - self.table.starts[clip]], pivot[:2], pivot[2])

    def _pivots(self, frames: Ints) -> Floats:
        table, legs = self.table, Legs(self.table.skeleton)
        clips = table.clip[frames]
        poses = [
            table.data.clips[clip].poses[frame] for clip, frame in zip(clips, frames - table.starts[clips], strict=True)
        ]
        ankles = np.reshape([pose.positions[legs.ankles] for pose in poses], (-1, 2, 3))
        feet = np.reshape([pose.rotations[legs.ankles] for pose in poses], (-1, 2, 4))
        middles, down = (ankles + rot.rotate(feet, legs.balls / 2))[..., ::2], table.contacts[frames][..., None]
        return np.c_[(middles * down).sum(axis=1) / down.sum(axis=1), table.root_motion[frames, 2]].astype(float)


def find_steps(table: FrameTable) -> Steps:
    """Every step, each followed by its mirror image. Four legs have none, as one foot never carries them."""
    if table.contacts.shape[1] != 2:
        return Steps(table, np.zeros(0, STEP))
    rows = []
    for clip, first, twin in zip(table.data.originals, table.starts[:-1:2], table.starts[1::2], strict=True):
        for step in cut_steps(clip, partial(between_mid_stances, margin=MARGIN)):
            rows += [(base + step.start, base + step.stop, step.gait) for base in (first, twin)]
    return Steps(table, np.array(rows, STEP))
