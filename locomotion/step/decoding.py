"""From a network's or a search's outputs to a pose on the root."""

from math import pi, sin

from mocap.base.kernels import part
from mocap.base.kernels.records import Double, Items
from mocap.base.kernels.vectors import from_heading, normalized, plus, rotate
from mocap.rig.kinematics.ik import Joint, LeggedSkeleton

from .model import Codec, Outputs

FAINTEST_IDLE = 0.01  # a share of them that is taken for none, as a network's is never quite zero


@part
def add_idle(layout: Outputs, size: int, seconds: Double, outputs: Items[float]) -> None:
    """The slight motions that keep a stand alive, and vary a stride. They are too small to learn or to match."""
    standing = (outputs[layout.standing] * outputs[layout.standing] - FAINTEST_IDLE) / (1 - FAINTEST_IDLE)
    striding = (1 - outputs[layout.standing] - FAINTEST_IDLE) / (1 - FAINTEST_IDLE)
    for motion in range(len(layout.idle_motions)):
        weight = striding if layout.idle_motions[motion].strides else standing
        if weight > 0:
            cycles: float = (seconds / layout.idle_motions[motion].period + layout.idle_motions[motion].phase) % 1
            sway = weight * sin(2 * pi * cycles)
            for index in range(size):
                outputs[layout.pose + index] += sway * layout.idle_poses[motion * size + index]


@part
def decode_pose(
    skeleton: LeggedSkeleton, codec: Codec, values: Items[float], start: int, heading: Double, joints: Items[Joint]
) -> None:
    """From the pose vector that begins at `start`."""
    spin = from_heading(heading)
    sine, cosine = spin[1], spin[3]
    for index in range(len(skeleton.parents)):
        at = start + codec.turns[index]
        x, y, z, w = values[at], values[at + 1], values[at + 2], values[at + 3]
        turned = cosine * x + sine * z, cosine * y + sine * w, cosine * z - sine * x, cosine * w - sine * y
        joints[index].rotation = normalized(turned)
    joints[0].position = rotate(spin, (values[start], values[start + 1], values[start + 2]))
    for index in range(1, len(skeleton.parents)):
        parent = joints[skeleton.parents[index]]
        position = plus(parent.position, rotate(parent.rotation, skeleton.offsets[index]))
        if codec.translations[index] >= 0:
            at = start + codec.translations[index]
            position = plus(position, rotate(spin, (values[at], values[at + 1], values[at + 2])))
        joints[index].position = position
