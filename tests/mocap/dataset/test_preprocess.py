"""Many files into one data set: unlike bodies, mirror images, and files that cannot be used."""

import os
import re
from dataclasses import replace

import numpy as np
import pytest

from footwork.cli import main
from mocap.base.errors import FootworkError
from mocap.clip import Gait
from mocap.dataset import pipeline as module
from mocap.dataset.pipeline import preprocess
from mocap.dataset.summary import summarise
from tests.walker import RUN, STAND, WALK, write_folder, write_walker

CURVE = [(1, 0, 0), (4, 1.2, 0.5)]
BODIES = {
    "a": {"script": [(8, 1.2, 0)]},
    "small": {"size": 0.8, "thigh": 0.47, "spine": 4, "naming": "meaningless", "rest": "scrambled", "up": "Z"},
    "tall": {"size": 1.15, "thigh": 0.39, "spine": 1, "toes": False, "naming": "unreal", "rest": "A", "unit": 1},
}


@pytest.fixture(scope="module")
def unlike(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unlike")
    truths = {name: write_walker(folder / f"{name}.bvh", **{"script": CURVE} | body) for name, body in BODIES.items()}
    data, skipped = preprocess([folder])
    assert not skipped and [clip.name for clip in data.originals] == list(BODIES)
    return data, truths


def places(clip, truth):
    return {joint: clip.poses.positions[:, clip.skeleton.names.index(name)] for joint, name in truth.names.items()}


def direction(places, start, end):
    return (places[end] - places[start]) / np.linalg.norm(places[end] - places[start], axis=1, keepdims=True)


def test_unlike_bodies_keep_their_motion_on_the_commonest_skeleton(unlike):
    data, truths = unlike
    assert set(data.skeleton.names) == set(truths["a"].names.values())
    for clip in data.originals:
        ours, truth = places(clip, truths["a"]), truths[clip.name]
        scale = 0.85 / truth.leg_length
        np.testing.assert_allclose(ours["left hip"], truth.places["left hip"] * scale, atol=0.03)
        for bone in (("left hip", "left ankle"), ("right shoulder", "right elbow"), ("left elbow", "left wrist")):
            cosines = (direction(ours, *bone) * direction(truth.places, *bone)).sum(axis=1)
            assert cosines.min() > np.cos(np.radians(6))
        thigh = np.linalg.norm(ours["left hip"] - ours["left knee"], axis=1)
        np.testing.assert_allclose(thigh, 0.43, atol=1e-3)


def test_feet_are_planted_again(unlike):
    data, truths = unlike
    for clip in data.clips:
        for foot, side in enumerate(("left", "right")):
            toe, down = places(clip, truths["a"])[f"{side} toe"], clip.labels.contacts[:, foot]
            slides = np.linalg.norm(np.diff(toe[:, ::2], axis=0), axis=1)[down[1:] & down[:-1]]
            assert slides.mean() < 2e-4 and slides.max() < 2e-3
            assert np.median(toe[down, 1]) == pytest.approx(0.02, abs=0.003) and toe[:, 1].min() > 0.015


def test_a_mirror_image_exchanges_left_and_right(unlike):
    data, truths = unlike
    clip, image = data.clips[2:4]
    ours, theirs = places(clip, truths["a"]), places(image, truths["a"])
    for joint in ours:
        twin = re.sub("left|right", lambda side: "right" if side[0] == "left" else "left", joint)
        np.testing.assert_allclose(theirs[twin], ours[joint] * [-1, 1, 1], atol=1e-3)
    assert image.mirrored and (image.labels.contacts == clip.labels.contacts[:, ::-1]).all()
    np.testing.assert_allclose((image.labels.phase - clip.labels.phase) % 1, 0.5, atol=1e-5)


def test_actors_who_differ_only_in_their_legs_are_measured_apart(tmp_path):
    write_walker(tmp_path / "a.bvh", WALK, thigh=0.36)
    truth = write_walker(tmp_path / "b.bvh", WALK, thigh=0.5)
    assert not module.same_body(*(module.read_clip(tmp_path / f"{name}.bvh").skeleton for name in "ab"))
    assert (preprocess([tmp_path])[0].clips[2].labels.contacts == truth.contacts).mean() > 0.95


def test_a_doubled_rate_is_judged_clip_by_clip_and_else_by_the_actor(tmp_path):
    for name, script in {"a": WALK, "b": RUN, "c": STAND}.items():
        write_walker(tmp_path / f"{name}.bvh", script, stated_fps=120)
    write_walker(tmp_path / "d.bvh", [(4, 1.3, 0)], fps=120)
    write_walker(tmp_path / "e.bvh", STAND, fps=100)
    assert [len(clip) for clip in preprocess([tmp_path])[0].originals] == [301, 241, 121, 241, 121]


def test_bad_files_are_skipped_with_their_reasons(tmp_path, capsys):
    truths = write_folder(folder := tmp_path / "clips")
    write_walker(folder / "armless.bvh", STAND, arms=False)
    (folder / "cut.bvh").write_bytes((folder / "jog.bvh").read_bytes()[:700])
    (folder / "empty.bvh").touch()
    (folder / "noise.bvh").write_bytes(np.random.default_rng(0).bytes(3000))
    (folder / "lonely.amc").write_text(":FULLY-SPECIFIED\n1\nroot 0 0 0 0 0 0\n")
    (folder / "scene.fbx").touch()
    (folder / "loop.bvh").symlink_to("loop.bvh")
    (folder / "gone.bvh").symlink_to("nowhere")
    for ignored in ("notes.txt", "._jog.bvh", ".trash/old.bvh", "folder.bvh/notes.txt"):
        (folder / ignored).parent.mkdir(exist_ok=True)
        (folder / ignored).touch()
    assert main(["preprocess", str(folder), str(folder / "jog.bvh"), "-o", str(tmp_path / "set.h5")]) == 0
    summary, skipped = capsys.readouterr().out.split("Skipped: 8\n")
    assert len(skipped.splitlines()) == 8 and re.search(r"armless\.bvh: found no pair of arms", skipped)
    assert summary.startswith("4 clips, 0.52 minutes") and "centimetres, Y up: jog, stroll, tour and 1 more" in summary
    gaits = np.concatenate([truth.gait for truth in truths.values()])
    for gait in ("stand", "walk", "run"):
        minutes = float(re.search(rf"{gait} +([\d.]+) min", summary)[1])
        assert minutes == pytest.approx((gaits == gait).sum() / 30 / 60, abs=0.025)


def test_a_file_of_wild_numbers_does_not_spoil_its_actor(tmp_path):
    write_walker(tmp_path / "fine.bvh", WALK)
    lines = (tmp_path / "fine.bvh").read_text().splitlines()
    np.savetxt(tmp_path / "wild.bvh", np.loadtxt(lines[-301:]) * 1e5, header="\n".join(lines[:-301]), comments="")
    data, (skipped,) = preprocess([tmp_path])
    assert "wild.bvh: its joints leap about" in skipped and data.skeleton.leg_length == pytest.approx(0.85, abs=1e-3)


@pytest.mark.parametrize("stage", ["measure", "finish"])
def test_arithmetic_that_fails_on_one_clip_costs_only_that_clip(tmp_path, monkeypatch, stage):
    def failing(clips, *rest):
        if "odd" in ([clip.name for clip, _ in clips] if stage == "measure" else [clips.name]):
            raise np.linalg.LinAlgError("Singular matrix")
        return real(clips, *rest)

    real = getattr(module, stage)
    monkeypatch.setattr(module, stage, failing)
    for name in ("fine", "odd"):
        write_walker(tmp_path / f"{name}.bvh", STAND)
    data, skipped = preprocess([tmp_path])
    assert [clip.name for clip in data.clips] == ["fine", "fine"] and "odd.bvh: its motion" in skipped[0]
    with pytest.raises(FootworkError, match="Singular"):
        preprocess([tmp_path / "odd.bvh"])


def test_nothing_usable_is_an_error_and_keeps_the_old_file(tmp_path, capsys):
    (output := tmp_path / "set.h5").write_text("old")
    for cause, name in (("holds no .amc or .bvh", "a.txt"), ("a.bvh", "a.bvh"), ("b.bvh", "b.bvh")):
        (tmp_path / name).write_text("junk")
        assert main(["preprocess", str(tmp_path), "-o", str(output)]) == 1
        (line,) = capsys.readouterr().err.splitlines()
        assert cause in line and output.read_text() == "old"


def test_files_of_one_name_stay_apart(tmp_path):
    names = ["one/takes/walk.bvh", "two/takes/walk.bvh"]
    for name in names:
        (tmp_path / name).parent.mkdir(parents=True)
        write_walker(tmp_path / name, STAND)
    assert [clip.name for clip in preprocess([tmp_path])[0].originals] == names


def test_a_set_with_no_steps_says_so_whatever_its_file_is_called(tmp_path, capsys):
    write_walker(tmp_path / os.fsdecode(b"caf\xe9.bvh"), STAND)
    assert main(["preprocess", str(tmp_path), "-o", str(tmp_path / "set.h5")]) == 0
    assert re.match(r"1 clip, .*no walking or running", capsys.readouterr().out, re.DOTALL)


def test_a_dog_among_people_is_skipped(shared, tmp_path):
    write_walker(tmp_path / "person.bvh", [(9, 1.3, 0)])
    data, (skipped,) = preprocess([tmp_path, shared / "mocap/dog/dog_quad_walkrun_007.bvh"])
    assert "goes on 4 legs" in skipped and (data.clips[0].labels.gait == Gait.WALK).all()


@pytest.mark.parametrize("notes", [[], ["its floor was moved"]])
def test_the_summary_heads_a_list_of_assumptions_only_if_it_has_one(unlike, notes):
    data, _ = unlike
    noted = replace(data, clips=[replace(clip, notes=notes) for clip in data.clips])
    summary = summarise(noted, [], 0)
    assert ("Assumed or changed" in summary) == ("its floor was moved: a, small, tall" in summary) == bool(notes)
