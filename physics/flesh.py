"""What a body is made of, as MuJoCo is told it: shapes, masses, hinges and servos."""

from typing import NamedTuple

import mujoco
import numpy as np

from mocap.arrays import Floats
from mocap.legs import BALL_HEIGHT

from .body import AXES, CHEST, FEET, MASS, MASS_LEG, PARTS, Body

DENSITY = 985.0  # kg per cubic metre, with the lungs full; the capsules are as thick as that makes them
TIME_STEP = 1 / 120
DAMPING = 0.06  # seconds: each servo's damping over its stiffness
ARMATURE = 0.06  # kg m^2 at each hinge, for a body of MASS
HEAD_SHARE = 0.07
GROUNDS = 3  # planes that are laid on the terrain: one under each foot, and one under the rest


class Capsule(NamedTuple):
    part: int
    start: Floats  # the centres of its two ends, with all angles zero
    end: Floats
    radius: float
    mass: float


def _capsule(part: int, start: Floats, end: Floats, mass: float) -> Capsule:
    length = float(np.linalg.norm(end - start))
    radius = np.roots([4 / 3 * np.pi, np.pi * length, 0, -mass / DENSITY]).real.max()
    return Capsule(part, start, end, float(radius), mass)


def sole_corners(body: Body) -> tuple[Floats, Floats]:
    """The least and the greatest corner of each foot's box, (2, 3) each, with all angles zero."""
    ankles, balls, length = body.places[FEET], body.ends[FEET], body.length
    floor, middle = balls[:, 1] - BALL_HEIGHT * length, (ankles[:, 0] + balls[:, 0]) / 2
    least = np.c_[middle - 0.055 * length, floor, ankles[:, 2] - 0.07 * length]
    return least, np.c_[middle + 0.055 * length, floor + 0.05 * length, balls[:, 2] + 0.03 * length]


def capsules(body: Body) -> list[Capsule]:
    """One for each part, and then the head's. A foot's stands for its box in water and in the centre of mass."""
    spans = np.stack([body.places, body.ends], axis=1)
    spans[0] = body.places[[2, 3]] * [0.7, 0, 0] + (body.places[[2, 3]].mean(axis=0) + body.ends[0]) / 2
    spans[CHEST] += np.array([[0.3], [-0.2]]) * (body.neck - body.places[CHEST])
    least, most = sole_corners(body)
    spans[FEET] = (least + most)[:, None] / 2 + np.array([[-0.4], [0.4]]) * ((most - least) * [0, 0, 1])[:, None]
    masses = [body.mass * (part.share - HEAD_SHARE * (index == CHEST)) for index, part in enumerate(PARTS)]
    head = _capsule(CHEST, body.head - [0, 0.02 * body.length, 0], body.head, HEAD_SHARE * body.mass)
    return [*(_capsule(index, spans[index, 0], spans[index, 1], mass) for index, mass in enumerate(masses)), head]


def build_model(body: Body, grounded: bool) -> mujoco.MjModel:
    """Parts do not collide with each other. Only hinges have servos, so none can push on the pelvis."""
    spec, size = mujoco.MjSpec(), body.length / MASS_LEG
    spec.compiler.degree, spec.option.timestep, spec.option.gravity = True, TIME_STEP, [0, -9.81, 0]
    spec.option.integrator, spec.option.tolerance = mujoco.mjtIntegrator.mjINT_IMPLICITFAST, 1e-4
    spec.option.disableflags |= mujoco.mjtDisableBit.mjDSBL_ISLAND
    made: list[mujoco.MjsBody] = []
    for index, part in enumerate(PARTS):
        parent, origin = (made[part.parent], body.places[part.parent]) if index else (spec.worldbody, 0)
        made.append(parent.add_body(name=part.name, pos=body.places[index] - origin))
        for axis, span in zip(AXES, part.ranges, strict=False):
            along = [axis == name for name in "XYZ"]
            armature = ARMATURE * body.mass / MASS * size**2
            made[index].add_joint(name=f"{part.name}_{axis}", axis=along, range=span, armature=armature)
    made[0].add_freejoint()
    for part in PARTS:
        for axis in AXES[: len(part.ranges)]:
            servo = spec.add_actuator(target=f"{part.name}_{axis}", trntype=mujoco.mjtTrn.mjTRN_JOINT)
            servo.set_to_position(kp=part.stiffness * size**4, kv=DAMPING * part.stiffness * size**4.5)
            servo.forcerange = np.array([-1, 1]) * part.strength * size**4
    least, most = sole_corners(body)
    for each in capsules(body):
        ground, origin = FEET.index(each.part) if each.part in FEET else 2, body.places[each.part]
        geom = made[each.part].add_geom(mass=each.mass, contype=0, conaffinity=grounded << ground)
        if each.part in FEET:
            geom.type, geom.size = mujoco.mjtGeom.mjGEOM_BOX, (most - least)[ground] / 2
            geom.pos = (most + least)[ground] / 2 - origin
        else:
            geom.type, geom.size = mujoco.mjtGeom.mjGEOM_CAPSULE, [each.radius, 0, 0]
            geom.fromto = np.r_[each.start - origin, each.end - origin]
    for ground in range(GROUNDS * grounded):
        plane = spec.worldbody.add_body(mocap=True).add_geom(type=mujoco.mjtGeom.mjGEOM_PLANE, size=[0, 0, 1])
        plane.contype, plane.conaffinity, plane.quat = 1 << ground, 0, [1, -1, 0, 0]
    return spec.compile()
