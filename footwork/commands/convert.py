"""Convert a clip to another format, by extension, or put it on another rig."""

import argparse
import sys
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from mocap.errors import FootworkError, at

if TYPE_CHECKING:
    from mocap.clip import Clip
    from mocap.formats.armature import Armature

TARGETS = (".bvh", ".glb", ".npz")
BATCH = 2000  # frames that are fitted to a rig at once


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", metavar="IN", type=Path, help=".bvh, .fbx, .glb, .gltf, or .amc beside its .asf")
    parser.add_argument("target", metavar="OUT", type=Path, help=".bvh, .glb, or an .npz of world joint positions")
    parser.add_argument("--rig", type=Path, metavar="RIG", help="put the motion on this .bvh, .fbx, .glb or .gltf")
    parser.add_argument("--animation", metavar="NAME", help="of several in an FBX or glTF file (default: the longest)")


def warn(notes: Iterable[str]) -> None:
    for note in notes:
        print(f"footwork: warning: {note}", file=sys.stderr)


def run(args: argparse.Namespace) -> None:
    from mocap.files import check_writable
    from mocap.formats import read_source, write_clip

    suffix = args.target.suffix.lower()
    if suffix not in TARGETS:
        raise FootworkError(at(args.target, f"cannot be written; choose from {', '.join(TARGETS)}"))
    check_writable(args.target, [args.source, args.rig] if args.rig else [args.source])
    clip, armature = read_source(args.source, args.animation, meshes=suffix == ".glb" and not args.rig)
    warn(clip.notes)
    if args.rig:
        _onto_rig(clip, args)
    elif suffix == ".glb":
        _to_glb(clip, armature, args)
    else:
        write_clip(clip, args.target)


def _onto_rig(source: "Clip", args: argparse.Namespace) -> None:
    import numpy as np

    from character.rigged import Fitting
    from character.world import World
    from mocap.pose import Pose
    from mocap.prepare import blaming, prepare_clip
    from mocap.rig import read_rig

    from ..export import export

    rig, world = read_rig(args.rig), World()
    warn(rig.model.notes)
    clip = prepare_clip(source, args.source)
    with blaming(args.rig):
        fitting = Fitting(clip.skeleton, rig, rig.body.leg_length / clip.skeleton.leg_length)
    parts = [fitting.apply(clip.poses[start : start + BATCH], world) for start in range(0, len(clip), BATCH)]
    poses = Pose(np.concatenate([part.positions for part in parts]), np.concatenate([part.rotations for part in parts]))
    export(rig.body, world, poses, args.target, rig)


def _to_glb(clip: "Clip", armature: "Armature | None", args: argparse.Namespace) -> None:
    """glTF has one unit and one up axis, so this alone of the conversions must know the source's."""
    from character.world import World
    from mocap.glb import Performance, write_glb
    from mocap.rig import find_rig, rebased_poses, stated_model

    from ..export import performance

    stated = stated_model(clip, armature)
    try:
        rig, basis = find_rig(clip, stated, args.source)
        model, hips = rig.model, rig.pelvis
    except FootworkError as error:
        rig, basis, model, hips = None, stated.basis, stated, 0
        warn([f"{error}; so it has no root motion or foot events" + ", and is taken as cm, Y up" * (not armature)])
    warn(model.notes)
    clip = replace(clip, skeleton=model.skeleton, poses=rebased_poses(clip.poses, basis, model.basis))
    made = Performance(clip)
    if rig and len(clip):
        body = replace(clip, skeleton=rig.body, poses=rig.body_poses(clip.poses))
        made = replace(performance(rig, body, World()), clip=clip)
    write_glb(model, [made], 1, args.target, hips)
