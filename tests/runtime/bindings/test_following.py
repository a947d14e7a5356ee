"""Bodies, probes, status and detail in JavaScript and C#, against Python.

A driver reads a row with the floor's slopes in x and z, the height of a bridge over all of it, whether to reset on a
body, and whether it is far. With no bridge the ground gives heights, and with one it answers probes. Then for each
frame it reads seconds, the stick's x and z, whether there is a body, and that body's fields in footwork.h's order.
It writes whether it is airborne, its landing speed and a zero, and then the place of each sole and each joint.
"""

import subprocess
from pathlib import Path

import numpy as np
import pytest

import footwork
from mocap.rig.kinematics.legs import Legs
from tests.runtime.script import RUNTIME

HERE = Path(__file__).parent
SLOPES = np.array([0.15, -0.1])
JUMP, PLATFORM, TELEPORT, LET_GO = 3, 5, 7, 8.5  # seconds at which each begins
TAKE_OFF, FLIGHT = 4.0, 0.7


@pytest.fixture(scope="module")
def drivers(programs):
    program = programs["Unity"][1].with_name("Follow.exe")
    sources = RUNTIME / "csharp/Footwork.cs", HERE / "Follow.cs"
    subprocess.run(["mcs", "-warnaserror", f"-out:{program}", *sources], check=True)
    return [["node", HERE / "follow.mjs"], ["mono", program]]


def frames():
    """A body that weaves up a slope, jumps, rides a turning platform, is put elsewhere, and lets the character go."""
    time, place = -0.5, np.zeros(2)
    for dt in np.random.default_rng(0).choice([1 / 144, 1 / 60, 1 / 37.5], 620):
        before, time = time, time + dt
        rides, flown = PLATFORM < time < TELEPORT, np.clip((time - JUMP) / FLIGHT, 0, 1)
        stick, carried = (
            np.array([1.2 * np.sin(2 * time), 1.5]) * (time > 0 and not rides),
            np.array([0.8, 0.3]) * dt * rides,
        )
        place = place + stick * dt + carried + np.array([0.4, 0]) * (teleported := before < TELEPORT <= time)
        body = footwork.Body(
            position=(place[0], SLOPES @ place + TAKE_OFF * FLIGHT * flown * (1 - flown), place[1]),
            heading=np.nan if time < 2 else 0.5 * (time - 2),
            grounded=not 0 < flown < 1,
            carried=(carried[0], SLOPES @ carried, carried[1]),
            carried_turn=0.5 * dt * rides,
            teleported=teleported,
        )
        yield time, dt, stick, body


def driven(driver, model, bridge=0, on_body=False, far=False):
    rows = [[*SLOPES, bridge, on_body, far]]
    for time, dt, stick, body in frames():
        fields = *body.position, body.heading, *body.carried, body.carried_turn, body.grounded, body.teleported
        rows.append([dt, *stick, time < LET_GO, *fields])
    text = "".join(" ".join(repr(float(each)) for each in row) + "\n" for row in rows)
    text = text.replace("nan", "NaN")
    out = np.loadtxt(subprocess.check_output([*driver, model], input=text, text=True).splitlines())
    out = out.reshape(len(out), -1, 3)
    return out[:, 0], out[:, 1:3], out[:, 3:]


def test_a_character_follows_a_body_as_it_does_in_python(drivers, export):
    marks, model = np.arange(-200, 201) * 0.1, export("mann")
    hero = footwork.load("mann", terrain=SLOPES[0] * marks + SLOPES[1] * marks[:, None])
    poses = [
        hero.step(footwork.Command(stick), dt, body if time < LET_GO else None)[0] for time, dt, stick, body in frames()
    ]
    times = np.array([time for time, *_ in frames()])
    expected = footwork.Pose(
        *(np.array([getattr(pose, name) for pose in poses]) for name in ("positions", "rotations"))
    )
    soles = Legs(hero.skeleton).soles(expected)
    assert times[-1] > LET_GO + 1 and np.ptp(soles[:, 0] - soles[:, 1], axis=0).max() > 0.8
    for driver in drivers:
        status, feet, joints = driven(driver, model)
        misses = np.linalg.norm(joints - expected.positions, axis=-1).max(axis=1)
        assert misses.max() < 0.005
        flying = times[status[:, 0] > 0]
        np.testing.assert_allclose(flying[[0, -1]], [JUMP, JUMP + FLIGHT], atol=0.1)
        np.testing.assert_allclose(status[status[:, 1] > 0, 1], [TAKE_OFF], atol=0.6)
        assert np.median(np.linalg.norm(feet[:, :, None] - soles, axis=-1).min(axis=-1)) < 0.03


def test_probes_under_a_bridge_do_as_heights_do(drivers, export):
    model, followed = export("mann"), [time < LET_GO for time, *_ in frames()]
    for driver in drivers:
        heights, probes = (driven(driver, model, bridge, on_body=True)[2][followed] for bridge in (0, 3))
        assert np.linalg.norm(probes - heights, axis=-1).max() < 0.005


def test_far_detail_changes_the_pose_a_little(drivers, export):
    model = export("mann")
    for driver in drivers:
        near, far = (driven(driver, model, far=far)[2] for far in (False, True))
        assert 0.001 < np.median(np.linalg.norm(far - near, axis=-1)) < 0.1
