"""Artists' rigs of every awkward kind: each walks as it should, to go by the mesh in the file that comes out."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import footwork
from footwork.cli import main
from tests.figures import Bone, Film, biped, chain, figure, moved, quadruped, renamed, under_root

SPEED = 1.3


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("go.csv").write_text(f"time,vx,vz\n0,0,{SPEED}\n4,0,0\n")


def walk(bones, controller="mann", file=None, name="rig.glb", speed=SPEED):
    """Two steady seconds, at 30 frames a second."""
    (file or figure(bones)).save(Path(name))
    Path("go.csv").write_text(f"time,vx,vz\n0,0,{speed}\n4,0,0\n")
    assert main(f"run {controller} --commands go.csv --rig {name} -o out.glb".split()) == 0
    return Film(Path("out.glb"), bones, range(120, 240, 2))


def check_walks(film, left, right, stride=1.0, size=1.0):
    """`left` and `right` are the bones of one pair of feet."""
    feet = [np.concatenate([film.skin[bone] for bone in bones], axis=1) for bones in (left, right)]
    lead = feet[0].mean(axis=1) - feet[1].mean(axis=1)
    assert np.ptp(lead[:, 2]) > stride * size and lead[:, 0].min() > 0.03 * size
    for foot in feet:
        lowest = foot[..., 1].min(axis=1)
        assert lowest.min() > -0.015 * size and np.percentile(lowest, 25) < 0.015 * size < lowest.max()
        slide = np.linalg.norm(np.diff(foot[..., ::2], axis=0), axis=-1).min(axis=1) * 30
        assert np.percentile(slide, 25) < 0.06 * SPEED * size**0.5


def check_biped(film, bones, name=str, stride=1.0, size=1.0, front=(0, 0, 1)):
    feet = [[name(bone + side) for bone in ("foot", "toe") if name(bone + side) in bones] for side in (".L", ".R")]
    check_walks(film, *feet, stride, size)
    assert film.skin[name("head")][..., 1].min() > 1.35 * size
    assert film.turns[name("chest")].apply(front)[:, 2].min() > 0.9
    for side in (".L", ".R"):
        assert np.median(film.turns[name("foot" + side)].apply(front)[:, 2]) > 0.9
        arm = film.joints[name("forearm" + side)] - film.joints[name("upper_arm" + side)]
        assert np.degrees(np.arccos(-arm[:, 1] / np.linalg.norm(arm, axis=1))).mean() < 30


def check_holds_together(film, bones, truth):
    """Each joint stays where its anatomical parent, in `truth`, puts it."""
    for name, bone in truth.items():
        if bone.parent:
            place = film.joints[bone.parent] + film.turns[bone.parent].apply(
                np.subtract(bone.start, bones[bone.parent].start)
            )
            assert np.linalg.norm(place - film.joints[name], axis=1).max() < 0.01, name


def with_controls(bones):
    """As Rigify: each deforming bone hangs from a copy that moves no skin, and those copies have the usual tree."""
    copies = {name: replace(bone, end=None) for name, bone in renamed(bones, "ORG-{}".format).items()}
    return under_root(copies | {name: replace(bone, parent=f"ORG-{name}") for name, bone in bones.items()})


SHIN_END = {"shin_end.L": Bone("shin.L", (0.1, 0.09, -0.01))}
HIERARCHIES = {
    "plain": biped(),
    "control bones": with_controls(biped()),
    "broken chains": under_root(biped(), ("thigh", "shoulder", "upper_arm")),
    "every bone loose": under_root(biped(), ""),
    "loose feet": under_root(biped(SHIN_END), "foot"),
    "loose feet, no ends": under_root(biped(), "foot"),
    "loose hands and head": under_root(biped(), ("hand", "head")),
}


@pytest.mark.parametrize("named", [True, False])
@pytest.mark.parametrize("case", HIERARCHIES)
def test_the_bones_that_move_the_skin_are_driven_whatever_their_parents_and_names(capsys, case, named):
    names = {name: name if named else f"Bone.{index:03}" for index, name in enumerate(HIERARCHIES[case])}
    bones = renamed(HIERARCHIES[case], names.get)
    film = walk(bones)
    check_biped(film, bones, names.get)
    check_holds_together(film, bones, renamed(biped(), names.get))
    assert np.degrees((film.turns[names["hips"]].inv() * film.turns[names["chest"]]).magnitude()).max() > 7
    assert not capsys.readouterr().err


def test_an_idle_take_does_not_mislead():
    bones = HIERARCHIES["loose feet"]
    idle = {name: (np.tile(bone.start, (30, 1)), Rotation.identity(30)) for name, bone in bones.items()}
    check_biped(walk(bones, file=figure(bones, {"Idle": idle})), bones)


def exchanged(name):
    return name.translate(str.maketrans("LR", "RL"))


def test_toes_count_for_more_than_exchanged_names(capsys):
    bones = renamed(biped(), exchanged)
    check_biped(walk(bones), bones, exchanged)
    assert "sides were exchanged" in capsys.readouterr().err


@pytest.mark.parametrize("degrees", [90, 180, 35])
def test_a_character_may_rest_facing_any_way(degrees):
    turn = Rotation.from_euler("y", degrees, degrees=True)
    bones = moved(biped(), turn.apply)
    film = walk(bones)
    assert film.turns["chest"].apply(turn.apply([0, 0, 1]))[:, 2].min() > 0.9
    assert np.ptp((film.joints["foot.L"] - film.joints["foot.R"])[:, 2]) > 1


def test_a_vrm_is_driven_by_its_own_map_and_faces_its_travel():
    turned = moved(biped(), lambda place: np.multiply(place, [-1, 1, -1]))
    names = {name: f"J{index}" for index, name in enumerate(turned)}
    bones, roles = renamed(turned, names.get), {"hips": "hips", "head": "head"}
    limbs = {"UpperLeg": "thigh", "LowerLeg": "shin", "Foot": "foot", "UpperArm": "upper_arm", "LowerArm": "forearm"}
    for side, suffix in (("left", ".L"), ("right", ".R")):
        roles |= {side + role: bone + suffix for role, bone in (limbs | {"Hand": "hand"}).items()}
    file = figure(bones)
    mapped = [{"bone": role, "node": list(names).index(bone)} for role, bone in roles.items()]
    file.json["extensions"] = {"VRM": {"humanoid": {"humanBones": mapped}}}
    check_biped(walk(bones, file=file, name="rig.vrm"), bones, names.get, front=(0, 0, -1))


@pytest.mark.parametrize("missing", [["hand.L"], ["toe.L"], ["hand.L", "toe.L"]])
def test_limbs_may_lack_their_last_joints(missing):
    longer = {"toe.L": {"foot.L": Bone("shin.L", (0.1, 0.09, -0.01), (0.1, 0.04, 0.17))}, "hand.L": {}}
    bones = biped(dict.fromkeys(missing) | {name: bone for each in missing for name, bone in longer[each].items()})
    check_biped(walk(bones), bones)


def test_legs_of_two_bones_and_no_foot_walk():
    bones = biped({"foot.L": None, "toe.L": None, "shin.L": Bone("thigh.L", (0.1, 0.5, 0.01), (0.1, 0.04, 0))})
    film = walk(bones)
    assert (
        np.ptp((film.skin["shin.L"] - film.skin["shin.R"])[:, 0, 2]) > 1 and film.skin["shin.L"][..., 1].min() > -0.02
    )


def test_legs_of_three_segments_keep_their_shape():
    places = [(0.1, 0.92, 0), (0.1, 0.62, 0.2), (0.1, 0.34, -0.14), (0.1, 0.04, 0), (0.1, 0.04, 0.1)]
    bones = biped(chain("hips", ["thigh.L", "shin.L", "foot.L", "toe.L"], places))
    film = walk(bones)
    check_walks(film, ["foot.L", "toe.L"], ["foot.R", "toe.R"], stride=0.8)
    assert film.joints["foot.L"][:, 1].min() > 0.2


@pytest.mark.parametrize("size", [0.4, 1, 4])
@pytest.mark.parametrize("case", ["named", "unnamed", "loose hooves", "facing back"])
def test_four_legs_keep_their_sides_and_their_knees(case, size):
    whole = moved(quadruped(), lambda place: np.multiply(place, [-1, 1, -1] if case == "facing back" else 1), size)
    whole = under_root(whole, ("hoof", "front_hoof")) if case == "loose hooves" else whole
    names = {name: f"Bone.{index:03}" if case == "unnamed" else name for index, name in enumerate(whole)}
    film = walk(renamed(whole, names.get), "dog", speed=SPEED * size**0.5)
    for end in ("", "front_"):
        check_walks(film, [names[f"{end}hoof.L"]], [names[f"{end}hoof.R"]], stride=0.5, size=size)
        hip, knee, hoof = (film.joints[names[f"{end}{part}.L"]] for part in ("thigh", "shin", "hoof"))
        assert np.cross(knee - hip, hoof - knee)[:, 0].min() > 0
    assert (film.joints[names["head"]] - film.joints[names["hips"]])[:, 2].min() > 0.9 * size


def test_a_giant_takes_slower_steps_than_a_child_as_gravity_has_it():
    rates = []
    for size in (0.4, 3.6):
        figure(moved(biped(), np.array, size)).save(Path("rig.glb"))
        hero = footwork.load("mann", rig="rig.glb")
        left, right = (hero.skeleton.names.index(name) for name in ("foot.L", "foot.R"))
        places = np.array([hero.step(footwork.Command((0, SPEED * size**0.5))).positions[0] for _ in range(900)])
        rates.append(np.count_nonzero(np.diff(places[180:, left, 2] > places[180:, right, 2])))
        assert hero.position[0, 1] == pytest.approx(15 * SPEED * size**0.5, rel=0.1)
    assert rates[0] / rates[1] == pytest.approx(3, rel=0.25)


def width(film):
    return (film.joints["foot.L"] - film.joints["foot.R"])[:, 0].mean()


def test_a_wide_body_keeps_its_stance():
    assert width(walk(biped(hip=0.25))) == pytest.approx(width(walk(biped())) + 0.3, abs=0.02)


def test_thick_soles_stay_out_of_the_floor():
    boots = chain("shin.L", ["foot.L", "toe.L"], [(0.1, 0.09, -0.01), (0.1, 0.04, 0.12), (0.1, 0.04, 0.3)], 0.11)
    bones = moved(biped(boots, hip=0.1), lambda place: np.add(place, [0, 0.07, 0]))
    check_biped(walk(bones), bones)


def test_arms_hang_clear_of_a_bulky_trunk():
    film = walk(biped(trunk=0.3))
    inside = film.turns["hips"].inv().apply(film.joints["hand.L"] - film.joints["hips"])
    assert np.hypot(inside[:, 0], inside[:, 2]).min() > 0.3 > np.abs(walk(biped()).joints["hand.L"][:, 0]).min()


FINGERS = {
    name: bone
    for finger, z in (("index", 0.02), ("ring", -0.02))
    for name, bone in chain(
        "hand.L", [f"{finger}1.L", f"{finger}2.L"], [(x, 1.43, z) for x in (0.82, 0.86, 0.9)], 0.01
    ).items()
}


def curl(film, side):
    """Degrees towards the palm, which faces down at rest."""
    finger = (film.turns[f"hand{side}"].inv() * film.turns[f"index2{side}"]).apply([1 if side == ".L" else -1, 0, 0])
    return np.degrees(np.arcsin(-finger[:, 1])).mean()


def test_flat_hands_relax():
    film = walk(biped(FINGERS))
    assert 20 < curl(film, ".L") < 50 and 20 < curl(film, ".R") < 50


LOW_BELLY = {"spine": Bone("hips", (0, 0.95, -0.1), (0, 0.2, 0.3), 0.1)}


def test_a_low_belly_stays_off_the_ground():
    assert walk(quadruped(LOW_BELLY), "dog", speed=4).skin["spine"][..., 1].min() > 0.02


IK = {"ik_foot_root": Bone("root", (0, 0, 0)), "ik_foot.L": Bone("ik_foot_root", (0.1, 0.09, -0.01))}


def test_ik_targets_follow_the_feet():
    film = walk(under_root(biped(IK)) | {"ik_foot_root": IK["ik_foot_root"]})
    for side in (".L", ".R"):
        assert np.linalg.norm(film.joints["ik_foot" + side] - film.joints["foot" + side], axis=1).max() < 1e-3


def test_every_part_of_the_fit_can_be_overridden():
    bones = under_root(biped(FINGERS | IK))
    usual = walk(bones)
    settings = "stance_width = 0.5\nsole_height = 0.14\narm_spread = 40\nfinger_curl = 0\nmove_controls = false\n"
    Path("footwork.toml").write_text("[clips.rig]\n" + settings)
    film = walk(bones)
    assert width(film) == pytest.approx(width(usual) + 0.3, abs=0.02) and abs(curl(film, ".L")) < 1
    assert film.skin["toe.L"][..., 1].min() == pytest.approx(0.1, abs=0.03)
    assert film.joints["hand.L"][:, 0].mean() > usual.joints["hand.L"][:, 0].mean() + 0.2
    assert np.ptp((film.joints["ik_foot.L"] - film.joints["ik_foot.R"])[:, 2]) < 0.05
    Path("footwork.toml").write_text("belly_clearance = 0.12\n")
    assert walk(quadruped(LOW_BELLY), "dog").skin["spine"][..., 1].min() > 0.1


def test_legs_that_move_no_skin_are_refused_with_the_setting_to_mend(capsys):
    bones = under_root(biped({f"ctl_{n}.L": replace(biped()[f"{n}.L"], parent=p, end=None) for n, p in CONTROL_LEG}))
    figure(bones).save(Path("rig.glb"))
    for prefix, status in (("ctl_", 1), ("", 0)):
        legs = {side: [f"{prefix}{part}.{side[0].upper()}" for part, _ in CONTROL_LEG] for side in ("left", "right")}
        Path("footwork.toml").write_text("".join(f"{side}_leg = {names}\n" for side, names in legs.items()))
        assert main(["run", "mann", "--commands", "go.csv", "--rig", "rig.glb", "-o", "out.glb"]) == status
    (line,) = capsys.readouterr().err.splitlines()
    assert "rig.glb" in line and "'ctl_thigh.L' moves none of its skin" in line and "left_leg" in line


CONTROL_LEG = ("thigh", "hips"), ("shin", "ctl_thigh.L"), ("foot", "ctl_shin.L")


def test_sides_that_are_set_the_wrong_way_round_get_a_warning(capsys):
    legs = {"left": ".R", "right": ".L"}
    limbs = {"leg": ("thigh", "shin", "foot"), "arm": ("upper_arm", "forearm", "hand")}
    lines = [
        f"{side}_{limb} = {[bone + end for bone in limbs[limb]]}\n" for side, end in legs.items() for limb in limbs
    ]
    Path("footwork.toml").write_text("".join(lines))
    walk(biped())
    assert "backwards" in capsys.readouterr().err
