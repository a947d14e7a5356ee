"""What a data set lets a character do, and the augmentation that teaches it."""

from dataclasses import replace

import numpy as np

from locomotion.features.encoder import Encoder
from locomotion.features.layout import FeatureLayout
from locomotion.trajectory import SLOWEST, TrajectoryParameters
from mocap.base.errors import UnfitData
from mocap.clip import FPS, GRAVITY, STEPPING, DataSet, Gait

from .directions import with_all_directions
from .encoded_frames import EncodedFrames
from .jumping import JumpTiming
from .postures import find_postures
from .step_library import StepLibrary, build_library
from .step_selection import StepSelector
from .synthesis import Augmentation

FEWEST_STEPS = 4  # with their mirror images
FASTEST_STEPS, OVERSPEED = 8, 1.15  # the top speed is so many times that of the slowest of so many fastest steps
TOP_FROUDES = (0.55, 2.0)  # but within these
LOOP_OVERSPEED = 1.5
FASTEST_WALK_FROUDE = 0.7  # where people break into a run
RESPONSE = 0.28  # seconds: the velocity's lag, to which the next three belong
FACING_LAG = 0.47
ACCELERATION, CORNERING = 6.5, 8.0  # m/s²; the captured people stay under 0.62 g
MOST_ACCELERATION = 15.0
PIVOTING = 2.4  # m/s of `pivot_speed`, for each metre from the hind feet to the front ones
SIDE_FROUDES = {2: 0.65, 4: 0.3}  # the fastest sideways or backwards; any faster, an animal's made-up steps slide
WARPED_FROUDE = 1.2  # the same for a keyed run that is turned sideways
# The speeds that a player asks for, as Froude numbers: shares of sqrt(gravity * leg length). People walk at 0.45.
ASKED_FROUDES = (0.04, 0.22, 0.33, 0.42, 0.48, 0.6, 0.9, 1.08, 1.25)
AROUND_LOOPS = (0.75, 0.93, 1.05)  # and as shares of each loop's own
LEAN_GAIN, AVERAGED_LEAN_GAIN = 1.05, 1.13  # planting takes a little of a lean away, and a network's averaging more


def _speed_limits(data: DataSet, steps: StepLibrary, unit: float) -> tuple[float, float]:
    """The top speed, and that sideways. `unit` is the speed whose Froude number is 1."""
    legs, speeds = len(data.skeleton.roles.legs), np.hypot(*steps.velocity.T)
    captured = np.sort(np.r_[0, speeds[~steps.keyed]])
    fastest = captured[-min(max(len(captured) - 1, 1), FASTEST_STEPS)]
    top = float(np.clip(OVERSPEED * fastest, *np.multiply(TOP_FROUDES, unit)))
    side = SIDE_FROUDES[legs] * unit
    for clip in data.clips:
        if clip.loop and clip.labels.gait[0] in STEPPING:
            top = max(top, LOOP_OVERSPEED * clip.loop.speed)
            forward = clip.loop.velocity[1] > 0.9 * clip.loop.speed
            warped = min(clip.loop.speed, WARPED_FROUDE * unit) * (legs == 2)
            side = max(side, warped if forward else OVERSPEED * clip.loop.speed)
    return top, min(top, side)


def _with_walks_limited(steps: StepLibrary, unit: float) -> StepLibrary:
    """Captured walks give way at a person's own limit, in the styles that have a captured run.

    A walk that is stretched past it overlaps the run, and a network that is shown both may never leave the walk.
    """
    runners = steps.style[(steps.gait == Gait.RUN) & ~steps.keyed]
    bands = steps.speed_bands.copy()
    bands[(steps.gait == Gait.WALK) & ~steps.keyed & np.isin(steps.style, runners), 1] = FASTEST_WALK_FROUDE * unit
    return replace(steps, speed_bands=bands)


def _loop_speeds(data: DataSet) -> list[tuple[float, str]]:
    """Of the default style's forward loops, with their gaits, the slowest first."""
    return sorted(
        (clip.loop.speed, Gait(clip.labels.gait[0]).name.lower())
        for clip in data.clips
        if clip.loop and clip.loop.velocity[1] > 0.9 * clip.loop.speed and clip.style == data.styles[0]
    )


def _asked_speeds(loops: list[tuple[float, str]], unit: float, top: float) -> tuple[float, ...]:
    speeds = [froude * unit for froude in ASKED_FROUDES]
    if own := [speed for speed, gait in loops if gait != "crouch"]:
        speeds = sorted([speeds[0], own[0] / 2, *np.outer(own, AROUND_LOOPS).ravel().tolist()])
    return (*(speed for speed in speeds if speed < top), top)


def prepare_augmentation(
    data: DataSet, lead_by_side: bool, response: float | None = None, lively: bool = True
) -> Augmentation:
    """`response` is the velocity's lag in seconds. The other lags and the limits on acceleration go with it.

    `lively` is for a network, which gives the average of what it sees. It favours most swing, and one gait at each
    speed, and adds variety to the strides.
    """
    table = EncodedFrames(with_all_directions(data))
    steps = build_library(table)
    steps = replace(steps, low_amplitude_cost=steps.low_amplitude_cost * lively)
    recorded = np.repeat(
        steps.gait, (steps.size == 1) * np.where(steps.keyed, FEWEST_STEPS, 1 + table.sided[steps.start])
    )
    recorded = recorded[recorded != Gait.CROUCH]
    if len(recorded) < FEWEST_STEPS:
        raise UnfitData(f"holds {len(recorded) // 2} whole steps of walking or running; training needs at least 2")
    postures, jump = find_postures(table, lively), JumpTiming.of(data.skeleton)
    layout = FeatureLayout(
        jump_seconds=jump.seconds,
        push_seconds=jump.push / FPS,
        stride_periods=postures.stride_periods,
        idle_periods=postures.idle_periods,
        idle_phases=postures.idle_phases,
    )
    layout = replace(layout, mark_seconds=jump.seconds / (layout.jump_marks + 1))
    gaits = [int(gait) for gait in STEPPING if (recorded == gait).sum() >= FEWEST_STEPS]
    gaits = gaits * (len(gaits) > 1) + [int(Gait.CROUCH)] * bool(postures.crouch.any())
    unit, loops = float(np.sqrt(GRAVITY * data.skeleton.leg_length)), _loop_speeds(data)
    if lively and len(data.skeleton.roles.legs) == 2:
        steps = _with_walks_limited(steps, unit)
    slowness = (response or RESPONSE) / RESPONSE
    acceleration = min(ACCELERATION / slowness, MOST_ACCELERATION)
    top, side = _speed_limits(data, steps, unit)
    trajectory = TrajectoryParameters(
        RESPONSE * slowness,
        FACING_LAG * slowness,
        top,
        side,
        acceleration=acceleration,
        cornering=acceleration * CORNERING / ACCELERATION,
        pivot_speed=SLOWEST + PIVOTING * float(np.ptp(data.skeleton.rest.positions[table.legs.ankles, 2])),
    )
    gait_speeds = {gait: speed for speed, gait in reversed(loops)}
    encoder = Encoder(data.skeleton, tuple(gaits), True, trajectory, layout, table.styles, gait_speeds)
    pace = np.where(np.isin(table.gait, STEPPING), table.froude * unit, np.nan)
    own_speeds = {
        name: float(np.nanmedian(pace[table.style == style])) for style, name in enumerate(table.styles) if name
    }
    selector = StepSelector(table, steps, postures, lead_by_side)
    gain = AVERAGED_LEAN_GAIN if lively else LEAN_GAIN
    return Augmentation(table, encoder, postures, selector, _asked_speeds(loops, unit, top), own_speeds, gain)
