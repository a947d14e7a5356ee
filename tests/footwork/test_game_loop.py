"""What a game's own loop asks of every kind of controller."""

from copy import deepcopy

import numpy as np
import pytest

import footwork
from footwork import Command, FootworkError
from tests.folders import FIXTURES
from tests.walker import WALK, write_walker

KINEMATIC = ["pfnn", "dog", FIXTURES / "matching-database-2.h5", FIXTURES / "graph-2.h5"]
EVERY_KIND = [*KINEMATIC, "physics", "swimmer", "evolved-raptor"]
GOING = Command((0.3, 1.2))


def run(hero, frames, dt=None, command=GOING):
    return np.array([hero.step(command, dt).positions for _ in range(frames)])


@pytest.fixture(scope="module")
def child(tmp_path_factory):
    write_walker(path := tmp_path_factory.mktemp("rig") / "child.bvh", WALK, size=0.6)
    return path


@pytest.mark.parametrize("rigged", [False, True])
@pytest.mark.parametrize("rate", [24, 144, 1000])
def test_any_frame_rate_follows_the_same_motion_smoothly(child, rate, rigged):
    plain, timed = (footwork.load("mann", rig=child if rigged else None) for _ in range(2))
    ticks, frames = run(plain, 120)[:, 0], run(timed, 2 * rate, 1 / rate)[:, 0]
    times = np.arange(1, 2 * rate + 1) / rate * 60
    between = np.apply_along_axis(lambda series: np.interp(times, np.arange(1, 121), series), 0, ticks)
    assert np.abs(frames - between).max() < (0.015 if rigged else 1e-3)
    assert np.linalg.norm(np.diff(frames[rate:, 0], axis=0), axis=-1).min() * rate > 0.7  # it never waits for a tick
    np.testing.assert_allclose(timed.position, plain.position, atol=1e-6)


def test_a_dt_that_is_set_is_used_and_a_tap_between_ticks_still_jumps():
    hero = footwork.load("mann")
    hero.dt = 1 / 30
    assert run(hero, 60)[-1, 0, 0, 2] > 1.8
    hero.step(GOING, 1 / 500)
    hero.step(Command(GOING.velocity, gait="jump"), 1 / 500)
    assert np.ptp(run(hero, 20)[:, 0, 0, 1]) > 0.25


@pytest.mark.parametrize("name", [*EVERY_KIND, "rigged"], ids=str)
def test_a_copy_goes_on_alike_and_some_are_respawned_while_the_rest_walk_on(child, name):
    options = {"controller": "mann", "rig": child} if name == "rigged" else {"controller": name}
    crowd = footwork.load(count=3, **options)
    earlier, heading = crowd.step(GOING), crowd.heading
    kept = earlier.positions.copy(), heading.copy()
    run(crowd, 80)
    twin = deepcopy(crowd)
    crowd.reset((20, 5), 0.25, only=[1])
    np.testing.assert_allclose(crowd.position[1], (20, 5), atol=0.3)
    ours, theirs = run(crowd, 150), run(twin, 150)
    np.testing.assert_allclose(ours[:, ::2], theirs[:, ::2], atol=1e-4)
    np.testing.assert_array_equal(earlier.positions, kept[0])
    np.testing.assert_array_equal(heading, kept[1])

    fresh = footwork.load(**options)
    fresh.reset((20, 5), 0.25)
    alone = run(fresh, 150)[:, 0]
    assert np.abs(ours[0, 1] - alone[0]).max() < 0.1 and np.abs(ours[-1, 1, 0] - alone[-1, 0]).max() < 0.5
    assert np.ptp(ours[60:, 1] - ours[60:, 1, :1], axis=0).max() > 0.1


@pytest.mark.parametrize("only", [[2, 0], np.array([True, False, True]), (-1, 0)], ids=str)
@pytest.mark.parametrize("for_all", [False, True])
def test_those_respawned_may_each_have_a_place(only, for_all):
    crowd, places = footwork.load("pfnn", 3), np.array([[1, 2], [3, 4], [5, 6]])
    crowd.reset(places if for_all else places[np.array(only)], only=only)
    crowd.reset((9, 9), only=[])
    np.testing.assert_allclose(crowd.position, places * [[1], [0], [1]], atol=1e-6)


@pytest.mark.parametrize("name", ["mann", FIXTURES / "graph-2.h5", "rigged"], ids=str)
def test_poses_are_as_smooth_100_km_out(child, name):
    hero = footwork.load("mann", rig=child) if name == "rigged" else footwork.load(name)
    near = run(hero, 150)
    hero.reset((1e5, -1e5))
    assert np.abs(run(hero, 150) - [1e5, 0, -1e5] - near).max() < 0.001 and np.ptp(near[..., 2]) > 2
    np.testing.assert_allclose(hero.overlays()["trajectory"][0, 0, ::2], hero.position[0], atol=0.01)


def test_an_array_is_the_same_terrain_as_its_file(tmp_path):
    heights = np.tile(np.linspace(-1, 1, 101)[:, None], 40)
    np.save(tmp_path / "ramp.npy", heights)
    ours, theirs = (run(footwork.load("mann", terrain=each), 150) for each in (heights.tolist(), tmp_path / "ramp.npy"))
    np.testing.assert_array_equal(ours, theirs)
    assert ours[-1, 0, 0, 1] > ours[0, 0, 0, 1] + 0.3


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda hero: footwork.load(None), "by its name"),
        (lambda hero: footwork.load("mann", rig=3), "a rig by"),
        (lambda hero: footwork.load("mann", 2.5), "count"),
        (lambda hero: footwork.load("mann", "2"), "count"),
        (lambda hero: footwork.load("mann", 0), "count"),
        (lambda hero: footwork.load("mann", terrain=[1, 2]), "terrain: must hold a grid"),
        (lambda hero: footwork.load("mann", terrain=[[1, 2], [3]]), "terrain: is not a grid"),
        (lambda hero: footwork.load("mann", terrain=np.full((3, 3), np.nan)), "row 0, column 0"),
        (lambda hero: hero.reset(heading=None), "heading must be finite"),
        (lambda hero: hero.reset((1, 2, 3)), "position needs"),
        (lambda hero: hero.reset("here"), "position needs"),
        (lambda hero: hero.reset((np.inf, 0)), "position must be finite"),
        (lambda hero: hero.reset(only=[2]), "under 2"),
        (lambda hero: hero.reset(only=[0.5]), "under 2"),
        (lambda hero: hero.step((0, 1)), "needs a footwork.Command"),
        (lambda hero: hero.step(Command(gait=3)), "gait"),
        (lambda hero: hero.step(Command((0, np.nan)), 0.001), "finite"),
        (lambda hero: hero.step(Command(style=7), 0.1), "unknown style"),
        (lambda hero: hero.step(GOING, -1), "dt must be"),
        (lambda hero: hero.step(GOING, np.nan), "dt must be"),
        (lambda hero: hero.step(GOING, "fast"), "dt must be"),
    ],
)
def test_a_wrong_argument_is_a_value_error_and_changes_nothing(call, cause):
    hero, other = footwork.load("pfnn", 2), footwork.load("pfnn", 2)
    with pytest.raises(FootworkError, match=cause) as caught:
        call(hero)
    assert isinstance(caught.value, ValueError)
    np.testing.assert_array_equal(run(hero, 5), run(other, 5))
