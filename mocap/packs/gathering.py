"""All the takes that a rig can play: its own, and those of the animation files beside it."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from mocap.base.errors import FootworkError
from mocap.clip import Clip
from mocap.dataset.overrides import overrides_for
from mocap.dataset.settings import Settings
from mocap.dataset.sources import Source
from mocap.formats import SCENES, read_armature
from mocap.formats.gltf.reader import read_takes
from mocap.pose import Pose
from mocap.rig.model import Rig
from mocap.rig.names import says

from .scenes import MANY_TAKES, SHARED_JOINTS, WHOLE_SKIN, Scene, is_pose, read_scene
from .takes import takes_of
from .titles import short
from .transfer import Joints, Transfer, match_joints

ANIMATION_FOLDERS = "anims?|animations?|motions?|actions?|takes|clips"


@dataclass(frozen=True, eq=False)
class BodyTake:
    name: str
    poses: Pose  # (frames, joints) of the rig's body
    fps: float
    settings: Settings


def _files_beside(file: Path) -> list[Path]:
    """In its folder, and under any there that is named for animations; but none that is linked from elsewhere."""
    folder = file.resolve().parent
    found = [path for path in folder.iterdir() if path != file.resolve()]
    found += [
        path for inner in found if inner.is_dir() and says(inner.name, ANIMATION_FOLDERS) for path in inner.rglob("*")
    ]
    shown = (path for path in found if path.suffix.lower() in SCENES and not path.name.startswith("."))
    return sorted(path for path in shown if path.is_file() and path.resolve().is_relative_to(folder))


def _scenes_beside(own: Scene) -> Iterator[Scene]:
    """Another character with takes of its own is no animation file, nor is a file that cannot be read."""
    for file in _files_beside(own.source.file):
        with suppress(FootworkError):
            armature = read_armature(file)
            joints, many = Joints.of(armature), len(armature.document.json.get("animations", [])) > MANY_TAKES
            fewest = min(len(joints.skeleton), len(own.joints.skeleton))
            if (own.joints.humanoid and joints.humanoid) or len(
                match_joints(own.joints, joints)
            ) >= SHARED_JOINTS * fewest:
                overrides = overrides_for(file)
                scene = read_scene(Source(file, file.stem, overrides, overrides.settings(file)))
                if not (many and len(own.clips) > MANY_TAKES and scene.skinned > WHOLE_SKIN * own.skinned):
                    yield scene


def _own_takes(rig: Rig) -> list[Clip]:
    armature = rig.model.armature
    return read_takes(armature) if armature and armature.document.json.get("animations") else []


def gather_takes(rig: Rig) -> list[BodyTake]:
    """By their own names, or an animation file's only one by the file's. Of two with one name, the first is kept."""
    if not (rig.file and rig.model.armature):
        return []
    overrides = overrides_for(rig.file)
    own = Scene.of(
        Source(rig.file, rig.file.stem, overrides, overrides.settings(rig.file)), rig.model.armature, _own_takes(rig)
    )
    scenes = [own, *_scenes_beside(own)]
    transfers = {scene: Transfer(scene.joints, rig, scene is own) for scene in scenes}
    found: dict[str, BodyTake] = {}
    for take in takes_of(scenes):
        transfer, foreign = transfers[take.scene], take.scene is not own
        if (
            take.settings.skip
            or transfer.lacking
            or not take.seconds
            or (foreign and is_pose(take.clip) and not take.alone)
        ):
            continue
        name = take.source.file.stem if foreign and take.alone else short(take.source.take)
        if name not in found:
            found[name] = BodyTake(name, transfer(take.clip.poses[take.frames]), take.fps, take.settings)
    return list(found.values())
