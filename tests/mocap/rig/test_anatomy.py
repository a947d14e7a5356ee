"""Odd bodies get the legs, the front and the level that they were built with, whatever their joints are called."""

from dataclasses import replace

import numpy as np
import pytest

from mocap.base.errors import FootworkError
from mocap.dataset.pipeline import preprocess
from mocap.rig.reading import read_rig
from tests.bodies import NAMINGS, crawler, lizard, mech, save, stepping
from tests.figures import Bone, biped, both_sides, chain, figure, moved, quadruped, renamed, under_root

PERSON = [("thigh.L", "shin.L", "foot.L")]
HORSE = [("thigh.L", "shin.L", "hoof.L"), ("front_thigh.L", "front_shin.L", "front_hoof.L")]
ARMS = ["upper_arm.L", "upper_arm.R"]


@pytest.fixture
def found(tmp_path):
    """The body that is read, with its joints' true names."""

    def read(bones, takes=None, **options):
        names = save(tmp_path / "rig.glb", bones, takes, **options)
        body = read_rig(tmp_path / "rig.glb").body
        return replace(body, names=tuple(names.get(name, name) for name in body.names))

    return read


def tops(body, limbs="legs"):
    return [body.names[limb.upper] for limb in getattr(body.roles, limbs)]


def both(*names):
    return [f"{name}.{side}" for name in names for side in "LR"]


def check_level(body, bones, first, last, degrees=2.5):
    """The line between two joints of the trunk slopes as it was built, towards +Z."""
    _, y, z = np.subtract(*body.rest.positions[[body.names.index(last), body.names.index(first)]])
    _, true_y, true_z = np.subtract(bones[last].start, bones[first].start)
    assert np.degrees(np.arctan2(y, z) - np.arctan2(true_y, true_z)) == pytest.approx(0, abs=degrees)


def all_legs(pairs):
    return [(f"leg{leg}_a.L", f"leg{leg}_b.L", None) for leg in range(pairs)]


@pytest.mark.parametrize("naming", ["named", "nameless"])
@pytest.mark.parametrize("pairs", [2, 3, 4, 6])
@pytest.mark.parametrize("options", [{}, {"base": False}, {"tips": True}, {"height": 0.06}], ids=str)
def test_sprawled_legs_count_as_the_last_pair_and_the_first(found, options, pairs, naming):
    body = found(crawler(pairs, **options), naming=naming)
    assert tops(body) == both(f"leg{pairs - 1}_a", "leg0_a") and not body.roles.arms
    assert [body.names[leg.lower] for leg in body.roles.legs] == both(f"leg{pairs - 1}_b", "leg0_b")
    assert body.names[body.roles.neck[-1]] == "head" and np.abs(body.rest.positions[:, 2]).max() > 0.5


@pytest.mark.parametrize("naming", ["named", "nameless"])
def test_thighs_that_stick_out_level_are_thighs(found, naming):
    body = found(lizard(), naming=naming)
    assert tops(body) == both("leg1_a", "leg0_a")
    assert [body.names[leg.end] for leg in body.roles.legs] == both("leg1_c", "leg0_c")


@pytest.mark.parametrize(("naming", "heading"), [("nameless", 180), ("nameless", 125), ("exchanged", -90)])
@pytest.mark.parametrize("titles", [["Walk", "Walk_Back"], ["Take 001"]])
def test_the_front_is_the_way_that_it_walks(found, naming, heading, titles):
    bones = renamed(crawler(3), lambda name: name.replace("head", "fang"))
    takes = {title: stepping(bones, all_legs(3), -0.2 if "Back" in title else 0.2) for title in titles}
    assert tops(found(bones, takes, naming=naming, heading=heading)) == both("leg2_a", "leg0_a")


def test_a_biped_with_no_toes_or_names_faces_the_way_that_it_walks(found):
    bones = biped({"toe.L": None, "foot.L": Bone("shin.L", (0.1, 0.09, -0.01), (0.1, 0.04, -0.01))})
    body = found(bones, {"Walk": stepping(bones, PERSON, 0.5, 0.1)}, naming="nameless", heading=180)
    assert tops(body) == both("thigh")


@pytest.mark.parametrize("animated", [False, True])
@pytest.mark.parametrize(
    ("pitch", "heading", "naming"),
    [(25, 0, "nameless"), (-30, 0, "named"), (8, 0, "named"), (55, 40, "exchanged"), (-15, 180, "named")],
)
def test_four_legs_that_are_bound_pitched_stand_level(found, pitch, heading, naming, animated):
    bones = quadruped()
    takes = {"Walk": stepping(bones, HORSE, 0.4, 0.1)} if animated else {}
    body = found(bones, takes, pitch=pitch, heading=heading, naming=naming)
    assert tops(body) == both("thigh", "front_thigh")
    check_level(body, bones, "hips", "chest")


@pytest.mark.parametrize("pitch", [-10, -20])
def test_four_legs_that_slant_at_rest_are_levelled_though_they_hang_straighter_as_bound(found, pitch):
    bones = moved(quadruped(), lambda place: np.add(place, [0, 0, 0.3 * min(place[1], 0.88)]))
    body = found(bones, pitch=pitch, naming="nameless")
    assert tops(body) == both("thigh", "front_thigh")
    check_level(body, bones, "hips", "chest")


@pytest.mark.parametrize(("pairs", "animated"), [(4, False), (3, False), (2, True)])
def test_sprawled_legs_that_are_bound_pitched_stand_level(found, pairs, animated):
    bones = crawler(pairs)
    body = found(bones, {"Walk": stepping(bones, all_legs(pairs), 0.2)} if animated else {}, pitch=20)
    assert tops(body) == both(f"leg{pairs - 1}_a", "leg0_a")
    check_level(body, bones, "body", "head")


@pytest.mark.parametrize("naming", NAMINGS)
@pytest.mark.parametrize("pitch", [-35, 20])
def test_a_person_who_is_bound_pitched_stands_upright(found, pitch, naming):
    body = found(biped(), pitch=pitch, naming=naming)
    assert tops(body) == both("thigh") and tops(body, "arms") == ARMS
    check_level(body, biped(), "hips", "head")


@pytest.mark.parametrize("naming", ["named", "nameless"])
@pytest.mark.parametrize("rooted", [False, True])
@pytest.mark.parametrize("hip", [0.1, 0.45])
@pytest.mark.parametrize("hands", [0.7, 0.04, -0.1])
def test_a_mech_with_bare_hips_and_long_arms_stands_on_its_legs(found, hands, hip, rooted, naming):
    bones = mech(hands, hip=hip, bare=True)
    body = found(under_root(bones, "foot") if rooted else bones, naming=naming)
    assert tops(body) == both("thigh") and tops(body, "arms") == ARMS and body.names[0] == "hips"


@pytest.mark.parametrize("naming", ["named", "nameless"])
@pytest.mark.parametrize("sunk", [0.15, 0.25])
def test_arms_that_rest_on_the_floor_are_legs_only_if_they_step(found, sunk, naming):
    bones = mech(stoop=0.7)
    swung = stepping(bones, PERSON, 0.5, sunk, ["upper_arm.L"])
    assert tops(found(bones, {"Walk": swung}, naming=naming)) == both("thigh")
    on_knuckles = stepping(bones, [*PERSON, ("upper_arm.L", "forearm.L", "hand.L")], 0.5, sunk)
    assert tops(found(bones, {"Walk": on_knuckles}, naming=naming)) == both("thigh", "upper_arm")


def test_stubby_legs_are_legs(found):
    leg = [(0.1, 0.13, 0), (0.1, 0.08, 0.005), (0.1, 0.03, 0), (0.1, 0.01, 0.03), (0.1, 0.01, 0.05)]
    body = found(biped(chain("hips", ["thigh.L", "shin.L", "foot.L", "toe.L"], leg, 0.01)), naming="nameless")
    assert tops(body) == both("thigh") and tops(body, "arms") == ARMS


def test_fangs_on_the_floor_are_no_legs(found):
    fangs = chain("head", ["fang.L", "point.L"], [(0.05, 0.2, 0.6), (0.05, 0.1, 0.65), (0.05, 0.02, 0.65)], 0.02)
    assert tops(found(both_sides(crawler(3) | fangs))) == both("leg2_a", "leg0_a")


def test_legs_that_are_named_as_arms_are_legs(found):
    swaps = {"thigh": "upper_arm", "shin": "forearm", "foot": "hand"}
    swaps |= {new: old for old, new in swaps.items()}
    body = found(renamed(mech(), lambda name: swaps.get(name[:-2], name[:-2]) + name[-2:]))
    assert tops(body) == ARMS and tops(body, "arms") == both("thigh")


@pytest.mark.parametrize("hands", [(0.6, 0.75), (0.35, 0.7)])
def test_a_raptor_is_not_a_pitched_quadruped(found, hands):
    changes = chain(None, ["hips", "spine", "chest"], [(0, 0.95, 0), (0, 1, 0.2), (0, 1.05, 0.4), (0, 1.1, 0.55)], 0.1)
    changes |= chain("chest", ["neck", "head"], [(0, 1.1, 0.6), (0, 1.3, 0.7), (0, 1.3, 0.95)], 0.06)
    arm = [(0.03, 1, 0.5), (0.14, 1, 0.5), (0.15, 0.8, 0.48), (0.15, hands[0] + 0.08, 0.66), (0.15, *hands)]
    bones = biped(changes | chain("chest", ["shoulder.L", "upper_arm.L", "forearm.L", "hand.L"], arm))
    body = found(bones, naming="nameless")
    assert tops(body) == both("thigh")
    check_level(body, bones, "hips", "chest", 0.1)


def test_legs_in_a_skin_of_their_own_belong_to_the_body(tmp_path):
    """The hips are in neither skin, as they move none."""
    bones = biped({"hips": replace(biped()["hips"], end=None)})
    file = figure(bones, {"Walk": stepping(bones, PERSON, 0.5, 0.1)}, mesh=False)
    legs = [index for index, name in enumerate(bones) if name[:-2] in ("thigh", "shin", "foot", "toe")]
    file.json["skins"] = [{"joints": [joint for joint in range(1, len(bones)) if joint not in legs]}, {"joints": legs}]
    rig = read_rig(file.save(tmp_path / "rig.glb"))
    assert tops(rig.body) == both("thigh") and not rig.model.notes


def test_a_leg_of_one_bone_is_refused(found):
    stump = {"thigh.L": Bone("hips", (0.1, 0.92, 0), (0.1, 0.04, 0))} | dict.fromkeys(["shin.L", "foot.L", "toe.L"])
    with pytest.raises(FootworkError, match=r"'thigh\.L' is one bone"):
        found(biped(stump))


@pytest.mark.parametrize(("pairs", "pitch", "naming"), [(3, 0, "nameless"), (4, 20, "named")])
def test_every_leg_of_a_pack_keeps_its_own_motion(tmp_path, pairs, pitch, naming):
    bones = crawler(pairs, tips=True)
    walk = stepping(bones, all_legs(pairs), 0.3, frames=24)
    names = save(tmp_path / "pack.glb", bones, {"Walk": walk}, pitch, naming=naming)
    (clip,) = preprocess([tmp_path / "pack.glb"])[0].originals
    assert clip.loop.velocity == pytest.approx((0, 0.25), abs=0.025)
    for joint, name in enumerate(clip.skeleton.names):
        if (true := names[name])[-4:-2] == "_d":
            tip = clip.poses.positions[:, joint] - clip.poses.positions[:, 0]
            assert np.ptp(tip, axis=0) == pytest.approx(np.ptp(walk[true][0], axis=0), abs=0.04), true
