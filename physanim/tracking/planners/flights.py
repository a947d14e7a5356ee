"""Making a clip's flights physically possible, as no policy can learn one that is not.

Keyed, edited and retargeted clips leap too high, fall too fast, and spin faster in the air with nothing to push on.
"""

from itertools import pairwise

import numpy as np
from scipy.interpolate import CubicHermiteSpline, PchipInterpolator
from scipy.optimize import least_squares

from mocap.base import rotations as rot
from mocap.base.arrays import Floats
from mocap.base.series import smooth, spans, speed
from mocap.clip import FPS, GRAVITY
from physanim.humanoid.body import Body
from physanim.humanoid.geometry import capsules
from physanim.humanoid.state import StateEncoder

from .fitting import AIRBORNE, FLIGHT, clearance, grounded

LOWEST_FLIGHT = 0.2  # leg lengths of clearance; less may be an error of the capture
LOWEST_FLOATING = 0.6  # and of one that falls too slowly; with less it rests on its fingers, or on a step
LONGEST_FLIGHT = 2 * FPS  # frames
HIGHEST_RISE = 0.55  # leg lengths of the centre of mass after take-off: about what the legs' torque limits allow
HARDEST_LANDING = 2.5  # of gravity: the upward acceleration in a landing that is kept as it is
LANDING_FRAMES = FPS  # from touchdown, that are replaced in a harder landing
STOPPED = 0.5  # m/s after those; a body that is faster runs on, and needs its steps
SINKING_FRAMES = 8  # from touchdown to the deepest crouch
TOUCHDOWN_WEIGHT = 30  # of the pelvis's rotation in the last frame of a flight, against that in any other

Flight = tuple[int, int]  # the last frame on the ground before it, and the first after


def with_possible_flights(body: Body, coordinates: Floats) -> tuple[Floats, Floats]:
    """The coordinates on the ground or in free flight, and for each new frame its time in the old frames."""
    flights = _flights(body, coordinates)
    clock = np.r_[0, np.cumsum(_stretches(body, coordinates, flights))]
    times = np.interp(np.arange(int(clock[-1]) + 1), clock, np.arange(len(clock)))
    flights = [(round(clock[a]), min(round(clock[b]), len(times) - 1)) for a, b in flights]
    coordinates = PchipInterpolator(np.arange(len(clock)), coordinates)(times)
    coordinates[:, 3:7] = rot.unit(coordinates[:, 3:7])
    for (_, touchdown), (following, _) in pairwise([*flights, (len(times), 0)]):
        if touchdown + LANDING_FRAMES < following:  # a rebound into the next flight must stay
            coordinates = _bearable_landing(body, coordinates, touchdown)
    coordinates = grounded(body, coordinates, flights)
    for a, b in flights:
        coordinates[a : b + 1] = _free_flight(body, coordinates[a : b + 1])
    return coordinates, times


def _centres(body: Body, coordinates: Floats) -> Floats:
    return StateEncoder(body).points(coordinates)[:, -1]


def _flights(body: Body, coordinates: Floats) -> list[Flight]:
    gaps = clearance(body, coordinates)
    gaps = (gaps - np.quantile(gaps, 0.25)) / body.length
    heights = _centres(body, coordinates)[:, 1]
    found = []
    for start, stop in spans(gaps > AIRBORNE):
        if 0 < start < stop < min(len(gaps), start + LONGEST_FLIGHT):
            frames = np.arange(start - 1, stop + 1)
            falling = -2 * np.polyfit(frames / FPS, heights[frames], 2)[0] / GRAVITY
            if gaps[frames].max() > (LOWEST_FLIGHT if falling > FLIGHT else LOWEST_FLOATING):
                found.append((start - 1, stop))
    return found


def _stretches(body: Body, coordinates: Floats, flights: list[Flight]) -> Floats:
    """(frames - 1,): how many new frames each step from one frame to the next takes.

    A flight takes the time that gravity gives it. The rest is slowed until no take-off is faster than its rise needs.
    """
    heights = _centres(body, coordinates)[:, 1]
    climbs = np.gradient(heights) * FPS
    stretches = np.ones(len(heights) - 1)
    durations = []
    for a, b in flights:
        rise = min(heights[a : b + 1].max() - heights[a], HIGHEST_RISE * body.length)
        up, down = np.sqrt(2 * GRAVITY * np.maximum([rise, heights[a] + rise - heights[b]], 0))
        stretches = np.maximum(stretches, climbs[a : a + 2].mean() / max(up, 1))
        durations.append(max((up + down) / GRAVITY * FPS, 2))
    for (a, b), frames in zip(flights, durations, strict=True):
        stretches[a:b] = frames / (b - a)
    return stretches


def _bearable_landing(body: Body, coordinates: Floats, touchdown: int) -> Floats:
    """A stop that is too hard for the legs becomes a balanced crouch and an even rise, on planted feet."""
    frames = np.arange(touchdown, touchdown + LANDING_FRAMES + 1)
    centres = _centres(body, coordinates)
    heights = centres[:, 1]
    loads = np.gradient(np.gradient(smooth(heights, 2))) * FPS**2 / GRAVITY
    if loads[frames].max() < HARDEST_LANDING or speed(centres, FPS)[frames[-1]] > STOPPED:
        return coordinates
    encoder = StateEncoder(body)
    keys = coordinates[frames[[0, int(heights[frames[: 2 * SINKING_FRAMES]].argmin()), -1]]]
    (crouch,) = encoder.points(keys[1:2])
    keys[1, 3:7] = rot.multiply(rot.between(rot.unit(crouch[-1] - crouch[:4].mean(axis=0)), rot.UP), keys[1, 3:7])
    landed = coordinates.copy()
    slopes = np.outer([2 / SINKING_FRAMES, 0, 0], keys[1] - keys[0])
    landed[frames] = CubicHermiteSpline(frames[[0, SINKING_FRAMES, -1]], keys, slopes)(frames)
    landed[:, 3:7] = rot.unit(landed[:, 3:7])
    toes = encoder.points(landed[frames])[:, 1:4:2, ::2].mean(axis=1)
    landed[touchdown:, :3:2] += np.pad(toes[0] - toes, [(0, len(landed) - frames[-1] - 1), (0, 0)], "edge")
    first, last = clearance(body, coordinates[frames[[0, -1]]])
    landed[frames, 1] += np.linspace(first, last, len(frames)) - clearance(body, landed[frames])
    return landed


def _free_flight(body: Body, coordinates: Floats) -> Floats:
    """The same angles and the same ends, with a ballistic centre of mass and a constant angular momentum."""
    times = np.arange(len(coordinates))[:, None] / FPS
    shares = times / times[-1]
    first, last = _centres(body, coordinates[[0, -1]])
    path = first + (last - first) * shares + GRAVITY / 2 * times * (times[-1] - times) * rot.UP
    inertias, swings = _inertias(body, coordinates)
    wanted = coordinates[:, 3:7]

    def rotations(momentum: Floats) -> Floats:
        found = [wanted[0]]
        for inertia, swing in zip(inertias, swings, strict=True):
            turn = np.zeros(3)
            for _ in range(2):  # the second finds the momentum in the pelvis's frame half way through the step
                middle = rot.multiply(found[-1], rot.from_vector(turn / 2))
                turn = np.linalg.solve(inertia, rot.rotate(rot.inverse(middle), momentum) - swing) / FPS
            found.append(rot.multiply(found[-1], rot.from_vector(turn)))
        return np.array(found)

    def misses(momentum: Floats) -> Floats:
        return rot.to_vector(rot.multiply(wanted, rot.inverse(rotations(momentum))))

    spins = rot.to_vector(rot.multiply(rot.inverse(wanted[:-1]), wanted[1:])) * FPS
    guess = rot.rotate(wanted[:-1], np.einsum("nij,nj->ni", inertias, spins) + swings).mean(axis=0)
    weights = np.where(shares == 1, TOUCHDOWN_WEIGHT, 1)
    momentum = guess + least_squares(lambda more: (weights * misses(guess + more)).ravel(), np.zeros(3)).x
    flown = coordinates.copy()
    flown[:, 3:7] = rot.multiply(rot.from_vector(shares * misses(momentum)[-1]), rotations(momentum))
    flown[:, :3] += path - _centres(body, flown)
    return flown


def _inertias(body: Body, coordinates: Floats) -> tuple[Floats, Floats]:
    """Between frames, in the pelvis's frame and about the centre of mass: the inertia (frames - 1, 3, 3), and the
    angular momentum of the limbs' own motion (frames - 1, 3).
    """
    parts, places, shares = [], [], []
    for part, start, end, radius, mass in capsules(body):
        # Six points have a cylinder's inertia. This one has the capsule's volume.
        axes = rot.to_matrix(rot.between(rot.UP, rot.unit(end - start))).T
        reach = np.array([[3**0.5 * radius], [np.linalg.norm(end - start) + 4 / 3 * radius], [3**0.5 * radius]]) / 2
        parts += [part] * 6
        places += [*((start + end) / 2 + np.r_[reach * axes, -reach * axes])]
        shares += [mass / 6] * 6
    masses = np.array(shares)
    held = np.c_[np.tile([0, 0, 0, *rot.IDENTITY], (len(coordinates), 1)), coordinates[:, 7:]]
    points = body.linkage.points(held, body.linkage.point_table(parts, np.array(places)))
    points -= np.average(points, 1, masses, keepdims=True)
    middles, velocities = (points[1:] + points[:-1]) / 2, np.diff(points, axis=0) * FPS
    moments = np.einsum("p,npi,npj->nij", masses, middles, middles)
    inertias = np.einsum("nii,jk->njk", moments, np.eye(3)) - moments
    return inertias, np.einsum("p,npi->ni", masses, np.cross(middles, velocities))
