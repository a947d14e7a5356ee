"""Looking at a point: the head turns to it, with some help from the spine. Under an action the trunk aims instead."""

from locomotion.command import FURTHEST
from locomotion.step.model import RigModel
from locomotion.step.state import Character, Figure, Look
from mocap.base.kernels import part
from mocap.base.kernels.records import Double
from mocap.base.kernels.vectors import ZERO, approach, clamp, decay, lerp, wrap

from .spine import Bend, bend_spine, bend_towards, has_trunk, head_bend

MOST_YAW, MOST_PITCH = 1.7, 1.0  # radians from straight ahead
MOST_TRUNK_YAW, MOST_TRUNK_PITCH = 1.2, 0.8  # of those, that the trunk may take
TRUNK_LOOKING = 0.3  # its share, where it does not aim
BEHIND = 2.6  # radians, past which a point is looked at over whichever shoulder the head is at
LOOK_HALF_LIFE = 0.06  # seconds, of each of two filters
FAINTEST_LOOK = 1e-3


@part
def set_look(look: Look, x: Double, y: Double, z: Double) -> None:
    """A point that is not finite is none."""
    look.wanted = abs(x) + abs(y) + abs(z) < FURTHEST
    if look.wanted:
        look.x, look.y, look.z = x, y, z


@part
def look_at_point(rig: RigModel, character: Character, figure: Figure, seconds: float) -> None:
    look, now, joints = figure.look, character.now, figure.now
    if len(rig.links) == 0 or not (look.wanted or look.turn[2] > 0):
        return
    head, goal = joints[rig.links[len(rig.links) - 1].joint], ZERO
    heading: float = wrap(now.heading)
    if look.wanted and not character.rooted:
        x, y, z = head.position
        away = look.x - now.x * rig.scale - x, look.y - now.y * rig.scale - y, look.z - now.z * rig.scale - z
        yaw, pitch = bend_towards(away, heading)
        yaw = -yaw if abs(yaw) > BEHIND and yaw * look.turn[0] < 0 else yaw
        goal = clamp(yaw, -MOST_YAW, MOST_YAW), clamp(pitch, -MOST_PITCH, MOST_PITCH), 1.0
    left = decay(LOOK_HALF_LIFE, seconds)
    look.goal = lerp(goal, look.goal, left)
    look.turn = lerp(look.goal, look.turn, left)
    look.aiming = approach(look.aiming, 1.0 if figure.action.playing > 0 else 0.0, LOOK_HALF_LIFE, seconds)
    if goal[2] == 0 and look.turn[2] < FAINTEST_LOOK:
        look.goal, look.turn = ZERO, ZERO

    yaw, pitch, weight = look.turn
    own = head_bend(rig, joints, heading)
    undone = weight * (1 - look.aiming)  # of the head's own turn; an action's is kept, as it is part of the take
    share = TRUNK_LOOKING + (1 - TRUNK_LOOKING) * look.aiming if has_trunk(rig) else 0.0
    trunk = Bend(
        clamp(share * yaw, -MOST_TRUNK_YAW, MOST_TRUNK_YAW), clamp(share * pitch, -MOST_TRUNK_PITCH, MOST_TRUNK_PITCH)
    )
    own_yaw, own_pitch = clamp(own.yaw, -MOST_PITCH, MOST_PITCH), clamp(own.pitch, -MOST_PITCH, MOST_PITCH)
    neck = Bend(yaw - trunk.yaw - undone * own_yaw, pitch - trunk.pitch - undone * own_pitch)
    bend_spine(rig, joints, heading + undone * own_yaw, trunk, neck)
