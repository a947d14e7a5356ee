"""Feet land flat on the treads of any stairs, against the geometry of the ground."""

import numpy as np
import pytest

import footwork
from footwork import Body, Command
from locomotion.world.ground import CELL, World
from mocap.base.series import spans

MARKS = np.arange(-150, 151) * CELL


def flight(rise, tread):
    """Eight steps up from 1 m along +Z, and at once as many down."""
    return np.tile(rise * np.clip(np.minimum(MARKS - 1.01, 1.01 + 16 * tread - MARKS) // tread + 1, 0, 8)[:, None], 301)


def footfalls(name, heights, speed, course, followed):
    """For each on the stairs: how far the ground under the ankle is from that under the ball, and the foot's pitch."""
    hero, world, velocity = (
        footwork.load(name, terrain=heights),
        World(heights),
        speed * np.array([np.sin(course), np.cos(course)]),
    )
    hero.reset(heading=course)
    legs, places = hero.skeleton.roles.legs, []
    for x, z in np.outer(np.arange(round(60 * 9 / velocity[1])) / 60, velocity):
        body = Body(position=(x, float(world.height(np.array([x, z]))), z), heading=course) if followed else None
        places.append(hero.step(Command(velocity), body=body).positions[0, [(leg.end, leg.chain[-1]) for leg in legs]])
    places = np.array(places)
    speeds, bones = np.linalg.norm(np.gradient(places, axis=0), axis=-1) * 60, places[:, :, 1] - places[:, :, 0]
    pitch = np.degrees(np.arcsin(bones[..., 1] / np.linalg.norm(bones, axis=-1)))
    stances = [(start, stop, leg) for leg in (0, 1) for start, stop in spans(speeds[:, leg, 1] < 0.3)]
    falls = [
        (start + speeds[start:stop, leg].sum(axis=1).argmin(), leg) for start, stop, leg in stances if stop - start > 12
    ]
    frames, feet = np.array([fall for fall in falls if world.height(places[fall]).max() > 0]).T
    return np.ptp(world.height(places[frames, feet]), axis=1), pitch[frames, feet] - pitch[0, feet]


@pytest.mark.parametrize("followed", [False, True], ids=["own root", "followed"])
@pytest.mark.parametrize("name", ["pfnn", "mann"])
def test_feet_land_on_the_treads_and_lie_flat(name, followed):
    cases = [(0.16, 0.4, 0.8, 0), (0.12, 0.5, 1.2, 0), (0.17, 0.3, 0.65, 0), (0.14, 0.4, 1.0, 0.4)]
    falls = [footfalls(name, flight(rise, tread), speed, course, followed) for rise, tread, speed, course in cases]
    edges, tilts = map(np.concatenate, zip(*falls, strict=True))
    assert len(edges) > 35
    assert (edges > 0.04).mean() < 0.15  # by chance, over 0.4
    assert np.abs(tilts).max() < 18  # captured people reach 14, and a foot on an edge 26


def test_on_an_even_slope_no_foot_is_moved():
    hero = footwork.load("mann", terrain=np.tile(0.3 * MARKS[:, None], 301))
    for _ in range(300):
        pose = hero.step(Command((0, 1.1)))
        assert not hero.batch["character.lock.feet.aim_z"].any()
    assert pose.positions[0, 0, 1] > 2
