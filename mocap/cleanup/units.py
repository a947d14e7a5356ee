"""A file's unit and up axis, found from the body in it."""

import numpy as np

from mocap.base import rotations as rot
from mocap.base.arrays import Floats
from mocap.dataset.settings import UNITS
from mocap.skeleton import Roles

COMMON = {"m": "metres", "cm": "centimetres", "mm": "millimetres", "in": "inches", "cmu": "CMU units"}
RARE = {"dm": "decimetres", "ft": "feet"}
USUAL_LEG = {2: 0.85, 4: 0.5}  # metres from hip to ankle, by the number of legs
SPREAD = {2: 1.4, 4: 2.0}  # how many times longer or shorter a real leg may be
TAILED_SPREAD = 3.0  # likewise, for a body with a tail that no common unit makes a usual size
ADRIFT = 0.5  # leg lengths by which drift or a tilt may put a standing foot off the floor at zero


def leg_length(roles: Roles, positions: Floats) -> float:
    chains = [positions[:, leg.chain[leg.chain.index(leg.upper) : leg.chain.index(leg.end) + 1]] for leg in roles.legs]
    return float(np.median([np.linalg.norm(np.diff(chain, axis=1), axis=-1).sum(axis=1) for chain in chains]))


def find_unit(roles: Roles, positions: Floats, given: float | None = None) -> tuple[str, float]:
    """The unit's name and its size in metres: the common unit that makes the legs likeliest."""
    if given:
        return next((name for key, name in (COMMON | RARE).items() if UNITS[key] == given), f"{given:g} m"), given
    ideal = USUAL_LEG[len(roles.legs)] / leg_length(roles, positions)
    common = {key: name for key, name in COMMON.items() if key != "cmu" or len(roles.legs) == 2}  # CMU has only people
    tries = [(names, SPREAD[len(roles.legs)]) for names in (common, RARE)]
    for names, spread in tries + [({key: COMMON[key] for key in ("m", "cm")}, TAILED_SPREAD)] * bool(roles.tail):
        key = min(names, key=lambda key: abs(np.log(UNITS[key] / ideal)))
        if abs(np.log(UNITS[key] / ideal)) < np.log(spread):
            return names[key], UNITS[key]
    return f"no common unit (scaled to a leg of {USUAL_LEG[len(roles.legs)]} m; unit overrides that)", ideal


def _axis(axis: int, sign: int) -> tuple[str, Floats]:
    return "-" * (sign < 0) + "XYZ"[axis], rot.between(np.eye(3, dtype=np.float32)[axis] * sign, rot.UP)


def find_up(roles: Roles, positions: Floats, given: str | None = None) -> tuple[str, Floats]:
    """The up axis's name, and the turn that takes it to +Y: the axis along which the hips are most above the feet.

    That misleads where the actor only lies or crawls. So an axis at whose zero the body rests throughout, as on a
    floor, goes first, unless the legs' axis has such a floor too, or is Y and has one that drifts.
    """
    if given:
        return _axis("XYZ".index(given[-1]), -1 if given[0] == "-" else 1)
    hips, ankles = positions[:, [leg.upper for leg in roles.legs]], positions[:, [leg.end for leg in roles.legs]]
    up = rot.unit((hips - ankles).mean(axis=1)).mean(axis=0)
    axis, leg = int(np.abs(up).argmax()), leg_length(roles, positions)
    sign = -1 if up[axis] < 0 else 1

    def has_floor(axis: int, sign: int, within: float) -> bool:
        low, high = np.percentile((sign * positions[:, roles.joints, axis]).min(axis=1), [10, 75]) / leg
        return bool(low > -0.1 and high < within and np.median(sign * hips[..., axis]) > 0.04 * leg)

    floors = [other for other in (1, 2) if other != axis and has_floor(other, 1, 0.18)]
    adrift = (axis, sign) == (1, 1) and np.abs(ankles[..., 1].min(axis=1)).min() < ADRIFT * leg
    if floors and not has_floor(axis, sign, 0.1) and not adrift:
        axis, sign = floors[0], 1
    return _axis(axis, sign)
