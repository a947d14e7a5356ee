"""Packs whose names say nothing, and what only their feet, their skin or the files beside them can tell."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import footwork
from footwork.cli import main
from mocap.clip import Gait
from mocap.dataset.prepare import prepare_file
from mocap.dataset.sources import find_sources
from mocap.packs.pack import find_pack
from mocap.packs.scenes import read_scene
from mocap.pose import Pose
from mocap.rig.reading import read_rig, with_legs_of
from tests.bodies import mech, stepping
from tests.figures import Bone, figure, moved, under_root
from tests.keyed import BEAST, GALLOP, HERO, TROT, WALKING, Keys, frames_of, joined, placed, resting, take
from tests.mocap.packs.test_layouts import count, folder, held, loops, motion  # noqa: F401


def gaits(clips):
    return {name: Gait(clip.labels.gait[0]).name.lower() for name, clip in clips.items()}


def numbered(bones, *keys):
    return {f"Take {n}": each if isinstance(each, dict) else take(bones, each) for n, each in enumerate(keys)}


def test_on_four_legs_a_slow_bound_is_a_gallop_and_a_slow_shuffle_of_diagonals_a_walk():
    bound = Keys(1.5, frames=20, landings=(0, 0.08, 0.55, 0.5), sunk=0.12)
    clips, _ = loops(numbered(BEAST, Keys(0.4, frames=48, landings=TROT, lift=0.01), bound), BEAST)
    assert gaits(clips) == {"Take 0": "walk", "Take 1": "gallop"}


def test_a_brisk_walk_that_never_leaves_the_floor_is_no_run_and_a_low_one_is_a_crouch():
    brisk = Keys(2, frames=24, duty=0.4, lift=0.06, sunk=0.13)
    clips, _ = loops(numbered(HERO, brisk, motion("Run"), motion("Walk", speed=0.6, sunk=0.4)))
    assert gaits(clips) == {"Take 0": "walk", "Take 1": "run", "Take 2": "crouch"}


def test_a_turn_on_the_spot_and_a_leap_are_no_gaits():
    hind, front = (take(BEAST, Keys(0.5, way=way)) for way in (-150, 150))
    turn = {name: (front if name.startswith("front") else hind)[name] for name in BEAST}
    leap = take(BEAST, Keys(3, frames=20, duty=0.2, landings=(0, 0.02, 0.8, 0.82)))
    rise = np.outer(0.8 * np.sin(np.pi * np.clip((np.arange(21) - 4) / 12, 0, 1)) ** 2, [0, 1, 0])
    leap = {name: (places + rise, turns) for name, (places, turns) in leap.items()}
    assert gaits(loops(numbered(BEAST, WALKING, turn, leap), BEAST)[0]) == {"Take 0": "walk"}


def test_the_stand_is_the_one_that_is_posed_as_the_walk_is():
    aiming = motion("Idle", frames=40, sunk=0.031)
    aiming = frames_of(aiming, [0] * 40) | {
        name: resting(HERO, 40)[name] for name in HERO if "arm." in name or "hand" in name
    }
    aiming["orb"] = tuple(each[:40] for each in motion("Idle")["orb"])
    assert list(loops(numbered(HERO, aiming, motion("Idle"), motion("Walk")))[0]) == ["Take 1", "Take 2"]


def test_a_loop_that_flows_into_the_next_take_is_found():
    walk, halt = motion("Walk", closed=False), frames_of(motion("Walk", speed=1.13), range(17))
    halt = joined(halt, frames_of(motion("Walk", speed=1.13), range(15, 6, -1)))
    clips, _ = loops({"Take 001": joined(motion("Idle"), walk, halt, motion("Run"))})
    assert list(gaits(clips).values()) == ["stand", "walk", "run"]
    assert [clip.loop.frames for clip in clips.values()] == [80, 64, 40]


def test_rest_poses_part_loops_whose_frames_are_as_far_apart_and_a_hold_hides_none():
    gallop = take(BEAST, Keys(5, frames=10, duty=0.3, landings=GALLOP, lift=0.4, sunk=0.15, closed=False))
    takes = [joined(resting(BEAST, 3), each, resting(BEAST, 2)) for each in (take(BEAST, WALKING), gallop)]
    clips, _ = loops({"Take 001": held(joined(*takes), 0, 60)}, BEAST)
    assert [(gait, clips[name].loop.frames) for name, gait in gaits(clips).items()] == [("walk", 64), ("gallop", 20)]


def test_feet_need_not_all_stride_as_far():
    hind, front = (take(BEAST, Keys(speed)) for speed in (0.6, 0.27))
    walk = {name: (front if name.startswith("front") else hind)[name] for name in BEAST}
    assert gaits(loops({"Idle": take(BEAST, Keys()), "Walk": walk}, BEAST)[0])["Walk"] == "walk"


@pytest.mark.parametrize(("file", "title"), [("Duck", "Take 001"), ("Duck", "Duck_Walk"), ("Dead", "Rig|DeadWalk")])
def test_a_characters_name_does_not_hide_its_only_walk(file, title):
    assert gaits(loops({title: motion("Walk")}, name=f"{file}.glb")[0]) == {file: "walk"}


@pytest.mark.parametrize("title", ["Locomotion", "Basic"])
def test_a_timeline_may_have_a_name_and_other_takes_beside_it(title):
    clips, _ = loops({title: joined(*map(motion, ["Idle", "Walk", "Run"])), "Attack": motion("Walk", cycles=0.5)})
    assert list(gaits(clips).values()) == ["stand", "walk", "run"]


@pytest.mark.parametrize("cut", ["", "[clips.hero]\ntakes = {part1 = [0, 1.35], part2 = [1.36, 1.9]}\n"])
def test_trim_moves_a_part_of_a_timeline(cut):
    Path("footwork.toml").write_text(cut + '[clips."hero/part2"]\ntrim = [2.466, 3.534]')
    clips, _ = loops({"Take 001": joined(motion("Idle"), motion("Walk"), motion("Walk", speed=0.7))})
    assert clips["part2"].loop.velocity == pytest.approx((0, 0.7), abs=0.04)


@pytest.mark.parametrize(("part", "word"), [("scale", "scales"), ("weights", "morph targets")])
def test_keys_that_are_not_carried_get_a_note(part, word):
    file = figure(HERO, {name: motion(name) for name in ("Walk", "Run")})
    primitive, walk = file.json["meshes"][0]["primitives"][0], file.json["animations"][0]
    primitive["targets"] = [{"POSITION": primitive["attributes"]["POSITION"]}]
    node, values = (list(HERO).index("orb"), [[1] * 3, [2] * 3, [1] * 3]) if part == "scale" else (len(HERO), [0, 1, 0])
    walk["channels"].append({"sampler": len(walk["samplers"]), "target": {"node": node, "path": part}})
    walk["samplers"].append(
        {"input": file.array(np.array([0, 16, 32]) / 30), "output": file.array(np.array(values, float))}
    )
    file.save(Path("hero.glb"))
    assert f"  its animated {word} are not carried: hero/Walk\n" in loops()[1]


def test_what_steps_in_the_files_beside_it_shows_the_legs_and_its_controller_knows_them():
    bones = mech(stoop=0.7)
    figure(bones).save(Path("ape.glb"))
    alone = read_rig(Path("ape.glb"))
    steps = stepping(bones, [("thigh.L", "shin.L", "foot.L")], 0.5, 0.15, ["upper_arm.L"])
    figure(bones, {"mixamo.com": steps}, mesh=False).save(Path("Walk.glb"))
    skeleton = loops()[0]["Walk"].skeleton
    assert len(alone.body.roles.legs) == 4 and len(skeleton.roles.legs) == 2
    fitted = with_legs_of(skeleton, alone).body
    assert [fitted.names[leg.upper] for leg in fitted.roles.legs] == ["thigh.L", "thigh.R"]
    assert with_legs_of(footwork.load("mann").skeleton, alone) is alone


def test_joints_that_slide_in_a_larger_bodys_animation_slide_at_the_characters_size():
    figure(HERO).save(Path("hero.glb"))
    figure(moved(HERO, np.array, 1.5), {"a": placed(motion("Walk"), 0, 1.5)}, mesh=False).save(Path("Walk.glb"))
    clip = loops()[0]["Walk"]
    orb, chest = (clip.poses.positions[:, clip.skeleton.names.index(name), 1] for name in ("orb", "chest"))
    assert np.ptp(orb - chest) == pytest.approx(0.2, abs=0.005)


def test_capture_of_a_character_with_loose_feet_is_read_on_its_true_legs():
    walk = motion("Walk", frames=30.37, cycles=5.4, root_motion=True)
    figure(under_root(HERO, "foot"), {"Patrol": resting({"root": Bone(None, (0, 0, 0))}, count(walk)) | walk}).save(
        Path("hero.glb")
    )
    Path("footwork.toml").write_text("loop = false")
    for clip in (loops()[0]["hero"], prepare_file(Path("hero.glb"))):
        assert [clip.skeleton.names[leg.end] for leg in clip.skeleton.roles.legs] == ["foot.L", "foot.R"]
        assert (clip.labels.gait == Gait.WALK).mean() > 0.9 and clip.skeleton.leg_length == pytest.approx(
            0.83, abs=0.01
        )


@pytest.mark.parametrize("name", ["run", "Take 001"])
def test_a_recording_that_repeats_itself_is_labelled_and_converted_whole(name):
    figure(HERO, {name: held(motion("Walk", cycles=5.4, root_motion=True), 30, 30)}).save(Path(f"{name}.glb"))
    clip = prepare_file(Path(f"{name}.glb"))
    assert np.ptp(clip.poses.positions[:, 0, 2]) == pytest.approx(5.4 * 32 / 30 * 1.1, rel=0.03)


def test_a_line_end_in_a_name_breaks_no_line(capsys):
    figure(HERO, {"Walk": motion("Walk"), "Yoga": motion("Walk", cycles=0.5)}).save(Path("a\nb.glb"))
    for command in (
        ["preprocess", ".", "-o", "c\nb.h5"],
        ["inspect", "c\nb.h5"],
        ["export", "a\nb.glb", "-o", "d\nb.toml"],
    ):
        main(command)
        printed = "".join(capsys.readouterr())
        assert "\\nb" in printed and "\nb." not in printed and "\nb/" not in printed and "\nb:" not in printed


@pytest.mark.parametrize(
    ("name", "wanted"),
    [("deer", "stand walk gallop"), ("triceratops", "stand walk gallop"), ("platformer", "stand walk run")],
)
def test_a_real_pack_on_one_timeline(shared, name, wanted):
    scene = read_scene(find_sources([shared / f"characters/{name}.glb"])[0])
    poses = Pose(
        *(np.concatenate([getattr(clip.poses, part) for clip in scene.clips]) for part in ("positions", "rotations"))
    )
    pack = find_pack([replace(scene, clips=[replace(scene.clips[0], take="Take 001", poses=poses)])])
    assert list(gaits({clip.name: clip for clip in pack.loops}).values()) == wanted.split()
