import mujoco
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from mocap.base.errors import FootworkError
from mocap.rig.kinematics.retarget import mirror
from physanim.humanoid.body import ANGLES, NAMES, Body
from physanim.humanoid.geometry import simulation_of
from physanim.humanoid.state import StateEncoder, mirrored
from physanim.tracking.planners.reference import ReferenceRecorder
from tests.puppets import biped, quadruped


def random_coordinates(body, count):
    rng = np.random.default_rng(0)
    return np.c_[
        rng.normal(size=(count, 3)), Rotation.random(count, rng).as_quat(), rng.uniform(*body.ranges.T, (count, ANGLES))
    ]


def data_at(simulation, who):
    """MuJoCo's own account of one of the bodies."""
    data = mujoco.MjData(simulation.model)
    mujoco.mj_setState(simulation.model, data, simulation._state[who], mujoco.mjtState.mjSTATE_FULLPHYSICS)
    mujoco.mj_forward(simulation.model, data)
    mujoco.mj_subtreeVel(simulation.model, data)
    return data


def test_joints_and_centre_of_mass_are_where_mujoco_has_them(body):
    coordinates, simulation = random_coordinates(body, 5), simulation_of(body, None, 5)
    simulation.set_state(np.arange(5), coordinates, np.zeros((5, 6 + ANGLES)))
    joints, centres = body.pose(coordinates).positions[:, body._joints], StateEncoder(body).points(coordinates)[:, -1]
    for who in range(5):
        data = data_at(simulation, who)
        np.testing.assert_allclose(joints[who], [data.body(name).xpos for name in NAMES], atol=1e-5)
        np.testing.assert_allclose(centres[who], data.subtree_com[1], atol=1e-5)


def test_a_body_of_any_rest_pose_weighs_what_a_person_does_and_takes_a_clip_s_poses(body, walker_set):
    assert 60 < simulation_of(Body(biped(), body.parameters), None, 1).model.body_mass.sum() < 80
    for clip in walker_set.clips:
        errors = np.linalg.norm(body.pose(body.coordinates(clip.poses)).positions - clip.poses.positions, axis=-1)
        assert errors.mean() < 0.01 and errors.max() < 0.06


def test_a_mirrored_state_is_the_mirrored_clip_s(body, walker_set):
    clip, recorder = walker_set.clips[0], ReferenceRecorder(body, 0.03)
    own, theirs = recorder.from_clip(clip).states, recorder.from_clip(mirror(clip)).states
    assert np.abs(own - theirs).max() > 1
    np.testing.assert_allclose(mirrored(own, np.ones(len(own), bool)), theirs, atol=5e-3)


def test_four_legs_are_refused(body):
    with pytest.raises(FootworkError, match="two legs, two arms"):
        Body(quadruped(), body.parameters)


def test_pd_controllers_put_no_force_or_torque_on_the_root(body):
    """However it thrashes in the air, its centre of mass falls as a stone does, and it gains no spin."""
    simulation, rng, steps = simulation_of(body, None, 1), np.random.default_rng(1), 1200
    simulation.model.opt.timestep = step = body.parameters.time_step / 20  # so that the integrator's own error is small
    simulation.set_state(
        np.arange(1), np.r_[0, 0, 0, 0, 0, 0, 1, body.ranges.mean(axis=1)][None], np.zeros((1, 6 + ANGLES))
    )
    start = data_at(simulation, 0).subtree_com[1].copy()
    for _ in range(5):
        simulation.advance(np.tile(rng.uniform(*body.ranges.T), (1, steps // 5, 1)))
        data = data_at(simulation, 0)
        assert np.abs(data.qvel[6:]).max() > 3 and not data.qfrc_actuator[:6].any() and not data.qfrc_passive[:6].any()
        assert np.abs(data.subtree_angmom[1]).max() < 0.5  # one leg's swing holds about 10 kg m^2/s
    np.testing.assert_allclose(data.subtree_com[1] - start, [0, -9.81 / 2 * (steps * step) ** 2, 0], atol=0.01)


def test_hinges_keep_to_their_limits_and_their_greatest_torque(body):
    simulation = simulation_of(body, None, 1)
    simulation.set_state(np.arange(1), np.r_[0, 0, 0, 0, 0, 0, 1, np.zeros(ANGLES)][None], np.zeros((1, 6 + ANGLES)))
    angles = simulation.advance(np.full((1, 120, ANGLES), 9.0))[0, -1, 7:]
    assert (np.abs(angles - body.ranges[:, 1]) < 0.5).all()
    data = data_at(simulation, 0)
    data.ctrl[:] = 9
    mujoco.mj_forward(simulation.model, data)
    assert 50 < np.abs(data.actuator_force).min() < np.abs(data.actuator_force).max() < 270
