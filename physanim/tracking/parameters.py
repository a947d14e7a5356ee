"""The constants of a tracking policy and of its planners. See `physanim.parameters`."""

from dataclasses import dataclass, field

from physanim.parameters import Count, Degrees, Positive, Share

BODY_OBSERVATIONS = (
    "root error",
    "pose error",
    "rate error",
    "sole error",
    "height error",
    "sole heights",
    "up",
    "reference tilt",
    "reference velocity",
    "reference soles",
    "reference height",
    "future velocities",
    "future soles",
    "next rates",
    "offsets",
)
# For motion of any kind. They are all `body_features`.
GENERAL_OBSERVATIONS = (
    *(name for name in BODY_OBSERVATIONS if name != "up"),
    *("reference pose", "reference trunk", "future tilts", "future trunk", "trunk error", "catching up"),
)
TERRAIN_OBSERVATIONS = ("slope", "foot slopes", "levels", "ground under feet", "ground ahead")


@dataclass(frozen=True)
class AdaptationParameters:
    foot_filter: Share = 0.55  # of the way to its goal, that a foot's level goes in a policy's step
    lowering: Positive = 0.8  # m/s, the fastest that a level falls, so that a foot is not stamped down
    pelvis_filter: Share = 0.22
    steepest: Positive = 0.5  # the gradient that a foot is pitched to
    upright: tuple[Positive, Positive] = (0.55, 0.75)  # leg lengths of pelvis height, over which the feet come to count
    scan: tuple[Positive, ...] = (0.3, 0.6, 0.9, 1.3)  # leg lengths ahead, at which the policy sees the ground


@dataclass(frozen=True)
class TrackingParameters:
    observations: tuple[str, ...] = BODY_OBSERVATIONS + TERRAIN_OBSERVATIONS  # in order, from `Tracker.features`
    look_ahead: tuple[Count, ...] = (8, 15)  # frames of the reference that are the "future"
    actions: Count = 25  # the first so many angles; the rest follow the reference by PD control alone
    action_scale: Positive = 0.25  # radians for an action of one
    action_filter: Share = 0.6  # of a change of action, that is taken at once
    mirror_lift: Positive = 0.03  # metres by which the right heel and toe, summed, are above the left when mirrored
    max_yaw: Positive = 1.0  # radians that the reference's heading may lead the body's by
    ground_spans: tuple[Positive, Positive, Positive] = (0.08, 0.08, 0.3)  # metres, for the slope under feet and body
    fall_drops: tuple[Positive, Positive] = (0.3, 0.5)  # leg lengths that pelvis and head are under the reference's
    fall_tilt: Positive = 1.4  # radians that the pelvis is turned from the reference's
    frames_down: Count = 120  # after a fall, before a body that cannot get up is put back on its feet
    heading_return: Positive = 1.0  # radians a second at which a body that was turned aside is led back
    fade: Share = 0.87  # of the gap to a new reference, that is left after a policy's step
    catch_up: Share = 0  # of the reference's speed, that may be added to make up the way that a body has drifted
    drift_kept: Share = 1.0  # of that drift, after a second
    adaptation: AdaptationParameters = field(default_factory=AdaptationParameters)


@dataclass(frozen=True)
class SteeringParameters:
    top_speed: Positive = 3.3  # m/s
    side_speed: Positive = 0.8
    side_stance: Share = 0.05  # leg lengths that each foot is put further out in a sidestep or a turn on the spot
    forward_focus: Positive = 8  # the power of the cosine off its facing by which the one limit gives way to the other
    acceleration: Positive = 7  # m/s^2; a planner with weight has lower limits of its own
    side_acceleration: Positive = 6
    cornering: Share = 0.85  # of that, which is used outside training, to leave a margin before a foot slips
    turn_rate: Positive = 5.5  # radians a second
    turning_speed_share: Share = 0.55  # of the commanded speed, that is kept in the sharpest turn
    lag: Positive = 0.5  # seconds by which a planner within these limits trails the commands
    rough_speed: Positive = 1.2  # m/s, the most over steps and stones
    roughness: Positive = 0.04  # metres: the second difference of the heights ahead, from which ground is rough
    climb_rate: Positive = 0.3  # m/s, the most up or down over rough ground
    refinement: Count = 2  # time steps when it runs for each in training, so that a foot sinks less into a step


@dataclass(frozen=True)
class RecoveryParameters:
    directions: Count = 12
    speed: Positive = 1.2  # m/s
    stepping_frames: Count = 48  # for which that is commanded
    frames: Count = 144  # in all, with the stop
    lift: Positive = 0.005  # metres at which a foot has left the ground
    trigger_speed: Positive = 0.17  # m/s of the body's departure from its reference
    standing_speed: Positive = 0.15  # m/s, under which a reference is a stand
    standing_frames: Count = 16  # of the coming reference that must be one: all in sight, as a body leans into a start
    cooldown_frames: Count = 30  # into a recovery, after which another may follow
    rest_frames: Count = 60  # that the reference must have stood, so that the sway of a stop is not taken for a shove


@dataclass(frozen=True)
class GetUpParameters:
    limp_frames: Count = 33  # after a fall, before it starts to get up
    retry_frames: Count = 12  # and after a try that failed
    seconds: tuple[Positive, Positive, Positive] = (1.1, 0.3, 2.9)  # to roll from its back, to reach out, and to rise
    hand_over_frames: Count = 15  # of standing, before the steering policy takes over
    roll_radius: Positive = 0.17  # leg lengths
    # On its back, on its right side and on its front. The angles are the chest's, thighs', shins', feet's and arms'.
    roll_poses: tuple[tuple[Degrees, ...], ...] = (
        (0, -10, -10, -45, 10, 15, -15, -35, 0, 100, 20, 25, -5, 0, 10, 0, 0, -25, 10, 0, 5, 30, -10, -55, -15),
        (10, 15, -5, -45, -15, -15, -35, -15, 5, 75, 0, 30, -15, 5, 15, 10, -10, -55, -35, 0, 0, 20, 5, -50, -15),
        (25, -40, 15, -5, 20, 0, 0, 25, 5, 20, 10, 10, 15, 5, 20, 5, 10, 15, 40, 10, 15, 10, 5, -105, -45),
    )


@dataclass(frozen=True)
class SelectorParameters:
    inertialization: Positive = 0.1  # its damping a frame, into and out of a skill that does not loop
    turn_rate: Positive = 1.3  # the fastest, in radians a second at a walk of 1 m/s; it falls with the speed
    turn_gain: Positive = 2.0  # radians a second for each radian off course
    turn_filter: Share = 0.1  # of a change of turn rate, that is taken in a frame
    bank: Share = 1.0  # of the lean that a turn needs, that the reference has
    acceleration: Positive = 1.0  # m/s^2 from one loop to the next
    shortest_blend: Positive = 1.0  # seconds that this takes at least
    pause_frames: Count = 60  # of the slowest loop, before a skill that does not loop
