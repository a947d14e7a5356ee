import json
from dataclasses import replace
from itertools import permutations

import mujoco
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from footwork.cli import main
from physanim.creatures.body.anatomy import Anatomy
from physanim.creatures.body.batch import BodyBatch
from physanim.creatures.body.measures import fallen
from physanim.creatures.body.muscles import basis
from physanim.creatures.body.parameters import CreatureParameters
from physanim.creatures.body.rigs import species_of
from physanim.creatures.body.species import SHIPPED, read_species
from physanim.creatures.creature import creature_from, table_of
from physanim.creatures.evolution import genome
from physanim.creatures.evolution.breeding import children, random_genomes
from physanim.creatures.evolution.crossing import crossed
from tests.folders import FIXTURES
from tests.puppets import biped, quadruped

LEFT_LEG = '[limbs.left_leg]\nparent = "trunk"\nto = [0, 0.4, 0]\nradius = 0.01\npitch = [-9, 9]'


def standing(anatomy, frames=120):
    batch = BodyBatch(anatomy)
    batch.reset(np.ones(1))
    return batch.play(np.zeros((1, len(anatomy.muscles), 5)), frames)[0]


def test_limbs_are_where_mujoco_has_them_and_weigh_what_their_volume_does(creature):
    anatomy, rng = creature.anatomy, np.random.default_rng(0)
    simulation = BodyBatch(anatomy).simulation
    coordinates = np.r_[
        1, 2, 3, Rotation.random(rng=rng).as_quat(), np.radians(rng.uniform(*anatomy.muscles.ranges.T))
    ][None]
    simulation.resize(1)
    simulation.set_state(np.arange(1), coordinates, np.zeros_like(coordinates[:, 1:]))
    model, data = simulation.model, mujoco.MjData(simulation.model)
    mujoco.mj_setState(model, data, simulation._state[0], mujoco.mjtState.mjSTATE_FULLPHYSICS)
    mujoco.mj_forward(model, data)
    capsules = model.geom_type == mujoco.mjtGeom.mjGEOM_CAPSULE
    middles = anatomy.undersides(coordinates)[0].mean(axis=1) + anatomy.limbs.radii[:, None] * [0, 1, 0]
    np.testing.assert_allclose(middles, data.geom_xpos[capsules], atol=1e-5)
    joints = anatomy.pose(coordinates).positions[0, anatomy.skeleton.capsules[:, 3] > 0]
    np.testing.assert_allclose(joints, data.xpos[1:-1], atol=1e-5)
    radius, half = model.geom_size[capsules, :2].T
    assert model.body_mass[:-1].sum() == pytest.approx(985 * np.sum(np.pi * radius**2 * (2 * half + 4 / 3 * radius)))
    assert not data.qfrc_actuator[:6].any()


def test_each_shipped_species_stands_and_is_the_bundled_creature_s(creature):
    assert read_species(SHIPPED / f"{creature.name}.toml") == creature.anatomy.species
    assert not fallen(creature.anatomy, standing(creature.anatomy)).any()


def test_strength_goes_with_weight_and_length(bundled):
    small = bundled["dog"].anatomy

    def doubled(limb):
        start, end = (tuple(2 * np.array(point)) for point in (limb.start, limb.end))
        return replace(limb, start=start, end=end, radius=2 * limb.radius)

    large = Anatomy(replace(small.species, limbs=tuple(map(doubled, small.species.limbs))), small.parameters)
    limits = [BodyBatch(each).simulation.model.actuator_forcerange for each in (small, large)]
    np.testing.assert_allclose(limits[1], 16 * limits[0])


@pytest.mark.parametrize("rig", [biped, quadruped])
def test_a_rig_gives_a_species_that_stands_on_as_many_legs(rig):
    anatomy = Anatomy(species_of(rig(), "rig"), CreatureParameters())
    assert len(anatomy.skeleton.roles.legs) == len(rig().roles.legs)
    assert len(anatomy.skeleton.roles.arms) == len(rig().roles.arms)
    assert not fallen(anatomy, standing(anatomy)).any()


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("radius = 0.03", "raduis = 0.03", "limbs.leg has an unknown key 'raduis'"),
        ("radius = 0.03", "radius = -1", "limbs.leg.radius must be a number from"),
        ("radius = 0.03", "radius = nan", "limbs.leg.radius must be a number from"),
        ("radius = 0.03", "radius = 2026-01-01", "limbs.leg.radius must be a number from"),
        ("radius = 0.03", "radius = true", "limbs.leg.radius must be a number from"),
        ("radius = 0.03", "radius = ", "line 16: is not valid TOML"),
        ('parent = "trunk"', 'parent = "leg"', "the parent of the limb 'leg' must be"),
        ('parent = "trunk"', 'parent = ["trunk"]', "the parent of the limb 'leg' must be"),
        ('parent = "trunk"', "", "limbs.leg has no 'parent'"),
        ('parent = "trunk"', 'parent = "toe"', "the parent of the limb 'leg' must be a limb that leads"),
        ("to = [0.2, 0.03, 0]", "to = [0.2, 0.03]", "limbs.leg.to must be [x, y, z]"),
        ("to = [0.2, 0.03, 0]", "to = [0.1, 0.2, 0]", "limbs.leg.to is where the limb starts"),
        ("to = [0.2, 0.03, 0]", "to = [-0.2, 0.03, 0]", "limbs.leg.mirror needs the left one"),
        ("to = [0.2, 0.03, 0]", "to = [0.3, 0.3, 0]", "limbs.trunk reaches as low as the feet"),
        ("pitch = [-40, 40]", "pitch = [10, 40]", "limbs.leg.pitch must rise"),
        ("pitch = [-40, 40]", "", "no limb has a joint"),
        ("foot = true", "", "no limb may touch the ground"),
        ("mirror = true", 'mirror = "yes"', "limbs.leg.mirror must be true or false"),
        ("[limbs.leg]", '[limbs."a leg"]', "the limb 'a leg' needs a name"),
        ("foot = true", f"foot = true\n{LEFT_LEG}", "limbs.left_leg has the name of one of a pair"),
        ("hopping = 0", "hoping = 0", "fitness has an unknown key 'hoping'"),
        ("format_version = 1", "format_version = 2", "from a newer Footwork"),
    ],
)
def test_a_fault_in_a_species_gets_one_line_that_names_its_key(old, new, cause, tmp_path, refusal):
    text = (FIXTURES / "species-1.toml").read_text()
    assert old in text
    (path := tmp_path / "mine.toml").write_text(text.replace(old, new))
    line = refusal("evolve", path, "-o", tmp_path / "runs.db")
    assert str(path) in line and cause in line and list(tmp_path.iterdir()) == [path]


def test_a_species_is_written_as_it_was_read(tmp_path):
    assert main(["export", "raptor", "-o", str(tmp_path / "mine.toml")]) == 0
    assert read_species(tmp_path / "mine.toml") == read_species(SHIPPED / "raptor.toml")


def test_a_creature_whose_keys_were_sorted_is_the_same(creature):
    table = table_of(creature)
    assert table_of(creature_from(json.loads(json.dumps(table, sort_keys=True)))) == table


@pytest.mark.parametrize("sync", [False, True])
def test_a_muscle_follows_its_sine_wave_and_its_twin_the_mirror_image(sync, bundled):
    anatomy, strides = bundled["raptor"].anatomy, np.linspace(0, 1, 17)
    table = genome.table_of(anatomy, bundled["raptor"].genes)
    table["muscles"]["thigh.roll"] = {"amplitude": 6, "frequency": 1, "offset": 0.1, "centre": 2, "sync": sync}
    table["muscles"]["shin.pitch"] = {"amplitude": 5, "frequency": 2, "offset": 0.3, "centre": -4, "sync": sync}
    angles = genome.motions_of(anatomy, genome.genes_from(anatomy, table)) @ basis(strides).T
    found, later = dict(zip(anatomy.muscles.names, angles, strict=True)), strides + 0.5 * (not sync)
    np.testing.assert_allclose(found["left_thigh.roll"], 2 + 6 * np.sin(2 * np.pi * (strides + 0.1)))
    np.testing.assert_allclose(found["right_thigh.roll"], -2 - 6 * np.sin(2 * np.pi * (later + 0.1)))
    np.testing.assert_allclose(found["right_shin.pitch"], -4 + 5 * np.sin(2 * np.pi * (2 * later + 0.3)))


def test_children_keep_to_their_bounds_and_take_genes_from_both_parents(creature):
    anatomy, rng = creature.anatomy, np.random.default_rng(0)
    genes = random_genomes(anatomy, rng, 200)
    born = children(anatomy, genes[[0] * 200], genes[[2] * 200], rng)
    shares = [(born[:, genome.OFFSET] == genes[parent, genome.OFFSET]).mean() for parent in (0, 2)]
    assert 0.2 < min(shares) < max(shares) < 0.4
    for _ in range(30):
        genes = children(anatomy, genes, genes[::-1], rng)
    for each in genes:
        np.testing.assert_array_equal(
            genome.genes_from(anatomy, json.loads(json.dumps(genome.table_of(anatomy, each)))), each
        )


@pytest.mark.parametrize(("mother", "father"), [*permutations(("inchworm", "dog", "raptor"), 2), ("tiger", "monster")])
def test_a_cross_has_limbs_of_both_parents_and_stands(mother, father, bundled):
    child = creature_from(table_of(crossed(bundled[mother], bundled[father], 1)))

    def slopes(creature):
        return {round(float(bone[1] / np.linalg.norm(bone)), 2) for bone in creature.anatomy.limbs.bones}

    for one, other in permutations((bundled[mother], bundled[father])):
        assert slopes(child) & slopes(one) - slopes(other)
    assert not fallen(child.anatomy, standing(child.anatomy)).any()
