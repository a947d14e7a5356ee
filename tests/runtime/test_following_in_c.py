"""Bodies, probes and corrected roots in C."""

import ctypes
from ctypes import POINTER, byref, c_double, c_float, c_int, c_int32, c_void_p

import numpy as np
import pytest

import footwork
from footwork.cli import main
from tests.courses import RATE, driven, feet, follow, leap, longest, slowest_foot, strides
from tests.runtime.script import compile_c
from tests.system import require

PROBE = ctypes.CFUNCTYPE(c_int, c_void_p, c_double, c_double, c_double, c_double, POINTER(c_float))


class Body(ctypes.Structure):
    _fields_ = [("numbers", c_double * 8), ("grounded", c_int32), ("teleported", c_int32)]


class Runner:
    """One character. `floors(x, z)` gives the heights of all that is there, for probes."""

    def __init__(self, c, content, floors=None):
        self.c, self.model = c, c_void_p(c.footwork_load(content, ctypes.c_size_t(len(content)), None))
        self.own = self.model, (c_double * c.footwork_character_size(self.model))()
        self.ground, self.probes, self.landed, self.soles = None, 0, [], []
        if floors:
            self._callback = PROBE(lambda _, x, y, z, reach, hit: self._probe(floors(x, z), y, reach, hit))
            self._probes, self.ground = (c_void_p * 2)(ctypes.cast(self._callback, c_void_p)), (c_void_p * 3)()
            c.footwork_probe_ground(self._probes, self.ground)

    def _probe(self, heights, top, reach, hit):
        self.probes += 1
        found = [height for height in heights if top - reach <= height <= top]
        hit[0], hit[1], hit[2], hit[3] = max(found, default=0), 0, 1, 0
        return bool(found)

    def reset(self):
        self.c.footwork_reset(*self.own, self.ground, *[c_double(0)] * 4)

    def step(self, x=0.0, z=0.0):
        bones, root, status = np.zeros((self.c.footwork_joint_count(self.model), 5)), np.zeros(16), np.zeros(32)
        self.c.footwork_step(*self.own, 1, (c_double * 32)(x, z), c_double(1 / RATE), self.ground)
        self.c.footwork_pose(*self.own, None, c_void_p(root.ctypes.data), None, c_void_p(bones.ctypes.data))
        self.c.footwork_status(*self.own, c_void_p(status.ctypes.data))
        self.landed.append(root[6:].view("u4")[0] >> np.arange(4) & 1)
        self.soles.append(status[1:13].reshape(4, 3))
        self.root = root[:4]
        return bones[:, :3]

    def follow(self, places, heading=np.nan, grounded=True):
        frames = []
        for place, stands in zip(places, np.broadcast_to(grounded, len(places)), strict=True):
            body = byref(Body((*place, heading), int(stands)))
            if not frames:
                self.c.footwork_reset_on_body(*self.own, self.ground, body, c_double(0))
                self.reset_probes, self.probes = self.probes, 0
            self.c.footwork_set_body(*self.own, body)
            frames.append(self.step())
        return np.array(frames)


@pytest.fixture(scope="module")
def runner(tmp_path_factory):
    require("gcc")
    folder = tmp_path_factory.mktemp("following")
    c = ctypes.CDLL(str(compile_c(folder / "libfootwork.so", "-O1", "-DFOOTWORK_PORTABLE", "-shared", "-fPIC")))
    c.footwork_load.restype = c_void_p

    def make(name="mann", floors=None, rig=None):
        if not (path := folder / f"{name}{bool(rig)}.footwork").exists():
            assert main(["export", name, "-o", str(path), *["--rig", str(rig)] * bool(rig)]) == 0
        return Runner(c, path.read_bytes(), floors)

    return make


@pytest.fixture(scope="module")
def person():
    return footwork.load("mann")


@pytest.mark.parametrize("name", ["mann", "pfnn", "horse"])
def test_it_follows_as_python_does(runner, name):
    places = driven([(1, 0, 0), (1.2, 0, 7), (1, 2, -4), (1.5, 0.1, 0)])
    heights, grounded = (np.r_[each, np.full(len(places) - len(each), each[-1])] for each in leap(5, 2))
    places[:, 1] = heights
    places[230:] += 30
    python = follow(footwork.load(name), map(footwork.Body, places, [0.3] * len(places), grounded))
    hero = runner(name)
    hero.reset()
    frames = []
    for place, stands in zip(places, grounded, strict=True):
        hero.c.footwork_set_body(*hero.own, byref(Body((*place, 0.3), int(stands))))
        frames.append(hero.step())
    assert np.linalg.norm(frames - python[:, 0], axis=-1).max() < 0.005


@pytest.mark.parametrize("speed", [1.2, 4])
def test_a_few_probes_put_the_feet_on_stairs(runner, person, speed):
    def stairs(z):
        return 0.15 * np.clip(np.minimum(z - 1, 8 - z) // 0.4, 0, 7)

    hero, places = runner(floors=lambda x, z: [stairs(z)]), driven([(9 / speed, 0, speed)])
    places[:, 1] = np.maximum(stairs(places[:, 2] - 0.2), stairs(places[:, 2] + 0.2))
    balls = feet(person, hero.follow(places))[:, :, 1]
    over = (balls[..., 1] - stairs(balls[..., 2])).min(axis=1) - balls[0, :, 1].min()
    assert np.percentile(over, 2) > -0.03 and np.percentile(over, 20) < 0.02
    assert hero.probes < 6 * len(places) and hero.reset_probes < 40


@pytest.mark.parametrize("name", ["mann", "horse"])
@pytest.mark.parametrize("own_root", [False, True])
def test_a_bridge_a_wall_and_a_drop_change_nothing(runner, name, own_root):
    def floors(x, z):
        return [3] if x > 1.2 else [-4] if x < -0.6 else [0, 2.4] if z > 1 else [0]

    def walk(hero):
        if not own_root:
            return hero.follow(driven([(3, 0, 2)]))
        hero.reset()
        return np.array([hero.step(0, 2) for _ in range(3 * RATE)])

    level, probed = walk(runner(name)), walk(runner(name, floors))
    assert level[-1, 0, 2] > 4 and np.abs(probed - level).max() < 0.005


@pytest.mark.parametrize("name", ["mann", "pfnn", "horse"])
def test_there_is_one_footstep_for_each_step(runner, name):
    python = footwork.load(name)
    for speed, heading in (0.5, 0), (1.5, 0), (2.5, 0), (4, 0), (9, 0), (3.5, np.pi), (2, np.pi / 2):
        hero, places = runner(name), driven([(6, 0, speed)])
        taken = strides(python, hero.follow(places, heading)[RATE:], places[RATE:])
        signalled = np.sum(hero.landed[RATE:], axis=0)[: len(taken)]
        assert taken.min() >= 2 and np.abs(signalled - taken).max() <= 1, (speed, heading)
    hero = runner(name)
    hero.follow(np.zeros((3 * RATE, 3)))
    assert not np.any(hero.landed)


def test_the_status_gives_the_rigs_own_feet(runner, shared):
    rig = shared / "characters/platformer.glb"
    python, hero = footwork.load("mann", rig=rig), runner(rig=rig)
    positions = hero.follow(driven([(2, 1, 0)]))
    ankles = positions[:, python.rig.joints[[leg.end for leg in python.rig.body.roles.legs]]]
    assert np.abs(np.array(hero.soles)[RATE:, :2, 2] - ankles[RATE:, :, 2]).mean() < 0.06


@pytest.mark.parametrize("stick", [0, 1], ids=["no command", "the stick too"])
@pytest.mark.parametrize("tells_velocity", [False, True])
def test_a_driven_root_reverses_with_the_hips_up_and_takes_steps(runner, person, stick, tells_velocity):
    hero, places, frames = runner(), driven([(1.5, 0, 4), (2, 0, -3.5)], 20), []
    velocities = RATE * np.diff(places, axis=0)[:, ::2]
    hero.reset()
    for place, velocity in zip(places, velocities, strict=False):
        told = (c_double * 2)(*velocity) if tells_velocity else None
        hero.c.footwork_set_root(*hero.own, c_double(place[0]), c_double(place[2]), c_double(0), told)
        frames.append(hero.step(*stick * velocity))
    positions, pace = np.array(frames), np.abs(velocities[1:, 1])
    assert positions[:, 0, 1].min() > 0.65 * positions[0, 0, 1]
    assert np.abs(positions[:, 0, 2] - places[:-1, 2]).max() < 0.35
    assert longest((slowest_foot(person, positions) > 0.25 * pace) & (pace > 1)) < 0.45


def test_a_wall_stops_the_steps_though_the_stick_is_held(runner, person):
    hero, frames = runner(), []
    hero.reset()
    for _ in range(5 * RATE):
        frames.append(hero.step(0, 3))
        x, _, z, heading = hero.root
        hero.c.footwork_set_root(*hero.own, c_double(x), c_double(min(z, 3)), c_double(heading), None)
    positions = np.array(frames)
    assert abs(positions[-1, 0, 2] - 3) < 0.2 and np.ptp(feet(person, positions[-RATE:]), axis=0).max() < 0.03
