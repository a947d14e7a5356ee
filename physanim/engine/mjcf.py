"""Building MuJoCo's model (MJCF) of a tree of links."""

from collections.abc import Sequence

import mujoco
import numpy as np

from locomotion.world.ground import World
from mocap.clip import GRAVITY

from .links import AXES, Geom, Link

SOLVER_TOLERANCE = 1e-4
MARGIN = 2.0  # metres by which a height field runs on past the world's heights
_GROUND_BITS, _SIDE_BIT = 0xFF, 0x100  # of MuJoCo's collision masks
_Z_TO_Y = (1, -1, 0, 0)  # MuJoCo's planes, height fields and cylinders face +Z


def build_model(
    links: Sequence[Link],
    time_step: float,
    contact_softness: float,
    world: World | None = None,
    warm_start: bool = True,
    ball: Geom | None = None,
) -> mujoco.MjModel:
    """Only hinges have actuators, so none can push on the first link.

    `contact_softness` is a contact's time constant, in time steps; under two is unstable. The `world`'s heights and
    obstacles are solid. A `ball` is a free sphere that hits those, its own ground plane, and the links.
    """
    spec = mujoco.MjSpec()
    spec.compiler.degree = True
    spec.option.timestep = time_step
    spec.option.gravity = [0, -GRAVITY, 0]
    spec.option.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    spec.option.tolerance = SOLVER_TOLERANCE
    spec.option.disableflags |= mujoco.mjtDisableBit.mjDSBL_ISLAND
    spec.option.disableflags |= 0 if warm_start else mujoco.mjtDisableBit.mjDSBL_WARMSTART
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
        plane.quat = _Z_TO_Y
    if ball is not None:
        body = spec.worldbody.add_body()
        body.add_freejoint()
        masks = {"contype": _GROUND_BITS, "conaffinity": 1 << (ball.ground or 0)}
        body.add_geom(size=[ball.radius, 0, 0], mass=ball.mass, **masks)
    if world is not None:
        _add_world(spec, world)
    return spec.compile()


def _add_world(spec: mujoco.MjSpec, world: World) -> None:
    solid = {"quat": _Z_TO_Y, "contype": _GROUND_BITS, "conaffinity": 0}
    if world.heights is not None:
        heights = np.pad(world.heights[::-1], round(MARGIN / world.cell), "edge")
        rows, columns = heights.shape
        size = [(columns - 1) * world.cell / 2, (rows - 1) * world.cell / 2, max(np.ptp(heights), 1e-6), MARGIN]
        spec.add_hfield(name="terrain", nrow=rows, ncol=columns, size=size, userdata=heights.ravel())
        spec.worldbody.add_geom(
            type=mujoco.mjtGeom.mjGEOM_HFIELD, hfieldname="terrain", pos=[0, heights.min(), 0], **solid
        )
    posts = world.obstacles[world.obstacles[:, 3] > 0]
    for (x, z, radius, height), foot in zip(posts, world.height(posts[:, :2]), strict=True):
        half = (height + radius) / 2  # it starts under the ground, so as to leave no gap on a slope
        place = [x, foot + height - half, z]
        spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_CYLINDER, size=[radius, half, 0], pos=place, **solid)


def _add_geom(body: mujoco.MjsBody, link: Link, geom: Geom) -> None:
    ground = 0 if geom.ground is None else 1 << geom.ground
    masks = {"contype": _SIDE_BIT * (geom.side == 0), "conaffinity": ground | _SIDE_BIT * (geom.side == 1)}
    added = body.add_geom(mass=geom.mass, priority=1, **masks)
    added.solimp[:2] = geom.impedance
    if geom.radius:
        added.type = mujoco.mjtGeom.mjGEOM_CAPSULE
        added.size = [geom.radius, 0, 0]
        added.fromto = np.r_[geom.start - link.place, geom.end - link.place]
    else:
        added.type = mujoco.mjtGeom.mjGEOM_BOX
        added.size = (geom.end - geom.start) / 2
        added.pos = (geom.start + geom.end) / 2 - link.place
