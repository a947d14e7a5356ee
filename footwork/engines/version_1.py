"""A .footwork file of format version 1, as today's records. Its foot lock and IK become today's."""

import struct
from dataclasses import fields
from typing import Any

import numpy as np

from locomotion.batch import NO_ACTIONS, own_body
from locomotion.controller import DT
from locomotion.features.stored import BEFORE_VERSION_3
from locomotion.step.checks import controller_is_sound, rig_is_sound
from locomotion.step.model import (
    ArmFit,
    Bone,
    Codec,
    ControllerModel,
    Handling,
    HullPoint,
    IdleMotion,
    Inputs,
    LegFit,
    Link,
    Outputs,
    Retargeting,
    RigModel,
)
from locomotion.step.rig.spring_records import NO_SPRINGS
from mocap.base.errors import FootworkError
from mocap.base.kernels.records import packed
from mocap.rig.kinematics.ik import Leg, LeggedSkeleton
from mocap.rig.kinematics.legs import subtree
from mocap.skeleton import Skeleton

from .container import plain_arrays
from .far_layer import far_layer
from .network_records import NO_LAYERS
from .reference import played
from .rig_records import names_of
from .runtime_model import Layers, Network, RuntimeModel

_SPANS = {"lean_table", "standing_feet"}  # those that are taken by name, and are no single numbers


class _Records(dict[str, Any]):
    def one(self, name: str) -> Any:
        return self[name].item()

    def made(self, record: Any, *prefixes: str, **given: Any) -> Any:
        """The fields that are not given have their own names, after one of the prefixes."""
        for name in (field.name for field in fields(record) if field.name not in given):
            stored = next(prefix + name for prefix in prefixes if prefix + name in self)
            given[name] = self[stored] if name in _SPANS else self.one(stored)
        return record(**given)


def _skeleton(old: _Records, prefix: str) -> LeggedSkeleton:
    legs, names = [], ("hip", "hip_stop", "knee", "knee_stop", "ankle", "ankle_stop", "toe", "toe_stop", "girdle")
    rows = zip(old[f"{prefix}leg_joints"].reshape(-1, 10), old[f"{prefix}leg_shapes"].reshape(-1, 9), strict=True)
    for joints, shape in rows:
        heights = {"heel_height": shape[6], "ball_height": shape[7], "knee_side": shape[8]}
        legs.append(Leg(**dict(zip(names, joints[:9], strict=True)), heel=shape[:3], ball=shape[3:6], **heights))
    spans = {"parents": old[f"{prefix}parents"], "offsets": old[f"{prefix}offsets"].reshape(-1, 3), "legs": legs}
    made: LeggedSkeleton = old.made(LeggedSkeleton, prefix, "", **spans)
    return made


def _controller(old: _Records) -> ControllerModel:
    stages, turned, moved = old.one("stages"), old.one("pose/turned"), old["pose/translations"]
    lags = (DT / old["shares"][:3] - DT) * stages
    handling = {"gaits": old["gait_numbers"] - 1, "velocity_lag": lags[0], "facing_lag": lags[2]}
    probes = np.insert(old["probe_places"].reshape(-1, 2), 1, 0, axis=1)
    motions = zip(old["pose/idle_periods"], old["pose/idle_phases"], strict=True)
    idle = {"idle_motions": [IdleMotion(period=a, phase=b) for a, b in motions], "idle_poses": old["pose/idle"]}
    lowest, highest = old["output/feet_range"].reshape(2, -1)
    return ControllerModel(
        skeleton=_skeleton(old, "skeleton/"),
        shin_gap=old.one("shin_gap"),
        handling=old.made(Handling, "", **handling, forecasts=old["forecasts"].reshape(3, -1)[1:].reshape(-1)),
        inputs=old.made(Inputs, "input/", "", probes=probes, push_seconds=BEFORE_VERSION_3["push_seconds"]),
        codec=Codec(
            size=3 + 4 * turned + 3 * old.one("pose/translated"),
            turns=3 + 4 * old["pose/leaders"],
            translations=np.where(moved < 0, -1, 3 + 4 * turned + 3 * moved),
        ),
        outputs=old.made(Outputs, "output/", "", **idle, lowest_feet=lowest, highest_feet=highest),
    )


def _network(old: _Records) -> Network:
    def layers(prefix: str, outputs: int, experts: int) -> Layers:
        first, second, third = (old[f"{prefix}{layer}"] for layer in range(3))
        sizes = {"inputs": len(old["input/mean"]), "hidden": old.one(f"{prefix}hidden"), "outputs": outputs}
        return Layers(**sizes, experts=experts, first=first, second=second, third=third)

    return Network(
        **{f"{side}_{part}": old[f"{side}/{part}"] for side in ("input", "output") for part in ("mean", "scale")},
        layers=layers("network/", old.one("output/count"), old.one("experts")),
        gate=NO_LAYERS if old.one("has_phase") else layers("gate/", old.one("experts"), 1),
        logit_bound=old.one("logit_bound"),
    )


def _retargeting(old: _Records) -> Retargeting:
    stances, hull, legs = old["retarget/stances"].reshape(-1, 3), list[HullPoint](), []
    for leg, name in enumerate([*(f"sole{leg}" for leg in range(len(stances))), "belly"]):
        start, points = len(hull), zip(old[f"{name}/joints"], old[f"{name}/offsets"].reshape(-1, 3), strict=True)
        hull += [HullPoint(joint=joint, offset=offset) for joint, offset in points]
        if leg < len(stances):
            reverses = old["retarget/reversed"][leg]
            legs.append(LegFit(stance=stances[leg], reverses=reverses, sole=start, sole_stop=len(hull)))
    arms = zip(old["retarget/arm_joints"].reshape(-1, 4), old["retarget/spreads"].reshape(-1, 4), strict=True)
    return Retargeting(
        source=_skeleton(old, "source/"),
        body=_skeleton(old, "body/"),
        own_motion=old.one("retarget/own_motion"),
        from_usual=old["retarget/from_usual"].reshape(-1, 4),
        sources=np.arange(len(old["body/parents"])) if old.one("retarget/own_motion") else old["retarget/sources"],
        bends=old["retarget/bends"].reshape(-1, 4),
        legs=legs,
        arms=[ArmFit(chest=row[0], upper=row[2], upper_stop=row[3], spread=spread) for row, spread in arms],
        hull=hull,
        belly=start,
        belly_clearance=old.one("belly_clearance"),
    )


def _links(body: LeggedSkeleton, own: LeggedSkeleton) -> list[Link]:
    """It stored no roles, so the head is taken as the highest joint, and the last two on the way to it as the neck."""
    tree = Skeleton(("",) * len(body.parents), np.array(body.parents), np.array(body.offsets, "f4"), np.zeros(0))
    way = tree.ancestry[tree.rest.positions[:, 1].argmax()] > 0
    joints = np.flatnonzero(way & ~tree.ancestry[[leg.hip for leg in body.legs or own.legs]].any(axis=0)).tolist()
    spine, neck = joints[:-2], joints[-2:]
    shares = [(1 / len(spine), 0.0) for _ in spine] + [(0.0, 1 / len(neck)) for _ in neck]
    return [
        Link(joint=joint, stop=subtree(tree, joint)[1], trunk_share=trunk, neck_share=head)
        for joint, (trunk, head) in zip(joints, shares, strict=True)
    ]


def _rig(old: _Records, skeleton: LeggedSkeleton) -> RigModel:
    rows = np.r_[old["rig/above"], old["rig/bones"]].reshape(-1, 8)
    above, *bones = (
        Bone(parent=parent, leader=leader, offset=row[:3], frame=row[3:7], scale=row[7])
        for parent, leader, row in zip([-1, *old["rig/parents"]], [-1, *old["rig/leaders"]], rows, strict=True)
    )
    fit = _retargeting(old) if old.one("retarget/fits") else own_body(skeleton.parents, skeleton.leg_length)
    links = _links(fit.body, skeleton)
    return RigModel(scale=old.one("scale"), retargeting=fit, links=links, springs=NO_SPRINGS, above=above, bones=bones)


def migrated(content: bytes) -> RuntimeModel:
    try:
        old = _Records(plain_arrays(content))
        controller, network = packed(_controller(old)), _network(old)
        rig = packed(_rig(old, controller.skeleton))
        if not (controller_is_sound(controller) and rig_is_sound(rig, len(controller.skeleton.parents))):
            raise ValueError
        names, joints = old["rig/names"].tobytes().decode().split("\0")[:-1], len(rig.bones)
        return RuntimeModel(
            controller=controller,
            network=network,
            far_layer=far_layer(controller, network, rig.scale),
            rig=rig,
            actions=NO_ACTIONS,
            action_names=names_of([]),
            joints=names_of(names[:joints]),
            styles=names_of(names[joints:]),
            nodes=[],
            node_names=names_of(names[:joints]),
            reference=played(controller, network, rig),
        )
    except (KeyError, IndexError, StopIteration, ValueError, struct.error):
        raise FootworkError("is damaged") from None
