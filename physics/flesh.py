"""What a person's body is made of: shapes, masses, hinges and servos."""

from typing import NamedTuple

import numpy as np

from mocap.arrays import Floats
from mocap.legs import BALL_HEIGHT

from .body import CHEST, FEET, MASS_LEG, PARTS, Body
from .links import Hinge, Link, Shape

DENSITY = 985.0  # kg per cubic metre, with the lungs full; the capsules are as thick as that makes them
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


def links_of(body: Body, grounded: bool = True) -> list[Link]:
    size, flesh, (least, most), links = body.length / MASS_LEG, capsules(body), sole_corners(body), []
    for index, part in enumerate(PARTS):
        gains = part.stiffness * size**4, DAMPING * part.stiffness * size**4.5, part.strength * size**4
        hinges = [Hinge(axis, span, *gains, ARMATURE * size**5) for axis, span in enumerate(part.ranges)]
        if index in FEET:
            foot = FEET.index(index)
            shapes = [Shape(least[foot], most[foot], 0, flesh[index].mass, foot if grounded else None)]
        else:
            shapes = [Shape(*each[1:], GROUNDS - 1 if grounded else None) for each in flesh if each.part == index]
        links.append(Link(part.name, part.parent, body.places[index], hinges, shapes))
    return links
