"""An evolved gait as a clip that loops."""

import numpy as np

from mocap.base import rotations as rot
from mocap.base.arrays import Floats
from mocap.base.errors import FootworkError
from mocap.clip import FPS
from mocap.pose import Pose

from .body.batch import BodyBatch
from .body.measures import fallen, headings
from .creature import Creature
from .evolution.genome import motions_of

SETTLING, TRIED = 8, 16  # strides: those that are skipped, and those that the loop is picked from
SECONDS = 4  # of a loop whose strides are not given: enough to label


def looped(creature: Creature, strides: int | None) -> Pose:
    """(frames, joints): its most regular stride, made straight, closed and repeated along +Z.

    The tempo is rounded to whole frames. The last frame is the first again, further on.
    """
    anatomy = creature.anatomy
    frames = round(FPS / creature.tempo)
    batch = BodyBatch(anatomy)
    batch.reset(np.array([FPS / frames]))
    track = batch.play(motions_of(anatomy, creature.genes[None]), (SETTLING + TRIED) * frames + 1)[0][0]
    if (lying := fallen(anatomy, track)).any() or not batch.simulation.stable[0]:
        raise FootworkError(f"has no loop, as it falls after {lying.argmax() / FPS:.1f} s; evolve it for longer")
    each = [_straightened(track[start * frames :][: frames + 1]) for start in range(SETTLING, SETTLING + TRIED)]
    stride = min(each, key=lambda stride: np.square((stride[-1] - stride[0])[3:]).sum())
    gap = stride[-1] - stride[0]
    shares = np.arange(frames)[:, None] / frames
    travel = gap[2]
    gap[2] = 0
    laps = np.arange((strides or int(np.ceil(SECONDS * FPS / frames))) * frames + 1)
    whole = (stride[:-1] - shares * gap)[laps % frames]
    whole[:, 2] += travel * (laps // frames)
    whole[:, 3:7] = rot.unit(whole[:, 3:7])
    return anatomy.pose(whole)


def _straightened(stride: Floats) -> Floats:
    """From the origin, with the stride's own bend taken out and its mean heading along +Z."""
    turned = np.unwrap(headings(stride))
    bend = np.linspace(0, turned[-1] - turned[0], len(stride))
    bend += (turned - bend).mean()
    straight = stride.copy()
    moves = rot.turn(np.diff(stride[:, :3:2], axis=0), -bend[1:])
    straight[:, :3:2] = np.cumsum(np.r_[[[0, 0]], moves], axis=0)
    straight[:, 3:7] = rot.same_side(rot.multiply(rot.about_y(-bend), stride[:, 3:7]), rot.IDENTITY)
    return straight
