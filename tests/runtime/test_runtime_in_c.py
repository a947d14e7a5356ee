"""The runtime and its bindings, against Python."""

import ctypes
import struct
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import footwork
from footwork.cli import main
from footwork.engines.network_records import network_record
from footwork.engines.page import WEB
from footwork.engines.rig_records import armature_of
from mann.gate import ModeGate
from mocap.formats.gltf.armature import world_of
from mocap.formats.gltf.transforms import affine, composed
from mocap.rig.kinematics.legs import Legs
from runtime.generator.webassembly import build
from tests.folders import FIXTURES, ROOT
from tests.rigs import RIGS
from tests.runtime.conftest import HERE
from tests.runtime.script import RUNTIME, compile_c, driven, played, random_steps, walking
from tests.system import require
from tests.walker import WALK, write_walker

TOLERANCE = 0.005


def check(programs, ways, controller, rig, seconds, export, folder):
    hero, model = footwork.load(controller, terrain="stairs", rig=rig), export(controller, rig)
    steps = random_steps(hero, seconds)
    positions, _ = played(hero, steps)
    assert np.ptp(positions[:, -1, 1]) > 0.3 and np.ptp(positions[:, -1] - positions[:, 1], axis=0).max() > 0.3
    for way in ways:
        mirror = -1 if way == "Unity" else 1
        root, joints = driven(programs[way], model, hero, steps, folder, mirror)
        assert np.linalg.norm(joints[..., :3] * [mirror, 1, 1] - positions, axis=-1).max() < TOLERANCE, way
        assert root[0, 8] < 8000 and 0 <= root[0, 9] < 0.001
        if rig:
            check_local(hero.rig, root[::97], joints[::97], mirror)


def check_local(rig, roots, frames, mirror):
    """As an engine would: the file's nodes, mirrored on import or not, with the local transforms, under the root."""
    armature, flip = armature_of(rig), np.diag([mirror, 1, 1, 1])
    basis = affine(rig.model.basis if rig.model.armature else np.eye(3))
    above = flip @ basis @ world_of(armature.parts, armature.ancestors) @ flip
    for root, joints in zip(roots, frames, strict=True):
        scene, world = affine(Rotation.from_rotvec([0, root[3], 0]).as_matrix(), root[:3]) @ above, []
        for joint, node, parent in zip(joints, armature.nodes, rig.model.skeleton.parents, strict=True):
            world.append(
                (world[parent] if parent >= 0 else scene) @ composed(np.r_[joint[7:], armature.parts[node, 7:]])
            )
        np.testing.assert_allclose(np.array(world)[:, :3, 3], joints[:, :3], atol=1e-3)
        turns = Rotation.from_matrix([each[:3, :3] / np.linalg.norm(each[:3, :3], axis=0) for each in world])
        assert (turns.inv() * Rotation.from_quat(joints[:, 3:7])).magnitude().max() < 0.01


@pytest.mark.parametrize("controller", ["pfnn", "mann"])
def test_a_minute_on_the_bare_skeleton(programs, controller, export, tmp_path):
    check(programs, ["C", "WebAssembly", "Godot", "Unity"], controller, None, 60, export, tmp_path)


@pytest.mark.parametrize(
    ("controller", "rig"), [("mann", "knight.glb"), ("pfnn", "mannequin.gltf"), ("dog", "husky.glb")]
)
def test_a_minute_on_an_artists_rig(programs, shared, controller, rig, export, tmp_path):
    check(programs, ["C", "WebAssembly", "Unity"], controller, shared / "characters" / rig, 60, export, tmp_path)


@pytest.mark.parametrize(("controller", "rig"), [("horse", "horse.glb"), ("horse", "fox.glb"), ("dog", "deer.glb")])
def test_a_pack_on_its_own_rig_and_on_others(programs, shared, controller, rig, export, tmp_path):
    check(programs, ["C"], controller, shared / "characters" / rig, 12, export, tmp_path)


def test_plain_c_runs_a_version_1_model_on_a_bvh_rig(programs, export, tmp_path):
    write_walker(rig := tmp_path / "rig.bvh", WALK, rig=RIGS["unreal"], unit=0.0254, rest="A", size=0.7)
    check(programs, ["portable C"], FIXTURES / "bundled-1/pfnn.h5", rig, 12, export, tmp_path)


def test_avx2_gives_the_bits_that_avx512_does(programs, export, tmp_path):
    hero, model = footwork.load("mann"), export("mann")
    avx2, steps = compile_c(tmp_path / "avx2", "-O2", "-DFOOTWORK_NO_AVX512", HERE / "drive.c"), random_steps(hero, 4)
    ours, widest = (driven(program, model, hero, steps, tmp_path)[1] for program in ([avx2], programs["C"]))
    assert np.ptp(ours[:, -1, :3]) > 1 and (ours == widest).all()


def test_world_rotations_are_the_bones_own_and_events_follow_the_feet(programs, export, tmp_path):
    hero, steps = footwork.load("mann"), walking(6)
    positions, rotations = played(hero, steps)
    root, joints = driven(programs["C"], export("mann"), hero, steps, tmp_path)
    assert np.abs((joints[..., 3:7] * rotations).sum(axis=-1)).min() > 0.9999
    heights = Legs(hero.skeleton).soles(footwork.Pose(positions, rotations))[..., 1].min(axis=-1)
    for foot in (0, 1):
        landed, lifted = (np.flatnonzero(root[:, column].astype(int) >> foot & 1) for column in (4, 5))
        assert 4 <= len(landed) <= 7 and (heights[landed, foot] < 0.03).all()
        assert all(heights[start:stop, foot].max() > 0.02 for start, stop in zip(lifted, landed, strict=False))


def test_it_is_as_smooth_100_km_out(programs, export, tmp_path):
    hero, model = footwork.load("mann"), export("mann")
    near, far = (driven(programs["C"], model, hero, walking(4), tmp_path, start=(x, x, 0))[1] for x in (0, 1e5))
    np.testing.assert_allclose(far[..., :3] - [1e5, 0, 1e5], near[..., :3], atol=1e-4)


@pytest.mark.parametrize(("way", "mirror"), [("Godot", 1), ("Unity", -1)])
def test_a_ground_by_callback_is_smoothed_by_the_runtime(programs, way, mirror, export, tmp_path):
    marks = np.arange(-150, 151) * 0.1
    hero = footwork.load("mann", terrain=0.2 * mirror * marks + 0.1 * marks[:, None])
    _, joints = driven(programs[way], export("mann"), hero, walking(6), tmp_path, mirror, ["callback"])
    assert np.linalg.norm(joints[..., :3] * [mirror, 1, 1] - played(hero, walking(6))[0], axis=-1).max() < TOLERANCE


@pytest.mark.parametrize("drives", [False, True], ids=["a wall", "its own root"])
def test_the_game_may_correct_the_root_or_drive_it(programs, export, drives):
    c, double, pointer = (
        ctypes.CDLL(str(programs["C"][0].with_name("libfootwork.so"))),
        ctypes.c_double,
        ctypes.c_void_p,
    )
    content, c.footwork_load.restype = export("mann").read_bytes(), pointer
    model, skeleton = (
        pointer(c.footwork_load(content, ctypes.c_size_t(len(content)), None)),
        footwork.load("mann").skeleton,
    )
    hero, bones, frames = (double * 1000)(), np.zeros((len(skeleton), 5)), []
    c.footwork_reset(model, hero, None, *[double(0)] * 4)
    for frame in range(400):
        if drives:  # slower than the stick, and along another line
            c.footwork_set_root(
                model, hero, double(0.3 * frame / 60), double(frame / 60), double(0), (double * 2)(0.3, 1)
            )
        c.footwork_step(model, hero, 1, (double * 5)(0.3 * drives, 1.3), double(1 / 60), None)
        c.footwork_pose(model, hero, None, root := (double * 7)(), None, None)
        if not drives and root[2] > 3:
            c.footwork_set_root(model, hero, double(root[0]), double(3), double(root[3]), (double * 2)(0, 0))
        c.footwork_pose(model, hero, None, None, None, pointer(bones.ctypes.data))
        frames.append(bones[:, :3].copy())
    places = np.array(frames)
    np.testing.assert_allclose(places[-1, 0, ::2], (2, 6.67) if drives else (0, 3), atol=0.25)
    speeds = 60 * np.linalg.norm(np.diff(places[100:, [leg.chain[-1] for leg in skeleton.roles.legs]], axis=0), axis=-1)
    assert np.median(speeds.min(axis=1)) < 0.1 and speeds.max() > 2


@pytest.fixture(scope="module")
def replay(tmp_path_factory):
    require("gcc")
    return compile_c(tmp_path_factory.mktemp("replay") / "replay", RUNTIME / "examples/replay.c")


@pytest.mark.parametrize("version", [1, 2])
def test_replay_plays_each_version_of_the_file_as_python_does(replay, tmp_path, version):
    new = tmp_path / "new.footwork"
    assert main(["export", str(FIXTURES / f"runtime-{version}.footwork"), "-o", str(new)]) == 0
    done = subprocess.run([replay, new], input="0.5 1.2\n" * 120, text=True, capture_output=True)
    positions, _ = played(footwork.load(FIXTURES / "model-1.h5"), walking(2), (0, 0, 0))
    np.testing.assert_allclose(np.loadtxt(done.stdout.splitlines()), positions.reshape(120, -1), atol=1e-3)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda content: content[:-100], "is cut short"),
        (lambda content: content[:20], "is cut short"),
        (lambda content: b"", "is not a .footwork file"),
        (lambda content: b"glTF" + content[4:], "is not a .footwork file"),
        (lambda content: content[:8] + struct.pack("<I", 3) + content[12:], "is from a newer Footwork"),
        (lambda content: (FIXTURES / "runtime-1.footwork").read_bytes(), "is older; run `footwork export"),
        (lambda content: content[:9000] + bytes([content[9000] ^ 1]) + content[9001:], "is damaged"),
    ],
)
def test_a_bad_file_gets_one_line(replay, tmp_path, change, cause):
    (file := tmp_path / "bad.footwork").write_bytes(change((FIXTURES / "runtime-2.footwork").read_bytes()))
    done = subprocess.run([replay, file], input="0 1\n", text=True, capture_output=True)
    assert (done.returncode, done.stdout) == (1, "") and done.stderr.startswith(f"{file}: {cause}")


def test_no_change_to_a_file_makes_it_go_out_of_bounds(export, shared, tmp_path):
    require("gcc")
    checks = "-fsanitize=address,undefined,float-cast-overflow", "-fno-sanitize-recover=all"
    fuzz = compile_c(tmp_path / "fuzz", "-O1", *checks, ROOT / "tests/runtime/fuzz.c")
    model = export(FIXTURES / "model-1.h5", shared / "characters/knight.glb", actions=["Dodge_Left", "Hit_A", "T-Pose"])
    assert 100 < int(subprocess.check_output([fuzz, model, "1500"])) < 1400


def test_the_bundled_webassembly_is_what_the_source_builds(tmp_path):
    build(tmp_path / "footwork.wasm")
    built = (tmp_path / "footwork.wasm").read_bytes()
    assert built == (WEB / "footwork.wasm").read_bytes() and len(built) < 100_000


@pytest.mark.parametrize("suffix", [".footwork", ".html"])
def test_what_is_no_network_is_refused_in_one_line(tmp_path, capsys, suffix):
    assert main(["export", str(FIXTURES / "graph-1.h5"), "-o", str(tmp_path / f"hero{suffix}")]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert "cannot be written from a graph" in line and not list(tmp_path.iterdir())


@pytest.mark.parametrize("bad", [np.nan, np.inf, -np.inf])
def test_a_height_that_is_not_finite_is_no_ground_and_leaves_no_trace(programs, export, bad):
    c, double, pointer = (
        ctypes.CDLL(str(programs["C"][0].with_name("libfootwork.so"))),
        ctypes.c_double,
        ctypes.c_void_p,
    )
    content, c.footwork_load.restype = export("mann").read_bytes(), pointer
    model = pointer(c.footwork_load(content, ctypes.c_size_t(len(content)), None))

    def walk(height):
        callback = ctypes.CFUNCTYPE(ctypes.c_float, pointer, double, double)(height)
        ground, hero = (pointer * 3)(ctypes.cast(callback, pointer)), (double * 1000)()
        bones, frames = np.zeros((c.footwork_joint_count(model), 5)), []
        c.footwork_reset(model, hero, ground, *[double(0)] * 4)
        for _ in range(240):
            c.footwork_step(model, hero, 1, (double * 5)(0, 1.3), double(1 / 60), ground)
            c.footwork_pose(model, hero, ground, None, None, pointer(bones.ctypes.data))
            frames.append(bones[:, :3].copy())
        return np.array(frames)

    whole, holed = walk(lambda _, x, z: 7), walk(lambda _, x, z: bad if 1 < z < 3 else 7)
    assert whole[-1, 0, 2] > 4 and whole[..., 1].min() > 6.9
    np.testing.assert_allclose(holed, whole, atol=1e-3)


def test_a_gate_that_the_runtime_lacks_is_refused():
    class Sharper(ModeGate):
        name = "sharper"

    model = footwork.load("mann").inner.model
    with pytest.raises(footwork.FootworkError, match="has the gate 'sharper'"):
        network_record(replace(model, gate=Sharper()))


def test_clang_for_the_microsoft_abi_gets_vector_code(tmp_path):
    """That target defines _MSC_VER, and not __GNUC__."""
    flags = ["-target", "x86_64-linux-musl", "-O2", "-S", "-U__GNUC__", "-o", tmp_path / "network.s"]
    subprocess.run([sys.executable, "-m", "ziglang", "cc", *flags, RUNTIME / "network.c"], check=True)
    assert "vfmadd" in (tmp_path / "network.s").read_text()
