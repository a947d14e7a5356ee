"""The humanoid's collision geometry, masses and PD controllers, and its simulation."""

from typing import NamedTuple

import numpy as np

from locomotion.world.ground import World
from mocap.base.arrays import Floats
from mocap.base.rotations import UP
from physanim.engine.engine import PROCESSOR, Engine
from physanim.engine.links import Geom, Hinge, Link
from physanim.engine.mjcf import build_model
from physanim.engine.simulation import Simulation

from .body import CHEST, FEET, FOREARMS, NAMES, PARENTS, PELVIS, SHINS, THIGHS, Body

GROUNDS = 3  # planes that are laid on the terrain: one under each foot, and one under the rest
BALL_RADIUS, BALL_MASS = 0.14, 4.0  # metres and kg: a medicine ball


class Capsule(NamedTuple):
    part: int
    start: Floats  # the centres of its two ends, with all angles zero
    end: Floats
    radius: float
    mass: float


def _capsule(body: Body, part: int, start: Floats, end: Floats, share: float) -> Capsule:
    mass = body.mass * share
    length = float(np.linalg.norm(end - start))
    radius = np.roots([4 / 3 * np.pi, np.pi * length, 0, -mass / body.parameters.density]).real.max()
    return Capsule(part, start, end, float(radius), mass)


def sole_corners(body: Body) -> tuple[Floats, Floats]:
    """The least and the greatest corner of each foot's box, (2, 3) each, with all angles zero."""
    sizes = body.parameters.proportions
    length = body.length
    ankles = body.places[FEET]
    balls = body.ends[FEET]
    floor = balls[:, 1] - sizes.sole * length
    middle = (ankles[:, 0] + balls[:, 0]) / 2
    half_width = sizes.foot_half_width * length
    least = np.c_[middle - half_width, floor, ankles[:, 2] - sizes.heel * length]
    most = np.c_[middle + half_width, floor + sizes.foot_height * length, balls[:, 2] + sizes.toe * length]
    return least, most


def capsules(body: Body) -> list[Capsule]:
    """One for each part, and then the head's. A foot's stands for its box in water and in the centre of mass."""
    sizes = body.parameters.proportions
    head_share = body.parameters.head_share
    spans = np.stack([body.places, body.ends], axis=1)
    hips = body.places[THIGHS]
    spans[PELVIS] = hips * [sizes.pelvis_width, 0, 0] + (hips.mean(axis=0) + body.ends[PELVIS]) / 2
    both_ways = np.array([[-1], [1]])
    spans[CHEST] -= both_ways * np.c_[[*sizes.chest_inset]] * (body.neck - body.places[CHEST])
    least, most = sole_corners(body)
    along = ((most - least) * [0, 0, 1])[:, None]
    spans[FEET] = (least + most)[:, None] / 2 + both_ways * sizes.foot_half_length * along
    found = [
        _capsule(body, index, spans[index, 0], spans[index, 1], part.share - head_share * (index == CHEST))
        for index, part in enumerate(body.parts)
    ]
    return [*found, _capsule(body, CHEST, body.head - [0, sizes.head * body.length, 0], body.head, head_share)]


def _geoms(body: Body, part: int, geometry: list[Capsule]) -> list[Geom]:
    sizes = body.parameters.proportions
    side = part % 2 if NAMES[part].partition("_")[2] in body.parameters.self_collisions else None
    own = [Geom(*each[1:], GROUNDS - 1) for each in geometry if each.part == part]
    if part in FEET:
        least, most = sole_corners(body)
        return [Geom(least[part % 2], most[part % 2], 0, own[0].mass, part % 2, side, body.parameters.foot_impedance)]
    if part in THIGHS + SHINS:
        return [own[0]._replace(radius=sizes.leg_girth * own[0].radius, side=side)]
    if part in FOREARMS:
        palm = own[0].end + (sizes.hand - sizes.palm) * body.length * UP
        return [own[0]._replace(ground=None), own[0]._replace(end=palm, mass=0)]
    return own


def links_of(body: Body, grounded: bool = True) -> list[Link]:
    """Gains go with the powers of the size that make a larger body move alike, only more slowly."""
    parameters = body.parameters
    size = body.size
    geometry = capsules(body)
    links = []
    for index, part in enumerate(body.parts):
        gains = part.stiffness * size**4, parameters.damping * part.stiffness * size**4.5, part.max_torque * size**4
        hinges = [Hinge(axis, span, *gains, parameters.armature * size**5) for axis, span in enumerate(part.ranges)]
        geoms = _geoms(body, index, geometry)
        if not grounded:
            geoms = [geom._replace(ground=None, side=None) for geom in geoms]
        links.append(Link(NAMES[index], PARENTS[index], body.places[index], hinges, geoms))
    return links


def simulation_of(
    body: Body, world: World | None, count: int, engine: Engine = PROCESSOR, ball: bool = False
) -> Simulation:
    """With no `world` there is nothing to touch."""
    parameters = body.parameters
    links = links_of(body, world is not None)
    sphere = Geom(np.zeros(3), np.zeros(3), BALL_RADIUS, BALL_MASS, GROUNDS - 1) if ball else None
    # MuJoCo's solver is a fifth slower with a warm start, as the PD targets keep changing.
    model = build_model(links, parameters.time_step, parameters.contact_softness, world, warm_start=False, ball=sphere)
    return engine.simulation(model, links, count)
