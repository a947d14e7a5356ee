"""`footwork export CONTROLLER -o clips.glb`, measured from the file with an evaluator of the tests' own."""

import io
import json
import shutil
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pytest

import footwork
from footwork.cli import main
from footwork.clips.godot_settings import write_import_settings
from footwork.engines.godot.program import find_godot, run_godot
from locomotion.baking import animation_set
from mocap.formats import read_clip
from mocap.pose import Pose
from tests.rigs import RIGS
from tests.scenes import Played, character
from tests.walker import write_walker

BEARINGS = {"forward": 0, "forward_left": 45, "left": 90, "back_left": 135, "back": 180}
BEARINGS |= {name.replace("left", "right"): -degrees for name, degrees in BEARINGS.items() if "left" in name}
TURNS = [f"turn_{side}_{degrees}" for side in ("left", "right") for degrees in (90, 180)]
OF_A_GAIT = [*BEARINGS, "start", "stop", *TURNS]
CROUCHING = ["crouch_idle", "crouch_walk", "crouch_start", "crouch_stop"]
WHOLE_SET = ["idle", *TURNS, *CROUCHING, "jump", "run_jump", *(f"{g}_{n}" for g in ("walk", "run") for n in OF_A_GAIT)]


@dataclass(frozen=True)
class Animation:
    extras: dict
    root: np.ndarray  # (frames, 4, 4)
    local: np.ndarray  # (frames, joints, 4, 4), from the root
    down: np.ndarray  # (frames, feet), by the contact nodes

    @property
    def points(self):
        return (self.root[:, None] @ self.local)[..., :3, 3]


class Baked:
    def __init__(self, path, source, rig=None):
        with redirect_stdout(out := io.StringIO()), redirect_stderr(errors := io.StringIO()):
            assert main(["export", str(source), "-o", str(path), *["--rig", str(rig)] * bool(rig)]) == 0
        self.path, self.table, self.warnings = path, out.getvalue().splitlines()[1:-3], errors.getvalue().splitlines()
        assert "The node root carries" in out.getvalue()
        body = hero.rig.body if (hero := footwork.load(source, rig=rig)).rig else hero.skeleton
        self.feet = [leg.name for leg in body.roles.legs]
        self.soles = np.array([[leg.end, leg.chain[-1]] for leg in body.roles.legs])
        self.clips = {row.split()[0]: self._read(row.split()[0], body.names) for row in self.table}

    def _read(self, name, joints):
        played = Played(self.path, name)
        root = played.throughout(["root"])
        down = played.throughout([f"contact_{foot}" for foot in self.feet])[..., 1, 3] > 0.5
        return Animation(played.animation["extras"], root[:, 0], np.linalg.inv(root) @ played.throughout(joints), down)

    def chain(self, name):
        """The clip between those that it joins, as a state machine plays them: points, contacts and the two joins."""
        extras, placed, points, down = self.clips[name].extras, np.eye(4), [], []
        for clip in (self.clips[each] for each in (extras.get("from", name), name, extras.get("to", name))):
            points.append(replace(clip, root=placed @ clip.root).points[:-1])
            down.append(clip.down[:-1])
            placed = placed @ clip.root[-1]
        return np.concatenate(points), np.concatenate(down), np.cumsum([len(part) for part in points[:2]])

    def left_out(self, reason):
        (line,) = (line for line in self.warnings if reason in line)
        return line.split("left out ")[1].split(", ")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("baked")


@pytest.fixture(scope="module")
def mann(folder):
    return Baked(folder / "mann.glb", "mann")


@pytest.fixture(scope="module")
def dog(folder):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(animation_set, "DIRECTIONS", {"left": 90, "back": 180})
        patch.setattr(animation_set, "TURNS", {"turn_left_90": 90})
        return Baked(folder / "dog.glb", "dog")


@pytest.fixture(scope="module")
def graph(folder, walker_file):
    """Of a person who only goes forwards, on a rig that has a root joint and an animation named Idle."""
    write_walker(folder / "rig.bvh", [(0.3, 1.3, 0)], rig=RIGS["unreal"])
    rig = character(read_clip(folder / "rig.bvh"), frames=3)
    rig.json["animations"][0]["name"], rig.json["scenes"] = "Idle", [{"nodes": [len(rig.json["nodes"]) - 1]}]
    footwork.train("graph", walker_file, folder / "graph.h5")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(animation_set, "DIRECTIONS", {"left": 90})
        patch.setattr(animation_set, "TURNS", {"turn_right_180": -180})
        baked = Baked(folder / "graph.glb", folder / "graph.h5", rig.save(folder / "rig.glb"))
    # That joint has axes and a unit of its own.
    own = baked.clips["idle_2"].root[0]
    for name, clip in baked.clips.items():
        baked.clips[name] = replace(clip, root=clip.root @ np.linalg.inv(own), local=own @ clip.local)
    return baked


@pytest.fixture(params=["mann", "dog", "graph"])
def baked(request):
    return request.getfixturevalue(request.param)


def test_a_network_gives_the_whole_set(mann):
    assert sorted(mann.clips) == sorted(WHOLE_SET) and not mann.warnings


def test_each_clip_starts_at_the_origin_and_moves_as_its_name_and_extras_say(baked):
    for row, (name, clip) in zip(baked.table, baked.clips.items(), strict=True):
        np.testing.assert_allclose(clip.root[0], np.eye(4), atol=1e-5)
        seconds, (x, _, z) = (len(clip.root) - 1) / 60, clip.root[-1, :3, 3]
        np.testing.assert_allclose(clip.extras["velocity"], np.array([x, z]) / seconds, atol=1e-3)
        assert float(row.split()[2]) == pytest.approx(np.hypot(x, z) / seconds, abs=0.01)
        assert np.abs(clip.points[:, baked.soles[:, 0]].mean(axis=1) - clip.root[:, :3, 3])[:, ::2].max() < 0.6
        assert clip.extras["loop"] == (not any(word in name for word in ("start", "stop", "turn", "jump")))
        if (direction := name.partition("_")[2]) in BEARINGS:
            assert np.cos(np.arctan2(x, z) - np.radians(BEARINGS[direction])) > 0.9999
            assert np.ptp(np.diff(clip.root[:, :3, 3], axis=0), axis=0).max() < 1e-5
        degrees = int(name.split("_")[-1]) * (1 if "left" in name else -1) if "turn" in name else 0
        assert np.degrees(np.unwrap(np.arctan2(*clip.root[:, :3:2, 2].T))[-1]) == pytest.approx(degrees, abs=0.01)
        assert clip.extras.get("turn", 0) == degrees


def test_each_clip_begins_and_ends_on_the_first_pose_of_a_loop(baked):
    for name, clip in baked.clips.items():
        source, target = (baked.clips[clip.extras.get(end, name)] for end in ("from", "to"))
        np.testing.assert_allclose(clip.local[[0, -1]], [source.local[0], target.local[0]], atol=1e-4, err_msg=name)
    ends = [baked.clips[f"walk_{name}"].extras[end] for name in ("start", "stop") for end in ("from", "to")]
    assert [name.removesuffix("_2") for name in ends] == ["idle", "walk_forward", "walk_forward", "idle"]


def test_no_joint_jolts_at_a_join(baked):
    for name in baked.clips:
        points, _, joins = baked.chain(name)
        jolts = np.linalg.norm(np.diff(points, 2, axis=0), axis=-1).max(axis=1)
        assert jolts[joins - 1].max() <= np.delete(jolts, joins - 1).max(), name


def check_steps(baked, name, points, down, joins):
    soles = points[:, baked.soles]
    speeds = np.linalg.norm(np.diff(soles[..., ::2], axis=0), axis=-1).min(axis=-1) * 60
    own, planted = slice(joins[0] - 5, joins[1] + 5), down[1:] & down[:-1]
    assert np.median(speeds[own][planted[own]]) < 0.04 and speeds[own][planted[own]].mean() < 0.1, name
    assert speeds[own].max() > 0.3, name
    for join in joins:  # a foot that is in the middle of its stance there
        assert speeds[join - 1 : join + 1, down[join - 4 : join + 5].all(axis=0)].max(initial=0) < 0.1, name
    assert soles[..., 1].min() > 0, name


def test_planted_feet_stay_put_through_clips_and_joins(baked):
    for name in baked.clips:
        if "idle" not in name and "jump" not in name:
            check_steps(baked, name, *baked.chain(name))


@pytest.mark.parametrize("name", ["walk_forward", "run_start", "turn_left_90"])
def test_a_frozen_pose_would_fail_that(mann, monkeypatch, name):
    frozen = {key: replace(clip, local=mann.clips["idle"].local[:1]) for key, clip in mann.clips.items()}
    monkeypatch.setattr(mann, "clips", frozen)
    with pytest.raises(AssertionError):
        check_steps(mann, name, *mann.chain(name))


def test_every_stride_begins_as_the_right_foot_lands(baked):
    for name, clip in baked.clips.items():
        if clip.extras["loop"] and "idle" not in name:
            downs = [(event["foot"], event["time"]) for event in clip.extras["events"] if event["event"] == "down"]
            assert ("right", 0) in downs and sorted(foot for foot, _ in downs) == sorted(baked.feet), name
            steps = np.linalg.norm(np.diff(clip.points[:, baked.soles[1]], axis=0), axis=-1).min(axis=1)
            assert steps[2:5].mean() < 0.2 * steps[-10:-2].mean(), name


def test_events_take_turns_across_clips_and_agree_with_the_contact_nodes(baked):
    for name, clip in baked.clips.items():
        _, down, (start, stop) = baked.chain(name)
        frames, feet = np.nonzero(down[start:stop] != down[start - 1 : stop - 1])
        changes = [
            (frame, baked.feet[foot], down[start + frame, foot]) for frame, foot in zip(frames, feet, strict=True)
        ]
        events = [(round(e["time"] * 60), e["foot"], e["event"] == "down") for e in clip.extras["events"]]
        assert sorted(events) == sorted(changes), name
        assert (down[stop - 1] == baked.clips[clip.extras.get("to", name)].down[-2]).all(), name


def test_the_loops_of_a_gait_share_one_length_and_a_blend_of_neighbours_keeps_its_feet_planted(baked):
    for gait in ("walk", "run"):
        clips = [
            baked.clips[name] for way in sorted(BEARINGS, key=BEARINGS.get) if (name := f"{gait}_{way}") in baked.clips
        ]
        assert len({len(clip.root) for clip in clips}) == 1
        for first, second in zip(clips, clips[1:] + clips[:1], strict=True):
            soles = (first.points + second.points)[:, baked.soles] / 2
            speeds = np.linalg.norm(np.diff(soles[..., ::2], axis=0), axis=-1).min(axis=-1) * 60
            planted = first.down[1:] & first.down[:-1]
            assert np.median(speeds[planted]) < 0.05 and speeds.max() > 0.5


def test_in_godot_the_loops_loop_keep_their_events_and_blend_without_sliding(mann, tmp_path):
    godot = find_godot() or pytest.skip("needs Godot 4.6 or later")
    for file in (mann.path, mann.path.with_suffix(".glb.import")):
        shutil.copy(file, tmp_path / file.name.replace("mann", "clips"))
    blends = [[f"{gait}_forward", f"{gait}_{way}"] for gait in ("walk", "run") for way in ("forward_right", "left")]
    bones = [footwork.load("mann").skeleton.names[joint] for joint in mann.soles.ravel()]
    (tmp_path / "job.json").write_text(json.dumps({"blends": blends, "bones": bones}))
    (tmp_path / "project.godot").write_text("config_version=5")
    for step in (["--import"], ["-s", Path(__file__).with_name("blend_clips.gd")]):
        run_godot(godot, tmp_path, *step)
    found = json.loads((tmp_path / "found.json").read_text())
    assert {name: bool(mode) for name, mode in found["loops"].items()} == {
        n: c.extras["loop"] for n, c in mann.clips.items()
    }
    left = [event for event in mann.clips["walk_left"].extras["events"] if event["foot"] == "left"]
    assert found["events"]["walk_left"] == {event["event"]: [pytest.approx(event["time"])] for event in left}
    for frames in np.array(found["blends"]):
        soles, down = frames[:, :-2].reshape(-1, 2, 2, 3), frames[:, -2:] > 0.4
        speeds = np.linalg.norm(np.diff(soles[..., ::2], axis=0), axis=-1).min(axis=-1) * 60
        planted = down[1:] & down[:-1]
        assert planted[-60:].mean() > 0.1 and speeds[planted].mean() < 0.15 and speeds[-60:].max() > 1


def test_import_settings_keep_what_the_user_set(tmp_path, capsys):
    path, glb = tmp_path / "clips.glb.import", tmp_path / "clips.glb"
    own = {"animations": {"idle": {"settings/loop_mode": 2}}, "materials": {"é": {"use_external/enabled": True}}}
    path.write_text(f'uid="uid://a"\nanimation/fps=24\n_subresources={json.dumps(own)}\ngltf/naming_version=2\n')
    before, _, after = write_import_settings(glb, ["idle", "walk"]).read_text("utf-8").partition("_subresources=")
    settings = json.loads(after.removesuffix("gltf/naming_version=2\n"))
    assert before == 'uid="uid://a"\nanimation/fps=24\n' and settings["materials"] == own["materials"]
    assert settings["animations"] == {"idle": {"settings/loop_mode": 2}, "walk": {"settings/loop_mode": 1}}
    path.write_text(text := '\n_subresources={"nodes": {"PATH:a": {"retarget/bone_map": Resource("res://a.tres")}}}')
    assert write_import_settings(glb, ["walk"]).read_text() == text and "Loop Mode" in capsys.readouterr().err


def test_runs_crouches_and_jumps_are_what_they_say(mann):
    hips = {name: clip.points[:, 0, 1] for name, clip in mann.clips.items()}
    flights = {name: (~clip.down.any(axis=1)).mean() for name, clip in mann.clips.items()}
    assert max(hips["crouch_idle"].max(), hips["crouch_walk"].max()) < 0.85 * hips["idle"].min()
    assert min(hips["jump"].max(), hips["run_jump"].max()) > hips["idle"].max() + 0.15
    assert flights["walk_forward"] == 0 and flights["run_forward"] > 0.2
    assert [event["event"] for event in mann.clips["jump"].extras["events"]] == ["up", "up", "down", "down"]
    assert mann.clips["run_forward"].extras["velocity"][1] == pytest.approx(2.95, abs=0.03)
    assert mann.clips["run_left"].extras["velocity"][0] == pytest.approx(1.54, abs=0.03)  # 1.82, slowed to one length


def test_what_a_controller_cannot_do_is_left_out_with_a_line(dog, graph):
    assert graph.left_out("with its facing held") == ["walk_left", "run_left"]
    assert graph.left_out("does not jump") == ["jump", "run_jump"]
    assert dog.left_out("only walks") == ["run_left", "run_back"] and "walk_left" not in graph.clips
    for baked in (dog, graph):
        assert baked.left_out("does not crouch") == ["crouch_idle", "crouch_walk"]
        assert not {"run_left", *CROUCHING} & set(baked.clips)
    assert {"walk_left", "walk_back", "run_forward", "run_stop", "turn_left_90", "jump"} <= set(dog.clips)


def test_the_rig_keeps_its_animation_and_its_name(graph):
    assert "idle" not in graph.clips and "numbered: idle_2" in graph.warnings[-1]
    kept, own = Played(graph.path, "Idle"), Played(graph.path.with_name("rig.glb"))
    np.testing.assert_allclose(kept.skinned(2), own.skinned(2), atol=1e-5)


class Altered:
    """The bundled MANN, with its commands or its poses changed."""

    def __init__(self, commands=lambda command: command, frozen=False):
        self._inner, self._commands, self._frozen = footwork.load("mann"), commands, frozen

    def __getattr__(self, name):
        return getattr(self._inner, name) if name[0] != "_" else object.__getattribute__(self, name)

    def step(self, command):
        pose, rest = self._inner.step(self._commands(command)), self.skeleton.rest[None]
        return Pose(rest.positions + np.insert(self.position, 1, 0, axis=1), rest.rotations) if self._frozen else pose


@pytest.fixture
def export(tmp_path, monkeypatch):
    """Of a given controller, forwards only."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(animation_set, "DIRECTIONS", {})
    monkeypatch.setattr(animation_set, "TURNS", {})

    def exported(controller):
        monkeypatch.setattr("footwork.controllers.baking.open_controller", lambda *_, **__: controller)
        controller.rig = None
        return main(["export", "mann", "-o", "out.glb"])

    return exported


def test_a_controllers_own_gait_speeds_are_used(export):
    controller = Altered()
    controller.gait_speeds = {"walk": 0.9, "run": 3.6, "crouch": 0.5, "trot": 2.5}
    assert export(controller) == 0
    for name in ("walk_forward", "run_forward", "crouch_walk", "trot_forward"):
        velocity = Played(Path("out.glb"), name).animation["extras"]["velocity"]
        assert velocity == pytest.approx([0, controller.gait_speeds[name.split("_")[0]]], abs=0.02)


def test_a_fast_walk_is_no_run(export, capsys):
    assert export(Altered(lambda command: footwork.Command(np.clip(command.velocity, -1.7, 1.7), 0, "walk"))) == 0
    assert "does not run; left out run_*" in capsys.readouterr().err
    names = [animation["name"] for animation in Played(Path("out.glb"), "idle").json["animations"]]
    assert names == ["idle", "walk_forward", "walk_start", "walk_stop"]


def test_a_statue_is_refused_and_the_old_file_stays(export, capsys):
    Path("out.glb").write_text("old")
    assert export(Altered(frozen=True)) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert "neither walks nor runs" in line and Path("out.glb").read_text() == "old"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("physics -o out.glb", "`footwork run` writes motion"),
        ("mann -o out.glb --strides 2", "--strides is for a creature's loop"),
        ("mann -o out.bvh", "choose from .onnx, .glb, .footwork, .bytes, .html"),
        ("mann -o out.glb --rig gone.glb", "gone.glb: no such file"),
    ],
)
def test_what_cannot_be_baked_gets_one_line(tmp_path, monkeypatch, capsys, arguments, cause):
    monkeypatch.chdir(tmp_path)
    assert main(["export", *arguments.split()]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line and not list(tmp_path.iterdir())
