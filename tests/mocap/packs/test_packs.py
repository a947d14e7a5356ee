"""Keyed loops, read against the speeds and contacts that they were made with."""

import csv
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from footwork.cli import main
from mocap.clip import Gait
from mocap.dataset.file import read_set
from mocap.dataset.pipeline import preprocess
from mocap.packs.titles import read_title
from tests.figures import figure, renamed
from tests.keyed import BEAST, GALLOP, HERO, IDLE, RUNNING, TROT, WALKING, Keys, pack, take
from tests.walker import write_walker


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def chosen(path="hero.glb"):
    data, lines = preprocess([Path(path)])
    return {clip.name.split("/")[-1]: clip for clip in data.clips}, "\n".join(lines)


LOOPS = {
    "in place": (WALKING, Gait.WALK),
    "a frame short": (replace(WALKING, closed=False), Gait.WALK),
    "root motion": (replace(WALKING, root_motion=True), Gait.WALK),
    "root motion, a frame short": (replace(RUNNING, root_motion=True, closed=False), Gait.RUN),
    "two cycles": (replace(WALKING, cycles=2), Gait.WALK),
    "one cycle of a run": (RUNNING, Gait.RUN),
    "feet that slide forward": (replace(WALKING, lift=0), Gait.WALK),
    "feet under the floor": (replace(WALKING, floor=-0.05), Gait.WALK),
    "uneven stances": (replace(WALKING, uneven=0.33), Gait.WALK),
    "backwards": (replace(WALKING, way=180), Gait.WALK),
    "sideways": (replace(WALKING, way=-90, speed=0.5), Gait.WALK),
    "diagonal": (replace(RUNNING, way=45), Gait.RUN),
    "animal's walk": (Keys(1.1, duty=0.65), Gait.WALK),
    "animal's trot": (Keys(2.4, 20, 0.45, landings=TROT), Gait.TROT),
    "animal's gallop": (Keys(5, 14, 0.28, landings=GALLOP, lift=0.25), Gait.GALLOP),
}


@pytest.mark.parametrize("case", LOOPS)
def test_a_loop_with_no_name_gives_its_velocity_gait_and_contacts(case):
    keys, gait = LOOPS[case]
    pack(Path("hero.glb"), {"Action": keys}, BEAST if "animal" in case else HERO)
    (clip,) = chosen()[0].values()
    np.testing.assert_allclose(clip.loop.velocity, keys.speed * keys.direction[::2], atol=0.08 * keys.speed)
    assert clip.loop.frames == 2 * keys.frames and (clip.labels.gait == gait).all()
    for leg, limb in enumerate(clip.skeleton.roles.legs):
        down, ankle = clip.labels.contacts[:, leg], clip.poses.positions[:, limb.end]
        assert (down == keys.down(np.arange(len(clip)) / 2 / keys.frames, leg)).mean() > 0.85
        assert (
            np.median(np.linalg.norm(np.diff(ankle[:, ::2], axis=0), axis=1)[down[1:] & down[:-1]]) * 60
            < 0.02 * keys.speed
        )
        assert np.median(ankle[down, 1]) == pytest.approx(0.09, abs=0.015)
    assert np.abs(np.diff(clip.poses.positions[:, 0], 2, axis=0)).max() < 0.003  # no seam


CROUCH = replace(WALKING, speed=0.6, sunk=0.35)
TAKES = {
    "Sit_Chair_Idle": Keys(sunk=0.45),
    "Sword_Idle": IDLE,
    "Armature|Idle": IDLE,
    "Walking_B": replace(WALKING, speed=0.9),
    "Walking_A": WALKING,
    "Walk_Gun": WALKING,
    "Walking_Backwards": replace(WALKING, way=180),
    "Strafe_Left": replace(WALKING, way=90, speed=0.5),
    "Jog_Fwd_Loop": RUNNING,
    "Sprint": replace(RUNNING, speed=5, frames=16, duty=0.25),
    "Run_Shoot": RUNNING,
    "Run_Broken": replace(RUNNING, cycles=0.75),
    "Walk_Start": replace(WALKING, cycles=0.7, root_motion=True),
    "Crouch_Walk": CROUCH,
    "Swim_Fwd": replace(WALKING, lift=0.3),
}
PLAIN = {"Idle", "Walking_A", "Walking_Backwards", "Strafe_Left", "Jog_Fwd_Loop", "Sprint", "Crouch_Walk"}


def test_the_plain_takes_are_chosen_and_every_other_gets_a_reason(capsys):
    pack(Path("hero.glb"), TAKES)
    assert main(["preprocess", "hero.glb", "-o", "set.h5"]) == 0
    data, (used, left) = read_set(Path("set.h5")), capsys.readouterr().out.split("Skipped")
    assert {clip.name for clip in data.clips} == {f"hero/{name}" for name in PLAIN} and len(data.clips) == len(PLAIN)
    assert "1.10 m/s forward" in used and "1.10 m/s back" in used and "0.50 m/s left" in used
    reasons = {"Walking_B": "plainer", "Walk_Gun": "plainer", "Run_Shoot": "something else", "Run_Broken": "no loop"}
    reasons |= {"Walk_Start": "start", "Swim_Fwd": "not locomotion", "Sit_Chair_Idle": "not locomotion"}
    for name, reason in reasons.items():
        assert any(name in line and reason in line for line in left.splitlines()), name


def test_overrides_match_takes_and_overrule_the_choice():
    pack(Path("hero.glb"), TAKES)
    tables = {"walk_gun": 'gait = "walk"\nspeed = 1.25', "hero/Sprint": "skip = true", "Idle": "skip = true"}
    tables |= {"Strafe_*": "skip = true", "Flying": "skip = true"}
    Path("footwork.toml").write_text("".join(f'[clips."{key}"]\n{text}\n' for key, text in tables.items()))
    clips, lines = chosen()
    assert set(clips) == PLAIN - {"Walking_A", "Sprint", "Idle", "Strafe_Left"} | {"Walk_Gun", "Sword_Idle"}
    assert clips["Walk_Gun"].loop.speed == pytest.approx(1.25)
    assert lines.count("matches none") == 1 and "'Flying'" in lines


def test_a_loop_may_be_a_style():
    pack(Path("hero.glb"), {"Walk": WALKING, "Walk_Old": replace(WALKING, speed=0.6)})
    Path("footwork.toml").write_text('[clips.Walk_Old]\nstyle = "old"\n')
    data = preprocess([Path("hero.glb")])[0]
    assert data.styles == ("", "old") and len(data.clips) == 2


def test_every_animated_joint_is_stored_and_nothing_is_mirrored():
    pack(Path("hero.glb"), {"Walk": WALKING, "Idle": IDLE})
    assert main(["preprocess", "hero.glb", "-o", "set.h5"]) == 0
    clip = read_set(Path("set.h5")).clips[1]
    truth, names = take(HERO, WALKING), clip.skeleton.names
    for name in ("orb", "hand.L", "hand.R"):
        found = (clip.poses.positions[:, names.index(name)] - clip.poses.positions[:, 0])[:65:2]
        np.testing.assert_allclose(found, truth[name][0] - truth["hips"][0], atol=2e-3)
    cape = Rotation.from_quat(clip.poses.rotations[:65:2, names.index("cape")])
    assert np.degrees((cape.inv() * truth["cape"][1]).magnitude()).max() < 0.5


def test_a_folder_of_a_character_and_its_animations_is_one_pack():
    """As Mixamo's: the other files have no mesh, another namespace, and one take that is always named alike."""
    Path("hero").mkdir()
    figure(renamed(HERO, "mixamorig1:{}".format)).save(Path("hero/Y Bot.glb"))
    for name, keys in {"Walking": WALKING, "Fast Run": RUNNING, "Idle": IDLE, "Sitting": Keys(sunk=0.45)}.items():
        motion = {f"mixamorig:{bone}": each for bone, each in take(HERO, keys).items() if bone != "hand.R"}
        bones = renamed({bone: each for bone, each in HERO.items() if bone != "hand.R"}, "mixamorig:{}".format)
        file = figure(bones, {"mixamo.com": motion}, mesh=False)
        del file.json["skins"]
        for node, (_, turn) in zip(file.json["nodes"], motion.values(), strict=True):  # it rests in some other pose
            node["rotation"] = (Rotation.from_quat(node["rotation"]) * turn[5]).as_quat().tolist()
        file.save(Path(f"hero/{name}.glb"))
    pack(Path("whole.glb"), {"Walking": WALKING, "Fast Run": RUNNING, "Idle": IDLE})
    (clips, lines), whole = chosen("hero"), chosen("whole.glb")[0]
    assert set(clips) == set(whole) and "Sitting" in lines
    for name, clip in clips.items():
        np.testing.assert_allclose(clip.poses.positions, whole[name].poses.positions, atol=2e-3)
        assert np.abs((clip.poses.rotations * whole[name].poses.rotations).sum(axis=-1)).min() > 0.9999


def test_every_take_of_a_captured_file_is_a_clip_and_goes_with_a_pack():
    Path("clips").mkdir()
    long = replace(WALKING, cycles=5.4, root_motion=True)
    bones = renamed(HERO, "actor_{}".format)
    takes = {"one": take(HERO, long), "two": take(HERO, replace(long, speed=0.9))}
    takes = {name: dict(zip(bones, motion.values(), strict=True)) for name, motion in takes.items()}
    figure(bones, takes).save(Path("clips/day.glb"))
    write_walker(Path("clips/stroll.bvh"), [(4, 1.2, 0)])
    pack(Path("clips/hero.glb"), {"Run": RUNNING})
    data = preprocess([Path("clips")])[0]
    assert {clip.name: bool(clip.loop) for clip in data.originals} == {
        "day/one": False,
        "day/two": False,
        "stroll": False,
        "hero": True,
    }
    assert data.skeleton.names[0] == "hips" and len(data.clips) == 7


def test_a_pack_may_be_the_reference_of_a_set_of_capture():
    write_walker(Path("stroll.bvh"), [(31, 1.2, 0)], fps=30)
    pack(Path("hero.glb"), {"Run": RUNNING})
    Path("footwork.toml").write_text("[clips.hero]\nreference = true")
    assert "cape" in preprocess([Path()])[0].skeleton.names


def walking_share(path):
    assert main(["label", str(path), "-o", "labels.csv"]) == 0
    with Path("labels.csv").open() as file:
        return np.mean([row["gait"] == "walk" for row in csv.DictReader(file)])


def test_label_knows_a_loop(shared):
    assert walking_share(pack(Path("hero.glb"), {"Action": replace(WALKING, lift=0.02, uneven=0.33)})) == 1
    assert walking_share(shared / "rig-cases/keyed-walk.glb") == 1


@pytest.mark.parametrize(
    ("name", "kind", "way", "extra"),
    [
        ("Running_Strafe_Left", "run", 1j, 0),
        ("Jog Backward", "jog", -1, 0),
        ("Crouched Walking", "crouch", 0, 0),
        ("Gallop_Jump", "jump", 0, 0),
        ("Breathing Idle", "idle", 0, 0),
        ("anim_trot_fwd_01", "trot", 1, 0),
        ("ZombieWalk", "walk", 0, 1),
        ("Runway", None, 0, 1),
    ],
)
def test_what_names_say(name, kind, way, extra):
    title = read_title(name)
    assert (title.kind, title.way, title.extra_words) == (kind, way, extra)


REAL = {
    "knight.glb": {
        "Idle",
        "Walking_A",
        "Walking_Backwards",
        "Running_A",
        "Running_Strafe_Left",
        "Running_Strafe_Right",
    },
    "mannequin.gltf": {"Idle_Loop", "Walk_Loop", "Jog_Fwd_Loop", "Sprint_Loop", "Crouch_Idle_Loop", "Crouch_Fwd_Loop"},
    "platformer.glb": {"Idle", "Walk", "Run", "Duck"},
    "horse.glb": {"Idle", "Walk", "Trot", "Run"},
    "husky.glb": {"Idle", "Walk", "Gallop"},
    "fox.glb": {"Survey", "Walk", "Run"},
}


def test_the_shared_cases(shared):
    for case, expected in json.loads((shared / "pack-cases/expected.json").read_text()).items():
        clips, lines = chosen(shared / "pack-cases" / case)
        assert len(clips) == len(expected["loops"]) and "hero.glb" not in lines, case
        for loop in expected["loops"]:
            (clip,) = (
                clip
                for name, clip in clips.items()
                if name.lower().endswith(loop["name"].lower())
                and loop["gait"] in ("", Gait(clip.labels.gait[0]).name.lower())
            )
            found = {"speed": clip.loop.speed, "seconds": clip.loop.frames / 60}
            found |= {"legs": len(clip.skeleton.roles.legs), "leg_length_m": clip.skeleton.leg_length}
            wanted = {key: value for key, value in (expected | loop).items() if key in found}
            assert {key: found[key] for key in wanted} == pytest.approx(wanted, rel=0.02), case
            assert "direction" not in loop or f"m/s {loop['direction']}," in str(clip.loop), case


@pytest.mark.parametrize("name", REAL)
def test_real_packs(shared, name):
    clips, _ = chosen(shared / "characters" / name)
    assert {name for name, clip in clips.items() if clip.labels.gait[0] != Gait.JUMP} == REAL[name]
