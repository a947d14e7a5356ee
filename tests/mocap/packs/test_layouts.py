"""Packs as artists export them: whatever the layout, the loops are those of the same pack exported cleanly."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from footwork.cli import main
from mocap.base.errors import FootworkError
from mocap.clip import Gait
from mocap.dataset.pipeline import preprocess
from mocap.dataset.summary import summarise
from tests.figures import Bone, biped, figure, moved, renamed, under_root
from tests.keyed import HERO, IDLE, RUNNING, WALKING, Keys, frames_of, joined, placed, resting, take
from tests.scenes import Gltf
from tests.walker import write_walker

KEYS = {"Idle": replace(IDLE, frames=40), "Walk": WALKING, "Run": RUNNING}
GAITS = {"Idle": Gait.STAND, "Walk": Gait.WALK, "Run": Gait.RUN}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@cache
def motion(name, **changes):
    return take(HERO, replace(KEYS[name], **changes))


def count(each):
    return len(each["hips"][0])


def loops(takes=None, bones=HERO, fps=30, name="hero.glb"):
    """The clips of the folder by their takes' names, and the summary."""
    if takes:
        figure(bones, takes, fps).save(Path(name))
    data, skipped = preprocess([Path()])
    return {clip.name.split("/")[-1]: clip for clip in data.originals}, summarise(data, skipped, 0)


def check(clips, names=tuple(KEYS), size=1, fps=30, bones=HERO, within=0.004):
    """Each has its true gait, velocity and cycle, and at some shift of phase every key's hand and head."""
    assert list(clips) == list(names)
    for clip, (name, keys) in zip(clips.values(), KEYS.items(), strict=True):
        assert (clip.labels.gait == GAITS[name]).all() and clip.loop.frames == round(keys.frames * 60 / fps)
        speed = keys.speed * size * fps / 30
        np.testing.assert_allclose(clip.loop.velocity, (0, speed), atol=0.05 * speed)
        truth, joints = take(bones, keys), [joint.removeprefix("J_") for joint in clip.skeleton.names]
        cycle = np.linspace(0, clip.loop.frames, keys.frames, endpoint=False)
        for joint in ("hand.L", "hand.R", "head"):
            found = clip.poses.positions[:, joints.index(joint)] - clip.poses.positions[:, 0]
            found = np.transpose([np.interp(cycle, np.arange(len(found)), axis) for axis in found.T])
            wanted = size * (truth[joint][0] - truth["hips"][0])[:-1]
            assert min(np.abs(np.roll(found, n, 0) - wanted).max() for n in range(keys.frames)) < within, (name, joint)


def held(each, before, after):
    return frames_of(each, [0] * before + list(range(count(each))) + [count(each) - 1] * after)


def eased(each, frames):
    """From the rest pose to its first, and from its last back."""
    shares, ramps = np.linspace(0, 1, frames, endpoint=False)[:, None], []
    for end in (0, -1):
        ramp = {
            name: (
                bone.start + shares * (places[end] - bone.start),
                Rotation.from_rotvec(shares * turns[end].as_rotvec()),
            )
            for (name, bone), (places, turns) in zip(HERO.items(), each.values(), strict=True)
        }
        ramps.append(ramp)
    return joined(ramps[0], each, frames_of(ramps[1], range(frames)[::-1]))


LAYOUTS = {
    "rest pose first": lambda name: joined(resting(HERO), motion(name)),
    "rest pose at both ends, a frame short": lambda n: joined(resting(HERO, 5), motion(n, closed=False), resting(HERO)),
    "eased from the rest pose and back": lambda name: eased(motion(name), 8),
    "first frame doubled": lambda name: held(motion(name), 1, 0),
    "a frame doubled inside": lambda name: frames_of(motion(name), sorted([*range(count(motion(name))), 9])),
    "held at both ends": lambda name: held(motion(name), 7, 20),
    "held, a frame short, with root motion": lambda name: held(motion(name, closed=False, root_motion=True), 0, 20),
    "facing 40 degrees left": lambda name: placed(motion(name), 40),
    "each facing its own way": lambda name: placed(motion(name), {"Idle": 35, "Walk": -12, "Run": 155}[name]),
    "all at once": lambda name: joined(resting(HERO), placed(held(motion(name, root_motion=True), 3, 9), -75)),
}


@pytest.mark.parametrize(("layout", "fps"), [*zip(LAYOUTS, [30, 24, 30, 60, 30, 25, 30, 24, 30, 30], strict=True)])
def test_the_cycle_is_found_inside_its_take(layout, fps):
    check(loops({name: LAYOUTS[layout](name) for name in KEYS}, fps=fps)[0], fps=fps)


def test_steps_that_repeat_give_one_cycle():
    walk, run = joined(motion("Walk"), motion("Walk")), motion("Run", cycles=7.4, root_motion=True)
    check(loops({"Idle": motion("Idle"), "Walk": walk, "Run": run})[0])


def test_the_hips_may_travel_under_a_root_that_stays():
    takes = {name: motion(name, root_motion=True) for name in KEYS}
    takes = {name: resting({"root": Bone(None, (0, 0, 0))}, count(each)) | each for name, each in takes.items()}
    check(loops(takes, under_root(HERO))[0])


TIMELINES = {
    "end to end": lambda name: motion(name),
    "each a frame short": lambda name: motion(name, closed=False),
    "with rest poses and holds between": lambda name: joined(resting(HERO, 2), held(motion(name), 0, 6)),
    "with root motion": lambda name: held(motion(name, root_motion=True), 9, 9),
    "eased into each other": lambda name: eased(motion(name), 5),
}


@pytest.mark.parametrize("layout", TIMELINES)
def test_a_timeline_is_cut_into_its_loops(layout):
    clips, _ = loops({"Take 001": joined(*map(TIMELINES[layout], KEYS))})
    check(clips, ["part1", "part2", "part3"])


def test_of_a_timeline_a_low_walk_is_a_crouch_and_what_is_no_loop_is_named():
    crouch, broken = motion("Walk", speed=0.6, sunk=0.35), motion("Run", frames=40, speed=1, cycles=0.6)
    clips, summary = loops({"Scene": joined(motion("Walk"), broken, crouch)})
    assert [Gait(clip.labels.gait[0]) for clip in clips.values()] == [Gait.WALK, Gait.CROUCH]
    assert "no other loop from 1.07 to 1.93 s" in summary


def test_overrides_cut_a_timeline_and_trim_a_loop():
    timeline = joined(motion("Run", cycles=0.5), motion("Idle"), motion("Walk", speed=0.7), motion("Walk"))
    text = '[clips."hero/All"]\ntakes = {Rest = [0.367, 1.7], Stroll = [1.733, 2.8], Walk = [2.833, inf]}\n'
    text += '[clips.Stroll]\nskip = true\n[clips."hero/All/Rest"]\ngait = "stand"\n[clips.Run]\ntrim = [0.7, 9]'
    Path("footwork.toml").write_text(text)
    clips, summary = loops({"All": timeline, "Run": joined(motion("Run", speed=2), motion("Run"))})
    check(clips, ["Rest", "Walk", "Run"])
    assert clips["Run"].origin.start == pytest.approx(0.7) and "matches none" not in summary
    assert "skip it: All/Stroll" in summary


def test_overrides_cut_capture_too():
    write_walker(Path("day.bvh"), [(4, 1.2, 0), (3, 3.4, 0)])
    Path("footwork.toml").write_text('[clips.day]\ntakes = {a = [0, 3], b = [5, 7]}\n[clips."day/b"]\nstyle = "x"')
    clips, summary = loops()
    found = [(len(clip), Gait(clip.labels.gait[60]), clip.style) for clip in clips.values()]
    assert found == [(181, Gait.WALK, ""), (121, Gait.RUN, "x")] and "Skipped: nothing" in summary


def test_long_takes_do_not_hide_the_loops_and_an_idle_need_not_close():
    takes = {"Sad": motion("Idle"), "Idle": motion("Idle", frames=200, cycles=0.85), "Walk": motion("Walk", frames=12)}
    takes |= {name: motion("Idle", frames=45, cycles=1.2, sunk=0.4) for name in ("Samba", "Talk", "Yoga")}
    clips, _ = loops(takes, fps=10)
    assert {name: clip.loop.frames for name, clip in clips.items()} == {"Idle": 1020, "Walk": 72}
    assert np.abs(np.diff(np.tile(clips["Idle"].poses.positions, (2, 1, 1)), axis=0)).max() < 0.002


def test_capture_in_a_pack_is_used_beside_its_loops_and_says_why():
    long = {f"Patrol{n}": motion("Walk", frames=30.37, speed=n, cycles=4.6, root_motion=True) for n in (0.9, 1.1)}
    clips, summary = loops({"Run": motion("Run"), **long})
    assert {name: bool(clip.loop) for name, clip in clips.items()} == {"Run": True} | dict.fromkeys(long, False)
    assert summary.count("read as capture, because much of") == 1


def test_one_short_recording_that_closes_by_chance_makes_no_pack_of_the_others():
    walks = {
        f"35_0{n}": motion("Walk", frames=30.37, cycles=c, root_motion=True) for n, c in enumerate((1.99, 1.7, 2.4))
    }
    clips, _ = loops(walks)
    assert list(clips) == list(walks) and not any(clip.loop for clip in clips.values())


def test_named_takes_that_are_read_as_capture_say_why_in_one_line():
    clips, summary = loops({"Idle": motion("Idle"), "Walk": motion("Walk", cycles=0.8)})
    (line,) = (line for line in summary.splitlines() if "read as capture" in line)
    assert "hero/Walk: no loop" in line and not any(clip.loop for clip in clips.values())


@pytest.mark.parametrize(
    ("pattern", "file"), [("Duck_{}", "a.glb"), ("Rig|DeathKnight{}", "a.glb"), ("{}_Fly", "fly.glb")]
)
def test_what_all_names_share_is_taken_off(pattern, file):
    takes = {pattern.format(name): motion(name) for name in KEYS}
    check(loops(takes | {"T-Pose": resting(HERO, 9)}, name=file)[0], [name.split("|")[-1] for name in takes])


@pytest.mark.parametrize(
    ("name", "keys", "way"),
    [
        ("Walk_B", {"way": 180}, "back"),
        ("Walk_B", {"way": 180, "lift": 0}, "back"),
        ("Walk_Fwd_2", {"way": 180}, "back"),
        ("Walk_L", {"way": -90, "speed": 0.5}, "right"),
        ("Walk_45", {"way": 45}, "forward left"),
    ],
)
def test_the_feet_outrank_the_name(name, keys, way):
    clips, _ = loops({"Walk_F": placed(motion("Walk"), 30), name: placed(motion("Walk", **keys), 30)})
    assert f"m/s {way}, 1.07 s" in str(clips[name].loop) and "m/s forward," in str(clips["Walk_F"].loop)


@pytest.mark.parametrize("name", ["Footwork", "Walk"])
def test_a_loop_that_gets_nowhere_is_no_walk(name):
    ahead = take(HERO, Keys(0.6, duty=0.5))
    clips, summary = loops({"Run": motion("Run"), name: joined(ahead, frames_of(ahead, range(31, -1, -1)))})
    assert list(clips) == ["Run"] and name in summary.split("Skipped")[1]


def only_upper_skin(file):
    names = [node["name"] for node in file.json["nodes"]]
    upper = [index for index, name in enumerate(names[:-1]) if not any(map(name.startswith, LOWER))]
    file.json["skins"] = [{"joints": upper}]
    file.json["meshes"][0]["primitives"][0]["attributes"]["JOINTS_0"] = file.array(np.zeros((8 * len(HERO), 4)), "<u2")


LOWER = "hips", "spine", "thigh", "shin", "foot", "toe"
LONG_ARMS = HERO | biped({"hand.L": Bone("forearm.L", (0.9, 1.43, 0), (1, 1.43, 0))})
FILES = {
    "larger": {"size": 0.6},
    "in centimetres, for a character with longer arms": {"theirs": 100, "bones": LONG_ARMS},
    "a prefix with no colon": {"rename": "mixamorig{}".format},
    "prefixes on both, and no dots": {"rename": lambda n: "Bip01 " + n.replace(".", ""), "own": "J_{}".format},
    "numbered": {"rename": lambda name: f"rig:{name}_0{len(name)}"},
    "a take of the rest pose": {"more": {"Take 001": resting(HERO, 50)}},
    "a part of the mesh": {"mesh": True},
    "other joint axes": {"extra": {"aa": Bone(None, (0, 0, 0))}},
}


@pytest.mark.parametrize("case", FILES)
def test_animation_files_belong_to_the_character_beside_them(case):
    given = {"size": 1, "theirs": 1, "bones": HERO, "rename": str, "own": str, "more": {}, "extra": {}} | FILES[case]
    figure(renamed(moved(given["bones"], np.array, given["size"]), given["own"])).save(Path("x bot.glb"))
    bones = renamed(given["extra"] | moved(HERO, np.array, given["theirs"]), given["rename"])
    for name in KEYS:
        own = resting(given["extra"], count(motion(name))) | placed(motion(name, root_motion=True), 0, given["theirs"])
        takes = given["more"] | {"mixamo.com": dict(zip(bones, own.values(), strict=True))}
        file = figure(bones, takes, mesh="mesh" in given)
        if "mesh" in given:
            only_upper_skin(file)
        file.save(Path(f"{name}.glb"))
    clips, summary = loops()
    check(clips, size=given["size"], bones=given["bones"])
    assert clips["Walk"].skeleton.leg_length == pytest.approx(0.83 * given["size"], abs=0.005)
    assert "x bot.glb" not in summary


def test_takes_with_no_names_of_their_own_go_by_their_file():
    figure(HERO, {"Take 001": motion("Run")}).save(Path("Run.glb"))
    clips, _ = loops(dict.fromkeys(["mixamo.com", "mixamo.com.001"], motion("Walk", sunk=0.3)), name="Sneak.glb")
    assert [Gait(clip.labels.gait[0]) for clip in clips.values()] == [Gait.RUN, Gait.CROUCH]


HUMANOID = {"hips": "hips", "spine": "spine", "chest": "chest", "neck": "neck", "head": "head"} | {
    f"{bone}.{side[0].upper()}": side + name
    for side in ("left", "right")
    for bone, name in zip(
        ["thigh", "shin", "foot", "toe", "shoulder", "upper_arm", "forearm", "hand"],
        ["UpperLeg", "LowerLeg", "Foot", "Toes", "Shoulder", "UpperArm", "LowerArm", "Hand"],
        strict=True,
    )
}


def write_vrma(name):
    """With no skin, nodes that have no names and no turns at rest, and an expression."""
    bones, own = biped(), take(biped(), KEYS[name])
    names, curves = list(bones), {(0, "translation"): own["hips"][0]}
    nodes = [{"children": [names.index(n) for n in names if bones[n].parent == above]} for above in names]
    for index, (bone, each) in enumerate(bones.items()):
        nodes[index]["translation"] = np.subtract(each.start, bones[each.parent].start if index else 0).tolist()
        curves[index, "rotation"] = (own[each.parent][1].inv() * own[bone][1] if index else own[bone][1]).as_quat()
    file = Gltf([*nodes, {"name": "happy"}])
    file.animate("", np.arange(count(own)) / 30, curves | {(len(nodes), "translation"): own["head"][0]})
    mapped = {HUMANOID[bone]: {"node": index} for index, bone in enumerate(names)}
    file.json["extensions"] = {"VRMC_vrm_animation": {"specVersion": "1.0", "humanoid": {"humanBones": mapped}}}
    file.save(Path(f"{name}.vrma"))


@pytest.mark.parametrize("version", [0, 1, None])
def test_vrm_animations_move_a_vrm_of_either_version_or_their_own_body(version):
    for name in KEYS:
        write_vrma(name)
    if version is None:
        assert [str(clip.loop) for clip in loops()[0].values()][1] == "1.10 m/s forward, 1.07 s"
        return
    front = 1 if version else -1
    file = figure(moved(biped(), lambda place: np.multiply(place, [front, 1, front]), 0.8))
    mapped = {HUMANOID[bone]: {"node": index} for index, bone in enumerate(biped())}
    listed = [{"bone": bone, **node} for bone, node in mapped.items()]
    file.json["extensions"] = {
        "VRMC_vrm" if version else "VRM": {"humanoid": {"humanBones": mapped if version else listed}}
    }
    file.save(Path("avatar.vrm"))
    check(loops()[0], size=0.8)


def test_when_every_file_fails_each_cause_is_given(capsys):
    figure(HERO, {"mixamo.com": resting(HERO, 2), "Take 001": resting(HERO, 30)}).save(Path("hero.glb"))
    with pytest.raises(FootworkError, match=r"^hero\.glb: has no animation"):
        preprocess([Path("hero.glb")])
    write_walker(Path("blink.bvh"), [(0.1, 0, 0)])
    Path("junk.glb").write_text("junk")
    assert main(["preprocess", ".", "-o", "set.h5"]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert "hero.glb: has no animation" in line and "blink.bvh: is too short" in line and "junk.glb, line 1" in line
