import mujoco
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from mocap.errors import FootworkError
from mocap.retarget import mirror
from physics.body import ANGLES, PARTS, RANGES, Body
from physics.flesh import links_of
from physics.mechanism import TIME_STEP
from physics.moments import Moments, mirrored
from physics.plans import captured
from physics.simulation import Simulation
from tests.puppets import biped, quadruped


def random_coordinates(count):
    rng = np.random.default_rng(0)
    return np.c_[
        rng.normal(size=(count, 3)), Rotation.random(count, rng).as_quat(), rng.uniform(*RANGES.T, (count, ANGLES))
    ]


def data_at(simulation, who):
    """MuJoCo's own account of one of the bodies."""
    data = mujoco.MjData(simulation.model)
    mujoco.mj_setState(simulation.model, data, simulation._state[who], mujoco.mjtState.mjSTATE_FULLPHYSICS)
    mujoco.mj_forward(simulation.model, data)
    mujoco.mj_subtreeVel(simulation.model, data)
    return data


def test_joints_and_centre_of_mass_are_where_mujoco_has_them(body):
    coordinates, simulation = random_coordinates(5), Simulation(links_of(body, grounded=False), 5)
    simulation.put(np.arange(5), coordinates, np.zeros((5, 6 + ANGLES)))
    joints, centres = body.pose(coordinates).positions[:, body._joints], Moments(body).points(coordinates)[:, -1]
    for who in range(5):
        data = data_at(simulation, who)
        np.testing.assert_allclose(joints[who], [data.body(part.name).xpos for part in PARTS], atol=1e-5)
        np.testing.assert_allclose(centres[who], data.subtree_com[1], atol=1e-5)


def test_a_body_of_any_rest_pose_weighs_what_a_person_does_and_takes_a_clip_s_poses(body, walker_set):
    assert 60 < Simulation(links_of(Body(biped())), 1).model.body_mass.sum() < 80
    for clip in walker_set.clips:
        errors = np.linalg.norm(body.pose(body.coordinates(clip.poses)).positions - clip.poses.positions, axis=-1)
        assert errors.mean() < 0.01 and errors.max() < 0.06


def test_a_mirrored_moment_is_the_mirrored_clip_s(body, walker_set):
    clip, describer = walker_set.clips[0], Moments(body)
    own, theirs = captured(describer, clip).moments, captured(describer, mirror(clip)).moments
    assert np.abs(own - theirs).max() > 1
    np.testing.assert_allclose(mirrored(own, np.ones(len(own), bool)), theirs, atol=5e-3)


def test_four_legs_are_refused():
    with pytest.raises(FootworkError, match="two legs, two arms"):
        Body(quadruped())


def test_servos_put_no_force_or_torque_on_the_root(body):
    """However it thrashes in the air, its centre of mass falls as a stone does, and it gains no spin."""
    simulation, rng, steps = Simulation(links_of(body, grounded=False), 1), np.random.default_rng(1), 600
    simulation.model.opt.timestep = step = TIME_STEP / 10  # so that the integrator's own error is small
    simulation.put(np.arange(1), np.r_[0, 0, 0, 0, 0, 0, 1, RANGES.mean(axis=1)][None], np.zeros((1, 6 + ANGLES)))
    start = data_at(simulation, 0).subtree_com[1].copy()
    for _ in range(5):
        simulation.advance(np.tile(rng.uniform(*RANGES.T), (1, steps // 5, 1)))
        data = data_at(simulation, 0)
        assert np.abs(data.qvel[6:]).max() > 3 and not data.qfrc_actuator[:6].any() and not data.qfrc_passive[:6].any()
        assert np.abs(data.subtree_angmom[1]).max() < 0.5  # one leg's swing holds about 10 kg m^2/s
    np.testing.assert_allclose(data.subtree_com[1] - start, [0, -9.81 / 2 * (steps * step) ** 2, 0], atol=0.01)


def test_hinges_keep_to_their_limits_and_their_strength(body):
    simulation = Simulation(links_of(body, grounded=False), 1)
    simulation.put(np.arange(1), np.r_[0, 0, 0, 0, 0, 0, 1, np.zeros(ANGLES)][None], np.zeros((1, 6 + ANGLES)))
    angles = simulation.advance(np.full((1, 120, ANGLES), 9.0))[0, -1, 7:]
    assert (np.abs(angles - RANGES[:, 1]) < 0.5).all()
    data = data_at(simulation, 0)
    data.ctrl[:] = 9
    mujoco.mj_forward(simulation.model, data)
    assert 50 < np.abs(data.actuator_force).min() < np.abs(data.actuator_force).max() < 270
