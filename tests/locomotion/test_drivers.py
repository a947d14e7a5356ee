import numpy as np
import pytest
from scipy.spatial.distance import cdist

from locomotion.command import BY_SPEED, Command, unpack
from locomotion.drivers.paths import follow
from locomotion.drivers.scripts import record, script
from locomotion.drivers.stick import random_stick
from locomotion.world.ground import World
from mocap.base.errors import FootworkError
from mocap.clip import Gait
from tests.puppets import Puppet, SolidPuppet

ANGLE = np.linspace(0, 2 * np.pi, 300)
PATHS = {
    "two points": [(1, 1), (-2, 5)],
    "a hand's breadth": [(0, 0), (0.08, 0)],
    "repeated points": [(0, 0), (0, 0), (2, 0), (2, 0), (2, 2)],
    "square": [(0, 0), (0, 3), (3, 3), (3, 0), (0, 0)],
    "there and back": [(0, 0), (0, 3), (0, 0)],
    "zigzag": [(0, 0), (0.2, 2), (0.4, 0), (0.6, 2), (0.8, 0)],
    "crossing": [(0, 0), (3, 3), (3, 0), (0, 3)],
    "twice round": [(0, 0), (0, 2), (2, 1)] * 2 + [(0, 0)],
}


class Exact(Puppet):
    """Its mean delay is its `lag` exactly; a plain puppet's is less by a frame for each stage."""

    def move(self, command):
        lag, self.lag = self.lag, self.lag + self._stages * self.dt
        super().move(command)
        self.lag = lag


def walk(puppet, path, speed):
    places = []
    for command in follow(puppet, np.array(path, float), speed):
        puppet.move(command)
        places.append(puppet.position[0])
    return np.array(places)


@pytest.mark.parametrize(("stages", "speed"), [(4, 1.3), (1, 0.6), (2, 3)])
@pytest.mark.parametrize("name", PATHS)
def test_a_path_is_walked_in_order_to_its_end(name, stages, speed):
    places, frame = walk(Exact(stages=stages), PATHS[name], speed), 0
    for near in cdist(PATHS[name], places) < 0.3 * speed:
        assert near[frame:].any()
        frame += near[frame:].argmax()
    assert np.linalg.norm(places[-1] - PATHS[name][-1]) < 0.1


@pytest.mark.parametrize(("stages", "limit"), [(4, 0.003), (2, 0.012)])
def test_a_circle_is_held_closely_and_at_the_speed(stages, limit):
    places = walk(Exact(stages=stages), 3 * np.c_[np.cos(ANGLE), np.sin(ANGLE)], 1.2)
    assert np.abs(np.hypot(*places.T) - 3).mean() < limit
    assert np.linalg.norm(np.diff(places[120:-150], axis=0), axis=1).mean() * 60 == pytest.approx(1.2, rel=0.02)


def test_a_wave_is_held_closely():
    z = np.linspace(0, 15, 400)
    x, along = walk(Exact(stages=4), np.c_[np.cos(0.6 * z), z], 1.3).T
    assert np.abs(x - np.cos(0.6 * along)).mean() < 0.004


def test_a_character_slower_than_the_speed_still_keeps_to_the_path():
    class Slow(Exact):
        def move(self, command):
            super().move(Command(np.divide(command.velocity, 3)))

    places = walk(Slow(stages=4), 3 * np.c_[np.cos(ANGLE), np.sin(ANGLE)], 4)
    assert np.abs(np.hypot(*places.T) - 3).max() < 0.2 and np.linalg.norm(places[-1] - [3, 0]) < 0.2


def test_a_pillar_beside_the_path_is_passed_and_one_on_its_end_is_reported():
    puppet = SolidPuppet(world=World(obstacles=np.array([[0.5, 4, 0.5, 1]])), stages=4)
    assert np.linalg.norm(walk(puppet, [(0, 0), (0, 9)], 1.3)[-1] - [0, 9]) < 0.1
    with pytest.raises(FootworkError, match="cannot finish"):
        walk(puppet, [(0.5, 0), (0.5, 4)], 1.3)


def test_a_script_holds_each_row_until_the_next():
    rows = [(0, Command((1, 0))), (0.5, Command((2, 0))), (0.5, Command((3, 0))), (0.75, Command((4, 0)))]
    assert [command.velocity[0] for command in script(rows)] == [1] * 30 + [3] * 15


def test_a_record_holds_every_step():
    commands, twin = [Command([(1, 0), (0, -2)])] * 9, Puppet(2)
    poses, steps = record(Puppet(2), commands), [twin.step(command) for command in commands]
    assert np.allclose(poses.positions, [step.positions for step in steps], atol=1e-6)
    assert np.allclose(poses.rotations, [step.rotations for step in steps], atol=1e-6)


def test_the_random_stick_stands_strafes_and_keeps_to_its_speeds():
    stick = random_stick(np.random.default_rng(0), 50, [0.5, 3], ["crouch"])
    velocity, facing, gait = map(np.array, zip(*(unpack(next(stick), 50) for _ in range(600)), strict=True))
    speed = np.linalg.norm(velocity, axis=-1)
    assert 2.5 < speed.max() <= 3 and 0.1 < (speed == 0).mean() < 0.35 and 0.1 < np.isfinite(facing).mean() < 0.4
    assert set(gait.flat) == {BY_SPEED, Gait.CROUCH}


def test_a_command_is_spread_over_the_characters():
    velocity, facing, gait = unpack(Command((1, 2), [0.5, np.nan, 1], ["run", None, "stand"]), 3)
    assert velocity.tolist() == [[1, 2], [1, 2], [0, 0]] and gait.tolist() == [Gait.RUN, BY_SPEED, Gait.STAND]
    assert np.array_equal(facing, [0.5, np.nan, 1], equal_nan=True)


@pytest.mark.parametrize(
    "command",
    [
        Command(1.3),
        Command([[1], [2], [3]]),
        Command((1, 2, 3)),
        Command("fast"),
        Command((np.nan, 0)),
        Command(facing=np.inf),
        Command(facing=[1, 2]),
        Command(gait="fly"),
        Command(gait=3),
    ],
)
def test_a_bad_command_is_refused(command):
    with pytest.raises(FootworkError):
        unpack(command, 3)
