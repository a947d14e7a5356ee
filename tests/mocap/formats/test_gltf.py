import copy
import json

import numpy as np
import pytest
from scipy.interpolate import CubicHermiteSpline
from scipy.spatial.transform import Rotation, Slerp

from mocap.base.errors import FootworkError
from mocap.formats import read_clip, read_source
from mocap.formats.gltf.images import embed_images
from mocap.formats.gltf.meshes import read_mesh
from mocap.formats.gltf.transforms import composed, decomposed
from tests.scenes import Gltf, character, matrix, red_png
from tests.walker import write_walker


def arm():
    return Gltf([{"name": "a", "children": [1]}, {"name": "b", "translation": [0, 2, 0]}])


def swinging(frames=3):
    file = arm()
    file.animate("swing", np.arange(frames) / 30, {(0, "rotation"): Rotation.random(frames, 0).as_quat()})
    return file


@pytest.fixture(scope="module")
def walk(tmp_path_factory):
    write_walker(path := tmp_path_factory.mktemp("walk") / "walk.bvh", [(0.4, 1.3, 0.5)], fps=30)
    return read_clip(path)


@pytest.mark.parametrize("storage", ["plain", "strided", "sparse", "normalised"])
@pytest.mark.parametrize(("seed", "name"), [(0, "a.glb"), (1, "embedded.gltf"), (2, "linked.gltf")])
def test_any_tree_however_it_is_stored_matches_scipy(tmp_path, storage, seed, name):
    random, count, fps = np.random.default_rng(seed), 9, (24, 120, 29.97)[seed]
    parents, order = [-1, *(random.integers(node) for node in range(1, count))], random.permutation(count).tolist()
    nodes, curves, worlds = [{} for _ in parents], {}, []
    for joint, parent in enumerate(parents):
        shifts, turns, scale = (
            random.normal(size=(5, 3)),
            Rotation.random(5, random).as_quat(),
            random.uniform(0.5, 2, 3),
        )
        node = nodes[order[joint]]
        node |= {"name": str(joint), "scale": scale.tolist()}
        if joint % 3 == 2:
            shifts[:], turns[:] = shifts[0], turns[0]
            node["matrix"] = matrix(shifts[0], turns[0], node.pop("scale")).T.ravel().tolist()
        else:
            curves |= {(order[joint], "translation"): shifts, (order[joint], "rotation"): turns}
        own = np.array([matrix(*key, scale) for key in zip(shifts, turns, strict=True)])
        worlds.append(worlds[parent] @ own if joint else own)
        if joint:
            nodes[order[parent]].setdefault("children", []).append(order[joint])
    file = Gltf(nodes)
    file.animate("take", np.arange(5) / fps, curves, storage=storage)
    clip = read_clip(file.save(tmp_path / name, linked="linked" in name))
    joints = list(map(int, clip.skeleton.names))
    assert clip.fps == pytest.approx(fps, rel=1e-5) and not clip.notes and len(joints) == count
    assert [joints[parent] for parent in clip.skeleton.parents[1:]] == [parents[joint] for joint in joints[1:]]
    truth = np.array(worlds)[joints, :, :3, 3].swapaxes(0, 1)
    np.testing.assert_allclose(clip.poses.positions, truth, atol=3e-3 if storage == "normalised" else 1e-4)


@pytest.mark.parametrize("interpolation", ["STEP", "LINEAR", "CUBICSPLINE"])
def test_far_apart_keys_are_sampled_along_their_curves(tmp_path, interpolation):
    random, keys, file = np.random.default_rng(0), np.array([0.5, 0.8, 1.5]), arm()
    times, shifts, turns = 0.5 + np.arange(61) / 60, random.normal(size=(3, 3)), Rotation.random(3, 1).as_quat()
    curves = {(0, "translation"): shifts, (0, "rotation"): turns}
    if interpolation == "STEP":
        places, turned = (values[np.searchsorted(keys, times + 1e-6) - 1] for values in (shifts, turns))
    elif interpolation == "LINEAR":
        places = np.stack([np.interp(times, keys, column) for column in shifts.T], axis=1)
        turned = Slerp(keys, Rotation.from_quat(turns))(times).as_quat()
    else:
        slopes = {key: random.normal(size=values.shape) for key, values in curves.items()}
        places, turned = (CubicHermiteSpline(keys, curves[key], slopes[key])(times) for key in curves)
        curves = {key: np.stack([slopes[key], curves[key], slopes[key]], axis=1).reshape(9, -1) for key in curves}
    file.animate("take", keys, curves, interpolation)
    clip = read_clip(file.save(tmp_path / "a.glb"))
    assert clip.fps == 60
    np.testing.assert_allclose(
        clip.poses.positions[:, 1], places + Rotation.from_quat(turned).apply([0, 2, 0]), atol=1e-4
    )


def test_keys_that_an_exporter_dropped_do_not_change_the_rate(tmp_path):
    file, frames = arm(), np.array([0, 1, 2, 7, 8, 20])
    file.animate("take", 100 + frames / 25, {(0, "translation"): np.outer(frames, [1, 0, 0])})
    clip = read_clip(file.save(tmp_path / "a.glb"))
    assert clip.fps == 25 and np.allclose(clip.poses.positions[:, 0, 0], range(21), atol=1e-3)


@pytest.mark.parametrize("fps", [24, 30 / 1.001, 30, 120])
@pytest.mark.parametrize("between", [[3.5], [3.5, 7.25, 7.5], np.arange(0.37, 40, 1.9)], ids=["half", "some", "many"])
def test_keys_between_frames_do_not_change_the_rate(tmp_path, fps, between):
    file, frames = arm(), np.sort(np.r_[np.arange(41), between])
    file.animate("take", frames / fps, {(0, "translation"): np.outer(frames, [1, 0, 0])})
    clip = read_clip(file.save(tmp_path / "a.glb"))
    assert clip.fps == pytest.approx(fps) and np.allclose(clip.poses.positions[:, 0, 0], range(41), atol=1e-3)


@pytest.mark.parametrize(("frames", "fps"), [([*range(20), 19.4], 30), ([*range(20), 19.6], 30), ([0, 8, 21.2], 60)])
def test_a_last_key_between_frames_is_the_last_frame(tmp_path, frames, fps):
    file = arm()
    file.animate("take", np.divide(frames, 30), {(0, "translation"): np.outer(frames, [1, 0, 0])})
    clip = read_clip(file.save(tmp_path / "a.glb"))
    assert clip.fps == fps and abs(len(clip) - 1 - frames[-1] * fps / 30) <= 0.5
    np.testing.assert_allclose(clip.poses.positions[:, 0, 0], np.linspace(0, frames[-1], len(clip)), atol=1e-3)


def test_the_longest_animation_is_read_unless_another_is_named(tmp_path):
    file = swinging()
    file.animate("slide", np.arange(7) / 30, {(0, "translation"): np.ones((7, 3))})
    path = file.save(tmp_path / "a.glb")
    clip, (named, _) = read_clip(path), read_source(path, "swing")
    assert (
        len(clip) == 7 and "('swing', 'slide'); read 'slide'" in clip.notes[0] and (len(named), named.notes) == (3, ())
    )
    with pytest.raises(FootworkError, match="no animation 'run'; it has 'swing', 'slide'"):
        read_source(path, "run")
    assert len(empty := read_clip(arm().save(path))) == 0 and "no animation" in empty.notes[0]


@pytest.mark.parametrize("posed", [False, True])
def test_a_character_rests_in_its_bind_pose_wherever_its_nodes_stand(tmp_path, walk, posed):
    clip, armature = read_source(character(walk, posed, frames=len(walk)).save(tmp_path / "a.glb"))
    assert clip.skeleton.names == walk.skeleton.names and clip.fps == 30
    np.testing.assert_allclose(100 * clip.skeleton.offsets[1:], walk.skeleton.offsets[1:], atol=1e-3)
    np.testing.assert_allclose(100 * clip.poses.positions, walk.poses.positions, atol=1e-2)
    assert np.abs((clip.poses.rotations * walk.poses.rotations).sum(axis=-1)).min() > 1 - 1e-5
    assert not embed_images(armature.document)
    mesh = read_mesh(armature)
    from_joints = mesh.points - clip.skeleton.rest.positions[mesh.joints[:, 0]]
    assert np.allclose(from_joints.reshape(-1, 3, 3), np.eye(3) / 100, atol=1e-5)
    (material,) = mesh.texturing.materials
    assert material.texture.image == red_png() and np.allclose(mesh.texturing.uvs, 0.3) and (mesh.colours == 1).all()
    assert np.allclose(mesh.normals, 3**-0.5, atol=1e-3)


@pytest.mark.parametrize("version", [None, 0, 1])
def test_vrm_names_its_bones_and_the_way_that_it_faces(tmp_path, version):
    file = Gltf([{"name": "eye", "extensions": {}}, {"name": "b", "children": [0]}, {"name": "a", "children": [1]}])
    file.json["skins"], bones = [{"joints": [1, 2]}], {"leftEye": 0, "hips": 2, "head": 1}
    if version == 0:
        listed = [{"bone": name, "node": node} for name, node in (bones | {"jaw": -1}).items()]
        file.json["extensions"] = {"VRM": {"humanoid": {"humanBones": listed}}}
    if version == 1:
        keyed = {name: {"node": node} for name, node in bones.items()}
        file.json["extensions"] = {"VRMC_vrm": {"humanoid": {"humanBones": keyed}}}
    clip, armature = read_source(file.save(tmp_path / "a.vrm"))
    named = {bone: clip.skeleton.names[joint] for bone, joint in armature.humanoid.items()}
    if version is None:
        assert not named and armature.forward is None
    else:
        assert named == {"hips": "a", "head": "b", "leftEye": "eye"}
        assert armature.forward.tolist() == [0, 0, (-1, 1)[version]]


@pytest.mark.parametrize("seed", range(3))
def test_taking_a_matrix_apart_is_undone_by_composing_it_mirrors_included(seed):
    random = np.random.default_rng(seed)
    scales = random.uniform(0.01, 100, (50, 3)) * random.choice([-1, 1], (50, 3))
    turns = Rotation.random(50, seed).as_quat()
    matrices = np.array([matrix(*each) for each in zip(random.normal(size=(50, 3)), turns, scales, strict=True)])
    np.testing.assert_allclose(composed(decomposed(matrices)), matrices, atol=1e-8)
    np.testing.assert_allclose(decomposed(matrices[0], np.r_[np.zeros(7), scales[0]])[7:], scales[0])


@pytest.mark.parametrize(
    ("where", "value", "cause"),
    [
        ("asset version", "1.0", "only 2.0"),
        ("extensionsRequired", 1, "extensionsRequired: a value of the wrong kind"),
        ("accessors 1 count", 10**12, r"accessors\[1\]: its count must be"),
        ("accessors 1 count", 10**7, r"accessors\[1\]: its 10,000,000 elements do not fit"),
        ("accessors 1", {"count": 10**7, "type": "VEC4", "componentType": 5126}, "no data to match"),
        ("accessors 1 count", 2, "has 2 values for 3 times"),
        ("accessors 1 type", "VEC3", "needs 4"),
        ("bufferViews 1 byteLength", 10**9, r"bufferViews\[1\]: runs past"),
        ("nodes 1 children", [0], "its own ancestor"),
        ("nodes 0 children", [1, 1], r"nodes\[1\]: has two parents"),
        ("nodes 0 children", [-1], r"refers to nodes\['-1'\]"),
        ("nodes 1 scale", [0, 0, 0], "scaled to nothing"),
        ("nodes 1 translation", [1, 2], r"nodes\[1\]: a value of the wrong kind or size"),
        ("nodes", [{"children": [n + 1]} for n in range(300)] + [{}], "nested too deeply"),
        ("nodes", [{"children": list(range(1, 3000))}] + [{}] * 2999, "too many joints"),
        ("buffers 0 uri", "gone.bin", "needs the file gone.bin"),
        ("buffers 0 uri", "/data/a.bin", "must be a relative path"),
        ("buffers 0 uri", "scheme:a.bin", "must be a relative path"),
    ],
)
def test_faults_are_refused_with_their_place(tmp_path, where, value, cause):
    path = swinging().save(tmp_path / "a.gltf")
    tree = holder = json.loads(path.read_text())
    *steps, last = (int(step) if step.isdecimal() else step for step in where.split())
    for step in steps:
        holder = holder[step]
    holder[last] = value
    path.write_text(json.dumps(tree))
    with pytest.raises(FootworkError, match=rf"a\.gltf: .*{cause}"):
        read_clip(path)


@pytest.mark.parametrize(
    ("times", "cause"), [([0, 1e9], "the limit for 2 joints"), ([1, 0], "run backwards"), ([0, np.nan], "not finite")]
)
def test_impossible_times_are_refused(tmp_path, times, cause):
    file = arm()
    file.animate("take", times, {(0, "translation"): np.ones((2, 3))})
    with pytest.raises(FootworkError, match=cause):
        read_clip(file.save(tmp_path / "a.glb"))


def test_json_as_other_programs_spell_it(tmp_path, read):
    text = swinging().save(tmp_path / "a.gltf").read_text()
    text = json.dumps(json.loads(text.replace('"a"', '"a\\n\\u0000b"').replace('"b"', "null"), parse_int=float))
    clip = read(text.encode("utf-16"), "b.GLTF")
    assert clip.skeleton.names == ("a b", "joint") and len(clip) == 3


def reads_or_says_why(path):
    try:
        clip, armature = read_source(path)
        embed_images(armature.document)
        read_mesh(armature)
    except FootworkError as error:
        assert str(error).isprintable() and str(error).startswith(str(path))
        return False
    assert np.isfinite(clip.poses.positions).all() and np.isfinite(clip.poses.rotations).all()
    return True


def test_a_glb_cut_or_spoilt_anywhere_never_crashes(tmp_path):
    path, random = tmp_path / "a.glb", np.random.default_rng(0)
    raw = swinging().save(path).read_bytes()
    for end in [*range(30), *range(30, len(raw), 17)]:
        path.write_bytes(raw[:end])
        assert not reads_or_says_why(path)
    for place in [*range(20), *random.integers(len(raw), size=200)]:
        path.write_bytes(raw[:place] + bytes([random.integers(256)]) + raw[place + 1 :])
        reads_or_says_why(path)


def test_any_value_anywhere_never_crashes(tmp_path, make_bvh, read):
    file, random = character(read(make_bvh(joints=3).text), frames=2), np.random.default_rng(0)
    sound, outcomes = file.json, []
    for _ in range(500):
        file.json = value = copy.deepcopy(sound)
        while value is file.json or (isinstance(value, dict | list) and value and random.random() < 0.85):
            keys = list(value if isinstance(value, dict) else range(len(value)))
            holder, key = value, keys[random.integers(len(keys))]
            value = holder[key]
        holder[key] = [None, -1, 0, 1, 0.5, 10**30, 1e308, "x\n", [], {}, [[]], True][random.integers(12)]
        outcomes.append(reads_or_says_why(file.save(tmp_path / "a.glb")))
    assert 0.1 < np.mean(outcomes) < 0.9
