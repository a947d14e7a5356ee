"""The far level of detail, against the same character at near detail."""

import ctypes
from types import SimpleNamespace

import numpy as np
import pytest

import footwork
from footwork.cli import main
from tests.rigs import RIGS
from tests.walker import WALK, write_walker

DOUBLE, POINTER = ctypes.c_double, ctypes.c_void_p
ROOT = np.dtype([("position", "f8", 3), ("heading", "f8"), ("contacts", "f4", 4), ("landed", "u4"), ("lifted", "u4")])
NEAR, FAR = (lambda frame: 0), (lambda frame: 1)


class Crowd:
    def __init__(self, runtime, idles=(0.0,), height=None):
        self.c, self.model, self.count = runtime.c, runtime.model, len(idles)
        self._height = height and ctypes.CFUNCTYPE(ctypes.c_float, POINTER, DOUBLE, DOUBLE)(height)
        self.ground = height and (POINTER * 3)(*[ctypes.cast(self._height, POINTER)] * 2)
        self.states = np.zeros((self.count, self.c.footwork_character_size(self.model)), np.uint8)
        for state, idle in zip(self.states, idles, strict=True):
            self.c.footwork_reset(self.model, state.ctypes, self.ground, *map(DOUBLE, (0, 0, 0, idle)))

    def step(self, velocity, details):
        for state, detail in zip(self.states, details, strict=True):
            self.c.footwork_set_detail(self.model, state.ctypes, detail)
        commands = np.tile([*velocity, 0.0, 0.0, 0.0], (self.count, 1))
        self.c.footwork_step(self.model, self.states.ctypes, self.count, commands.ctypes, DOUBLE(1 / 60), self.ground)

    def soles(self):
        status = np.zeros(13)
        self.c.footwork_status(self.model, self.states.ctypes, status.ctypes)
        return status[1:]

    def pose(self):
        root, bones = np.zeros(1, ROOT), np.zeros((self.c.footwork_joint_count(self.model), 5))
        self.c.footwork_pose(self.model, self.states.ctypes, None, root.ctypes, None, bones.ctypes)
        return root[0], bones[:, :3]


@pytest.fixture(scope="module", params=["pfnn", "mann", "small mann", "dog", "horse"])
def runtime(programs, request, tmp_path_factory):
    folder, name, rig = tmp_path_factory.mktemp("far"), request.param.split()[-1], None
    if "small" in request.param:
        write_walker(rig := folder / "rig.bvh", WALK, rig=RIGS["unreal"], unit=0.0254, rest="A", size=0.45)
    assert main(["export", name, "-o", str(folder / "hero.footwork"), *["--rig", str(rig)] * bool(rig)]) == 0
    c, content = ctypes.CDLL(str(programs["C"][0].with_name("libfootwork.so"))), (folder / "hero.footwork").read_bytes()
    c.footwork_load.restype, hero = POINTER, footwork.load(name, rig=rig)
    model = POINTER(c.footwork_load(content, ctypes.c_size_t(len(content)), None))
    body = hero.rig.body if rig else hero.skeleton
    ankles = [hero.skeleton.names.index(body.names[leg.end]) for leg in body.roles.legs]
    leg = float(body.rest.positions[body.roles.legs[0].upper, 1])
    return SimpleNamespace(c=c, model=model, ankles=ankles, leg=leg, pace=np.sqrt(9.81 * leg))


def walk(runtime, speed, detail, frames=420, height=None, body=None):
    """With the joints measured from the root, and the ankles in the world."""
    hero, poses = Crowd(runtime, height=height), []
    for frame in range(frames):
        if body:
            given = np.r_[body(frame / 60)[:3], np.zeros(6)]
            given[-1:].view("i4")[0] = body(frame / 60)[3]
            runtime.c.footwork_set_body(runtime.model, hero.states.ctypes, given.ctypes)
        hero.step((0, speed), [detail(frame)])
        poses.append(hero.pose())
    roots, places = (np.array(each)[60:] for each in zip(*poses, strict=True))
    steps = [np.count_nonzero(roots["landed"] >> foot & 1) for foot in range(len(runtime.ankles))]
    joints = places - roots["position"][:, None]
    return SimpleNamespace(root=roots["position"], joints=joints, ankles=places[:, runtime.ankles], steps=steps)


def stance_speed(walked):
    return 60 * np.quantile(np.linalg.norm(np.diff(walked.ankles[..., ::2], axis=0), axis=-1), 0.15)


def jolt(walked):
    return np.linalg.norm(np.diff(walked.joints, 2, axis=0), axis=-1).max()


@pytest.mark.parametrize("froude", [0.4, 1.1])
@pytest.mark.parametrize("follows", [False, True], ids=["its own root", "on a body"])
def test_it_goes_the_same_way_with_the_same_steps(runtime, froude, follows):
    speed = froude * runtime.pace
    body = (lambda time: (0, 0, speed * time, 1)) if follows else None
    near, far = (walk(runtime, speed, detail, body=body) for detail in (NEAR, FAR))
    assert np.abs(far.root - near.root).max() < 0.005
    assert min(near.steps) >= 4 and far.steps == pytest.approx(near.steps, rel=0.15, abs=1)
    assert far.joints.std(axis=0).mean() == pytest.approx(near.joints.std(axis=0).mean(), rel=0.2)
    assert np.abs(far.joints.mean(axis=0) - near.joints.mean(axis=0)).max() < 0.1 * runtime.leg
    assert stance_speed(far) < stance_speed(near) + 0.1 * speed
    assert not np.allclose(far.joints, near.joints, atol=1e-3)


@pytest.mark.parametrize("froude", [0, 0.4, 1.1])
def test_changing_detail_makes_no_pop(runtime, froude):
    steady = jolt(walk(runtime, froude * runtime.pace, FAR))
    for detail in (lambda frame: frame // 23 % 2, lambda frame: frame % 2):
        assert jolt(walk(runtime, froude * runtime.pace, detail)) < 1.3 * steady + 0.01 * runtime.leg


def test_it_stops_and_stands_still(runtime):
    speed = 0.4 * runtime.pace
    far = walk(runtime, 0, FAR, body=lambda time: (0, 0, speed * min(time, 3), 1))
    assert min(far.steps) >= 2 and np.ptp(far.ankles[-90:], axis=0).max() < 0.02 * runtime.leg


@pytest.mark.parametrize("follows", [False, True], ids=["its own root", "on a body"])
def test_its_feet_are_on_a_slope(runtime, follows):
    speed = 0.4 * runtime.pace
    body = (lambda time: (0, 0.25 * speed * time, speed * time, 1)) if follows else None
    near, far = (walk(runtime, speed, each, 240, lambda _, x, z: 0.25 * z, body).ankles for each in (NEAR, FAR))
    lowest = [np.quantile(each[..., 1] - 0.25 * each[..., 2], 0.2, axis=0) for each in (near, far)]
    assert far[-1, 0, 1] > 0.1 and np.abs(lowest[1] - lowest[0]).max() < 0.03 * runtime.leg


def test_it_does_not_jump_up_stairs_with_its_body(runtime):
    speed, rise = 0.4 * runtime.pace, 0.15 * runtime.leg

    def stairs(_, x, z):
        return rise * (z // (3 * rise))

    far = walk(runtime, 0, FAR, 240, stairs, lambda time: (0, stairs(0, 0, speed * time), speed * time, 1))
    heights = far.joints[..., 1].mean(axis=1) + far.root[:, 1]
    assert np.ptp(heights) > 4 * rise and np.abs(np.diff(heights)).max() < 0.5 * rise


def test_it_stays_on_a_body_that_jumps(runtime):
    def body(time):
        height = max(5 * (time - 2) - 4.9 * (time - 2) ** 2, 0)
        return 0, height, 0.4 * runtime.pace * time, height == 0

    far = walk(runtime, 0, FAR, 240, body=body)
    above = (far.ankles[..., 1] - far.root[:, None, 1]).min(axis=1)
    assert far.root[:, 1].max() > 1.2 and -0.05 * runtime.leg < above.min() and above.max() < 0.8 * runtime.leg


def test_in_a_crowd_of_mixed_details_each_gets_its_own_bits_and_its_own_frames(runtime):
    idles = np.arange(20.0)
    crowd, alone, soles = Crowd(runtime, idles), [Crowd(runtime, [idle]) for idle in idles], []
    for frame in range(90):
        details = [int(who % 5 > 0 or frame > 40) for who in range(len(idles))]
        crowd.step((0, 0.4 * runtime.pace), details)
        for hero, detail in zip(alone, details, strict=True):
            hero.step((0, 0.4 * runtime.pace), [detail])
        soles.append([hero.soles() for hero in alone])
    assert (crowd.states == np.concatenate([hero.states for hero in alone])).all()
    posed = np.diff(soles[50:], axis=0).any(axis=-1).mean(axis=1)  # these are not interpolated
    assert posed.mean() > 0.1 and posed.max() < 0.5
