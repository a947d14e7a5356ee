"""The JavaScript and C# bindings with a game's mistakes, and with rigs whose names do not tell their bones apart."""

import json
import shutil
import struct
import subprocess
from collections import Counter
from pathlib import Path

import pytest

import footwork
from footwork.cli import main
from tests.runtime.script import RUNTIME

HERE = Path(__file__).parent
BINDING = RUNTIME / "csharp/Footwork.cs"
NAMES = {
    "one name": lambda name: "Bone",
    "no names": lambda name: "",
    "no sides": lambda name: name.removeprefix("Left").removeprefix("Right"),
}


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """By the name that Unity needs."""
    path = tmp_path_factory.mktemp("model") / "hero.bytes"
    assert main(["export", "mann", "-o", str(path)]) == 0
    return path


@pytest.fixture(scope="module")
def checks(programs):
    program = programs["Unity"][1].with_name("Checks.exe")
    subprocess.run(["mcs", "-warnaserror", f"-out:{program}", BINDING, HERE / "Checks.cs"], check=True)
    return {"JavaScript": ["node", HERE / "checks.mjs"], "C#": ["mono", program]}


@pytest.fixture(scope="module", params=NAMES)
def renamed(request, tmp_path_factory):
    """A skinned rig with a prop on each bone, its model, and its JSON."""
    folder, hero = tmp_path_factory.mktemp("renamed"), footwork.load("mann")
    footwork.write_motion(hero, [hero.step(footwork.Command())] * 2, rig := folder / "rig.glb")
    content = rig.read_bytes()
    end = 20 + struct.unpack_from("<I", content, 12)[0]
    document = json.loads(content[20:end])
    nodes = document["nodes"]
    for joint in document["skins"][0]["joints"]:
        nodes[joint]["name"] = NAMES[request.param](nodes[joint]["name"])
        nodes[joint]["children"] = [len(nodes), *nodes[joint].get("children", [])]
        nodes.append({"camera": 0})
    document["cameras"] = [{"type": "perspective", "perspective": {"yfov": 1, "znear": 1}}]
    text = json.dumps(document).encode()
    body = struct.pack("<I", len(text) + -len(text) % 4) + b"JSON" + text + b" " * (-len(text) % 4) + content[end:]
    rig.write_bytes(content[:8] + struct.pack("<I", 12 + len(body)) + body)
    assert main(["export", "mann", "--rig", str(rig), "-o", str(folder / "rig.footwork")]) == 0
    return folder / "rig.footwork", rig, document


@pytest.mark.parametrize("check", ["holes", "errors", "defaults", "arguments"])
@pytest.mark.parametrize("language", ["JavaScript", "C#"])
def test_a_games_mistakes_are_taken_as_python_takes_them_or_thrown(checks, model, language, check):
    subprocess.run([*checks[language], model, check], check=True)


def test_the_three_js_adapter_moves_a_scene_and_its_clones_whatever_the_names(three, renamed):
    subprocess.run(["node", HERE / "adapter.mjs", three, *renamed[:2]], check=True)


@pytest.mark.parametrize("name", ["duplicate-names", "unnamed-node", "colon-names"])
def test_the_three_js_adapter_moves_the_unusual_files(three, shared, export, name):
    rig = shared / f"file-cases/{name}.glb"
    subprocess.run(["node", HERE / "adapter.mjs", three, export("mann", rig), rig], check=True)


def test_c_sharp_finds_bones_after_an_importer_has_numbered_their_names(checks, renamed, tmp_path):
    model, _, document = renamed
    nodes, seen, lines = [*document["nodes"], {"children": document["scenes"][0]["nodes"]}], Counter(), []
    for index, node in enumerate(nodes):
        name = node.get("name") or f"Node-{index}"
        lines.append("\t".join([name + f"_{seen[name]}" * (seen[name] > 0), *map(str, node.get("children", []))]))
        seen[name] += 1
    (tmp_path / "tree").write_text("\n".join(lines))
    found = subprocess.check_output([*checks["C#"], model, "bones", tmp_path / "tree"])
    assert list(map(int, found.split())) == document["skins"][0]["joints"]


def test_c_sharp_runs_with_the_runtime_linked_into_the_player(programs, model, tmp_path):
    """With no library named footwork to be found."""
    library, program = (
        shutil.copy(programs["C"][0].with_name("libfootwork.so"), tmp_path / "player.so"),
        tmp_path / "Checks.exe",
    )
    subprocess.run(["mcs", "-define:UNITY_IOS", f"-out:{program}", BINDING, HERE / "Checks.cs"], check=True)
    subprocess.run(["env", f"LD_PRELOAD={library}", "mono", program, model, "defaults"], check=True)


def test_a_bytes_file_is_a_footwork_file_by_another_name(model, export):
    assert export(model, name="again.bytes").read_bytes() == export("mann").read_bytes() == model.read_bytes()
