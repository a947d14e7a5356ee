from dataclasses import replace

import numpy as np
import pytest

from mocap.dataset.prepare import prepare_file
from tests.puppets import biped, quadruped
from viewer.render.mannequin import mannequin


def volume(mesh):
    """Signed, by the divergence theorem: positive only if the surfaces face outward."""
    return np.linalg.det(mesh.points[mesh.triangles]).sum() / 6


def assert_sound(skeleton, mesh):
    assert np.isfinite(mesh.points).all()
    np.testing.assert_allclose(mesh.weights.sum(axis=1), 1)
    assert set(mesh.joints.flat) <= set(skeleton.roles.joints)
    assert mesh.points[:, 1].min() > -0.002
    toes = skeleton.rest.positions[[leg.chain[-1] for leg in skeleton.roles.legs], 1]
    soles = [mesh.points[np.isin(mesh.joints[:, 0], leg.chain), 1].min() for leg in skeleton.roles.legs]
    np.testing.assert_allclose(soles, toes - toes.min(), atol=0.003)
    edges = np.stack([mesh.triangles, np.roll(mesh.triangles, 1, axis=1)], axis=-1).reshape(-1, 2)
    assert set(map(tuple, edges)) == set(map(tuple, edges[:, ::-1]))  # no holes


@pytest.mark.parametrize("coarse", [False, True])
@pytest.mark.parametrize("make", [biped, quadruped])
def test_is_closed_and_stands_on_the_floor(make, coarse):
    assert_sound(make(), mannequin(make(), coarse))


@pytest.mark.parametrize("name", ["cmu/02_01.bvh", "dog/dog_quad_walkrun_001.bvh"])
def test_fits_real_skeletons(shared, name):
    skeleton = prepare_file(shared / "mocap" / name).skeleton
    assert_sound(skeleton, mannequin(skeleton))


def test_has_the_measures_of_a_person():
    mesh = mannequin(biped())
    feet = mesh.points[mesh.points[:, 1] < 0.05]
    assert mesh.points[:, 1].max() == pytest.approx(1.75, abs=0.03)
    assert 0.055 < volume(mesh) < 0.085  # cubic metres; 70 kg is 0.07
    assert np.ptp(feet[:, 2]) == pytest.approx(0.26, abs=0.02)
    assert feet[:, 2].max() > -3 * feet[:, 2].min()


def test_scales_with_the_skeleton():
    half = replace(biped(), offsets=biped().offsets / 2)
    np.testing.assert_allclose(mannequin(half).points, mannequin(biped()).points / 2, atol=1e-5)


@pytest.mark.parametrize("make", [biped, quadruped])
def test_needs_only_hips_and_legs(make):
    legs = tuple(replace(leg, chain=leg.chain[:3]) for leg in make().roles.legs)
    bare = replace(make(), known_roles=replace(make().roles, spine=(), neck=(), tail=(), arms=(), legs=legs))
    assert_sound(bare, mannequin(bare))
