"""Bodies, probes, detail, actions and looking in JavaScript and C#, against Python.

A driver reads a row with the floor's slopes in x and z, the height of a bridge over all of it, whether to reset on a
body, and whether it is far. With no bridge the ground gives heights, and with one it answers probes. Then for each
frame it reads seconds, the stick's x and z, an action's number, whether to look and where, whether there is a body, and
that body's fields in footwork.h's order. It writes whether it is airborne, its landing speed, a zero and the action's
status, and then the place of each sole and each joint.
"""

import subprocess
from pathlib import Path

import numpy as np
import pytest

import footwork
from footwork.cli import main
from mocap.rig.kinematics.legs import Legs
from tests.runtime.script import RUNTIME

HERE = Path(__file__).parent
SLOPES = np.array([0.15, -0.1])
JUMP, PLATFORM, TELEPORT, LET_GO = 3, 5, 7, 8.5  # seconds at which each begins
TAKE_OFF, FLIGHT = 4.0, 0.7
ACTIONS = {"Throw": (0.5, 0.6), "Dodge_Left": (4, 4.5), "Cheer": (6.5, 9)}  # from when until when each is asked for
LOOKS, POINT = (1, 6), (6, 3, 5)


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


def command_at(time, stick, acts):
    action = next((name for name, (start, stop) in ACTIONS.items() if acts and start < time < stop), None)
    return footwork.Command(stick, action=action, look_at=POINT if acts and LOOKS[0] < time < LOOKS[1] else None)


def played(rig=None):
    """In Python: the controller, and the poses. A rig acts."""
    marks = np.arange(-200, 201) * 0.1
    hero = footwork.load("mann", terrain=SLOPES[0] * marks + SLOPES[1] * marks[:, None], rig=rig)
    poses = [
        hero.step(command_at(time, stick, rig), dt, body if time < LET_GO else None)[0]
        for time, dt, stick, body in frames()
    ]
    return hero, footwork.Pose(
        np.array([pose.positions for pose in poses]), np.array([pose.rotations for pose in poses])
    )


def driven(driver, model, bridge=0, on_body=False, far=False, actions=()):
    rows = [[*SLOPES, bridge, on_body, far]]
    for time, dt, stick, body in frames():
        fields = *body.position, body.heading, *body.carried, body.carried_turn, body.grounded, body.teleported
        command = command_at(time, stick, actions)
        action = actions.index(command.action) if command.action else -1
        rows.append([dt, *stick, action, command.look_at is not None, *POINT, time < LET_GO, *fields])
    text = "".join(" ".join(repr(float(each)) for each in row) + "\n" for row in rows)
    text = text.replace("nan", "NaN")
    out = np.loadtxt(subprocess.check_output([*driver, model], input=text, text=True).splitlines())
    out = out.reshape(len(out), -1, 3)
    return out[:, :3].reshape(-1, 9), out[:, 3:5], out[:, 5:]


def test_a_character_follows_a_body_as_it_does_in_python(drivers, export):
    (hero, expected), model, times = played(), export("mann"), np.array([time for time, *_ in frames()])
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


def test_actions_looking_and_a_cape_are_as_in_python(drivers, shared, tmp_path):
    rig, model = shared / "characters/knight.glb", tmp_path / "knight.footwork"
    assert main(["export", "mann", "--rig", str(rig), "--actions", *ACTIONS, "-o", str(model)]) == 0
    hero, expected = played(rig)
    names = [name for name in hero.actions if name in ACTIONS]
    statuses = []
    for driver in drivers:
        status, _, joints = driven(driver, model, actions=names)
        assert np.linalg.norm(joints - expected.positions, axis=-1).max() < 0.005
        action, progress, ended, whole_body, *velocity = status[:, 3:].T
        throws, dodges = (action == names.index(name) for name in ("Throw", "Dodge_Left"))
        assert ended[: np.argmax(dodges)].sum() == 1 and np.ptp(progress[throws]) > 0.8
        assert whole_body[dodges].mean() > 0.8 and not whole_body[throws].any() and action[0] == -1
        assert np.hypot(*velocity)[dodges].max() > 0.2
        statuses.append(status)
    np.testing.assert_allclose(*statuses, atol=0.01)
