"""Loops for the directions that a pack lacks, made from its forward ones.

Backwards is the loop played in reverse. Sideways, the legs are turned towards the travel and the chest is not, which
engines call orientation warping.
"""

from dataclasses import replace

import numpy as np

from mocap.base import rotations as rot
from mocap.clip import FPS, Clip, DataSet, Gait, Labels
from mocap.labels.phase import stride_phase
from mocap.pose import Pose
from mocap.root_motion import centre

WARPED = (Gait.WALK, Gait.RUN, Gait.CROUCH)
COVERED = np.radians(25)  # from a loop's own direction
SIDE_STRIDE, BACK_STRIDE = 0.75, 0.85  # of the forward one
MOST_TURN = np.radians(65)  # of the legs; planting makes up the rest
PELVIS, CHEST = 0.5, 0.1  # their shares of that turn


def with_all_directions(data: DataSet) -> DataSet:
    """From the slowest forward loop of each gait and style. On four legs, only a walk backwards is added."""
    biped, made = len(data.skeleton.roles.legs) == 2, []
    kinds: dict[tuple[str, int], list[tuple[float, float, Clip]]] = {}
    for clip in data.clips:
        if clip.loop and clip.loop.speed and (gait := clip.labels.gait[0]) in WARPED[: None if biped else 1]:
            kinds.setdefault((clip.style, gait), []).append((np.arctan2(*clip.loop.velocity), clip.loop.speed, clip))
    for loops in kinds.values():
        if forward := [(speed, clip) for way, speed, clip in loops if abs(way) < COVERED]:
            ways = np.array([way for way, _, _ in loops])
            for way in np.arange(-3, 5) * np.pi / 4 if biped else [np.pi]:
                if np.abs(rot.wrap(ways - way)).min() > COVERED:
                    made.append(_towards(min(forward, key=lambda each: each[0])[1], way))
    return DataSet(data.skeleton, data.clips + made)


def _towards(clip: Clip, way: float) -> Clip:
    assert clip.loop
    skeleton, roles, backwards = clip.skeleton, clip.skeleton.roles, abs(way) > 0.6 * np.pi
    order = np.arange(len(clip))[:: -1 if backwards else 1]
    turn = np.clip(rot.wrap(np.array(way + np.pi * backwards)), -MOST_TURN, MOST_TURN)
    shares = np.full(len(skeleton), PELVIS, np.float32)
    for joint, share in zip(roles.spine, np.linspace(PELVIS, CHEST, len(roles.spine) + 1)[1:], strict=True):
        shares[skeleton.ancestry[:, joint] > 0] = share
    for joint, share in [*((joint, 0) for joint in roles.neck[-1:]), *((leg.upper, 1) for leg in roles.legs)]:
        shares[skeleton.ancestry[:, joint] > 0] = share
    poses = clip.poses[order]
    turned = skeleton.turned(poses, rot.multiply(rot.about_y(np.float32(turn) * shares), poses.rotations))

    speed = clip.loop.speed * (BACK_STRIDE if backwards else 1) * (1 - (1 - SIDE_STRIDE) * np.sin(way) ** 2)
    velocity = speed * np.sin(way), speed * np.cos(way)
    sway = centre(roles, poses) - np.insert(np.outer(order / FPS, clip.loop.velocity), 1, 0, axis=1)
    places = rot.turn(sway, turn) + np.insert(np.outer(np.arange(len(clip)) / FPS, velocity), 1, 0, axis=1)
    positions = turned.positions + (places - centre(roles, turned))[:, None].astype(np.float32)
    contacts = clip.labels.contacts[order]
    labels = Labels(contacts, stride_phase(contacts), clip.labels.gait[order])
    loop = replace(clip.loop, velocity=velocity)
    return replace(clip, poses=Pose(positions, turned.rotations), known_labels=labels, loop=loop)
