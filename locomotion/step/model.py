"""All that a step reads and never changes. The objects that own these values make the records."""

from mocap.base.kernels.records import Constants, Double, Items, Quat, Vec
from mocap.base.kernels.vectors import ZERO
from mocap.rig.kinematics.ik import LeggedSkeleton

from .rig.spring_records import Springs


class Handling(Constants):
    """How the root answers the stick. `TrajectoryParameters` explains the limits."""

    stages: int
    moves: int
    gaits: Items[int]  # the Gait of each chain that is not a style's
    styles: int  # besides the default
    velocity_lag: Double  # seconds
    facing_lag: Double
    forecasts: Items[Double]  # (travel and turning, moves, stages + 1): what each stage adds to each move
    slowest: Double
    side_speed: Double
    top_speed: Double
    falloff: Double
    acceleration: Double
    cornering: Double
    pivot_speed: Double
    full_effort: Double


class Inputs(Constants):
    """Where each group of controls begins, and the constants of `FeatureLayout`."""

    controls: int  # how many there are; the fed-back feet follow them
    travel: int
    turns: int
    speeds: int
    moving: int
    heights: int
    gaits: int
    leans: int  # -1 if there are none
    styles: int
    jump: int
    lean_table: Items[float]  # (travel, leans)
    probes: Items[Vec]  # from the root, where the ground is asked for
    moving_gain: float
    turn_radius: float
    height_range: float
    jump_marks: int
    mark_seconds: Double
    jump_seconds: Double
    push_seconds: Double


class Codec(Constants):
    """A pose as one vector: the hips' place, a quaternion for each turned joint, and a move for each translated one."""

    size: int
    turns: Items[int]  # for each joint, where its quaternion is
    translations: Items[int]  # likewise its move, or -1


class IdleMotion(Constants):
    period: Double  # seconds
    phase: Double  # cycles, at which it begins
    strides: bool = False  # whether it is added to a stride, and not to a stand


class Outputs(Constants):
    """Where each group of outputs begins, and what is done with them."""

    count: int
    feet: int
    contact: int  # the first foot's
    pose: int
    phase_rate: int
    standing: int
    idle_motions: Items[IdleMotion]
    idle_poses: Items[float]  # (idle motions, pose)
    standing_feet: Items[float]  # empty if nothing is fed back
    lowest_feet: Items[float]
    highest_feet: Items[float]
    settling: float  # at rest, the share of the way to the stand that the feet go in a tick
    has_phase: bool
    stand_pull: float  # cycles a second, at most, by which a stand draws the phase to a footfall


class ControllerModel(Constants):
    skeleton: LeggedSkeleton
    shin_gap: float  # metres that the foot lock keeps between the shins
    handling: Handling
    inputs: Inputs
    codec: Codec
    outputs: Outputs


class HullPoint(Constants):
    """A vertex of the skin that can be the lowest."""

    joint: int
    offset: Vec  # from that joint, at rest


class LegFit(Constants):
    stance: Vec  # from the source's ball to the body's: to the foot's left, up, and ahead
    reverses: bool  # whether the two knees bend opposite ways
    sole: int  # its range of the hull
    sole_stop: int


class ArmFit(Constants):
    chest: int
    upper: int  # the range of the arm's joints
    upper_stop: int
    spread: Quat  # in the chest's frame
    wrist: int = 0
    palm: Vec = ZERO  # from the wrist to the middle of the hand, at rest
    clearance: float = 0.0  # that it keeps from the thigh's bone


class Retargeting(Constants):
    """From a controller's skeleton to a rig's body. Its own motion with no `legs` is left as it is."""

    source: LeggedSkeleton  # at the rig's scale
    body: LeggedSkeleton
    own_motion: bool  # whether the two are the same body, but for joints that only the rig has
    from_usual: Items[Quat]  # for each source joint, if the body's rest pose stands for another than the source's
    sources: Items[int]  # for each body joint, the source joint whose rotation it takes
    bends: Items[Quat]  # and its turn before that
    legs: Items[LegFit]
    arms: Items[ArmFit]
    hull: Items[HullPoint]  # the soles, and then the belly
    belly: int  # where that begins
    belly_clearance: float


class Bone(Constants):
    """A joint of the rig's file, which moves rigidly with one joint of the body."""

    parent: int
    leader: int  # that joint, or -1 for the root
    offset: Vec  # from it
    frame: Quat
    scale: float  # metres in the unit of its children


class Link(Constants):
    """A joint of the spine or the neck that carries no leg. Each is below the one before."""

    joint: int
    stop: int  # of its range
    trunk_share: float  # of a turn of the trunk
    neck_share: float  # and of the head on that


class RigModel(Constants):
    scale: Double  # the rig's metres in one of the controller's. Time is scaled by its square root
    retargeting: Retargeting
    links: Items[Link]
    springs: Springs
    above: Bone  # the parent of the first bone
    bones: Items[Bone]


class Take(Constants):
    first: int  # of its frames, of which there are at least two, evenly spaced
    frames: int
    seconds: float
    loops: bool
    whole: bool  # whether it needs its legs, and so always has the whole body


class Actions(Constants):
    """Takes on a rig's body, end to end, as seen from their own roots."""

    takes: Items[Take]
    upper: Items[float]  # for each joint, how far it is of the upper body. Empty if there are no takes
    positions: Items[Vec]  # (frames, joints), each in its parent's frame
    rotations: Items[Quat]  # (frames, joints), in the character's space
    roots: Items[Vec]  # (frames,)
    contacts: Items[float]  # (frames, legs)
