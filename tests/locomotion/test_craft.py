"""What an animator looks for in a person's stride, start and jump. The measures here are the test's own."""

import numpy as np
import pytest

import footwork
from footwork import Command
from locomotion.augmentation.preparation import prepare_augmentation
from locomotion.drivers.scripts import record
from locomotion.world.ground import World
from mocap.dataset.pipeline import preprocess
from tests.keyed import IDLE, RUNNING, WALKING, pack
from tests.walker import WALK, write_folder, write_walker

NETWORKS = ["pfnn", "mann"]
STAND = [Command()] * 130
JUMP = STAND + [Command(gait="jump")] * 2 + STAND


class Body:
    """Joints' places, (frames, sides, 3), of a character that travels along +Z."""

    def __init__(self, skeleton, places):
        legs, arms = skeleton.roles.legs, skeleton.roles.arms
        self.leg_length = skeleton.leg_length
        self.hips, self.knees, self.ankles = (places[:, [getattr(leg, name) for leg in legs]] for name in JOINTS)
        self.shoulders, self.elbows, self.wrists = (places[:, [getattr(arm, name) for arm in arms]] for name in JOINTS)
        self.balls = places[:, [leg.chain[-1] for leg in legs]]
        self.trunk = pitch(self.shoulders.mean(axis=1) - self.hips.mean(axis=1))

    def flight_share(self):
        lowest = np.minimum(
            self.balls[..., 1] - self.balls[..., 1].min(), self.ankles[..., 1] - self.ankles[..., 1].min()
        )
        return (lowest.min(axis=1) > 0.03).mean()


JOINTS = ("upper", "lower", "end")


def pitch(vectors):
    """Degrees from straight up, towards +Z."""
    return np.degrees(np.arctan2(vectors[..., 2], vectors[..., 1]))


def played(name, commands, first=0):
    hero = footwork.load(name)
    return Body(hero.skeleton, record(hero, commands).positions[first:, 0])


def taught(augmentation, commands, first=0):
    ((future, jump),) = augmentation.roots(commands, 1)
    poses, _ = augmentation.motion(future, augmentation.jump_seconds(jump), World(), np.random.default_rng(0))
    return Body(augmentation.encoder.skeleton, poses.positions[first:])


@pytest.fixture(scope="module", params=[*NETWORKS, "capture with no jump", "three loops"])
def perform(request, walker_set, tmp_path_factory):
    if request.param in NETWORKS:
        return lambda commands: played(request.param, commands)
    data = walker_set
    if request.param == "three loops":
        takes = {"Idle": IDLE, "Walk": WALKING, "Run": RUNNING}
        data, _ = preprocess([pack(tmp_path_factory.mktemp("pack") / "hero.glb", takes)])
    augmentation = prepare_augmentation(data, lead_by_side=True)
    return lambda commands: taught(augmentation, commands)


def test_a_jump_on_the_spot_dips_points_its_toes_swings_its_arms_and_lands_where_it_stood(perform, request):
    body = perform(JUMP)
    height, toes = body.hips[..., 1].mean(axis=1), pitch(body.balls - body.ankles).mean(axis=1)
    top, stood = height.argmax(), len(STAND) - 1
    assert height[stood] - height[stood:top].min() > 0.1 * body.leg_length
    assert height[stood] - height[top:].min() > 0.08 * body.leg_length
    assert toes[stood:top].max() - toes[stood] > 25
    assert 15 < np.ptp(body.trunk[stood:]) < 55
    swing = np.ptp((body.wrists - body.shoulders)[stood:, :, 2], axis=0)
    assert swing.max() < 0.05 if "three loops" in request.node.name else swing.min() > 0.12  # props stay as keyed
    assert np.abs(body.balls[-1] - body.balls[stood]).max() < 0.05


def test_a_recorded_jump_gives_its_own_arms(shared):
    """Without it, the arms come from a table of angles."""
    walks = [shared / "mocap/cmu" / name for name in ("16_15.bvh", "16_21.bvh", "16_31.bvh")]
    data = preprocess([*walks, shared / "mocap/cmu/13_39.bvh"])[0]
    (clip,) = (clip for clip in data.originals if clip.name == "13_39")
    bodies = [Body(data.skeleton, clip.poses.positions)]
    bodies += [taught(prepare_augmentation(each, True), JUMP) for each in (data, preprocess(walks)[0])]
    recorded, warped, made = (
        (each.wrists - each.shoulders)[each.hips[:, 0, 1].argmax(), :, 1].mean() for each in bodies
    )
    assert abs(warped - recorded) < 0.04 < abs(made - recorded)


@pytest.mark.parametrize("speed", [1.2, 2.6, 3.8])
def test_a_start_pitches_the_trunk_and_steps_forward(perform, speed):
    body = perform(STAND + [Command((0, speed))] * 150)
    stood = len(STAND) - 1
    feet = (body.balls - body.balls[stood])[stood:, :, 2] / body.leg_length
    hips = (body.hips - body.hips[stood])[stood:, :, 2].mean(axis=1) / body.leg_length
    assert feet.max() > 1 and hips[(feet.max(axis=1) > 0.25).argmax()] < 0.35
    assert feet.min() > -0.08
    assert speed < 2 or body.trunk[stood : stood + 60].max() - body.trunk[stood] > 14


@pytest.mark.parametrize("name", NETWORKS)
@pytest.mark.parametrize("speed", [1.0, 1.45])
def test_a_walk_straightens_its_knees_and_rolls_its_pelvis(name, speed):
    body = played(name, [Command((0, speed))] * 480, 150)
    bends = np.abs(pitch(body.hips - body.knees) - pitch(body.knees - body.ankles))
    across = body.hips[:, 0] - body.hips[:, 1]
    assert np.percentile(bends, 5) < 15 and bends.max() > 50
    assert 6.5 < np.ptp(np.degrees(np.arcsin(across[:, 1] / np.linalg.norm(across, axis=1)))) < 17


@pytest.mark.parametrize("name", NETWORKS)
def test_strides_differ_from_one_to_the_next_and_within_a_crowd_but_not_between_runs(name):
    hero, commands = footwork.load(name, 2), [Command((0, 1.2))] * 700
    hero.reset(np.zeros((2, 2)))
    places = record(hero, commands).positions
    first, second = (Body(hero.skeleton, places[150:, who]) for who in (0, 1))
    swings, lead = pitch(first.shoulders - first.elbows)[:, 0], np.diff(first.knees[..., 2])[:, 0]
    strides = np.flatnonzero((lead[:-1] < 0) & (lead[1:] >= 0))
    means = [part.mean() for part in np.split(swings, strides)[1:-1]]
    assert len(means) > 5 and 0.7 < np.std(means) < 5
    assert 1 < np.std(swings - pitch(second.shoulders - second.elbows)[:, 0]) < 8
    hero.reset(np.zeros((2, 2)))
    np.testing.assert_array_equal(record(hero, commands).positions, places)


@pytest.mark.parametrize("name", NETWORKS)
@pytest.mark.parametrize("speed", [2.9, 4])
def test_every_style_runs_with_a_flight_and_in_its_own_way(name, speed):
    plain, *styled = (
        played(name, [Command((0, speed), style=each)] * 330, 150) for each in (None, "angry", "elated", "rushed")
    )
    for body in styled:
        assert body.flight_share() > 0.6 * plain.flight_share() > 0.1
        assert np.abs((body.wrists - body.hips).mean(axis=0) - (plain.wrists - plain.hips).mean(axis=0)).max() > 0.03


def test_a_style_that_only_walks_borrows_a_run_when_it_needs_one_or_is_asked(tmp_path):
    write_folder(tmp_path / "neutral")
    (tmp_path / "zombie").mkdir()
    write_walker(tmp_path / "zombie/walk.bvh", WALK, arms="held out")
    augmentation = prepare_augmentation(preprocess([tmp_path], folder_styles=True)[0], True)
    for speed, gait, runs in ((1.4, None, False), (2.7, None, True), (2.3, "run", True)):
        ((future, jump),) = augmentation.roots([Command((0, speed), gait=gait, style="zombie")] * 360, 1)
        poses, labels = augmentation.motion(future, augmentation.jump_seconds(jump), World(), np.random.default_rng(0))
        body = Body(augmentation.encoder.skeleton, poses.positions[150:300])
        assert (~labels.contacts[150:300].any(axis=1)).any() == runs
        assert (body.wrists - body.shoulders)[..., 2].mean() > 0.4
