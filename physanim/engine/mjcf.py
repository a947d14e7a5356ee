"""Building MuJoCo's model (MJCF) of a tree of links."""

from collections.abc import Sequence

import mujoco
import numpy as np

from mocap.clip import GRAVITY

from .links import AXES, Geom, Link

SOLVER_TOLERANCE = 1e-4


def build_model(links: Sequence[Link], time_step: float, contact_softness: float) -> mujoco.MjModel:
    """Links do not collide with each other. Only hinges have actuators, so none can push on the first link.

    `contact_softness` is a contact's time constant, in time steps; under two is unstable.
    """
    spec = mujoco.MjSpec()
    spec.compiler.degree = True
    spec.option.timestep = time_step
    spec.option.gravity = [0, -GRAVITY, 0]
    spec.option.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    spec.option.tolerance = SOLVER_TOLERANCE
    spec.option.disableflags |= mujoco.mjtDisableBit.mjDSBL_ISLAND
    spec.default.geom.solref = [contact_softness * time_step, 1]
    bodies: list[mujoco.MjsBody] = []
    for link in links:
        parent, origin = (bodies[link.parent], links[link.parent].place) if bodies else (spec.worldbody, 0)
        body = parent.add_body(name=link.name, pos=link.place - origin)
        bodies.append(body)
        for hinge in link.hinges:
            name = link.hinge_name(hinge)
            along = [AXES[hinge.axis] == axis for axis in "XYZ"]
            body.add_joint(name=name, axis=along, range=hinge.span, armature=hinge.armature)
            actuator = spec.add_actuator(target=name, trntype=mujoco.mjtTrn.mjTRN_JOINT)
            actuator.set_to_position(kp=hinge.stiffness, kv=hinge.damping)
            actuator.forcerange = [-hinge.max_torque, hinge.max_torque]
        for geom in link.geoms:
            _add_geom(body, link, geom)
    bodies[0].add_freejoint()
    for ground in sorted({geom.ground for link in links for geom in link.geoms if geom.ground is not None}):
        plane = spec.worldbody.add_body(mocap=True).add_geom(type=mujoco.mjtGeom.mjGEOM_PLANE, size=[0, 0, 1])
        plane.contype = 1 << ground
        plane.conaffinity = 0
        plane.quat = [1, -1, 0, 0]
    return spec.compile()


def _add_geom(body: mujoco.MjsBody, link: Link, geom: Geom) -> None:
    added = body.add_geom(mass=geom.mass, contype=0, conaffinity=0 if geom.ground is None else 1 << geom.ground)
    if geom.radius:
        added.type = mujoco.mjtGeom.mjGEOM_CAPSULE
        added.size = [geom.radius, 0, 0]
        added.fromto = np.r_[geom.start - link.place, geom.end - link.place]
    else:
        added.type = mujoco.mjtGeom.mjGEOM_BOX
        added.size = (geom.end - geom.start) / 2
        added.pos = (geom.start + geom.end) / 2 - link.place
