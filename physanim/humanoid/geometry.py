"""The humanoid's collision geometry, masses and PD controllers, and its simulation."""

from typing import NamedTuple

import numpy as np

from mocap.base.arrays import Floats
from physanim.engine.links import Geom, Hinge, Link
from physanim.engine.simulation import Simulation

from .body import CHEST, FEET, NAMES, PARENTS, PELVIS, THIGHS, Body

GROUNDS = 3  # planes that are laid on the terrain: one under each foot, and one under the rest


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


def _links(body: Body, grounded: bool) -> list[Link]:
    """Gains go with the powers of the size that make a larger body move alike, only more slowly."""
    parameters = body.parameters
    size = body.size
    geometry = capsules(body)
    least, most = sole_corners(body)
    links = []
    for index, part in enumerate(body.parts):
        gains = part.stiffness * size**4, parameters.damping * part.stiffness * size**4.5, part.max_torque * size**4
        hinges = [Hinge(axis, span, *gains, parameters.armature * size**5) for axis, span in enumerate(part.ranges)]
        if index in FEET:
            foot = FEET.index(index)
            geoms = [Geom(least[foot], most[foot], 0, geometry[index].mass, foot if grounded else None)]
        else:
            geoms = [Geom(*each[1:], GROUNDS - 1 if grounded else None) for each in geometry if each.part == index]
        links.append(Link(NAMES[index], PARENTS[index], body.places[index], hinges, geoms))
    return links


def simulation_of(body: Body, count: int, threads: int = 1, grounded: bool = True) -> Simulation:
    """Unless it is `grounded`, there is nothing to touch."""
    parameters = body.parameters
    return Simulation(_links(body, grounded), parameters.time_step, parameters.contact_softness, count, threads)
