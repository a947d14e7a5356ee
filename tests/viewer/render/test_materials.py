"""Textures in pixels: a glTF square that faces the camera, against what the specification says is on it."""

import io

import numpy as np
import pytest
from PIL import Image

from locomotion.world.ground import World
from mocap.formats import read_source
from mocap.formats.gltf.meshes import read_mesh
from mocap.pose import Pose
from mocap.rig.model import own_rig
from tests.puppets import biped
from tests.scenes import Gltf
from viewer.render import gpu
from viewer.render.camera import Camera
from viewer.render.context import offscreen
from viewer.render.light import SUN
from viewer.render.renderer import Characters, Renderer, View

SIZE, DISTANCE = 120, 4.0
FOCAL = SIZE / 2 / np.tan(np.radians(20))
COLOURS = {"r": (255, 0, 0, 255), "g": (0, 255, 0, 255), "b": (0, 0, 255, 255), "k": (0, 0, 0, 255)}
COLOURS |= {"y": (255, 255, 0, 255), "-": (255, 0, 0, 100), "w": (255, 255, 255, 255)}
CORNERS = np.array([[0, 0], [0, 1], [1, 1], [1, 0]])  # from the top left, as the camera sees them
NEAREST, CLAMP, MIRROR = {"magFilter": 9728}, 33071, 33648


def square(rows="rg bk", sampler=NEAREST, use=(), look=(), material=(), **attributes):
    """A metre wide, with its middle a metre up. `rows` spell its texture's texels, from the top."""
    file = Gltf([{"name": "hips", "children": [1]}, {"mesh": 0}])
    texels = np.array([[COLOURS[letter] for letter in row] for row in rows.split()], np.uint8)
    Image.fromarray(texels).save(image := io.BytesIO(), "PNG")
    attributes = {"POSITION": np.c_[[0.5, 1.5] - CORNERS, [0] * 4], "TEXCOORD_0": CORNERS} | attributes
    primitive = {"attributes": {name: file.array(values) for name, values in attributes.items()}, "material": 0}
    look = {"baseColorTexture": {"index": 0, **dict(use)}, **dict(look)}
    file.json |= {
        "meshes": [{"primitives": [primitive | {"mode": 6}]}],
        "materials": [{"pbrMetallicRoughness": look, **dict(material)}],
        "textures": [{"source": 0, "sampler": 0}],
        "samplers": [sampler],
        "images": [{"bufferView": file.view(image.getvalue()), "mimeType": "image/png"}],
    }
    return file


@pytest.fixture(scope="module")
def render(tmp_path_factory):
    def picture(file, xs=(0,), pitch=0.0):
        """Of a character at each x, whose hips carry the file's mesh."""
        rig = own_rig(skeleton := biped())
        rig.__dict__["mesh"] = read_mesh(read_source(file.save(path))[1])
        places = skeleton.rest.positions + np.outer(xs, [1, 0, 0])[:, None]
        pose = Pose(places, np.tile(skeleton.rest.rotations, (len(xs), 1, 1)))
        camera = Camera(np.array([0, 1.0, 0]), DISTANCE, 0.0, pitch)
        renderer.draw((SIZE, SIZE), [View(camera, world, [Characters(skeleton, pose, rig)])])
        return np.asarray(renderer.canvas.read(), int)

    path, world = tmp_path_factory.mktemp("square") / "square.glb", World()
    with offscreen():
        renderer = Renderer()
        yield picture
        assert gpu.gl.glGetError() == 0


def at(picture, right, down, x=0):
    """The colour at these shares of the square's width and height."""
    row, column = (SIZE / 2 + FOCAL / DISTANCE * (np.array([down, right - x]) - 0.5)).astype(int)
    return picture[row, column]


def seen(picture, cells=2, x=0):
    """The letter of each cell's colour. The pale ground and sky are `w`."""
    letters = {tuple(np.array(colour[:3]) > 0): letter for letter, colour in COLOURS.items() if letter != "-"}
    middles = (np.arange(cells) + 0.5) / cells
    return " ".join("".join(letters[tuple(at(picture, u, v, x) > 110)] for u in middles) for v in middles)


def transform(**fields):
    return {"extensions": {"KHR_texture_transform": fields}}


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, "rg bk"),
        ({"rows": "rgr gbg rgr"}, "rgr gbg rgr"),  # no vertex is blue or green
        ({"rows": "yy ww", "look": {"baseColorFactor": [0, 1, 1, 1]}, "COLOR_0": [[1, 1, 0]] * 4}, "gg gg"),
        ({"use": {"texCoord": 1}, "TEXCOORD_1": 1 - CORNERS}, "kb gr"),
        ({"use": transform(offset=[0.5, 0], scale=[0.5, 1])}, "gg kk"),
        ({"use": transform(offset=[0, 1], rotation=np.pi / 2)}, "br kg"),
        ({"TEXCOORD_0": 2 * CORNERS}, "rgrg bkbk rgrg bkbk"),
        ({"TEXCOORD_0": 2 * CORNERS, "sampler": NEAREST | {"wrapS": MIRROR, "wrapT": CLAMP}}, "rggr bkkb bkkb bkkb"),
        ({"rows": "-g b-"}, "rg br"),
        ({"rows": "-g b-", "material": {"alphaMode": "MASK"}}, "wg bw"),
        ({"rows": "-g b-", "material": {"alphaMode": "MASK", "alphaCutoff": 0.3}}, "rg br"),
        ({"material": {"alphaMode": "MASK"}, "COLOR_0": np.c_[np.ones((4, 3)), CORNERS[:, 0]]}, "wg wk"),
    ],
)
def test_the_square_shows_its_base_colour(render, settings, expected):
    assert seen(render(square(**settings)), len(expected.split())) == expected


def test_filters_smooth_the_texels_or_keep_them_square(render):
    sharp, smooth = (at(render(square("rg", sampler)), 0.45, 0.5) for sampler in (NEAREST, {}))
    assert sharp[1] < 60 and min(smooth[:2]) > 100
    fine = {"rows": "rg", "TEXCOORD_0": 333 * CORNERS}
    aliased, mipmapped = (render(square(sampler=each, **fine))[45:75, 45:75] for each in ({"minFilter": 9728}, {}))
    assert np.ptp(aliased[..., 0]) > 100 and np.ptp(mipmapped[..., 0]) < 10


def test_a_texel_is_as_bright_as_the_same_colour_in_a_factor(render, monkeypatch):
    monkeypatch.setitem(COLOURS, "m", (128, 128, 128, 255))
    linear = ((128 / 255 + 0.055) / 1.055) ** 2.4
    textured, plain = render(square("m")), render(square("w", look={"baseColorFactor": [linear] * 3 + [1]}))
    np.testing.assert_allclose(at(textured, 0.5, 0.5), at(plain, 0.5, 0.5), atol=2)


def test_a_blended_surface_shows_a_share_of_what_is_behind_it(render):
    modes = [{"alphaMode": "OPAQUE"}, {"alphaMode": "BLEND"}, {"alphaMode": "MASK"}]
    solid, blended, behind = (render(square("-", material=mode))[45:75, 45:75, 1].mean() for mode in modes)
    assert (behind - blended) / (behind - solid) == pytest.approx(100 / 255, abs=0.15)


def test_a_hole_casts_no_shadow(render):
    x, _, z = np.array([0, 1, 0]) - SUN / SUN[1]
    depth = DISTANCE + z * np.cos(0.5) + np.sin(0.5)
    spot = int(SIZE / 2 - FOCAL * (z * np.sin(0.5) - np.cos(0.5)) / depth), int(SIZE / 2 - FOCAL * x / depth)
    shaded, lit = (render(square(rows, material={"alphaMode": "MASK"}), pitch=0.5)[spot] for rows in "r-")
    assert shaded.sum() < 0.85 * lit.sum()


def test_each_material_has_its_own_texture_and_a_crowd_takes_no_more_draw_calls(render, monkeypatch):
    file = square("-g b-", material={"alphaMode": "MASK"})
    (front,) = primitives = file.json["meshes"][0]["primitives"]
    behind = {"POSITION": file.array(np.c_[[0.5, 1.5] - CORNERS, [0.01] * 4])}
    primitives.append(front | {"attributes": behind, "material": 1})
    file.json["materials"].append({"pbrMetallicRoughness": {"baseColorFactor": [1, 1, 0, 1]}})
    calls, draw = [], gpu.Geometry.draw
    monkeypatch.setattr(gpu.Geometry, "draw", lambda *arguments: calls.append(draw(*arguments)))
    assert seen(render(file)) == "yg by"
    alone = len(calls)
    crowd = render(file, xs=(0.7, -0.7))
    assert seen(crowd, x=0.7) == seen(crowd, x=-0.7) == "yg by" and len(calls) == 2 * alone
