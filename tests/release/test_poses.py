"""Stored files and bundled controllers move as they did when they were released."""

import numpy as np
import pytest

from tests.folders import FIXTURES
from tests.release.motions import MOTIONS, STEPS, STOP, WHOLE, driven

# Which of a creature's many capsules touch the ground first can hang on rounding, and it has no feedback to mend that.
CREATURES = [name for name in MOTIONS if name.startswith(("creature", "runs", "evolved"))]
STILL = ["species-1", "habitat-1"]
TOLERANCE = 2e-4  # metres, and the parts of a quaternion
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
    assert fixtures <= MOTIONS.keys() <= recorded.keys()


def test_version_2_of_the_same_model_gives_the_same_poses(recorded, tmp_path):
    found = driven(FIXTURES / "model-2.h5", WHOLE, tmp_path, np.asarray)
    np.testing.assert_allclose(found, recorded["model-1"], rtol=0, atol=TOLERANCE)


@pytest.mark.parametrize("nudge", [np.asarray, rounding])
@pytest.mark.parametrize("name", ["matching-database-2", "graph-2"])
def test_version_2_gives_the_poses_that_it_gave_when_it_was_made(tmp_path, name, nudge):
    with np.load(FIXTURES / "poses-2.npz") as file:
        wanted = file[name]
    found = driven(FIXTURES / f"{name}.h5", STEPS + STOP, tmp_path, nudge)
    np.testing.assert_allclose(found, wanted, rtol=0, atol=TOLERANCE)
    assert miss(frozen(wanted), wanted) > 0.03


@pytest.mark.parametrize("nudge", [np.asarray, rounding])
@pytest.mark.parametrize("name", MOTIONS)
def test_it_gives_the_released_poses(recorded, tmp_path, name, nudge):
    found, wanted = MOTIONS[name](tmp_path, nudge), recorded[name]
    if name in CREATURES:
        assert miss(found, wanted) < CREATURE_SHARE * miss(frozen(wanted), wanted)
    else:
        np.testing.assert_allclose(found, wanted, rtol=0, atol=TOLERANCE)
        assert name in STILL or miss(frozen(wanted), wanted) > 10 * TOLERANCE
