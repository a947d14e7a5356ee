"""Writing a model's motion as GLB, with its root motion and its feet's events."""

import copy
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from . import rotations as rot
from .arrays import Bools, Floats
from .clip import Clip
from .errors import FootworkError, at
from .files import atomic
from .formats.armature import Armature, find_armature, line_to, world_of
from .formats.gltf_document import Document, as_damage
from .formats.gltf_meshes import add_primitive, add_skin, worn_meshes
from .formats.gltf_writer import Animation, set_parts, skeleton_document
from .formats.local import LocalMotion
from .formats.transforms import affine, decomposed
from .mesh import bone_mesh, flesh_mesh
from .rig import Model
from .series import spans

MOST_BYTES = 2**32 - 2**26  # GLB counts its bytes in 32 bits, and the JSON needs some


@dataclass(frozen=True, eq=False)
class Performance:
    """One character's motion, in metres with Y up."""

    clip: Clip  # on the model's skeleton
    root: Floats | None = None  # (frames, 4): its place on the ground and its heading, unless a joint carries those
    contacts: dict[str, Bools] = field(default_factory=dict)  # (frames,) by the foot's name


def write_glb(model: Model, performances: Iterable[Performance], count: int, path: Path, hips: int = 0) -> None:
    """One animation of `count` characters. A model with no mesh gets plain bones, from the joint `hips` down."""
    armature = model.armature or find_armature(skeleton_document(path, model.skeleton))
    with as_damage(armature.document.path, "nodes"):
        scene = _Scene(model, armature, hips)
        for number, performance in enumerate(performances):
            scene.add(performance, f"_{number:0{len(str(count - 1))}}" * (count > 1), first=not number)
            if len(scene.document.binary) > MOST_BYTES:
                raise FootworkError(at(path, "would be larger than the 4 GB that GLB can hold; make the run shorter"))
        data = scene.document.glb()
    with atomic(path) as scratch:
        scratch.write_bytes(data)


class _Scene:
    """The rig's own document, with its animations replaced. Nodes keep their numbers, as extensions refer to those."""

    def __init__(self, model: Model, armature: Armature, hips: int) -> None:
        source = armature.document
        self.document = document = Document(source.path, copy.deepcopy(source.json), bytes(source.binary))
        self._armature, self._basis = armature, affine(model.basis if model.armature else np.eye(3))
        self._rest = self._basis @ armature.rest
        self._animation: Animation | None = None
        nodes, self._top = document.json["nodes"], line_to(armature.parents, armature.nodes[0])[0]
        for node in armature.nodes:
            set_parts(nodes[node], armature.parts[node])
        worn = worn_meshes(armature) or self._add_bones(model, hips)
        self._skinned = [node for node in worn if "skin" in nodes[node]]
        tops = [node for node in np.flatnonzero(armature.parents < 0).tolist() if node != self._top]
        tops = [node for node in tops if not nodes[node].get("name", "").startswith("contact_")]
        self._roots = [*tops, *range(len(armature.parents), len(nodes))]
        document.json.update(animations=[], scene=0, scenes=[{"nodes": self._roots}])
        document.json["asset"] = {"version": "2.0", "generator": "Footwork"} | {
            key: value for key, value in source.json["asset"].items() if key == "copyright"
        }
        if not np.allclose(self._basis, np.eye(4)):
            for node in set(tops) - set(self._skinned):
                set_parts(nodes[node], decomposed(self._basis @ world_of(armature.parts, [node])))
        self._original = copy.deepcopy(nodes)
        self._own = [node for node in range(len(armature.parents)) if line_to(armature.parents, node)[0] == self._top]

    def _add_bones(self, model: Model, hips: int) -> list[int]:
        skeleton, document = model.skeleton, self.document
        mesh = bone_mesh(skeleton, hips) if skeleton.flesh is None else flesh_mesh(skeleton, 16)
        if not len(mesh.points):
            return []
        arrays = {"POSITION": mesh.points, "NORMAL": mesh.normals, "JOINTS_0": mesh.joints, "WEIGHTS_0": mesh.weights}
        look = {"baseColorFactor": [*mesh.colours[0].tolist(), 1], "metallicFactor": 0, "roughnessFactor": 0.7}
        material = document.add("materials", {"name": "bones", "pbrMetallicRoughness": look})
        primitives = [add_primitive(document, arrays, mesh.triangles) | {"material": material}]
        if not model.armature:
            document.json["skins"].clear()
        skin = add_skin(document, self._armature.nodes, np.linalg.inv(self._rest))
        drawn = document.add("meshes", {"name": "bones", "primitives": primitives})
        return [document.add("nodes", {"name": "bones", "mesh": drawn, "skin": skin})]

    def _copy(self) -> dict[int, int]:
        """Another character, sharing the meshes. Gives each copied node's new number."""
        document, skins = self.document, dict[int, int]()
        copied = sorted({*self._own, *self._skinned})
        new = {node: len(document.json["nodes"]) + number for number, node in enumerate(copied)}
        for node in copied:
            made = copy.deepcopy(self._original[node])
            if children := [new[child] for child in made.pop("children", []) if child in new]:
                made["children"] = children
            if "skin" in made and made["skin"] not in skins:
                skin = {key: value for key, value in document.item("skins", made["skin"]).items() if key != "skeleton"}
                skins[made["skin"]] = document.add("skins", skin | {"joints": [new.get(j, j) for j in skin["joints"]]})
            document.add("nodes", made | ({"skin": skins[made["skin"]]} if "skin" in made else {}))
        self._roots += [new[node] for node in self._skinned if node not in self._own]
        return new

    def add(self, performance: Performance, suffix: str, first: bool) -> None:
        clip, document, armature = performance.clip, self.document, self._armature
        new = {node: node for node in self._own} if first else self._copy()
        above = self._basis @ world_of(armature.parts, armature.ancestors)
        if first and len(clip):
            self._animation = Animation(document, clip.name, np.arange(len(clip)) / clip.fps)
            self._animation.json["extras"] = {"events": []}
        self._roots.append(top := new[self._top])
        if performance.root is not None or suffix or not np.allclose(self._basis, np.eye(4)):
            holder = set_parts({"name": f"root{suffix}", "children": [top]}, decomposed(self._basis))
            self._roots[-1] = document.add("nodes", holder)
        if (animation := self._animation) is None:
            return
        if (root := performance.root) is not None:
            carried = affine(rot.to_matrix(rot.about_y(root[:, 3]).astype(float)), root[:, :3])
            animation.move(self._roots[-1], decomposed(carried @ self._basis))
            above = carried @ above
        motion = LocalMotion(clip)
        for joint, (node, parent) in enumerate(zip(armature.nodes, clip.skeleton.parents, strict=True)):
            shifts = motion.shifts(joint) if motion.moves[joint] else motion.offsets[joint]
            moved = affine(rot.to_matrix(motion.turns(joint)) @ self._rest[joint, :3, :3], shifts)
            frame = np.linalg.inv(affine(self._rest[parent, :3, :3]) if joint else above)
            rounding = 1e-5 * float(np.linalg.norm(frame[..., 0, :3], axis=-1).max())
            animation.move(new[node], decomposed(frame @ moved, armature.parts[node]), rounding)
        for foot, down in performance.contacts.items():
            self._add_contacts(animation, f"{foot}{suffix}", down, clip.fps)

    def _add_contacts(self, animation: Animation, foot: str, down: Bools, fps: float) -> None:
        """As a list, and as a curve too, since most engines drop what is in `extras` and none drops a node's motion."""
        self._roots.append(self.document.add("nodes", {"name": f"contact_{foot}"}))
        animation.key(self._roots[-1], "translation", rot.UP * down[:, None], "STEP")
        events = animation.json["extras"]["events"]
        events += [
            {"time": round(frame / fps, 5), "foot": foot, "event": event}
            for span in spans(down)
            for frame, event in zip(span, ("down", "up"), strict=True)
            if 0 < frame < len(down)
        ]
        events.sort(key=lambda event: event["time"])
