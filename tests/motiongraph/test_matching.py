from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.distance import cdist

import footwork
from character.command import BY_SPEED, Command
from character.drivers import random_stick, record
from character.world import World
from footwork.cli import main
from mocap.clip import Gait
from mocap.legs import Legs
from motiongraph.matching.controller import MatchingController
from motiongraph.matching.database import build_database, write_database
from motiongraph.matching.search import Search

FIXTURE = Path(__file__).parents[1] / "fixtures/matching-database-1.h5"


@pytest.fixture(scope="module")
def database(walker_set):
    return build_database(walker_set, seed=0, takes=64)


@pytest.mark.parametrize("gait", [BY_SPEED, Gait.WALK, Gait.RUN])
def test_the_search_finds_what_brute_force_finds(database, gait):
    search, rng = Search(database), np.random.default_rng(0)
    wishes, poses = rng.integers(len(database.room), size=(2, 200))
    queries = search.queries(database.controls[wishes].astype("f4"), poses)
    distances, frames = search.nearest(queries, gait)
    everything = cdist(queries, search.features)
    np.testing.assert_allclose(distances, everything[:, search.candidates(gait)].min(axis=1), atol=1e-4)
    np.testing.assert_allclose(distances, everything[np.arange(200), frames], atol=1e-4)
    if gait != BY_SPEED:
        assert set(database.gait[frames].tolist()) <= {gait, Gait.STAND}


@pytest.mark.parametrize(("gait", "flies"), [("walk", False), ("run", True)])
def test_an_asked_gait_is_kept_at_a_speed_that_suits_both(database, gait, flies):
    controller = MatchingController(database, World(), 1, raw=False)
    heights = Legs(controller.skeleton).soles(record(controller, [Command((0, 2), gait=gait)] * 360))[120:, ..., 1]
    assert ((heights.min(axis=(1, 2, 3)) > 0.01).mean() > 0.1) == flies


def test_random_stick_gives_steps_with_no_pops_and_ends_in_a_stand(database):
    controller = MatchingController(database, World(), 4, raw=False)
    stick = list(islice(random_stick(np.random.default_rng(1), 4, (0.4, 1.3, 3)), 1800))
    points = record(controller, stick + [Command()] * 300).positions
    jolts = np.linalg.norm(np.diff(points, 3, axis=0), axis=-1).max(axis=-1)
    assert np.percentile(jolts, 99) < 0.03 and jolts.max() < 0.12
    toes = points[:, :, [leg.chain[-1] for leg in controller.skeleton.roles.legs]]
    speeds = 60 * np.linalg.norm(np.diff(toes, axis=0, prepend=toes[:1]), axis=-1).reshape(-1, 60, 4, 2)
    travel = np.linalg.norm(np.diff(points[::60, :, 0], axis=0), axis=-1)
    assert (speeds[:-1].min(axis=1).max(axis=-1) < 0.4 * travel)[travel > 0.4].mean() > 0.95  # every foot comes to rest
    assert speeds[-2:].max() < 0.02


def test_the_command_makes_a_controller_like_the_others(walker_file, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("motiongraph.matching.database.TAKES", 8)
    assert main(["train", "matching", str(walker_file), "-o", str(tmp_path / "m.h5")]) == 0
    crowd = footwork.load(tmp_path / "m.h5", count=2, terrain="hills")
    record(crowd, [Command([(0, 1.2), (1.2, 0)])] * 240)
    np.testing.assert_allclose(crowd.position, [[0, 4.35], [4.35, 0]], atol=0.1)
    assert main(["inspect", str(tmp_path / "m.h5")]) == 0
    assert "matching database" in capsys.readouterr().out


def test_the_first_format_still_opens():
    controller = footwork.load(FIXTURE)
    assert np.isfinite(record(controller, [Command((0, 1))] * 120).positions).all()
    assert controller.position[0, 1] > 1


@pytest.mark.parametrize("part", ["room", "outputs", "manner", "gait"])
def test_a_part_that_is_cut_short_is_called_damaged(database, tmp_path, part):
    write_database(replace(database, **{part: getattr(database, part)[:-5]}), tmp_path / "m.h5")
    with pytest.raises(footwork.FootworkError, match="damaged"):
        footwork.load(tmp_path / "m.h5")
