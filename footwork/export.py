"""Writing a recording, by the output's extension."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.interpolate import interp1d

from character.world import World
from mocap.arrays import Bools, Floats
from mocap.clip import FPS, Clip
from mocap.contacts import still_feet
from mocap.errors import FootworkError, at
from mocap.formats import write_clip
from mocap.glb import Performance, write_glb
from mocap.legs import Legs
from mocap.pose import Pose, stack
from mocap.rig import Rig, own_rig
from mocap.series import smooth
from mocap.skeleton import Skeleton
from mocap.track import centre, facing

CENTIMETRES = 100


def files_of(path: Path, crowd: int | None) -> list[Path]:
    """What `export` writes. A BVH holds one character, so a crowd gets a numbered file each."""
    if crowd is None or path.suffix.lower() != ".bvh":
        return [path]
    return [path.with_stem(f"{path.stem}_{number:0{len(str(crowd - 1))}}") for number in range(crowd)]


def export(skeleton: Skeleton, world: World, poses: Pose, path: Path, rig: Rig | None = None) -> None:
    """Write (frames, joints) or, for a crowd, (frames, count, joints), at FPS. With a rig, `skeleton` is its `body`.

    BVH is in centimetres; GLB and NPZ stay in metres.
    """
    if not np.isfinite(poses.positions.sum(dtype=float)):
        raise FootworkError(at(path, "was not written: the controller gave poses that are not finite"))
    suffix, crowd = path.suffix.lower(), poses.positions.shape[1] if poses.positions.ndim == 4 else None
    each = [poses[:, index] for index in range(crowd)] if crowd else [poses]
    whole = Clip(path.stem, skeleton, poses, FPS)
    if suffix == ".glb":
        rig = rig or own_rig(skeleton)
        performances = (performance(rig, replace(whole, poses=own), world) for own in each)
        write_glb(rig.model, performances, len(each), path, rig.pelvis)
    elif suffix == ".bvh":
        for own, file in zip(each, files_of(path, crowd), strict=True):
            write_clip(_in_centimetres(_on_model(rig, replace(whole, poses=own), world)), file)
    elif suffix == ".npz":
        if rig:
            moved = [_on_model(rig, replace(whole, poses=own), world).poses for own in each]
            both = stack(moved)
            poses = Pose(both.positions.swapaxes(0, 1), both.rotations.swapaxes(0, 1)) if crowd else moved[0]
        write_clip(replace(whole, skeleton=rig.model.skeleton if rig else skeleton, poses=poses), path)
    else:
        from viewer.film import write_film

        write_film(whole, world, path, rig)


def performance(rig: Rig, clip: Clip, world: World) -> Performance:
    """A clip on the rig's `body`, as GLB takes it. A joint above the hips carries the root motion, if there is one."""
    root = None if rig.pelvis else _root(clip, world)
    feet = [leg.name for leg in rig.body.roles.legs]
    return Performance(_on_model(rig, clip, world), root, dict(zip(feet, _contacts(clip).T, strict=True)))


def _on_model(rig: Rig | None, clip: Clip, world: World) -> Clip:
    if rig is None:
        return clip
    return replace(clip, skeleton=rig.model.skeleton, poses=rig.model_poses(clip.poses, _root(clip, world)))


def _root(clip: Clip, world: World) -> Floats:
    """(frames, 4): the place on the ground and the heading, without the sway of the steps."""
    roles = clip.skeleton.roles
    track = np.c_[centre(roles, clip.poses)[:, ::2], np.unwrap(facing(roles, clip.poses))]
    x, z, headings = smooth(track.astype(float), 0.2 * clip.fps).T
    return np.c_[x, smooth(world.height(np.c_[x, z]), 0.2 * clip.fps), z, headings]


def _contacts(clip: Clip) -> Bools:
    """(frames, legs), found from the poses, so that they tell of what is seen."""
    count, times = len(clip.skeleton.roles.legs), np.arange(len(clip)) / clip.fps
    steps = np.arange(int(times[-1] * FPS + 1e-6) + 1) / FPS
    if len(steps) < 2 or not count:
        return np.zeros((len(clip), count), bool)
    legs = Legs(clip.skeleton)
    soles, body = (
        interp1d(times, series, axis=0, fill_value="extrapolate")(steps)
        for series in (legs.soles(clip.poses), centre(clip.skeleton.roles, clip.poses))
    )
    return still_feet(soles, body, legs.length)[np.minimum(np.rint(times * FPS).astype(int), len(steps) - 1)]


def _in_centimetres(clip: Clip) -> Clip:
    skeleton = replace(
        clip.skeleton, offsets=clip.skeleton.offsets * CENTIMETRES, tips=clip.skeleton.tips * CENTIMETRES
    )
    return replace(clip, skeleton=skeleton, poses=Pose(clip.poses.positions * CENTIMETRES, clip.poses.rotations))
