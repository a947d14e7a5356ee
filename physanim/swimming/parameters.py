"""The constants of a swimming policy, its stroke and its water. See `physanim.parameters`."""

from dataclasses import dataclass, field

from physanim.parameters import Count, Degrees, Positive, Share


@dataclass(frozen=True)
class WaterParameters:
    density: Positive = 1000.0  # kg per cubic metre
    side_drag: Positive = 1.1  # the coefficient of a cylinder across the flow
    end_drag: Positive = 0.3  # and of its round ends
    slices: Count = 3  # of each capsule


@dataclass(frozen=True)
class StrokeParameters:
    """A pose is the chest's pitch; the left hip (3), knee and ankle's pitch; and the left shoulder (3) and elbow."""

    period: Positive = 1.05  # seconds, for a body of size 1
    full_speed: Positive = 0.5  # m/s wanted, from which the stroke has its full amplitude
    least_amplitude: Share = 0.15
    amplitude_filter: Share = 0.04  # of a change of amplitude, that is taken in a frame
    phases: tuple[Share, ...] = (0, 0.16, 0.32, 0.45, 0.6, 0.74, 0.85, 0.94)  # of the key poses
    poses: tuple[tuple[Degrees, ...], ...] = (
        (-5, 0, 0, 0, 3, 50, -168, -3, 0, -5),
        (-8, 0, 0, 0, 3, 50, -162, 22, 0, -8),
        (-14, 0, 0, 0, 6, 50, -105, 45, 0, -25),
        (-16, -6, 4, 0, 35, 45, -35, 28, 0, -60),
        (-8, -30, 14, 0, 105, 20, -35, 2, 0, -138),
        (0, -58, 24, -15, 135, -25, -115, 0, 0, -85),
        (0, -22, 32, -10, 25, -10, -160, -3, 0, -15),
        (-3, -4, 8, 0, 4, 40, -168, -3, 0, -5),
    )
    floating: tuple[Degrees, ...] = (-8, -18, 10, 0, 30, 35, -120, 35, 0, -40)  # the pose at no amplitude


@dataclass(frozen=True)
class SwimmingParameters:
    observations: tuple[str, ...] = (  # in order, from those of `Swimmers.observe`
        "velocities",
        "wanted speed",
        "bearing",
        "turning",
        "up",
        "spin",
        "height",
        "clock",
        "amplitude",
        "offsets",
        "pose error",
    )
    surface: Positive = 2.0  # metres over the floor
    depth: Positive = 0.5  # metres that the centre of mass keeps under it
    top_speed: Positive = 0.8  # m/s
    action_scale: Positive = 0.35  # radians, which the rewards measure offsets in
    action_gain: Positive = 1.4  # times that, for an action of one
    action_filter: Share = 0.3  # of a change of action, that is taken at once
    straight_asymmetry: Share = 0.2  # of the difference between left and right actions, that is kept when not turning
    turning_gain: Positive = 2.5  # "turning" is the tanh of this times the bearing in radians
    bearing_bias: Positive = 0.02  # m/s ahead, so that a stop has a bearing of zero
    course_strokes: Positive = 0.5  # the time constant of the averaged velocity
    water: WaterParameters = field(default_factory=WaterParameters)
    stroke: StrokeParameters = field(default_factory=StrokeParameters)
