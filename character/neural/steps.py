"""A data set cut into single steps, each described by how it travels and how it begins and ends."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from mocap import rotations as rot
from mocap.arrays import Bools, Floats, Ints
from mocap.clip import FPS, STEPPING, Clip, Gait
from mocap.gaits import LONGEST_STEP
from mocap.phase import footsteps
from mocap.series import smooth, spans

from .capture import Capture

MARKS = np.array([0.5, 1, 1.5])  # the shares of a step at which its travel is measured
PREPARING = round(0.13 * FPS)  # frames from the start of a first step to the foot's lifting
NEIGHBOURS = 24
SHRUNK_SIZES, MOST_SHRUNK = (0.7, 0.45, 0.25, 0.08), 24


@dataclass(frozen=True, eq=False)
class Steps:
    """From one foot's landing to the other's. Frames index a Capture.

    On four legs, whose hind feet land almost together in a gallop, a step is the right hind foot's whole stride.
    """

    start: Ints
    stop: Ints
    leg: Ints  # the one that lands
    gait: Ints
    travel: Floats  # as `travel_of` gives it
    oddness: Floats  # how unlike the steps that travel alike its poses are; about 1 for a usual one
    size: Floats  # 1 as recorded; a shrunk step travels, and departs from the stand, by this share

    def __len__(self) -> int:
        return len(self.start)


def travel_of(root: Floats, start: Ints, frames: Ints) -> Floats:
    """(..., len(MARKS) + 1, 4): how a root (frames, 4) moves over steps that start and last as given.

    The rows are the change in x, z, heading and height by each mark, and last the change in their rates.
    """
    marks = np.minimum(start[..., None] + np.rint(frames[..., None] * MARKS).astype(int), len(root) - 1)
    quickening = (root[marks[..., 1]] - root[marks[..., 1] - 1] - root[start + 1] + root[start]) * FPS
    moved = np.concatenate([root[marks] - root[start][..., None, :], quickening[..., None, :]], axis=-2)
    moved[..., :2] = rot.turn(moved[..., :2], -root[start, 2][..., None])
    return moved


def _bounds(contacts: Bools) -> Iterator[tuple[int, int, int]]:
    """The start, stop and landing leg of each step. One that follows a pause starts just before a foot lifts."""
    two_legs, resting = contacts.shape[1] == 2, contacts.sum(axis=1) == contacts.shape[1]
    frames, legs = footsteps(contacts[:, :2])
    frames, legs = (frames, legs) if two_legs else (frames[legs == 1], legs[legs == 1])
    for index, (stop, leg) in enumerate(zip(frames.tolist(), legs.tolist(), strict=True)):
        previous = int(frames[index - 1]) if index else 0
        follows = index > 0 and (legs[index - 1] != leg or not two_legs)
        rests = [b for a, b in spans(resting[previous:stop]) if b - a > (0.4 * FPS if follows else PREPARING)]
        if rests:
            yield previous + rests[-1] - PREPARING, stop, leg
        elif follows:
            yield previous, stop, leg


def _is_whole(contacts: Bools, swung: Floats, leg: int) -> bool:
    """A stride on four legs must bear repeating: each foot has one stance, and one swing of most of a leg's length."""
    if contacts.shape[1] == 2:
        return bool(swung[leg] > 0.15)
    landings = (contacts > np.roll(contacts, 1, axis=0)).sum(axis=0)
    return bool((landings == 1).all() and np.ptp(contacts.mean(axis=0)) < 0.35 and swung.min() > 0.7)


def cut(clip: Clip, gaits: tuple[Gait, ...] = STEPPING) -> list[tuple[int, int, int, int]]:
    """The start, stop, landing leg and gait of each whole step of these gaits. Shuffles are not steps."""
    found, ankles = [], clip.poses.positions[:, [leg.end for leg in clip.skeleton.roles.legs]]
    for start, stop, leg in _bounds(clip.labels.contacts):
        labels = clip.labels.gait[start:stop]
        if not 0.15 * FPS <= len(labels) <= LONGEST_STEP * FPS or Gait.OTHER in labels:
            continue
        gait, swung = int(np.bincount(labels).argmax()), np.linalg.norm(ankles[stop] - ankles[start], axis=-1)
        if gait in gaits and _is_whole(clip.labels.contacts[start:stop], swung / clip.skeleton.leg_length, leg):
            found.append((start, stop, leg, gait))
    return found


def _oddness(capture: Capture, start: Ints, stop: Ints, leg: Ints, travel: Floats) -> Floats:
    """A limp, a carried box or a silly walk stands out from the steps that go the same way at the same speed."""
    frames = np.rint(start[:, None] + (stop - start)[:, None] * np.array([0, 0.33, 0.67, 1])).astype(int)
    limbs = capture.landmarks[frames].reshape(len(start), -1)
    rates = travel[:, 1] * FPS / (stop - start)[:, None] * [2, 2, 1, 4]
    rates = np.c_[rates, 1.5 * travel[:, -1, :2]]
    _, alike = KDTree(np.c_[rates, 100 * leg]).query(np.c_[rates, 100 * leg], min(NEIGHBOURS, len(start) // 2 + 1))
    unlike = np.linalg.norm(limbs - np.median(limbs[alike.reshape(len(start), -1)], axis=1), axis=1)
    jolts = smooth(capture.jolts, 1)
    rough = np.array([jolts[a:b].max() for a, b in zip(start, stop, strict=True)]) / (1 + np.abs(rates[:, 1]) / 2) ** 2
    return 0.75 * unlike / (np.median(unlike) + 1e-9) + 0.25 * rough / (np.median(rough) + 1e-9)


def find_steps(capture: Capture) -> Steps:
    rows = [(a + first, b + first, leg, gait) for clip, first in capture.clips for a, b, leg, gait in cut(clip)]
    start, stop, leg, gait = np.array(rows, int).reshape(-1, 4).T
    travel = travel_of(capture.root, start, stop - start)
    oddness = _oddness(capture, start, stop, leg, travel) if rows else np.zeros(0)
    # Few sets have slow steps, or steps on the spot. They are made by shrinking the plainest walking ones.
    speeds = np.hypot(*travel[:, 1, :2].T) * FPS / (stop - start)
    unsuited = oddness + speeds + 3 * np.abs(travel[:, 1:, 2]).sum(axis=1) + 3 * np.hypot(*travel[:, -1, :2].T)
    plain = np.argsort(
        unsuited + 100 * (gait != Gait.WALK) + 10 * (travel[:, 1, 1] < 0.4 * capture.encoder.legs.length)
    )
    plain = plain[: min(MOST_SHRUNK, len(plain) // 12 + 2)]
    taken = np.r_[np.arange(len(start)), np.tile(plain, len(SHRUNK_SIZES))]
    size = np.r_[np.ones(len(start)), np.repeat(SHRUNK_SIZES, len(plain))]
    return Steps(
        start[taken], stop[taken], leg[taken], gait[taken], travel[taken] * size[:, None, None], oddness[taken], size
    )
