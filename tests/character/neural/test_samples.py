"""What training is shown."""

from dataclasses import fields

import numpy as np
import pytest

from character.command import Command, unpack
from character.neural.capture import root_of
from character.neural.fitting import fit_ground
from character.neural.model import Model
from character.neural.network import find_scaling
from character.neural.repertoire import prepare_rehearsal
from character.neural.runtime import SETTLING_STEPS, NeuralController
from character.neural.samples import as_recorded
from character.terrain import load_terrain
from character.trajectory import Outlook, Trajectory
from character.world import World
from footwork.gates import GATES
from mocap.preprocess import preprocess

COMMANDS = [Command()] * 40 + [Command((0.4, 1.1))] * 150 + [Command((2.6, 0))] * 120 + [Command((0, 0.4), 1.0)] * 150


@pytest.fixture(scope="module")
def rehearsal(walker_set):
    return prepare_rehearsal(walker_set.clips, lead_by_side=False)


def rehearsed(rehearsal, commands, world):
    trajectory = Trajectory(rehearsal.handling, world, 1)
    steps = [trajectory.advance(*unpack(command, 1)) for command in commands]
    outlook = Outlook(*(np.stack([getattr(step, field.name)[0] for step in steps]) for field in fields(Outlook)))
    return rehearsal.take(outlook, np.zeros(len(commands), bool), world, np.random.default_rng(0))


class Replay:
    """Stands in for a perfect network: gives the samples' outputs in turn, and keeps what it was fed."""

    def __init__(self, samples):
        self.samples, self.fed = samples, []

    def predict(self, inputs, phase):
        self.fed.append(inputs[0])
        return self.samples.outputs[[len(self.fed) - 1]]


def replayed(rehearsal, commands, world):
    encoder, samples = rehearsal.capture.encoder, rehearsed(rehearsal, [Command()] * SETTLING_STEPS + commands, world)
    stand = samples.outputs[0, encoder.feet], 0 * rehearsal.postures.idle
    model = Model(GATES["pfnn"], encoder, rehearsal.handling, find_scaling(encoder, samples), {}, *stand, {})
    replay = Replay(samples)
    controller = NeuralController(model, world, 1, True, replay)
    soles = np.array([encoder.legs.soles(controller.step(command))[0] for command in commands])
    return samples, np.array(replay.fed), soles, samples.outputs[SETTLING_STEPS:, encoder.contacts] > 0.99


@pytest.mark.parametrize("terrain", ["flat", "hills"])
def test_the_runtime_feeds_a_network_what_training_fed_it(rehearsal, terrain):
    samples, fed, _, _ = replayed(rehearsal, COMMANDS, load_terrain(terrain))
    trained = np.c_[samples.controls[1:], samples.outputs[:-1, rehearsal.capture.encoder.feet]]
    np.testing.assert_allclose(fed[1:], trained, atol=1e-4)  # at rest the runtime draws the feet to the stand


def test_a_clip_comes_back_whole_from_its_samples(rehearsal, walker_set):
    clip, encoder = walker_set.clips[0], rehearsal.capture.encoder
    samples = as_recorded(rehearsal.capture, clip, World())
    root = root_of(encoder.legs, clip)[: len(samples)]
    poses = encoder.pose(samples.outputs[:, encoder.shape], root[:, :2], root[:, 2], np.zeros(len(samples)))
    np.testing.assert_allclose(poses.positions, clip.poses.positions[:-1], atol=1e-3)


def check_planted(soles, down, world):
    slides = np.linalg.norm(np.diff(soles[..., ::2], axis=0), axis=-1).min(axis=-1)
    assert np.percentile(slides[down[1:] & down[:-1]], 90) < 0.002
    assert np.abs(soles[..., 1].min(axis=-1) - world.height(soles.mean(axis=2)))[down].mean() < 0.006


@pytest.mark.parametrize("terrain", ["flat", "hills"])
def test_rehearsed_feet_are_planted_in_the_world(rehearsal, terrain):
    _, _, soles, down = replayed(rehearsal, COMMANDS, load_terrain(terrain))
    check_planted(soles, down, load_terrain(terrain))


@pytest.mark.parametrize("command", [Command((0, 0.2)), Command((0, 0.5)), Command((0.4, 0), 0.0), Command((0, 3))])
def test_every_foot_of_a_dog_keeps_stepping_at_any_pace(shared, command):
    dog = prepare_rehearsal(preprocess([shared / "mocap/dog"])[0].clips, lead_by_side=True)
    _, _, soles, down = replayed(dog, [command] * 400, World())
    landings = (down[100:340] > down[99:339]).sum(axis=0)
    assert landings.min() >= 4 and np.ptp(landings) <= 2
    check_planted(soles, down, World())


def test_fitted_ground_passes_through_the_footprints():
    frames, contacts = np.arange(120), np.arange(120)[:, None] // 20 % 2 == [0, 1]
    stair = np.stack([(frames + 20 * (1 - leg)) // 40 * 2 + leg for leg in (0, 1)], axis=1)
    feet = np.stack([np.tile([0.1, -0.1], (120, 1)), 0.12 * stair + 0.2 * ~contacts, 0.35 * stair - 1], axis=-1)
    worlds = fit_ground(np.stack([feet, feet], axis=2), contacts, 3, np.random.default_rng(0))
    for world in worlds:
        assert np.abs(world.height(feet) - feet[..., 1])[contacts].max() < 0.02
    assert np.abs(worlds[0].heights - worlds[1].heights).max() > 0.02
