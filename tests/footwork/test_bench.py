import json

import pytest

from footwork import bench
from footwork.bench import growth, reading
from footwork.cli import main
from motiongraph.graph import read_graph
from tests.folders import FIXTURES

PART = """
from threadpoolctl import threadpool_info
from footwork.bench import Row

def measure(clips):
    assert all(pool["num_threads"] == 1 for pool in threadpool_info())
    yield Row("a time", "s", 2, "slow", 12, target=5)
    yield Row("a rate", "samples/s", 8, "fast", 2, target=5, higher_is_better=True)
"""


def test_a_module_dropped_in_is_a_part(tmp_path, monkeypatch, capsys):
    (tmp_path / "dropped.py").write_text(PART)
    (tmp_path / "_helper.py").write_text("raise ImportError")
    monkeypatch.setattr(bench, "__path__", [str(tmp_path)])
    assert main(["bench"]) == 0
    printed = capsys.readouterr().out
    assert "6 times  target 5: met" in printed and "4 times  target 5: MISSED" in printed
    assert main(["bench", "nothing"]) == 1 and "choose from dropped" in capsys.readouterr().err


def test_reading_runs_both_peers_on_generated_input(monkeypatch, capsys):
    monkeypatch.setattr(reading, "FRAMES", 10)
    assert main(["bench", "reading", "--json"]) == 0
    rows = json.loads(capsys.readouterr().out)
    assert [row["peer"] for row in rows] == ["bvhio", "pybvh"]
    assert all(row["ratio"] == pytest.approx(row["theirs"] / row["ours"]) for row in rows)


def test_reading_takes_a_real_clip_and_refuses_an_empty_folder(shared, tmp_path, capsys):
    assert main(["bench", "reading", "--clips", str(shared / "mocap/cmu/127_03.amc")]) == 0
    assert "127_03" in capsys.readouterr().out
    assert main(["bench", "reading", "--clips", str(tmp_path)]) == 1 and "holds no clips" in capsys.readouterr().err


def test_growth_builds_two_sizes_of_graph_and_inspects_the_larger(monkeypatch, capsys):
    data = read_graph(FIXTURES / "graph-1.h5").table.data
    monkeypatch.setattr(growth, "walks", lambda: data)
    monkeypatch.setattr(growth, "VARIANTS", 2)
    monkeypatch.setattr(growth, "MORE", 2)
    monkeypatch.setattr(growth, "REPEATS", 1)
    assert main(["bench", "growth", "--json"]) == 0
    building, *inspecting = json.loads(capsys.readouterr().out)
    minutes = sum(map(len, data.originals)) / 3600
    assert f"{2 * minutes:.1f} minutes" in building["what"] and f"{minutes:.1f} minutes" in building["peer"]
    assert [row["peer"] for row in inspecting] == ["the budget", "reading it whole"]
