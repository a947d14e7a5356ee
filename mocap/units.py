"""A file's unit and up axis, found from the body in it."""

import numpy as np

from . import rotations as rot
from .arrays import Floats
from .skeleton import Roles

UNITS = {"metres": 1, "centimetres": 0.01, "millimetres": 0.001, "inches": 0.0254, "CMU units": 0.056444}
RARE_UNITS = {"decimetres": 0.1, "feet": 0.3048}
USUAL_LEG = {2: 0.85, 4: 0.5}  # metres from hip to ankle, by the number of legs
SPREAD = {2: 1.4, 4: 2.0}  # how many times longer or shorter a real leg may be


def _leg_length(roles: Roles, positions: Floats) -> float:
    chains = [positions[:, leg.chain[leg.chain.index(leg.upper) : leg.chain.index(leg.end) + 1]] for leg in roles.legs]
    return float(np.median([np.linalg.norm(np.diff(chain, axis=1), axis=-1).sum(axis=1) for chain in chains]))


def find_unit(roles: Roles, positions: Floats) -> tuple[str, float]:
    """The unit's name and its size in metres: the common unit that makes the legs likeliest."""
    ideal = USUAL_LEG[len(roles.legs)] / _leg_length(roles, positions)
    for units in (UNITS, RARE_UNITS):
        name = min(units, key=lambda name: abs(np.log(units[name] / ideal)))
        if abs(np.log(units[name] / ideal)) < np.log(SPREAD[len(roles.legs)]):
            return name, units[name]
    return f"no common unit (scaled to a leg of {USUAL_LEG[len(roles.legs)]} m)", ideal


def find_up(roles: Roles, positions: Floats) -> tuple[str, Floats]:
    """The up axis's name, and the turn that takes it to +Y: the axis along which the hips are most above the feet.

    That misleads where the actor only lies or crawls. So an axis at whose zero the body rests throughout, as on a
    floor, goes first, unless the legs' axis has such a floor too.
    """
    hips, ankles = positions[:, [leg.upper for leg in roles.legs]], positions[:, [leg.end for leg in roles.legs]]
    up = rot.unit((hips - ankles).mean(axis=1)).mean(axis=0)
    axis, leg = int(np.abs(up).argmax()), _leg_length(roles, positions)
    sign = -1 if up[axis] < 0 else 1

    def has_floor(axis: int, sign: int, within: float) -> bool:
        low, high = np.percentile((sign * positions[:, roles.joints, axis]).min(axis=1), [10, 75]) / leg
        return bool(low > -0.1 and high < within and np.median(sign * hips[..., axis]) > 0.04 * leg)

    floors = [other for other in (1, 2) if other != axis and has_floor(other, 1, 0.18)]
    if floors and not has_floor(axis, sign, 0.1):
        axis, sign = floors[0], 1
    return "-" * (sign < 0) + "XYZ"[axis], rot.between(np.eye(3, dtype=np.float32)[axis] * sign, rot.UP)
