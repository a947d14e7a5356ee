import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from mocap.base import rotations as rot


@pytest.fixture(params=range(3))
def turns(request):
    half_turns = Rotation.from_rotvec(np.pi * np.eye(3))
    return Rotation.concatenate([Rotation.random(200, request.param), half_turns, Rotation.identity()])


def angle_to(q, truth):
    return (Rotation.from_quat(q) * truth.inv()).magnitude().max()


def test_conversions_agree_with_scipy(turns):
    assert np.allclose(rot.to_matrix(turns.as_quat()), turns.as_matrix())
    assert angle_to(rot.from_matrix(turns.as_matrix()), turns) < 1e-7
    assert angle_to(rot.from_vector(turns.as_rotvec()), turns) < 1e-7
    assert np.allclose(rot.to_vector(-turns[:200].as_quat()), turns[:200].as_rotvec())


def test_products_agree_with_scipy(turns):
    others, vectors = turns[::-1], turns[::-1].as_rotvec()
    assert angle_to(rot.multiply(turns.as_quat(), rot.inverse(others.as_quat())), turns * others.inv()) < 1e-7
    assert np.allclose(rot.rotate(turns.as_quat(), vectors), turns.apply(vectors))
    assert angle_to(rot.mean(turns.as_quat()), turns.mean()) < 1e-6


def test_between_reaches_any_direction_opposites_included(turns):
    a = turns.apply([0.3, -2, 1])
    for b in (a[::-1] * 3, -a, a):
        assert np.allclose(rot.rotate(rot.between(a, b), rot.unit(a)), rot.unit(b), atol=1e-3)


def test_turning_on_the_ground_is_a_rotation_about_y():
    angles, points = np.linspace(-7, 7, 9), np.random.default_rng(0).normal(size=(9, 3))
    truth = Rotation.from_rotvec(angles[:, None] * [0, 1, 0])
    assert np.allclose(rot.turn(points, angles), truth.apply(points))
    assert np.allclose(rot.turn(points[:, ::2], angles), truth.apply(points)[:, ::2])
    assert angle_to(rot.about_y(angles), truth) < 1e-6


def test_a_series_loses_its_sign_flips():
    smooth = rot.about_y(np.linspace(0, 12, 50))
    signs = np.r_[1, np.random.default_rng(0).choice([-1, 1], 49)][:, None]
    assert np.allclose(rot.continuous(smooth * signs), smooth)
