"""Writing a recording, by the output's extension."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.interpolate import interp1d
from scipy.ndimage import grey_opening

from footwork.shadowing import import_ours
from locomotion.controller import Controller
from locomotion.game_loop import GameController
from locomotion.world.ground import World
from mocap.base.arrays import Bools, Floats
from mocap.base.errors import FootworkError, at
from mocap.base.files import check_writable
from mocap.base.series import smooth, spans
from mocap.clip import FPS, GRAVITY, Clip
from mocap.formats import write_clip
from mocap.labels.contacts import still_feet
from mocap.pose import Pose, stack
from mocap.rig.glb import CharacterMotion, write_glb
from mocap.rig.kinematics.legs import Legs
from mocap.rig.model import Rig, own_rig
from mocap.root_motion import centre, facing
from mocap.skeleton import Skeleton

from .outputs import check_keeping, check_suffix, files_of
from .timing import evenly_timed

CENTIMETRES = 100
LONGEST_BOUND = 0.35  # seconds for which a run has both feet up
OFF_THE_GROUND = 0.75  # leg lengths


def export_recording(controller: Controller, poses: Sequence[Pose] | Pose, dt: float, path: Path, keep: bool) -> None:
    """`poses` are the controller's own, as `footwork.write_motion` takes them. Those that state no time take `dt`."""
    check_suffix(path)
    steps = [] if isinstance(poses, Pose) else list(poses)
    whole = poses if isinstance(poses, Pose) else _stacked(steps, path)
    joints = len(controller.skeleton)
    if whole.positions.ndim not in (3, 4) or whole.positions.shape[-2] != joints or not len(whole):
        cause = f"needs one or more frames of this controller's {joints} joints, not the shape {whole.positions.shape}"
        raise FootworkError(at(path, cause))
    if len(steps) > 1:
        seconds = np.array([dt if pose.dt is None else pose.dt for pose in steps])
        whole, dt = evenly_timed(controller.skeleton, whole, seconds, dt)
    rig = controller.rig if isinstance(controller, GameController) else None
    crowd = whole.positions.shape[1] if whole.positions.ndim == 4 else None
    if keep:
        check_keeping(path, rig.file if rig else None, crowd)
    if rig is None:
        return export(controller.skeleton, controller.world, whole, path, fps=1 / dt)
    for file in files_of(path, crowd):
        check_writable(file, filter(None, [rig.file]))
    on_body = whole if controller.skeleton is rig.body else rig.body_poses(whole)
    export(rig.body, controller.world, on_body, path, rig, keep, 1 / dt)


def _stacked(steps: list[Pose], path: Path) -> Pose:
    """A single character loses its axis."""
    if not all(isinstance(pose, Pose) for pose in steps) or len({pose.positions.shape for pose in steps}) != 1:
        raise FootworkError(at(path, "needs a list of one or more poses, as one controller's `step` gave them"))
    whole = stack(steps)
    return whole[:, 0] if whole.positions.ndim == 4 and whole.positions.shape[1] == 1 else whole


def export(
    skeleton: Skeleton,
    world: World,
    poses: Pose,
    path: Path,
    rig: Rig | None = None,
    keep: bool = False,
    fps: float = FPS,
) -> None:
    """Write (frames, joints) or, for a crowd, (frames, count, joints). With a rig, `skeleton` is its `body`.

    BVH is in centimetres; GLB and NPZ stay in metres. With `keep`, a GLB keeps the rig's own animations.
    """
    if not np.isfinite(poses.positions.sum(dtype=float)):
        raise FootworkError(at(path, "was not written: the controller gave poses that are not finite"))
    suffix, crowd = path.suffix.lower(), poses.positions.shape[1] if poses.positions.ndim == 4 else None
    each = [poses[:, index] for index in range(crowd)] if crowd else [poses]
    whole = Clip(path.stem, skeleton, poses, fps)
    if suffix == ".glb":
        rig = rig or own_rig(skeleton)
        motions = (character_motion(rig, replace(whole, poses=own), world) for own in each)
        write_glb(rig.model, motions, len(each), path, rig.pelvis, keep)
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
        import_ours("viewer.video").write_video(whole, world, path, rig)


def character_motion(rig: Rig, clip: Clip, world: World) -> CharacterMotion:
    """A clip on the rig's `body`, as GLB takes it. A joint above the hips carries the root motion, if there is one."""
    root = None if rig.pelvis else _root(clip, world)
    feet = [leg.name for leg in rig.body.roles.legs]
    return CharacterMotion(_on_model(rig, clip, world), root, dict(zip(feet, _contacts(clip).T, strict=True)))


def _on_model(rig: Rig | None, clip: Clip, world: World) -> Clip:
    if rig is None:
        return clip
    return replace(clip, skeleton=rig.model.skeleton, poses=rig.model_poses(clip.poses, _root(clip, world)))


def _root(clip: Clip, world: World) -> Floats:
    """(frames, 4): the place on the ground and the heading, without the sway of the steps."""
    roles = clip.skeleton.roles
    root = np.c_[centre(roles, clip.poses)[:, ::2], np.unwrap(facing(roles, clip.poses))]
    x, z, headings = smooth(root.astype(float), 0.2 * clip.fps).T
    return np.c_[x, _root_height(clip, world, np.c_[x, z]), z, headings]


def _root_height(clip: Clip, world: World, places: Floats) -> Floats:
    """The ground's. A character that a body took well away from the ground has that of its lower foot."""
    ground = smooth(world.height(places), 0.2 * clip.fps)
    if world.water is not None or not clip.skeleton.roles.legs:
        return ground
    legs = Legs(clip.skeleton)
    lowest = legs.soles(clip.poses)[..., 1].min(axis=(1, 2)).astype(float)
    floor = grey_opening(lowest, max(round(LONGEST_BOUND * clip.fps), 1), mode="nearest")
    return smooth(floor, 0.02 * clip.fps) if np.abs(floor - ground).max() > OFF_THE_GROUND * legs.length else ground


def _contacts(clip: Clip) -> Bools:
    """(frames, legs), found from the poses, so that they tell of what is seen."""
    count, times = len(clip.skeleton.roles.legs), np.arange(len(clip)) / clip.fps
    steps = np.arange(int(times[-1] * FPS + 1e-6) + 1) / FPS
    if len(steps) < 2:
        return np.zeros((len(clip), count), bool)
    legs = Legs(clip.skeleton)
    soles, body = (
        interp1d(times, series, axis=0, fill_value="extrapolate")(steps)
        for series in (legs.soles(clip.poses), centre(clip.skeleton.roles, clip.poses))
    )
    still = still_feet(soles, body, legs.length)
    upwards = np.gradient(np.gradient(soles[..., 1].min(axis=-1), axis=0), axis=0) * FPS**2
    for leg in range(count):  # feet are still at the top of a jump too, but come to that rising, and leave it falling
        for start, stop in spans(still[:, leg]):
            still[start:stop, leg] = upwards[start:stop, leg].mean() > -GRAVITY / 4
    return still[np.minimum(np.rint(times * FPS).astype(int), len(steps) - 1)]


def _in_centimetres(clip: Clip) -> Clip:
    skeleton = replace(
        clip.skeleton, offsets=clip.skeleton.offsets * CENTIMETRES, tips=clip.skeleton.tips * CENTIMETRES
    )
    return replace(clip, skeleton=skeleton, poses=Pose(clip.poses.positions * CENTIMETRES, clip.poses.rotations))
