"""Rigs that are valid but unusual: scaled unevenly, of very many joints, or with control characters in their names."""

import re
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import footwork
from footwork.cli import main
from mocap.rig.reading import read_rig
from mocap.skeleton import Skeleton
from tests.scenes import Played, character

pytestmark = pytest.mark.usefixtures("here")


def run(output, *flags):
    return main(["run", "mann", "--commands", "go.csv", "--rig", "rig.glb", "-o", output, *flags])


def stretched(clip, node, by, frames=0):
    file = character(clip, frames=frames)
    node = file.json["nodes"][clip.skeleton.names.index(node) if node else -1]
    node["scale"] = np.multiply(node["scale"], by).tolist()
    return file


@pytest.mark.parametrize(("node", "by"), [(None, (1, 1, 1.25)), (None, (1.3, 0.9, 1)), ("Hips", (1.1, 1, 1.05))])
def test_under_an_uneven_scale_the_glb_moves_rigidly_and_as_the_npz_does(stroll, node, by):
    file, names = stretched(stroll, node, by), stroll.skeleton.names
    nodes, hand = file.json["nodes"], names.index("LeftHand")
    nodes[hand].setdefault("children", []).append(len(nodes))
    nodes.append({"name": "sword", "mesh": 0, "translation": [30, 20, 10]})
    rig = read_rig(file.save(Path("rig.glb")))
    assert run("out.glb") == run("out.npz") == 0
    played, positions = Played(Path("out.glb")), np.load("out.npz")["positions"]
    np.testing.assert_allclose(played.throughout(names)[..., :3, 3], positions, atol=1e-3)
    # Each joint has three points of the skin, which stay as far from it as they rest. So do the sword's.
    rest, count = rig.model.skeleton.rest.positions, 3 * len(names)
    resting = rig.mesh.points[:count].reshape(-1, 3, 3) - rest[:, None]
    moved = played.skinned(29)[0].reshape(-1, 3, 3) - positions[29, :, None]
    np.testing.assert_allclose(np.linalg.norm(moved, axis=-1), np.linalg.norm(resting, axis=-1), atol=2e-4)
    own = played.array(played.json["meshes"][0]["primitives"][0]["attributes"]["POSITION"])
    sword = (np.c_[own, np.ones(count)] @ played.worlds(29)[played.named["sword"]].T)[:, :3]
    reaches = np.linalg.norm([sword - positions[29, hand], rig.mesh.points[count:] - rest[hand]], axis=-1)
    np.testing.assert_allclose(*reaches, atol=1e-3)


def test_animations_that_need_an_uneven_scale_are_not_kept_wrongly(stroll, capsys):
    stretched(stroll, None, (1, 1, 1.25), frames=2).save(Path("rig.glb"))
    assert run("out.glb", "--keep-animations") == 1 and not Path("out.glb").exists()
    assert "is scaled unevenly" in capsys.readouterr().err


def test_many_joints_are_posed_in_little_memory():
    random, count = np.random.default_rng(0), 1000
    parents, offsets = np.arange(-1, count - 1) * (np.arange(count) % 10 != 1), random.normal(size=(count, 3))
    skeleton = Skeleton(tuple(map(str, range(count))), parents, offsets, 0 * offsets)
    turns, expected = Rotation.random(count, 0), np.zeros((count, 3))
    for joint in range(1, count):
        expected[joint] = expected[parents[joint]] + turns[parents[joint]].apply(offsets[joint])
    tracemalloc.start()
    try:
        pose, peak = skeleton.pose(np.zeros(3), turns.as_quat()), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    np.testing.assert_allclose(pose.positions, expected, atol=1e-4)
    assert peak < 20e6


@pytest.mark.parametrize(
    "action",
    [
        "inspect {}",
        "preprocess {} -o out.h5",
        "convert {} out.bvh --animation none",
        "convert {} out\x1b[2J.glb",
        "export evolved-dog --rig {} --strides 1 -o out\x1b[2J.npz",
        "label {} -o out.csv",
        None,
    ],
)
def test_no_control_character_reaches_the_terminal(stroll, capsys, action):
    file = character(stroll, frames=len(stroll))
    file.json["animations"][0]["name"] = "Walk\x1b]0;title\x07\r\nforged\x9b2J\u202e"
    file.json["animations"].append(file.json["animations"][0] | {"name": "Dance\x1b[31m\nforged"})
    file.json["nodes"][1]["name"] += "\x9b2J"
    try:
        path = str(file.save(Path("a\x1b[2J\x08.glb")))
    except OSError:
        path = str(file.save(Path("a.glb")))
    if action:
        main(action.format(path).split())
    else:
        footwork.preprocess(path, "out.h5")
    shown = "".join(capsys.readouterr())
    assert "\\x1b" in shown and not re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]|\nforged", shown)


def test_converting_keeps_animated_scales_morphs_and_props(stroll):
    file, times = character(stroll, frames=3), np.arange(3) / stroll.fps
    tree, names = file.json, stroll.skeleton.names
    body, prop = len(names), len(tree["nodes"])
    tree["nodes"].append({"name": "prop"})
    tree["scenes"] = [{"nodes": [prop - 1, prop]}]
    tree["meshes"][0]["primitives"][0]["targets"] = [{"POSITION": file.array(np.zeros((3 * body, 3)))}] * 2
    curves = {
        (0, "scale"): [[1, 1, 1], [1.1, 1.1, 1.1], [1.2, 1.2, 1.2]],
        (names.index("LeftArm"), "scale"): [[1, 1, 1], [1, 1.2, 0.9], [1, 1.5, 0.8]],
        (names.index("LeftHand"), "scale"): [[1, 1, 1], [0, 0, 0], [1, 1, 1]],
        (body, "weights"): [0, 1, 0.5, 0.5, 1, 0],
        (prop, "translation"): np.eye(3),
    }
    file.animate("more", times, curves)
    walk, more = tree["animations"][0], tree["animations"].pop()
    walk["channels"] += [each | {"sampler": each["sampler"] + len(walk["samplers"])} for each in more["channels"]]
    walk["samplers"] += more["samplers"]
    assert main(["convert", str(file.save(Path("in.glb"))), "out.glb"]) == 0
    source, played = Played(Path("in.glb")), Played(Path("out.glb"))
    for frame in range(3):
        np.testing.assert_allclose(played.skinned(frame), source.skinned(frame), atol=1e-4)
    np.testing.assert_allclose(played.throughout(["prop"])[:, 0, :3, 3], np.eye(3), atol=1e-5)
    (morph,) = (each["sampler"] for each in played.animation["channels"] if each["target"]["path"] == "weights")
    np.testing.assert_allclose(
        played.array(played.animation["samplers"][morph]["output"])[:, 0], curves[body, "weights"], atol=1e-5
    )
