from dataclasses import replace
from itertools import islice

import h5py
import numpy as np
import pytest
from scipy.spatial.distance import cdist

import footwork
from footwork.cli import main
from locomotion.command import BY_SPEED, Command
from locomotion.drivers.scripts import record
from locomotion.drivers.stick import random_stick
from locomotion.world.ground import World
from mocap.clip import Gait
from mocap.dataset.pipeline import preprocess
from mocap.rig.kinematics.legs import Legs
from motionmatching.controller import MatchingController
from motionmatching.database import build_database, read_database, write_database
from motionmatching.search import Search
from tests.walker import WALK, write_folder, write_walker


@pytest.fixture(scope="module")
def database(walker_set):
    return build_database(walker_set, seed=0, takes=64)


@pytest.mark.parametrize("gait", [BY_SPEED, Gait.WALK, Gait.RUN])
def test_the_search_finds_what_brute_force_finds(database, gait):
    search, rng = Search(database), np.random.default_rng(0)
    wanted, poses = rng.integers(len(database.room), size=(2, 200))
    queries = search.queries(database.controls[wanted].astype("f4"), poses)
    distances, frames = search.nearest(queries, gait)
    everything = cdist(queries, search.features_of(np.arange(len(database.room)), gait))
    np.testing.assert_allclose(distances, everything[:, search.candidates(gait)].min(axis=1), atol=1e-4)
    np.testing.assert_allclose(distances, everything[np.arange(200), frames], atol=1e-4)
    if gait != BY_SPEED:
        assert set(database.gait[frames].tolist()) <= {gait, Gait.STAND}


@pytest.mark.parametrize(("gait", "flies"), [("walk", False), ("run", True)])
def test_an_asked_gait_is_kept_at_a_speed_that_suits_both(database, gait, flies):
    controller = MatchingController(database, World(), 1, raw=False)
    heights = Legs(controller.skeleton).soles(record(controller, [Command((0, 2), gait=gait)] * 360))[120:, ..., 1]
    assert ((heights.min(axis=(1, 2, 3)) > 0.01).mean() > 0.1) == flies


def test_a_steady_run_is_not_pieced_together_from_turns_where_runs_are_the_unusual_frames(database):
    style = database.style.copy()
    style[database.gait == Gait.RUN, -1] += 8
    controller = MatchingController(replace(database, style=style), World(), 3, raw=False)
    leans, played = np.hypot(*database.encoder.lean(database.controls).T), []
    for _ in range(480):
        controller.step(Command([(0, 2.7), (0, 3), (0, 3.3)]))
        played.append(controller._frames.copy())
    assert (database.gait[played[180:]] == Gait.RUN).all() and leans[played[180:]].mean() < 0.03


def test_random_stick_gives_steps_with_no_pops_and_ends_in_a_stand(database):
    controller = MatchingController(database, World(), 4, raw=False)
    stick = list(islice(random_stick(np.random.default_rng(1), 4, (0.4, 1.3, 3)), 1800))
    points = record(controller, stick + [Command()] * 300).positions
    jolts = np.linalg.norm(np.diff(points, 3, axis=0), axis=-1).max(axis=-1)
    assert np.percentile(jolts, 99) < 0.03 and jolts.max() < 0.12
    toes = points[:, :, [leg.chain[-1] for leg in controller.skeleton.roles.legs]]
    speeds = 60 * np.linalg.norm(np.diff(toes, axis=0, prepend=toes[:1]), axis=-1).reshape(-1, 60, 4, 2)
    travel = np.linalg.norm(np.diff(points[::60, :, 0], axis=0), axis=-1)
    assert (speeds[:-1].min(axis=1).max(axis=-1) < 0.2 * travel)[travel > 0.4].mean() > 0.98  # every foot comes to rest
    assert speeds[-2:].max() < 0.02


def test_sharp_turns_at_a_run_never_stop_a_swinging_foot_dead(database):
    courses = np.cumsum(np.random.default_rng(0).uniform(1.5, 2 * np.pi - 1.5, (6, 8)), axis=0)
    commands = [Command(3.2 * np.c_[np.sin(course), np.cos(course)]) for course in courses for _ in range(110)]
    controller = MatchingController(database, World(), 8, raw=False)
    ankles = record(controller, commands).positions[:, :, Legs(controller.skeleton).ankles]
    assert np.ptp(ankles[120:, ..., 1], axis=0).min() > 0.15
    assert np.linalg.norm(np.diff(ankles, 3, axis=0), axis=-1).max() < 0.1


def test_the_command_makes_a_controller_like_the_others(walker_file, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("motionmatching.database.TAKES", 8)
    assert main(["train", "matching", str(walker_file), "-o", str(tmp_path / "m.h5")]) == 0
    crowd = footwork.load(tmp_path / "m.h5", count=2, terrain="hills")
    record(crowd, [Command([(0, 1.2), (1.2, 0)])] * 240)
    np.testing.assert_allclose(crowd.position, [[0, 4.35], [4.35, 0]], atol=0.1)
    assert main(["inspect", str(tmp_path / "m.h5")]) == 0
    assert "matching database" in capsys.readouterr().out


@pytest.mark.parametrize("part", ["room", "outputs/spectra", "manner/spectra", "phase/axes", "gait"])
def test_a_part_that_is_cut_short_is_called_damaged(database, tmp_path, part):
    write_database(database, tmp_path / "whole.h5")
    with h5py.File(tmp_path / "whole.h5") as whole, h5py.File(tmp_path / "m.h5", "w") as file:  # with no seal
        file.attrs.update(whole.attrs)
        for name in whole:
            whole.copy(name, file)
        file["frames"][part] = file["frames"].pop(part)[:-1]
    with pytest.raises(footwork.FootworkError, match="damaged"):
        footwork.load(tmp_path / "m.h5")


def test_a_few_slow_walks_give_steps_at_every_speed(shared):
    data, _ = preprocess([shared / f"mocap/cmu/{name}.bvh" for name in ("07_04", "07_05", "08_04")])
    speeds = np.arange(0.15, 0.8, 0.1)
    controller = MatchingController(build_database(data, 0, 48), World(), len(speeds), raw=False)
    soles = Legs(controller.skeleton).soles(record(controller, [Command(np.c_[0 * speeds, speeds])] * 400))[140:]
    slowest = 60 * np.linalg.norm(np.diff(soles, axis=0), axis=-1).min(axis=(2, 3))
    assert (np.median(slowest, axis=0) < 0.2 * speeds).all() and (np.ptp(soles[..., 1], axis=0) > 0.015).all()


def test_the_file_is_small_and_gives_the_poses_back(database, tmp_path):
    write_database(database, tmp_path / "m.h5")
    back, encoder = read_database(tmp_path / "m.h5"), database.encoder
    ours, theirs = (encoder.codec.points(each.outputs[::9, encoder.pose], [0, -1, -5]) for each in (database, back))
    assert np.abs(ours - theirs).max() < 0.006 and back.parameters == database.parameters
    assert (tmp_path / "m.h5").stat().st_size < 40 * len(database.room)


def test_styles_are_picked_and_blended(tmp_path):
    write_folder(tmp_path / "neutral")
    (tmp_path / "zombie").mkdir()
    write_walker(tmp_path / "zombie/walk.bvh", WALK, arms="held out")
    controller = MatchingController(
        build_database(preprocess([tmp_path], folder_styles=True)[0], 0, 32), World(), 3, False
    )
    places = record(controller, [Command((0, 1.3), style=[None, {"zombie": 0.5}, "zombie"])] * 300).positions[150:]
    arms = controller.skeleton.roles.arms
    plain, half, zombie = np.mean([places[:, :, arm.end, 2] - places[:, :, arm.upper, 2] for arm in arms], axis=(0, 1))
    assert plain < 0.3 and zombie > 0.45 and plain + 0.05 < half < zombie - 0.03
