"""`footwork label`, `footwork inspect`, and the bench's preprocessing part."""

import csv
import json

import numpy as np
import pytest

from footwork.bench import preprocessing
from footwork.cli import main
from mocap.base import store
from tests.folders import FIXTURES
from tests.walker import WALK, write_folder, write_walker


def label(clip):
    output = clip.with_suffix(".csv")
    assert main(["label", str(clip), "-o", str(output)]) == 0
    header, *rows = csv.reader(output.read_text().splitlines())
    return dict(zip(header, np.array(rows).T, strict=True))


def inspect(path, capsys):
    capsys.readouterr()
    assert main(["inspect", str(path), "--json"]) == 0
    facts = json.loads(capsys.readouterr().out)
    assert main(["inspect", str(path)]) == 0 and f"kind: {facts['kind']}" in capsys.readouterr().out
    return facts


@pytest.mark.parametrize(("fps", "stated", "added"), [(60, 60, 0), (24, 24, 0), (120, 120, 1), (60, 120, 1)])
def test_labels_have_a_row_for_each_frame_of_the_source(tmp_path, fps, stated, added):
    truth = write_walker(tmp_path / "walk.bvh", WALK, fps=fps, stated_fps=stated, t_pose=bool(added))
    table, frames = label(tmp_path / "walk.bvh"), np.arange(len(truth.time) + added)
    assert list(table) == ["frame", "time", "phase", "gait", "contact_left", "contact_right"]
    np.testing.assert_array_equal(table["frame"].astype(int), frames)
    np.testing.assert_allclose(table["time"].astype(float), frames / stated, atol=1e-4)
    assert table["gait"].tolist() == ["other"] * added + ["walk"] * len(truth.time)
    contacts = np.c_[table["contact_left"], table["contact_right"]] == "1"
    assert (contacts[added:] == truth.contacts).mean() > 0.96 and not contacts[:added].any()
    phase = table["phase"].astype(float)[added:]
    assert phase.min() >= 0 and phase.max() < 1 and (np.diff(phase) % 1).max() < 1.2 / fps
    for time, foot in truth.landings:
        assert abs((phase[round(time * fps)] - (0.5, 0)[foot] + 0.5) % 1 - 0.5) < 0.04


def test_a_dog_has_four_contact_columns(shared, tmp_path):
    (clip := tmp_path / "dog.bvh").symlink_to(shared / "mocap/dog/dog_quad_walkrun_007.bvh")
    table = label(clip)
    assert list(table)[4:] == [f"contact_{leg}" for leg in ("left", "right", "left_front", "right_front")]
    assert len(table["frame"]) == 801


def test_label_writes_nothing_after_a_failure(tmp_path, capsys):
    write_walker(clip := tmp_path / "short.bvh", [(0.1, 0, 0)])
    assert main(["label", str(clip), "-o", str(clip)]) == 1 and "too short" in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == [clip] and clip.read_text().startswith("HIERARCHY")


def test_inspect_a_clip(tmp_path, capsys):
    truth = write_walker(tmp_path / "walk.bvh", WALK, fps=30, unit=1, up="Z", naming="meaningless")
    facts = inspect(tmp_path / "walk.bvh", capsys)
    assert (facts["kind"], facts["frames"], facts["fps"], facts["names"]) == ("clip", 151, 30, [*truth.names.values()])
    found = facts["preprocessing"]
    assert found["roles"]["left_leg"][0] == truth.names["left hip"] and found["assumed"] == ["read as metres, Z up"]
    write_walker(tmp_path / "short.bvh", [(0.1, 0, 0)])
    assert "too short" in inspect(tmp_path / "short.bvh", capsys)["preprocessing"]["skipped"]


def test_inspect_a_data_set(capsys):
    facts = inspect(FIXTURES / "data-set-1.h5", capsys)
    assert (facts["kind"], facts["clips"], facts["frames"], facts["legs"]) == ("data set", 1, 91, 2)
    assert facts["minutes"] == {"walk": pytest.approx(1.5 / 60, abs=1e-3)}


def test_inspect_a_graph(tmp_path, capsys):
    write_folder(tmp_path)
    assert main(["preprocess", str(tmp_path), "-o", str(tmp_path / "set.h5")]) == 0
    assert main(["graph", str(tmp_path / "set.h5"), "-o", str(tmp_path / "graph.h5")]) == 0
    facts = inspect(tmp_path / "graph.h5", capsys)
    assert facts["kind"] == "graph" and facts["transitions"] > 0 and facts["leg_length_m"] == 0.85


def test_inspect_a_bundled_model(capsys):
    facts = inspect("pfnn", capsys)
    assert (facts["kind"], facts["network"], facts["legs"]) == ("model", "pfnn", 2)


def test_inspect_refuses_other_files_in_one_line(tmp_path, capsys):
    (tmp_path / "notes.txt").write_text("notes")
    (tmp_path / "empty.bvh").touch()
    with store.create(tmp_path / "half.h5", "checkpoint", 1):
        pass
    for path in (*tmp_path.iterdir(), tmp_path, tmp_path / "nothing.bvh"):
        assert main(["inspect", str(path)]) == 1
        (line,) = capsys.readouterr().err.splitlines()
        assert path.name in line


def test_the_bench_measures_preprocessing(monkeypatch, capsys):
    monkeypatch.setattr(preprocessing, "FILES", 2)
    assert main(["bench", "preprocessing", "--json"]) == 0
    memory, time, *growth, again = json.loads(capsys.readouterr().out)
    assert 20 < memory["ours"] < 300 and time["theirs"] == pytest.approx(10, abs=0.1)
    assert growth[0]["ours"] == pytest.approx(memory["ours"] * 6, rel=0.02) and again["theirs"] == time["ours"]
