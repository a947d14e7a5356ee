"""From one character's takes to labelled clips on its own body."""

import os
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from mocap.base import rotations as rot
from mocap.base.errors import FootworkError, at, blaming
from mocap.clip import FPS, STEPPING, Clip, Gait, Labels, Loop, Origin
from mocap.dataset.settings import Settings
from mocap.dataset.sources import Source
from mocap.formats import read_armature
from mocap.labels.corrections import Corrections
from mocap.labels.phase import stride_phase
from mocap.pose import Pose
from mocap.rig.kinematics.legs import Legs
from mocap.rig.kinematics.planting import QUICKLY, plant_feet, stance_shifts
from mocap.rig.kinematics.retarget import retarget, role_ancestors
from mocap.rig.model import Rig
from mocap.rig.reading import read_rig
from mocap.root_motion import centre
from mocap.skeleton import Skeleton

from .choice import NOT_LOCOMOTION, Move, choose, examine, take_period
from .cycles import period
from .scenes import Scene

FEWEST_CYCLES, SHORTEST = 3, 3 * FPS  # of a loop, in its clip
ANIMATED = np.radians(1)  # that a joint turns from its rest, for it to be carried
TRANSLATED = 0.025  # leg lengths, likewise
DRAGGING, KEPT = 0.01, 0.6  # leg lengths by which a foot may be out of reach; the least share of a stance that stays
CAPTURE = 4.0  # seconds; takes that are no loops and are longer than this may be capture


@dataclass(frozen=True, eq=False)
class Pack:
    skeleton: Skeleton
    clips: list[Clip]
    left_out: list[str]  # lines that say why


def find_pack(scenes: list[Scene]) -> Pack | None:
    """None unless these files of one character hold loops of walking or running, and more of them than of capture."""
    character, takes = scenes[0], [take for scene in scenes for take in scene.takes]
    loops = [take for take in takes if _may_loop(take.clip, take.settings)]
    captured = [take for take in takes if take not in loops and len(take.clip) > CAPTURE * take.clip.fps]
    if len(loops) <= len(captured) or not any(map(take_period, loops)):
        return None
    rig = read_rig(character.source.file, character.source.settings)
    legs, moves, left = Legs(rig.body), [], {}
    rest = rig.body_poses(rig.model.skeleton.rest)
    for take in takes:
        with blaming(take.scene.source.file):
            found = examine(take, take.poses_on(character, rig), legs, rest)
        if isinstance(found, Move):
            moves.append(found)
        else:
            left[take] = found
    chosen, variants = choose(moves)
    if not any(move.gait in STEPPING for move in chosen):
        return None
    skeleton = _with_extras(rig, chosen)
    names = defaultdict(list)
    for take, cause in (left | variants).items():
        names[cause].append(take.name.removeprefix(f"{character.source.name}/"))
    causes = sorted(names, key=lambda cause: cause == NOT_LOCOMOTION)
    lines = [at(character.source.name, f"{cause}: {', '.join(names[cause])}") for cause in causes]
    return Pack(skeleton, [_clip(move, skeleton, rig) for move in chosen], lines)


def loop_of(clip: Clip, source: Source) -> Clip | None:
    """A take as it was read, as one labelled cycle and a frame; None if it is no loop of walking or running."""
    if not (
        clip.take
        and _may_loop(clip, source.settings)
        and (pack := find_pack([Scene.of(source, read_armature(source.file), [clip])]))
    ):
        return None
    (tiled,) = pack.clips
    assert tiled.loop
    return replace(tiled.cut(slice(tiled.loop.frames + 1)), notes=(*tiled.notes, f"is a loop: {tiled.loop}"))


def _may_loop(clip: Clip, settings: Settings) -> bool:
    return settings.loop is not False and period(clip.poses.positions, clip.fps, sloppy=True) is not None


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
    source, frames = take.scene.source, len(poses)
    pace = move.cycle.seconds * FPS / frames * (take.settings.fps or take.clip.fps) / take.clip.fps
    origin = Origin(Path(os.path.abspath(source.file)), source.overrides.path, take.clip.fps, 0, pace, take.clip.take)
    loop = Loop((move.velocity.imag, move.velocity.real), frames)
    once = Clip(take.name, skeleton, poses, FPS, origin=origin, loop=loop, style=take.settings.style)
    with blaming(source.file):
        corrections = Corrections(once, take.settings)
    contacts, gait = corrections.contacts(move.contacts), corrections.gait(np.full(frames, move.gait, np.uint8))

    cycles = max(FEWEST_CYCLES, -(-SHORTEST // frames)) if move.velocity or frames < SHORTEST else 1
    order = np.arange(-frames, (cycles + 1) * frames)
    travel = np.outer(order / FPS, [loop.velocity[0], 0, loop.velocity[1]]) - centre(skeleton.roles, poses).mean(0) * [
        1,
        0,
        1,
    ]
    order %= frames
    tiled = Pose(poses.positions[order] + travel[:, None].astype(np.float32), poses.rotations[order])
    labels = Labels(contacts[order], stride_phase(contacts[order]), gait[order])
    notes = (*(note.removeprefix(f"{rig.file}: ") for note in rig.model.notes), *corrections.notes)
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
