"""Baking a controller into a GLB of named animations."""

from pathlib import Path

import numpy as np

from footwork.clips.godot_settings import write_import_settings
from locomotion.baking.animation_set import AnimationSet, BakedClip
from locomotion.world.ground import World
from mocap.base.errors import at, naming, say, warn
from mocap.clip import FPS, Clip
from mocap.rig.glb import CharacterMotion, names_beside, write_animations
from mocap.rig.model import Rig, own_rig

from .rigging import open_controller, open_rig


def bake(source: Path, rig_file: Path | None, out: Path) -> None:
    """Prints what was baked, and warns of what was not."""
    rig = open_rig(rig_file) if rig_file else None
    controller = open_controller(source, 1, World(), rig, body_only=True)
    rig = controller.rig or own_rig(controller.skeleton)
    with naming(source):
        baked = AnimationSet(controller)
    clips = {clip.name: clip for clip in baked.clips}
    names = dict(zip(clips, names_beside(rig.model, clips), strict=True))
    root = write_animations(rig.model, [_motion(rig, clip, clips, names) for clip in baked.clips], out, rig.pelvis)
    settings = write_import_settings(out, [names[clip.name] for clip in baked.clips if clip.loops])
    print(_table(baked.clips, names))
    print(f"The node {root} carries the root motion.")
    say(f"For Godot, keep {settings.name} beside it: that makes the loops loop.")
    notes = [f"{reason}; left out {', '.join(left_out)}" for reason, left_out in baked.left_out.items()]
    if baked.brisk_walks:
        notes.append(
            f"is too slow that way to leave the ground, so these are brisk walks: {', '.join(baked.brisk_walks)}"
        )
    warn(at(source, note) for note in notes)
    if rig_file and (renamed := [new for name, new in names.items() if new != name]):
        warn([at(rig_file, f"its own animations keep their names, so new ones are numbered: {', '.join(renamed)}")])


def _motion(rig: Rig, clip: BakedClip, clips: dict[str, BakedClip], names: dict[str, str]) -> CharacterMotion:
    take, feet = clip.take, [leg.name for leg in rig.body.roles.legs]
    root = np.insert(take.root, 1, 0, axis=1)
    extras = {"loop": clip.loops, "velocity": (take.velocity.round(4) + 0).tolist()}
    if not clip.loops:
        extras |= {"from": names[clip.source], "to": names[clip.target], "turn": _degrees(clip)}
    return CharacterMotion(
        Clip(names[clip.name], rig.model.skeleton, rig.model_poses(take.poses, root), FPS),
        None if rig.pelvis else root,
        dict(zip(feet, take.contacts.T, strict=True)),
        dict(zip(feet, clips[clip.source].take.contacts[-2].tolist(), strict=True)),
        extras,
    )


def _degrees(clip: BakedClip) -> int:
    return round(np.degrees(clip.take.root[-1, 2]))


def _table(clips: list[BakedClip], names: dict[str, str]) -> str:
    width = max(map(len, [*names.values(), "animation"]))
    rows = [f"{'animation':{width}}  seconds   m/s  plays"]
    for clip in clips:
        plays = "as a loop" if clip.loops else f"from {names[clip.source]} to {names[clip.target]}"
        speed = np.linalg.norm(clip.take.velocity)
        rows.append(f"{names[clip.name]:{width}}  {clip.take.seconds:7.2f}  {speed:4.2f}  {plays}")
    return "\n".join(rows)
