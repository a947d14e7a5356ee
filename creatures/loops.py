"""An evolved gait as a clip that loops."""

import numpy as np

from mocap import rotations as rot
from mocap.arrays import Floats
from mocap.clip import FPS
from mocap.errors import FootworkError
from mocap.pose import Pose

from .conduct import down, headings
from .creature import Creature
from .genome import motions_of
from .muscles import Troop

SETTLING, TRIED = 8, 16  # strides
SECONDS = 4  # of a loop whose strides are not given: enough to label


def looped(creature: Creature, strides: int | None) -> Pose:
    """(frames, joints): its most regular stride, made straight, closed and repeated along +Z.

    The tempo is rounded to whole frames. The last frame is the first again, further on.
    """
    anatomy, troop, frames = creature.anatomy, Troop(creature.anatomy), round(FPS / creature.tempo)
    troop.muster(np.array([FPS / frames]))
    track = troop.play(motions_of(anatomy, creature.genes[None]), (SETTLING + TRIED) * frames + 1)[0][0]
    if (fallen := down(anatomy, track)).any() or not troop.simulation.sound[0]:
        raise FootworkError(f"has no loop, as it falls after {fallen.argmax() / FPS:.1f} s; evolve it for longer")
    each = [_straightened(track[start * frames :][: frames + 1]) for start in range(SETTLING, SETTLING + TRIED)]
    stride = min(each, key=lambda stride: np.square((stride[-1] - stride[0])[3:]).sum())
    gap, shares = stride[-1] - stride[0], np.arange(frames)[:, None] / frames
    travel, gap[2] = gap[2], 0
    laps = np.arange((strides or int(np.ceil(SECONDS * FPS / frames))) * frames + 1)
    whole = (stride[:-1] - shares * gap)[laps % frames]
    whole[:, 2], whole[:, 3:7] = whole[:, 2] + travel * (laps // frames), rot.unit(whole[:, 3:7])
    return anatomy.pose(whole)


def _straightened(stride: Floats) -> Floats:
    """From the origin, with the stride's own bend taken out and its mean heading along +Z."""
    turned = np.unwrap(headings(stride))
    bend = np.linspace(0, turned[-1] - turned[0], len(stride))
    bend += (turned - bend).mean()
    straight, moves = stride.copy(), rot.turn(np.diff(stride[:, :3:2], axis=0), -bend[1:])
    straight[:, :3:2] = np.cumsum(np.r_[[[0, 0]], moves], axis=0)
    straight[:, 3:7] = rot.same_side(rot.multiply(rot.about_y(-bend), stride[:, 3:7]), rot.IDENTITY)
    return straight
