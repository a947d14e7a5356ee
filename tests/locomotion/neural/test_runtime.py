"""The bundled networks, running."""

import shutil
from itertools import islice

import h5py
import numpy as np
import pytest

import footwork
from footwork import Command
from footwork.methods import controller_file
from locomotion.drivers.scripts import record
from locomotion.drivers.stick import random_stick
from mocap.rig.kinematics.legs import Legs

TOUR = [Command((0, 1.3))] * 90 + [Command((2.8, 0))] * 90 + [Command()] * 60


def soles_of(controller, commands):
    return Legs(controller.skeleton).soles(record(controller, commands))


@pytest.mark.parametrize("name", ["pfnn", "mann", "dog"])
@pytest.mark.parametrize("terrain", ["flat", "hills"])
def test_ten_minutes_of_random_stick(name, terrain):
    """One character's ten minutes on the flat, and ten characters' minute on hills."""
    count = 1 if terrain == "flat" else 10
    controller = footwork.load(name, count, terrain=terrain)
    stick = random_stick(np.random.default_rng(3), count, (0.3, 1.2, 1.6, 3.5, 9), ("walk", "run", "crouch", "jump"))
    points = record(controller, islice(stick, 36_000 // count)).positions
    skeleton = controller.skeleton
    assert np.isfinite(points).all()
    bones = np.linalg.norm(points[:, :, 1:] - points[:, :, skeleton.parents[1:]], axis=-1)
    assert np.abs(bones - np.linalg.norm(skeleton.offsets[1:], axis=-1)).max() < 1e-3
    # In each second of travel every foot stops somewhere, which those of a frozen pose cannot.
    seconds = points.reshape(-1, 60, count, len(skeleton), 3)[..., ::2]
    travel = np.linalg.norm(seconds[:, -1, :, 0] - seconds[:, 0, :, 0], axis=-1)
    toes = seconds[:, :, :, [leg.chain[-1] for leg in skeleton.roles.legs]]
    slowest = 60 * np.linalg.norm(np.diff(toes, axis=1), axis=-1).min(axis=1).max(axis=-1)
    assert (travel > 0.4).mean() > 0.4 and (slowest < 0.4 * travel)[travel > 0.4].mean() > 0.99


@pytest.mark.parametrize("name", ["pfnn", "mann", "dog"])
def test_a_stand_is_alive_above_still_feet(name):
    controller = footwork.load(name)
    poses = record(controller, TOUR + [Command()] * 500)[320:]
    speeds = 6000 * np.linalg.norm(np.diff(poses.positions[:, 0], axis=0), axis=-1).mean(axis=0)
    assert speeds.max() > 1 and speeds[Legs(controller.skeleton).ankles].max() < 0.4


@pytest.mark.parametrize("name", ["pfnn", "mann", "dog"])
@pytest.mark.parametrize("command", [Command(facing=2.5), Command((0.5, 0), 0.0), Command((0, -0.6), 0.0)])
def test_turning_on_the_spot_and_strafing_lift_every_foot(name, command):
    assert (soles_of(footwork.load(name), [command] * 180)[:, 0, ..., 1].min(axis=-1).max(axis=0) > 0.015).all()


@pytest.mark.parametrize("name", ["pfnn", "mann"])
@pytest.mark.parametrize("speed", [0, 3])
def test_a_jump_leaves_the_ground_and_a_crouch_is_low(name, speed):
    controller, going = footwork.load(name), [Command((0, speed))] * 120
    heights = soles_of(controller, going + [Command((0, speed), gait="jump")] * 3 + going)[120:, 0, ..., 1]
    assert (heights.min(axis=(1, 2)) > 0.04).reshape(-1, 3).all(axis=1).sum() >= 5 and heights.min(
        axis=(1, 2)
    ).max() > 0.12
    upright = controller.step(Command()).positions[0, 0, 1]
    assert record(controller, [Command((0, speed / 4), gait="crouch")] * 150).positions[-1, 0, 0, 1] < upright - 0.12


@pytest.mark.parametrize(("name", "option"), [("pfnn", {"precomputed": True}), ("mann", {"device": "cpu"})])
def test_other_ways_to_run_the_network_give_the_same_motion(name, option):
    exact, other = (record(footwork.load(name, 2, **more), TOUR).positions for more in ({}, option))
    assert np.abs(exact - other).mean() < 0.003


def test_characters_in_a_batch_do_not_affect_each_other():
    alone = record(footwork.load("mann"), TOUR).positions[:, 0]
    together = record(footwork.load("mann", 3), [Command([c.velocity, (1, 0), (0, -2)]) for c in TOUR]).positions
    np.testing.assert_allclose(together[:, 0], alone, atol=2e-3)


@pytest.mark.parametrize("part", ["weights/bias1", "scaling/input_mean", "idle", "standing_feet"])
@pytest.mark.parametrize("damage", [lambda values: values[:-1], lambda values: values * np.nan, None])
def test_a_damaged_model_gets_one_line(tmp_path, part, damage):
    shutil.copy(controller_file("mann"), path := tmp_path / "model.h5")
    with h5py.File(path, "r+") as file:
        values = file.pop(part)[()]
        if damage:
            file[part] = damage(values)
    with pytest.raises(footwork.FootworkError, match=r"^\S*model\.h5: is damaged[^\n]*$"):
        footwork.load(path)
