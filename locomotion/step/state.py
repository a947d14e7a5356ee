"""All that changes in a character. A copy of these bytes is a snapshot."""

from typing import Annotated

from mocap.base.kernels.records import Double, Items, Quat, Record, Vec
from mocap.rig.kinematics.ik import Joint

from .rig.spring_records import SpringState

MOST_LEGS, MOST_STAGES, MOST_MOVES = 4, 8, 8
MOST_SITES, FOOT_SAMPLES, TREAD_PROBES = 16, 4, 13
OWN_ROOT, CORRECTED, FOLLOWED = 0, 1, 2  # who moves the root: the stick, the stick and then the game, or the game
FOOT_VALUES = 10  # that are fed back for each leg


class Command(Record):
    x: Double  # of the velocity, in the world
    z: Double
    facing: Double  # radians, or NaN to face along the travel
    gait: int  # a Gait, or -1 to go by speed


class RootMotion(Record):
    """Each channel is a chain of filters: its goal, and then its stages, of which the last is its value."""

    x: Double
    z: Double
    xs: Annotated[Items[Double], MOST_STAGES + 1]  # of the velocity
    zs: Annotated[Items[Double], MOST_STAGES + 1]
    headings: Annotated[Items[Double], MOST_STAGES + 1]


class Trajectory(Record):
    root: RootMotion
    weights: Annotated[Items[float], "weights"]  # a chain for each gait, and then for each style
    moves: Annotated[Items[Vec], MOST_MOVES]  # x, z and heading: the rate now, then the change by each time ahead


class Feedback(Record):
    """What the network is fed from its last outputs."""

    phase: Double  # cycles
    settling: float  # the share by which the feet are drawn to the stand
    feet: Annotated[Items[float], MOST_LEGS * FOOT_VALUES]


class Tick(Record):
    x: Double  # the root, on the ground under the body
    y: Double
    z: Double
    heading: Double
    contacts: Annotated[Items[float], MOST_LEGS]


class LockedFoot(Record):
    warp: Vec  # from where the pose has it to where it is wanted, which an earlier stage may set
    stance: Vec  # from its ball to a rig's, along its own axes
    toes: float  # how far the rig's reach past that
    shift: Vec  # from there
    velocity: Vec  # of the shift
    aim_x: float  # the shift that it goes to while it is free
    aim_z: float
    twist: float  # radians about the vertical
    twist_rate: float
    tilt_x: float  # radians about each level axis
    tilt_z: float
    turn: Quat  # the twist and the tilt together
    # As the last tick had them: the pose's own sole, yaw and height over the ground, and the shin once it was bent.
    heel: Vec
    ball: Vec
    yaw: float
    lift: float
    knee: Vec
    ankle: Vec


class FootLock(Record):
    x: Double  # where its places are measured from
    y: Double
    z: Double
    feet: Annotated[Items[LockedFoot], MOST_LEGS]
    wanted_rise: float  # of the body, filtered once and twice
    rise: float
    wanted_pitch: float  # of an animal's back, nose up, likewise
    pitch: float
    leap: float  # the pitch of its jump
    begun: bool


class Swing(Record):
    """Of a foot that chooses its tread. Places are along its way, from where it was first expected to land."""

    top_speed: float
    way: Vec  # zero until the ground has been probed
    gone: float  # where the pose has it now
    earliest: float  # between which it may land
    latest: float


class GroundSample(Record):
    """A plane that stands for the ground under part of a foot."""

    place: Vec  # on it
    slope_x: float
    slope_z: float
    found: bool  # whether the last probe hit anything
    hit: float  # and how high
    fresh: bool  # whether that probe still counts


class GroundSamples(Record):
    """What a few probes a tick have shown. It stands for the ground while it is `active`."""

    active: bool
    airborne: bool  # nothing is probed then
    count: int  # of the ticks that have been sampled, which take turns at the probes
    x: Double  # where its places are measured from
    y: Double
    z: Double
    level: Double  # the height that the character stands at
    hover: float  # how far above that its trunk takes the ground to be, so that steps do not jolt it
    grade: float  # metres up for each that it has lately travelled
    feet: Annotated[Items[GroundSample], FOOT_SAMPLES]
    hits: Annotated[Items[float], MOST_SITES]  # the rise to each place that a network is told of
    rises: Annotated[Items[float], MOST_SITES]  # the same, smoothed


class Body(Record):
    """The game's own, at the present."""

    mode: int
    x: Double
    y: Double
    z: Double
    heading: Double
    grounded: bool
    faces_travel: bool
    placed: bool  # whether it was put where it is, so that its move says nothing of its velocity
    move: Vec  # of its own, since time last passed
    velocity: Vec
    last_velocity: Vec  # as it was measured, even if that was taken for a teleport
    corrected_seconds: float  # for which a root that the game corrected is still followed
    root: RootMotion  # that root


class Following(Record):
    """How the motion is bent to fit a body."""

    velocity: Vec  # the body's, smoothed
    lead: Vec  # the change of it that is foreseen
    excess: float  # its speed over the fastest that the controller has that way
    stride: float  # by which steps are lengthened
    warp: float  # radians by which the legs are to turn towards the travel
    twist: float  # radians from the legs' heading to the body's
    airborne: bool
    air_seconds: float
    jump_weight: float  # how far the network is told of the jump
    pace: float  # the share of a tick by which the stride goes on
    jump_rate: float  # at which the rest of a jump is played, once the body has landed
    flail: float  # how far the knees are drawn up in turn, from 0 to 1
    reach: float  # how far the legs are let down for the ground, from 0 to 1
    hips: float  # their usual height
    fall_speed: float
    impact: float  # metres that a landing still asks the body to sink
    wanted_dip: float  # that, filtered once and twice
    dip: float


class Steps(Record):
    down: int  # a bit for each foot
    heels: Annotated[Items[Vec], MOST_LEGS]  # from the root, as the last tick had them before the foot lock
    balls: Annotated[Items[Vec], MOST_LEGS]
    glide: float  # seconds of travel since a foot was surely down
    urge: float  # how hard the stride is pushed on
    support: int  # the foot that it takes to be planted
    doubt: float  # of the network's contacts, from 0 to 1
    shuffle: float  # the share that is left of a standing foot's step
    shuffling: int  # which that is


class Character(Record):
    ahead: Double  # ticks by which the last one is past the present
    tempo: Double  # by which its ticks are quickened
    tick_seconds: Double  # that each of those now due stands for
    idle_seconds: Double
    jump_seconds: Double  # since a jump began, up to the length of one
    due: int  # ticks that the clock is waiting for
    skipped: int  # ticks that get no pose before each one that does. There are none at near detail
    far_skipped: int  # as many as the game has asked for
    near_ticks: int  # that it takes first, so that a crowd's poses are not all made in one frame
    rooted: bool  # an action has the whole body, and the stick is not heard
    keeps_height: bool  # whether its last two poses are far apart, and both on the ground
    jump_pressed: bool  # since the last tick
    landed: int  # a bit for each foot that did so in the last step
    lifted: int
    landing_speed: float  # if a jump or a fall ended in the last step
    carried_turn: float  # radians that a platform has turned it since its figure's last tick
    back_bend: float  # radians that an animal's spine is bent to the left
    command: Command
    trajectory: Trajectory
    feedback: Feedback
    before: Tick
    now: Tick
    lock: FootLock
    swings: Annotated[Items[Swing], 2]
    samples: GroundSamples
    body: Body
    following: Following
    steps: Steps


class Offset(Record):
    """What a joint showed at a switch of actions, less what then played."""

    turn: Vec  # in its own frame, as `to_rodrigues` gives it
    turn_rate: Vec
    move: Vec  # in its parent's
    move_rate: Vec
    base: Quat  # the controller's own rotation, a tick ago


class ActionState(Record):
    """Actions count from 1, and 0 is none."""

    asked: int
    pending: int  # asked for, and not yet begun
    playing: int
    ended: bool  # in the last step
    seconds: float  # into it
    fading: float  # seconds until the offsets are gone
    planting: float  # likewise until the foot lock is let go
    wanted_legs: float  # how far it has the hips and the legs, filtered once and twice
    legs: float
    hips: float  # their height, and the turn from the character's space, a tick ago
    spin: Quat
    velocity: Vec  # of the take's root motion
    contacts: Annotated[Items[float], MOST_LEGS]
    lock: FootLock
    offsets: Annotated[Items[Offset], "acting_joints"]


class Look(Record):
    wanted: bool
    x: Double  # of the point, in the rig's metres
    y: Double
    z: Double
    goal: Vec  # the yaw, the pitch and the weight, filtered once and twice
    turn: Vec
    aiming: float  # how far the trunk turns for an action, and not the head for itself


class ArmPush(Record):
    """How far an arm is swung out from its thigh, in clearances."""

    held: float
    wanted: float  # that, filtered once and twice
    now: float


class Figure(Record):
    """A character on its rig. Poses are of the rig's body, from the root and along the world's axes."""

    begun: bool
    wanted_lead: float  # radians by which an animal's head leads a turn, filtered once and twice
    lead: float
    arms: Annotated[Items[ArmPush], 2]
    action: ActionState
    look: Look
    before: Annotated[Items[Joint], "body_joints"]
    now: Annotated[Items[Joint], "body_joints"]
    springs: Annotated[Items[SpringState], "springs"]


class Instance(Record):
    """All that the C runtime keeps of one."""

    character: Character
    figure: Figure


class Workspace(Record):
    """Room for a tick, in which nothing is kept for the next."""

    source: Annotated[Items[Joint], "joints"]  # the controller's own pose, from the root and along the world's axes
    ankles: Annotated[Items[Vec], MOST_LEGS]  # where the body's are to go
    grounds: Annotated[Items[float], MOST_LEGS]  # under its toes
    profile: Annotated[Items[float], TREAD_PROBES]  # heights, about where a foot will land


class WorldJoint(Record):
    position: Annotated[Items[Double], 3]
    rotation: Quat
