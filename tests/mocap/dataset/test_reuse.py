"""Preprocessing again reads only what changed, and gives what a fresh run would."""

import numpy as np
import pytest

from footwork.cli import main
from mocap.dataset import pipeline as module
from mocap.dataset.file import read_set
from tests.walker import RUN, STAND, WALK, write_walker


@pytest.fixture
def again(tmp_path, monkeypatch):
    """After a first run, a function that runs again, checks it against a fresh run, and gives the files it read."""
    for name, options in {"a": {}, "b": {"script": [(4, 1, 0.5)]}, "c": {"script": RUN}, "d": {"size": 0.9}}.items():
        write_walker(tmp_path / f"{name}.bvh", **{"script": WALK, "fps": 30} | options)
    read, real = [], module.read_clip
    monkeypatch.setattr(module, "read_clip", lambda path: read.append(path.stem) or real(path))

    def run(tolerance=1e-5):
        read.clear()
        assert main(["preprocess", str(tmp_path), "-o", str(tmp_path / "set.h5")]) == 0
        names, fresh = "".join(sorted(read)), module.preprocess([tmp_path])[0]
        for ours, theirs in zip(read_set(tmp_path / "set.h5").clips, fresh.clips, strict=True):
            assert (ours.name, ours.notes, ours.origin) == (theirs.name, theirs.notes, theirs.origin)
            np.testing.assert_allclose(ours.poses.positions, theirs.poses.positions, atol=tolerance)
            assert (ours.labels.gait == theirs.labels.gait).mean() > 0.99
        return names

    assert run() == "abcd"
    return run


def test_unchanged_clips_are_not_read(again, tmp_path, capsys):
    (tmp_path / "a.bvh").touch()
    assert again() == "" and "Reused from the last run: 4 of 4" in capsys.readouterr().out
    write_walker(tmp_path / "d.bvh", RUN, size=0.9)
    assert again() == "d"
    (tmp_path / "d.bvh").unlink()
    write_walker(tmp_path / "e.bvh", STAND)
    assert again(tolerance=0.03) == "e"


def test_changed_overrides_and_tables_redo_their_clips(again, tmp_path):
    (tmp_path / "footwork.toml").write_text("clips.b.labels = 'b.csv'")
    for gait in ("run", "other"):
        (tmp_path / "b.csv").write_text("frame,gait\n" + "".join(f"{frame},{gait}\n" for frame in range(50)))
        assert again() == "b"
    for text in ("clips.d.reference = true", "unit = 0.011"):
        (tmp_path / "footwork.toml").write_text(text)
        assert again() == "abcd"


def test_a_damaged_set_is_made_afresh(again, tmp_path):
    (tmp_path / "set.h5").write_bytes((tmp_path / "set.h5").read_bytes()[:-1])
    assert again() == "abcd"
