"""Pixels, against a pinhole camera and a sun worked out here."""

from dataclasses import replace

import numpy as np
import pytest

from locomotion.command import Command
from locomotion.world.ground import World
from locomotion.world.terrain import load_terrain
from tests.puppets import Puppet, biped, quadruped
from viewer.render import gpu, lines
from viewer.render.camera import Camera
from viewer.render.context import offscreen
from viewer.render.light import SUN
from viewer.render.renderer import Characters, Renderer, View

WIDTH, HEIGHT = 320, 240
FOCAL = HEIGHT / 2 / np.tan(np.radians(20))


@pytest.fixture(scope="module")
def render():
    def picture(puppet, camera, **more):
        characters = Characters(puppet.skeleton, puppet.step(Command()))
        renderer.draw((WIDTH, HEIGHT), [View(camera, puppet.world, [characters], **more)])
        return np.asarray(renderer.canvas.read(), int)

    with offscreen():
        renderer = Renderer()
        yield picture
        assert gpu.gl.glGetError() == 0


def pixel(camera, point):
    """(row, column), for a camera that looks along +Z and down by its pitch."""
    x, y, z = np.asarray(point) - camera.target
    cos, sin = np.cos(camera.pitch), np.sin(camera.pitch)
    depth = camera.distance + z * cos - y * sin
    return int(HEIGHT / 2 - FOCAL * (y * cos + z * sin) / depth), int(WIDTH / 2 - FOCAL * x / depth)


def level(distance=5.0, pitch=0.0):
    return Camera(np.array([0, 1.0, 0]), distance, 0.0, pitch)


def test_the_body_is_where_its_joints_are_under_a_blue_sky(render, orange):
    puppet, camera = Puppet(), level()
    puppet.reset((0.8, 0))
    picture = render(puppet, camera)
    rows, columns = np.nonzero(orange(picture))
    assert (rows.min(), rows.max()) == pytest.approx([pixel(camera, (0, y, 0))[0] for y in (1.75, 0)], abs=3)
    assert np.median(columns) == pytest.approx(pixel(camera, (0.8, 1, 0))[1], abs=2)
    assert np.ptp(picture[rows, columns, 0]) > 50  # lit, not flat
    assert picture[0, 0, 2] > picture[0, 0, 0] + 40


@pytest.mark.parametrize(("z", "distance"), [(0, 5.0), (7, 3.0)], ids=["near map", "far map"])
def test_shadows_fall_away_from_the_sun(render, z, distance):
    puppet, camera = Puppet(), level(distance, 0.3)
    puppet.reset((0, z))
    spot = pixel(camera, np.array([0, 1.1, z]) - SUN * 1.1 / SUN[1])
    shaded = render(puppet, camera)[spot]
    puppet.reset((-50, 0))
    assert shaded.sum() < 0.85 * render(puppet, camera)[spot].sum()


def test_the_chequer_is_fixed_to_the_ground_in_metre_squares(render):
    puppet = Puppet()
    puppet.reset((-50, 0))
    for shift in (0.0, 0.6):
        camera = Camera(np.array([shift, 0, 0]), 6.0, 0.0, 1.2)
        picture = render(puppet, camera)
        a, b, c = (picture[pixel(camera, (x, 0, 0.37))][0] for x in (-0.63, 0.37, 1.37))
        assert abs(a - c) < 4 and b - a > 10


def test_heights_and_obstacles_stand_where_the_world_has_them(render):
    heights = np.zeros((101, 81))
    heights[70:80, 50:60] = 2.0  # x from 1 to 1.9, z from 2 to 2.9
    camera, world = level(), World(heights, np.array([[-1.5, 2, 0.4, 2.2]]))
    changed = np.abs(render(Puppet(world=world), camera) - render(Puppet(), camera)).sum(axis=-1) > 30
    inside, outside = [(1.1, 1.9, 2), (1.8, 1.9, 2), (-1.5, 2.1, 2)], [(1.5, 2.1, 2), (2.1, 1.9, 2), (-1.5, 2.4, 2)]
    assert [changed[pixel(camera, point)] for point in inside + outside] == [True] * 3 + [False] * 3


@pytest.mark.parametrize("buried", [[(0, 2, 1, -0.3)], [(0, 2, 1, -0.3), (1, 2, 0.3, -5), (-1, 2, 0.5, 0)]])
def test_an_obstacle_under_the_ground_is_not_drawn(render, buried):
    camera, pillar = level(pitch=0.3), (2, 2, 0.3, 1)
    for seen in ([], [pillar]):
        worlds = (World(obstacles=np.reshape(rows, (-1, 4)).astype(float)) for rows in (seen, [*buried, *seen]))
        np.testing.assert_array_equal(*(render(Puppet(world=world), camera) for world in worlds))


@pytest.mark.parametrize("pitch", [0.3, 0.7, 1.0])
def test_every_riser_of_a_stair_is_darker_than_its_treads(render, pitch):
    stairs, camera = Puppet(world=load_terrain("stairs")), Camera(np.array([0.4, 0.5, 3.3]), 4.2, 0.0, pitch)
    stairs.reset((-20, 0))
    picture, marks = render(stairs, camera).sum(axis=-1), np.arange(2.05, 4, 0.1)

    def brightness(z):
        return picture[pixel(camera, (0.4, stairs.world.height(np.array([0.4, z])), z))]

    rises = np.diff(stairs.world.height(np.c_[0 * marks, marks - 0.05]))
    assert len(risers := marks[:-1][rises > 0.1]) >= 4
    assert all(brightness(z) < 0.8 * min(brightness(z - 0.2), brightness(z + 0.2)) for z in risers)


def test_the_player_shows_through_an_obstacle_in_front(render):
    camera, wide = level(), World(obstacles=np.array([[0, -2.5, 1.5, 3]]))
    picture = render(Puppet(world=wide), camera)
    red, _, blue = picture[pixel(camera, (0, 1.2, 0))]
    assert red > blue + 60
    assert np.ptp(picture[0, 20]) < 20  # further out it is solid grey, with no sky in it


def test_overlays_are_drawn_through_their_points(render):
    camera, line = level(2.0, 0.3), np.array([[[0.5, 0.5, 0], [0.5, 1.3, 0], [0.5, 1.3, 0]]])
    row, column = pixel(camera, (0.5, 0.9, 0))
    near = render(Puppet(), camera, lines=lines.line(line, (0, 0.4, 1, 1), 0.006))[row, column - 2 : column + 3]
    assert (near[:, 2] - near[:, 0]).max() > 120


def test_a_whole_crowd_takes_no_more_draw_calls_than_one(render, monkeypatch):
    calls, draw = [], gpu.gl.glDrawElementsInstanced
    monkeypatch.setattr(gpu.gl, "glDrawElementsInstanced", lambda *arguments: calls.append(draw(*arguments)))
    crowd, camera = Puppet(30), Camera(np.zeros(3), 17.0, 0.0, 1.3)
    crowd.reset(np.mgrid[-5:6:2, -4:5:2].reshape(2, -1).T)
    picture, for_crowd = render(crowd, camera), len(calls)
    alone = Puppet()
    alone.reset((-50, 0))
    changed = np.abs(picture - render(alone, camera)).sum(axis=-1) > 30
    chests = [pixel(camera, (x, 1.4, z)) for x, z in crowd.position]
    assert all(changed[row - 1 : row + 2, column - 1 : column + 2].any() for row, column in chests)
    assert changed.mean() < 0.15
    assert 0 < len(calls) == 2 * for_crowd <= 12


def test_water_tints_what_is_under_it_and_not_what_is_above(render):
    camera = level(pitch=0.4)
    dry, wet = render(Puppet(), camera), render(Puppet(world=World(water=1.0)), camera)
    thigh, head = pixel(camera, (0.09, 0.7, -0.05)), pixel(camera, (0, 1.62, -0.05))
    assert np.array_equal(dry[head], wet[head])
    assert wet[thigh][0] < dry[thigh][0] - 20 and wet[thigh][2] > dry[thigh][2]


@pytest.mark.parametrize("make", [biped, quadruped])
def test_a_leg_that_ends_in_an_end_site_is_joined_to_its_foot(render, make):
    """Its ankle is 20 cm up, and the end site is on the floor."""
    whole = make()
    legs = tuple(replace(leg, chain=leg.chain[:3]) for leg in whole.roles.legs)
    ankles, offsets, tips = [leg.end for leg in legs], whole.offsets.copy(), whole.tips.copy()
    offsets[ankles, 1] += 0.2 - whole.rest.positions[ankles, 1]
    tips[ankles] = [0, -0.19, 0.03]
    skeleton = replace(whole, offsets=offsets, tips=tips, known_roles=replace(whole.roles, legs=legs))
    camera = Camera(np.array([0, 0.3, 0]), 1.5, 0.0, 0.0)
    picture = render(Puppet(skeleton=skeleton), camera)
    x, _, z = skeleton.rest.positions[ankles[0]]
    line = np.array([picture[pixel(camera, (x, y, z))] for y in np.linspace(0.03, 0.2, 30)])
    assert ((line[:, 0] > line[:, 2] + 30) | (line.max(axis=1) < 90)).all()  # the orange shell, or a dark joint
