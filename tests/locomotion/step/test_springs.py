"""Tails, capes, hair and ears, on figures of boxes whose skin is known without the code under test."""

from copy import deepcopy
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import footwork
from footwork import Body, Command
from locomotion.batch import Batch, Figures, body_model, own_body
from locomotion.retargeting import Retargeter
from locomotion.springs.records import springs_of
from locomotion.step.rig.spring_records import springs_are_sound
from locomotion.world.ground import World
from mocap.base.errors import FootworkError
from mocap.base.kernels.records import packed
from mocap.pose import Pose, stack
from mocap.rig.reading import read_rig
from tests.figures import FACES, Bone, biped, box, chain, figure

CAPE = chain("chest", ["cape1", "cape2", "cape3"], [(0, y, -0.16) for y in (1.42, 1.0, 0.55, 0.06)], 0.02)
HAIR = chain("head", ["J1", "J2"], [(0, 1.75, -0.12), (0, 1.7, -0.3), (0, 1.65, -0.48)], 0.01)
REVERSAL = [Command((0, 3))] * 70 + [Command((0, -3), 0.0)] * 70 + [Command()] * 70


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(bones, file=None, name="rig.glb"):
    (file or figure(bones)).save(Path(name))
    return Path(name)


def swinging(path):
    rig = read_rig(path)
    return {rig.body.names[bone.joint] for bone in springs_of(rig, rig.body, True).bones if bone.length}


def played(hero, commands):
    return stack([hero.step(command) for command in commands])[:, 0]


def skin(names, poses, bones):
    """(frames, vertices, 3)."""
    turns = {name: Rotation.from_quat(poses.rotations[:, names.index(name)]).as_matrix() for name in bones}
    parts = [
        (box(bone) - bone.start) @ turns[name].swapaxes(1, 2) + poses.positions[:, names.index(name), None]
        for name, bone in bones.items()
    ]
    return np.concatenate(parts, axis=1)


def degrees(names, poses, joint, parent):
    own, above = (Rotation.from_quat(poses.rotations[:, names.index(name)]) for name in (joint, parent))
    return np.degrees((above.inv() * own).magnitude())


def moved_whole(rig, turns, places):
    """The springs' poses on a body that is at rest, but for a turn about its hips and a move, in each frame."""
    springs = springs_of(rig, rig.body, True)
    model = packed(replace(body_model(own_body(rig.body.parents), rig.body), springs=springs))
    batch, figures, rest, poses = Batch(1, len(rig.body)), Figures(model, World(), 1), rig.body.rest.positions, []
    batch["character.tick_seconds"] = 1 / 60
    for turn, place in zip(turns, places, strict=True):
        positions = turn.apply(rest - rest[0]) + rest[0] + place
        batch.put(Pose(positions[None], np.tile(turn.as_quat(), (1, len(rest), 1))))
        figures.tick(batch)
        poses.append(figures.poses(batch))
    return stack(poses)[:, 0]


def hanging(parent, names, x, y, z, step=(0, -0.15, 0)):
    return chain(parent, names, [tuple(np.add((x, y, z), np.multiply(step, i))) for i in range(len(names) + 1)], 0.015)


def test_what_hangs_is_found_and_what_is_held_or_rigid_is_not():
    loose = CAPE | hanging("head", ["Bone.1", "Bone.2", "Bone.3"], 0, 1.75, -0.1, (0, -0.08, -0.1))
    loose |= hanging("head", ["ear_left"], 0.08, 1.75, 0, (0.03, 0.1, 0))
    loose |= hanging("hair", ["strand1"], 0.1, 1.7, 0) | hanging("hair", ["strand2"], -0.1, 1.7, 0)
    rigid = hanging("hand.L", ["B1", "B2", "B3"], 0.8, 1.4, 0) | hanging("hand.R", ["cloth"], -0.8, 1.4, 0)
    rigid |= hanging("hips", ["sword1", "sword2", "sword3"], 0.2, 0.95, -0.05, (0, -0.12, -0.1))
    rigid |= hanging("head", ["C1", "C2", "C3"], 0, 1.62, 0.08, (0, -0.03, 0.1))  # a snout
    rigid |= hanging("head", ["D1", "D2", "D3"], -0.05, 1.8, 0, (0, 0.12, 0))  # a horn
    rigid |= hanging("chest", ["pack"], 0, 1.3, -0.25)
    rigid |= {"hair_cap": Bone("head", (0, 1.75, 0), (0, 1.78, 0), 0.09)}
    bones = biped() | {"hair": Bone("head", (0, 1.75, 0))} | loose | rigid
    assert swinging(saved(bones)) == set(loose)


def test_overrides_replace_the_guess_or_trim_it():
    path = saved(biped() | CAPE | HAIR)
    cases = {"": CAPE, "springs = false": (), 'springs = ["J1"]': HAIR, 'no_springs = ["cape2"]': ["cape1"]}
    for text, expected in cases.items():
        Path("footwork.toml").write_text(text)
        assert swinging(path) == set(expected), text
    for text, cause in {'springs = ["j"]': "'j', which is no joint", 'no_springs = ["shin.L"]': "a limb"}.items():
        Path("footwork.toml").write_text(text)
        with pytest.raises(FootworkError, match=f"rig.glb: .*{cause}"):
            swinging(path)


@pytest.mark.parametrize("terrain", [None, "hills", "stairs"])
def test_a_cape_streams_and_stays_out_of_the_ground_and_the_back(terrain):
    hero = footwork.load("mann", rig=saved(biped() | CAPE), terrain=terrain)
    Path("footwork.toml").write_text("springs = false")
    stiff, names = footwork.load("mann", rig="rig.glb", terrain=terrain), hero.skeleton.names
    crouched = REVERSAL + [Command(gait="crouch")] * 60
    ours, theirs = (played(each, crouched) for each in (hero, stiff))
    depths = [
        (hero.world.height(points[:, ::2]) - points[:, 1]).max()
        for points in (skin(names, poses, CAPE).reshape(-1, 3) for poses in (ours, theirs))
    ]
    assert depths[0] < 0.02 * 1.8 and depths[1] > 0.04 * 1.8
    others = [joint for joint, name in enumerate(names) if name not in CAPE]
    assert (ours.positions[:, others] == theirs.positions[:, others]).all()
    assert degrees(names, ours, "cape3", "chest")[40:70].mean() > 10 > degrees(names, ours, "cape1", "chest")[205]
    chest = names.index("chest")
    from_chest = ours.positions[:, names.index("cape2")] - ours.positions[:, chest]
    assert Rotation.from_quat(ours.rotations[:210, chest]).inv().apply(from_chest[:210])[:, 2].max() < -0.1


@pytest.mark.parametrize("axis", [(-1, 0, 0), (1, 0, 0), (0, 0, 1), (-0.7, 0, -0.7)], ids=str)
def test_a_cape_stays_out_of_the_ground_under_a_fall_and_comes_back(axis):
    rig = read_rig(saved(biped() | CAPE))
    shares = np.sin(np.r_[np.linspace(0, 1, 40), np.ones(30), np.linspace(1, 0, 40), np.zeros(90)] * np.pi / 2) ** 2
    turns = Rotation.from_rotvec(np.outer(shares, axis) * np.pi / 2)
    poses = moved_whole(rig, turns, np.outer(shares**0.7, (0, -0.75, 0)))
    assert -0.02 * 1.8 < skin(rig.body.names, poses, CAPE)[..., 1].min() < 0.02
    assert degrees(rig.body.names, poses, "cape3", "chest")[-1] < 1


def with_stiff_cape(name):
    """A board on the chest, with no joint of its own."""
    file, board = figure(bones := biped()), Bone("chest", (0, 1.42, -0.16), (0, 0.06, -0.16), 0.02)
    into_chest = Rotation.random(len(bones), 1)[2].inv()
    primitive = {"attributes": {"POSITION": file.array(box(board) - board.start)}, "indices": file.array(FACES, "<u2")}
    file.json["meshes"].append({"primitives": [primitive]})
    place = into_chest.apply(np.subtract(board.start, bones["chest"].start)).tolist()
    file.json["nodes"][2]["children"].append(len(file.json["nodes"]))
    file.json["nodes"].append({"name": name, "mesh": 1, "translation": place, "rotation": list(into_chest.as_quat())})
    return saved(bones, file), board


def test_a_stiff_cape_swings_whole_and_an_older_controller_of_its_body_still_fits():
    old = (plain := read_rig(with_stiff_cape("Hero_Shield")[0])).body
    path, board = with_stiff_cape("Hero_Cape")
    hero = footwork.load("mann", rig=path)
    poses, names = played(hero, REVERSAL), hero.skeleton.names
    assert "Hero_Shield" not in old.names and degrees(names, poses, "Hero_Cape", "chest").max() > 15
    assert skin(names, poses, {"Hero_Cape": board})[..., 1].min() > -0.01

    turns = Rotation.random(len(old), 0).as_quat()
    body, own = hero.rig.body, old.pose(np.float32([[0, 2, 0]]), turns[None])
    fitted, cape = Retargeter(old, hero.rig).apply(own, World()), body.names.index("Hero_Cape")
    before = Retargeter(old, plain).apply(own, World())
    np.testing.assert_allclose(np.delete(fitted.positions, cape, 1), before.positions, atol=1e-5)
    from_chest = Rotation.from_quat(own.rotations[0, 2]).apply((0, 0.14, -0.16))
    np.testing.assert_allclose(fitted.positions[0, cape] - own.positions[0, 2], from_chest, atol=1e-4)


def vrm(version, settings, ball=None):
    """HAIR's first bone is a spring, and CAPE is none. `ball` is a collider's centre, in the world, and its radius."""
    file, names = figure(bones := biped() | CAPE | HAIR), list(bones)
    head, first = names.index("head"), names.index("J1")
    centre, radius = ball or ((0, 0, 0), 0)
    x, y, z = Rotation.random(len(bones), 1)[head].inv().apply(np.subtract(centre, bones["head"].start)).tolist()
    if version:
        chains = [{"joints": [{"node": first, **settings}, {"node": first + 1}], "colliderGroups": [0]}]
        colliders = [{"node": head, "shape": {"sphere": {"offset": [x, y, z], "radius": radius}}}]
        own = {"springs": chains, "colliders": colliders, "colliderGroups": [{"colliders": [0]}]}
        file.json["extensions"] = {"VRMC_springBone": own}
    else:
        group = {key.replace("stiffness", "stiffiness"): value for key, value in settings.items()}
        group |= {"bones": [first], "center": -1, "colliderGroups": [0], "gravityDir": {"x": 0, "y": -1, "z": 0}}
        balls = [{"node": head, "colliders": [{"offset": {"x": x, "y": y, "z": -z}, "radius": radius}]}]
        file.json["extensions"] = {"VRM": {"secondaryAnimation": {"boneGroups": [group], "colliderGroups": balls}}}
    return saved(bones, file, "rig.vrm")


@pytest.mark.parametrize("version", [0, 1])
@pytest.mark.parametrize(("stiffness", "drag", "gravity"), [(1.0, 0.4, 0.0), (2.0, 0.1, 0.3)])
def test_a_vrms_spring_moves_as_its_specification_says(version, stiffness, drag, gravity):
    path = vrm(version, {"stiffness": stiffness, "dragForce": drag, "gravityPower": gravity})
    rig, times = read_rig(path), np.arange(-120, 90).clip(0) / 60
    assert swinging(path) == ({"J1"} if version else {"J1", "J2"})
    places = np.outer(1 - np.cos(6 * times), (0.1, 0, 0))
    poses, joint = moved_whole(rig, Rotation.identity(len(times)), places), rig.body.names.index("J1")
    bone = np.subtract(HAIR["J1"].end, HAIR["J1"].start)
    size, tips = np.linalg.norm(bone), [bone, bone]
    for place in places:
        tip = tips[-1] + (tips[-1] - tips[-2]) * (1 - drag) + (bone / size * stiffness - (0, gravity, 0)) / 60
        tips.append(place + (tip - place) * size / np.linalg.norm(tip - place))
    expected, ours = (tips[2:] - places)[110:], (poses.positions[:, joint + 1] - poses.positions[:, joint])[110:]
    assert np.abs(ours - expected).max() < 0.05 * np.ptp(expected[:, 0])


@pytest.mark.parametrize("version", [0, 1])
def test_a_vrms_collider_holds_its_hair_up(version):
    centre, settings, gaps = (0, 1.58, -0.28), {"stiffness": 1, "gravityPower": 1, "hitRadius": 0.02}, []
    for ball in (None, (centre, 0.08)):
        rig = read_rig(vrm(version, settings, ball))
        last = moved_whole(rig, Rotation.identity(60), np.zeros((60, 3))).positions[-1]
        tip = last[rig.body.names.index("J2")] - last[0] + biped()["hips"].start
        gaps.append(np.linalg.norm(tip - centre))
    assert gaps[0] < 0.07 and gaps[1] == pytest.approx(0.1, abs=0.005)


def test_a_vrms_broken_springs_are_guessed_instead(capsys):
    assert swinging(vrm(1, {"stiffness": "soft"})) == set(CAPE)
    assert "rig.vrm: the VRM's spring bones" in capsys.readouterr().err


def tail_spread(positions, first, last, head):
    """The root mean square of the degrees from the tail's mean direction, as seen from the body."""
    tail, ahead = positions[:, last] - positions[:, first], positions[:, head] - positions[:, 0]
    tail = Rotation.from_rotvec(np.outer(-np.arctan2(ahead[:, 0], ahead[:, 2]), (0, 1, 0))).apply(tail)
    tail /= np.linalg.norm(tail, axis=1, keepdims=True)
    cosines = tail @ tail.mean(axis=0) / np.linalg.norm(tail.mean(axis=0))
    return np.degrees(np.sqrt(np.mean(np.arccos(cosines.clip(-1, 1)) ** 2)))


@pytest.mark.parametrize("speed", [1.0, 3.5])
def test_the_dogs_tail_swings_as_far_as_the_captured_one(speed):
    """That one's spread is from 20 to 51 degrees."""
    spreads = []
    for raw in (False, True):
        dog = footwork.load("dog", raw=raw)
        roles, poses = dog.skeleton.roles, played(dog, [Command((0, speed))] * 240)
        spreads.append(tail_spread(poses.positions[120:], roles.tail[0], roles.tail[-1], roles.neck[-1]))
    assert spreads[1] < 20 < spreads[0] < 51


@pytest.mark.parametrize("speed", [2.4, 3.5])
def test_a_flung_tail_swings_back_with_no_snap(speed):
    """The tip's distance from the cubic through its four neighbouring frames, except where it hits the ground."""
    dog, ways = footwork.load("dog"), [(0, 1), (0, -1), (1, 0), (0, 0), (-0.7, 0.7), (0.7, -0.7), (0, 0)]
    places = played(dog, [Command((speed * x, speed * z)) for x, z in ways for _ in range(130)]).positions
    base, tip = (places[:, dog.skeleton.roles.tail[end]] for end in (0, -1))
    clear = np.convolve(tip[:, 1] < 0.04, np.ones(5), "valid") == 0
    assert np.ptp(tip[:, 1]) > 0.3 and clear.mean() > 0.8
    assert np.linalg.norm(np.diff(tip - base, 4, axis=0), axis=1)[clear].max() / 6 < 0.015


def test_a_keyed_tail_only_answers_starts_and_turns():
    horse, misses = footwork.load("horse"), []
    tip = horse.skeleton.roles.tail[-1]
    for command in [Command((0, 2.5))] * 330 + [Command((2.5, 0))] * 40:
        shown, own = horse.step(command).positions[0], horse.inner.batch.poses().positions[0]
        misses.append(np.linalg.norm(shown[tip] - own[tip]))
    assert max(misses[:60]) > 0.05 and max(misses[300:330]) < 0.005 and max(misses[330:]) > 0.05


def test_platforms_teleports_and_frame_times_do_not_whip_a_cape():
    still = footwork.load("mann", rig=saved(biped() | CAPE))
    still.step(Command(), body=Body((0, 0, 0), 0.0))
    carried, slow, names = deepcopy(still), deepcopy(still), still.skeleton.names
    place, heading, ours, theirs = np.zeros(3), 0.0, [], []
    for frame in range(80):
        own, turn = np.array([0, 0, min(frame, 20) * 0.002]), 0.05 * (frame > 30)
        platform = np.array([0.1, 0.03, 0]) * (frame > 30)
        heading += turn
        place = place + platform + Rotation.from_rotvec((0, heading, 0)).apply(own) + (50 * (frame == 60), 0, 0)
        ours.append(carried.step(Command(), body=Body(place, heading, True, platform, turn)))
        theirs.append(still.step(Command(), body=Body((0, 0, still.position[0, 1] + own[2]), 0.0)))
    ours, theirs = (degrees(names, stack(poses)[:, 0], "cape3", "chest") for poses in (ours, theirs))
    assert theirs.max() > 15 and np.abs(ours - theirs).max() < 2
    fast = deepcopy(slow)
    ends = [[hero.step(Command((0, 2)), 1 / rate) for _ in range(rate)][-1] for hero, rate in ((slow, 20), (fast, 144))]
    np.testing.assert_allclose(ends[0].positions, ends[1].positions, atol=2e-3)


def test_single_frames_get_none():
    hero = footwork.load("mann", rig=saved(biped() | CAPE))
    raw, names = footwork.load("mann", rig="rig.glb", raw=True), hero.skeleton.names
    assert degrees(names, played(hero, REVERSAL[:60]), "cape3", "chest")[-1] > 10
    for poses in (played(raw, REVERSAL[:60]), hero.workings().raw[None]):
        assert degrees(names, poses, "cape3", "chest").max() < 0.1


@pytest.mark.parametrize(
    "wrong",
    [{"joint": 99}, {"joint": -1}, {"parent": 0}, {"hull": -1}, {"hull_stop": 999}, {"colliders_stop": 2}],
    ids=str,
)
def test_a_files_springs_are_checked(wrong):
    rig = read_rig(vrm(1, {}, ((0, 1.6, 0), 0.1)))
    springs, joints = springs_of(rig, rig.body, True), len(rig.body)
    assert springs_are_sound(springs, joints)
    assert not springs_are_sound(replace(springs, bones=[replace(springs.bones[0], **wrong)]), joints)
    assert not springs_are_sound(replace(springs, colliders=[replace(springs.colliders[0], joint=joints)]), joints)
