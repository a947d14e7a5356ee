"""GLB with no character's mesh in it: bones, crowds, root motion and foot events."""

from pathlib import Path

import numpy as np
import pytest

from footwork.cli import main
from locomotion.world.terrain import load_terrain
from mocap.formats import read_clip
from tests.rigs import RIGS
from tests.scenes import Played, character
from tests.walker import write_walker


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("go.csv").write_text("time,vx,vz\n0,0,1.3\n2,1.3,0\n4,0,0\n")


def run(arguments):
    assert main(arguments.split()) == 0


@pytest.mark.parametrize("name", ["mann", "dog"])
def test_a_crowd_with_no_rig_is_drawn_as_bones(name):
    for output in ("out.glb", "out.npz"):
        run(f"run {name} --crowd 3 --seconds 1 -o {output}")
    played, positions = Played(Path("out.glb")), np.load("out.npz")["positions"]
    worlds = played.worlds(59)
    for who, (skin, points) in enumerate(zip(played.json["skins"], played.skinned(59), strict=True)):
        np.testing.assert_allclose([worlds[joint][:3, 3] for joint in skin["joints"]], positions[59, who], atol=1e-4)
        assert np.linalg.norm(points[:, None] - positions[59, who], axis=-1).min(axis=1).max() < 0.25
    assert who == 2


@pytest.mark.parametrize("options", [{"up": "Z", "unit": 0.0254, "fps": 30}, {"rig": RIGS["unreal"]}])
def test_a_converted_clip_is_in_metres_with_y_up_and_has_its_footsteps(options):
    truth = write_walker(Path("in.bvh"), [(3, 1.3, 0.4)], **options)
    run("convert in.bvh out.glb")
    played = Played(Path("out.glb"))
    expected = [truth.places[part][50] for part in truth.names]
    np.testing.assert_allclose(played.places(50, truth.names.values()), expected, atol=1e-3)
    events = played.animation["extras"]["events"]
    downs = [(event["time"], event["foot"] == "right") for event in events if event["event"] == "down"]
    landings = [landing for landing in truth.landings if 0.1 < landing[0] < 2.9]
    assert len(downs) <= len(truth.landings) and all(
        np.abs(np.subtract(downs, at)).sum(axis=1).min() < 0.1 for at in landings
    )
    curves = [played.places(frame, ["contact_left", "contact_right"])[:, 1] for frame in range(0, len(truth.time), 5)]
    assert (curves == truth.contacts[::5]).mean() > 0.85


@pytest.mark.parametrize("rig", ["", "--rig rig.bvh"])
def test_the_root_carries_the_travel_and_the_heading_along_the_ground(rig):
    write_walker(Path("rig.bvh"), [(1, 0, 0)], rig=RIGS["unreal"])
    run(f"run mann --commands go.csv --terrain hills {rig} -o out.glb")
    played = Played(Path("out.glb"))
    assert [node.get("name") for node in played.nodes].count("root") == 1
    for frame, ahead in ((100, [0, 0, 1]), (220, [1, 0, 0])):
        worlds = played.worlds(frame)
        root, hips = worlds[played.named["root"]], worlds[played.nodes[played.named["root"]]["children"][0]]
        assert root[:3, 2] @ ahead > 0.97 and np.allclose(root[:3, 1], [0, 1, 0], atol=1e-5)
        assert abs(root[1, 3] - load_terrain("hills").height(root[:3, 3])) < 0.03
        assert np.linalg.norm((hips - root)[:3:2, 3]) < 0.08 and hips[1, 3] - root[1, 3] > 0.7


def test_joints_that_were_resized_after_binding_show_their_mesh_as_before():
    write_walker(Path("in.bvh"), [(0.3, 1.3, 0)])
    file = character(read_clip(Path("in.bvh")), frames=3)
    file.json["nodes"][7]["scale"], file.json["scenes"] = [1.5] * 3, [{"nodes": [len(file.json["nodes"]) - 1]}]
    file.save(Path("in.glb"))
    run("convert in.glb out.glb")
    np.testing.assert_allclose(Played(Path("out.glb")).skinned(2), Played(Path("in.glb")).skinned(2), atol=1e-4)


def test_what_is_no_body_still_converts(capsys):
    Path("in.bvh").write_text("HIERARCHY ROOT a { OFFSET 0 0 0 CHANNELS 1 Yrotation JOINT b { OFFSET 0 0 10 } }\n")
    Path("in.bvh").write_text(Path("in.bvh").read_text() + "MOTION\nFrames: 2\nFrame Time: 0.1\n0\n90\n")
    run("convert in.bvh out.glb")
    assert "no root motion" in capsys.readouterr().err
    assert np.allclose(Played(Path("out.glb")).places(1, ["b"]), [0.1, 0, 0], atol=1e-6)
