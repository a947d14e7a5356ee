"""The bundled tracker performs clips of a generated walker, which it never saw."""

import json
import re
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import footwork
from footwork.cli import main
from footwork.clips.performing import read_tracker
from footwork.controllers.viewing import ViewOptions
from mocap.dataset.prepare import prepare_file
from physanim.humanoid.state import StateEncoder
from physanim.performing import search
from physanim.performing.performance import Performance
from physanim.performing.performers import Performers
from tests.folders import FIXTURES
from tests.walker import UPS, WALK, write_walker

STROLL = [(0.5, 0, 0), (3.5, 1.1, 0.5), (1, 0, 0)]


def convert(source, target, *flags):
    return main(["convert", str(source), str(target), "--physics", "tracker", *map(str, flags)])


def places(path, truth, unit=0.01, up="Y"):
    """(frames, joints, 3) in metres with Y up, in the order of the truth's."""
    clip = footwork.read_clip(path)
    points = clip.poses.positions[:, [clip.skeleton.names.index(name) for name in truth.names.values()]]
    return unit * points @ Rotation.from_euler("xyz", UPS[up], degrees=True).as_matrix()


def about_hips(points):
    return points - points[:, :1]


@pytest.mark.parametrize(
    "spelling",
    [
        {"arms": "waving"},
        {"unit": 0.0254, "up": "Z", "fps": 120, "t_pose": True, "rest": "A", "naming": "unreal", "size": 1.15},
        {"arms": False, "toes": False, "fps": 30, "size": 0.8},
    ],
    ids=["waving", "another exporter's", "no arms"],
)
def test_a_clip_comes_back_on_its_own_skeleton_unit_axes_and_frames(spelling, tmp_path, capsys):
    truth = write_walker(source := tmp_path / "take.bvh", STROLL, **spelling)
    target = tmp_path / "out.bvh"
    assert convert(source, target) == 0
    before, after = map(footwork.read_clip, (source, target))
    assert (after.skeleton.names, len(after)) == (before.skeleton.names, len(before))
    assert after.fps == pytest.approx(before.fps)
    np.testing.assert_allclose(after.skeleton.offsets[1:], before.skeleton.offsets[1:], atol=1e-3)
    ours = places(target, truth, spelling.get("unit", 0.01), spelling.get("up", "Y"))[-len(truth.time) :]
    theirs = np.stack([truth.places[name] for name in truth.names], axis=1)
    error = np.linalg.norm(about_hips(ours) - about_hips(theirs), axis=-1).mean()
    frozen = np.linalg.norm(about_hips(ours[:1]) - about_hips(theirs), axis=-1).mean()
    assert 0.003 < error < 0.05 and error < frozen / 3
    assert np.linalg.norm(ours[-1, 0] - theirs[-1, 0]) < 0.3  # it lags in the abrupt start, and catches up
    said = float(re.search(r"error of ([\d.]+) cm", capsys.readouterr().out)[1])
    assert said == pytest.approx(100 * error, abs=1.5)


def test_an_actor_s_own_posture_comes_back(shared, tmp_path):
    """CMU's skeletons rest far from how their actors stand."""
    source = shared / "mocap/cmu/07_01.bvh"
    assert convert(source, tmp_path / "out.bvh") == 0
    before, after = (footwork.read_clip(each).poses.positions[1:] for each in (source, tmp_path / "out.bvh"))
    assert np.linalg.norm(about_hips(after) - about_hips(before), axis=-1).mean() < 0.013 * np.ptp(before[0, :, 1])


def test_a_performance_goes_on_a_rig(tmp_path):
    write_walker(source := tmp_path / "take.bvh", STROLL)
    truth = write_walker(rig := tmp_path / "rig.bvh", STROLL, naming="mixamo", thigh=0.46)
    assert convert(source, tmp_path / "out.bvh", "--rig", rig) == 0
    ours, theirs = places(tmp_path / "out.bvh", truth), places(rig, truth)
    assert np.linalg.norm(about_hips(ours) - about_hips(theirs), axis=-1).mean() < 0.05
    assert np.linalg.norm(ours[-1, 0] - ours[0, 0]) > 1.7


def test_a_take_that_floats_comes_down(tmp_path):
    def hover(time):
        return np.outer(0.3 * np.sin(np.pi * np.clip((time - 1.5) / 1.5, 0, 1)) ** 2, [0, 1, 0])

    truth = write_walker(source := tmp_path / "take.bvh", [(4.5, 0, 0)], drift=hover, arms="waving")
    assert convert(source, tmp_path / "out.bvh") == 0
    toe, hand = (list(truth.names).index(name) for name in ("left toe", "left wrist"))
    before, after = places(source, truth), places(tmp_path / "out.bvh", truth)
    assert np.ptp(before[:, toe, 1]) > 0.25 and np.ptp(after[:, toe, 1]) < 0.08 and np.ptp(after[:, hand, 1]) > 0.8


def test_where_the_body_falls_it_says_when_and_writes_nothing(tmp_path, refusal):
    """From 2 s on, the whole person leans back like a plank, which no feet could hold."""
    write_walker(source := tmp_path / "take.bvh", [(6, 0, 0)])
    head, motion = source.read_text().split("Frame Time: 0.0166667\n")
    rows = np.loadtxt(motion.splitlines())
    lean = np.radians(45) * np.clip(np.arange(len(rows)) / 60 - 2, 0, 1)
    rows[:, 4] -= np.degrees(lean)
    rows[:, 1:3] = rows[0, 1] * np.c_[np.cos(lean), -np.sin(lean)]
    np.savetxt(source, rows, "%.4f", header=head + "Frame Time: 0.0166667", comments="")
    (target := tmp_path / "out.bvh").write_text("mine")
    line = refusal("convert", source, target, "--physics", "tracker")
    assert 2.3 < float(re.search(r"take.bvh: the simulated body falls at ([\d.]+) s", line)[1]) < 5
    assert target.read_text() == "mine" and len(list(tmp_path.iterdir())) == 2


def test_the_search_carries_a_weak_policy_through_by_physics_alone(tmp_path):
    """Its actions are cut to a fifth. Gravity bounds the acceleration, which a splice of two bodies would break."""
    trained = read_tracker("tracker")
    weights = {name: each * (0.2 if name.endswith("2") else 1) for name, each in trained.policy.weights.items()}
    weak = replace(trained, policy=replace(trained.policy, weights=weights))
    write_walker(tmp_path / "take.bvh", WALK)
    fitted = Performance(trained.body, prepare_file(tmp_path / "take.bvh")).fitted
    alone = Performers(weak, fitted, 1)
    assert any((alone.step(), alone.fallen()[0])[1] for _ in range(150))
    attempt = search.perform(weak, fitted)
    assert attempt.searches and not attempt.fell and len(attempt.coordinates) == len(fitted.heading)
    centre = StateEncoder(trained.body).points(attempt.coordinates)[:, -1]
    accelerations = np.diff(centre, 2, axis=0) * 60**2
    assert accelerations[:, 1].min() > -11 and np.abs(accelerations).max() < 80 and centre[-1, 2] > 4.5


def test_in_the_viewer_it_performs_beside_the_ghost_falls_when_shoved_and_goes_on(tmp_path):
    write_walker(tmp_path / "take.bvh", WALK)
    (entry,) = ViewOptions(physics="tracker").entries(tmp_path / "take.bvh")
    controller = entry.controller

    def played(frames):
        for _ in range(frames):
            ours = controller.step(footwork.Command()).positions[0]
            yield ours, entry.debuggable.workings().raw.positions, controller.signals()["fallen"].item()

    ours, ghost, fallen = map(np.array, zip(*played(90), strict=True))
    assert not entry.steerable and not fallen.any() and ours[-1, 0, 2] - ours[0, 0, 2] > 1.5
    assert np.linalg.norm(about_hips(ours) - about_hips(ghost), axis=-1).mean() < 0.05
    assert (np.abs(np.abs(ours - ghost)[:, 0, 0] - 1.1) < 0.3).all()
    entry.pushable.shove((2000, 0))
    ours, _, fallen = map(np.array, zip(*played(200), strict=True))
    assert ours[:, 0, 1].min() < 0.3 and fallen.any() and not fallen[-1] and ours[-1, 0, 1] > 0.8
    assert np.isfinite([each[0] for each in played(220)]).all()  # past the clip's end


def test_evaluate_counts_the_clips_that_it_never_saw(walker_file, capsys):
    assert main(["evaluate", "tracker", "--data", str(walker_file), "--json"]) == 0
    figures = json.loads(capsys.readouterr().out)[0]["figures"]
    found, alone = figures["unseen clips"], figures["unseen clips, needing no search"]
    assert found["clips"] == 4 and found["success_percent"] >= max(75, alone["success_percent"])
    assert 0.3 < found["joint_error_cm"] < 6


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["convert", "take.bvh", "out.bvh", "--physics", "physics"], "physics: is no general tracker"),
        (["convert", "take.bvh", "out.bvh", "--physics", "pfnn"], "pfnn: is no general tracker"),
        (["convert", "take.bvh", "out.bvh", "--physics", "trakcer"], "trakcer: no such file"),
        (["view", "pfnn", "--physics", "tracker"], "pfnn: is no clip"),
        (["view", "take.bvh", "--physics", "tracker", "--terrain", "hills"], "leave out --terrain"),
        (["view", "tracker"], "cannot be steered"),
        (["evaluate", "tracker"], "give a data set as --data"),
        (["train", "physics", FIXTURES / "data-set-2.h5", "--track", "--hold-out", "x*", "-o", "p.h5"], "no clip like"),
        (
            ["train", "physics", FIXTURES / "data-set-2.h5", "--track", "--hold-out", "*", "-o", "p.h5"],
            "leaves no clip",
        ),
        (["train", "physics", FIXTURES / "data-set-2.h5", "--hold-out", "*", "-o", "p.h5"], "give --track too"),
    ],
)
def test_what_cannot_be_performed_gets_one_line(arguments, cause, tmp_path, monkeypatch, refusal):
    monkeypatch.chdir(tmp_path)
    write_walker(tmp_path / "take.bvh", [(1, 0, 0)])
    assert cause in refusal(*arguments) and len(list(tmp_path.iterdir())) == 1
