"""An export holds what its shown scene uses, and nothing else."""

import base64
import copy
import io
import json
import re
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, PngImagePlugin

from footwork.cli import main
from mocap.rig.reading import read_rig
from tests.scenes import Played, character, fbx, red_png

pytestmark = pytest.mark.usefixtures("here")
SECRET = b"SECRET, 24 bytes of it. "


def export(file, *flags):
    file.save(Path("rig.glb"))
    assert main(["run", "mann", "--commands", "go.csv", "--rig", "rig.glb", "-o", "out.glb", *flags]) == 0
    return Played(Path("out.glb"), "out")


def glb_of_page():
    assert main(["export", "mann", "--rig", str(Path("rig.glb").absolute()), "-o", "out.html"]) == 0
    page = Path("out.html").read_text("utf-8")
    assert str(Path.cwd()) not in page
    return base64.b64decode(re.search(r'"glb": "([^"]*)"', page)[1])


def image_of(played, texture):
    return played.view(played.json["images"][texture["source"]]["bufferView"])


def encoded(picture, kind, **options):
    picture.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def with_outfit(file, reach=1000):
    """Gives the node of a second skinned mesh, which is first in every list and has data and an image of its own."""
    tree = file.json
    (primitive,) = tree["meshes"][0]["primitives"]
    other = copy.deepcopy(primitive)
    count = tree["accessors"][primitive["attributes"]["POSITION"]]["count"]
    other["attributes"]["POSITION"] = file.array(np.random.default_rng(0).uniform(-reach, reach, (count, 3)))
    tree["images"].insert(0, {"bufferView": file.view(red_png() + SECRET), "mimeType": "image/png"})
    tree["textures"] = [{"source": 0}, {"source": 1}]
    tree["materials"] = [
        {"name": n, "pbrMetallicRoughness": {"baseColorTexture": {"index": i}}}
        for i, n in enumerate(["SECRET", "suit"])
    ]
    tree["meshes"].insert(0, {"name": "SECRET", "primitives": [other]})
    primitive["material"] = tree["nodes"][-2]["mesh"] = 1
    tree["nodes"].append({"name": "SECRET", "mesh": 0, "skin": 0})
    return len(tree["nodes"]) - 1


@pytest.mark.parametrize("way", ["second scene", "first scene", "no scene", "level", "level, with no scenes"])
def test_only_the_default_scene_and_the_finest_level_are_fitted_and_exported(stroll, way):
    alone = export(character(stroll, frames=2))
    points = len(read_rig(Path("rig.glb")).mesh.points)
    file = character(stroll, frames=2)
    top, outfit, tree = len(file.json["nodes"]) - 1, with_outfit(file), file.json
    file.animate("SECRET", [0, 1], {(outfit, "translation"): np.eye(3)[:2]})
    if "level" in way:
        tree["nodes"][top - 1]["extensions"], tree["extensionsUsed"] = {"MSFT_lod": {"ids": [outfit]}}, ["MSFT_lod"]
    if "no scenes" not in way:
        tree["scenes"] = [{"nodes": [top]}] + [{"name": "SECRET", "nodes": [top, outfit]}] * ("no scene" not in way)
    if way == "first scene":
        tree["scene"], tree["scenes"] = 1, tree["scenes"][::-1]
    played = export(file, "--keep-animations")
    assert len(read_rig(Path("rig.glb")).mesh.points) == points
    np.testing.assert_allclose(played.skinned(25), alone.skinned(25), atol=1e-5)
    assert image_of(played, *played.json["textures"]) == red_png()
    assert not re.search(b"SECRET|MSFT_lod", Path("out.glb").read_bytes() + glb_of_page())


def test_only_the_finest_level_of_an_fbx_is_read(stroll):
    skeleton = stroll.skeleton
    text = fbx(skeleton.names, skeleton.parents, skeleton.offsets)
    Path("one.fbx").write_text(text)
    body, shape = (re.search(rf"\n{kind}: (\d+), \"{kind}::Body", text)[1] for kind in ("Model", "Geometry"))
    objects = 'Model: 1, "Model::Levels", "LodGroup" {\n}\nNodeAttribute: 2, "NodeAttribute::", "LodGroup" {\n}\n'
    objects += 'Model: 3, "Model::Coarse", "Mesh" {\n}\n'
    links = "".join(f'C: "OO",{pair}\n' for pair in ("1,0", "2,1", f"{body},1", "3,1", f"{shape},3"))
    text = text.replace("Objects: {\n", "Objects: {\n" + objects).replace(f'C: "OO",{body},0\n', links)
    Path("two.fbx").write_text(text)
    assert len(read_rig(Path("two.fbx")).mesh.points) == len(read_rig(Path("one.fbx")).mesh.points)


def test_unused_data_and_tools_notes_are_left_out(stroll):
    alone = export(character(stroll))
    file = character(stroll, frames=len(stroll))
    tree, notes = file.json, PngImagePlugin.PngInfo()
    Path("notes.txt").write_bytes(SECRET)
    file.more_buffers = [{"uri": "notes.txt", "byteLength": len(SECRET)}]
    notes.add_text("File", "/home/SECRET/hero.blend")
    red = Image.new("RGB", (8, 8), "red")
    pictures = encoded(red, "PNG", pnginfo=notes) + SECRET, encoded(red, "JPEG", comment=SECRET, exif=b"Exif\0\0SECRET")
    tree["images"] = [{"name": r"C:\SECRET\skin", "bufferView": file.view(data)} for data in pictures]
    tree["images"].append({"uri": "SECRET.png"})
    tree["textures"].append({"source": 1})
    tree["materials"][0]["emissiveTexture"] = {"index": 1}
    tree["animations"][0]["name"] = "SECRET"
    file.array(np.frombuffer(SECRET, "u1"), "|u1")
    for accessor in tree["accessors"]:  # all in one view, as some exporters have them
        accessor |= {"byteOffset": tree["bufferViews"][accessor["bufferView"]]["byteOffset"]}
        accessor["bufferView"] = len(tree["bufferViews"])
    tree["bufferViews"].append({"buffer": 0, "byteLength": len(file.data)})
    for item in (tree, tree["asset"], tree["nodes"][3], tree["materials"][0], tree["accessors"][0], tree["meshes"][0]):
        item["extras"] = {"source": "/home/SECRET/hero.blend"}
    tree["meshes"][0]["extras"]["targetNames"] = ["smile"]
    tree["nodes"][2]["extensions"], tree["extensionsUsed"] = {"ACME_x": {"from": r"D:\SECRET\a.max"}}, ["ACME_x"]
    played = export(file)
    assert b"SECRET" not in Path("out.glb").read_bytes() + glb_of_page()
    assert len(played.json["accessors"]) == len(alone.json["accessors"]) and len(played.data) < len(alone.data) + 1000
    np.testing.assert_allclose(played.skinned(25), alone.skinned(25), atol=1e-5)
    assert played.json["meshes"][0]["extras"] == {"targetNames": ["smile"]}
    for texture in played.json["textures"]:
        assert np.allclose(Image.open(io.BytesIO(image_of(played, texture))).getpixel((3, 3)), (255, 0, 0), atol=3)


@pytest.mark.parametrize("storage", ["strided", "sparse"])
def test_interleaved_and_sparse_data_survive(stroll, storage):
    file = character(stroll)
    points = read_rig(file.save(Path("rig.glb"))).file_mesh.points
    attributes = file.json["meshes"][0]["primitives"][0]["attributes"]
    uvs = np.random.default_rng(0).uniform(size=(len(points), 2)) * (np.arange(len(points)) % 2)[:, None]
    attributes["TEXCOORD_0"] = file.array(uvs, storage=storage)
    export(file)
    np.testing.assert_allclose(read_rig(Path("out.glb")).file_mesh.texturing.uvs, uvs, atol=1e-6)


def test_extensions_follow_what_they_refer_to(stroll):
    file = character(stroll, frames=2)
    top, _, tree = len(file.json["nodes"]) - 1, with_outfit(file), file.json
    tree["scenes"] = [{"nodes": [top]}]
    green = encoded(Image.new("RGB", (1, 1), "green"), "PNG")
    tree["images"].append({"bufferView": file.view(green)})
    tree["textures"].append({"source": 2})
    tree["materials"].append(
        {"name": "gold", "extensions": {"KHR_materials_sheen": {"sheenColorTexture": {"index": 2}}}}
    )
    tree["meshes"][1]["primitives"][0]["extensions"] = {"KHR_materials_variants": {"mappings": [{"material": 2}]}}
    pointer = {"KHR_animation_pointer": {"pointer": "/materials/1/emissiveFactor"}}
    tree["animations"][0]["channels"].append({"sampler": 0, "target": {"path": "pointer", "extensions": pointer}})
    tree["extensions"] = {"KHR_lights_punctual": {"lights": [{"name": "SECRET"}, {"name": "lamp"}]}}
    tree["nodes"][top - 1]["extensions"] = {"KHR_lights_punctual": {"light": 1}}
    played = export(file, "--keep-animations")
    assert [material["name"] for material in played.json["materials"]] == ["suit", "gold"]
    assert played.json["extensions"] == {"KHR_lights_punctual": {"lights": [{"name": "lamp"}]}}
    assert all(part in json.dumps(played.json) for part in ('"/materials/0/', '[{"material": 1}]', '{"light": 0}'))
    sheen = played.json["materials"][1]["extensions"]["KHR_materials_sheen"]["sheenColorTexture"]
    assert image_of(played, played.json["textures"][sheen["index"]]) == green


def with_texture(clip, extension, data):
    file = character(clip)
    file.json["textures"], file.json["images"] = (
        [{"extensions": {extension: {"source": 0}}}],
        [{"bufferView": file.view(data)}],
    )
    file.json["extensionsUsed"] = file.json["extensionsRequired"] = [extension]
    return file


def test_a_required_avif_becomes_a_png(stroll):
    played = export(with_texture(stroll, "EXT_texture_avif", encoded(Image.new("RGB", (8, 8), "red"), "AVIF")))
    picture = Image.open(io.BytesIO(image_of(played, *played.json["textures"])), formats=["PNG"])
    assert np.allclose(picture.getpixel((3, 3)), (255, 0, 0), atol=5) and "avif" not in json.dumps(played.json)


@pytest.mark.parametrize("extension", ["KHR_texture_basisu", "EXT_texture_webp"])
def test_a_texture_that_is_not_decoded_becomes_optional(stroll, capsys, extension):
    data = b"\xabKTX 20\xbb\r\n\x1a\n" + bytes(80)
    if "webp" in extension:  # the header of a lossless one of 10,000 by 10,000
        data = bytearray(encoded(Image.new("RGB", (1, 1)), "WEBP", lossless=True))
        data[21:25] = (9999 | 9999 << 14).to_bytes(4, "little")
    played = export(with_texture(stroll, extension, bytes(data)))
    (texture,) = played.json["textures"]
    assert played.json["extensionsUsed"] == [extension] and "extensionsRequired" not in played.json
    assert image_of(played, texture["extensions"][extension]) == data and image_of(played, texture)[:4] == b"\x89PNG"
    assert "are not drawn" in capsys.readouterr().err and b"extensionsRequired" not in glb_of_page()
