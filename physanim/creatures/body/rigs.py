"""A species from any rig's skeleton, on two legs or four."""

from typing import Any

import numpy as np

from mocap.base import rotations as rot
from mocap.base.arrays import Floats
from mocap.clip import GRAVITY
from mocap.skeleton import Limb, Skeleton

from .species import Species, species_from

# Sizes are in leg lengths. A gait with no reflexes needs a broad stance, bent knees and, on two legs, large feet.
RADII = {"thigh": 0.09, "shin": 0.06, "foot": 0.05}
TRUNK, STANCE, KNEE = 0.16, 0.25, 0.16  # the trunk's radius, a foot's way out from the midline, and a knee's bend
TOES = {"toe": (0.12, -0.05, 0.27), "inner_toe": (-0.12, -0.05, 0.27), "heel": (0, -0.05, -0.22)}  # from the ankle
BIPED_TEMPOS = np.array([0.4, 0.58])  # strides in a time of sqrt(leg length / gravity)


def species_of(skeleton: Skeleton, name: str) -> Species:
    """The rig's left side, mirrored, with a rigid neck and tail."""
    roles = skeleton.roles
    leg = skeleton.leg_length
    rest = skeleton.rest.positions.astype(float)
    limbs: dict[str, dict[str, Any]] = {}

    def add(key: str, parent: str | None, start: Floats, end: Floats, radius: float, **more: Any) -> None:
        shape = {"from": start.round(4).tolist(), "to": end.round(4).tolist(), "radius": round(radius * leg, 4)}
        limbs[key] = ({"parent": parent} if parent else {}) | shape | more

    middle = rest * [0, 1, 1]
    upright = len(roles.legs) == 2
    tops = [each.upper for each in roles.legs + roles.arms]
    pelvis = middle[tops[0]]
    chest = middle[tops[2]] if len(tops) > 2 else middle[[0, *roles.spine][-1]]
    if np.linalg.norm(chest - pelvis) < 0.1 * leg:
        chest = pelvis + 0.3 * leg * rot.UP
    add("pelvis", None, pelvis, waist := (pelvis + chest) / 2, TRUNK)
    add("chest", "pelvis", waist, chest - 0.1 * (chest - pelvis), TRUNK, yaw=[-25, 25])
    if roles.neck and np.linalg.norm((head := middle[roles.neck[-1]]) - chest) > 0.05 * leg:
        add("neck", "chest", chest, head, 0.5 * TRUNK)
        add("head", "neck", head, head + leg * np.array([0, 0.05, 0] if upright else [0, 0, 0.2]), 0.7 * TRUNK)
    if roles.tail and np.linalg.norm((tip := middle[roles.tail[-1]]) - pelvis) > 0.05 * leg:
        add("tail", "pelvis", pelvis, np.maximum(tip, [0, 0.5 * pelvis[1], -np.inf]), 0.25 * TRUNK)
    for arm in roles.arms[:1]:
        upper, lower = np.linalg.norm(np.diff(rest[[arm.upper, arm.lower, arm.end]], axis=0), axis=1)
        elbow = rest[arm.upper] + upper * np.array([0.26, -0.96, -0.1])
        add("arm", "chest", rest[arm.upper], elbow, 0.05, mirror=True, pitch=[-30, 30], strength=0.2)
        add("forearm", "arm", elbow, wrist := elbow + lower * np.array([0, -0.6, 0.8]), 0.04)
        add("hand", "forearm", wrist, wrist + 0.3 * (wrist - elbow), 0.035)
    for pair, own in enumerate(roles.legs[::2]):
        prefix, parent = "" if upright else ("hind_", "front_")[pair], ("pelvis", "chest")[pair]
        places = _leg(rest, own, leg, upright)
        more: list[dict[str, Any]] = [{"mirror": True}, {}, {"foot": True}]
        if upright or pair:
            more[0] |= {"roll": [-12, 12]}
        if upright:
            more[0], more[1] = more[0] | {"yaw": [-15, 15]}, {"foot": True}
            places[3] = places[2] + leg * np.array(TOES["toe"])
        for index, (part, radius) in enumerate(RADII.items()):
            start, end = places[index : index + 2]
            add(prefix + part, parent, start, end, radius, pitch=[-35, 35], strength=1 + upright, **more[index])
            parent = prefix + part
        for part, toe in [*TOES.items()][1:] if upright else ():
            add(part, "foot", places[2], places[2] + leg * np.array(toe), RADII["foot"], foot=True)
    tempo = {"tempo": (BIPED_TEMPOS * np.sqrt(GRAVITY / leg)).round(2).tolist()} if upright else {}
    return species_from({"name": name[:40] if name.isprintable() else "rig", "limbs": limbs} | tempo)


def _leg(rest: Floats, own: Limb, leg: float, upright: bool) -> Floats:
    """(4, 3): the hip, knee, ankle and toe, splayed, and reaching the floor."""
    places = rest[[own.upper, own.lower, own.end, own.chain[-1]]]
    places[0, 0] = max(places[0, 0], 0.05 * leg)
    places[1:, 0] = np.linspace(places[0, 0], max(places[0, 0], STANCE * leg), 3)[[1, 2, 2]]
    places[3, 1] = RADII["foot"] * leg
    if upright:
        places[2, 1:] = 0.05 * leg + RADII["foot"] * leg, places[0, 2]
    else:
        places[2, 1] = max(places[2, 1], 0.2 * leg)
        places[3, 2] = min(places[3, 2], places[2, 2] + 0.1 * leg)
    bend = places[1, 2] - (places[0, 2] + places[2, 2]) / 2
    places[1, 2] += (1 if upright or bend > 0 else -1) * max(abs(bend), KNEE * leg) - bend
    return places
