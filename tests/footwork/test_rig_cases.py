"""Real characters, and rigs from other people's tools."""

import numpy as np
import pytest

import footwork

CHARACTERS = {
    "knight.glb": ("mann", "foot.l", "foot.r"),
    "mannequin.gltf": ("mann", "DEF-foot.L", "DEF-foot.R"),
    "platformer.glb": ("mann", "Foot.L", "Foot.R"),
    "zombie.glb": ("mann", "foot_l", "foot_r"),
    "horse.glb": ("dog", "back_leg_foot_l", "back_leg_foot_r"),
    "husky.glb": ("dog", "IKFrontLeg.L", "IKFrontLeg.R"),
    "deer.glb": ("dog", "IKBackLeg.L", "IKBackLeg.R"),
    "fox.glb": ("dog", "b_LeftHand_011", "b_RightHand_08"),
}
CASES = {
    "rigify-all.glb": ("mann", "DEF-foot.L", "DEF-foot.R"),
    "rigify-deform.glb": ("mann", "DEF-foot.L", "DEF-foot.R"),
    "loose-feet.glb": ("mann", "LeftFoot", "RightFoot"),
    "loose-feet-idle.glb": ("mann", "Foot.L", "Foot.R"),
    "loose-feet-no-ends.glb": ("mann", "LeftFoot", "RightFoot"),
    "sides-exchanged.glb": ("mann", "RightFoot", "LeftFoot"),
    "sides-exchanged.bvh": ("mann", "RightFoot", "LeftFoot"),
    "hooves.glb": ("dog", "FrontHoof.L", "FrontHoof.R"),
    "digitigrade.glb": ("mann", "LeftToeBase", "RightToeBase"),
    "avatar.vrm": ("mann", "LeftFoot", "RightFoot"),
}
RIGS = {
    f"{folder}/{name}": case
    for folder, table in (("characters", CHARACTERS), ("rig-cases", CASES))
    for name, case in table.items()
}


@pytest.mark.parametrize("rig", RIGS)
def test_it_strides_with_each_foot_on_its_own_side_and_near_the_floor(shared, rig):
    controller, *feet = RIGS[rig]
    hero = footwork.load(controller, rig=shared / rig)
    places = np.array([hero.step(footwork.Command((0, 1.3))).positions[0] for _ in range(420)])[180:]
    left, right = (places[:, hero.skeleton.names.index(name)] for name in feet)
    height = places[..., 1].max()
    assert np.ptp((left - right)[:, 2]) > 0.25 * height and (left - right)[:, 0].mean() > 0.03 * height
    assert 0 < min(left[:, 1].min(), right[:, 1].min()) < 0.15 * height


@pytest.mark.parametrize("output", ["out.bvh", "out.glb"])
def test_odd_names_survive(shared, tmp_path, output):
    rig = shared / "rig-cases/hash-in-name.glb"
    hero = footwork.load("mann", rig=rig)
    footwork.write_motion(hero, [hero.step(footwork.Command()) for _ in range(3)], tmp_path / output)
    assert "Bone #2" in footwork.read_clip(tmp_path / output).skeleton.names
