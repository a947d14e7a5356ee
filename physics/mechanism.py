"""Links, as MuJoCo is told them."""

from collections.abc import Sequence

import mujoco
import numpy as np

from .links import AXES, Link

TIME_STEP, GRAVITY = 1 / 120, 9.81
SOFTNESS = 2.4  # time steps in a contact's time constant; under two is unstable


def build_model(links: Sequence[Link], time_step: float) -> mujoco.MjModel:
    """Links do not collide with each other. Only hinges have servos, so none can push on the first link."""
    spec = mujoco.MjSpec()
    spec.compiler.degree, spec.option.timestep, spec.option.gravity = True, time_step, [0, -GRAVITY, 0]
    spec.option.integrator, spec.option.tolerance = mujoco.mjtIntegrator.mjINT_IMPLICITFAST, 1e-4
    spec.option.disableflags |= mujoco.mjtDisableBit.mjDSBL_ISLAND
    spec.default.geom.solref = [SOFTNESS * time_step, 1]
    made: list[mujoco.MjsBody] = []
    for link in links:
        parent, origin = (made[link.parent], links[link.parent].place) if made else (spec.worldbody, 0)
        made.append(body := parent.add_body(name=link.name, pos=link.place - origin))
        for hinge in link.hinges:
            name, along = f"{link.name}_{AXES[hinge.axis]}", [AXES[hinge.axis] == axis for axis in "XYZ"]
            body.add_joint(name=name, axis=along, range=hinge.span, armature=hinge.armature)
            servo = spec.add_actuator(target=name, trntype=mujoco.mjtTrn.mjTRN_JOINT)
            servo.set_to_position(kp=hinge.stiffness, kv=hinge.damping)
            servo.forcerange = [-hinge.strength, hinge.strength]
        for shape in link.shapes:
            geom = body.add_geom(
                mass=shape.mass, contype=0, conaffinity=0 if shape.ground is None else 1 << shape.ground
            )
            if shape.radius:
                geom.type, geom.size = mujoco.mjtGeom.mjGEOM_CAPSULE, [shape.radius, 0, 0]
                geom.fromto = np.r_[shape.start - link.place, shape.end - link.place]
            else:
                geom.type, geom.size = mujoco.mjtGeom.mjGEOM_BOX, (shape.end - shape.start) / 2
                geom.pos = (shape.start + shape.end) / 2 - link.place
    made[0].add_freejoint()
    for ground in sorted({shape.ground for link in links for shape in link.shapes if shape.ground is not None}):
        plane = spec.worldbody.add_body(mocap=True).add_geom(type=mujoco.mjtGeom.mjGEOM_PLANE, size=[0, 0, 1])
        plane.contype, plane.conaffinity, plane.quat = 1 << ground, 0, [1, -1, 0, 0]
    return spec.compile()
