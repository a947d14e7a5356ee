"""`footwork run --track`."""

from pathlib import Path

import numpy as np
import pytest

import footwork
from footwork.cli import main
from footwork.clips.recording import character_motion
from mocap.clip import Clip
from mocap.pose import stack
from mocap.rig.model import own_rig
from tests.courses import RATE, leap, slowest_foot
from tests.folders import FIXTURES


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def person():
    return footwork.load("mann")


def run(text, *options):
    Path("track.csv").write_text(text)
    assert main(["run", "mann", "--track", "track.csv", "-o", "out.npz", *options]) == 0
    return np.load("out.npz")["positions"]


def facing(hero, positions):
    left, right = (positions[..., leg.upper, :] for leg in hero.skeleton.roles.legs)
    return np.degrees(np.arctan2((right - left)[..., 2], (left - right)[..., 0]))


def test_by_default_it_is_on_the_ground_and_faces_its_travel_from_the_first_row(person):
    np.save("ramp.npy", np.tile(0.02 * np.arange(-100, 101), (201, 1)))
    positions = run("time,x,z\n10,2,1\n12,5,1\n", "--terrain", "ramp.npy")
    along = np.linspace(2, 5, 2 * RATE + 1)
    assert np.abs(positions[:, 0] - np.c_[along, 0.2 * along + 0.87, 1 + 0 * along]).max() < 0.15
    assert np.abs(facing(person, positions) - 90).max() < 20 and np.median(slowest_foot(person, positions)) < 0.1


def test_the_facing_turns_the_short_way_round(person):
    turned = facing(person, run("time,x,z,facing\n0,0,0,150\n1,0,0,-150\n2,0,0,-150\n")) % 360
    assert turned.min() > 135 and turned.max() < 225 and turned[-1] - turned[0] > 45


def test_bodies_wait_before_their_first_row_and_after_their_last():
    hips = run("id,time,x,z\nb,0,0,0\nb,1,0,1\na,1,4,0\na,2,4,-2\n")[::RATE, :, 0, ::2]
    np.testing.assert_allclose(hips, [[(0, 0), (4, 0)], [(0, 1), (4, 0)], [(0, 1), (4, -2)]], atol=0.15)


def test_a_spreadsheets_file_and_one_with_no_header_are_the_same():
    clean = run("time,x,y,z,facing,grounded\n0,0,0,0,0,1\n0.5,0.25,0,0.5,20,1\n")
    assert (clean == run("0,0,0,0,0,1\n0.5,0.25,0,0.5,20,1\n")).all()
    assert (clean == run("\ufeffZ (m);Time;X;Facing;Grounded\r\n0;0;0;0;TRUE\r\n0,5;0,5;0,25;20;TRUE\r\n")).all()


@pytest.mark.parametrize(
    ("controller", "text", "cause"),
    [
        ("mann", "time,x,z\n", "two rows"),
        ("mann", "time,x,z\n1,0,0\n1,2,0\n", "two rows"),
        ("mann", "time,x,z\n0,0,0\n2,0,1\n1,0,2\n", "time goes back"),
        ("mann", "time,x,z\n0,0,0\n1,nan,1\n", "finite"),
        ("mann", "time,x,z\n0,0,0\n1,1e7,1\n", "from the origin"),
        ("mann", "time,x,z\n0,0,0\n90000,1,1\n", "limit"),
        ("mann", "time,x,z,grounded\n0,0,0,1\n1,0,1,2\n", "1 or 0"),
        ("mann", "0,0,0\n1,0,1\n", "time,x,z"),
        (str(FIXTURES / "graph-1.h5"), "time,x,z\n0,0,0\n1,0,1\n", "cannot follow"),
    ],
)
def test_refusals_take_one_line(capsys, controller, text, cause):
    Path("track.csv").write_text(text)
    assert main(["run", controller, "--track", "track.csv", "-o", "out.npz"]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line and not Path("out.npz").exists()


def test_an_exported_root_goes_with_a_fall_and_no_foot_is_down_in_the_air():
    hero, (heights, grounded) = footwork.load("mann"), leap(5, 4, gravity=9)
    bodies = (footwork.Body((0, y, 0), 0, stands) for y, stands in zip(heights, grounded, strict=True))
    poses = stack([hero.step(footwork.Command(), body=body)[0] for body in bodies])
    motion = character_motion(own_rig(hero.skeleton), Clip("fall", hero.skeleton, poses, RATE), hero.world)
    assert np.abs(motion.root[:, 1] - heights).max() < 0.3 and abs(motion.root[-1, 1] + 4) < 0.02
    for down in motion.contacts.values():
        assert not down[~grounded][3:].any() and down[0] and down[-1]
