"""The reference for getting up: a roll on to the front, which is drawn as key poses, and a rise, learned from clips."""

from collections.abc import Sequence

import numpy as np
from scipy.interpolate import PchipInterpolator
from scipy.ndimage import gaussian_filter1d

from mocap.base import rotations as rot
from mocap.base.arrays import Bools, Floats, Ints
from mocap.base.errors import FootworkError
from mocap.clip import FPS, Clip
from physanim.humanoid.body import Body
from physanim.humanoid.state import StateEncoder, mirrored
from physanim.tracking.parameters import GetUpParameters

from .fitting import SMOOTHING, clearance, fitted
from .reference import ReferenceMotion, joined
from .skills import standing

BASES = 16  # of the movement primitive
RIDGE = 1e-3
SETTLED = 0.05  # of a clip's rise, within which it has not begun or is done
CROSS_FADE = 18  # frames
LYING, STANDING = 0.5, 1.3  # leg lengths, that the head is under and over
STAND_FRAMES = FPS  # that the reference stands for at its end


def _basis(frames: int, bases: int) -> Floats:
    """(frames, bases): Gaussians of the time, which sum to one."""
    bells = np.exp(-np.square(np.linspace(0, bases - 1, frames)[:, None] - np.arange(bases)))
    return bells / bells.sum(axis=1, keepdims=True)


def _turned(coordinates: Floats, angle: float) -> Floats:
    turn = rot.about_y(np.array(angle))
    return np.c_[
        rot.turn(coordinates[:, :3], np.array(angle)), rot.multiply(turn, coordinates[:, 3:7]), coordinates[:, 7:]
    ]


def _rising_part(body: Body, clip: Clip) -> tuple[Floats, Floats]:
    """From where the head leaves its lowest to where it is next highest, facing +Z; and the head's heights."""
    encoder = StateEncoder(body)
    heads = encoder.points(body.coordinates(clip.poses))[:, 6, 1]
    lowest = int(heads.argmin())
    shares = (heads - heads[lowest]) / (np.ptp(heads[lowest:]) + 1e-9)
    stop = lowest + int((shares[lowest:] > 1 - SETTLED).argmax())
    start = int(np.flatnonzero(shares[: stop + 1] < SETTLED)[-1])
    if heads[stop] - heads[start] < 0.2 * body.length:
        raise FootworkError(f"its clip {clip.name} does not rise, so it cannot show how to get up")
    frames = slice(max(start - CROSS_FADE // 2, 0), stop + CROSS_FADE // 2)
    (coordinates,) = fitted(body, [clip.poses[frames]])
    x, _, z = rot.to_matrix(coordinates[:, 3:7])[..., 0].mean(axis=0)
    return _turned(coordinates, -np.arctan2(-z, x)), heads[frames] / body.length


def _cross_faded(body: Body, first: Floats, second: Floats) -> Floats:
    """One and then the other, with the feet kept where they are."""
    feet = StateEncoder(body).points(np.array([first[-CROSS_FADE // 2], second[CROSS_FADE // 2]]))[:, :4].mean(axis=1)
    second = second.copy()
    second[:, :3:2] += (feet[0] - feet[1])[::2]
    second[:, 3:7] *= np.sign(first[-1, 3:7] @ second[0, 3:7])
    shares = np.linspace(0, 1, CROSS_FADE)[:, None]
    both = first[-CROSS_FADE:] + shares**2 * (3 - 2 * shares) * (second[:CROSS_FADE] - first[-CROSS_FADE:])
    return np.r_[first[:-CROSS_FADE], both, second[CROSS_FADE:]]


def learned_rise(body: Body, clips: Sequence[Clip]) -> Floats:
    """A movement primitive: the weights (BASES, coordinates) of radial basis functions, from lying to standing."""
    parts = sorted((_rising_part(body, clip) for clip in clips), key=lambda part: part[1][0])
    path = parts[0][0]
    if parts[0][1][0] > LYING or rot.to_matrix(path[0, 3:7])[1, 2] > 0 or parts[-1][1][-1] < STANDING:
        raise FootworkError("the clips to get up by must together rise from lying face down to standing")
    for following in [*(part for part, _ in parts[1:]), np.tile(standing(body), (CROSS_FADE, 1))]:
        path = _cross_faded(body, path, following)
    path[:, :3:2] -= path[0, :3:2]
    basis = _basis(len(path), BASES)
    mean = path.mean(axis=0)
    return mean + np.linalg.solve(basis.T @ basis + RIDGE * np.eye(BASES), basis.T @ (path - mean))


class GetUpTakes:
    """Its `reference` is a take that rolls from the back by way of the right side, and then its mirror image."""

    def __init__(self, body: Body, rise: Floats, parameters: GetUpParameters) -> None:
        rolling, reaching, rising = (round(FPS * each * body.size**0.5) for each in parameters.seconds)
        path = _basis(rising, len(rise)) @ rise
        path[:, 3:7] = rot.unit(path[:, 3:7])
        self._rolls = np.pi * np.maximum(1 - np.arange(rolling + reaching) / rolling, 0)
        roll = np.tile(path[0], (len(self._rolls), 1))
        roll[:, 0] -= parameters.roll_radius * body.length * self._rolls
        roll[:, 3:7] = rot.multiply(rot.from_vector(np.outer(self._rolls, [0, 0, 1])), path[0, 3:7])
        times = [*np.linspace(0, rolling, len(parameters.roll_poses)), len(roll)]
        roll[:, 7:] = PchipInterpolator(times, [*np.radians(parameters.roll_poses), path[0, 7:]])(np.arange(len(roll)))
        path = np.r_[roll, path, np.tile(path[-1], (STAND_FRAMES, 1))]
        path[:, 1] -= gaussian_filter1d(clearance(body, path), SMOOTHING)

        heading = np.zeros(len(path) - 1)
        states = StateEncoder(body).encode_reference(path[:-1], path[1:], heading, heading)
        flags = np.zeros((2, len(states)), bool) ^ np.array([[False], [True]])
        remaining = np.arange(len(states))[::-1]
        self.reference = joined([ReferenceMotion(mirrored(states, each), each, remaining) for each in flags])
        self._standing = STAND_FRAMES - parameters.hand_over_frames

    def entry(self, coordinates: Floats) -> tuple[Ints, Floats]:
        """The frames at which fallen bodies join the reference, and the headings that it then has."""
        axes = rot.to_matrix(coordinates[:, 3:7])
        left, up, front = axes[..., 0], axes[..., 1], axes[..., 2]
        along = up - front * np.sign(front[:, 1:2]) * up[:, 1:2]  # the way that its head points once it lies flat
        roll = np.arctan2(left[:, 1], -front[:, 1])
        frames = np.abs(np.abs(roll[:, None]) - self._rolls).argmin(axis=1)
        return frames + (roll < 0) * (len(self.reference.states) // 2), np.arctan2(along[:, 0], along[:, 2])

    def done(self, frames: Ints) -> Bools:
        return self.reference.remaining[frames] <= self._standing
