"""A data set's single steps, each described by how it travels and how good it looks."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from locomotion.analysis.quality import amplitude_joints, amplitudes, deviations, low_amplitude_cost, outlier_cost
from locomotion.analysis.steps import between_landings, cut_steps, landing_leg
from locomotion.balance import STEP_BLUR
from mocap.base import rotations as rot
from mocap.base.arrays import Bools, Floats, Ints
from mocap.base.series import smooth
from mocap.clip import FPS, STEPPING, Gait

from .encoded_frames import EncodedFrames

MARKS = np.array([0.5, 1, 1.5])  # the shares of a step at which its travel is measured
KEY_POSES = np.array([0, 0.33, 0.67, 1])  # and those at which its poses are compared
NEIGHBOURS = 24
# In saying which steps travel alike: the rates of x, z, heading and height, and the change of velocity.
RATE_SCALES, ACCELERATION_SCALE = (2, 2, 1, 4), 1.5
FROUDE_BAND = 0.12
LEANING_BACK = 0.33  # radians, of the trunk, that count as e times less swing
LEAST_ROLL = 0.002  # leg lengths of one hip over the other, added before the logarithm is taken
GLITCH_SHARE = 0.25  # of the outlier cost
# Half a turn from its usual one, a joint's quaternion changes sign, and a blend across that swings the limb round.
FLIPPING, FLIP_COST = 0.2, 100.0  # the dot product of the two, under which a step costs so much more
SHRUNK_SIZES, MOST_SHRUNK = (0.7, 0.45, 0.25, 0.08), 24
LOOP_SIZES = (0.83, 0.68, 0.55, 0.43, 0.33)  # a pack has nothing between its walk and its run but these
RootAhead = Callable[[Ints, Ints], Floats]  # (..., 4): x, z, heading and height, so many frames after some frames


@dataclass(frozen=True, eq=False)
class StepLibrary:
    """Steps from one foot's landing to the other's, as frames of an `EncodedFrames`."""

    start: Ints
    stop: Ints
    leg: Ints  # the one that lands
    gait: Ints
    style: Ints
    keyed: Bools
    speed_bands: Floats  # (steps, 2): the speeds that a step suits; a loop's, where it is the nearest of its direction
    travel: Floats  # as `travel_of` gives it
    outlier_cost: Floats  # how unlike the steps that travel alike it is; about 1 for a usual one
    low_amplitude_cost: Floats  # how far it falls short of a lively one of its kind; 1 is e times less swing or drive
    size: Floats  # 1 as recorded; a shrunk step travels, and departs from the stand, by this share

    def __len__(self) -> int:
        return len(self.start)

    @property
    def velocity(self) -> Floats:
        """(steps, 2): to the left and ahead, in m/s."""
        return self.travel[:, 1, :2] * FPS / (self.stop - self.start)[:, None]


def travel_of(root_ahead: RootAhead, start: Ints, frames: Ints) -> Floats:
    """(..., len(MARKS) + 1, 4): how a root moves over steps that start and last as given.

    The rows are the change in x, z, heading and height by each mark, and last the change in their rates.
    """
    marks = np.rint(frames[..., None] * MARKS).astype(int)
    ends = np.stack([0 * frames, 0 * frames + 1, frames - 1, frames], axis=-1)
    roots = root_ahead(start[..., None], np.concatenate([ends, marks], axis=-1))
    first, second, before_last, last = np.moveaxis(roots[..., :4, :], -2, 0)
    rate_change = (last - before_last - second + first) * FPS
    moved = np.concatenate([roots[..., 4:, :] - first[..., None, :], rate_change[..., None, :]], axis=-2)
    moved[..., :2] = rot.turn(moved[..., :2], -first[..., 2:3])
    return moved


def _outlier_costs(table: EncodedFrames, start: Ints, stop: Ints, leg: Ints, travel: Floats) -> Floats:
    frames = np.rint(start[:, None] + (stop - start)[:, None] * KEY_POSES).astype(int)
    rates = travel[:, 1] * FPS / (stop - start)[:, None] * RATE_SCALES
    context = np.c_[rates, ACCELERATION_SCALE * travel[:, -1, :2], 100 * leg]
    unlike = outlier_cost(deviations(table.landmarks[frames].reshape(len(start), -1), context, NEIGHBOURS))
    jerk = smooth(table.jerk, 1)
    glitch = np.array([jerk[a:b].max() for a, b in zip(start, stop, strict=True)]) / (1 + np.abs(rates[:, 1]) / 2) ** 2
    turns = table.poses[:, table.codec.turns].reshape(len(table.poses), -1, 4)
    nearness = np.einsum("fjk,jk->fj", turns, table.signs).min(axis=1)
    flips = np.array([nearness[a : b + 1].min() < FLIPPING for a, b in zip(start, stop, strict=True)])
    return (1 - GLITCH_SHARE) * unlike + GLITCH_SHARE * glitch / (np.median(glitch) + 1e-9) + FLIP_COST * flips


def _low_amplitude_costs(table: EncodedFrames, middle: Ints, velocity: Floats) -> Floats:
    """Of a person's captured steps forward, against those of the same gait, style and speed."""
    roles = table.skeleton.roles
    measures = table.by_clip(partial(amplitudes, legs=len(roles.legs)), table.points(amplitude_joints(roles)))
    trunk = table.points([arm.upper for arm in roles.arms] or [roles.hips]).mean(axis=1) - table.landmarks[:, 0]
    drive = table.by_clip(partial(smooth, sigma_frames=STEP_BLUR), np.arctan2(trunk[:, 2], trunk[:, 1]))
    roll = np.diff(table.points([leg.upper for leg in roles.legs[:2]])[..., 1])
    roll = table.by_clip(lambda each: smooth(np.square(each - smooth(each, FPS / 2)), FPS / 2), roll)
    measures = np.c_[measures, np.minimum(drive, 0) / LEANING_BACK, np.log(roll + LEAST_ROLL**2) / 2]
    forward = (velocity[:, 1] > 3 * np.abs(velocity[:, 0])) & ~table.keyed[middle] & (len(roles.legs) == 2)
    bands = np.where(table.gait[middle] == Gait.RUN, 0, np.rint(table.froude[middle] / FROUDE_BAND))
    kinds = np.unique(np.c_[table.gait[middle], table.style[middle], bands, forward], axis=0, return_inverse=True)[1]
    return low_amplitude_cost(measures[middle], kinds.ravel()) * forward


def build_library(table: EncodedFrames) -> StepLibrary:
    rows = [
        (first + step.start, first + step.stop, landing_leg(clip.labels.contacts, step.stop), step.gait)
        for clip, first in table.placed_clips()
        for step in cut_steps(clip, between_landings)
        if step.gait in (*STEPPING, Gait.CROUCH)
    ]
    start, stop, leg, gait = np.array(rows, int).reshape(-1, 4).T
    travel = travel_of(table.root_ahead, start, stop - start)
    style, keyed, costs = table.style[start], table.keyed[start], np.ones(len(start))
    dull = _low_amplitude_costs(table, (start + stop) // 2, travel[:, 1, :2]) if len(start) else costs
    taken, sizes = [np.arange(len(start))], [np.ones(len(start))]

    def add(steps: Ints, shrunk: tuple[float, ...]) -> None:
        taken.append(np.tile(steps, len(shrunk)))
        sizes.append(np.repeat(shrunk, len(steps)))

    for each in np.unique(style[~keyed]):  # a step is odd only among those of its own style
        own = np.flatnonzero((style == each) & ~keyed)
        costs[own] = _outlier_costs(table, start[own], stop[own], leg[own], travel[own])
        add(own[_plainest(table, (stop - start)[own], gait[own], travel[own], costs[own])], SHRUNK_SIZES)
    add(np.flatnonzero(keyed), LOOP_SIZES)
    slow = keyed & np.isin(gait, (Gait.WALK, Gait.CROUCH))
    add(np.flatnonzero(slow if (gait == Gait.WALK).any() else keyed), SHRUNK_SIZES[-2:])
    size, kept = np.concatenate(sizes), np.concatenate(taken)
    start, stop, leg, gait, style = (column[kept] for column in (start, stop, leg, gait, style))
    return StepLibrary(
        start,
        stop,
        leg,
        gait,
        style,
        keyed[kept],
        _speed_bands(table)[table.clip[start]],
        travel[kept] * size[:, None, None],
        costs[kept],
        dull[kept],
        size,
    )


def _speed_bands(table: EncodedFrames) -> Floats:
    """(clips, 2). A captured clip's holds every speed."""
    bands, clips = np.tile([0, np.inf], (len(table.data.clips), 1)), table.data.clips
    loops = {index: complex(*clip.loop.velocity) for index, clip in enumerate(clips) if clip.loop and clip.loop.speed}
    kinds = {index: (clips[index].style, clips[index].labels.gait[0] == Gait.CROUCH) for index in loops}
    for index, own in loops.items():
        for other in (loops[each] for each in loops if each != index and kinds[each] == kinds[index]):
            if abs(np.angle(other / own)) < np.pi / 8:
                edge, (low, high) = np.sqrt(abs(own * other)), bands[index]
                bands[index] = (low, min(high, edge)) if abs(other) > abs(own) else (max(low, edge), high)
    return bands


def _plainest(table: EncodedFrames, frames: Ints, gait: Ints, travel: Floats, costs: Floats) -> Ints:
    """Few sets have slow steps, or steps on the spot. They are made by shrinking these walking ones."""
    speeds = np.hypot(*travel[:, 1, :2].T) * FPS / frames
    unsteady = np.abs(travel[:, 1:, 2]).sum(axis=1) + np.hypot(*travel[:, -1, :2].T)
    short = travel[:, 1, 1] < 0.4 * table.legs.length
    plain = np.argsort(costs + speeds + 3 * unsteady + 10 * short + 100 * (gait != Gait.WALK))
    return plain[: min(MOST_SHRUNK, len(plain) // 12 + 2)]
