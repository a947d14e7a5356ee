"""The constants of a tracking policy and of its planners. See `physanim.parameters`."""

from dataclasses import dataclass

from physanim.parameters import Count, Positive, Share


@dataclass(frozen=True)
class TrackingParameters:
    observations: tuple[str, ...] = (  # in order, from those of `Tracker.observe`
        "root error",
        "pose error",
        "rate error",
        "sole error",
        "height error",
        "sole heights",
        "slope",
        "reference tilt",
        "reference velocity",
        "reference soles",
        "reference height",
        "future velocities",
        "future soles",
        "next rates",
        "offsets",
    )
    look_ahead: tuple[Count, ...] = (9, 18)  # frames of the reference that are the "future"
    actions: Count = 17  # the first so many angles; the arms follow the reference by PD control alone
    action_scale: Positive = 0.25  # radians for an action of one
    action_filter: Share = 0.6  # of a change of action, that is taken at once
    mirror_lift: Positive = 0.03  # metres by which the right heel and toe, summed, are above the left when mirrored
    max_yaw: Positive = 1.0  # radians that the reference's heading may lead the body's by
    ground_spans: tuple[Positive, Positive, Positive] = (0.08, 0.08, 0.3)  # metres, for the slope under feet and body
    fall_drops: tuple[Positive, Positive] = (0.3, 0.5)  # leg lengths that pelvis and head are under the reference's
    frames_down: Count = 120  # after a fall, before the body is put back on its feet
    heading_return: Positive = 1.0  # radians a second at which a body that was turned aside is led back


@dataclass(frozen=True)
class SteeringParameters:
    top_speed: Positive = 3.3  # m/s
    side_speed: Positive = 0.8
    forward_focus: Positive = 8  # the power of the cosine off its facing by which the one limit gives way to the other
    acceleration: Positive = 1.8  # m/s^2
    side_acceleration: Positive = 2.4
    turn_rate: Positive = 2.0  # radians a second
    turning_speed_share: Share = 0.3  # of the commanded speed, that is kept in the sharpest turn


@dataclass(frozen=True)
class RecoveryParameters:
    directions: Count = 12
    speed: Positive = 0.7  # m/s
    stepping_frames: Count = 36  # for which that is commanded
    frames: Count = 132  # in all, with the stop
    lift: Positive = 0.005  # metres at which a foot has left the ground
    trigger_speed: Positive = 0.22  # m/s of the body's departure from its reference
    standing_speed: Positive = 0.15  # m/s, under which a reference is a stand
    standing_frames: Count = 9  # of the coming reference that must be one
    cooldown_frames: Count = 30  # into a recovery, after which another may follow
    rest_frames: Count = 60  # that the reference must have stood, so that the sway of a stop is not taken for a shove


@dataclass(frozen=True)
class SelectorParameters:
    inertialization: Positive = 0.1  # its damping a frame, into and out of a skill that does not loop
    turn_rate: Positive = 1.3  # the fastest, in radians a second at a walk of 1 m/s; it falls with the speed
    turn_gain: Positive = 2.0  # radians a second for each radian off course
    turn_filter: Share = 0.1  # of a change of turn rate, that is taken in a frame
    acceleration: Positive = 1.0  # m/s^2 from one loop to the next
    shortest_blend: Positive = 1.0  # seconds that this takes at least
    pause_frames: Count = 60  # of the slowest loop, before a skill that does not loop
