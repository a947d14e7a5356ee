"""How much stepping a data set holds at each speed and turn rate, and what it would gain most from."""

from itertools import pairwise

import numpy as np

from mocap.base.arrays import Floats
from mocap.base.series import speed
from mocap.clip import FPS, STEPPING, DataSet, Gait
from mocap.root_motion import root_motion

SPEEDS = np.array([0, 0.5, 1, 1.5, 2, 3, 4, np.inf])  # m/s
TURNS = np.array([0, 20, 45, 90, 150, np.inf])  # degrees a second
ENOUGH = 3  # seconds: a few strides, which mirroring doubles
GRIP = 4  # m/s² sideways; to turn harder than this, a runner first brakes
FEWEST_STARTS = 3


def coverage(data: DataSet) -> Floats:
    """(speeds, turns): the seconds of stepping between each two of SPEEDS and of TURNS, before mirroring."""
    seconds = np.zeros((len(SPEEDS) - 1, len(TURNS) - 1))
    for clip in data.originals:
        place, heading = root_motion(data.skeleton.roles, clip.poses)
        stepping, turning = np.isin(clip.labels.gait, STEPPING), np.degrees(np.abs(np.gradient(heading))) * FPS
        seconds += np.histogram2d(speed(place, FPS)[stepping], turning[stepping], (SPEEDS, TURNS))[0] / FPS
    return seconds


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


def gaps(data: DataSet, seconds: Floats) -> list[str]:
    """What to capture next, given the set's `coverage`. It asks for no sprints, spins or skids."""
    lines = []
    for row, (slow, fast) in enumerate(pairwise(SPEEDS[:-1])):
        thin = np.flatnonzero((seconds[row, :-1] < ENOUGH) & (fast * np.radians(TURNS[:-2]) <= GRIP))
        ways = [f"turning {TURNS[each]:g} to {TURNS[each + 1]:g}°/s" if each else "straight" for each in thin]
        lines += [f"At {slow:g} to {fast:g} m/s: {', '.join(ways)}"] * bool(ways)
    return _manoeuvres(data) + lines
