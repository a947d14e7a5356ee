"""Characters lean into what they do, keep their legs apart, and jump at once. The measures here are the test's own."""

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter1d

import footwork
from footwork import Command
from locomotion.augmentation.preparation import prepare_augmentation
from locomotion.drivers.scripts import record
from locomotion.trajectory import Trajectory
from locomotion.world.ground import World
from mocap.dataset.pipeline import preprocess
from motionmatching.controller import MatchingController
from motionmatching.database import build_database
from tests.keyed import IDLE, RUNNING, WALKING, pack

FPS, G = 60, 9.81
REVERSALS = [Command(each) for each in [(0, 0), (1, 3), (-1, -3), (3, -1), (0, 0)] for _ in range(150)]
CIRCLE = [Command((3 * np.sin(turned), 3 * np.cos(turned))) for turned in np.arange(420) * 1.2 / FPS]


@pytest.fixture(scope="module", params=["pfnn", "mann", "matching", "upright capture", "three loops"])
def perform(request, walker_set, tmp_path_factory):
    """From commands to a skeleton and its joints' places: of a controller, or of what a network would be taught."""
    if request.param in ("pfnn", "mann", "matching"):
        if request.param == "matching":
            hero = MatchingController(build_database(walker_set, 0, 128), World(), 1, False)
        else:
            hero = footwork.load(request.param)
        return lambda commands: (hero.reset(), hero.skeleton, record(hero, commands).positions[:, 0])[1:]
    data = walker_set
    if request.param == "three loops":
        takes = {"Idle": IDLE, "Walk": WALKING, "Run": RUNNING}
        data, _ = preprocess([pack(tmp_path_factory.mktemp("pack") / "hero.glb", takes)])
    augmentation = prepare_augmentation(data, lead_by_side=True)

    def synthesise(commands):
        ((future, jump),) = augmentation.roots(commands, 1)
        poses, _ = augmentation.motion(future, augmentation.jump_seconds(jump), World(), np.random.default_rng(0))
        return data.skeleton, poses.positions

    return synthesise


def blurred(series):
    return gaussian_filter1d(series, 10, axis=0, mode="nearest")


def ends(skeleton, places, limbs, joint):
    return places[:, [getattr(limb, joint) for limb in getattr(skeleton.roles, limbs)]]


def middle(skeleton, places):
    return 0.7 * ends(skeleton, places, "legs", "upper").mean(1) + 0.3 * ends(skeleton, places, "arms", "upper").mean(1)


def mass(skeleton, places):
    """(frames, 3). Legs that tuck in a flight move the trunk off its arc, but not this."""
    shares = {"legs": (0.34, 0.15, 0.07), "arms": (0.37, 0.045, 0.025)}
    return sum(
        share * ends(skeleton, places, limbs, joint).mean(1)
        for limbs in shares
        for joint, share in zip(("upper", "lower", "end"), shares[limbs], strict=True)
    )


def needed(skeleton, places):
    """(frames, 2): the tangent of the lean that the acceleration needs."""
    return blurred(np.gradient(np.gradient(middle(skeleton, places)[:, ::2], axis=0), axis=0)) * FPS**2 / G


def share_of(leans, wanted):
    hard = np.linalg.norm(wanted, axis=1) > 0.15
    assert hard.sum() > 60
    return (leans * wanted)[hard].sum() / (wanted * wanted)[hard].sum()


@pytest.mark.parametrize("commands", [REVERSALS, CIRCLE], ids=["reversals", "circle"])
def test_the_body_leans_over_its_planted_feet_as_its_acceleration_needs(perform, commands):
    skeleton, places = perform(commands)
    feet = ends(skeleton, places, "legs", "end")
    still = np.linalg.norm(np.gradient(feet, axis=0), axis=-1, keepdims=True) * FPS < 0.6
    above = middle(skeleton, places)[:, None] - feet
    leans = blurred((above[..., ::2] / above[..., 1:2] * still).sum(axis=1)) / (blurred(1.0 * still.sum(axis=1)) + 1e-6)
    assert 0.65 < share_of(leans, needed(skeleton, places)) < 1.35


def test_the_trunk_banks_by_part_of_the_lean(perform):
    skeleton, places = perform(CIRCLE)
    trunk = (ends(skeleton, places, "arms", "upper") - ends(skeleton, places, "legs", "upper")).mean(axis=1)
    steady = slice(150, 360)
    assert 0.35 < share_of(blurred(trunk[:, ::2] / trunk[:, 1:2])[steady], needed(skeleton, places)[steady]) < 0.9


@pytest.mark.parametrize("name", ["pfnn", "mann"])
@pytest.mark.parametrize("start", [0, 7, 14])
def test_the_shins_pass_each_other_and_not_through(name, start):
    hero = footwork.load(name)
    places = record(hero, REVERSALS[: 300 - start] + REVERSALS[300:]).positions[:, 0]
    knees, ankles = (ends(hero.skeleton, places, "legs", joint) for joint in ("lower", "end"))
    left, right = np.linspace(knees, ankles, 12).transpose(2, 1, 0, 3)
    assert np.ptp(ankles[..., 1]) > 0.2
    assert np.linalg.norm(left[:, :, None] - right[:, None], axis=-1).min() > 0.06


@pytest.mark.parametrize(("speed", "press"), [(0, 120), (1.2, 150), (1.2, 165), (3, 150), (3, 157), (3, 164)])
def test_a_jump_answers_at_any_phase_and_flies_at_g(perform, speed, press):
    going = Command((0, speed))
    skeleton, places = perform([going] * press + [Command((0, speed), gait="jump")] * 2 + [going] * 150)
    feet = ends(skeleton, places, "legs", "end")[..., 1]
    body = middle(skeleton, places)[:, 1]
    top = press + body[press:].argmax()
    flight = np.arange(top - 9, top + 10)
    assert top - press < 0.55 * FPS and (feet[top] - feet.min() > 0.2).all()
    assert -2 * np.polyfit(flight / FPS, mass(skeleton, places)[flight, 1], 2)[0] == pytest.approx(G, rel=0.3)
    assert feet[top + 30 :].min() < feet[:press].min() + 0.02


@pytest.mark.parametrize(("response", "seconds"), [(0.15, (0.2, 0.35)), (None, (0.4, 0.6)), (0.6, (0.9, 1.3))])
def test_the_response_sets_how_soon_a_run_is_under_way(walker_set, response, seconds):
    trajectory = Trajectory(prepare_augmentation(walker_set, True, response).encoder.trajectory, 1)
    ahead = [trajectory.advance(np.array([[0, 3.0]]), np.zeros(1), np.array([-1])).position[0, 1] for _ in range(240)]
    speeds = np.diff(ahead) * FPS
    assert seconds[0] < (speeds > 1.5).argmax() / FPS < seconds[1]
    assert response or np.diff(speeds).max() * FPS < 0.67 * G
