"""Ground for clips that were captured on stairs and rough terrain, of which only the footprints are known.

As in the PFNN paper, many patches are tried under each short stretch of steps; the few that fit best are then
corrected to pass through the planted feet.
"""

from dataclasses import replace

import numpy as np

from locomotion.features.encoder import Encoder
from locomotion.world.ground import CELL, World
from locomotion.world.terrain import random_patch
from mocap.base import rotations as rot
from mocap.base.arrays import Bools, Floats
from mocap.base.series import spans
from mocap.clip import FPS, STEPPING, Clip
from mocap.pose import Pose
from mocap.rig.kinematics.legs import Legs

from .encoded_frames import EncodedFrames
from .samples import Samples, as_recorded

STRETCH = 2 * FPS  # frames
UNEVEN = 0.08  # leg lengths between the highest and lowest footprints
TRIES, MOST_FITS = 300, 10  # placements of a patch under a stretch, and how many of them may be kept
PATCH_METRES, MARGIN = 24, 2.0
CORRECTION_RADIUS = 0.22  # metres


def uneven_stretches(legs: Legs, clip: Clip) -> list[Clip]:
    """The clip's stretches of steps that are not all at one height, each moved to the origin."""
    labels, stretches = clip.labels, []
    for start, stop in spans(np.isin(labels.gait, STEPPING)):
        for frames in (slice(first, first + STRETCH) for first in range(start, stop - STRETCH + 1, STRETCH)):
            poses, contacts = clip.poses[frames], labels.contacts[frames]
            if np.ptp(legs.soles(poses)[..., 1].min(axis=-1)[contacts]) > UNEVEN * legs.length:
                centred = Pose(poses.positions - poses.positions[:, 0].mean(axis=0) * [1, 0, 1], poses.rotations)
                stretches.append(replace(clip.cut(frames), poses=centred))
    return stretches


def fit_ground(soles: Floats, contacts: Bools, count: int, rng: np.random.Generator) -> list[World]:
    """`count` grounds under soles (frames, legs, 2, 3) that lie about the origin."""
    feet = soles.mean(axis=2)
    feet[..., 1] = soles[..., 1].min(axis=2)
    stances = [feet[start:stop, leg] for leg, down in enumerate(contacts.T) for start, stop in spans(down)]
    prints, swings = np.array([np.median(stance, axis=0) for stance in stances]), feet[::4][~contacts[::4]]
    patch, angles = random_patch(rng, PATCH_METRES), rng.uniform(0, 2 * np.pi, (TRIES, 1))
    shifts = rng.uniform(-PATCH_METRES / 3, PATCH_METRES / 3, (TRIES, 1, 2))

    def under(points: Floats, tries: slice | np.ndarray = slice(None)) -> Floats:
        return patch.height(rot.turn(points[None, :, [0, -1]], angles[tries]) + shifts[tries])

    misses = prints[:, 1] - under(prints)
    lifts = misses.mean(axis=1, keepdims=True)
    stubbed = np.maximum(under(swings) + lifts - swings[:, 1], 0)
    best = (np.square(misses - lifts).mean(axis=1) + np.square(stubbed).mean(axis=1)).argsort()[:count]

    reach = round((np.abs(prints[:, ::2]).max() + MARGIN) / CELL)
    cells = np.stack(np.meshgrid(*[np.arange(-reach, reach + 1) * CELL] * 2), axis=-1).reshape(-1, 2)

    def bumps(places: Floats) -> Floats:
        return np.exp(-0.5 * np.square(places[:, None] - prints[:, ::2]).sum(axis=-1) / CORRECTION_RADIUS**2)

    sizes = np.linalg.solve(bumps(prints[:, ::2]) + 0.01 * np.eye(len(prints)), (misses - lifts)[best].T)
    heights = under(cells, best) + lifts[best] + (bumps(cells) @ sizes).T
    return [World(field.reshape(2 * reach + 1, -1)) for field in heights]


def fitted_takes(encoder: Encoder, table: EncodedFrames, frames: int, rng: np.random.Generator) -> list[Samples]:
    """Up to about `frames` of the capture's uneven stretches, each on several grounds."""
    legs = encoder.legs
    stretches = [stretch for clip in table.data.clips for stretch in uneven_stretches(legs, clip)]
    count = int(np.clip(frames / STRETCH / max(len(stretches), 1), 1, MOST_FITS))
    return [
        as_recorded(encoder, table.signs, stretch, world)
        for stretch in (stretches[index] for index in rng.permutation(len(stretches))[: frames // STRETCH])
        for world in fit_ground(legs.soles(stretch.poses), stretch.labels.contacts, count, rng)
    ]
