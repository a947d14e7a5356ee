"""The walker dressed as exporters have it: their names, and the joints that they add to a plain body."""

from dataclasses import dataclass, replace

import numpy as np

PARTS = ("hip", "knee", "ankle", "toe", "shoulder", "elbow", "wrist", "finger")


@dataclass(frozen=True)
class Rig:
    pattern: str | None  # for a limb's joints; None gives all joints meaningless names
    words: str = ""  # for PARTS, and then a collarbone if it has one
    trunk: str = "Hips Spine Neck Head"
    twists: str = ""  # "along" the bones, in the chain, or "beside" them, as leaves
    hands_and_face: bool = False
    metatarsals: bool = False
    root: str = ""  # the name of one that stays at the origin
    targets: bool = False  # IK joints under that root, which follow the feet
    positions: bool = False  # channels on every joint


USUAL = "UpLeg Leg Foot ToeBase Arm ForeArm Hand HandIndex"
PLAIN = Rig("{Side}{}", USUAL)
UNREAL = Rig(
    "{}_{s}", "thigh calf foot ball upperarm lowerarm hand index_01 clavicle", "pelvis spine_0 neck_01 head",
    "beside", True, root="root", targets=True, positions=True,
)  # fmt: skip
DAZ = Rig(
    "{s}{}", "ThighBend Shin Foot Toe ShldrBend ForearmBend Hand Index1 Collar", "hip abdomen neck head", "along", True
)
RIGS = {
    "mixamo": Rig(
        "mixamorig:{Side}{}",
        f"{USUAL}1 Shoulder",
        "mixamorig:Hips mixamorig:Spine mixamorig:Neck mixamorig:Head",
        "",
        True,
    ),
    "unreal": UNREAL,
    "biped": Rig(
        "Bip01_{S}_{}",
        "Thigh Calf Foot Toe0 UpperArm Forearm Hand Finger1 Clavicle",
        "Bip01_Pelvis Bip01_Spine Bip01_Neck Bip01_Head",
        "beside",
        root="Bip01",
    ),
    "xsens": Rig("{Side}{}", "Hip Knee Ankle Toe Shoulder Elbow Wrist Finger Collar", "Hips Chest Neck Head"),
    "rokoko": Rig(
        "{Side}{}", "Thigh Shin Foot Toe Arm ForeArm Hand Finger2Metacarpal Shoulder", hands_and_face=True, root="Root"
    ),
    "mocopi": Rig(
        "{s}_{}", "up_leg low_leg foot toes up_arm low_arm hand tip shoulder", "root torso_ neck_1 head", positions=True
    ),
    "daz": replace(DAZ, metatarsals=True),
    "nameless unreal": replace(UNREAL, pattern=None),
    "nameless daz": replace(DAZ, pattern=None, root="root"),
}


def dressed(body, rig):
    """The body with the rig's own joints, depth first; its names; and the joint that each added one turns with."""
    body, leaders, (hips, spine, neck, head) = dict(body), {}, rig.trunk.split()
    names = {joint: f"{spine}{joint[5:]}" for joint in body if joint.startswith("spine")}
    names |= {"hips": hips, "neck": neck, "head": head}

    def add(name, parent, offset):
        names[name], leaders[name], body[name] = name, leaders.get(parent, parent), (parent, np.array(offset, float))
        return name

    def split(joint, name, offset):
        parent, whole = body[joint]
        body[joint] = add(name, parent, offset), whole - offset

    for side, sign in (("left", 1), ("right", -1)):
        sides = {"Side": side.title(), "s": side[0], "S": side[0].upper()}
        named = [(rig.pattern or "{s}{}").format(word, **sides) for word in (rig.words or USUAL).split()]
        names |= {f"{side} {part}": name for part, name in zip(PARTS, named, strict=False)}
        if named[8:]:
            split(f"{side} shoulder", named[8], np.array([0.02 * sign, 0.08, 0]))
        if rig.metatarsals:
            split(f"{side} toe", f"{side[0]}Metatarsals", np.array([0, -0.01, 0.02]))
        for joint in (f"{side} {part}" for part in ("knee", "elbow", "wrist") if rig.twists):
            parent, offset = body[joint]
            if rig.twists == "along":
                split(joint, f"{names[parent]}Twist", offset / 2)
            else:
                add(f"{names[parent]}_twist", parent, offset / 2)
        for finger in range(4 * rig.hands_and_face):
            joint = add(f"{named[6]}Digit{finger}", f"{side} wrist", (0.07 * sign, 0, 0.02 * finger - 0.03))
            for _ in range(2):
                joint = add(f"{joint}a", joint, (0.03 * sign, 0, 0))
        if rig.hands_and_face:
            add(f"{side}Lid", add(f"{side}Eye", "head", (0.03 * sign, 0.08, 0.08)), (0, 0.01, 0.01))
    if rig.hands_and_face:
        add("TongueTip", add("Tongue", add("Jaw", "head", (0, 0, 0.03)), (0, 0, 0.04)), (0, 0, 0.03))
    if rig.root:
        body["origin"], names["origin"], body["hips"] = (None, np.zeros(3)), rig.root, ("origin", body["hips"][1])
    for name in ("ik_foot_l", "ik_foot_r") if rig.targets else ():
        add(name, add("ik_foot_root", "origin", (0, 0, 0)), (0, 0, 0))

    def under(parent):
        return [each for joint in body if body[joint][0] == parent for each in (joint, *under(joint))]

    order = under(None)
    names = {
        joint: names[joint] if rig.pattern else f"node{index * 7 % (31 if len(order) < 31 else 101)}"
        for index, joint in enumerate(order)
    }
    return {joint: body[joint] for joint in order}, names, leaders
