"""A VRM's own spring bones on its rig's body. Its numbers are shares of a frame, which is taken as 1/60 s."""

from dataclasses import replace

import numpy as np

from locomotion.step.rig.spring_records import Collider, Spring
from mocap.base import rotations as rot
from mocap.base.arrays import Floats
from mocap.formats.gltf.vrm_springs import VrmSpring, read_springs
from mocap.rig.model import Rig

from .chains import trunk_and_limbs
from .tuning import bone_to

FRAME = 1 / 60
LAST_BONE = 0.07  # metres, that 0.x gives the end of a chain
LEAST_STIFFNESS = 0.05
DRAGS = 0.02, 0.95  # with none it would never settle
LIMIT = 5.0


def vrm_springs(rig: Rig) -> list[tuple[Spring, list[Collider]]]:
    """Those that move skin, and are no part of the trunk or a limb."""
    if (armature := rig.model.armature) is None:
        return []
    body, basis, fixed = rig.body, rig.model.basis, trunk_and_limbs(rig.body)
    in_model = {node: joint for joint, node in enumerate(armature.nodes) if rig.leaders[joint] >= 0}
    in_body = {armature.nodes[rig.joints[joint]]: int(joint) for joint in np.flatnonzero(~rig.added & ~fixed)}

    def placed(node: int, offset: Floats) -> Floats:
        """A point in a node's frame, from the body's joint that the node goes with."""
        frame, bind = armature.rest[in_model[node]], rig.inverse_binds[rig.leaders[in_model[node]]]
        return bind[:3, :3] @ basis @ (frame[:3, :3] @ offset + frame[:3, 3]) + bind[:3, 3]

    found = []
    for given in read_springs(armature.document):
        if (joint := in_body.get(given.node)) is None:
            continue
        tip = body.rest.positions[joint] + LAST_BONE * rot.unit(body.offsets[joint])
        if given.tail in in_model:
            tip = body.rest.positions[rig.leaders[in_model[given.tail]]] + placed(given.tail, np.zeros(3))
        colliders = []
        for each in (each for each in given.colliders if each.node in in_model):
            (start, end), owner = (placed(each.node, end) for end in each.ends), in_model[each.node]
            radius = each.radius * float(np.linalg.norm(basis @ armature.rest[owner, :3, 0]))
            colliders.append(
                Collider(joint=int(rig.leaders[owner]), start=tuple(start), line=tuple(end - start), radius=radius)
            )
        if (bone := bone_to(body, joint, tip)).length > 1e-3 * body.leg_length:
            found.append((_tuned(bone, given), colliders))
    return found


def _tuned(bone: Spring, given: VrmSpring) -> Spring:
    """In each frame, VRM moves a tip on by its last move less the drag, and by the stiffness and gravity as speeds."""
    stiffness, drag = max(given.stiffness, LEAST_STIFFNESS), float(np.clip(given.drag, *DRAGS))
    kept = (1 - drag) * bone.length / (bone.length + stiffness * FRAME)  # once the tip is put back on its bone
    return replace(
        bone,
        period=2 * np.pi * np.sqrt(bone.length * FRAME * (1 - drag) / stiffness),
        half_life=2 * np.log(2) * FRAME * kept / (1 - kept),
        inertia=1 / bone.length,
        drag=0.0 if given.centred else drag / stiffness,
        gravity=tuple(given.gravity / stiffness),
        radius=given.radius,
        limit=LIMIT,
    )
