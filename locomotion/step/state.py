"""All that changes in a character. A copy of these bytes is a snapshot."""

from typing import Annotated

from mocap.base.kernels.records import Double, Items, Quat, Record, Vec
from mocap.rig.kinematics.ik import Joint

MOST_LEGS, MOST_STAGES, MOST_MOVES = 4, 8, 8
FOOT_VALUES = 10  # that are fed back for each leg


class Command(Record):
    x: Double  # of the velocity, in the world
    z: Double
    facing: Double  # radians, or NaN to face along the travel
    gait: int  # a Gait, or -1 to go by speed


class Trajectory(Record):
    """Each channel is a chain of filters: its goal, and then its stages, of which the last is its value."""

    x: Double
    z: Double
    xs: Annotated[Items[Double], MOST_STAGES + 1]  # of the velocity
    zs: Annotated[Items[Double], MOST_STAGES + 1]
    headings: Annotated[Items[Double], MOST_STAGES + 1]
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
    joints: Annotated[Items[Joint], "joints"]  # measured from the root, along the world's axes


class LockedFoot(Record):
    shift: Vec  # from where the pose has it
    velocity: Vec  # of the shift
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
    begun: bool


class Character(Record):
    ahead: Double  # ticks by which the last one is past the present
    idle_seconds: Double
    jump_seconds: Double  # since a jump began, up to the length of one
    due: int  # ticks that the clock is waiting for
    jump_pressed: bool  # since the last tick
    landed: int  # a bit for each foot that did so in the last step
    lifted: int
    command: Command
    trajectory: Trajectory
    feedback: Feedback
    before: Tick
    now: Tick
    lock: FootLock


class Workspace(Record):
    """Room to make a pose in, which any number of characters may use in turn."""

    source: Annotated[Items[Joint], "joints"]  # the controller's own, between two ticks
    body: Annotated[Items[Joint], "body_joints"]  # the rig's body
    ankles: Annotated[Items[Vec], MOST_LEGS]  # where the body's are to go
    grounds: Annotated[Items[float], MOST_LEGS]  # under its toes


class WorldJoint(Record):
    position: Annotated[Items[Double], 3]
    rotation: Quat
