"""Godot's scene files, and the one that holds a character with its modifier."""

import json
import re
from itertools import count

from mocap.formats.gltf.armature import line_to, parents_of
from mocap.formats.gltf.document import Document


def quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def vector(*values: float) -> str:
    return f"Vector3({', '.join(f'{value:.5g}' for value in values)})"


class Scene:
    """A .tscn file. The values of properties are given as Godot spells them."""

    def __init__(self) -> None:
        self._files: list[str] = []
        self._resources: list[str] = []
        self._nodes: list[str] = []

    def file(self, kind: str, path: str) -> str:
        number = len(self._files) + 1
        self._files.append(f'[ext_resource type="{kind}" path={quoted("res://" + path)} id="{number}"]\n')
        return f'ExtResource("{number}")'

    def resource(self, kind: str, **properties: object) -> str:
        number = len(self._resources) + 1
        self._resources.append(f'[sub_resource type="{kind}" id="{number}"]\n{_lines(properties)}')
        return f'SubResource("{number}")'

    def node(self, parent: str | None, name: str, kind: str, **properties: object) -> str:
        """`kind` is a class, or the `file` of a scene. Gives the node's path."""
        what = f"instance={kind}" if kind.startswith("ExtResource") else f'type="{kind}"'
        under = "" if parent is None else f" parent={quoted(parent)}"
        self._nodes.append(f"[node name={quoted(name)}{under} {what}]\n{_lines(properties)}")
        return "." if parent is None else f"{parent}/{name}".removeprefix("./")

    def text(self) -> str:
        return "\n".join(["[gd_scene format=3]\n", *self._files, *self._resources, *self._nodes])


def _lines(properties: dict[str, object]) -> str:
    return "".join(f"{name} = {value}\n" for name, value in properties.items())


def _node_name(name: str) -> str:
    return re.sub(r'[.:@/"%]', "_", name)


def skeleton_path(document: Document) -> str:
    """Where Godot's import puts the Skeleton3D: under the lowest node that is above all joints. It names the nodes
    in their order, and numbers a name that is taken.
    """
    parents, nodes = parents_of(document), document.json["nodes"]
    joints = {joint for skin in document.json["skins"] for joint in skin["joints"]}
    lines = [line_to(parents, joint)[:-1] for joint in joints]
    above = [node for node in lines[0] if all(node in line for line in lines)]
    taken, names = {"Skeleton3D"}, {}
    for index, node in enumerate(nodes):
        if index not in joints:
            plain = _node_name(node.get("name") or ("Mesh" if "mesh" in node else "Node"))
            numbered = (f"{plain}{number if number > 1 else ''}" for number in count(1))
            names[index] = next(name for name in numbered if name not in taken)
            taken.add(names[index])
    return "/".join([*(names[node] for node in above), "Skeleton3D"])


def character_scene(name: str, glb: Document) -> str:
    """It inherits `name`.glb, so it follows when that is imported again."""
    scene = Scene()
    scene.node(None, _node_name(name), scene.file("PackedScene", f"{name}.glb"))
    model = scene.file("FootworkModel", f"{name}.footwork")
    scene.node(skeleton_path(glb), "FootworkModifier3D", "FootworkModifier3D", model=model)
    return scene.text()
