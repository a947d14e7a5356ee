"""A rig's own animations, in a file that gains another."""

import json
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import footwork
from footwork.cli import main
from mocap.formats import read_clip
from tests.scenes import Played, character, fbx
from tests.walker import write_walker


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("go.csv").write_text("time,vx,vz\n0,1,1\n1,0,0\n")


def walker(**options):
    write_walker(Path("rig.bvh"), [(0.3, 1.3, 0)], **options)
    return read_clip(Path("rig.bvh"))


def run(rig, output="out.glb", flag="--keep-animations"):
    assert main(f"run mann --commands go.csv --rig {rig} -o {output} {flag}".split()) == 0


def names(path):
    raw = Path(path).read_bytes()
    return [each["name"] for each in json.loads(raw[20 : 20 + int.from_bytes(raw[12:16], "little")])["animations"]]


def channels(played):
    return sorted((channel["target"]["node"], channel["target"]["path"]) for channel in played.animation["channels"])


def furnished(centimetres=False):
    """Its nodes are posed. It walks, swells one joint and a morph target, and spins a prop that stands apart."""
    file = character(walker(), posed=True, frames=3)
    nodes, (primitive,) = file.json["nodes"], file.json["meshes"][0]["primitives"]
    body, armature, prop = len(nodes) - 2, len(nodes) - 1, len(nodes)
    nodes.append({"name": "prop", "translation": [1, 0, 0]})
    nodes[armature]["scale"] = [1 if centimetres else 0.01] * 3
    primitive["targets"] = [{"POSITION": file.array(np.zeros((3 * body, 3)))}]
    file.json["meshes"][0]["weights"], file.json["scenes"] = [0.25], [{"nodes": [armature, prop]}]
    swelling = {(5, "scale"): [[1, 1, 1], [2, 2, 2], [3, 3, 3]], (body, "weights"): [0, 0.5, 1]}
    file.animate("swell", [0.5, 1, 1.5], swelling)
    file.animate("spin", [0, 1, 2], {(prop, "translation"): [[1, 0, 0], [0, 0, 1], [-1, 0, 0]]})
    return file


def test_they_are_replaced_unless_asked_for():
    furnished().save(Path("rig.glb"))
    run("rig.glb", flag="")
    assert names("out.glb") == ["out"]


@pytest.mark.parametrize("unit", [1, 0.01])
def test_they_play_as_they_did_and_so_does_the_new_one(unit):
    rig = furnished(centimetres=unit != 1).save(Path("rig.glb"))
    run(rig, "alone.glb", flag="")
    run(rig)
    assert names("out.glb") == ["walk", "swell", "spin", "out"]
    for name in ("walk", "swell", "spin"):
        kept, own = Played(Path("out.glb"), name), Played(rig, name)
        np.testing.assert_allclose(kept.skinned(2), np.multiply(own.skinned(2), unit), atol=1e-5)
        np.testing.assert_allclose(kept.places(2, ["prop"]), own.places(2, ["prop"]) * unit, atol=1e-6)
    new, alone = Played(Path("out.glb"), "out"), Played(Path("alone.glb"))
    np.testing.assert_allclose(new.skinned(50), alone.skinned(50), atol=1e-6)


def test_no_channel_is_left_stale_by_a_switch():
    run(rig := furnished().save(Path("rig.glb")))
    walk, swell, spin, new = (Played(Path("out.glb"), name) for name in names("out.glb"))
    assert channels(walk) == channels(swell) == channels(new) and len(set(channels(new))) == len(channels(new))
    assert {(new.named["root"], "translation"), (new.named["contact_left"], "translation")} < set(channels(walk))
    (morph,) = (channel for channel in new.animation["channels"] if channel["target"]["path"] == "weights")
    assert new.array(new.animation["samplers"][morph["sampler"]]["output"]).tolist() == [[0.25]]
    assert min(swell.array(sampler["input"]).min() for sampler in swell.animation["samplers"]) == 0.5
    assert channels(spin) == channels(Played(rig, "spin"))  # it moves no joint, and so may play over the others


def test_they_stay_upright_where_the_rest_pose_lies_down():
    file = character(source := walker(), frames=3)
    hips = file.json["nodes"][0]
    tipped = Rotation.from_euler("x", 90, degrees=True) * Rotation.from_quat(hips["rotation"])
    hips["rotation"], file.json["scenes"] = tipped.as_quat().tolist(), [{"nodes": [len(file.json["nodes"]) - 1]}]
    own = Played(file.save(Path("rig.glb")))
    run("rig.glb")
    np.testing.assert_allclose(Played(Path("out.glb"), "walk").skinned(2), own.skinned(2), atol=1e-5)
    assert np.ptp(Played(Path("out.glb"), "out").places(50, source.skeleton.names)[:, 1]) > 1.3


def test_an_fbx_keeps_its_takes_in_metres_with_y_up():
    source = walker(up="Z", fps=30)
    skeleton, local = source.skeleton, Rotation.from_quat(source.skeleton.local_rotations(source.poses).reshape(-1, 4))
    take = "step", source.poses.positions[:, 0], local.as_euler("xyz", degrees=True).reshape(len(source), -1, 3)
    Path("rig.fbx").write_text(fbx(skeleton.names, skeleton.parents, skeleton.offsets, [take], up=2))
    run("rig.fbx")
    expected = source.poses.positions[5][:, [0, 2, 1]] * [0.01, 0.01, -0.01]
    np.testing.assert_allclose(Played(Path("out.glb"), "step").places(5, skeleton.names), expected, atol=1e-4)


def test_an_earlier_export_gains_an_animation_and_no_node():
    Path("again").mkdir()
    run(furnished().save(Path("rig.glb")))
    run("out.glb", "again/out.glb")
    assert names("again/out.glb") == ["walk", "swell", "spin", "out", "out_2"]
    first, kept, new = Played(Path("out.glb"), "out"), *(Played(Path("again/out.glb"), n) for n in ("out", "out_2"))
    assert [node.get("name") for node in new.nodes] == [node.get("name") for node in first.nodes]
    assert kept.animation["extras"] == first.animation["extras"] and channels(kept) == channels(new)
    shown = ["root", "contact_left", "contact_right", "LeftFoot"]
    np.testing.assert_allclose(kept.throughout(shown), first.throughout(shown), atol=1e-6)
    np.testing.assert_allclose(new.throughout(shown), first.throughout(shown), atol=1e-3)


def test_names_are_made_unique_without_taking_one_of_the_users():
    file = furnished()
    file.json["animations"].append(dict(file.json["animations"][0]))
    for animation, name in zip(file.json["animations"], ("Out", "Out", "Out_2", ""), strict=True):
        animation["name"] = name
    hero = footwork.load("mann", rig=file.save(Path("rig.glb")))
    footwork.write_motion(hero, [hero.step(footwork.Command())], "out.glb", keep_animations=True)
    assert names("out.glb") == ["Out", "Out_3", "Out_2", "animation_3", "out_4"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--commands go.csv --rig rig.glb -o out.bvh", "only a .glb can"),
        ("--commands go.csv --rig rig.bvh -o out.glb", "has no animations to keep"),
        ("--commands go.csv -o out.glb", "has no animations to keep"),
        ("--crowd 2 --rig rig.glb -o out.glb", "for a crowd"),
    ],
)
def test_where_they_cannot_be_kept_it_says_so(capsys, arguments, cause):
    furnished().save(Path("rig.glb"))
    assert main(f"run mann --keep-animations {arguments}".split()) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line and not list(Path().glob("out*"))


def test_the_function_says_so_too():
    hero = footwork.load("mann")
    with pytest.raises(footwork.FootworkError, match="has no animations to keep"):
        footwork.write_motion(hero, [hero.step(footwork.Command())], "out.glb", keep_animations=True)
