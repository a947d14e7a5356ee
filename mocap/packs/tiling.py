"""From chosen moves to labelled clips on the character's own body: cycles end to end, with their feet planted."""

import os
from dataclasses import replace
from pathlib import Path

import numpy as np

from mocap.base import rotations as rot
from mocap.base.errors import FootworkError, at, blaming
from mocap.clip import FPS, Clip, Gait, Labels, Loop, Origin
from mocap.labels.corrections import Corrections
from mocap.labels.phase import stride_phase
from mocap.pose import Pose
from mocap.rig.kinematics.legs import Legs
from mocap.rig.kinematics.planting import QUICKLY, plant_feet, stance_shifts
from mocap.rig.kinematics.retarget import retarget, role_ancestors
from mocap.rig.model import Rig
from mocap.root_motion import centre
from mocap.skeleton import Skeleton

from .moves import Move

FEWEST_CYCLES, SHORTEST = 3, 3 * FPS  # of a loop, in its clip
ANIMATED = np.radians(1)  # that a joint turns from its rest, for it to be carried
TRANSLATED = 0.025  # leg lengths, likewise
DRAGGING, KEPT = 0.01, 0.6  # leg lengths by which a foot may be out of reach; the least share of a stance that stays


def clips_of(chosen: list[Move], rig: Rig) -> list[Clip]:
    skeleton = _with_extras(rig, chosen)
    return [_clip(move, skeleton, rig) for move in chosen]


def _with_extras(rig: Rig, chosen: list[Move]) -> Skeleton:
    """The body, with a role for every other joint that the artist turned, and knowing those that were moved."""
    body = rig.body
    local = np.concatenate([body.local_rotations(move.cycle.poses) for move in chosen])
    turned = np.flatnonzero(rot.length(rot.to_vector(local)).max(axis=0)[:, 0] > ANIMATED)
    skinned = np.arange(len(body))
    if rig.mesh:
        skinned = np.unique(rig.mesh.joints[rig.mesh.weights > 0])
    moves_skin = body.ancestry[skinned].sum(axis=0)
    extras = tuple(joint for joint in turned.tolist() if joint not in body.roles.joints and moves_skin[joint])
    moves = np.concatenate([body.translations(move.cycle.poses, range(len(body))) for move in chosen])
    moved = np.flatnonzero(rot.length(moves).max(axis=0)[:, 0] > TRANSLATED * body.leg_length)
    translated = tuple(joint for joint in moved.tolist() if joint and moves_skin[joint])
    return replace(body, known_roles=replace(body.roles, extras=extras, translated=translated))


def _clip(move: Move, skeleton: Skeleton, rig: Rig) -> Clip:
    """Its cycles end to end, travelling. One more at each end lets the feet be planted alike in all."""
    take, own = move.take, move.cycle.poses
    poses = skeleton.turned(own, own.rotations[:, role_ancestors(skeleton)])
    source, frames, rate = take.source, len(poses), take.clip.fps
    first, last = (take.frames.start + int(frame) for frame in (move.span.frames[0], move.span.last))
    pace = move.cycle.seconds * FPS / frames * take.fps / rate
    origin = Origin(Path(os.path.abspath(source.file)), source.overrides.path, rate, first / rate, pace, source.take)
    loop = Loop((move.velocity.imag, move.velocity.real), frames)
    once = Clip(take.name, skeleton, poses, FPS, origin=origin, loop=loop, style=take.settings.style)
    with blaming(source.file):
        corrections = Corrections(once, take.settings)
    contacts, gait = corrections.contacts(move.contacts), corrections.gait(np.full(frames, move.gait, np.uint8))

    cycles = max(FEWEST_CYCLES, -(-SHORTEST // frames)) if move.velocity or frames < SHORTEST else 1
    order = np.arange(-frames, (cycles + 1) * frames)
    middle = centre(skeleton.roles, poses).mean(axis=0) * [1, 0, 1]
    travel = np.outer(order / FPS, np.insert(loop.velocity, 1, 0)) - middle
    order %= frames
    tiled = Pose(poses.positions[order] + travel[:, None].astype(np.float32), poses.rotations[order])
    labels = Labels(contacts[order], stride_phase(contacts[order]), gait[order])
    read = (
        note.removeprefix(f"{rig.file}: ").removeprefix(f"{source.file}: ")
        for note in rig.model.notes + take.clip.notes
    )
    notes = (*dict.fromkeys(read), *corrections.notes)
    if last + 1 - first < take.frames.stop - take.frames.start:
        setting = "trim" if take.is_whole else "takes"
        notes += (f"is {first / rate:.2f} to {last / rate:.2f} s of its take ({setting} overrides that)",)
    clip = replace(once, poses=tiled, known_labels=labels, notes=notes)
    return _planted(clip).cut(slice(frames, frames * (1 + (1 if move.gait == Gait.JUMP else cycles))))


def _planted(clip: Clip) -> Clip:
    """With the body as the artist had it. A foot that would have to drag the body down to stay put lifts sooner."""
    assert clip.loop
    if Gait.JUMP in clip.labels.gait:
        return clip
    legs, contacts, frames = Legs(clip.skeleton, give=0.97, easy=0.85), clip.labels.contacts, clip.loop.frames
    soles, middle = legs.soles(clip.poses), len(clip) // frames // 2 * frames
    lifts = soles[..., 1].min(axis=-1)
    for _ in range(frames):
        shifts = np.insert(stance_shifts(legs, soles, contacts, QUICKLY), 1, -lifts, axis=-1)
        short = legs.shortfall(clip.poses, shifts)[middle + np.arange(len(clip)) % frames]
        ends = contacts & ~(np.roll(contacts, 1, axis=0) & np.roll(contacts, -1, axis=0))
        lifted = (
            ends & (short > DRAGGING * legs.length) & (contacts.sum(axis=0) > KEPT * clip.labels.contacts.sum(axis=0))
        )
        if not lifted.any():
            break
        contacts = contacts & ~lifted
    poses = plant_feet(legs, clip.poses, contacts, lambda soles: 0 * soles[..., 1], keyed=True)
    return replace(
        clip, poses=poses, known_labels=replace(clip.labels, contacts=contacts, phase=stride_phase(contacts))
    )


def on_skeleton(clip: Clip, skeleton: Skeleton) -> Clip:
    """A pack's clip on another body, for a set that has several."""
    assert clip.loop
    if clip.skeleton is skeleton:
        return clip
    if (own := len(clip.skeleton.roles.legs)) != len(skeleton.roles.legs):
        raise FootworkError(at(clip.name, f"goes on {own} legs, and the set on {len(skeleton.roles.legs)}"))
    x, z = np.multiply(clip.loop.velocity, skeleton.leg_length / clip.skeleton.leg_length).tolist()
    poses = retarget(clip.poses, clip.skeleton, skeleton)
    return _planted(replace(clip, skeleton=skeleton, poses=poses, loop=replace(clip.loop, velocity=(x, z))))
