"""The constants and the state of `springs`, and whether a file's are safe to step. Lengths are in the rig's metres."""

from mocap.base.kernels import part
from mocap.base.kernels.records import Constants, Items, Quat, Record, Vec


class Spring(Constants):
    """A joint of the body that swings, or that hangs from one that does. Vectors are at rest, and from the joint.

    A swing is added to the bone's direction, so its size is the tangent of an angle.
    """

    joint: int
    parent: int  # the spring that it hangs from, or -1
    direction: Vec
    length: float  # 0 if it only goes with its parent
    keyed: bool  # whether the motion swings it already. It then feels only the root's starts and turns
    place: Vec  # of its tip, from the root
    period: float  # seconds
    half_life: float  # of its swinging
    inertia: float  # swing for each metre that its tip is moved at once
    drag: float  # swing for each m/s
    gravity: Vec  # swing, in the world
    support: float  # swing along the joint's own up, which cancels that much gravity at rest
    limit: float  # the most swing
    outward: Vec  # from the trunk, across the bone
    backstop: float  # the most swing against that
    radius: float  # that is kept from the ground and the colliders
    width: float  # of its skin, from the bone
    hull: int  # its range of those points
    hull_stop: int
    colliders: int  # and of these
    colliders_stop: int


class Collider(Constants):
    """A capsule on a joint of the body, or a sphere."""

    joint: int
    start: Vec
    line: Vec  # from there to its end
    radius: float


class Springs(Constants):
    bones: Items[Spring]  # in the order of their joints
    hull: Items[Vec]  # the vertices that can touch the ground first
    colliders: Items[Collider]


class SpringState(Record):
    """Along the world's axes."""

    tip: Vec  # from the root, as the motion last had it
    velocity: Vec  # of that, in the world
    swing: Vec
    rate: Vec  # of the swing
    slide: Vec  # the way along the ground that its tip was pushed, or zero
    lift: float  # the tangent of half the angle that this raised it by
    # How this tick has moved it.
    old: Vec
    new: Vec
    turn: Quat


@part
def springs_are_sound(springs: Springs, joints: int) -> bool:
    sound = len(springs.bones) <= joints
    for index in range(len(springs.bones)):
        bone = springs.bones[index]
        sound = sound and 0 <= bone.joint < joints and -1 <= bone.parent < index
        sound = sound and 0 <= bone.hull <= bone.hull_stop <= len(springs.hull)
        sound = sound and 0 <= bone.colliders <= bone.colliders_stop <= len(springs.colliders)
        sound = sound and bone.period > 0 and bone.half_life > 0 and bone.limit > 0
    for index in range(len(springs.colliders)):
        sound = sound and 0 <= springs.colliders[index].joint < joints
    return sound


NO_SPRINGS = Springs(bones=[], hull=list[Vec](), colliders=[])
