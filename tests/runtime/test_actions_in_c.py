"""Actions and looking in C, against Python and against the takes' own keys."""

import ctypes
from dataclasses import replace

import numpy as np
import pytest

import footwork
from footwork import Command
from footwork.cli import main
from tests.folders import FIXTURES
from tests.locomotion.actions.playing import RATE, Run, degrees_between, is_stepping, miss, slope
from tests.locomotion.actions.takes import ARM, DASH, SECONDS, TAKES, write_pack

DOUBLE, POINTER = ctypes.c_double, ctypes.c_void_p
STATUS = np.dtype([("action", "i4"), ("progress", "f4"), ("ended", "i4"), ("whole_body", "i4"), ("velocity", "f8", 2)])
RISE, WALK = (0.1, 0.2), Command((0.4, 1.2))
SPELLS = [
    (0.5, Command(look_at=(3, 2, 1))),
    (0.7, Command(action="Lunge", look_at=(-3, 1, 4))),
    (1.5, Command((1, 0.3), 0.2, action="Lunge", look_at=(-3, 1, 4))),
    (0.1, replace(WALK, action="Dash")),
    (1.5, WALK),
    (0.6, replace(WALK, action="Boot")),
    (1.5, Command(action="Point", look_at=(9, 4, 9))),
    (1.6, replace(WALK, action="Out", look_at=(0, 0, 0))),
    (1, WALK),
]
COMMANDS = [command for seconds, command in SPELLS for _ in range(round(seconds * RATE))]


class Hero:
    def __init__(self, library, file, rise=None):
        self.c = c = ctypes.CDLL(str(library))
        c.footwork_load.restype, content = POINTER, file.read_bytes()
        c.footwork_action_name.restype = c.footwork_joint_name.restype = ctypes.c_char_p
        self.model = model = POINTER(c.footwork_load(content, ctypes.c_size_t(len(content)), None))
        self.actions = [c.footwork_action_name(model, n).decode() for n in range(c.footwork_action_count(model))]
        self.joints = [c.footwork_joint_name(model, n).decode() for n in range(c.footwork_joint_count(model))]
        self.ground = None
        if rise:
            self._heights, self.ground = slope(rise).astype("f4"), (POINTER * 8)()
            self._field = np.zeros(1, "u8, u8, i4, i4, f8")
            self._field[0] = self._heights.ctypes.data, 0, *self._heights.shape, 0.1
            c.footwork_field_ground(self._field.ctypes, self.ground)
        self.state = np.zeros(c.footwork_character_size(model), np.uint8)
        self.reset()

    def call(self, name, *arguments):
        return getattr(self.c, f"footwork_{name}")(self.model, self.state.ctypes, *arguments)

    def reset(self):
        self.call("reset", self.ground, *map(DOUBLE, (0, 0, 0, 0)))

    def step(self, command, dt=1 / RATE):
        """The root, the joints and the action's status."""
        ahead = (0, 0) if command.facing is None else (np.sin(command.facing), np.cos(command.facing))
        self.call("set_action", self.actions.index(command.action) if command.action else -1)
        self.call("set_look", command.look_at and (DOUBLE * 3)(*command.look_at))
        self.call("step", 1, (DOUBLE * 5)(*command.velocity, *ahead), DOUBLE(dt), self.ground)
        root, bones, status = np.zeros(8), np.zeros(len(self.joints), "3f8, 4f4"), np.zeros(1, STATUS)
        self.call("pose", None, root.ctypes, None, bones.ctypes)
        self.call("action_status", status.ctypes)
        return bones["f0"], bones["f1"], root[:3:2], root[3], status[0]

    def play(self, *spells):
        steps = [self.step(command) for seconds, command in spells for _ in range(round(seconds * RATE))]
        *parts, status = map(np.array, zip(*steps, strict=True))
        return Run(self.joints, *parts, {name: status[name] for name in STATUS.names})


@pytest.fixture(scope="module")
def pack(tmp_path_factory):
    return write_pack(tmp_path_factory.mktemp("pack") / "hero.glb")


def export(pack, out, *patterns, controller="mann"):
    return main(
        ["export", str(controller), "--rig", str(pack), "-o", str(out), *["--actions", *patterns] * bool(patterns)]
    )


@pytest.fixture(scope="module")
def model(pack):
    assert export(pack, pack.with_suffix(".footwork"), "*") == 0
    return pack.with_suffix(".footwork")


@pytest.fixture(scope="module")
def library(programs):
    return programs["C"][0].with_name("libfootwork.so")


@pytest.mark.parametrize("rise", [None, RISE], ids=["level", "on a slope"])
def test_it_plays_and_looks_as_python_does(library, model, pack, rise):
    ours, theirs = Hero(library, model, rise), footwork.load("mann", rig=pack, terrain=rise and slope(rise))
    rng, heights, ends = np.random.default_rng(0), [], 0
    for command in COMMANDS:
        dt = rng.choice([1 / 144, 1 / 60, 1 / 37.5])
        (places, *_, status), pose, told = ours.step(command, dt), theirs.step(command, dt), theirs.signals()
        assert np.linalg.norm(places - pose.positions[0], axis=-1).max() < 0.005
        names = "action", "action_progress", "action_ended", "whole_body", "root_motion"
        np.testing.assert_allclose(np.hstack(status.tolist()), np.hstack([told[n][0] for n in names]), atol=0.005)
        heights.append(places[ours.joints.index("head"), 1] - places[ours.joints.index("foot.L"), 1])
        ends += status["ended"]
    assert ours.actions == list(theirs.actions) and np.ptp(heights) > 1.2 and ends >= 4


def test_a_copy_of_its_bytes_rolls_it_back(library, model):
    hero, copies, poses = Hero(library, model, RISE), [], []
    for command in COMMANDS:
        copies.append(hero.state.copy())
        poses.append(hero.step(command)[0])
    for frame in range(5, len(COMMANDS) - 30, 37):
        hero.state = copies[frame].copy()
        again = [hero.step(command)[0] for command in COMMANDS[frame : frame + 30]]
        assert np.array_equal(again, poses[frame : frame + 30]) and (hero.state == copies[frame + 30]).all()
        assert not np.array_equal(again[0], again[-1])


def test_a_reset_clears_the_action_and_the_look(library, model):
    hero = Hero(library, model)
    fresh = hero.state.copy()
    assert hero.play((0.5, Command(action="Out", look_at=(3, 2, 1)))).signals["whole_body"][-1]
    hero.reset()
    assert (hero.state == fresh).all()


@pytest.mark.parametrize("number", [-1, -2, -(2**31), len(TAKES), 2**31 - 1])
def test_a_number_that_is_no_action_is_none(library, model, number):
    hero, plain = Hero(library, model), Hero(library, model)
    hero.call("set_action", number)
    assert (hero.state == plain.state).all() and hero.c.footwork_action_name(hero.model, number) is None


def test_far_away_it_swings_dashes_and_dies_alike(library, model):
    hero, walk = Hero(library, model), Command((0, 1.3))
    hero.call("set_detail", 1)
    hero.play((2, walk))
    run = hero.play((2 * SECONDS - 0.1, replace(walk, action="Chop")), (0.3, walk))
    swing = run[: round(2 * SECONDS * RATE) - 6]
    assert miss(swing, TAKES["Chop"], ARM, "chest", loops=True, lag=8) < 0.06 and is_stepping(run, 1.3)
    assert np.flatnonzero(run.signals["ended"]) / RATE == pytest.approx([SECONDS, 2 * SECONDS], abs=0.1)
    hero.play((2, Command()))
    run = hero.play((1 / RATE, Command(action="Dash")), (2, Command()))
    np.testing.assert_allclose(run.root[-1] - run.root[0], DASH[::2], atol=0.05)
    run = hero.play((3, replace(walk, action="Out")))[-RATE:]
    assert np.ptp(run.places, axis=0).max() < 0.005 and run.at(["head"])[-1, 0, 1] < 0.3


def test_far_away_it_aims_alike(library, model):
    arms = []
    for detail, point in ((0, (5, 3, 5)), (1, (5, 3, 5)), (0, None)):
        hero = Hero(library, model)
        hero.call("set_detail", detail)
        arms.append(hero.play((2, Command(action="Point", look_at=point))).own(["hand.R"], "upper_arm.R")[-1, 0])
    assert degrees_between(arms[0], arms[1]) < 2 and degrees_between(arms[0], arms[2]) > 35


@pytest.mark.parametrize(
    ("patterns", "names"), [((), []), (("out", "Ch*"), ["Chop", "Cheer", "Out"]), (("?oot", "Boot"), ["Boot"])], ids=str
)
def test_a_file_holds_only_the_takes_that_were_named(library, pack, tmp_path, patterns, names):
    assert export(pack, tmp_path / "hero.footwork", *patterns, controller=FIXTURES / "model-1.h5") == 0
    hero = Hero(library, tmp_path / "hero.footwork")
    assert hero.actions == names
    for name in names:
        run = hero.play((SECONDS, Command(action=name)))
        assert miss(run, TAKES[name], [*ARM, "head"], "chest") < 0.07


@pytest.mark.parametrize(
    ("out", "pattern", "words"),
    [
        ("hero.footwork", "Chap*", f"hero.glb: no take is named 'Chap*'; choose from {', '.join(TAKES)}"),
        ("hero.html", "[", "no take is named '['"),
        ("hero.glb", "Chop", "--actions is for a"),
        ("hero.onnx", "Chop", "is for a"),
    ],
)
def test_a_wrong_pattern_or_output_is_refused_in_one_line(pack, tmp_path, capsys, out, pattern, words):
    assert export(pack, tmp_path / out, "Out", pattern) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert words in line and not list(tmp_path.iterdir())
