"""Which limbs step in a character's own takes, and which way. That says more than the pose that it was bound in."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from mocap.base import rotations as rot
from mocap.base.arrays import Floats
from mocap.clip import Clip
from mocap.rig.names import BACKWARDS, GAITS, says

from .figure import Figure
from .pairs import Pair

# In lengths of the limb.
FOOT = 0.25  # from its tip, within which skin is its foot
SWING = 0.12  # that a stepping foot moves against the body
GROUNDED = 0.1  # by which a leg's stance may miss the floor
LOW = 30  # percent of a take for which a foot is down, at the least
ONE_WAY = 0.5  # the share of its motion while low that a surely stepping foot makes in one direction
MOST_FRAMES, MOST_POINTS = 120, 40


@dataclass(frozen=True)
class Steps:
    shares: dict[Pair, float]  # of the takes in which anything steps, those in which each pair does; empty if none
    ahead: float  # from 1 if those go towards the figure's +z, to -1


def find_steps(figure: Figure, pairs: list[Pair], takes: Iterable[Clip]) -> Steps:
    """`takes` are on the figure's skeleton, in the file's axes. If any are named as gaits, only those count."""
    takes = [take for take in takes if len(take) > 3]
    gaits = [take for take in takes if says(take.take, GAITS)]
    lengths, stepping, ways = np.array([pair.length for pair in pairs]), [], []
    for take in gaits or takes:
        feet = np.array([[_foot(figure, pair, chain, take) for chain in (pair.chain, pair.twin)] for pair in pairs])
        heights, places = feet[..., 1], (feet[..., 2] + 1j * feet[..., 0]) / lengths[:, None, None]
        stances = np.percentile(heights, LOW, axis=-1, keepdims=True)
        moves = np.gradient(places, axis=-1) * (heights <= stances)
        pushes = -moves.sum(axis=(1, 2)) / (np.abs(moves).sum(axis=(1, 2)) + 1e-9)
        swings = np.abs(places - places.mean(axis=-1, keepdims=True)).max(axis=-1).min(axis=-1) > SWING / 2
        leads = (places[:, 0] - places[:, 1]).real
        if not gaits:  # then only a take in which the feet pass each other is one
            swings &= np.minimum(leads.max(axis=1), -leads.min(axis=1)) > SWING / 2
        # A hand may swing lower than the feet, but it is low both ways, and a foot only on its way back.
        sure, stances = swings & (np.abs(pushes) > ONE_WAY), stances.mean(axis=(1, 2))
        floor = stances[sure].min() if sure.any() else stances.min()
        legs = swings & (np.abs(stances - floor) < GROUNDED * lengths[swings].min(initial=np.inf))
        if legs.any() and floor < stances.min() + FOOT * lengths.max():
            stepping.append(legs)
            ways.append(pushes[legs].real.mean() * (not says(take.take, BACKWARDS)))
    if not stepping:
        return Steps({}, 0)
    return Steps(dict(zip(pairs, np.mean(stepping, axis=0).tolist(), strict=True)), float(np.mean(ways)))


def _foot(figure: Figure, pair: Pair, chain: tuple[int, ...], take: Clip) -> Floats:
    """(frames, 3): x and z of the end of a limb as the trunk sees it, and the height of its lowest skin."""
    skin, axes, poses = figure.skin, figure.axes, take.poses[:: len(take) // MOST_FRAMES + 1]
    assert skin and axes is not None
    own = np.flatnonzero(figure.skeleton.ancestry[skin.owners, chain[pair.chain.index(pair.own)]])
    near = own[rot.length(skin.points[own] - figure.tip(chain[-1]))[:, 0] < FOOT * pair.length]
    near = near[:: len(near) // MOST_POINTS + 1]
    owners = np.r_[chain[-1], skin.owners[near]]
    offsets = (np.vstack([figure.tip(chain[-1]), skin.points[near]]) - figure.places[owners]) @ axes
    points = (poses.positions[:, owners] + rot.rotate(poses.rotations[:, owners], offsets)) @ axes.T
    trunk = figure.skeleton.parents[chain[0]]
    across = rot.rotate(poses.rotations[:, trunk], axes[0]) @ axes.T
    seen = rot.turn(points[:, 0] - poses.positions[:, trunk] @ axes.T, np.arctan2(across[:, 2], across[:, 0]))
    return np.c_[seen[:, 0], points[..., 1].min(axis=1), seen[:, 2]]
