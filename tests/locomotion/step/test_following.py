"""Characters on a game's bodies, in Python."""

from copy import deepcopy

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import footwork
from footwork import Body, Command
from tests.courses import RATE, driven, feet, follow, leap, longest, slowest_foot, strides
from tests.folders import FIXTURES

WAYS = [(1, 0), (4, 0), (9, 0), (3.5, np.pi), (3.5, np.pi / 2), (6, -2.3)]  # a speed, and the heading that is held


@pytest.mark.parametrize("name", ["mann", "pfnn", "horse"])
def test_it_stays_on_a_body_with_planted_feet_at_any_speed_and_heading(name):
    speeds, headings = np.array(WAYS[: 5 if name == "horse" else None]).T
    hero = footwork.load(name, len(speeds))
    places = np.stack([driven([(0.3, 0, 0), (1.5, 0, v), (1.5, 0, -v), (1, 0, 0)]) for v in speeds], axis=1)
    positions = follow(hero, [Body(place, headings) for place in places])
    hips, pace = positions[:, :, 0] - places, RATE * np.abs(np.diff(places[..., 2], axis=0))
    middle = positions[:, :, [leg.upper for leg in hero.skeleton.roles.legs]].mean(axis=2) - places
    assert np.linalg.norm(middle[..., ::2] - middle[10, :, ::2], axis=-1).max() < 0.45
    assert (hips[..., 1] > 0.6 * hips[10, :, 1]).all() and feet(hero, positions)[..., 1].min() > -0.03
    slides = slowest_foot(hero, positions)
    assert max(map(longest, ((slides > 0.25 * pace) & (pace > 0.9)).T)) < 0.45
    assert slides[-10:].max() < 0.02


@pytest.mark.parametrize(("speed", "turning"), [(0.02, 0), (0.05, 0), (0.2, 0), (0, 0.3), (0, 0.6)])
def test_a_creeping_or_slowly_turning_body_gets_steps(speed, turning):
    hero, times = footwork.load("mann"), np.arange(round(max(0.3 / speed if speed else 0, 5) * RATE)) / RATE
    positions = follow(hero, [Body((0, 0, speed * time), turning * time) for time in times])[:, 0]
    balls = feet(hero, positions)[:, :, 1]
    moves = np.linalg.norm(np.diff(balls[..., ::2], axis=0), axis=-1)
    raised = (balls[1:, :, 1] - balls[0, :, 1]) > 0.004
    assert ((moves * raised).sum(axis=0) > np.maximum(0.1, 0.6 * moves.sum(axis=0))).all()
    assert np.abs(balls[..., 2].T - speed * times).max() < 0.35


def test_a_stride_that_a_network_lets_die_is_pushed_on():
    """This network's stride all but stops whenever its feet are far apart, as an undertrained one's does."""
    hero = footwork.load("mann")
    predict, record = hero.inner._next_outputs, hero.inner.record
    own = slice(record.outputs.feet, record.outputs.feet + len(record.outputs.standing_feet))

    def stalling(inputs):
        outputs, fed = predict(inputs), inputs[:, record.inputs.controls :]
        if abs(fed[0, 5] - fed[0, 15]) > 0.45:
            outputs[:, own] += 0.98 * (fed - outputs[:, own])
        return outputs

    hero.inner._next_outputs = stalling
    places = driven([(6, 0, 1.3)])
    positions = follow(hero, places)[RATE:, 0]
    assert strides(hero, positions, places[RATE:]).min() >= 3 and longest(slowest_foot(hero, positions) > 0.3) < 0.45


@pytest.mark.parametrize("name", ["mann", "pfnn", "horse"])
def test_it_flies_with_the_body_and_lands_harder_from_higher(name):
    hero, dips = footwork.load(name), []
    for launch, drop in (3, 0), (5, 1), (0, 12):
        hero.reset()
        heights, grounded = leap(launch, drop)
        frames, landings = [], []
        for height, stands in zip(heights, grounded, strict=True):
            frames.append(hero.step(Command(), body=Body((0, height, 0), 0, stands)).positions[0] - [0, height, 0])
            landings.append(hero.signals()["landing"].item())
        own = np.array(frames)
        lowest = feet(hero, own)[..., 1].min(axis=(1, 2))
        assert lowest.min() > -0.03 and lowest.max() < 0.35 and lowest[-1] < lowest[0] + 0.01
        assert np.abs(own[~grounded] - own[0]).max() > 0.15
        assert np.linalg.norm(np.diff(own, 2, axis=0), axis=-1).mean(axis=1).max() < 0.09
        assert np.flatnonzero(landings).tolist() == [len(heights) - RATE]
        assert max(landings) == pytest.approx(np.sqrt(launch**2 + 2 * 14 * drop), abs=0.5)
        dips.append(own[0, 0, 1] - own[-RATE:, 0, 1].min())
    assert 0.03 < dips[0] < dips[1] - 0.02 < dips[2] - 0.04


@pytest.mark.parametrize("dt", [1 / 60, 1 / 144, 1 / 25])
def test_feet_keep_their_place_on_a_platform_that_moves_and_turns(dt):
    hero, before, frames = footwork.load("mann"), np.array([0.0, 0, 2]), []
    for frame in range(round(4 / dt)):
        time = frame * dt
        turn = 0.9 * time
        axes = np.array([[np.cos(turn), 0, -np.sin(turn)], [0, 1, 0], [np.sin(turn), 0, np.cos(turn)]])
        place = np.array([3 * time, 2 * np.sin(2 * time), 0]) + 2 * axes[2]
        body = Body(place, turn, carried=place - before, carried_turn=0.9 * dt * (frame > 0))
        frames.append((feet(hero, hero.step(Command(), dt, body).positions[0]) - place) @ axes.T)
        before = place
    assert np.ptp(frames, axis=0).max() < 0.01


@pytest.mark.parametrize("told", [False, True])
def test_a_teleport_leaves_the_stride_as_it_was(told):
    places = driven([(2, 0, 3)])
    jumps = np.outer(np.arange(len(places)) >= 70, (40, 7, -25))
    bodies = [Body(place, 0, teleported=told and frame == 70) for frame, place in enumerate(places + jumps)]
    positions = follow(footwork.load("mann"), bodies) - jumps[:, None, None]
    usual = follow(footwork.load("mann"), [Body(place, 0) for place in places])
    assert np.abs(positions - usual).max() < (0.06 if told else 0.005)


@pytest.mark.parametrize("frames", ["uneven", "fast, with physics at 60 Hz"])
def test_any_frame_time_gives_the_same_kind_of_run(frames):
    hero, rng = footwork.load("mann"), np.random.default_rng(1)
    steps = rng.choice([0, 1 / 240, 1 / 90, 1 / 30], 330) if frames == "uneven" else np.full(576, 1 / 144)
    times = np.cumsum(steps)
    along = 3 * (times if frames == "uneven" else np.floor(times * 60) / 60)
    poses = [hero.step(Command(), dt, Body((0, 0, z), 0)).positions[0] for dt, z in zip(steps, along, strict=True)]
    own = (np.array(poses) - np.outer(along, (0, 0, 1))[:, None])[times > 1]
    lead = np.diff(feet(hero, own)[:, :, 0, 2], axis=1)[:, 0]
    cadence = np.count_nonzero(np.diff(np.sign(lead[np.abs(lead) > 0.2]))) / (times[-1] - 1)
    assert 2.2 < cadence < 3.4 and np.abs(own[:, 0, ::2]).max() < 0.2 and np.ptp(own[:, 0, 1]) < 0.2


def test_each_of_a_crowd_has_its_own_tempo_and_may_be_copied_or_respawned():
    crowd, alone, places = footwork.load("pfnn", 3), footwork.load("pfnn"), driven([(2, 0, 1)], 4)
    speeds = np.array([9, 1, 12])[:, None]
    first = follow(crowd, places[:60, None] * speeds)
    copy = deepcopy(crowd)
    crowd.reset((5, 5), only=[1])
    rest, copied = (follow(each, places[60:, None] * speeds) for each in (crowd, copy))
    np.testing.assert_allclose(rest[:, ::2], copied[:, ::2], atol=1e-4)
    np.testing.assert_allclose(np.r_[first, copied][:, 0], follow(alone, 9 * places)[:, 0], atol=0.005)
    assert np.abs(rest[:, 1, 0, ::2] - places[60:, ::2]).max() < 0.2
    assert np.median(slowest_foot(crowd, rest[:, 1])) < 0.1


def test_a_ledge_and_a_wall_are_no_ground():
    along = np.arange(-60, 61) * 0.1
    for height in -3, 2:
        hero = footwork.load("mann", terrain=np.tile(height * (along > 0.05)[:, None], (1, 121)))
        hips = follow(hero, [Body((0, 0, z), 0) for z in np.linspace(-1, 0.02, 90).tolist() + [0.02] * 60])[:, 0, 0, 1]
        assert np.abs(hips - hips[0]).max() < 0.08


@pytest.mark.parametrize("speed", [1.1, 1.2, 1.35])
@pytest.mark.parametrize("name", ["mann", "pfnn"])
def test_swinging_toes_clear_each_riser(name, speed):
    hero, places = footwork.load(name, terrain="stairs"), driven([(9, 0, speed)])
    places[:, 1] = np.max([hero.world.height(np.add(places, (0, 0, ahead))) for ahead in (-0.25, 0, 0.25)], axis=0)
    positions = follow(hero, places)[:, 0]
    balls = feet(hero, positions)[:, :, 1]
    over = (balls[..., 1] - hero.world.height(balls)).min(axis=1) - balls[0, :, 1].min()
    assert np.ptp(places[:, 1]) > 0.5 and over.min() > -0.02 and np.median(over) < 0.04
    assert np.abs(np.diff(positions[:, 0, 1])).max() < 0.04


@pytest.mark.parametrize("name", ["mann", "pfnn", "horse"])
def test_it_walks_on_a_turning_platform_as_on_the_ground(name):
    still, carried, place, heading, gone = footwork.load(name), footwork.load(name), np.zeros(3), 0.0, 0.0
    poses = []
    for frame in range(90):
        step, turn = min(frame, 20) * 0.001, 0.05 * (frame > 30)
        heading, gone = heading + turn, gone + step
        spin = Rotation.from_rotvec((0, heading, 0))
        place = place + spin.apply((0, 0, step))
        ours = carried.step(Command(), body=Body(place, heading, True, (0, 0, 0), turn)).positions[0]
        theirs = still.step(Command(), body=Body((0, 0, gone), 0.0)).positions[0]
        poses.append((spin.inv().apply(ours - place), theirs - (0, 0, gone)))
    ours, theirs = np.swapaxes(poses, 0, 1)
    assert np.ptp(theirs, axis=0).max() > 0.3 and np.abs(ours - theirs).max() < 0.002


def test_what_cannot_follow_says_so():
    with pytest.raises(footwork.FootworkError, match="cannot follow a body"):
        footwork.load(FIXTURES / "graph-1.h5").step(Command(), body=Body((0, 0, 0)))


@pytest.mark.parametrize(
    "body",
    [(0, 0, 0), Body((0, 0)), Body((0, np.nan, 0)), Body((0, 0, 0), np.inf), Body(np.zeros((3, 3))), Body("abc")],
)
def test_a_wrong_body_is_refused(body):
    with pytest.raises(footwork.FootworkError, match="body"):
        footwork.load("mann", 2).step(Command(), body=body)


@pytest.mark.parametrize("name", ["mann", "pfnn"])
def test_a_hard_reversal_lets_the_trailing_foot_go_and_keeps_the_hips_up(name):
    rng = np.random.default_rng(5)
    hero = footwork.load(name)
    for _ in range(6):
        there, back = rng.uniform(3, 5, 2)
        places = driven([(0.1, 0, 0), (rng.uniform(1, 2), 0, there), (1.5, 0, -back)], rng.uniform(12, 30))
        hero.reset()
        positions = follow(hero, [footwork.Body(place, 0.0) for place in places])[:, 0]
        assert positions[:, 0, 1].min() > 0.65 * positions[0, 0, 1] and strides(hero, positions, places).min() >= 2
