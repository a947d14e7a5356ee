"""Adding the add-on and a character to a Godot project, or making a new project with a level to play."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from footwork.engines.model_file import runtime_file
from footwork.engines.page import game_speeds, resting_glb
from mocap.base.authorship import own_kind
from mocap.base.errors import FootworkError, at, warn
from mocap.base.files import atomic
from mocap.formats.gltf.armature import find_armature, inverse_binds
from mocap.formats.gltf.document import Document, parse_gltf
from mocap.formats.gltf.transforms import composed
from mocap.pose import Pose
from mocap.rig.model import Rig
from mocap.root_motion import facing

from .level import level_files
from .scenes import character_scene

ADDON = Path(__file__).with_name("addon")
SETTINGS = "project.godot"


def _is_new(folder: Path) -> bool:
    """Hidden files, such as a repository's, do not count."""
    if (folder / SETTINGS).is_file():
        return False
    if folder.exists() and not folder.is_dir():
        raise FootworkError(at(folder, "is a file; give the folder of a Godot project, or an empty one"))
    if folder.exists() and any(not entry.name.startswith(".") for entry in folder.iterdir()):
        raise FootworkError(at(folder, f"has no {SETTINGS}; give the top folder of a Godot project, or an empty one"))
    return True


def _shown_glb(path: Path, rig: Rig) -> bytes:
    """What `path` is to hold. If it is the rig itself, it stays as it is."""
    if path.is_file() and rig.file and path.read_bytes() == rig.file.read_bytes():
        return path.read_bytes()
    if path.exists() and not (path.is_file() and own_kind(path) == "glb"):
        raise FootworkError(at(path, "is another file than the rig; give it as --rig, or rename one of the two"))
    return _with_hanging_bones(parse_gltf(path, resting_glb(rig, keep_animations=True))).glb()


def _with_hanging_bones(document: Document) -> Document:
    """Godot makes bones only of a skin's joints, so a stiff cape that swings is added to its parent's skin."""
    armature, skins = find_armature(document), document.json.get("skins", [])
    for node in armature.nodes:
        if "mesh" in document.item("nodes", node) and not any(node in skin["joints"] for skin in skins):
            for number, skin in enumerate(skins):
                if (parent := int(armature.parents[node])) in skin["joints"]:
                    binds = inverse_binds(document, number)
                    own = np.linalg.solve(composed(armature.parts[node]), binds[skin["joints"].index(parent)])
                    skin["inverseBindMatrices"] = document.add_array(np.r_[binds, [own]].swapaxes(1, 2).reshape(-1, 16))
                    skin["joints"].append(node)
                    break
    return document


def _height_and_heading(rig: Rig) -> tuple[float, float]:
    """As it rests in its file."""
    joints = rig.model.skeleton.rest.positions
    points = joints if rig.mesh is None else rig.mesh.points
    return float(np.ptp(points[:, 1])), float(facing(rig.body.roles, Pose(joints[rig.joints], rig.stance)))


def _write(path: Path, content: bytes, kind_of: Callable[[Path], object] = own_kind) -> None:
    """A file that is the same is left, so that Godot does not import it again."""
    if path.is_file() and path.read_bytes() == content:
        return
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise FootworkError(at(path.parent, f"cannot be made: {error.strerror}")) from error
    with atomic(path, kind_of) as scratch:
        scratch.write_bytes(content)


def write_project(source: Path, rig_file: Path | None, folder: Path, actions: Sequence[str] = ("*",)) -> Path:
    """Gives the scene to open: a new project's level, or else the character's."""
    new, name = _is_new(folder), (rig_file or source).stem
    model, rig, hero = runtime_file(source, rig_file, actions)
    glb_file, scene_file = folder / f"{name}.glb", folder / f"{name}.tscn"
    glb = _shown_glb(glb_file, rig)
    document = parse_gltf(rig_file or source, glb)
    if not document.json.get("skins"):
        raise FootworkError(
            at(document.path, "has no skin, so Godot makes no Skeleton3D of it; bind its mesh to bones")
        )
    files = {glb_file.name: glb, f"{name}.footwork": model}
    if not scene_file.exists():
        files[scene_file.name] = character_scene(name, document).encode()
    elif not (scene_file.is_file() and b"FootworkModifier3D" in scene_file.read_bytes()):
        warn([at(scene_file, "is a scene of yours, and is left alone; put a FootworkModifier3D under its Skeleton3D")])
    if new:
        files |= level_files(name, *_height_and_heading(rig), game_speeds(hero, rig))

    for file in sorted(ADDON.iterdir()):
        is_text = file.suffix == ".gdextension"  # which a user may have added a platform to
        _write(folder / "addons/footwork" / file.name, file.read_bytes(), own_kind if is_text else lambda _: "library")
    for path, content in files.items():
        _write(folder / path, content)
    return folder / "level/level.tscn" if new else scene_file
