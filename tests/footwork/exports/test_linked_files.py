"""A downloaded rig reaches none of the user's files."""

import io
from dataclasses import replace
from pathlib import Path
from urllib.parse import quote

import numpy as np
import pytest
from PIL import Image

import footwork
from footwork.cli import main, parser
from mocap.dataset.file import read_set
from tests.scenes import Played, character, fbx

pytestmark = pytest.mark.usefixtures("here")
PURPLE, WHITE = (90, 10, 200), (255, 255, 255)


def put(name, content):
    (path := Path(name)).parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)


def photo(name):
    Image.new("RGB", (2, 2), PURPLE).save(file := io.BytesIO(), "PNG")
    put(name, file.getvalue())


def link(name, target):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    try:
        Path(name).symlink_to(Path(target).absolute())
    except OSError:
        pytest.skip("needs symbolic links")


def rig(clip, suffix, image):
    """In pack/model, with that link to its texture."""
    Path("pack/model").mkdir(parents=True, exist_ok=True)
    path, skeleton = Path(f"pack/model/rig{suffix}"), clip.skeleton
    if suffix == ".fbx":
        path.write_text(fbx(skeleton.names, skeleton.parents, skeleton.offsets, texture=(image, {})), "utf-8")
        return path
    file = character(clip)
    file.json["images"] = [{"uri": quote(image)}]
    return file.save(path)


def exported_colour(path, *flags):
    assert main(["run", "mann", "--commands", "go.csv", "--rig", str(path), "-o", "out.glb", *flags]) == 0
    played = Played(Path("out.glb"))
    (image,) = played.json["images"]
    assert "uri" not in image
    return Image.open(io.BytesIO(played.view(image["bufferView"]))).getpixel((0, 0))


@pytest.mark.parametrize("suffix", [".glb", ".fbx"])
@pytest.mark.parametrize("name", ["maps/全角\u3000skin.png", "../Knight_Textures/4k/skin.png", "../materials/skin.png"])
def test_its_own_images_are_taken(stroll, capsys, suffix, name):
    photo(f"pack/model/{name}")
    assert exported_colour(rig(stroll, suffix, name)) == PURPLE and not capsys.readouterr().err


@pytest.mark.parametrize("suffix", [".glb", ".fbx"])
@pytest.mark.parametrize(
    ("name", "true_place", "symbolic"),
    [
        ("../../private/me.png", "private/me.png", None),
        ("../textures.png", "pack/textures.png", None),
        (".git/me.png", "pack/model/.git/me.png", None),
        ("me.png", "private/me.png", ("pack/model/me.png", "private/me.png")),
        ("../textures/me.png", "private/me.png", ("pack/textures", "private")),
    ],
)
def test_another_image_is_left_out_unless_its_folder_is_allowed(stroll, capsys, suffix, name, true_place, symbolic):
    photo(true_place)
    if symbolic:
        link(*symbolic)
    path, folder = rig(stroll, suffix, name), Path(true_place).resolve().parent
    assert exported_colour(path) == WHITE
    assert f"--assets {folder}" in capsys.readouterr().err
    assert exported_colour(path, "--assets", str(folder)) == PURPLE


@pytest.mark.parametrize("name", ["../../notes.txt", "..%5C..%5Cnotes.txt", "../textures/notes.txt", "link.bin"])
def test_another_buffer_is_refused(stroll, capsys, name):
    for each in ("notes.txt", "pack/textures/notes.txt"):
        put(each, b"my secret")
    link("pack/model/link.bin", "notes.txt")
    file = character(stroll)
    file.more_buffers = [{"uri": name, "byteLength": 9}]
    assert main(["export", "mann", "--rig", str(file.save(Path("pack/model/rig.glb"))), "-o", "out.html"]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert "rig.glb: buffers[1]" in line and "--assets" in line and not Path("out.html").exists()


@pytest.fixture
def split(stroll):
    """A walking character whose data is in a folder apart."""
    for folder in ("data", "model"):
        Path(folder).mkdir()
    saved = character(stroll, frames=len(stroll)).save(Path("data/walk.gltf"), linked=True)
    Path("model/walk.gltf").write_text(saved.read_text().replace("the%20data", "../data/the%20data"))
    return "model/walk.gltf"


@pytest.mark.parametrize(
    "command",
    ["inspect {}", "convert {} out.bvh", "label {} -o out.csv", "preprocess {} -o out.h5", "export {} -o out.toml"],
)
def test_each_command_needs_the_flag_and_a_setting_will_not_do(split, capsys, command):
    assert main(command.format(split).split()) == 1 and "--assets" in "".join(capsys.readouterr())
    assert main([*command.format(split).split(), "--assets", "data"]) == 0
    Path("model/footwork.toml").write_text('assets = "../data"\n')
    assert main(command.format(split).split()) == 1


@pytest.mark.parametrize("command", ["view", "train", "graph", "evolve", "learn-style", "bench"])
def test_the_other_commands_that_read_scenes_take_it(capsys, command):
    with pytest.raises(SystemExit):
        parser().parse_args([command, "--help"])
    assert "--assets FOLDER" in capsys.readouterr().out


def test_python_allows_a_folder_for_one_call(split, stroll):
    assert len(footwork.read_clip(split, assets="data")) == len(stroll)
    assert footwork.load("mann", rig=split, assets=[Path("data")]).skeleton.names == stroll.skeleton.names
    assert footwork.preprocess(split, "out.h5", assets="data").exists()
    with pytest.raises(footwork.FootworkError, match="assets="):
        footwork.read_clip(split)
    with pytest.raises(footwork.FootworkError, match="no such folder"):
        footwork.train("mann", split, "out.h5", assets="dta")


def test_a_changed_buffer_is_preprocessed_again_wherever_it_lies(split, stroll):
    def reach():
        return np.ptp(read_set(footwork.preprocess(split, "out.h5", assets="data")).clips[0].poses.positions[:, 0, 1])

    before = reach()
    hopping = stroll.poses.positions + np.outer(np.sin(np.arange(len(stroll)) / 4), [0, 4, 0])[:, None]
    changed = replace(stroll, poses=footwork.Pose(hopping, stroll.poses.rotations))
    character(changed, frames=len(stroll)).save(Path("data/walk.gltf"), linked=True)
    assert reach() > before + 0.02
