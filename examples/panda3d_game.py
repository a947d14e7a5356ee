"""A skinned character in Panda3D, driven by the arrow keys: python examples/panda3d_game.py CHARACTER.glb [CONTROLLER]

It needs `pip install panda3d panda3d-gltf`. Panda3D has Z up, so Footwork's (x, y, z) is its (x, -z, y).
"""

import sys

import gltf
from direct.actor.Actor import Actor
from direct.showbase.ShowBase import ShowBase
from panda3d.core import ClockObject, KeyboardButton, Mat4, NodePath, Quat, Vec3

import footwork

SPEED = 1.4


class Game(ShowBase):
    def __init__(self, rig: str, controller: str = "mann", **options: str) -> None:
        super().__init__(**options)
        self.hero = footwork.load(controller, rig=rig)
        self.actor = Actor(NodePath(gltf.load_model(rig, gltf.GltfSettings(legacy_materials=True))))
        self.actor.reparent_to(self.render)
        joints = {joint.name: joint for joint in self.actor.get_joints()}
        self.bones, nodes = [], {}
        for index, (name, parent) in enumerate(zip(self.hero.skeleton.names, self.hero.skeleton.parents, strict=True)):
            if name in joints:  # a node for each joint, under its parent's, and its turn and scale in the bind pose
                node = nodes[index] = self.actor.control_joint(None, "modelRoot", name)
                node.reparent_to(nodes.get(parent, self.actor))
                node.set_mat(joints[name].get_default_value())
                bind = Mat4(node.get_mat(self.render))
                bind.set_row(3, Vec3(0))
                self.bones.append((index, node, bind))
        self.task_mgr.add(lambda task: self.advance(self.stick(), ClockObject.get_global_clock().dt) or task.cont)

    def stick(self) -> tuple[float, float]:
        keys = KeyboardButton.right(), KeyboardButton.left(), KeyboardButton.down(), KeyboardButton.up()
        right, left, down, up = map(self.mouseWatcherNode.is_button_down, keys)
        return SPEED * (right - left), SPEED * (down - up)

    def advance(self, velocity: tuple[float, float], seconds: float) -> None:
        pose = self.hero.step(footwork.Command(velocity), dt=min(seconds, 0.25))[0]
        x, z = self.hero.position[0]
        self.actor.set_pos(x, -z, 0)
        if self.cam:
            self.cam.set_pos(x, -z - 7, 2.5)
            self.cam.look_at(x, -z, 1)
        for index, node, bind in self.bones:
            (x, y, z), (i, j, k, w), turn = pose.positions[index], pose.rotations[index], Mat4()
            Quat(w, i, -k, j).extract_to_matrix(turn)
            node.set_mat(self.render, bind * turn * Mat4.translate_mat(x, -z, y))


if __name__ == "__main__":
    Game(*sys.argv[1:3]).run()
