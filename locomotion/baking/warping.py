"""Motion warping: a take is made to begin and end on given frames, with its planted feet kept still.

Each end is given as two frames, which fixes the velocity there as well as the pose. The differences at the two ends are
interpolated over the whole take, as a displacement map.
A foot makes up its share only while it swings, and IK then bends the leg to suit.
"""

import numpy as np
from scipy.ndimage import gaussian_filter1d, maximum_filter1d

from mocap.base import rotations as rot
from mocap.base.arrays import Bools, Floats
from mocap.base.series import speed
from mocap.clip import FPS
from mocap.pose import Pose
from mocap.rig.kinematics.legs import Legs
from mocap.skeleton import Skeleton

from .takes import Take, Unable

ENDS = [0, 1, -2, -1]
VELOCITY_FRAMES = 6  # over which a difference in velocity dies away
FADE_FRAMES = 6  # beside each end, over which a foot's share and the pelvis's drop set in
PELVIS_FRAMES = 3  # the smoothing of that drop
IK_PASSES = 2  # soft IK stops a little short of its goal
LEAST_SPEED = 1e-4  # m/s, as which a planted foot counts, so that one that never swings still gets there
SHORTEST_STEP = 0.1  # leg lengths
MOST_SLIDE = 0.05  # leg lengths by which a foot may have further to go than it swings
EVENT_FRAMES = 6  # by which a foot's event may move, to agree with the clip that it joins


def warped(skeleton: Skeleton, take: Take, head: Take, tail: Take) -> Take:
    """The take, with the two frames of `head` as its first two, and those of `tail` as its last two."""
    ends = Pose(np.r_[head.poses.positions, tail.poses.positions], np.r_[head.poses.rotations, tail.poses.rotations])
    root = take.root + _displacement(np.r_[head.root, tail.root] - take.root[ENDS], _ease_in_out(len(take)))
    poses = _displaced(skeleton, take.poses, ends, take.root[:, 2])
    poses = _with_feet_planted(Legs(skeleton), poses, take, ends)
    contacts = _with_first_contacts(_with_first_contacts(take.contacts, head.contacts)[::-1], tail.contacts[::-1])[::-1]
    return Take(poses, root, contacts)


def end_position(skeleton: Skeleton, take: Take, tail: Take, wanted: Floats) -> Floats:
    """Where to put `tail`: at `wanted` (2,), unless a foot takes no step, and would have to slide to get there."""
    legs = Legs(skeleton)
    balls = _feet(legs, take.poses)[0]
    swung = _swings(balls, take.contacts).sum(axis=0)
    if swung.min() > SHORTEST_STEP * legs.length:
        return wanted
    return (balls[-1] - _feet(legs, tail.poses)[0][-1])[swung.argmin(), ::2].astype(float)


def _window(frames: int) -> Floats:
    """(frames,): 0 in the two frames at each end, and smoothly up to 1 between."""
    inside = np.minimum(np.arange(frames), np.arange(frames)[::-1]) - 1
    return np.sin(np.clip(inside / FADE_FRAMES, 0, 1) * np.pi / 2) ** 2


def _ease_in_out(frames: int) -> Floats:
    """(frames, 1): a progress from 0 to 1 that eases in and out."""
    return np.sin(np.clip((np.arange(frames) - 1) / (frames - 3), 0, 1) * np.pi / 2)[:, None] ** 2


def _displacement(offsets: Floats, progress: Floats) -> Floats:
    """(frames, ...) that equal `offsets` (4, ...) in the ENDS, and go from one end to the other by `progress`."""
    first, last = offsets[0], offsets[-1]
    return first + (last - first) * progress + _velocity_offsets(offsets, len(progress))


def _end_displacement(offsets: Floats, frames: int) -> Floats:
    """The same, but dying away soon after the start and setting in only just before the end."""
    fading = (1 - _window(frames)) * (np.arange(frames) < frames / 2)
    return (
        np.multiply.outer(fading, offsets[0])
        + np.multiply.outer(fading[::-1], offsets[-1])
        + _velocity_offsets(offsets, frames)
    )


def _velocity_offsets(offsets: Floats, frames: int) -> Floats:
    """What carries the offsets' velocities at the ends a little way in."""
    time = np.arange(frames)
    bump = time * (np.maximum(VELOCITY_FRAMES - time, 0) / (VELOCITY_FRAMES - 1)) ** 2
    return np.multiply.outer(bump, offsets[1] - offsets[0]) + np.multiply.outer(bump[::-1], offsets[-2] - offsets[-1])


def _turns_between(start: Floats, end: Floats) -> Floats:
    return rot.to_vector(rot.multiply(end, rot.inverse(start)))


def _displaced(skeleton: Skeleton, poses: Pose, ends: Pose, headings: Floats) -> Pose:
    """The joints' offsets turn with the body, so that a lean forwards stays one through a turn."""
    progress, headings = _ease_in_out(len(poses)), headings[:, None]
    hips = poses.positions[:, 0] + _displacement(ends.positions[:, 0] - poses.positions[ENDS, 0], progress)
    turns = rot.turn(_turns_between(poses.rotations[ENDS], ends.rotations), -headings[ENDS])
    turns = rot.from_vector(rot.turn(_displacement(turns, progress[..., None]), headings))
    return skeleton.pose(hips, rot.unit(rot.multiply(turns, poses.rotations)))


def _feet(legs: Legs, poses: Pose) -> tuple[Floats, Floats]:
    """The balls (frames, legs, 3), and the feet's rotations."""
    turns = poses.rotations[:, legs.ankles]
    return poses.positions[:, legs.ankles] + rot.rotate(turns, legs.balls), turns


def _swings(balls: Floats, contacts: Bools) -> Floats:
    """(frames, legs): the metres that each foot moves while it is free, away from the ends."""
    return (speed(balls, FPS) * ~contacts + LEAST_SPEED) / FPS * _window(len(balls))[:, None]


def _foot_goals(legs: Legs, take: Take, ends: Pose) -> tuple[Floats, Floats]:
    """The ankles (frames, legs, 3), and the feet's rotations.

    Footprints move and turn over all the swings. Height and tilt differ only near the ends, or earlier steps would miss
    the ground.
    """
    (balls, turns), (end_balls, end_turns) = _feet(legs, take.poses), _feet(legs, ends)
    swung, moves = np.cumsum(_swings(balls, take.contacts), axis=0), end_balls - balls[ENDS]
    if (np.linalg.norm((moves[-1] - moves[0])[:, ::2], axis=1) > swung[-1] + MOST_SLIDE * legs.length).any():
        raise Unable("would have to slide a planted foot")
    progress, twists = (swung / swung[-1])[..., None], _turns_between(turns[ENDS], end_turns)
    turns = rot.multiply(rot.from_vector(_displacement(twists * rot.UP, progress)), turns)
    turns = rot.multiply(rot.from_vector(_end_displacement(_turns_between(turns[ENDS], end_turns), len(take))), turns)
    ankles = balls + _displacement(moves * (1 - rot.UP), progress) - rot.rotate(turns, legs.balls)
    recorded, turned, wanted = (
        soles[..., 1].min(axis=-1) for soles in (legs.soles(take.poses), legs.soles_of(ankles, turns), legs.soles(ends))
    )
    lifts = recorded + _end_displacement(wanted - recorded[ENDS], len(take))
    ankles[..., 1] += np.maximum(lifts, min(recorded.min(), wanted.min())) - turned
    return ankles, turns


def _with_feet_planted(legs: Legs, poses: Pose, take: Take, ends: Pose) -> Pose:
    (ankles, turns), window = _foot_goals(legs, take, ends), _window(len(take))
    for _ in range(IK_PASSES):
        shifts = ankles - poses.positions[:, legs.ankles]
        short = (legs.shortfall(poses, shifts) * take.contacts).max(axis=1)
        drop = window * gaussian_filter1d(maximum_filter1d(short, 2 * PELVIS_FRAMES + 1), PELVIS_FRAMES)
        poses = _solve_ik(legs, poses, shifts, rot.multiply(turns, rot.inverse(poses.rotations[:, legs.ankles])), -drop)
    return poses


def _solve_ik(legs: Legs, poses: Pose, shifts: Floats, foot_turns: Floats, rise: Floats) -> Pose:
    """`Legs.reach` swivels a knee a little even where nothing is asked. That is taken off, so the ends stay exact."""
    moved, unmoved = legs.reach(poses, shifts, foot_turns, rise), legs.reach(poses, 0 * shifts, rot.IDENTITY, 0 * rise)
    turns = rot.multiply(moved.rotations, rot.multiply(rot.inverse(unmoved.rotations), poses.rotations))
    return legs.skeleton.pose(moved.positions[:, 0], rot.unit(turns))


def _with_first_contacts(contacts: Bools, head: Bools) -> Bools:
    contacts = contacts.copy()
    for down, wanted in zip(contacts.T, head[-1], strict=True):
        down[: len(head) + int((down[len(head) :][:EVENT_FRAMES] == wanted).argmax())] = wanted
    contacts[: len(head)] = head
    return contacts
