"""Stored files and bundled controllers open, and move much as they did when they were released."""

import numpy as np
import pytest

import footwork
from footwork import Command
from locomotion.drivers.scripts import record
from mocap.rig.kinematics.legs import Legs
from tests.folders import FIXTURES
from tests.release.motions import EVERY, MOTIONS, WHOLE, driven

# Which of a creature's many capsules touch the ground first can hang on rounding, and it has no feedback to mend that.
CREATURES = [name for name in MOTIONS if name.startswith(("creature", "runs", "evolved"))]
LOCKED = [name for name in MOTIONS if name.startswith(("model", "pfnn", "mann", "dog", "style"))]
STILL = ["species-1", "habitat-1"]
TOLERANCE = 2e-4  # metres, and the parts of a quaternion
LOCKED_SHARE = 0.1  # of a frozen pose's miss, for those whose foot lock is today's
UNTIL_THE_JUMP = 280 // EVERY  # which no longer waits for a footfall
CREATURE_SHARE = 0.25  # of a frozen pose's miss; rounding alone can give the monster 0.13


@pytest.fixture(scope="module")
def recorded():
    with np.load(FIXTURES / "poses-1.npz") as file:
        return dict(file)


def rounding(values):
    return np.asarray(values) * (1 + 1e-6 * np.random.default_rng(0).standard_normal(np.shape(values)))


def frozen(poses):
    """The first pose, carried along by the hips."""
    return poses[:1, :, :3] - poses[:1, :1, :3] + poses[:, :1, :3]


def miss(found, wanted):
    return np.linalg.norm(found[..., :3] - wanted[..., :3], axis=-1).mean()


def test_every_version_1_fixture_with_a_body_is_held(recorded):
    """A policy's poses hang on the simulation, so tests/physanim asks only that it moves well."""
    fixtures = {file.stem for file in FIXTURES.glob("*-1.*")} - {"poses-1", "job-1", "runtime-1", "policy-1"}
    fixtures -= {"graph-1", "matching-database-1"}  # their searches are today's, and `test_a_search` has them
    assert fixtures <= MOTIONS.keys() <= recorded.keys()


@pytest.mark.parametrize("version", [2, 3])
def test_later_versions_of_the_same_model_give_the_same_poses(tmp_path, version):
    first, later = (driven(FIXTURES / f"model-{each}.h5", WHOLE, tmp_path, np.asarray) for each in (1, version))
    np.testing.assert_allclose(later, first, rtol=0, atol=TOLERANCE)


@pytest.mark.parametrize("name", ["graph-1", "graph-2", *(f"matching-database-{version}" for version in (1, 2, 3))])
def test_a_search_of_any_version_walks_where_it_is_sent_on_planted_feet_and_stops(name):
    hero = footwork.load(FIXTURES / f"{name}.h5")
    velocities = np.array([(0.13, 1.21), (1.07, 0.33), (0, 0)])
    poses = record(hero, map(Command, np.repeat(velocities, 240, axis=0)))[:, 0]
    hips, soles = poses.positions[:, 0, ::2], Legs(hero.skeleton).soles(poses)
    travel = [hips[stop] - hips[stop - 120] for stop in (240, 480)]
    np.testing.assert_allclose(travel, 2 * velocities[:2], atol=0.35)
    stillest = 60 * np.linalg.norm(np.diff(soles[120:480], axis=0), axis=-1).min(axis=(1, 2))
    # That fixture holds four seconds, none at a walking pace, and its feet slid as much when it was made.
    assert np.percentile(stillest, 80) < 0.1 or name == "matching-database-1"
    assert np.ptp(soles[120:480, :, 1, 1], axis=0).min() > 0.01
    assert np.ptp(hips[-30:], axis=0).max() < 0.03


@pytest.mark.parametrize("nudge", [np.asarray, rounding])
@pytest.mark.parametrize("name", MOTIONS)
def test_it_gives_the_released_poses(recorded, tmp_path, name, nudge):
    found, wanted = MOTIONS[name](tmp_path, nudge), recorded[name]
    if name in LOCKED:
        found, wanted = found[:UNTIL_THE_JUMP], wanted[:UNTIL_THE_JUMP]
    if name.startswith("dog"):  # its tail now swings, which test_springs.py holds to the capture
        kept = ["Tail" not in joint for joint in footwork.load(FIXTURES / "bundled-1/dog.h5").skeleton.names]
        found, wanted = found[:, kept], wanted[:, kept]
    if name in CREATURES + LOCKED:
        assert miss(found, wanted) < (CREATURE_SHARE if name in CREATURES else LOCKED_SHARE) * miss(
            frozen(wanted), wanted
        )
    else:
        np.testing.assert_allclose(found, wanted, rtol=0, atol=TOLERANCE)
        assert name in STILL or miss(frozen(wanted), wanted) > 10 * TOLERANCE


@pytest.mark.parametrize("name", ["pfnn", "mann", "dog"])
@pytest.mark.parametrize("frames", [90, 97, 104])
def test_a_version_1_network_jumps_from_any_point_of_a_step_and_runs_on(name, frames):
    hero, running = footwork.load(FIXTURES / f"bundled-1/{name}.h5"), Command((0, 2.4))
    poses = record(hero, [running] * frames + [Command((0, 2.4), gait="jump")] + [running] * 180)[frames:, 0]
    soles = Legs(hero.skeleton).soles(poses)
    assert soles[:80, ..., 1].min(axis=(1, 2)).max() > 0.15 * hero.skeleton.leg_length
    assert 60 * np.linalg.norm(np.diff(soles[-60:], axis=0), axis=-1).min(axis=(0, 2)).max() < 0.3
