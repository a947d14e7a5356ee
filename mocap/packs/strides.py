"""The ground that a loop walks on: which way it moves and how fast, and when each foot is on it.

Keyed feet sink, hover, change speed within a stance and swing forward along the floor. So a foot is down while it moves
with the ground, and its height only confirms that.
"""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import label

from mocap.base.arrays import Bools, Floats
from mocap.clip import FPS, GRAVITY, Gait
from mocap.labels.gaits import four_legged_gait
from mocap.rig.kinematics.legs import Legs

from .cycles import Cycle
from .titles import STEPS, Title

# In leg lengths.
LEAST_STRIDE = 0.25  # that the feet move along the way and back, on average
LEAST_TRAVEL = 0.3  # of a cycle's root motion; less is a slip of the keys
LOWEST, DOWN = 0.04, 0.12  # over a foot's lowest: where it surely shows the ground's speed, and where it may be down
STANCE_SPEED = 0.35  # of the ground's, at which a low foot moves with it
LIFT_SHARE = 0.6  # of a foot's highest, over which it is not down however low that is
SNAP = np.radians(15)  # from one of the eight directions
CLEARLY = 0.02  # square leg lengths in the loop that a foot draws, seen from the side, for that to outvote its name
RUNNING_FROUDE, RUNNING_SUPPORT = 0.6, 0.85  # faster, and with fewer feet down on average, is a run
SKIMMING_SUPPORT = 0.7  # the same, for feet that never both leave the floor
WALKING_FROUDE = 0.5  # under which four legs that take turns are walking, in whatever order
TOGETHER = 0.2  # of a stride, between the stances of a pair of legs that bounds


@dataclass(frozen=True, eq=False)
class Stride:
    velocity: complex  # of the body in m/s, ahead and to the left
    contacts: Bools  # (frames, legs)
    floor: float
    bearing: float  # of its travel, before that was put on one of the eight directions
    evident: bool  # whether the root or the lift of the feet shows which way it goes
    borne: float  # the share of its time on the ground in which some foot is in a stance
    advance: float  # the share of its speed that the feet on the ground keep up: 1 in a walk, and 0 in a shuffle
    flight: float  # leg lengths by which all feet leave the floor
    steering: float  # radians between the ways that the first pair of feet and the last push, as in a turn

    @property
    def lags(self) -> Floats:
        """(pairs,): the share of a stride between the stances of a left foot and its right, up to a half."""
        contacts = self.contacts[: len(self.contacts) // self.strides]
        times = np.exp(2j * np.pi * np.arange(len(contacts)) / len(contacts)) @ contacts
        return np.abs(np.angle(times[::2] * times[1::2].conj())) / (2 * np.pi)

    @property
    def strides(self) -> int:
        return int(np.count_nonzero(self.contacts[:, 1] > np.roll(self.contacts[:, 1], 1))) or 1

    @property
    def symmetric(self) -> bool:
        """Whether left and right are down as long as each other, and half a stride apart."""
        duties = self.contacts.mean(axis=0).reshape(-1, 2)
        return bool((duties.min(axis=1) > 0.75 * duties.max(axis=1)).all() and self.lags.min() > 0.4)

    @property
    def regular(self) -> bool:
        """Whether every foot takes as many steps, and one or another is down for a good part of the time."""
        contacts = self.contacts
        steps = (contacts > np.roll(contacts, 1, axis=0)).sum(axis=0)
        alternate = contacts.shape[1] == 4 or contacts.all(axis=1).sum() < contacts.any(axis=1).sum() / 2
        return bool(np.ptp(steps) == 0 and alternate and contacts.mean(axis=0).min() > 0.08 and self.borne > 0.7)


def find_stride(legs: Legs, cycle: Cycle, title: Title) -> Stride | None:
    """None if its feet do not step."""
    soles = legs.soles(cycle.poses) / legs.length
    heights = soles[..., 1].min(axis=-1)
    places = soles[..., 2] + 1j * soles[..., 0]
    # A foot rolls on whichever of its heel and ball is lower.
    shares = np.exp((heights[..., None] - soles[..., 1]) / LOWEST)
    moves = ((np.roll(places, -1, axis=0) - np.roll(places, 1, axis=0)) * shares).sum(axis=-1) / shares.sum(axis=-1) / 2
    travel = complex(cycle.travel[1], cycle.travel[0]) / legs.length
    rooted = abs(travel) > LEAST_TRAVEL
    way, evident = (travel / abs(travel), True) if rooted else _way(places[..., 1], moves, heights, title)
    bearing = float(np.angle(way))
    eighth = np.exp(0.25j * np.pi * np.round(bearing * 4 / np.pi))
    way = eighth if abs(np.angle(way / eighth)) < SNAP else way
    if (
        strokes := np.ptp((places[..., 1] / way).real, axis=0)
    ).mean() < LEAST_STRIDE or strokes.min() < LEAST_STRIDE / 2:
        return None
    back = -(moves / way).real
    floors = np.where(back > STANCE_SPEED * back.max(axis=0), heights, np.inf).min(axis=0)
    lifts = heights - floors
    speed = np.median(back[(back > 0) & (lifts < LOWEST)])
    low = lifts < np.clip(LIFT_SHARE * lifts.max(axis=0), LOWEST, DOWN)
    contacts = _stances((back > STANCE_SPEED * speed) & low, back > 0)
    if not contacts.any(axis=0).all():
        return None
    speed = abs(travel) / len(back) if rooted else np.median(back[contacts])
    floor, lowest = np.median(heights[contacts]), heights.min(axis=1, keepdims=True)
    grounded = lowest[:, 0] < floor + LOWEST
    carried = np.where(heights < lowest + LOWEST, back, -np.inf).max(axis=1)[grounded].mean()
    borne = float(contacts[grounded].any(axis=1).mean())
    advance = 1.0 if rooted else float(carried / speed) * (speed * len(back) > LEAST_STRIDE)
    velocity = complex(way * speed * legs.length * FPS)
    pushes = (moves * contacts).sum(axis=0)
    flight, steering = float(lowest.max() - floor), float(abs(np.angle(pushes[:2].sum() / pushes[-2:].sum())))
    return Stride(velocity, contacts, float(floor * legs.length), bearing, evident, borne, advance, flight, steering)


def _way(places: np.ndarray, moves: np.ndarray, heights: Floats, title: Title) -> tuple[complex, bool]:
    """The line that the feet move along, and whether they show which way: that of the body when high, and the other
    when low. Where they do not, the name says.
    """
    line = np.exp(0.5j * np.angle(((places - places.mean(axis=0)) ** 2).sum()))
    area = ((moves / line).real * heights).sum(axis=0).mean()
    expected = title.way or 1
    agreement = (line / expected).real / abs(expected) * (title.kind != "strafe" or bool(title.way))
    said = title.kind is not None and abs(agreement) > 0.6
    evident = bool(abs(area) > CLEARLY)
    return complex(line * np.copysign(1, agreement if said and not evident else area + CLEARLY * agreement)), evident


def _stances(down: Bools, going_back: Bools) -> Bools:
    """One in each of a foot's strokes backwards, from the first frame in it that is `down` to the last."""
    contacts = np.zeros_like(down)
    for leg in range(down.shape[1]):
        order = np.roll(np.arange(len(down)), -int(going_back[:, leg].argmin()))
        strokes, count = label(going_back[order, leg])
        found = [np.flatnonzero((strokes == stroke) & down[order, leg]) for stroke in range(1, count + 1)]
        for frames in found:
            if len(frames) > 0.4 * max(map(len, found)):
                contacts[order[frames[0] : frames[-1] + 1], leg] = True
    return contacts


def gait_of(stride: Stride, title: Title, leg_length: float) -> Gait:
    """What its name says, or else its footfalls."""
    contacts, froude = stride.contacts, abs(stride.velocity) / np.sqrt(GRAVITY * leg_length)
    four_legs = contacts.shape[1] == 4
    if title.kind == "crouch":
        return Gait.CROUCH
    if title.kind in STEPS and (named := STEPS[title.kind][four_legs]):
        return named
    if not four_legs:
        support = RUNNING_SUPPORT if stride.flight > LOWEST else SKIMMING_SUPPORT
        return Gait.RUN if froude > RUNNING_FROUDE and contacts.sum(axis=1).mean() < support else Gait.WALK
    quick = title.kind in STEPS or stride.lags.max() < TOGETHER
    if not quick and froude < WALKING_FROUDE and stride.flight < LOWEST:
        return Gait.WALK
    gait = four_legged_gait(contacts[: len(contacts) // stride.strides], np.inf if quick else froude)
    return Gait.TROT if quick and gait == Gait.WALK else gait


def with_support(contacts: Bools) -> Bools:
    """For a walk on two legs, which has no flight: where the keys leave one, the stances on both sides fill it."""
    while not contacts.any(axis=1).all():
        contacts = contacts | ((np.roll(contacts, 1, 0) | np.roll(contacts, -1, 0)) & ~contacts.any(1, keepdims=True))
    return contacts
