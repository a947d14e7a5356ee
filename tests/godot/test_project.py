"""What `footwork export --godot` writes, and what it leaves alone."""

import shutil
import struct

import pytest

from footwork.cli import main
from mocap.formats.gltf.document import parse_gltf
from runtime.generator.godot import ADDON, LIBRARIES, stale
from tests.folders import FIXTURES
from tests.godot.playing import export, godot, said, script

ADDED = {f"addons/footwork/{name}" for name in (*LIBRARIES, "footwork.gdextension")}
ODD_RIGS = ("duplicate-names", "unnamed-node", "two-scenes")


def files(folder):
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


@pytest.fixture
def game(tmp_path):
    (folder := tmp_path / "game").mkdir()
    (folder / "project.godot").write_text("config_version=5\n")
    (folder / "main.gd").write_text("extends Node\n")
    return folder


@pytest.fixture
def rig(shared):
    return shared / "file-cases/colon-names.glb"


def test_the_libraries_are_built_from_these_sources():
    assert not stale(), "run `python -m runtime.generator`"


def test_the_manifest_names_each_library_and_each_is_for_its_system():
    manifest = (ADDON / "footwork.gdextension").read_text()
    linux, windows, macos = ((ADDON / name).read_bytes() for name in LIBRARIES)
    assert all(f'"{name}"' in manifest for name in LIBRARIES)
    assert linux.startswith(b"\x7fELF") and windows.startswith(b"MZ") and b"footwork_godot_start\0" in windows
    slices = [struct.unpack_from(">5I", macos, 8 + 20 * index) for index in range(2)]
    assert [processor for processor, *_ in slices] == [0x1000007, 0x100000C]
    for processor, _, start, size, _ in slices:
        assert struct.unpack_from("<II", macos, start) == (0xFEEDFACF, processor)
        assert b"_footwork_godot_start\0" in macos[start : start + size]


def test_a_project_gains_four_things_and_nothing_else_changes(game, shared):
    before, knight = files(game), shared / "characters/knight.glb"
    assert main(["export", "mann", "--rig", str(knight), "--godot", str(game), "--actions", "Thr*"]) == 0
    assert b"Throw\0" in (model := (game / "knight.footwork").read_bytes()) and b"Cheer\0" not in model
    after = files(game)
    assert after.keys() - before.keys() == ADDED | {"knight.glb", "knight.footwork", "knight.tscn"}
    assert before.items() <= after.items()
    own, kept = (
        parse_gltf(knight, content).json["animations"] for content in (knight.read_bytes(), after["knight.glb"])
    )
    assert [take["name"] for take in kept] == [take["name"] for take in own]


def test_a_second_export_renews_the_model_and_keeps_every_edit(tmp_path, rig):
    (tmp_path / ".git").mkdir()
    assert export(tmp_path, rig) == 0
    for name in ("colon-names.tscn", "level/level.tscn", "level/player.gd", "project.godot"):
        (tmp_path / name).write_text((tmp_path / name).read_text() + "\n")
    before = files(tmp_path)
    (tmp_path / "addons/footwork" / next(iter(LIBRARIES))).write_bytes(b"an older library")
    assert export(tmp_path, rig, "pfnn") == 0
    assert {name for name, _ in before.items() ^ files(tmp_path).items()} == {"colon-names.footwork"}


def test_a_rig_that_is_in_the_project_and_a_scene_of_that_name_stay(game, rig, capsys):
    shutil.copy(rig, game)
    (game / "colon-names.tscn").write_text("[gd_scene format=3]\n")
    before = files(game)
    assert export(game, game / rig.name) == 0
    assert before.items() <= files(game).items() and files(game).keys() - before.keys() - ADDED == {
        "colon-names.footwork"
    }
    assert "colon-names.tscn: is a scene of yours" in capsys.readouterr().err


def test_what_cannot_be_done_is_refused_before_anything_is_written(game, rig, tmp_path, capsys):
    (game / rig.name).write_bytes(b"another character")
    before = files(tmp_path)
    for arguments, cause in (
        ((game, rig), "is another file than the rig"),
        ((tmp_path, rig), "has no project.godot"),
        ((game / "main.gd", rig), "is a file"),
        ((game / "main.gd/deeper", rig), "cannot be made"),
        ((game, None, FIXTURES / "graph-2.h5"), "--godot is for a network"),
        ((tmp_path / "new", tmp_path / "absent.glb"), "absent.glb"),
    ):
        assert export(*arguments) == 1 and cause in capsys.readouterr().err
    assert main(["export", "mann", "--godot", str(game), "--strides", "2"]) == 1
    assert files(tmp_path) == before and not (tmp_path / "new").exists()


def test_a_first_import_that_is_over_at_once_ends_well(game):
    """Godot crashes at the end of it with other extensions, once it has a cache of its help."""
    godot(game, "--import")
    assert export(game) == 0
    godot(game, "--import")


def test_the_scene_of_an_odd_rig_finds_its_skeleton_and_moves_every_limb(game, shared, tmp_path):
    """In an existing project, so with Godot's own physics and no interpolation."""
    rigs = [shared / f"file-cases/{name}.glb" for name in ODD_RIGS]
    rigs.append(shutil.copy(shared / "characters/zombie.glb", tmp_path / "Zoë's 100% [zombie].v2.glb"))
    for rig in rigs:
        assert export(game, rig) == 0
    assert export(game) == 0 and export(game, shared / "characters/fox.glb", "horse") == 0
    godot(game, "--import")
    seen = said(script(game, "scenes.gd"))
    assert seen.keys() == {f"{name}.tscn" for name in (*(rig.stem for rig in rigs), "mann", "fox")}
    for name, one in seen.items():
        assert one["feet"] == (4 if name == "fox.tscn" else 2) and one["swung"] >= 6, name
        assert one["signal_to_bone"] < 0.25, name
