"""Fitting a clip to the simulated body where it raises its arms, or rests on more than its feet."""

import itertools

import numpy as np
from scipy.ndimage import binary_opening, gaussian_filter1d
from scipy.optimize import least_squares

from mocap.base import rotations as rot
from mocap.base.arrays import Floats
from mocap.clip import FPS, GRAVITY
from mocap.pose import Pose
from physanim.humanoid.body import ARMS, CHEST, FOREARMS, PART_OF, Body
from physanim.humanoid.geometry import links_of
from physanim.humanoid.state import StateEncoder

CONTINUITY = 1.2  # what a radian's change between frames costs, against an error of a radian in a bone's direction
CENTRING = 0.02  # and a radian from hanging
FLIGHT = 0.6  # of gravity: a centre of mass that falls faster than this has no support
SHORTEST_FLIGHT = 6  # frames
SMOOTHING = 2.5  # frames


def fitted(body: Body, poses: Pose) -> Floats:
    """Coordinates whose arms move without a jump, and that touch the ground unless they are in flight."""
    coordinates = body.coordinates(poses)
    coordinates[:, 3:7] = rot.continuous(coordinates[:, 3:7])
    chest = rot.inverse(body.linkage.rotations(coordinates)[:, CHEST])
    for arm, parts in zip(body.skeleton.roles.arms, zip(ARMS, FOREARMS, strict=True), strict=True):
        bones = np.diff(poses.positions[:, [arm.upper, arm.lower, arm.end]], axis=1)
        angles = np.flatnonzero(np.isin(PART_OF, parts))
        wanted = rot.rotate(chest[:, None], rot.unit(bones))
        coordinates[:, 7 + angles] = _arm_angles(wanted, coordinates[0, 7 + angles], body.ranges[angles])

    heights = StateEncoder(body).points(coordinates)[:, -1, 1]
    falling = gaussian_filter1d(np.gradient(np.gradient(heights)), SMOOTHING) * FPS**2 < -FLIGHT * GRAVITY
    gaps = clearance(body, coordinates)
    in_flight = binary_opening(falling & (gaps > 0.02 * body.length), np.ones(SHORTEST_FLIGHT))
    supported = np.flatnonzero(~in_flight)
    coordinates[:, 1] -= gaussian_filter1d(np.interp(np.arange(len(gaps)), supported, gaps[supported]), SMOOTHING)
    return coordinates


def clearance(body: Body, coordinates: Floats) -> Floats:
    """(count,): the height of the lowest point that can touch the ground."""
    points = [
        (part, place, geom.radius)
        for part, link in enumerate(links_of(body))
        for geom in link.geoms
        if geom.ground is not None
        for place in ((geom.start, geom.end) if geom.radius else itertools.product(*np.c_[geom.start, geom.end]))
    ]
    parts, places, radii = zip(*points, strict=True)
    table = body.linkage.point_table(list(parts), np.array(places))
    return (body.linkage.points(coordinates, table)[..., 1] - radii).min(axis=1)


def _arm_angles(bones: Floats, first: Floats, ranges: Floats) -> Floats:
    """(frames, 4) that point an arm's two `bones` (frames, 2, 3) those ways from the chest.

    Euler angles would spin half round as the arm passes the level, so each frame starts from the one before.
    """

    def residuals(angles: Floats, wanted: Floats, before: Floats) -> Floats:
        (sx, sz, sy, bend_sine), (cx, cz, cy, bend_cosine) = np.sin(angles), np.cos(angles)
        upper = np.array([sz, -cx * cz, -sx * cz])
        ahead = np.array([sy * cz, sy * cx * sz - cy * sx, sy * sx * sz + cy * cx])
        errors = np.array([upper, bend_cosine * upper - bend_sine * ahead]) - wanted
        return np.concatenate([errors.ravel(), CONTINUITY * (angles - before), CENTRING * angles])

    found = [np.clip(first, *ranges.T)]
    for wanted in bones:
        found.append(least_squares(residuals, found[-1], bounds=ranges.T, args=(wanted, found[-1]), ftol=1e-4).x)
    return np.array(found[1:])
