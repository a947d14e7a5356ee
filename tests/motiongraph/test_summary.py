import json

import pytest

from footwork.cli import main
from mocap.stored_skeleton import describe_body
from motiongraph import graph as stored
from tests.folders import FIXTURES


def inspected(path, capsys):
    assert main(["inspect", str(path), "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def whole(graph, path):
    facts = stored.describe_graph(graph) | describe_body(graph.table.skeleton)
    return json.loads(json.dumps({"file": str(path), "kind": "graph"} | facts))


@pytest.mark.parametrize("name", ["graph-1.h5", "graph-2.h5"])
def test_each_version_is_inspected_whole(name, capsys):
    graph, facts = stored.read_graph(FIXTURES / name), inspected(FIXTURES / name, capsys)
    assert facts == whole(graph, FIXTURES / name)
    assert facts["nodes"] == len(graph.network) and facts["step_graph"]["links"] > 0


def test_inspect_reads_no_clips_from_a_new_file(tmp_path, capsys, monkeypatch):
    graph, path = stored.read_graph(FIXTURES / "graph-1.h5"), tmp_path / "graph.h5"
    stored.write_graph(graph, path)
    monkeypatch.setattr(stored, "read_clips", lambda _: pytest.fail("the clips were read"))
    assert inspected(path, capsys) == whole(graph, path)
