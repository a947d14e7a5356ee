"""Compressed files read as the plain ones that they were made from, and are written plain."""

import io

import numpy as np
import pytest
from PIL import Image
from scipy.spatial import KDTree

from footwork.cli import main
from mocap.base.errors import FootworkError
from mocap.formats import read_clip, read_source
from mocap.formats.gltf.images import embed_images
from mocap.formats.gltf.meshes import read_mesh
from tests.compressed import quantised, with_draco, with_meshopt, with_webp
from tests.scenes import Played, character
from tests.walker import write_walker

WAYS = {
    "draco": with_draco,
    "meshopt": with_meshopt,
    "quantised": quantised,
    "both, as KHR": lambda file: with_meshopt(quantised(file), "KHR_meshopt_compression"),
    "webp": with_webp,
}


@pytest.fixture(scope="module")
def walk(tmp_path_factory):
    write_walker(path := tmp_path_factory.mktemp("walk") / "walk.bvh", [(0.4, 1.3, 0.5)], fps=30)
    return read_clip(path)


def assert_same_points(points, truth):
    """In any order."""
    assert max(KDTree(a).query(b)[0].max() for a, b in [(points, truth), (truth, points)]) < 2e-4


@pytest.mark.parametrize("way", WAYS)
def test_a_compressed_character_is_read_and_written_as_the_plain_one(tmp_path, walk, way):
    plain = character(walk, frames=4).save(tmp_path / "plain.glb")
    packed = WAYS[way](character(walk, frames=4)).save(tmp_path / "packed.glb")
    (truth, true_armature), (clip, armature) = read_source(plain), read_source(packed)
    np.testing.assert_allclose(armature.rest, true_armature.rest, atol=1e-5)
    np.testing.assert_allclose(clip.poses.positions, truth.poses.positions, atol=2e-4)

    for path in (plain, packed):
        assert main(["convert", str(path), str(path.with_suffix(".out.glb"))]) == 0
    true_file, file = (Played(path.with_suffix(".out.glb")) for path in (plain, packed))
    assert "extensions" not in str(file.json) and len(file.json["buffers"]) == 1
    (points,), (true_points,) = file.skinned(3), true_file.skinned(3)
    (primitive,) = file.json["meshes"][0]["primitives"]
    assert file.array(primitive["attributes"]["POSITION"]).dtype == np.float32
    np.testing.assert_allclose(file.array(primitive["attributes"]["WEIGHTS_0"]).sum(axis=1), 1, atol=1e-6)
    corners = file.array(primitive["indices"]) if "indices" in primitive else np.arange(len(points))
    assert_same_points(points[corners.reshape(-1, 3)].mean(axis=1), true_points.reshape(-1, 3, 3).mean(axis=1))
    image = file.json["images"][file.json["textures"][0]["source"]]
    picture = Image.open(io.BytesIO(file.view(image["bufferView"])))
    assert (image["mimeType"], picture.format, picture.getpixel((0, 0))) == ("image/png", "PNG", (255, 0, 0))


def test_a_quantised_character_whose_nodes_are_posed_rests_on_the_floor_over_its_hips(tmp_path, walk):
    """Neither the bind matrices nor the nodes still say where the mesh's origin was."""
    plain, packed = (
        read_source(way(character(walk, posed=True)).save(tmp_path / "a.glb"))[1] for way in (lambda f: f, quantised)
    )
    truth, mesh = read_mesh(plain), read_mesh(packed)
    shift = packed.rest[0, :3, 3] - plain.rest[0, :3, 3]
    np.testing.assert_allclose(packed.rest[:, :3, 3], plain.rest[:, :3, 3] + shift, atol=1e-4)
    np.testing.assert_allclose(mesh.points, truth.points + shift, atol=1e-4)
    np.testing.assert_allclose(packed.rest[0, [0, 2], 3], walk.poses.positions[9, 0, ::2] / 100, atol=1e-4)
    assert mesh.points[:, 1].min() == pytest.approx(0, abs=1e-4)


@pytest.mark.parametrize(("way", "cause"), [("draco", "Draco data is damaged"), ("meshopt", "meshopt data is damaged")])
def test_damaged_data_gets_one_line(tmp_path, make_bvh, read, way, cause):
    file, random = WAYS[way](character(read(make_bvh(joints=3).text), frames=2)), np.random.default_rng(0)
    sound, causes = file.data, []
    for place in random.integers(len(sound), size=150):
        file.data = sound[:place] + random.bytes(3) + sound[place + 3 :]
        try:
            read_mesh(read_source(file.save(tmp_path / "a.glb"))[1])
        except FootworkError as error:
            causes.append(str(error))
    assert all(line.isprintable() and "a.glb: " in line for line in causes)
    assert sum(cause in line for line in causes) > 5


def test_meshopt_is_not_believed_about_a_vast_count(tmp_path, walk):
    file = with_meshopt(character(walk))
    file.json["bufferViews"][0]["extensions"]["EXT_meshopt_compression"]["count"] = 5 * 10**7
    with pytest.raises(FootworkError, match=r"bufferViews\[0\]: its meshopt data is damaged"):
        read_clip(file.save(tmp_path / "a.glb"))


def test_a_damaged_image_becomes_white_with_a_note(tmp_path, walk):
    file = with_webp(character(walk))
    file.json["bufferViews"][-1]["byteLength"] = 20
    (note,) = embed_images(read_source(file.save(tmp_path / "a.glb"))[1].document)
    assert note.endswith("a.glb: images[0]: cannot be decoded; used plain white")


def test_what_exporters_leave_invalid_is_not_written_again(tmp_path, walk):
    file = character(walk, frames=2)
    attributes = file.json["meshes"][0]["primitives"][0]["attributes"]
    file.json["skins"][0]["skeleton"], attributes["COLOR_1"] = 1, attributes["WEIGHTS_0"]
    assert main(["convert", str(file.save(tmp_path / "a.glb")), str(tmp_path / "b.glb")]) == 0
    written = Played(tmp_path / "b.glb").json
    assert "skeleton" not in written["skins"][0] and "COLOR_1" not in str(written["meshes"])
