"""Fitting a clip to the simulated body where it raises its arms, or rests on more than its feet."""

import itertools
from collections.abc import Sequence

import numpy as np
from scipy.ndimage import binary_opening, gaussian_filter1d

from mocap.base import rotations as rot
from mocap.base.arrays import Floats
from mocap.clip import FPS, GRAVITY
from mocap.pose import Pose
from physanim.humanoid.body import ARMS, CHEST, FOREARMS, PART_OF, Body
from physanim.humanoid.geometry import links_of
from physanim.humanoid.state import StateEncoder

CONTINUITY = 1.2  # what a radian's change between frames costs, against an error of a radian in a bone's direction
CENTRING = 0.02  # and a radian from hanging
ITERATIONS = 3  # in each frame
FLIGHT = 0.6  # of gravity: a centre of mass that falls faster than this has no support
AIRBORNE = 0.02  # leg lengths of clearance
SHORTEST_FLIGHT = 6  # frames
SMOOTHING = 2.5  # frames
_ARM_ANGLES = np.array([np.flatnonzero(np.isin(PART_OF, parts)) for parts in zip(ARMS, FOREARMS, strict=True)])
_NUDGES = 1e-5 * np.eye(5, 4, -1)  # none, and then one of each angle


def fitted(body: Body, takes: Sequence[Pose], continuity: float = CONTINUITY) -> list[Floats]:
    """For each take, coordinates whose arms move without a jump, and that touch the ground unless in flight."""
    return [grounded(body, take) for take in with_continuous_arms(body, takes, continuity)]


def with_continuous_arms(
    body: Body, takes: Sequence[Pose], continuity: float = CONTINUITY, centring: float = CENTRING
) -> list[Floats]:
    """For each take, coordinates in which neither the arms' angles nor the pelvis's quaternion jump."""
    lengths = np.array([len(poses) for poses in takes])
    coordinates = np.concatenate([body.coordinates(poses) for poses in takes])
    chest = rot.inverse(body.linkage.rotations(coordinates)[:, CHEST])
    joints = [[arm.upper, arm.lower, arm.end] for arm in body.skeleton.roles.arms]
    bones = np.concatenate([np.diff(poses.positions[:, joints], axis=2) for poses in takes])
    wanted = rot.rotate(chest[:, None, None], rot.unit(bones))
    # Euler angles would spin half round as an arm passes the level, so each frame starts from the one before.
    starts = np.cumsum(lengths) - lengths
    angles = coordinates[starts][:, 7 + _ARM_ANGLES]
    ranges = body.ranges[_ARM_ANGLES]
    for frame in range(lengths.max()):
        going = lengths > frame
        rows = starts[going] + frame
        before = angles[going]
        for _ in range(ITERATIONS):
            angles[going] = _arms_towards(wanted[rows], angles[going], before, ranges, continuity, centring)
        coordinates[rows[:, None, None], 7 + _ARM_ANGLES] = angles[going]
    return [np.c_[take[:, :3], rot.continuous(take[:, 3:7]), take[:, 7:]] for take in np.split(coordinates, starts[1:])]


def grounded(body: Body, coordinates: Floats, flights: Sequence[tuple[int, int]] = ()) -> Floats:
    """Lowered onto whatever bears them, except where they fall freely, or between the frames that `flights` pair."""
    heights = StateEncoder(body).points(coordinates)[:, -1, 1]
    falling = gaussian_filter1d(np.gradient(np.gradient(heights)), SMOOTHING) * FPS**2 < -FLIGHT * GRAVITY
    gaps = clearance(body, coordinates)
    in_flight = binary_opening(falling & (gaps > AIRBORNE * body.length), np.ones(SHORTEST_FLIGHT))
    for take_off, touchdown in flights:
        in_flight[take_off + 1 : touchdown] = True
    supported = np.flatnonzero(~in_flight | (gaps == gaps.min()))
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


def _arms_towards(
    wanted: Floats, angles: Floats, before: Floats, ranges: Floats, continuity: float, centring: float
) -> Floats:
    """A Gauss-Newton step from `angles` (..., 4), that points each arm's two bones (..., 2, 3) the `wanted` ways."""
    tried = np.moveaxis(angles[..., None, :] + _NUDGES, -1, 0)
    (sx, sz, sy, bend_sine), (cx, cz, cy, bend_cosine) = np.sin(tried), np.cos(tried)
    upper = np.array([sz, -cx * cz, -sx * cz])
    ahead = np.array([sy * cz, sy * cx * sz - cy * sx, sy * sx * sz + cy * cx])
    bones = np.moveaxis(np.concatenate([upper, bend_cosine * upper - bend_sine * ahead]), 0, -1)
    slopes = (bones[..., 1:, :] - bones[..., :1, :]) / _NUDGES.max()
    errors = wanted.reshape(*angles.shape[:-1], 6, 1) - bones[..., 0, :, None]
    descent = (slopes @ errors)[..., 0] - centring**2 * angles - continuity**2 * (angles - before)
    free = np.where(descent > 0, angles < ranges[..., 1], angles > ranges[..., 0])[..., None]
    curvature = (slopes * free) @ (slopes * free).swapaxes(-1, -2) + (continuity**2 + centring**2) * np.eye(4)
    step = np.linalg.solve(curvature, descent[..., None] * free)[..., 0]
    return np.clip(angles + step, ranges[..., 0], ranges[..., 1])
