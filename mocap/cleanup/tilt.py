"""A tilted world, as a camera that is not level gives. Footprints show its slope, and so does the body's balance."""

import numpy as np

from mocap.base import rotations as rot
from mocap.base.arrays import Bools, Floats
from mocap.base.series import smooth
from mocap.clip import FPS, GRAVITY, Gait, Labels
from mocap.labels.contacts import BEARING, STEEPEST_FLOOR, footprints, steadied, still_feet
from mocap.pose import Pose
from mocap.root_motion import back_line, facing
from mocap.skeleton import Roles, Skeleton

from .units import leg_length

MASS_HEIGHT = 0.22  # leg lengths from the hips along the back to a person's centre of mass
RUNNERS_LEAN = 0.018  # slope for each m/s, by which people seem ahead of their planted feet
LEAN_ERROR, RUNNERS_LEAN_ERROR = 0.02, 0.012  # as a slope: at rest, and more for each m/s
FOOTPRINT_ERROR = 0.012  # leg lengths
LEAST_LEAN = 0.055  # sideways, as a slope; on a level floor bodies lean by less
PLAIN = 0.9  # the share of a clip that must be standing or walking, for its lean to tell
LONG_STANCE = 0.3  # seconds, in which a steady rise shows
CLEAR_RISE = 0.025  # as a slope; toes that roll and bend seem to rise by less
STANCE_EDGE = 0.18  # of a stance at either end, in which the foot is landing or lifting
CONTRADICTION = 1.5  # lean errors between the footprints' slope and the body's


def _hips(roles: Roles, positions: Floats) -> Floats:
    return positions[:, [limb.upper for limb in roles.legs]].mean(axis=1)


def _feet(roles: Roles, positions: Floats) -> Floats:
    """(frames, legs, 2, 3): ankles and toes, which stand in for soles before the body is calibrated."""
    return positions[:, [[limb.end, limb.chain[-1]] for limb in roles.legs]]


def _lean(roles: Roles, positions: Floats, still: Bools, leg: float) -> tuple[Floats, float]:
    """The floor's rise along X and Z on which the body would be in balance, and the likely error of that."""
    body = _hips(roles, positions) + MASS_HEIGHT * leg * back_line(roles, positions) * (len(roles.legs) == 2)
    over = body[:, None] - _feet(roles, positions).mean(axis=2)
    if not (bearing := still & (over[..., 1] > BEARING * leg)).any():
        return np.zeros(2), np.inf
    up, velocity = over[bearing].mean(axis=0), np.gradient(smooth(body[:, ::2], 0.1 * FPS), axis=0) * FPS
    acceleration, travel = (velocity[-1] - velocity[0]) * FPS / len(body), velocity.mean(axis=0)
    slope = acceleration / GRAVITY + RUNNERS_LEAN * travel - up[::2] / up[1]
    return slope, LEAN_ERROR + RUNNERS_LEAN_ERROR * float(np.linalg.norm(travel))


def fitted_slope(prints: Floats, leg: float, prior: Floats, error: float) -> tuple[Floats, float]:
    """The slope of the plane through footprints (count, 3), and how far they lie from it. Where they leave the slope
    in doubt, as across a straight walk, it stays near a `prior` with that `error`.
    """
    prints, scatter = prints - prints.mean(axis=0), 0.0
    places, heights = prints[:, ::2], prints[:, 1] - prints[:, ::2] @ prior
    for _ in range(2):
        doubt = len(prints) * (scatter**2 + (FOOTPRINT_ERROR * leg) ** 2) / error**2  # their errors are not independent
        change = np.linalg.solve(places.T @ places + doubt * np.eye(2), places.T @ heights)
        scatter = float(np.std(heights - places @ change))
    return prior + change, scatter


def _without_rise(feet: Floats, stances: list[tuple[int, int, int]], prints: Floats) -> Floats:
    """Footprints less the steady rise that toes show while they are planted, as they would not on a slope."""
    rates = []
    for foot, start, stop in stances:
        if stop - start > LONG_STANCE * FPS:
            edge = int(STANCE_EDGE * (stop - start))
            frames = np.arange(start + edge, stop - edge)
            rates.append(np.polyfit(frames, feet[frames, foot, -1, 1], 1)[0])
    times = np.array([start + stop for _, start, stop in stances]) / 2
    return prints - np.outer(times * np.median(rates or [0]), rot.UP)


def levelling(roles: Roles, positions: Floats, jitter: float) -> Floats | None:
    """The turn that makes level a floor that is known to be flat, if it is tilted. Positions are in metres, at FPS.

    Footprints that rise as planted toes do, or under an upright body, show a drifting root, and no tilt.
    """
    leg, feet = leg_length(roles, positions), _feet(roles, positions)
    still = still_feet(steadied(feet, jitter * leg), _hips(roles, positions), leg, jitter)
    leaning, error = _lean(roles, positions, still, leg)
    if np.isinf(error):
        return None
    stances, prints = footprints(feet, still)
    slope, _ = fitted_slope(prints, leg, leaning, error)
    other, _ = fitted_slope(_without_rise(feet, stances, prints), leg, leaning, error)
    if np.linalg.norm(other - slope) > CLEAR_RISE:
        slope = other
    way = rot.unit(slope - leaning)
    if np.linalg.norm(slope - leaning) > max(CONTRADICTION * error, abs(float(leaning @ way))):
        slope = leaning - way * np.clip(leaning @ way, -error, error)
    if np.linalg.norm(slope) < STEEPEST_FLOOR:
        return None
    return rot.between(np.array([-slope[0], 1, -slope[1]], np.float32), rot.UP)


def leans_sideways(skeleton: Skeleton, poses: Pose, labels: Labels) -> bool:
    """Whether a plain walk is out of balance to one side, which is all that shows of a tilt across a straight path."""
    if np.isin(labels.gait, (Gait.STAND, Gait.WALK, Gait.PACE, Gait.TROT)).mean() < PLAIN:
        return False
    slope, _ = _lean(skeleton.roles, poses.positions, labels.contacts, skeleton.leg_length)
    left = rot.turn(np.array([1.0, 0]), facing(skeleton.roles, poses)).mean(axis=0)
    return bool(abs(slope @ left) > LEAST_LEAN)
