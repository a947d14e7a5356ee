"""The public functions, against the commands and against the files that come out."""

import inspect
import re
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import footwork
from footwork import Command, FootworkError, methods
from footwork.cli import main
from tests.folders import ROOT
from tests.rigs import RIGS
from tests.walker import WALK, write_folder, write_walker

PAGE = (ROOT / "docs/reference/api.md").read_text("utf-8")
GOING = [Command((0, 1.3))] * 150


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_walker(Path("rig.bvh"), WALK, rig=RIGS["unreal"], unit=0.0254, rest="A")
    Path("go.csv").write_text("time,vx,vz\n0,0,1.3\n2.5,0,0\n")


def steps_in(names, points):
    lead = points[:, names.index("foot_l"), 2] - points[:, names.index("foot_r"), 2]
    return (np.diff(np.sign(lead)) != 0).sum()


def test_the_page_names_all_that_is_public_and_every_argument():
    for name in footwork.__all__:
        assert f"`{name}" in PAGE or f"footwork.{name}" in PAGE
        if inspect.isfunction(function := getattr(footwork, name)):
            assert set(function.__annotations__) == {*inspect.signature(function).parameters, "return"}
            section = PAGE.split(f"## `{name}`")[1].split("\n## ")[0]
            assert all(argument in section for argument in inspect.signature(function).parameters), name
    assert (Path(footwork.__file__).parent / "py.typed").is_file()


def test_the_pages_pipeline_runs_as_written(budget):
    write_folder(Path("clips"))
    footwork.write_clip(footwork.read_clip("rig.bvh"), "character.glb")
    (code,) = (block for block in re.findall(r"```python\n(.*?)```", PAGE, re.S) if "train(" in block)
    budget["seconds"] = 1.0  # for each update
    exec(code, {})
    clip = footwork.read_clip("walk.glb")
    assert steps_in(clip.skeleton.names, clip.poses.positions) >= 4


@pytest.mark.parametrize(("suffix", "scale"), [(".bvh", 1), (".glb", 0.0254)])
def test_a_clip_comes_back_from_the_file_that_it_was_written_to(suffix, scale):
    clip = footwork.read_clip("rig.bvh")
    footwork.write_clip(clip, f"copy{suffix}")
    copy = footwork.read_clip(f"copy{suffix}")
    own = [copy.skeleton.names.index(name) for name in clip.skeleton.names]
    assert copy.fps == pytest.approx(clip.fps, rel=1e-4)
    np.testing.assert_allclose(copy.poses.positions[:, own], clip.poses.positions * scale, atol=0.02 * scale)


def test_poses_on_a_rig_are_of_its_own_joints_and_bones():
    source, hero = footwork.read_clip("rig.bvh").skeleton, footwork.load("mann", 2, rig="rig.bvh")
    assert (hero.skeleton.names, hero.skeleton.parents.tolist()) == (source.names, source.parents.tolist())
    poses = [hero.step(command) for command in GOING]
    assert steps_in(source.names, np.array([pose.positions[1] for pose in poses])) >= 3
    # Each bone is the file's, in metres, turned by its parent's rotation.
    (positions, rotations), pelvis = (poses[-1].positions[1], poses[-1].rotations[1]), source.names.index("pelvis")
    below = np.flatnonzero(source.ancestry[:, pelvis])[1:]
    bones = Rotation.from_quat(rotations[source.parents[below]]).apply(0.0254 * source.offsets[below])
    np.testing.assert_allclose(positions[below] - positions[source.parents[below]], bones, atol=1e-3)
    np.testing.assert_allclose(positions[0], [hero.position[1, 0], 0, hero.position[1, 1]], atol=1e-5)


@pytest.mark.parametrize("rig", [None, "rig.bvh"])
def test_written_motion_is_what_run_writes(rig):
    hero = footwork.load("mann", rig=rig, terrain="hills")
    poses = [hero.step(command) for command in GOING]
    footwork.write_motion(hero, poses, "ours.npz")
    assert (
        main(
            ["run", "mann", "--commands", "go.csv", "--terrain", "hills", "-o", "run.npz", *["--rig", rig] * bool(rig)]
        )
        == 0
    )
    with np.load("ours.npz") as ours, np.load("run.npz") as theirs:
        assert tuple(ours["names"]) == hero.skeleton.names
        np.testing.assert_allclose(ours["positions"], theirs["positions"], atol=1e-5)
        body = hero.skeleton.ancestry[:, hero.skeleton.names.index("pelvis") if rig else 0] > 0
        np.testing.assert_allclose(ours["positions"][:, body], [pose.positions[0, body] for pose in poses], atol=1e-5)


def test_a_crowd_is_written_as_one():
    crowd = footwork.load("pfnn", 3, rig="rig.bvh")
    footwork.write_motion(crowd, [crowd.step(Command([(0, 1), (1, 0), (0, 0)])) for _ in range(90)], "crowd.bvh")
    ends = [footwork.read_clip(f"crowd_{number}.bvh").poses.positions[-1, 1, ::2] / 100 for number in range(3)]
    np.testing.assert_allclose(ends, crowd.position, atol=0.1)


def test_a_rigged_controller_offers_what_the_inner_one_does():
    def offered(controller):
        return {name for name in ("shove", "throw_ball", "workings") if hasattr(controller, name)}

    assert offered(footwork.load("mann", rig="rig.bvh")) == {"workings"}
    pair = footwork.load("physics", 2, rig="rig.bvh")
    assert offered(pair) == {"shove", "throw_ball", "workings"}
    pair.shove([(0, 0), (900, 0)])
    pose = [pair.step(Command()) for _ in range(60)][-1]
    assert abs(pose.positions[0, 1, 0]) < 0.1 and pose.positions[1, 1, 0] > 0.4
    assert np.abs(pair.workings().raw.positions - pose.positions[0]).max() < 0.2


def test_clips_train_as_their_data_set_does(capsys):
    write_folder(Path("clips"))
    data = footwork.preprocess("clips", "set.h5", report="report.html")
    assert "walk" in capsys.readouterr().out and "Coverage" in Path("report.html").read_text()
    poses = []
    for source in (data, "clips"):
        hero = footwork.load(footwork.train("graph", source, "graph.h5"))
        poses.append([hero.step(command) for command in GOING][-1].positions)
    assert poses[0][0, 0, 2] > 2
    np.testing.assert_allclose(*poses, atol=1e-3)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: footwork.train("lstm", "rig.bvh", "out.h5"), "choose from pfnn, mann, matching, graph, physics"),
        (lambda: footwork.train("mann", "rig.bvh", "out.h5", 0), "minutes must be a number above zero"),
        (lambda: footwork.train("mann", "rig.bvh", "out.h5", seed=-1), "seed must be"),
        (lambda: footwork.train("mann", "rig.bvh", "out.h5", hidden=0), "hidden must be a whole number above zero"),
        (lambda: footwork.train("mann", "rig.bvh", "out.h5", hiden=8), "unknown option 'hiden'"),
        (lambda: footwork.train("matching", "rig.bvh", "out.h5", experts=8), "is for pfnn and mann"),
        (lambda: footwork.train("physics", "rig.bvh", "out.h5", without="legs"), "random-starts or early-termination"),
        (lambda: footwork.train("mann", "none.h5", "out.h5"), "none.h5: no such file"),
        (lambda: footwork.train("mann", footwork.read_clip("rig.bvh"), "out.h5"), "path of a file or a folder"),
        (lambda: footwork.preprocess([], "out.h5"), "path of a file or a folder"),
        (lambda: footwork.read_clip("none.bvh"), "none.bvh: no such file"),
        (lambda: footwork.write_clip(footwork.read_clip("rig.bvh"), "out.fbx"), "choose from .bvh, .glb, .npz"),
        (lambda: footwork.load("rig.bvh"), "rig.bvh: is a clip, not a controller"),
        (lambda: footwork.load("mann", precomputed=True), "precomputed is for pfnn, not for mann"),
        (lambda: footwork.load("dog", rig="rig.bvh"), "rig.bvh: the rig goes on 2 legs"),
        (lambda: footwork.load("mann", rig="rig.bvh").step(Command("fast")), "needs a velocity"),
        (lambda: footwork.write_motion(footwork.load("mann"), [], "out.bvh"), "out.bvh: needs a list of one or more"),
        (lambda: footwork.write_motion(footwork.load("mann"), [footwork.load("dog").step(Command())], "out.bvh"), "22"),
    ],
)
def test_bad_arguments_get_one_line_and_change_no_file(call, cause):
    before = {file: file.read_bytes() for file in Path().iterdir()}
    with pytest.raises(FootworkError, match=re.escape(cause)) as caught:
        call()
    assert "\n" not in str(caught.value) and {file: file.read_bytes() for file in Path().iterdir()} == before


def test_a_method_is_one_folder_and_one_row(walker_file, monkeypatch, capsys):
    """The method in docs/architecture.md, as it is written there."""
    module, row = re.findall(r"```py\n(.*?)```", (ROOT / "docs/architecture.md").read_text("utf-8"), re.S)
    Path("replay").mkdir()
    Path("replay/method.py").write_text(module)
    monkeypatch.syspath_prepend(Path.cwd())
    monkeypatch.setitem(methods.METHODS, "replay", eval(row, vars(methods)))
    assert main(["train", "replay", str(walker_file), "-o", "replay.h5"]) == 0
    assert main(["inspect", "replay.h5"]) == 0 and "kind: replay" in capsys.readouterr().out
    assert main(["run", "replay.h5", "--commands", "go.csv", "--rig", "rig.bvh", "-o", "out.bvh"]) == 0
    assert len(footwork.read_clip("out.bvh")) == 150
