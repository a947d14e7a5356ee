"""What training is shown."""

from dataclasses import fields

import numpy as np
import pytest

from footwork.methods import gates
from locomotion.analysis.frames import FrameTable
from locomotion.augmentation.preparation import prepare_augmentation
from locomotion.augmentation.samples import as_recorded
from locomotion.augmentation.terrain_fitting import fit_ground
from locomotion.command import Command, unpack
from locomotion.neural.controller import NeuralController
from locomotion.neural.model import Model
from locomotion.neural.training.network import fit_normalizer
from locomotion.step.character import SETTLING_TICKS
from locomotion.step.features import AT_REST
from locomotion.trajectory import FutureTrajectory, Trajectory
from locomotion.world.ground import World
from locomotion.world.terrain import load_terrain
from mocap.clip import Gait
from mocap.dataset.pipeline import preprocess

COMMANDS = [Command()] * 40 + [Command((0.4, 1.1))] * 150 + [Command((2.6, 0))] * 120 + [Command((0, 0.4), 1.0)] * 150


@pytest.fixture(scope="module")
def augmentation(walker_set):
    return prepare_augmentation(walker_set, lead_by_side=False)


def synthesised(augmentation, commands, world):
    trajectory = Trajectory(augmentation.encoder.trajectory, 1)
    steps = [trajectory.advance(*unpack(command, 1)) for command in commands]
    future = FutureTrajectory(
        *(np.stack([getattr(step, field.name)[0] for step in steps]) for field in fields(FutureTrajectory))
    )
    return augmentation.take(future, np.zeros(len(commands), bool), world, np.random.default_rng(0))


class Replay:
    """Stands in for a perfect network: gives the samples' outputs in turn, and keeps what it was fed."""

    def __init__(self, samples):
        self.samples, self.fed = samples, []

    def predict(self, inputs, phase):
        self.fed.append(inputs[0].copy())
        return self.samples.outputs[[len(self.fed) - 1]]


def replayed(augmentation, commands, world):
    encoder = augmentation.encoder
    samples = synthesised(augmentation, [Command()] * SETTLING_TICKS + commands, world)
    stand = samples.outputs[0, encoder.feet], 0 * augmentation.postures.idle
    model = Model(gates()["pfnn"], encoder, fit_normalizer(encoder, samples), {}, *stand, {})
    replay = Replay(samples)
    controller = NeuralController(model, world, 1, True, replay)
    soles = np.array([encoder.legs.soles(controller.step(command))[0] for command in commands])
    return samples, np.array(replay.fed), soles, samples.outputs[SETTLING_TICKS:, encoder.contacts] > 0.99


@pytest.mark.parametrize("terrain", ["flat", "hills"])
def test_the_runtime_feeds_a_network_what_training_fed_it(augmentation, terrain):
    samples, fed, _, _ = replayed(augmentation, COMMANDS, load_terrain(terrain))
    trained = np.c_[samples.controls[1:], samples.outputs[:-1, augmentation.encoder.feet]]
    count, moving = augmentation.encoder.control_count, augmentation.encoder.control_columns["moving"]
    going = samples.controls[:-1, moving].max(axis=1) > AT_REST  # at rest the runtime draws the feet to the stand
    np.testing.assert_allclose(fed[1:, :count], trained[:, :count], atol=1e-5)
    np.testing.assert_allclose(fed[1:][going], trained[going], atol=1e-5)
    assert going.mean() > 0.8


def test_a_clip_comes_back_whole_from_its_samples(augmentation, walker_set):
    clip, encoder = walker_set.clips[0], augmentation.encoder
    samples = as_recorded(encoder, augmentation.frames.signs, clip, World())
    root = FrameTable.of(clip).root_motion[: len(samples)]
    poses = encoder.codec.decode(samples.outputs[:, encoder.pose], root[:, :2], root[:, 2], np.zeros(len(samples)))
    np.testing.assert_allclose(poses.positions, clip.poses.positions[:-1], atol=1e-3)


def check_planted(soles, down, world):
    slides = np.linalg.norm(np.diff(soles[..., ::2], axis=0), axis=-1).min(axis=-1)
    assert np.percentile(slides[down[1:] & down[:-1]], 90) < 0.002
    assert np.abs(soles[..., 1].min(axis=-1) - world.height(soles.mean(axis=2)))[down].mean() < 0.006


@pytest.mark.parametrize("terrain", ["flat", "hills"])
def test_synthesised_feet_are_planted_in_the_world(augmentation, terrain):
    _, _, soles, down = replayed(augmentation, COMMANDS, load_terrain(terrain))
    check_planted(soles, down, load_terrain(terrain))


@pytest.mark.parametrize("command", [Command((0, 0.2)), Command((0, 0.5)), Command((0.4, 0), 0.0), Command((0, 3))])
def test_every_foot_of_a_dog_keeps_stepping_at_any_pace(shared, command):
    dog = prepare_augmentation(preprocess([shared / "mocap/dog"])[0], lead_by_side=True)
    _, _, soles, down = replayed(dog, [command] * 400, World())
    landings = (down[100:340] > down[99:339]).sum(axis=0)
    assert landings.min() >= 4 and np.ptp(landings) <= 2
    check_planted(soles, down, World())


def test_a_walker_who_speeds_up_breaks_into_a_run_unless_asked_to_walk(shared):
    actor = prepare_augmentation(preprocess([shared / "mocap/accad/male1"])[0], lead_by_side=True)
    for speed, asked, gait in ((1.9, "", Gait.WALK), (2.5, "", Gait.RUN), (3, "", Gait.RUN), (2.7, "walk", Gait.WALK)):
        commands = [Command((0, 1.5))] * 120 + [Command((0, speed), gait=asked or None)] * 360
        assert (synthesised(actor, commands, World()).gait[240:420] == gait).all(), (speed, asked)


def test_fitted_ground_passes_through_the_footprints():
    frames, contacts = np.arange(120), np.arange(120)[:, None] // 20 % 2 == [0, 1]
    stair = np.stack([(frames + 20 * (1 - leg)) // 40 * 2 + leg for leg in (0, 1)], axis=1)
    feet = np.stack([np.tile([0.1, -0.1], (120, 1)), 0.12 * stair + 0.2 * ~contacts, 0.35 * stair - 1], axis=-1)
    worlds = fit_ground(np.stack([feet, feet], axis=2), contacts, 3, np.random.default_rng(0))
    for world in worlds:
        assert np.abs(world.height(feet) - feet[..., 1])[contacts].max() < 0.02
    assert np.abs(worlds[0].heights - worlds[1].heights).max() > 0.02
