"""Writing a model's motion as GLB, with its root motion and its feet's events."""

import copy
import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from mocap.base import rotations as rot
from mocap.base.arrays import Bools, Floats
from mocap.base.errors import FootworkError, at, shown
from mocap.base.files import atomic
from mocap.clip import Clip
from mocap.formats.gltf.animations import Channel, animation_names, channels_of, hold, key_alike, unused_names
from mocap.formats.gltf.armature import Armature, find_armature, line_to, world_of
from mocap.formats.gltf.document import Document, Json, as_damage
from mocap.formats.gltf.editing.metadata import drop_metadata
from mocap.formats.gltf.editing.pruning import prune
from mocap.formats.gltf.editing.scale import apply_uneven_scale, most_sheared
from mocap.formats.gltf.meshes import add_primitive, add_skin, worn_meshes
from mocap.formats.gltf.transforms import PARTS, affine, composed, decomposed
from mocap.formats.gltf.writer import Animation, set_parts, skeleton_document
from mocap.formats.local import LocalMotion

from .mesh import bone_mesh, capsule_mesh
from .model import Model

MOST_BYTES = 2**32 - 2**26  # GLB counts its bytes in 32 bits, and the JSON needs some
MOST_SHEAR = 0.01  # metres by which an uneven scale may put a joint out of place
ROOT, CONTACT = "root", "contact_"  # the names of the nodes that are added


@dataclass(frozen=True, eq=False)
class CharacterMotion:
    """One character's motion, in metres with Y up."""

    clip: Clip  # on the model's skeleton
    root: Floats | None = None  # (frames, 4): its place on the ground and its heading, unless a joint carries those
    contacts: dict[str, Bools] = field(default_factory=dict)  # (frames,) by the foot's name
    # For a clip that plays between others: which feet were down a frame before it. Its first frame then has events,
    # and its last, which is the next clip's first, has none.
    down_before: dict[str, bool] | None = None
    extras: Json = field(default_factory=dict)
    curves: dict[Channel, Floats] = field(default_factory=dict)  # of the model's nodes, as `beyond_poses` gives them


def write_glb(
    model: Model, motions: Iterable[CharacterMotion], count: int, path: Path, hips: int = 0, keep: bool = False
) -> None:
    """One animation of `count` characters, in place of the model's own animations or, with `keep`, after them.

    A model with no mesh gets plain bones, from the joint `hips` down.
    """
    with _writing(model, path, hips, keep) as scene:
        for number, moving in enumerate(motions):
            character = scene.add_character(f"_{number:0{len(str(count - 1))}}" * (count > 1), moving, not number)
            if len(moving.clip):
                if not number:
                    animation = scene.add_animation(moving)
                scene.animate(animation, character, moving)
            if len(scene.document.binary) > MOST_BYTES:
                raise FootworkError(at(path, "would be larger than the 4 GB that GLB can hold; make the run shorter"))


def write_animations(model: Model, motions: Sequence[CharacterMotion], path: Path, hips: int) -> str:
    """One character, with the model's own animations and then one for each motion. Gives the name of the node that
    carries the root motion.
    """
    with _writing(model, path, hips, keep=True) as scene:
        character = scene.add_character("", motions[0], first=True)
        for moving in motions:
            scene.animate(animation := scene.add_animation(moving), character, moving)
            for foot, node in character.contacts.items():  # Godot keeps a node's extras, and drops an animation's
                own = [event for event in animation.json["extras"]["events"] if event["foot"] == foot]
                times = {kind: [event["time"] for event in own if event["event"] == kind] for kind in ("down", "up")}
                scene.document.json["nodes"][node].setdefault("extras", {})[animation.json["name"]] = times
    if motions[0].root is None:
        return model.skeleton.names[0]
    return str(scene.document.item("nodes", character.holder)["name"])


def names_beside(model: Model, wanted: Iterable[str]) -> list[str]:
    """What new animations are called in a file that keeps the model's own."""
    return unused_names(wanted, animation_names(model.armature.document) if model.armature else ())


@contextmanager
def _writing(model: Model, path: Path, hips: int, keep: bool) -> Iterator["_Scene"]:
    armature = model.armature or find_armature(skeleton_document(path, model.skeleton))
    with as_damage(armature.document.path, "nodes"):
        scene = _Scene(model, armature, hips, keep)
        yield scene
    with as_damage(armature.document.path, "animations"):
        scene.reconcile_animations()
    with as_damage(armature.document.path, "accessors"):
        prune(scene.document)
        data = scene.document.glb()
    with atomic(path) as scratch:
        scratch.write_bytes(data)


@dataclass(frozen=True, eq=False)
class _Character:
    suffix: str  # of its nodes' and feet's names
    nodes: dict[int, int]  # by the model's nodes
    holder: int  # the topmost node, which carries the root motion unless a joint does
    held: Floats  # (4, 4): the holder's transform at rest
    contacts: dict[str, int]  # a node for each foot


class _Scene:
    """The rig's own document, to be added to. Nodes keep their numbers, as animations and extensions refer to those."""

    def __init__(self, model: Model, given: Armature, hips: int, keep: bool) -> None:
        source = given.document
        self.document = document = Document(source.path, json.loads(json.dumps(source.json)), bytes(source.binary))
        drop_metadata(document)
        self._basis = affine(model.basis if model.armature else np.eye(3))
        self._kept: list[Json] = document.json.get("animations", []) if keep else []
        self._armature = armature = _unsheared(replace(given, document=document), self._basis, bool(self._kept))
        self._rest, self._rescaled = self._basis @ armature.rest, armature.rest is not given.rest
        # The file's own animations are upright in the axes that it states, though its rest pose may not be.
        self._stated = affine(np.linalg.norm(self._basis[0]) * rot.to_matrix(rot.between(source.up, rot.UP)))
        self._characters: list[_Character] = []
        for animation, name in zip(self._kept, animation_names(source), strict=False):
            animation["name"] = name
        nodes, self._top = document.json["nodes"], line_to(armature.parents, armature.nodes[0])[0]
        self._names = [str(node.get("name")) for node in nodes]
        for node in armature.nodes:
            set_parts(nodes[node], armature.parts[node])
        worn = worn_meshes(armature) or self._add_bones(model, hips)
        self._skinned = [node for node in worn if "skin" in nodes[node]]
        tops = [node for node in np.flatnonzero(armature.parents < 0).tolist() if node != self._top and nodes[node]]
        self._markers = {nodes[node]["name"]: node for node in tops if _marks_contact(nodes[node])}
        self._roots = [node for node in tops if keep or node not in self._markers.values()]
        self._roots += range(len(armature.parents), len(nodes))
        document.json.update(animations=list(self._kept), scene=0, scenes=[{"nodes": self._roots}])
        document.json["asset"] = {"version": "2.0", "generator": "Footwork"} | {
            key: value for key, value in source.json["asset"].items() if key == "copyright"
        }
        props = [node for node in tops if node not in (*self._skinned, *self._markers.values())]
        if props and not np.allclose(self._stated, np.eye(4)):
            self._roots[:] = [node for node in self._roots if node not in props]
            self._add_holder("props", props, self._stated)
        self._original = copy.deepcopy(nodes)
        self._own = [node for node in range(len(armature.parents)) if line_to(armature.parents, node)[0] == self._top]

    def _add_holder(self, name: str, children: list[int], transform: Floats) -> int:
        (name,) = unused_names([name], self._names)
        holder = self.document.add("nodes", set_parts({"name": name, "children": children}, decomposed(transform)))
        self._roots.append(holder)
        return holder

    def _add_bones(self, model: Model, hips: int) -> list[int]:
        skeleton, document = model.skeleton, self.document
        mesh = bone_mesh(skeleton, hips) if skeleton.capsules is None else capsule_mesh(skeleton, 16)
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

    def add_character(self, suffix: str, moving: CharacterMotion, first: bool) -> _Character:
        """With the nodes that such a motion needs. Those of an earlier export are used again."""
        nodes, armature = self.document.json["nodes"], self._armature
        new = {node: node for node in self._own} if first else self._copy()
        holder, held = new[self._top], composed(armature.parts[self._top])
        has_root = self._top in armature.ancestors and nodes[holder].get("name") == ROOT
        if suffix or not np.allclose(self._basis, np.eye(4)) or not (moving.root is None or has_root):
            holder, held = self._add_holder(ROOT + suffix, [holder], self._basis), self._basis
        else:
            self._roots.append(holder)
            set_parts(nodes[holder], armature.parts[self._top])
        contacts = {}
        for foot in moving.contacts:
            name = f"{CONTACT}{foot}{suffix}"
            contacts[foot] = (
                self._markers[name] if name in self._markers else self.document.add("nodes", {"name": name})
            )
            if contacts[foot] not in self._roots:
                self._roots.append(contacts[foot])
        self._characters.append(_Character(suffix, new, holder, held, contacts))
        return self._characters[-1]

    def add_animation(self, moving: CharacterMotion) -> Animation:
        clip = moving.clip
        (name,) = unused_names([clip.name], animation_names(self.document))
        animation = Animation(self.document, name, np.arange(len(clip)) / clip.fps)
        animation.json["extras"] = moving.extras | {"events": []}
        return animation

    def animate(self, animation: Animation, character: _Character, moving: CharacterMotion) -> None:
        clip, armature = moving.clip, self._armature
        above = self._basis @ world_of(armature.parts, armature.ancestors)
        if (root := moving.root) is not None:
            carried = affine(rot.to_matrix(rot.about_y(root[:, 3]).astype(float)), root[:, :3])
            animation.move(character.holder, decomposed(carried @ character.held))
            above = carried @ above
        motion, curves = LocalMotion(clip), dict(moving.curves)
        for joint, (node, parent) in enumerate(zip(armature.nodes, clip.skeleton.parents, strict=True)):
            shifts = motion.shifts(joint) if motion.moves[joint] else motion.offsets[joint]
            moved = affine(rot.to_matrix(motion.turns(joint)) @ self._rest[joint, :3, :3], shifts)
            frame = np.linalg.inv(affine(self._rest[parent, :3, :3]) if joint else above)
            rounding = 1e-5 * float(np.linalg.norm(frame[..., 0, :3], axis=-1).max())
            parts = decomposed(frame @ moved, armature.parts[node])
            for part, span in PARTS.items():
                if (own := curves.pop((node, part), None)) is not None and not self._rescaled:
                    parts[:, span] = own
            animation.move(character.nodes[node], parts, rounding)
        for (node, part), values in curves.items():
            values = rot.continuous(rot.unit(values)) if part == "rotation" else values
            animation.key(node, part, values.reshape(-1, 1) if part == "weights" else values)
        # As a list, and as a curve too, since most engines drop what is in `extras` and none drops a node's motion.
        for foot, down in moving.contacts.items():
            animation.key(character.contacts[foot], "translation", rot.UP * down[:, None], "STEP")
        animation.json["extras"]["events"] += _events(moving, character.suffix)
        animation.json["extras"]["events"].sort(key=lambda event: event["time"])

    def reconcile_animations(self) -> None:
        """Let any animation of the body follow any other. One of a face or a prop alone is left to play on top."""
        document, body = self.document, {*self._armature.ancestors, *self._armature.nodes}

        def moves_body(animation: Json) -> bool:
            return any(node in body and part in PARTS for node, part in channels_of(animation))

        if not np.allclose(self._basis, self._stated):
            upright = document.add_array(decomposed(self._stated)[None, PARTS["rotation"]])
            for animation in filter(moves_body, self._kept):
                hold(document, animation, {(self._characters[0].holder, "rotation"): upright})
        key_alike(document, list(filter(moves_body, document.json["animations"])))


def _unsheared(armature: Armature, basis: Floats, keeps_animations: bool) -> Armature:
    """A joint that turns under an uneven scale is sheared, so that scale is applied to the mesh instead."""
    node, distance = most_sheared(armature)
    metres = distance * np.linalg.norm(basis[0])
    if keeps_animations and metres > MOST_SHEAR:
        name = shown(str(armature.document.item("nodes", node).get("name", node)))
        cause = f"{name} is scaled unevenly, which its own animations need and new ones cannot have"
        raise FootworkError(at(armature.document.path, f"{cause}; apply its scale in your modelling tool"))
    return armature if keeps_animations or metres < MOST_SHEAR / 10 else apply_uneven_scale(armature)


def _marks_contact(node: Json) -> bool:
    """Whether it is an earlier export's."""
    return str(node.get("name")).startswith(CONTACT) and set(node) <= {"name", "extras", *PARTS}


def _events(moving: CharacterMotion, suffix: str) -> Iterator[Json]:
    for foot, down in moving.contacts.items():
        states = np.r_[down[0], down] if moving.down_before is None else np.r_[moving.down_before[foot], down[:-1]]
        for frame in np.flatnonzero(np.diff(states)).tolist():
            event = "down" if down[frame] else "up"
            yield {"time": round(frame / moving.clip.fps, 5), "foot": foot + suffix, "event": event}
