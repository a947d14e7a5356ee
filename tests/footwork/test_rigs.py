"""Controllers on other people's skeletons, measured from the files that come out."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import footwork
from footwork.cli import main
from footwork.clips.recording import export
from locomotion.drivers.scripts import record
from locomotion.retargeting import Retargeter
from mocap.dataset.file import read_set
from mocap.formats import read_clip, write_clip
from mocap.rig.reading import read_rig
from tests.rigs import RIGS
from tests.scenes import Played, character, fbx, red_png
from tests.walker import write_walker

STEPS = [(1.5, 1.3, 0)]
FEET = [f"{side} {part}" for side in ("left", "right") for part in ("ankle", "toe")]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("go.csv").write_text("time,vx,vz\n0,0,1.3\n2,1.3,0\n4,0,0\n")


@pytest.fixture(scope="module")
def hills():
    """The bundled MANN, and its walk."""
    controller = footwork.load("mann", terrain="hills")
    commands = [footwork.Command((0, 1.3))] * 150 + [footwork.Command((1.3, 0))] * 150
    return controller, record(controller, commands)[:, 0]


def run(arguments):
    assert main(arguments.split()) == 0


def skate(feet, world):
    """Metres a frame that foot joints (frames, n, 3) slide while within 2.5 cm of their lowest (Zhang et al. 2018)."""
    heights = feet[..., 1] - world.height(feet)
    lift = np.clip((heights - np.percentile(heights, 5, axis=0)) / 0.025, 0, 1)[1:]
    return (np.linalg.norm(np.diff(feet[..., ::2], axis=0), axis=-1) * (2 - 2**lift)).mean()


def own_skate(controller, poses):
    feet = [joint for leg in controller.skeleton.roles.legs for joint in (leg.end, leg.chain[-1])]
    return skate(poses.positions[:, feet], controller.world)


def walker(**options):
    truth = write_walker(Path("rig.bvh"), STEPS, **options)
    return read_clip(Path("rig.bvh")), truth


CASES = {name: {"rig": rig} for name, rig in RIGS.items()} | {
    "A-pose, Z up, inches": {"rest": "A", "up": "Z", "unit": 0.0254},
    "scrambled, metres": {"rest": "scrambled", "unit": 1},
    "long thighs, tall": {"thigh": 0.5, "size": 1.15, "spine": 4},
    "short, upside down": {"size": 0.93, "up": "-Y", "unit": 0.001},
}


@pytest.mark.parametrize("case", CASES)
def test_any_rig_keeps_its_skeleton_and_plants_its_feet_on_hills(hills, case):
    (controller, poses), (source, truth), rig = hills, walker(**CASES[case]), read_rig(Path("rig.bvh"))
    world, roles = controller.world, controller.skeleton.roles
    export(rig.body, world, Retargeter(controller.skeleton, rig).apply(poses, world), Path("out.bvh"), rig)
    out = read_clip(Path("out.bvh"))
    assert (out.skeleton.names, out.skeleton.parents.tolist()) == (
        source.skeleton.names,
        source.skeleton.parents.tolist(),
    )
    joints = {part: out.skeleton.names.index(name) for part, name in truth.names.items()}
    places = {part: out.poses.positions[:, joint] / 100 for part, joint in joints.items()}
    below = out.skeleton.ancestry[:, joints["hips"]] > 0
    below[joints["hips"]] = False
    bones = [np.linalg.norm(clip.skeleton.offsets[below], axis=1) for clip in (out, source)]
    ik_feet = [name for name in out.skeleton.names if name in ("ik_foot_l", "ik_foot_r")]
    np.testing.assert_allclose(bones[0] / 100, bones[1] * CASES[case].get("unit", 0.01), atol=1e-4)
    assert Path("out.bvh").read_text().count("Xposition") == 1 + bool(joints["hips"]) + len(ik_feet)
    feet = np.stack([places[part] for part in FEET], axis=1)
    assert skate(feet, world) < 1.5 * own_skate(controller, poses)
    assert 0.005 < np.percentile((feet[..., 1] - world.height(feet)).min(axis=1), 25) < 0.035
    for side, leg, arm in zip(("left", "right"), roles.legs, roles.arms, strict=True):
        for start, end, theirs, within in (
            ("shoulder", "elbow", [arm.upper, arm.lower], 3),
            ("elbow", "wrist", [arm.lower, arm.end], 3),
            ("hip", "knee", [leg.upper, leg.lower], 12),
        ):
            a, b = (
                places[f"{side} {end}"] - places[f"{side} {start}"],
                np.diff(poses.positions[:, theirs], axis=1)[:, 0],
            )
            apart = np.arctan2(np.linalg.norm(np.cross(a, b), axis=1), (a * b).sum(axis=1))
            assert np.degrees(apart.mean()) < within


def test_an_animal_that_rests_on_straight_legs_bends_them_as_the_controller_does():
    dog = footwork.load("dog")
    poses, offsets = record(dog, [footwork.Command((0, 1))] * 150)[:, 0], dog.skeleton.offsets.copy()
    legs = [leg.chain[leg.chain.index(leg.upper) + 1 : leg.chain.index(leg.end) + 1] for leg in dog.skeleton.roles.legs]
    for joint in np.concatenate(legs):
        offsets[joint] = 0, -np.linalg.norm(offsets[joint]), 0
    straight = replace(dog.skeleton, offsets=offsets)
    export(straight, dog.world, straight.rest[None], Path("rig.bvh"))
    fitted = Retargeter(dog.skeleton, read_rig(Path("rig.bvh"))).apply(poses, dog.world)
    knees = [leg.lower for leg in dog.skeleton.roles.legs]
    assert np.linalg.norm((fitted.positions - poses.positions)[:, knees], axis=-1).max() < 0.06


def test_a_pelvis_above_the_fork_of_the_legs_stays_with_the_body(hills):
    (controller, poses), (source, truth) = hills, walker(rig=RIGS["rokoko"])
    offsets = source.skeleton.offsets.copy()
    offsets[1] = 0, 8, 0
    skeleton = replace(source.skeleton, offsets=offsets)
    write_clip(replace(source, skeleton=skeleton, poses=skeleton.rest[None]), Path("rig.bvh"))
    rig = read_rig(Path("rig.bvh"))
    fitted = Retargeter(controller.skeleton, rig).apply(poses, controller.world)
    export(rig.body, controller.world, fitted, Path("out.npz"), rig)
    out = np.load("out.npz")
    assert out["names"][1] == truth.names["hips"]
    assert np.allclose(np.linalg.norm(out["positions"][:, 1] - out["positions"][:, 0], axis=1), 0.08, atol=1e-4)


@pytest.mark.parametrize("size", [0.5, 1.6])
def test_a_child_and_a_giant_go_at_the_commanded_speed_with_their_feet_on_the_hills(hills, size):
    source, truth = walker(size=size)
    character(source).save(Path("rig.glb"))
    run("run mann --commands go.csv --terrain hills --rig rig.glb -o out.npz")
    positions, world = np.load("out.npz")["positions"], hills[0].world
    feet = positions[:, [source.skeleton.names.index(truth.names[part]) for part in FEET]]
    assert np.linalg.norm(positions[-1, 0, ::2] - positions[-31, 0, ::2]) * 2 == pytest.approx(1.3, rel=0.15)
    assert np.median(positions[:, 0, 1] - world.height(positions[:, 0])) == pytest.approx(0.96 * size, rel=0.08)
    assert abs(np.percentile((feet[..., 1] - world.height(feet)).min(axis=1), 25) - 0.02) < 0.015
    assert np.percentile(np.linalg.norm(np.diff(feet, axis=0), axis=-1).min(axis=1), 33) * 60 < 0.04


@pytest.mark.parametrize("kind", ["glb", "posed glb", "unreal glb", "fbx"])
def test_a_skinned_character_keeps_its_mesh_and_looks(kind):
    source, _ = walker(rest="A", **{"unreal glb": {"rig": RIGS["unreal"]}, "fbx": {"up": "Z"}}.get(kind, {}))
    path, names = Path(f"rig.{kind[-3:]}"), source.skeleton.names
    if kind == "fbx":
        path.write_text(fbx(names, source.skeleton.parents, source.skeleton.offsets / 2.54, up=2, centimetres=2.54))
    else:
        character(source, posed="posed" in kind, frames=2).save(path)
    Path("go.csv").write_text("time,vx,vz\n0,1,1\n1.5,0,0\n")
    for output in ("out.glb", "out.npz"):
        run(f"run mann --commands go.csv --rig {path} -o {output}")
    played, positions = Played(Path("out.glb")), np.load("out.npz")["positions"]
    assert 1.3 < np.ptp(positions[0, :, 1]) < 1.8 and played.json["materials"][0]["name"] == "suit"
    assert kind == "fbx" or played.view(played.json["images"][0]["bufferView"]) == red_png()
    for frame in (0, 89):
        np.testing.assert_allclose(played.places(frame, names), positions[frame], atol=1e-4)
        (points,) = played.skinned(frame)
        assert np.linalg.norm(points[:, None] - positions[frame], axis=-1).min(axis=1).max() < 0.0143

    # What a viewer would draw is what an engine does.
    rig, out = read_rig(path), read_clip(Path("out.glb"))
    drawn = np.isin(np.repeat(range(len(names)), 3), rig.joints) if kind == "unreal glb" else slice(None)
    controller = footwork.load("mann")
    poses = record(controller, [footwork.Command((1, 1))] * len(out))[-1]
    pose, mesh = Retargeter(controller.skeleton, rig).apply(poses, controller.world)[0], rig.mesh
    joints = mesh.joints[:, 0]
    inside = np.einsum("vab,vb->va", rig.inverse_binds[joints], np.c_[mesh.points, np.ones(len(joints))])[:, :3]
    shown = Rotation.from_quat(pose.rotations[joints]).apply(inside) + pose.positions[joints]
    np.testing.assert_allclose(shown[drawn], points[drawn], atol=1e-3)


def test_a_clip_goes_onto_a_rig_with_its_travel_scaled():
    truth = write_walker(Path("in.bvh"), [(3, 1.3, 0)], naming="daz")
    source, small = walker(size=0.5)
    character(source).save(Path("rig.glb"))
    run("convert in.bvh out.bvh --rig rig.glb")
    out = read_clip(Path("out.bvh"))
    assert np.ptp(out.poses.positions[:, 0, 2]) / 100 == pytest.approx(np.ptp(truth.places["hips"][:, 2]) / 2, rel=0.02)
    feet = out.poses.positions[:, [out.skeleton.names.index(small.names[part]) for part in FEET]] / 100
    assert np.percentile(np.linalg.norm(np.diff(feet, axis=0), axis=-1).min(axis=1), 80) * 60 < 0.02


def test_preprocessing_finds_gltf_and_fbx_in_a_folder():
    source, truth = walker(fps=30)
    Path("clips").mkdir()
    character(source, frames=len(source)).save(Path("clips/a.glb"))
    local = Rotation.from_quat(source.skeleton.local_rotations(source.poses).reshape(-1, 4))
    take = "walk", source.poses.positions[:, 0], local.as_euler("xyz", degrees=True).reshape(len(source), -1, 3)
    Path("clips/b.fbx").write_text(fbx(source.skeleton.names, source.skeleton.parents, source.skeleton.offsets, [take]))
    run("preprocess clips -o set.h5")
    travels = [np.ptp(clip.poses.positions[:, 0, 2]) for clip in read_set(Path("set.h5")).clips]
    assert travels == pytest.approx([np.ptp(truth.places["hips"][:, 2])] * 4, rel=0.02)


def test_a_wrong_unit_and_a_lost_texture_get_warnings(capsys):
    file = character(walker()[0])
    file.json["nodes"][-1]["scale"], file.json["images"] = [1, 1, 1], [{"uri": "gone.png"}]
    file.save(Path("rig.glb"))
    Path("go.csv").write_text("time,vx,vz\n0,0,0\n0.017,0,0\n")
    run("run mann --commands go.csv --rig rig.glb -o out.glb")
    warnings = capsys.readouterr().err
    assert "gone.png" in warnings and "legs are 85 m long; read it as centimetres" in warnings
    assert 1.3 < np.ptp(Played(Path("out.glb")).skinned(0)[0][:, 1]) < 1.8


def test_the_overrides_file_speaks_of_a_rig():
    walker()
    Path("footwork.toml").write_text("[clips.rig]\nunit = 0.02\n")
    assert read_rig(Path("rig.bvh")).body.leg_length == pytest.approx(1.7, abs=0.01)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("run dog --commands go.csv --rig rig.bvh -o out.glb", "rig.bvh: the rig goes on 2 legs, and the motion on 4"),
        ("run mann --commands go.csv --rig gone.glb -o out.glb", "gone.glb: no such file"),
        ("run mann --commands go.csv --rig line.bvh -o out.glb", "line.bvh: does not rest in a stand"),
        ("convert rig.bvh out.fbx", "choose from .bvh, .glb, .npz"),
        ("convert rig.bvh out.glb --animation walk", "rig.bvh: has no animations"),
    ],
)
def test_a_bad_rig_gets_one_line_and_changes_no_file(capsys, arguments, cause):
    line, _ = walker(rest="scrambled")
    write_clip(replace(line, poses=line.poses[:0]), Path("line.bvh"))
    walker()
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert main(arguments.split()) == 1
    (error,) = capsys.readouterr().err.splitlines()
    assert cause in error and {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.parametrize("name", ["blender", "cmu-max", "fair-zombie", "pymo"])
def test_real_rigs_skate_little_more_than_the_controller(shared, hills, name):
    (controller, poses), rig = hills, read_rig(shared / f"rigs/{name}-walk.bvh")
    export(
        rig.body,
        controller.world,
        Retargeter(controller.skeleton, rig).apply(poses, controller.world),
        Path("out.bvh"),
        rig,
    )
    out = read_clip(Path("out.bvh"))
    feet = [joint for joint, name in enumerate(out.skeleton.names) if name.endswith(("Foot", "Ankle", "ToeBase"))]
    assert skate(out.poses.positions[:, feet] / 100, controller.world) < 1.5 * own_skate(controller, poses)
