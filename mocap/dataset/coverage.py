"""How much stepping a data set holds at each speed and turn rate, and what it would gain most from."""

from itertools import pairwise

import numpy as np

from mocap.base.arrays import Floats
from mocap.base.series import speed
from mocap.clip import FPS, STEPPING, Clip, DataSet, Gait
from mocap.root_motion import facing, root_motion

SPEEDS = np.array([0, 0.5, 1, 1.5, 2, 3, 4, np.inf])  # m/s
TURNS = np.array([0, 20, 45, 90, 150, np.inf])  # degrees a second
ENOUGH = 3  # seconds: a few strides, which mirroring doubles
GRIP = 4  # m/s² sideways; to turn harder than this, a runner first brakes
FEWEST_STARTS = 3
LONGEST_STRIDE = 2.0  # seconds


def coverage(data: DataSet) -> Floats:
    """(speeds, turns): the seconds of stepping between each two of SPEEDS and of TURNS, before mirroring."""
    seconds = np.zeros((len(SPEEDS) - 1, len(TURNS) - 1))
    for clip in data.originals:
        place, _ = root_motion(data.skeleton.roles, clip.poses)
        stepping, turning = np.isin(clip.labels.gait, STEPPING), np.degrees(np.abs(_turn_rates(clip)))
        seconds += np.histogram2d(speed(place, FPS)[stepping], turning[stepping], (SPEEDS, TURNS))[0] / FPS
    return seconds


def _turn_rates(clip: Clip) -> Floats:
    """(frames,) radians a second, each over the stride around it, in which the sway of the pelvis cancels."""
    frames, heading = np.arange(len(clip)), np.unwrap(facing(clip.skeleton.roles, clip.poses))
    cycles = np.unwrap(clip.labels.phase.astype(float), period=1)
    before, after = (np.interp(cycles + half, cycles, frames, np.nan, np.nan) for half in (-0.5, 0.5))
    strides = after - before
    known = np.isfinite(strides)
    strides = np.interp(frames, frames[known], strides[known]) if known.any() else np.full(len(clip), np.inf)
    strides = np.clip(strides, 1, min(LONGEST_STRIDE * FPS, len(clip) - 1))
    starts = np.clip(frames - strides / 2, 0, len(clip) - 1 - strides)
    return (np.interp(starts + strides, frames, heading) - np.interp(starts, frames, heading)) / strides * FPS


def _manoeuvres(data: DataSet) -> list[str]:
    starts = stops = sideways = backwards = 0
    for clip in data.originals:
        place, heading = root_motion(data.skeleton.roles, clip.poses)
        stepping, standing = np.isin(clip.labels.gait, STEPPING), clip.labels.gait == Gait.STAND
        starts, stops = starts + (standing[:-1] & stepping[1:]).sum(), stops + (stepping[:-1] & standing[1:]).sum()
        ahead = np.cos(np.arctan2(*np.gradient(place, axis=0).T) - heading)[stepping & (speed(place, FPS) > 0.3)]
        sideways, backwards = sideways + (np.abs(ahead) < 0.5).sum(), backwards + (ahead < -0.7).sum()
    lacking = {
        "Starts from a stand": starts < FEWEST_STARTS,
        "Stops to a stand": stops < FEWEST_STARTS,
        "Stepping sideways": sideways < ENOUGH * FPS and len(data.skeleton.roles.legs) == 2,
        "Stepping backwards": backwards < ENOUGH * FPS,
    }
    return [name for name, lacks in lacking.items() if lacks]


def lacking_loops(data: DataSet) -> list[str]:
    """What a pack would gain from. Its starts, stops and turns are made from its loops."""
    loops = [(Gait(clip.labels.gait[0]), clip.loop) for clip in data.clips if clip.loop]
    ahead = [loop.velocity[1] / loop.speed for gait, loop in loops if gait in STEPPING and loop.speed]
    gaits = {gait for gait, _ in loops}
    lacking = {
        "An idle": Gait.STAND not in gaits,
        "A walk": Gait.WALK not in gaits,
        "A run": not gaits & (set(STEPPING) - {Gait.WALK}),
        "Stepping backwards, which is now the forward loop in reverse": min(ahead, default=0) > -0.7,
        "Stepping sideways, which is now made by turning the legs": len(data.skeleton.roles.legs) == 2
        and all(abs(each) > 0.5 for each in ahead),
    }
    return [name for name, lacks in lacking.items() if lacks]


def gaps(data: DataSet, seconds: Floats) -> list[str]:
    """What to capture next, given the set's `coverage`. It asks for no sprints, spins or skids."""
    lines = []
    for row, (slow, fast) in enumerate(pairwise(SPEEDS[:-1])):
        thin = np.flatnonzero((seconds[row, :-1] < ENOUGH) & (fast * np.radians(TURNS[:-2]) <= GRIP))
        ways = [f"turning {TURNS[each]:g} to {TURNS[each + 1]:g}°/s" if each else "straight" for each in thin]
        lines += [f"At {slow:g} to {fast:g} m/s: {', '.join(ways)}"] * bool(ways)
    return _manoeuvres(data) + lines
