"""Water against closed forms, on a lone capsule that MuJoCo moves."""

import mujoco
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from physanim.humanoid.geometry import Capsule
from physanim.swimming.parameters import WaterParameters
from physanim.swimming.water import Water

WATER, SIDE_DRAG, END_DRAG = 1020, 1.2, 0.35
RADIUS, LENGTH, STEP = 0.05, 0.6, 1 / 60
VOLUME = np.pi * RADIUS**2 * (LENGTH + 4 / 3 * RADIUS)
HALF = np.array([[-LENGTH / 2, 0, 0], [LENGTH / 2, 0, 0]])


def water_for(density):
    return Water([Capsule(0, *HALF, RADIUS, density * VOLUME)], 0, WaterParameters(WATER, SIDE_DRAG, END_DRAG))


def released(density, height, upright, seconds):
    """The capsule's height and vertical velocity at the end."""
    model = mujoco.MjModel.from_xml_string(f"""<mujoco><option timestep="{STEP}" gravity="0 -9.81 0"/><worldbody>
        <body pos="0 {height} 0" euler="0 0 {90 * upright}"><joint type="slide" axis="{+upright} {+(not upright)} 0"/>
        <geom type="capsule" size="{RADIUS}" fromto="{-LENGTH / 2} 0 0 {LENGTH / 2} 0 0" density="{density}"/>
        </body></worldbody></mujoco>""")
    data, water, heights = mujoco.MjData(model), water_for(density), []
    for _ in range(round(seconds / STEP)):
        mujoco.mj_kinematics(model, data)
        ends = data.xpos[1] + HALF @ data.xmat[1].reshape(3, 3).T
        data.xfrc_applied[1] = water.wrenches(ends[None], np.tile([0, data.qvel[0], 0], (1, 2, 1)), STEP)[0, 0]
        mujoco.mj_step(model, data)
        heights.append(data.xpos[1, 1])
    return np.mean(heights[-600:]), data.qvel[0]


@pytest.mark.parametrize("density", [300, 500, 800])
def test_a_spar_floats_with_its_share_of_water_s_density_under(density):
    draught = density / WATER * VOLUME / (np.pi * RADIUS**2)
    whole = VOLUME / (np.pi * RADIUS**2)
    assert released(density, 0.1, True, 60)[0] == pytest.approx(whole / 2 - draught, abs=0.01)


def test_a_log_of_half_water_s_density_floats_on_its_axis():
    assert released(WATER / 2, 0.2, False, 30)[0] == pytest.approx(0, abs=0.003)


@pytest.mark.parametrize("upright", [False, True])
def test_a_sinking_capsule_reaches_the_terminal_velocity(upright):
    area = END_DRAG * np.pi * RADIUS**2 + (not upright) * SIDE_DRAG * 2 * RADIUS * LENGTH
    terminal = np.sqrt(2 * (1200 - WATER) * VOLUME * 9.81 / (WATER * area))
    assert released(1200, -1, upright, 30)[1] == pytest.approx(-terminal, rel=0.01)


def test_drag_never_adds_energy_however_fast_the_limb_and_long_the_step():
    rng, water, mass = np.random.default_rng(0), water_for(WATER), WATER * VOLUME
    ends = np.stack([Rotation.random(500, np.random.default_rng(1)).apply(end) for end in HALF], axis=1) - np.array(
        [0, 5, 0]
    )
    velocity, spin = rng.normal(size=(2, 500, 3)) * 10 ** rng.uniform(-2, 2, (2, 500, 1))
    rates = velocity[:, None] + np.cross(spin[:, None], ends - ends.mean(axis=1, keepdims=True))
    for step in (STEP, 1.0):
        drag = (water.wrenches(ends, rates, step) - water.wrenches(ends, 0 * rates, step))[:, 0]
        inertia = mass * (LENGTH + 4 / 3 * RADIUS) ** 2 / 12
        gained = step * (drag * np.c_[velocity, spin]).sum(axis=1)
        gained += (
            step**2 / 2 * (np.square(drag[:, :3]).sum(axis=1) / mass + np.square(drag[:, 3:]).sum(axis=1) / inertia)
        )
        assert (gained < 0).all()


def test_air_gives_no_force():
    assert not water_for(500).wrenches(HALF[None] + [0, 1, 0], np.ones((1, 2, 3)), STEP).any()
