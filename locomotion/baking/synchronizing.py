"""Time warping a loop to another's length and foot events, so that an engine can blend the two without sliding."""

import numpy as np
from scipy.optimize import lsq_linear

from mocap.base.arrays import Bools, Floats
from mocap.packs.cycles import sampled
from mocap.pose import Pose
from mocap.skeleton import Skeleton

from .takes import Take

UNEVEN = 1.5  # times its mean rate, and the inverse, between which each part of a loop is played
AT_JOIN = 0.85  # the most there, as the landing is its sharpest moment already
SMOOTHNESS = 6  # the weight of a change in that rate, against a frame by which an event is missed


def synchronized(skeleton: Skeleton, loop: Take, leader: Take) -> Take:
    """Both are one stride from the same footfall. The loop keeps its footprints, so its speed changes."""
    count, length, travel = len(loop) - 1, len(leader) - 1, loop.root[-1, :2]
    times = _time_warp(loop.contacts[:-1], leader.contacts[:-1])
    copies = [loop[:-1].placed(number * travel).poses for number in (-1, 0, 1)]
    thrice = Pose(np.concatenate([each.positions for each in copies]), np.concatenate([e.rotations for e in copies]))
    poses = sampled(thrice, times + count)
    root = np.c_[np.outer(np.linspace(0, 1, length + 1), travel), np.zeros(length + 1)]
    nearest = np.minimum(np.floor(times[:-1] + 0.5 + 1e-6).astype(int), count - 1)  # the landing stays at the join
    contacts = loop.contacts[np.r_[nearest, 0]]
    if contacts.shape[1] == 2:  # four feet may fall in another order
        contacts &= leader.contacts  # in a blend, a foot holds only where both do
    return Take(skeleton.pose(poses.positions[:, 0], poses.rotations), root, contacts)


def _events(contacts: Bools) -> Floats:
    """(events,): between which frames each foot lands, and then lifts."""
    before = np.roll(contacts, 1, axis=0)
    return np.r_[(contacts > before).argmax(axis=0), (contacts < before).argmax(axis=0)] - 0.5


def _time_warp(own: Bools, leader: Bools) -> Floats:
    """(leader's frames + 1,): the loop's frame at each. Its events meet the leader's as nearly as `UNEVEN` allows."""
    length, wanted = len(leader), _events(leader)
    found = _events(own) * length / len(own)
    found = wanted + (found - wanted + length / 2) % length - length / 2
    # The unknowns are the rates in each frame. They sum to the events' times and the length, and change little.
    sums = np.clip(np.r_[wanted, length][:, None] - np.arange(length), 0, 1)
    weights = np.r_[np.ones(len(wanted)), 100]
    changes = SMOOTHNESS * (np.roll(np.eye(length), 1, axis=1) - np.eye(length))
    goals = np.r_[weights * np.r_[found, length], np.zeros(length)]
    fastest = np.r_[AT_JOIN, np.full(length - 2, UNEVEN), AT_JOIN]
    rates = lsq_linear(np.r_[weights[:, None] * sums, changes], goals, (1 / UNEVEN, fastest), "bvls").x
    return np.r_[0, np.cumsum(rates)] / rates.sum() * len(own)
